//! The run with the probes: what it costs, what it leaves, and what comes of its failing.

use super::*;
use crate::support::needs;

#[test]
fn probes_reach_no_commit_and_the_evidence_is_remembered() {
    needs!("python3");
    let repo = calculator();
    let cases = [RUN, NOT_RUN, UNLOADED, COMMENT];
    assert!(check(&repo, &[], &cases).json()["test_runs"].as_u64().unwrap() <= 3);
    assert_eq!(check(&repo, &[], &cases).json()["test_runs"], 0);

    repo.apply(findings(&cases), &["--no-cache"]).exits(0);
    assert_eq!(repo.git(&["diff", "--shortstat", "main"]), " 2 files changed, 4 insertions(+), 4 deletions(-)");
    assert!(!repo.git(&["log", "-p"]).contains("git_fix"));
    assert_eq!(repo.status(), "");
}

#[test]
fn evidence_that_flakes_or_times_out_is_unknown_decides_nothing_and_is_not_remembered() {
    needs!("python3");
    for (trouble, reason) in [("exit 1", "failed"), ("sleep 600", "timed out")] {
        let repo = calculator();
        let switch = repo.outside("trouble");
        let suite =
            format!("{PYTHON_SUITE}; if [ -e {} ] && grep -q git_fix calc.py; then {trouble}; fi", switch.display());
        repo.git(&["config", "fix.test", &suite]);
        repo.git(&["config", "fix.testTimeout", "8s"]);
        check(&repo, &[], &[RUN]);

        repo.write(&switch, "");
        let unknown = [(RUN.0, RUN.1, RUN.2, UNKNOWN)];
        check(&repo, &["--no-cache"], &unknown).says(&format!("the run for evidence {reason}"));
        std::fs::remove_file(&switch).unwrap();
        assert_eq!(check(&repo, &[], &[RUN]).json()["test_runs"], 1);
    }
}

#[test]
fn each_command_gives_the_evidence() {
    needs!("python3");
    let repo = calculator();
    repo.apply(findings(&[RUN, NOT_RUN, UNLOADED]), &["--no-test"]).exits(0);
    let exercised = |args: &[&str]| repo.fix(&[args, &["--format", "json"]].concat()).exits(0).column("exercised");
    assert_eq!(exercised(&["verify"]), [NOT_EXECUTED, NOT_LOADED]);
    assert_eq!(exercised(&["verify", "--each"]), [EXECUTED, NOT_EXECUTED, NOT_LOADED]);

    repo.git(&["switch", "-qc", "picked", "main"]);
    assert_eq!(exercised(&["pick", "main..work"]), [EXECUTED, NOT_EXECUTED, NOT_LOADED]);
}

#[test]
fn a_fix_of_an_early_pass_is_followed_through_the_later_ones() {
    needs!("python3", "ruff");
    let repo = calculator();
    let code = "import os\n\n\ndef add(a, b):\n    return eval('%s + %s' % (a, b))\n\n\n\
        def times(a, b):\n    return eval('%s * %s' % (a, b))\n";
    repo.commit(&[("calc.py", code), ("ruff.toml", "lint.select = ['F401', 'UP031', 'UP032']\n")]);
    let report = repo.fix(&["lint", "ruff", "--unsafe", "--format", "json"]).exits(0);
    assert_eq!(report.column("rule"), ["F401", "UP031", "UP031", "UP032", "UP032"]);
    assert_eq!(report.column("exercised"), [EXECUTED, EXECUTED, NOT_EXECUTED, EXECUTED, NOT_EXECUTED]);
}
