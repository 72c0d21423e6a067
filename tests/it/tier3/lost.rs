use serde_json::json;

use super::*;
use crate::support::needs;

#[test]
fn a_fix_to_a_test_file_that_loses_tests_lands_below_tier_3_and_names_them() {
    needs!("pytest");
    let repo = modules(5);
    let fixes = [
        harmless(0),
        swap("test_m01.py", "def test_value", "@__import__('pytest').mark.skip\ndef test_value"),
        swap("test_m02.py", "import m02", "import m02\n__import__('pytest').skip(allow_module_level=True)"),
        swap("test_m03.py", "def test_value", "def check_value"),
        swap("test_m04.py", "def test_value", "def test_the_value"),
    ];
    let ran = apply(&repo, &fixes, &["--dry-run"]).exits(0).gives(&[OK; 5]);
    assert_eq!(ran.column("tier_reached"), [3, 2, 2, 2, 3]);
    assert_eq!(ran.json()["tests_lost"], json!([1, 2, 3].map(|at| format!("test_m0{at}.py::test_value"))));

    repo.write("../findings", list(&fixes[..2]));
    repo.fix(&["apply", "-n", "../findings"]).exits(0).says("no longer run: test_m01.py::test_value");
    apply(&repo, &fixes[..2], &["--require-test"]).exits(1).gives(&[OK, FAIL]);
}

#[test]
fn a_fix_to_the_code_that_loses_tests_fails() {
    needs!("pytest");
    let repo = modules(3);
    let skip = swap("m01.py", "NOTE = 'old'", "__import__('pytest').skip(allow_module_level=True)");
    let ran = apply(&repo, &[harmless(0), skip, harmless(2)], &[]).exits(1).gives(&[OK, FAIL, OK]);
    assert!(finding_in(&ran, "m01.py")["evidence"].as_str().unwrap().contains("test_m01.py::test_value"));
    assert_eq!(ran.json()["tests_lost"], json!([]));
}
