use super::*;

#[test]
fn a_fix_that_hangs_is_killed_at_a_limit_that_follows_the_base() {
    let repo = texts(2, &format!("{NONE_BAD} || sleep 1000"));
    let ran = apply(&repo, &text_fixes(2, &[1]), &[]).exits(1).gives(&[OK, FAIL]);
    assert!(finding_in(&ran, "01.txt")["evidence"].as_str().unwrap().contains("to allow more, set fix.testTimeout"));
}

#[test]
fn a_fix_that_is_only_slow_gets_a_longer_try() {
    let repo = texts(1, &format!("{NONE_BAD} || sleep 11"));
    apply(&repo, &text_fixes(1, &[0]), &[]).exits(0).gives(&[OK]);
}
