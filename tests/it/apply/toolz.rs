//! A real package, where one of ruff's fixes breaks a test.

use super::*;
use crate::support::{needs, package};

#[test]
fn the_one_bad_fix_is_found_and_the_rest_land() {
    needs!("ruff", "pytest");
    let Some(sources) = package("toolz-0.12.1") else { return };
    let repo = Repo::of_package(&sources);
    let before = state(&repo);
    let command = "ruff check --isolated --no-cache --select F,UP,SIM,C4,B,RET,PIE,I,E7,PLR,PLW,RUF,PERF \
        --output-format json . | tee ../ruff.json | git fix apply --unsafe --yes --report ../report.json";
    let shown = repo.sh(command).exits(1).stdout;
    assert!(shown.starts_with("FALLBACK_FAIL") && shown.lines().count() < 60, "{shown}");
    assert!(shown.contains("140 run by tests, 21 not run, 62 in files that no test loads, 6 with no"), "{shown}");

    let report: Value = repo.read("../report.json").parse().unwrap();
    let failed =
        report["findings"].as_array().unwrap().iter().filter(|entry| text(&entry["status"]).ends_with("_FAIL"));
    let failed: Vec<String> =
        failed.map(|entry| format!("{} {}:{}", text(&entry["rule"]), text(&entry["file"]), entry["line"])).collect();
    assert_eq!(failed, ["SIM201 toolz/tests/test_dicttoolz.py:151"]);
    assert!(text(&report["test_command"]).ends_with("pytest") && report["tests_status"] == "green");
    assert!(report["full_test_runs"].as_u64().unwrap() <= 5, "{shown}");
    assert!((224..=234).contains(&repo.subjects().len()), "{shown}");
    repo.sh("PYTHONDONTWRITEBYTECODE=1 python3 -m pytest -q -p no:cacheprovider").exits(0);

    let landed = repo.head();
    repo.fix(&["apply", "--unsafe", "../ruff.json"]);
    assert_eq!(repo.head(), landed, "the same report changed something the second time");
    repo.fix(&["undo"]).exits(0);
    assert_eq!(state(&repo), before);
}
