//! Whether the tests ran each fix, and what follows from that.

mod changed_tests;
mod files;
mod go;
mod javascript;
mod python;
mod requirements;
mod runs;
mod rust;
mod summary;

use serde_json::Value;

use crate::support::{Ran, Repo, list, swap, with};

const EXECUTED: &str = "executed";
const LOADED: &str = "loaded";
const NOT_EXECUTED: &str = "not_executed";
const NOT_LOADED: &str = "not_loaded";
const NO_CODE: &str = "no_code";
const UNKNOWN: &str = "unknown";

/// A file, the text to replace, its replacement, and the evidence that the fix must get.
type Case<'a> = (&'a str, &'a str, &'a str, &'a str);

fn findings(cases: &[Case<'_>]) -> String {
    let finding = |(at, (file, old, new, _)): (usize, &Case<'_>)| {
        with(swap(file, old, new), serde_json::json!({"id": format!("case{at}")}))
    };
    list(&cases.iter().enumerate().map(finding).collect::<Vec<_>>())
}

/// Checks that each fix would land, with its evidence and the tier that goes with that.
#[track_caller]
fn check(repo: &Repo, flags: &[&str], cases: &[Case<'_>]) -> Ran {
    let ran = repo.apply(findings(cases), &[&["--dry-run"], flags].concat()).exits(0);
    let report = ran.json();
    let mut wrong = Vec::new();
    for (at, case) in cases.iter().enumerate() {
        let entry = entry(&report, &format!("case{at}"));
        let is_tier_right = case.3 == NO_CODE || (entry["tier_reached"] == 3) == [EXECUTED, LOADED].contains(&case.3);
        if entry["status"] != "VERIFIED" || entry["exercised"] != case.3 || !is_tier_right {
            wrong.push(format!("{case:?}: {} {} {}", entry["status"], entry["exercised"], entry["exercised_reason"]));
        }
    }
    assert!(wrong.is_empty(), "{}\n{}", wrong.join("\n"), repo.sh("tail -n 40 .git/fix/logs/*/*.log").stdout);
    ran
}

#[track_caller]
fn entry<'a>(report: &'a Value, id: &str) -> &'a Value {
    report["findings"].as_array().unwrap().iter().find(|entry| entry["finding_id"] == id).unwrap()
}

const PYTHON_SUITE: &str = "python3 check.py";
const RUN: Case<'static> = ("calc.py", "a + b", "b + a", EXECUTED);
const NOT_RUN: Case<'static> = ("calc.py", "a * b", "b * a", NOT_EXECUTED);
const UNLOADED: Case<'static> = ("script.py", "'old'", "'new'", NOT_LOADED);
const COMMENT: Case<'static> = ("calc.py", "# Sums.", "# Arithmetic.", NO_CODE);

/// A Python project with a fix of each of the four kinds above.
fn calculator() -> Repo {
    let repo = Repo::new(&[
        ("calc.py", "# Sums.\ndef add(a, b):\n    return a + b\n\n\ndef times(a, b):\n    return a * b\n"),
        ("script.py", "print('old')\n"),
        ("check.py", "import calc\n\nassert calc.add(1, 2) == 3\n"),
    ]);
    repo.git(&["config", "fix.test", PYTHON_SUITE]);
    repo
}
