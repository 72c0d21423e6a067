use serde_json::json;

use super::*;
use crate::support::needs;

#[test]
fn a_suite_that_fails_every_fifth_run_is_called_flaky_and_costs_no_good_fix() {
    for phase in 0..5 {
        let repo = texts(16, &format!("[ $(($(wc -l <~/runs) % 5)) != {phase} ] && {NONE_BAD}"));
        let ran = apply(&repo, &text_fixes(16, &[9]), &[]).exits(1);
        assert_eq!((files_with(&ran, FAIL), files_with(&ran, OK).len()), (vec!["09.txt".to_owned()], 15), "{phase}");
    }
    let repo = texts(2, "[ $(wc -l <~/runs) != 1 ]");
    repo.write("../findings", list(&text_fixes(2, &[])));
    repo.fix(&["apply", "../findings", "--report", "../report.json"]).exits(0).says("flaky, with two results");
    let report: Value = repo.read("../report.json").parse().unwrap();
    assert_eq!(report["flaky"], json!([report["test_command"]]));
}

#[test]
fn a_fix_that_fails_every_other_run_does_not_land() {
    let repo = texts(8, &format!("{NONE_BAD} || {{ echo >>~/turns; [ $(($(wc -l <~/turns) % 2)) = 0 ]; }}"));
    let ran = apply(&repo, &text_fixes(8, &[5]), &[]).exits(1);
    assert_eq!((files_with(&ran, FAIL), files_with(&ran, OK).len()), (vec!["05.txt".to_owned()], 7));
    assert!(finding_in(&ran, "05.txt")["evidence"].as_str().unwrap().starts_with("flaky"));
}

#[test]
fn fixes_that_failed_once_wait_when_nothing_explains_it() {
    let repo = texts(2, "[ $(wc -l <~/runs) != 2 ]");
    let ran = apply(&repo, &text_fixes(2, &[]), &[]).gives(&["DEFERRED"; 2]).says("failed now and then");
    assert_eq!((repo.subjects().len(), &ran.json()["ready_for_pr"]), (0, &json!(false)));
    apply(&repo, &text_fixes(2, &[]), &[]).exits(0).gives(&[OK; 2]);
}

#[test]
fn a_flaky_test_is_named() {
    needs!("pytest");
    let repo = modules(2);
    let test = "import os\n\n\ndef test_sometimes():\n    with open(os.path.expanduser('~/turns'), 'a') as file:\n        \
        file.write('x')\n        assert file.tell() not in (2, 5)\n";
    repo.commit(&[("test_luck.py", test)]);
    let ran = apply(&repo, &[harmless(0), harmless(1)], &[]).exits(0).gives(&[OK; 2]);
    assert_eq!(ran.json()["flaky"], json!(["test_luck.py::test_sometimes"]));
}

#[test]
fn a_suite_that_breaks_for_good_during_the_search_blames_no_fix() {
    let repo = texts(8, &format!("[ $(wc -l <~/runs) -lt 5 ] && {NONE_BAD}"));
    apply(&repo, &text_fixes(8, &[6]), &[]).exits(3).says("red on the base").gives(&["DEFERRED"; 8]);
}
