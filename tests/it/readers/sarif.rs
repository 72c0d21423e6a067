//! SARIF as its specification has it.

use serde_json::{Value, json};

use super::{apply, bytes, columns, log, outcome, result};
use crate::support::{Repo, with};

fn replaced(content: &str, kind: Option<&str>, region: &Value) -> (String, Value) {
    let results = json!([result("r", "a.txt", 1, &[(region.clone(), "_")])]);
    let (content, ran) = outcome(content, log("tool", results, json!({"columnKind": kind})), &[]);
    (content, ran.column("status").remove(0))
}

#[test]
fn every_way_to_state_a_region() {
    let (points, units) = (Some("unicodeCodePoints"), Some("utf16CodeUnits"));
    for (kind, region, wanted) in [
        (points, columns(1, 2, 3), "\u{feff}😀_b\r\ncd\r\n"),
        (units, columns(1, 3, 4), "\u{feff}😀_b\r\ncd\r\n"),
        (points, json!({"charOffset": 1, "charLength": 1, "byteOffset": -1}), "\u{feff}😀_b\r\ncd\r\n"),
        (units, json!({"startLine": 1, "charOffset": 2}), "\u{feff}😀_ab\r\ncd\r\n"),
        (None, bytes(7, 1), "\u{feff}😀_b\r\ncd\r\n"),
        (None, json!({"startLine": 2}), "\u{feff}😀ab\r\n_\r\n"),
        (None, json!({"startLine": 2, "startColumn": 2}), "\u{feff}😀ab\r\nc_\r\n"),
        (points, json!({"startLine": 1, "endLine": 2}), "\u{feff}_\r\n"),
        (points, json!({"startLine": 1, "endLine": 2, "endColumn": 1}), "\u{feff}_cd\r\n"),
        (None, columns(2, 5, 5), "\u{feff}😀ab\r\ncd\r\n_"),
    ] {
        assert_eq!(replaced("\u{feff}😀ab\r\ncd\r\n", kind, &region).0, wanted, "{region}");
    }
}

#[test]
fn an_edit_without_a_certain_place_is_not_made() {
    let shown = |text: &str| with(columns(1, 3, 4), json!({"snippet": {"text": text}}));
    for (kind, region, status, wanted) in [
        (None, columns(1, 3, 4), "DEFERRED", "😀abcd\n"),
        (None, json!({"charOffset": 4, "charLength": 1}), "DEFERRED", "😀abcd\n"),
        (None, shown("a"), "VERIFIED", "😀_bcd\n"),
        (None, shown("b"), "VERIFIED", "😀a_cd\n"),
        (None, shown("x"), "STALE", "😀abcd\n"),
        (Some("utf16CodeUnits"), columns(1, 2, 3), "STALE", "😀abcd\n"),
        (None, bytes(2, 2), "STALE", "😀abcd\n"),
        (None, bytes(8, 9), "STALE", "😀abcd\n"),
        (Some("unicodeCodePoints"), columns(1, 3, 2), "DEFERRED", "😀abcd\n"),
        (None, json!({}), "DEFERRED", "😀abcd\n"),
    ] {
        assert_eq!(replaced("😀abcd\n", kind, &region), (wanted.into(), status.into()), "{region}");
    }
}

#[test]
fn the_snippet_of_a_result_shows_that_its_line_has_changed() {
    for (snippet, status) in [("  ab\n", "VERIFIED"), ("b", "VERIFIED"), ("ac", "STALE")] {
        let mut found = result("r", "a.txt", 1, &[(columns(1, 1, 2), "_")]);
        found["locations"][0]["physicalLocation"]["region"]["snippet"] = json!({"text": snippet});
        outcome("ab\n", log("tool", json!([found]), json!({})), &[]).1.gives(&[status]);
    }
}

#[test]
fn semgreps_whole_lines_are_deferred_without_the_old_ones() {
    let results = json!([result("r", "a.txt", 1, &[(columns(1, 5, 8), "x = new")])]);
    let (content, ran) = outcome("x = old\n", log("Semgrep OSS", results, json!({})), &["--unsafe"]);
    ran.gives(&["DEFERRED"]).says("semgrep --json");
    assert_eq!(content, "x = old\n");
}

#[test]
fn binary_content_is_decoded() {
    for (binary, wanted) in [("w6k=", "é\n"), ("/w==", "a\n"), ("not base64", "a\n")] {
        let mut found = result("r", "a.txt", 1, &[(bytes(0, 1), "")]);
        found["fixes"][0]["artifactChanges"][0]["replacements"][0]["insertedContent"] = json!({"binary": binary});
        assert_eq!(outcome("a\n", log("tool", json!([found]), json!({})), &[]).0, wanted);
    }
}

#[test]
fn locations_resolve_through_bases_and_indices_in_every_run() {
    let repo = Repo::new(&[("src/é b%.txt", "a\nb\nc\nd\n")]);
    let (root, name) = (repo.dir.display(), "%C3%A9%20b%25.txt");
    let more = json!({
        "originalUriBaseIds": {"SRC": {"uri": "src/", "uriBaseId": "ROOT"}, "ROOT": {"uri": format!("file://{root}/")}},
        "artifacts": [{"location": {"uri": name, "uriBaseId": "SRC"}}],
    });
    let locations = [
        json!({"uri": name, "uriBaseId": "SRC"}),
        json!({"index": 0}),
        json!({"uri": format!("src/{name}"), "uriBaseId": "%SRCROOT%"}),
        json!({"uri": format!("file://localhost{root}/src/{name}")}),
    ];
    let runs = locations.into_iter().zip(1..).map(|(location, line)| {
        let mut found = result("r", "", line, &[(columns(line, 1, 2), "_")]);
        found["fixes"][0]["artifactChanges"][0]["artifactLocation"] = location.clone();
        found["locations"][0]["physicalLocation"]["artifactLocation"] = location;
        log("tool", json!([found]), more.clone())["runs"][0].take()
    });
    let report = json!({"version": "2.1.0", "runs": runs.collect::<Vec<_>>()});
    apply(&repo, report.to_string(), &[]).exits(0).gives(&["VERIFIED"; 4]);
    assert_eq!(repo.read("src/é b%.txt"), "_\n_\n_\n_\n");
}

#[test]
fn results_that_are_set_aside_are_left_out() {
    let results = [
        json!({"suppressions": [{"kind": "inSource"}]}),
        json!({"suppressions": [{"kind": "external", "status": "accepted"}]}),
        json!({"kind": "pass"}),
        json!({"baselineState": "absent"}),
        json!({"suppressions": []}),
        json!({"suppressions": [{"kind": "external", "status": "rejected"}]}),
        json!({"suppressions": [{"kind": "external", "status": "rejected"}, {"kind": "external", "status": "accepted"}]}),
    ];
    let found = |(more, line)| with(result("r", "a.txt", line, &[(columns(line, 1, 2), "_")]), more);
    let results: Value = results.into_iter().zip(1..).map(found).collect();
    let (content, ran) = outcome("1\n2\n3\n4\n5\n6\n7\n", log("tool", results, json!({})), &[]);
    ran.gives(&["VERIFIED"; 2]);
    assert_eq!(content, "1\n2\n3\n4\n_\n_\n7\n");
}

#[test]
fn a_message_and_a_rule_may_be_listed_with_the_tool() {
    let by_reference = json!({"ruleId": null, "ruleIndex": 0, "message": {"id": "m", "arguments": ["x", "{0}"]}});
    let mut report = log("tool", json!([with(result("", "a.txt", 1, &[(bytes(0, 1), "_")]), by_reference)]), json!({}));
    report["runs"][0]["tool"]["driver"]["rules"] =
        json!([{"id": "R1", "messageStrings": {"m": {"text": "{1} in {{{0}}}"}}}]);
    let repo = Repo::new(&[("a.txt", "a\n")]);
    assert_eq!(apply(&repo, report.to_string(), &[]).exits(0).column("rule"), ["R1"]);
    assert_eq!(repo.subjects(), ["refactor(a): {0} in {x}"]);
}
