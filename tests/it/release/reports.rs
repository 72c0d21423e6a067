//! The whole report of a few typical runs, in each format. Unlike the contract, these may change on purpose.

use super::placeholders::Placeholders;
use super::project::{FIXER, SECOND_TRY, mixed, project, prose, set_fixer, two_good};
use super::recording::{self, Binary};
use crate::support::{Repo, list};

fn matches_snapshots(name: &str, input: &str, flags: &[&str]) {
    for (format, extension) in [("text", "txt"), ("json", "json"), ("markdown", "md")] {
        let report = |binary: &Binary| {
            let repo = binary.used_in(&project());
            set_fixer(&repo, SECOND_TRY);
            let ran = repo.run_with_input("git", &[&["fix", "apply", "--format", format], flags].concat(), input);
            without_what_varies(&repo, &ran.stdout)
        };
        let file = format!("snapshots/{name}.{extension}");
        let today = report(&Binary::Today);
        if let Some(release) = Binary::released() {
            recording::save(&file, &report(&release));
        } else if std::env::var_os("GIT_FIX_BLESS").is_some() {
            recording::save(&file, &today);
        }
        let snapshot = recording::load(&file);
        let diff = similar::TextDiff::from_lines(&snapshot, &today).unified_diff().to_string();
        assert!(today == snapshot, "{file} differs; if that is meant, run the test with GIT_FIX_BLESS=1\n{diff}");
    }
}

fn without_what_varies(repo: &Repo, report: &str) -> String {
    let events = repo.fix(&["log", "--format", "json"]).exits(0).json();
    let mut report = Placeholders::of(repo).hide(report).replace(events[0]["run"].as_str().unwrap(), "<run>");
    // A deferral offers whichever agents are installed, before `editor`. Markdown escapes the bar.
    for agent in ["claude", "codex", "gemini", "opencode", "aider"] {
        report = report.replace(&format!("{agent}|"), "").replace(&format!("{agent}\\|"), "");
    }
    report
}

#[test]
fn every_fix_lands() {
    matches_snapshots("landed", &two_good(), &[]);
}

#[test]
fn some_fixes_fail() {
    matches_snapshots("mixed", &mixed(), &["--keep-going"]);
}

#[test]
fn a_dry_run() {
    matches_snapshots("dry-run", &two_good(), &["--dry-run"]);
}

#[test]
fn a_halt_on_a_red_base() {
    matches_snapshots("red-base", &two_good(), &["--test", "echo FAIL: no database; false"]);
}

#[test]
fn a_fixer_needs_two_rounds() {
    matches_snapshots("fixer", &list(&[prose("a.txt")]), &["--fixer", FIXER]);
}
