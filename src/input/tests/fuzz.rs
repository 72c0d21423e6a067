//! Damages a valid sample of each format in seeded ways. `GIT_FIX_TEST_FUZZ` sets how often.

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::*;
use crate::input::{Format, all_formats, read_as};
use crate::model::text::printable;

const PACKET: &str = include_str!("../../../examples/packet.yaml");

const MESSY: &str = r#"Here is the review:
```yaml
title: feat(auth): rotate tokens
findings:
  - &first
    file_path: "a.py:42-45"
    line: 42-45
    severity: HIGH
    category: typo
    description: `x` is wrong: it's "y" # really
    suggested_fix: replace `a` with `b`
    tags: [a, 'b c']
    more: [{d: e}]
  - <<: *first
    id: 7
    fix: {old_string: a, new_string: b, replace_all: true}
  - {file: b, summary: one, two: three, edits: [{file: c, old: "a\n", new: ''}]}
  - summary: >-
      folded
    file: c
    line: 2
    fix_hint: |
      ```suggestion
      x = 1
      ```
  - summary: patched
    patch: |2
      --- a/x
      +++ b/x
      @@ -1 +1 @@
      -a
      +b
```
"#;

const LIST: &str = r#"// saved
{"findings": [{"id": "a", "file": "a", "line": [1, 2], "summary": "s\u00e9", "suggestion": "x", "verify_cmd": "true"},
 {"file": "a", "line": 3, "category": "dead-code", "summary": "s", "fix_hint": "remove lines 3-4"}]}"#;

const SARIF: &str = r#"{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "t", "rules": [{"id": "r",
"messageStrings": {"m": {"text": "{0} is {{bad}}"}}}]}}, "columnKind": "utf16CodeUnits",
"originalUriBaseIds": {"ROOT": {"uri": "file:///a%20b/"}}, "artifacts": [{"location": {"uri": "a", "uriBaseId": "ROOT"}}],
"results": [{"ruleIndex": 0, "message": {"id": "m", "arguments": ["x"]}, "locations": [{"physicalLocation":
{"artifactLocation": {"index": 0}, "region": {"startLine": 1, "endLine": 2, "startColumn": 1, "snippet": {"text": "a"}}}}],
"fixes": [{"artifactChanges": [{"artifactLocation": {"uri": "a"}, "replacements": [
{"deletedRegion": {"startLine": 1, "startColumn": 2, "endColumn": 3}, "insertedContent": {"text": "x"}},
{"deletedRegion": {"byteOffset": 7, "byteLength": 1}, "insertedContent": {"binary": "eA=="}},
{"deletedRegion": {"charOffset": 9, "charLength": 1}}]}]}]}]}]}"#;

const RDJSONL: &str = r#"{"message": "m", "code": {"value": "r"}, "location": {"path": "a", "range": {"start": {"line": 1, "column": 2}}}, "suggestions": [{"range": {"start": {"line": 1, "column": 1}, "end": {"line": 2, "column": 3}}, "text": "x"}]}
"#;

const RDJSON: &str = r#"{"source": {"name": "ruff"}, "diagnostics": [{"message": "m", "location": {"path": "a"},
"suggestions": [{"range": {"start": {"line": 1}, "end": {"line": 2}}, "text": "x"}]}]}"#;

const ESLINT: &str = r#"[{"filePath": "/a.js", "source": "var a\n", "messages": [{"ruleId": "r", "severity": 2, "message": "m",
"line": 1, "column": 1, "endLine": 1, "fix": {"range": [-1, 3], "text": "let"}},
{"message": "n", "line": 1, "suggestions": [{"desc": "d", "fix": {"range": [4, 5], "text": "b"}}]}]}]"#;

const CARGO: &str = r#"   Compiling a
{"reason":"compiler-message","package_id":"a","manifest_path":"/w/a/Cargo.toml","target":{"src_path":"/w/a/src/lib.rs"},"message":{"message":"m","code":{"code":"r"},"level":"warning","spans":[{"file_name":"a/src/lib.rs","byte_start":1,"byte_end":2,"line_start":1,"line_end":1,"column_start":2,"is_primary":true}],"children":[{"message":"try","spans":[{"file_name":"a/src/lib.rs","byte_start":1,"byte_end":2,"text":[{"text":"éb","highlight_start":2}],"suggested_replacement":"x","suggestion_applicability":"MachineApplicable"}]}]}}
{"reason":"build-finished","success":true}
"#;

const SHELLCHECK: &str = r#"{"comments": [{"file": "a", "line": 1, "endLine": 1, "column": 4, "endColumn": 6, "level": "info",
"code": 2086, "message": "m", "fix": {"replacements": [
{"line": 1, "endLine": 1, "column": 4, "endColumn": 4, "insertionPoint": "afterEnd", "precedence": 7, "replacement": "\""},
{"line": 1, "endLine": 1, "column": 6, "endColumn": 6, "insertionPoint": "beforeStart", "precedence": 7, "replacement": "\""}]}}]}"#;

const CLANG_TIDY: &str = "---
MainSourceFile: a.c
Diagnostics:
  - DiagnosticName: r
    BuildDirectory: /b
    DiagnosticMessage:
      Message: 'it''s'
      FilePath: a.c
      FileOffset: 3
      Replacements:
        - {FilePath: a.c, Offset: 3, Length: 4, ReplacementText: x}
        - {FilePath: a.c, Offset: 4, Length: 1, ReplacementText: \"y\\n\"}
...
";

const SEMGREP: &str = r#"{"errors": [], "results": [{"check_id": "r", "path": "a", "start": {"line": 1, "col": 3, "offset": 2},
"end": {"line": 1, "col": 4, "offset": 3}, "extra": {"message": "m", "fix": "x", "lines": "éb"}}]}"#;

const RUFF: &str = r#"[{"filename": "/a.py", "code": "F401", "message": "m", "cell": null, "location": {"row": 1, "column": 1},
"end_location": {"row": 1, "column": 9}, "fix": {"applicability": "safe", "message": "n", "edits": [{"content": "",
"location": {"row": 1, "column": 1}, "end_location": {"row": 2, "column": 1}}]}}]"#;

const DIFF: &str = r#"From 1234567890123456789012345678901234567890 Mon Sep 17 00:00:00 2001
From: A <a@example.com>
Subject: [PATCH 1/2] =?UTF-8?q?caf=C3=A9?=
 more

why
---
diff --git a/a b/a
old mode 100644
new mode 100755
--- a/a
+++ b/a
@@ -1,3 +1,3 @@ heading
 a
-b
+c
 d
@@ -9 +9,0 @@
-e
\ No newline at end of file
diff --git "a/\303\251 x" b/y
rename from "\303\251 x"
rename to y
diff --git a/n b/n
new file mode 100644
--- /dev/null
+++ b/n
@@ -0,0 +1 @@
+n
-- 
2.47.0
"#;

const GO_VET: &str = r#"# m
{"m": {"assign": [{"posn": "a.go:4:2", "message": "self-assignment",
 "suggested_fixes": [{"message": "remove it", "edits": [{"filename": "a.go", "start": 30, "end": 35, "new": ""}]}]}]}}
"#;

const AST_GREP: &str = r#"[{"file": "a.js", "text": "var", "lines": "var a", "language": "JavaScript", "ruleId": "no-var",
 "range": {"byteOffset": {"start": 0, "end": 3}, "start": {"line": 0, "column": 0}, "end": {"line": 0, "column": 3}},
 "replacement": "let", "replacementOffsets": {"start": 0, "end": 3}}]"#;

const TYPOS: &str = r#"{"type": "typo", "path": "a.md", "line_num": 1, "byte_offset": 4, "typo": "teh", "corrections": ["the"]}
{"type": "binary_file", "path": "a.png"}
"#;

const LINES: &str =
    "a.py:1:5: E501 too long\n\x1b[1m./b c.py\x1b[0m:2: error: no name  [name-defined]\nFound 2 errors.\n";

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "\n", "\r", "\r\n", " ", "  ", "\t", ":", ": ", "- ", "? ", "#", " #", ",", "\"", "'", "`", "```", "~~~", "\\", "[", "]",
    "{", "}", "[]", "{}", "|", ">", "|9", "&a ", "*a", "!!", "!t ", "<<: ", "%", "---\n", "...\n", "@@", "+", "-", "/", "..",
    "//", "/*", "=?", "?=", "=", "\\u", "\\ud800", "\\u0000", "\\u001b", "\\377", "null", "true", "\"\"", "é", "😀", "→",
    "\u{feff}", "\u{a0}", "\u{85}", "\u{2028}", "\u{130}", "\x1b[", "\x1b", "\0",
];

#[rustfmt::skip]
const NUMBERS: &[&str] = &[
    "0", "1", "2", "9", "-1", "1.5", "1e999", "2147483647", "-2147483648", "4294967295", "4294967296",
    "9223372036854775807", "18446744073709551615", "18446744073709551616",
];

fn samples() -> impl Iterator<Item = (Format, &'static str)> {
    all_formats().into_iter().flat_map(|format| {
        let texts: &[&str] = match format.name() {
            "findings" => &[PACKET, MESSY, LIST, super::reviews::PR_AGENT],
            "markdown" => &[super::reviews::HEADINGS, super::reviews::GEMINI],
            "checkstyle" => &[super::reviews::CHECKSTYLE],
            "sarif" => &[SARIF],
            "rdjson" => &[RDJSON],
            "rdjsonl" => &[RDJSONL],
            "eslint" => &[ESLINT],
            "cargo" => &[CARGO],
            "shellcheck" => &[SHELLCHECK],
            "clang-tidy" => &[CLANG_TIDY],
            "semgrep" => &[SEMGREP],
            "ruff" => &[RUFF],
            "go-vet" => &[GO_VET],
            "ast-grep" => &[AST_GREP],
            "typos" => &[TYPOS],
            "diff" => &[DIFF],
            "lines" => &[LINES],
            other => panic!("add a sample of {other}"),
        };
        texts.iter().map(move |&text| (format, text))
    })
}

fn any<T: Copy>(random: &mut TestRng, items: &[T]) -> T {
    items[random.random_range(0..items.len())]
}

/// The run of bytes around `at` that are all `alike`.
fn around(bytes: &[u8], at: usize, alike: impl Fn(u8) -> bool) -> std::ops::Range<usize> {
    let count = |side: &mut dyn Iterator<Item = &u8>| side.take_while(|&&b| alike(b)).count();
    at - count(&mut bytes[..at].iter().rev())..at + count(&mut bytes[at..].iter())
}

fn damage(random: &mut TestRng, bytes: &mut Vec<u8>, donor: &[u8]) {
    let (at, from) = (random.random_range(0..=bytes.len()), random.random_range(0..donor.len()));
    let (in_word, in_line) = (|b: u8| b.is_ascii_alphanumeric() || b == b'_', |b| b != b'\n');
    let (word, line) = (around(bytes, at, in_word), around(bytes, at, in_line));
    let (range, new) = match random.random_range(0..12) {
        0 | 1 => (at..at, any(random, PIECES).into()),
        2 => (word, any(random, PIECES).into()),
        3 => (word, donor[around(donor, from, in_word)].to_vec()),
        4..=6 => {
            let digit = bytes[at..].iter().position(u8::is_ascii_digit).map_or(at, |ahead| at + ahead);
            (around(bytes, digit, |b| b.is_ascii_digit()), any(random, NUMBERS).into())
        }
        7 => (at..bytes.len().min(at + any(random, &[1, 2, 8, 40, 9999])), Vec::new()),
        8 => (line.start..line.start, [&bytes[line], b"\n"].concat()),
        9 => (line, donor[around(donor, from, in_line)].to_vec()),
        10 => (around(bytes, at, |b| b != b'"'), any(random, PIECES).repeat(any(random, &[0, 1, 3, 200])).into()),
        _ => (at..bytes.len().min(at + 1), vec![random.random()]),
    };
    bytes.splice(range, new);
}

/// What the later stages rely on. Returns whether the input was read.
fn check(read: crate::input::error::Result<Batch>) -> bool {
    let is_span = |span: &LineSpan| 1 <= span.first && span.first <= span.last;
    let batch = match read {
        Ok(batch) => batch,
        Err(error) => {
            assert!(!error.message.is_empty() && !error.next.is_empty() && error.line != Some(0), "{error:?}");
            assert!(printable(&error.message).len() < 2000, "{error:?}");
            return false;
        }
    };
    for finding in &batch.findings {
        assert!(finding.line.iter().all(is_span), "{finding:?}");
        for edit in finding.fix.edits() {
            let is_sound = match &edit.op {
                Op::Replace { old, near, .. } => !old.is_empty() && near.iter().all(is_span),
                Op::Token { old, lines, .. } => !old.is_empty() && is_span(lines),
                Op::Lines { lines, .. } => is_span(lines),
                _ => true,
            };
            assert!(is_sound, "{edit:?}");
        }
    }
    true
}

#[test]
fn damaged_input_is_read_or_refused_in_words() {
    let rounds = std::env::var("GIT_FIX_TEST_FUZZ").map_or(3000, |count| count.parse().unwrap());
    let samples: Vec<_> = samples().collect();
    let has_edit = |batch: &Batch| batch.findings.iter().any(|finding| !finding.fix.edits().is_empty());
    let results = samples.iter().map(|&(format, text)| (format, read(text.as_bytes())));
    let invalid: Vec<_> = results
        .filter(|(format, result)| {
            !result.as_ref().is_ok_and(|batch| matches!(format.name(), "lines" | "checkstyle") || has_edit(batch))
        })
        .collect();
    assert!(invalid.is_empty(), "{invalid:?}");
    let (mut random, mut readable) = (TestRng::from_seed(RngAlgorithm::ChaCha, &[9; 32]), 0);
    let mut failures = Vec::new();
    for _ in 0..rounds {
        let (format, text) = any(&mut random, &samples);
        let mut bytes = text.as_bytes().to_vec();
        for _ in 0..any(&mut random, &[1, 1, 2, 3, 8]) {
            let other = any(&mut random, &samples).1;
            let donor = any(&mut random, &[text, other]);
            damage(&mut random, &mut bytes, donor.as_bytes());
        }
        match std::panic::catch_unwind(|| check(read(&bytes)) | check(read_as(&bytes, format))) {
            Ok(was_read) => readable += usize::from(was_read),
            Err(_) => failures.push(String::from_utf8_lossy(&bytes).into_owned()),
        }
    }
    failures.sort_by_key(String::len);
    assert!(failures.is_empty(), "{} failed, the shortest: {:#?}", failures.len(), &failures[..failures.len().min(5)]);
    assert!(readable > rounds / 5, "only {readable} were read: the damage is too heavy to reach the readers");
}
