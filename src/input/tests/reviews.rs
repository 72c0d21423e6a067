//! Reviews as people, models and other programs write them.

use serde_json::json;

use super::*;

pub const HEADINGS: &str = "# Review\n\n## Summary\nTwo things, mainly `a.py:3`.\n\n## Critical\n\n\
    ### 1. The limit is too low\n**File:** `a.py`\n**Line:** 3\n\nLarge inputs fail.\n\n\
    **Before:**\n```python\nlimit = 1\n```\n**After:**\n```python\nlimit = 2\n```\n\n\
    ## Minor\n\n### 2. Unclear name (`b.py#L12-L14`)\nSay what it holds.\n\n## Strengths\n- `c.py:1` is tidy\n";
pub const GEMINI: &str = "# Change summary: raises a limit\n\n## File: a.py\n### L3: [HIGH] The limit is too low.\n\n\
    Large inputs fail.\n\nSuggested change:\n```\n-limit = 1\n+limit = 2\n```\n\n### L9: [LOW] Unclear name.\n\nSay it.\n";
pub const PR_AGENT: &str = "code_suggestions:\n- relevant_file: |\n    a.py\n  language: python\n  \
    suggestion_content: |\n    Large inputs fail.\n  existing_code: |\n    limit = 1\n  improved_code: |\n    limit = 2\n  \
    one_sentence_summary: |\n    Raise the limit\n  label: bug\n";
pub const CHECKSTYLE: &str = "<?xml version=\"1.0\"?>\n<checkstyle version=\"10\">\n<file name=\"A.java\">\n\
    <error line=\"3\" column=\"5\" severity=\"warning\" message=\"&apos;if&apos; needs braces\" \
    source=\"com.puppycrawl.tools.checkstyle.checks.blocks.NeedBracesCheck\"/>\n</file>\n<file name=\"B.java\"/>\n</checkstyle>\n";

/// Each finding as `severity file:line summary`, with `!` for an edit.
fn outline(text: impl ToString) -> Vec<String> {
    let line = |finding: Finding| {
        let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
        let mark = if finding.fix.edits().is_empty() { "" } else { "!" };
        format!("{} {}{line}{mark} {}", finding.severity.name(), finding.file.unwrap_or_default(), finding.summary)
    };
    batch(text.to_string()).findings.into_iter().map(line).collect()
}

#[test]
fn markdown_reads_as_headings_items_and_rows() {
    let cases: [(&str, &[&str]); 9] = [
        (HEADINGS, &["HIGH a.py:3! The limit is too low", "LOW b.py:12-14 Unclear name"]),
        (GEMINI, &["HIGH a.py:3! The limit is too low", "LOW a.py:9 Unclear name"]),
        (
            "## Must fix\n- `a.py:3` — too low\n  ```suggestion\n  limit = 2\n  ```\n## Nits\n1. b.py:1: teh → the\n",
            &["must_fix a.py:3! too low", "nit b.py:1! teh → the"],
        ),
        (
            "| Severity | Location | Issue |\n|---|---|---|\n| High | `a.py:3` | too low |\n| Low | b.py:7-8 | a \\| b |\n",
            &["HIGH a.py:3 too low", "LOW b.py:7-8 a | b"],
        ),
        (
            "It fails on large input.\n\nFull review comments:\n\n- [P1] Raise the limit — /w/a.py:3-4\n  It is low.\n\n\
             - [P3] Rename it — /w/b.py:1-1\n  It is unclear.\n",
            &["HIGH /w/a.py:3-4 Raise the limit", "LOW /w/b.py:1 Rename it"],
        ),
        (
            "# Vuln 1: XSS: `a.py:42`\n\n* Severity: High\n* Description: The name is not escaped.\n\
             * Recommendation: Escape it.\n\n# Vuln 2: SQL injection: `b.py:7`\n\n* Severity: Medium\n* Description: Raw.\n",
            &["HIGH a.py:42 XSS", "MEDIUM b.py:7 SQL injection"],
        ),
        (
            "=====\nFile: a.py\nLine: 3 to 4\nType: potential_issue\n\nComment:\nThe limit is low.\n\n\
             =====\nFile: b.py\nLine: 1\nType: nitpick\n\nComment:\nRename it.\n",
            &["MEDIUM a.py:3-4 The limit is low", "MEDIUM b.py:1 Rename it"],
        ),
        (
            "# Plan\n\n## Step 1: Raise the limit\nFile: `a.py`\n\nBefore:\n```\nlimit = 1\n```\nAfter:\n```\nlimit = 2\n```\n\n\
             ## Step 2: Document it\nFile: `README.md`\n\nSay what the limit is.\n",
            &["MEDIUM a.py! Raise the limit", "MEDIUM README.md Document it"],
        ),
        ("## Review\n\nNo issues found.\n", &[]),
    ];
    for (text, expected) in cases {
        assert_eq!(outline(text), expected, "{text}");
        assert_eq!(outline(format!("\u{feff}{}", text.replace('\n', "\r\n"))), expected, "{text}");
    }
}

#[test]
fn places_are_read_however_they_are_written() {
    for (text, expected) in [
        ("## Issues\n### 1. Low limit\n**File:** `a.py`\n**Line 3-4**\n\nRaise it.\n", "MEDIUM a.py:3-4 Low limit"),
        ("## Issues\n- [x/a.ts](app/(shop)/x/a.ts#L3) is slow\n", "MEDIUM x/a.ts:3 is slow"),
        ("## Issues\n- `a.py` throws (lines 8-9) early\n", "MEDIUM a.py:8-9 throws (lines 8-9) early"),
        ("## Issues\n- `a.py` or `b.py` throws (line 8) early\n", "MEDIUM a.py or `b.py` throws (line 8) early"),
        ("## Issues\n- It leaks (src/\n  net/a.py:3)\n", "MEDIUM src/net/a.py:3 It leaks"),
        ("## Issues\n### 1. Slow\nFile: `a.py`\n```3:9:a.py\nwait()\n```\n", "MEDIUM a.py:3-9 Slow"),
        ("## Issues\n### 1. Slow\nFile: `a.py`\n```3:9:b.py\nwait()\n```\n", "MEDIUM a.py Slow"),
        ("# R\nI read `a.py`.\n## Issues\n### 1. Slow [Line 3]\nIt waits.\n", "MEDIUM a.py:3 Slow"),
        ("# R\nI read `a.py` and `b.py`.\n## Issues\n### 1. Slow [Line 3]\nIt waits.\n", "MEDIUM  Slow"),
        ("## Issues\n1. Keys of `a.toml` are lost\n   - See `b.py:3`.\n", "MEDIUM b.py:3 Keys of `a.toml` are lost"),
        ("## Issues\n### 1. No swap\nMake `/mnt/swap.img`.\n", "MEDIUM  No swap"),
        ("## Issues\n1)In src/a.py around lines 3\nto 9, it waits.\n", "MEDIUM src/a.py:3-9 it waits"),
        ("## Issues\n1)In src/a.py around lines 3 to\n9, it waits.\n", "MEDIUM src/a.py:3-9 it waits"),
        ("# Review summary\n## Tests\n- `a.py` has none\n", "MEDIUM a.py has none"),
        ("## Issues\n- Split cli_core.py up\n", "MEDIUM cli_core.py Split cli_core.py up"),
        ("## Issues\n- Node.js sets Config.mode twice\n", "MEDIUM  Node.js sets Config.mode twice"),
        ("## Issues\n### 4. UTF-8 is cut (`a.py:3`)\nIt panics.\n", "MEDIUM a.py:3 UTF-8 is cut"),
    ] {
        assert_eq!(outline(text), [expected], "{text}");
    }
}

#[test]
fn text_from_a_terminal_has_titles_without_marks() {
    let lone = "Findings\n\n- a.py:3 is slow\n\nGrade\n\n- Seven of ten\n";
    assert_eq!(outline(lone), ["MEDIUM a.py:3 is slow"]);
    let tight = "High-priority issues\n1) Do not exit\n- Problem: `a.py` exits.\n- Keep the message.\n\n\
        Minor issues\n2) Rename it\n- Problem: `b.py` is unclear.\n";
    assert_eq!(outline(tight), ["HIGH a.py Do not exit", "LOW b.py Rename it"]);
    let ranked = "Part 1 of 2\n- High: Add a limit\n- Low: Rename it\n\nPart 2 of 2\n- a.py:3 is slow\n";
    assert_eq!(outline(ranked), ["HIGH  Add a limit", "LOW  Rename it", "MEDIUM a.py:3 is slow"]);
    let grouped = "## Issues\n1. Speed\n- a.py:3 is slow\n- b.py:4 is slower\n";
    assert_eq!(outline(grouped)[1..], ["MEDIUM a.py:3 is slow", "MEDIUM b.py:4 is slower"]);
}

#[test]
fn pr_agents_folded_suggestions_are_read() {
    let review = "## PR Code Suggestions\n\n<details><summary>Use a table</summary>\n\n___\n\n**Drive it by data.**\n\n\
        ### Examples:\n\n<details>\n<summary>\n<a href=\"https://h.test/pull/1/files\">src/a.py [3-9]</a>\n</summary>\n\
        </details>\n\n### Solution Walkthrough:\n\n#### Before:\n```\n# ...\none()\n```\n#### After:\n```\n# ...\n\
        each()\n```\n</details>\n\n<details><summary>Close it</summary>\n\n___\n\n**Close the <br>file.**\n\n\
        [src/b.py [7-8]](https://h.test/pull/1/files)\n</details>\n";
    assert_eq!(outline(review), ["MEDIUM src/a.py:3-9 Drive it by data", "MEDIUM src/b.py:7-8 Close the file"]);
}

#[test]
fn a_bots_badge_is_a_severity_and_no_summary() {
    for badge in ["![high](https://h.test/high.svg)", "<!-- id 7 -->\n\n_Potential issue_ | _Major_"] {
        let comment = json!([{"path": "a.py", "line": 3, "body": format!("{badge}\n\nIt is low. Raise it.")}]);
        assert_eq!(outline(comment), ["HIGH a.py:3 It is low"]);
    }
}

#[test]
fn code_that_is_not_the_whole_change_is_no_edit() {
    let pair = "Before:\n```\nlimit = 1\n```\nAfter:\n```\nlimit = 2\n```\n";
    let review = |body: &str| format!("## Too low (`a.py:3`)\n{body}");
    assert_ne!(one(&review(pair)).fix, Fix::Prose);
    for body in [
        format!("{pair}Make the same change in `b.py`.\n"),
        format!("{pair}Alternatively:\n```\nlimit = 3\n```\n"),
        pair.replace("limit = 2", "limit = 2\n# ... rest as before"),
        pair.replace("limit = ", "# ...\nlimit = "),
        "Fix:\n```\nlimit = 2\n```\n".to_owned(),
    ] {
        let finding = one(&review(&body));
        assert_eq!(finding.fix, Fix::Prose, "{body}");
        assert!(finding.brief.context.unwrap().contains(body.trim()));
    }
}

#[test]
fn what_is_passed_over_is_named() {
    assert!(batch(HEADINGS).notes[0].contains("\"Strengths\" (lines 28-29)"), "{:?}", batch(HEADINGS).notes);
    let read = batch(json!({"issues": [{"path": "a.py", "message": "m"}], "questions": ["why?"]}).to_string());
    assert_eq!(read.notes, ["not read as findings: `questions`"]);
    assert_eq!(error("## Thoughts\n\nIt is a big change: hm: yes.\n"), "no finding in this Markdown");
}

#[test]
fn approving_words_hide_no_finding() {
    assert_eq!(error("## Review\n\nLGTM. Please add a test for the parser.\n"), "no finding in this Markdown");
    let review = "## Issues\n- No handling of encoding issues\n- No blockers, but the name is unclear\n";
    assert_eq!(outline(review).len(), 2);
    let grouped = json!([{"file": "a.py", "summary": "Mostly fine", "bugs": [{"line": 3, "message": "low"}]}]);
    assert_eq!(outline(grouped), ["MEDIUM a.py:3 low"]);
}

#[test]
fn other_programs_objects_read_by_the_table_of_names() {
    let place = json!({"absolute_file_path": "/w/a.py", "line_range": {"start": 3, "end": 4}});
    let range = json!({"start": {"line": 2, "character": 0}, "end": {"line": 2, "character": 4}});
    let rabbit =
        json!({"type": "finding", "severity": "major", "fileName": "a.py", "codegenInstructions": "Raise it. Now."});
    let answer = "## High\n- `a.py:3` too low\n";
    for (input, expected) in [
        (
            json!({"findings": [{"title": "[P1] low", "body": "b", "priority": 1, "code_location": place}]}),
            "HIGH /w/a.py:3-4 low",
        ),
        (
            json!({"summary": "One problem", "issues": [{"file": "a.py", "line": 3, "message": "low"}]}),
            "MEDIUM a.py:3 low",
        ),
        (json!({"review": {"minor": [{"path": "a.py", "lines": "3, 9", "comment": "low"}]}}), "LOW a.py:3 low"),
        (json!({"a.py": [{"line_start": 3, "line_end": 4, "issue": "low", "severity": "bad"}]}), "MEDIUM a.py:3-4 low"),
        (json!([{"path": "a.py", "start_line": 3, "line": 4, "body": "low"}]), "MEDIUM a.py:3-4 low"),
        (json!({"generalDiagnostics": [{"file": "a.py", "message": "low", "range": range}]}), "MEDIUM a.py:3 low"),
        (
            json!({"files": [{"path": "a.rb", "offenses": [{"message": "low", "location": {"start_line": 3, "line": 3}}]},
                {"path": "b.rb", "offenses": []}], "summary": {"offense_count": 1}}),
            "MEDIUM a.rb:3 low",
        ),
        (
            json!({"diagnostics": [{"message": "low", "filename": "a.js", "labels": [{"span": {"line": 3}}]}]}),
            "MEDIUM a.js:3 low",
        ),
        (
            json!(format!("{}\n{rabbit}\n{}", json!({"type": "status"}), json!({"type": "complete", "findings": 1}))),
            "HIGH a.py Raise it",
        ),
        (json!({"type": "result", "is_error": false, "result": answer}), "HIGH a.py:3 too low"),
        (json!({"response": answer, "stats": {}}), "HIGH a.py:3 too low"),
        (json!({"type": "item.completed", "item": {"type": "agent_message", "text": answer}}), "HIGH a.py:3 too low"),
        (json!(PR_AGENT), "consider a.py! Raise the limit"),
        (json!(CHECKSTYLE), "MEDIUM A.java:3 'if' needs braces"),
    ] {
        let text = input.as_str().map_or_else(|| input.to_string(), str::to_owned);
        assert_eq!(outline(&text), [expected], "{text}");
    }
    assert_eq!(outline(json!({"summary": "All is well", "issues": []})), [""; 0]);
    assert_eq!(one(&PR_AGENT.replace("limit = 1", "limit = 1\n    ...")).fix, Fix::Prose);
}

#[test]
fn an_unknown_shape_is_called_that() {
    for input in [json!({"totals": {"a": 1}}), json!([{"rank": 1}]), json!({"summary": "s", "checks": [{"ok": 1}]})] {
        assert!(error(input.to_string()).contains("unknown format"), "{input}");
    }
    assert_eq!(error(r#"{"type": "error", "message": "not logged in"}"#), "1: the reviewer failed: not logged in");
}
