//! `--require-test` and `--unsafe-if-tested`.

use serde_json::json;

use super::*;
use crate::support::{needs, packet};

fn fix_of((file, old, new, _): Case<'_>) -> Value {
    swap(file, old, new)
}

#[test]
fn require_test_lands_what_ran_or_changes_no_code_and_defers_the_rest() {
    needs!("python3");
    let repo = calculator();
    let ran = repo.apply(findings(&[COMMENT, RUN, NOT_RUN, UNLOADED]), &["--require-test"]).exits(1);
    assert_eq!(ran.column("exercised"), [NO_CODE, EXECUTED, NOT_EXECUTED, NOT_LOADED]);
    ran.gives(&["VERIFIED", "VERIFIED", "DEFERRED", "DEFERRED"]).says("tests required, but no test runs it");
    assert_eq!(repo.subjects().len(), 2);
    assert!(repo.read("calc.py").contains("a * b"));
}

#[test]
fn require_test_halts_where_it_cannot_defer() {
    needs!("python3");
    let repo = calculator();
    let halts = |input: String, flags: &[&str], message: &str| {
        repo.apply(input, &[&["--require-test"], flags].concat()).exits(3).says(message);
        assert_eq!(repo.subjects(), [""; 0]);
    };
    let required = packet(json!({"must_fix": [fix_of(NOT_RUN)], "consider": [fix_of(RUN)]}));
    halts(required, &["--keep-going"], "for the fix at calc.py no test runs it");
    halts(findings(&[RUN, NOT_RUN]), &["--atomic"], "no test runs it");
    halts(findings(&[NOT_RUN, UNLOADED]), &[], "they run none of the fixes");
    repo.git(&["config", "--unset", "fix.test"]);
    halts(findings(&[COMMENT]), &[], "tests required, but not run");
}

#[test]
fn a_check_of_its_own_meets_require_test() {
    needs!("python3");
    let own = with(fix_of(UNLOADED), json!({"verify_cmd": "python3 script.py | grep new"}));
    let ran = calculator().apply(list(&[fix_of(RUN), own]), &["--require-test"]).exits(0);
    assert_eq!(ran.column("tier_reached"), [3, 3]);
}

#[test]
fn verify_fails_a_change_that_falls_short_of_require_test() {
    needs!("python3");
    let repo = calculator();
    repo.apply(findings(&[RUN]), &["--no-test"]).exits(0);
    repo.fix(&["verify", "--require-test"]).exits(0);
    repo.apply(findings(&[UNLOADED]), &["--no-test"]).exits(0);
    repo.fix(&["verify", "--require-test"]).exits(1).says("script.py no test loads it");
}

#[test]
fn unsafe_if_tested_takes_the_safe_fixes_and_the_unsafe_ones_that_ran() {
    needs!("python3", "ruff");
    let code = "def add(a, b):\n    assert a != None\n    return a + b\n\n\ndef times(a, b):\n    assert b != None\n";
    let lint = "git fix lint ruff --unsafe-if-tested --format json";
    let apply = "ruff check -n --output-format json | git fix apply --unsafe-if-tested --format json";
    for command in [lint, apply] {
        let repo = calculator();
        repo.commit(&[
            ("calc.py", code),
            ("script.py", "import os\n"),
            ("ruff.toml", "lint.select = ['E711', 'F401']\n"),
        ]);
        repo.sh(command).exits(0).says("unsafe fix, and no test runs it");
        assert_eq!(repo.read("calc.py"), code.replace("a != None", "a is not None"));
        assert_eq!(repo.read("script.py"), "");
    }
}

#[test]
fn an_unsafe_rule_cannot_rewrite_the_tests_that_catch_it() {
    needs!("node");
    let test = "require('assert').equal(require('./lib').isSet(null), false);\n";
    let repo = Repo::new(&[("lib.js", "exports.isSet = (v) => v != null;\n"), ("lib.test.js", test)]);
    // eslint's suggestions are its unsafe fixes.
    let result = |file: &str, old: &str, new: &str| {
        let start = repo.read(file).find(old).unwrap();
        let suggestion = json!({"desc": "Use undefined", "fix": {"range": [start, start + old.len()], "text": new}});
        let message = json!({"ruleId": "no-null", "severity": 2, "message": "No null", "line": 1, "column": start + 1,
            "suggestions": [suggestion]});
        json!({"filePath": repo.dir.join(file), "messages": [message]})
    };
    let report = list(&[result("lib.js", "!= null", "!== undefined"), result("lib.test.js", "null", "undefined")]);
    let apply = |flags: &[&str]| repo.apply(&report, &[&["--test", "node lib.test.js"], flags].concat());

    apply(&["--unsafe", "--dry-run"]).exits(0).gives(&["VERIFIED", "VERIFIED"]);
    apply(&["--unsafe-if-tested"]).exits(1).gives(&["FALLBACK_FAIL", "DEFERRED"]).says("unsafe fix to a test");
    assert_eq!(repo.subjects(), [""; 0]);
}
