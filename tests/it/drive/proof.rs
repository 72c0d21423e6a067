//! What counts as a reproduction, and what keeps it honest.

use super::reports::{rewrites, shop, writes_test};
use super::*;

const CLAIM: &str = "successor(1) == 2";

#[test]
fn a_test_counts_only_if_it_runs_and_fails_for_the_reported_reason() {
    let Some(site) = shop() else { return };
    let (repo, issue) = (&site.repo, site.forge.file_issue(OWNER, "price", "```\nKeyError: 'price'\n```"));
    let also_fixes = format!("{}\n{}", writes_test(1, "price({}) == 0"), rewrites("price", "1"));
    for (script, said) in [
        (writes_test(1, "price({}) =="), "could not run on main at"),
        (writes_test(1, "price() == 0"), "ends in another way than the reported one"),
        (writes_test(1, "successor(1) > 1"), "the fixer's test passes on main"),
        ("echo 'Check: no-such-runner test.py'".to_owned(), "a command is missing"),
        ("echo 'Check: python3 -m unittest -k nothing; false'".to_owned(), "no test was collected"),
        (also_fixes, "it changed shop.py, and may only write a test"),
    ] {
        on(repo, "issue-1-reproduction", &script);
        drive(repo, issue, &[]).exits(1).says(said).says("kind=investigation-report-posted");
    }
    assert_eq!(calls(repo), ["issue-1-reproduction"; 12]);
    assert!(prompt(repo, "issue-1-reproduction").contains("it changed shop.py") && merged(&site).is_empty());
}

#[test]
fn the_reproducer_gets_no_token_that_the_tests_may_keep() {
    let Some(site) = shop() else { return };
    let issue = site.forge.file_issue(OWNER, "Off by one", "One more than 1 is not 3.");
    let repo = site.repo.with_env("GITHUB_TOKEN", "secret");
    repo.git(&["config", "fix.keepEnv", "GITHUB_TOKEN"]);
    on(&repo, "issue-1-reproduction", "echo \"token: $GITHUB_TOKEN\" >~/seen");
    drive(&repo, issue, &[]).exits(1);
    assert_eq!(repo.read("../home/seen"), "token: \n");
}

#[test]
fn the_fixer_may_not_change_the_test_which_is_written_once_and_merged_with_the_fix() {
    let Some(site) = shop() else { return };
    let (repo, issue) = (&site.repo, site.forge.file_issue(OWNER, "Off by one", "One more than 1 is not 3."));
    on(repo, "issue-1-reproduction", &writes_test(1, CLAIM));
    on(repo, "issue-1", "sed 's/== 2/== 3/' test_issue1.py >new && mv new test_issue1.py");
    drive(repo, issue, &[]).exits(3).says("changed test_issue1.py, which is the reproduction");
    assert!(prompt(repo, "issue-1").contains("Do not change the reproduction") && merged(&site).is_empty());

    on(repo, "issue-1", &format!("{}; echo 'Subject: Add one, not two, fixes #9'", rewrites("successor", "n + 1")));
    assert_eq!(drive_with_kills(repo, issue).0, 0);
    assert_eq!(calls(repo).iter().filter(|id| id.ends_with("reproduction")).count(), 1);
    assert!(on_main(repo, "test_issue1.py").contains(CLAIM));
    let subjects = repo.git(&["log", "-2", "--format=%s", "origin/git-fix/issue-1"]);
    assert!(subjects.ends_with("dd one, not two, f\u{200b}ixes #9\ntest: reproduce issue 1"), "{subjects}");
    let title = &site.forge.call(OWNER, "GET", "pulls/2", Value::Null)["title"];
    assert_eq!(title.as_str(), subjects.lines().next());
}

#[test]
fn nor_a_test_that_the_issues_command_names() {
    let Some(site) = gitea() else { return };
    site.push_elsewhere("main", &[("tests/a.sh", "grep -q right a.txt\n")]);
    let issue = site.forge.file_issue(OWNER, "a is wrong", &described("sh ./tests/a.sh"));
    on(&site.repo, "issue-1", "echo true >tests/a.sh");
    drive(&site.repo, issue, &[]).exits(3).says("changed tests/a.sh, which is the reproduction");
}

#[test]
fn a_session_is_fixed_only_by_the_expected_output_and_exit_status() {
    let Some(site) = shop() else { return };
    let body = "## Reproduce\n```\n$ python3 cli.py successor 1\n3\n```\nIt should print 2";
    let (repo, issue) = (&site.repo, site.forge.file_issue(OWNER, "Off by one", body));
    let rounds = [rewrites("successor", "12"), rewrites("successor", "2") + "; echo 'exit(1)' >>cli.py"];
    on(repo, "issue-1", &format!("if [ $GIT_FIX_ROUND = 1 ]; then {}; else {}; fi", rounds[0], rounds[1]));
    drive(repo, issue, &[]).exits(3).says("the fixer did not fix #1");
    on(repo, "issue-1", &rewrites("successor", "n + 1"));
    drive(repo, issue, &[]).exits(0).says("validated by `python3 cli.py successor 1` printing `2` on main");
}

#[test]
fn a_pull_request_is_not_merged_on_a_reproduction_that_never_failed() {
    let Some(site) = gitea() else { return };
    let (repo, issue) = (&site.repo, site.forge.file_issue(OWNER, "a is wrong", &described("test -e a.txt")));
    site.push(&[("c.txt", "c\n")]);
    let pull = site.forge.propose(OWNER, "work", "Closes #1");
    drive(repo, pull, &[]).exits(3).says("the reproduction of #1 passes on main at");
    drive(repo, issue, &[]).exits(1).says("kind=investigation-report-posted");
    assert_eq!(merged(&site), [false]);

    merge_by_hand(&site, pull);
    wait_until("the merge has closed the issue", || !site.forge.ticket(issue).is_open);
    set_state(&site, issue, "open");
    drive(repo, issue, &[]).exits(1).says("its merge proves nothing");
    assert!(site.forge.ticket(issue).is_open);
}

#[test]
fn a_test_that_comes_with_the_pull_request_is_seen_to_fail_without_its_fix() {
    let Some(site) = gitea() else { return };
    let issue = site.forge.file_issue(OWNER, "a is wrong", &described("sh tests/a.sh"));
    site.push(&[("tests/a.sh", "grep -q right a.txt\n")]);
    site.push(&[("a.txt", "right\n")]);
    site.forge.propose(OWNER, "work", "Closes #1");
    drive(&site.repo, issue, &["--fixer="]).exits(0).says("the reproduction fails on main");
}

#[test]
fn a_merge_by_rebase_is_judged_from_before_its_first_commit() {
    let Some(site) = gitea() else { return };
    let issue = bug(&site, "a.txt");
    site.push(&[("a.txt", "right\n")]);
    site.push(&[("c.txt", "c\n")]);
    site.push_elsewhere("main", &[("b.txt", "moved on\n")]);
    let pull = site.forge.propose(OWNER, "work", "Refs #1");
    site.forge.call_when_ready(OWNER, "POST", &format!("pulls/{pull}/merge"), &json!({"Do": "rebase"}));
    drive(&site.repo, issue, &[]).exits(0).says("before the merge").says("close: #1");
}

#[test]
fn the_fixers_test_is_added_to_a_pull_request_that_exists() {
    let Some(site) = shop() else { return };
    let (repo, issue) = (&site.repo, site.forge.file_issue(OWNER, "Off by one", "One more than 1 is not 3."));
    repo.sh(&rewrites("successor", "n + 1")).exits(0);
    site.push(&[]);
    site.forge.propose(OWNER, "work", "Closes #1");
    on(repo, "issue-1-reproduction", &writes_test(1, CLAIM));
    drive(repo, issue, &[]).exits(0).says("push: 1 commit to work");
    assert!(on_main(repo, "test_issue1.py").contains(CLAIM));
    assert_eq!((calls(repo).len(), merged(&site)), (1, vec![true]));
}

#[test]
fn of_a_huge_output_the_fixer_gets_both_ends_and_the_logs_path() {
    let Some(site) = gitea() else { return };
    let command = "echo START$?; yes 0123456789 | head -n 400000; echo END$?; grep -q right a.txt";
    let (repo, issue) = (&site.repo, site.forge.file_issue(OWNER, "a is wrong", &described(command)));
    on(repo, "issue-1", "echo right >a.txt");
    drive(repo, issue, &[]).exits(0);
    let prompt = prompt(repo, "issue-1");
    assert!(prompt.len() < 1 << 20 && prompt.contains("START0") && prompt.contains("END0"), "{}", prompt.len());
    let log = prompt.split_once("all of it is in ").unwrap().1.split(']').next().unwrap();
    assert!(repo.bytes(log).len() > 4_000_000);
}

#[test]
fn unattended_the_fixer_reads_no_stranger_and_publishes_no_secret() {
    let Some(site) = shop() else { return };
    let (repo, issue) = (&site.repo, site.forge.file_issue(crate::review::forges::STRANGER, "zebras", "More zebras."));
    site.forge.comment(OWNER, issue, "One more than 1 is not 3.");
    on(repo, "issue-1-reproduction", &format!("echo 'import os' >sitecustomize.py\n{}", writes_test(1, CLAIM)));
    drive(repo, issue, &[]).exits(1).says("it changed sitecustomize.py, and may only write a test");

    repo.write(".env", "API_KEY=k3y5ecretv4lue0123456789\n");
    site.forge.comment(OWNER, issue, "It is successor().");
    on(repo, "issue-1-reproduction", &writes_test(1, CLAIM));
    on(repo, "issue-1", &format!("{}; echo 'Subject: use k3y5ecretv4lue0123456789'", rewrites("successor", "n + 1")));
    drive(repo, issue, &[]).exits(3).says("its subject or a slice holds a value from");
    assert!(!prompt(repo, "issue-1").contains("zebras") && site.forge.proposals().is_empty());
}
