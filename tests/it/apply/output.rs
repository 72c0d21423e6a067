//! The report, as text and in the other formats.

use serde_json::json;

use super::*;
use crate::support::with;

#[test]
fn failures_come_first_with_their_evidence_and_columns_align() {
    let repo = Repo::new(&[("a.txt", "old\n"), ("longer.txt", "old\n")]);
    let findings = saved(&repo, list(&[good("a"), bad("longer")]));
    let shown = repo.fix(&["apply", &findings, "--test", SUITE]).exits(1).stdout;
    let row = |status: &str| shown.lines().find(|line| line.starts_with(status)).unwrap();
    assert!(shown.starts_with("FALLBACK_FAIL") && shown.lines().nth(1).unwrap().contains("longer.txt:bad"), "{shown}");
    assert_eq!(row("FALLBACK_FAIL").find("longer.txt"), row("VERIFIED (tests load it)").find("a.txt"));
}

#[test]
fn colour_follows_the_flag_and_never_comes_from_a_finding() {
    let repo = abc();
    let findings = saved(&repo, list(&[with(good("a"), json!({"summary": "\u{1b}[31mred"}))]));
    for (no_color, flag, is_coloured) in [("", "auto", false), ("", "never", false), ("1", "always", true)] {
        let ran = repo.with_env("NO_COLOR", no_color).fix(&["apply", "--dry-run", &findings, "--color", flag]).exits(0);
        assert_eq!(ran.stdout.contains('\u{1b}'), is_coloured, "{flag}");
        assert!(!ran.stdout.contains("\u{1b}[31mred") && ran.stderr.is_empty());
    }
}

#[test]
fn hundreds_of_findings_are_summarised() {
    let repo = Repo::new(&[("a.txt", &(0..300).map(|at| format!("<{at}>\n")).collect::<String>())]);
    let finding = |at: usize| match at % 4 {
        0 => swap("a.txt", &format!("<{at}>"), "new"),
        1 => swap(&format!("absent{at}"), "old", "new"),
        2 => json!({"file": "a.txt", "line": at, "summary": "reword"}),
        _ => swap("a.txt", &format!("<{at}>"), "TODO: add"),
    };
    let findings = saved(&repo, list(&(0..300).map(finding).collect::<Vec<_>>()));
    let shown = repo.fix(&["apply", &findings]).exits(1).says("75 VERIFY_FAIL").says("landed 75 commits").stdout;
    assert!(shown.lines().count() < 50, "{shown}");
    assert!(repo.fix(&["apply", &findings, "--verbose"]).stdout.lines().count() > 300);
}

#[test]
fn each_format_goes_to_standard_output_and_to_the_file() {
    let repo = abc();
    let findings = saved(&repo, all_good());
    for format in ["yaml", "json", "markdown", "text"] {
        let shown = repo.fix(&["apply", &findings, "--format", format, "--report", "../report"]).exits(0).stdout;
        assert!(shown.contains("c.txt") && shown == repo.read("../report"), "{shown}");
        if matches!(format, "yaml" | "json") {
            let report: Value = serde_yaml::from_str(&shown).unwrap();
            let fields = ["version", "source", "mode", "halt", "severity", "ready_for_pr"].map(|key| &report[key]);
            assert_eq!(json!(fields), json!([1, "local", "ack", null, "PASS", true]));
        }
        repo.fix(&["undo"]).exits(0);
    }
}

#[test]
fn a_closed_pipe_is_no_crash() {
    let repo = abc();
    let ran = repo.sh(&format!("git fix apply {} | true", saved(&repo, all_good())));
    assert_eq!((ran.stderr.as_str(), repo.subjects().len()), ("", 3));
}

#[test]
fn the_report_never_overwrites_an_input() {
    let (repo, findings) = (abc(), list(&[good("a")]));
    repo.write("../review.yaml", &findings);
    repo.fix(&["apply", "../review.yaml", "--report", "./../review.yaml"]).exits(2);
    assert_eq!(repo.read("../review.yaml"), findings);
}

#[test]
fn the_report_never_overwrites_a_tracked_file() {
    let repo = Repo::new(&[("src/app.txt", "old\n")]);
    repo.write("src/app.txt", "my work\n");
    for command in ["git fix verify --report src/app.txt", "cd src && ln -s app.txt link && git fix lint --report link"]
    {
        repo.sh(command).exits(2).says("the report would overwrite");
        assert_eq!(repo.read("src/app.txt"), "my work\n");
    }
    repo.write("report.txt", "earlier\n");
    repo.fix(&["verify", "src/app.txt", "--report", "report.txt"]).exits(0);
    assert_ne!(repo.read("report.txt"), "earlier\n");
}
