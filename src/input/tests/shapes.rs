use super::*;
use crate::model::deferral::Unusable;
use crate::model::{Category, Counting, Cycle, Header, Position, Range, Severity, Source, Unit};

#[test]
fn a_packet_gives_its_header_and_every_field() {
    let text = "source: pr\npr: '#12'\nurl: https://x.test/12\nbase: dev\nreviewer: ann\nci_status: red\n\
        nit: [{summary: n, reviewer: bob, severity: HIGH}]\nshould_fix:\nconsider: none\nmerge_blocking: {must_fix_count: 1}\n\
        must_fix:\n- {finding_id: 007, file_path: a.py, line: 3, description: s, why: w, suggested_fix: h, tags: [x],\n\
        comment_id: 1, verify_cmd: make t, rule: R, category: style, fix: {old_string: a, new_string: b, replace_all: true}}\n";
    let first = Finding {
        id: Some("007".into()),
        file: Some("a.py".into()),
        line: Some(span(3, 3)),
        severity: Severity::MustFix,
        category: Category::Style,
        summary: "s".into(),
        why: Some("w".into()),
        hint: Some("h".into()),
        reviewer: Some("ann".into()),
        rule: Some("R".into()),
        verify_cmd: Some("make t".into()),
        tags: vec!["x".into()],
        comment_id: Some("1".into()),
        fix: in_a(Op::Replace { old: "a".into(), new: "b".into(), all: true, near: Some(span(3, 3)) }),
        ..Finding::default()
    };
    let second =
        Finding { summary: "n".into(), reviewer: Some("bob".into()), severity: Severity::Nit, ..Finding::default() };
    let header = Header {
        source: Source::Pr,
        pr: Some(12),
        url: Some("https://x.test/12".into()),
        base: Some("dev".into()),
        head: None,
        cycle: None,
    };
    assert_eq!(batch(text), Batch { header, findings: vec![first, second], ..Batch::default() });
    for pr in ["12", "#12", "\"#12\"", "https://x.test/pull/12"] {
        assert_eq!(batch(nits(&format!("pr: {pr}"))).header.pr, Some(12), "{pr}");
    }
}

#[test]
fn every_shape_of_list_reads() {
    for (text, summaries) in [
        ("[]", ""),
        ("findings: []", ""),
        ("{\"findings\": null}", ""),
        (&nits(""), ""),
        (&nits("- none"), ""),
        ("summary: a", "a"),
        ("{\"summary\": \"a\"}", "a"),
        ("[{\"summary\": \"a\"}, {\"summary\": 1.10}]", "a 1.10"),
        ("{\"summary\": \"a\"}\n{\"summary\": \"b\"}\n", "a b"),
        ("findings:\n- summary: a\n- summary: b", "a b"),
        ("findings: [\n{summary: a},\n{summary: 'b'},\n]\n", "a b"),
        ("%YAML 1.2\n---\nsummary: a\n...\n---\n- summary: b\n---\n", "a b"),
        ("- &base\n  summary: a\n  file: x\n- <<: *base\n  Summary: b\n- *base", "a b a"),
        ("- summary: &s a b\n- summary: *s", "a b a b"),
        ("- {file: a.py, old: a, new: b}\n- fix_hint: do it", "edit a.py do it"),
    ] {
        let read: Vec<String> = batch(text).findings.into_iter().map(|finding| finding.summary).collect();
        assert_eq!(read.join(" "), summaries, "{text}");
    }
}

#[test]
fn severities_and_categories_read_in_any_spelling() {
    for (name, severity) in [
        ("high", Severity::High),
        ("Critical", Severity::High),
        ("LOW", Severity::Low),
        ("must-fix", Severity::MustFix),
    ] {
        assert_eq!(one(&format!("summary: s\nseverity: {name}")).severity, severity);
    }
    for (name, category) in [
        ("logic_bug", Category::LogicBug),
        ("Logic Bug", Category::LogicBug),
        ("[style, logic-error]", Category::LogicBug),
        ("unused_imports", Category::UnusedImport),
        ("security", Category::Other),
    ] {
        assert_eq!(one(&format!("summary: s\ncategory: {name}")).category, category);
    }
}

#[test]
fn a_string_in_a_section_is_a_finding() {
    for (item, file, line, summary) in [
        ("too long", None, None, "too long"),
        ("a.py:3 too long", Some("a.py"), Some(span(3, 3)), "too long"),
        ("a.py:3: note: too\n  long", Some("a.py"), Some(span(3, 3)), "note: too long"),
        ("`a.py:3-4` — see issue #12", Some("a.py"), Some(span(3, 4)), "see issue #12"),
        ("10:30 is late", None, None, "10:30 is late"),
    ] {
        let finding = one(&nits(&format!("- {item}\n")));
        assert_eq!((finding.file.as_deref(), finding.line, &*finding.summary), (file, line, summary));
    }
}

#[test]
fn each_way_of_stating_an_edit_reads() {
    let lines = |new: &str| in_a(Op::Lines { lines: span(3, 3), new: new.into() });
    for (keys, fix) in [
        ("old: |+\n\nnew: b", in_a(replace("\n", "b"))),
        ("old: a\nnew:", in_a(replace("a", ""))),
        ("old: null\nnew: null\npatch: ''\nedits: []", Fix::Prose),
        ("old: ''\nnew: |\n  x\n", in_a(Op::Create { content: "x\n".into(), executable: false })),
        ("line: 3\nsuggestion: '  x'", lines("  x")),
        ("line: 3\nsuggestion: ''", lines("")),
        ("line: 3\nsuggestion: null", Fix::Prose),
        ("line: 3\nsuggestion:", Fix::Prose),
        ("edits:\n- old: a\n  new: b", in_a(replace("a", "b"))),
    ] {
        assert_eq!(one(&format!("file: a.py\nsummary: s\n{keys}")).fix, fix, "{keys}");
    }
    for text in
        ["edits: [{file: a.py, old: a, new: b}]", "patch: |\n  --- a/a.py\n  +++ b/a.py\n  @@ -1 +1 @@\n  -a\n  +b"]
    {
        assert_eq!(one(text).file.as_deref(), Some("a.py"));
    }
}

#[test]
fn errors_name_the_line_and_the_cause() {
    for (text, expected) in [
        ("", "input is empty"),
        (" \n# nothing\n---\n", "input is empty"),
        ("Segmentation fault", "1: not a packet, a finding list, a linter's report or a diff"),
        ("nit: []\nmust_fix: []", "packet missing required keys: should_fix, consider, merge_blocking"),
        ("{}", "packet missing required keys: must_fix, should_fix, consider, nit, merge_blocking"),
        (&nits("findings: [{summary: a}]"), "6: a packet also has `findings`"),
        (&nits("must-fix: []"), "6: duplicate key `must-fix`"),
        (&nits("source: x"), "6: bad `source`: x"),
        ("{\"summary\": \"a\",\n\"summary\": \"b\"}", "2: duplicate key `summary`"),
        ("- summary: a\n- summary: b\n- file: a\n  old: x", "4: `old` without `new`"),
        ("[{\"summary\": \"a\"},\n{\"summary\": \"b\",\n\"line\": \"x\"}]", "3: bad `line`: x"),
        ("file: a\nnew: x", "2: `new` without `old`"),
        ("old: a\nnew: x", "1: `old` without `file`"),
        ("file: a\nold: undefined\nnew: null", "3: `new: null` is ambiguous"),
        ("file: a\nold: x = 1\nnew: ~", "3: `new: null` is ambiguous"),
        (r#"{"file": "a", "old": "x = 1", "new": null}"#, "1: `new: null` is ambiguous"),
        ("file: a\nsuggestion: x", "2: `suggestion` without `line`"),
        ("file: a:1\nold: a\nnew: b\nsuggestion: x", "4: a finding has both `old` and `suggestion`"),
        ("file: a\nold: a\nold_string: b\nnew: c", "3: `old` and `old_string` differ"),
        ("file: a\npatch: '+x'", "2: bad `patch`, on its line 1: added lines with no context to place them"),
        ("- file: a", "1: a finding has no `summary`, hint or edit"),
        ("- just text", "1: a finding is not a map"),
        ("summary: s\nseverity: P9", "2: bad `severity`: P9"),
        ("summary: s\nline: 9-3", "2: bad `line`: 9-3"),
        ("summary: s\nfile: a.py:3\nline: 4", "3: `file` says line 3, but `line` says 4"),
        ("findings: []\npr: 1\n---\nfindings: []\npr: 2", "4: documents differ in source, pr, url, base or cycle"),
        ("[{\"summary\":\n\"a", "2: invalid JSON: EOF while parsing a string"),
        ("file: a\nsummary: \"open\nold: \"a\"", "2: invalid YAML: a quote is never closed"),
        ("pr: 1\nfindings: [\n", "2: invalid YAML: a bracket is never closed"),
        ("- summary: s\n    old: a", "2: invalid YAML: `old` is indented as part of the value above"),
        ("findings:\n\t- summary: s", "2: invalid YAML: a tab in the indentation"),
        ("summary: s\n\0", "2: a NUL byte: not a text file"),
    ] {
        assert_eq!(error(text), expected, "{text}");
    }
    assert_eq!(error(b"file: a\nnew: caf\xe9"), "2: not valid UTF-8");
}

fn ruff(code: &str, cell: &str, fix: &str) -> String {
    format!(
        r#"[{{"cell": {cell}, "code": {code}, "filename": "a.py", "message": "m", "severity": "error", "fix": {fix},
        "location": {{"row": 2, "column": 1}}, "end_location": {{"row": 3, "column": 4}}}}]"#
    )
}

#[test]
fn ruff_reads() {
    let fix = |level: &str| {
        format!(
            r#"{{"applicability": "{level}", "message": "Do", "edits":
            [{{"content": "x", "location": {{"row": 2, "column": 1}}, "end_location": {{"row": 2, "column": 5}}}}]}}"#
        )
    };
    let counting = Counting { lone_cr: true, ..Counting::after_bom(Unit::CodePoint) };
    let at = |column| Position::At { line: 2, column };
    let range = in_a(Op::Range(Range::new(at(1), at(5), counting, "x".into())));
    let expected = Finding {
        file: Some("a.py".into()),
        line: Some(span(2, 3)),
        summary: "m".into(),
        why: Some("F1, Do".into()),
        hint: Some("Do".into()),
        reviewer: Some("ruff".into()),
        rule: Some("F1".into()),
        from_linter: true,
        fix: range.clone(),
        ..Finding::default()
    };
    assert_eq!(one(&ruff("\"F1\"", "null", &fix("safe"))), expected);
    let withheld = |reason| Fix::Withheld(crate::model::Deferral::Unusable(reason));
    for (cell, fix, expected) in [
        ("null", fix("unsafe"), Fix::Unsafe(range.edits().to_vec())),
        ("null", fix("display-only"), withheld(Unusable::RuffDisplayOnly)),
        ("2", fix("safe"), withheld(Unusable::RuffNotebook)),
        ("null", "null".into(), Fix::Prose),
    ] {
        assert_eq!(read(ruff("null", cell, &fix).as_bytes()).unwrap().findings[0].fix, expected);
    }
    assert_eq!(error(ruff("null", "null", "\n{}")), "2: bad ruff diagnostic: missing field `edits`");
}

#[test]
fn a_cycle_and_where_a_finding_came_from_are_read() {
    let read = batch(
        "cycle: {task_id: 007, gate: 2, round: x, test_output: \"1 failed\\nok\"}\nfindings:\n\
         - {summary: s, tags: [a, b c], comment_id: 12, at: ABCDEF0, co_author: A <a@example.com>}\n\
         - summary: s\n  tags: a, b c\n",
    );
    let text = |text: &str| Some(text.to_owned());
    let cycle = Cycle { task_id: text("007"), gate: text("2"), round: text("x"), test_output: text("1 failed\nok") };
    assert_eq!(read.header.cycle, Some(cycle));
    let tagged = Finding { summary: "s".into(), tags: vec!["a".into(), "b c".into()], ..Finding::default() };
    let full =
        Finding { comment_id: text("12"), at: text("abcdef0"), co_author: text("A <a@example.com>"), ..tagged.clone() };
    assert_eq!(read.findings, [full, tagged]);
}
