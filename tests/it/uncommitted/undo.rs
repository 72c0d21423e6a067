//! `git fix undo`, after fixes to uncommitted work.

use super::*;

#[test]
fn runs_are_undone_in_order_and_to_the_byte_even_after_a_collection() {
    let repo = partly_staged(LINES, "one\ntwo\nthree\nfour\nmine");
    let mut states = vec![state(&repo)];
    repo.apply(list(&[swap("b.txt", "b", "B")]), &[]).exits(0);
    for (pair, flag) in [(("one", "ONE"), "--staged"), (("two", "TWO"), "--no-commit"), (("three", "3"), "--staged")] {
        states.push(state(&repo));
        replace(&repo, &[pair], &[flag]).exits(0).gives(&[OK]);
    }
    for before in states.iter().rev() {
        repo.sh("git gc -q --prune=now; git fix undo; git gc -q --prune=now; git fsck --no-dangling").exits(0);
        assert_eq!(state(&repo), *before);
    }
    assert_eq!(repo.sh("find .git/fix -name '*.pack'").stdout, "");
}

#[test]
fn later_edits_are_kept_or_the_undo_is_refused() {
    let repo = partly_staged(LINES, LINES);
    replace(&repo, &[("one", "ONE")], &["--staged"]).exits(0);
    let refuses = |script: &str, message: &str| {
        repo.sh(script).exits(0);
        let before = state(&repo);
        repo.fix(&["undo"]).exits(3).says(message);
        assert_eq!(state(&repo), before);
    };
    refuses("sed -i s/ONE/UNO/ a.txt", "have been edited since");
    refuses("sed -i s/UNO/ONE/ a.txt; echo five >>a.txt; git add a.txt", "what is staged of a.txt has changed");
    refuses("sed -i /five/d a.txt; git commit -qam mine", "HEAD has moved since");
    repo.sh("git reset -q --soft HEAD^; echo five >>a.txt; git fix undo").exits(0).says("undid 1 fix");
    assert_eq!((in_index(&repo, "a.txt"), repo.read("a.txt")), (LINES.into(), format!("{LINES}five\n")));
}

#[test]
fn work_that_was_thrown_away_does_not_block_the_undo_of_an_earlier_run() {
    let repo = partly_staged(LINES, LINES);
    repo.apply(list(&[swap("b.txt", "b", "B")]), &[]).exits(0);
    replace(&repo, &[("one", "ONE")], &["--staged"]).exits(0);
    repo.sh("git reset -q --hard; git fix undo").exits(0).says("is gone, so nothing changed");
    repo.fix(&["undo"]).exits(0).says("undid 1 commit");
}

#[test]
fn undo_does_not_bring_back_work_that_was_thrown_away() {
    let repo = partly_staged(LINES, &format!("mine\n{LINES}more\n"));
    replace(&repo, &[("mine\n", "")], &["--no-commit"]).exits(0);
    repo.sh("git reset -q --hard; git fix undo").exits(0).says("is gone, so nothing changed");
    assert_eq!(repo.status(), "");
}

#[test]
fn a_file_that_a_killed_run_removed_comes_back_even_on_another_branch() {
    let repo = partly_staged(LINES, "mine\n");
    repo.fix(&["run", "--no-commit", "--", "rm", "a.txt"]).exits(0);
    repo.sh("mv .git/fix/runs/*.json .git/fix/pending/main.json; git switch -qc other; git fix recover").exits(0);
    assert_eq!(repo.read("a.txt"), "mine\n");
}

#[test]
fn only_the_journal_of_a_rewrite_has_the_new_version() {
    let repo = partly_staged(LINES, LINES);
    repo.apply(list(&[swap("b.txt", "b", "B")]), &[]).exits(0);
    replace(&repo, &[("one", "ONE")], &["--staged"]).exits(0);
    assert_eq!(repo.sh("grep -ho '\"version\":.' .git/fix/runs/*").stdout, "\"version\":1\n\"version\":2\n");
}

/// The moment between the last write and the filing of the journal is too short to aim a kill at.
#[test]
fn a_run_that_was_killed_after_its_last_write_stands_only_if_the_index_has_it() {
    let repo = partly_staged(LINES, "one\ntwo\nthree\nmine\n");
    let (before, unfile) = (state(&repo), "mv .git/fix/runs/*.json .git/fix/pending/main.json; git fix recover");
    replace(&repo, &[("one", "ONE")], &["--no-commit"]).exits(0);
    repo.sh(unfile).exits(0).says("as it was before");
    assert_eq!(state(&repo), before);

    replace(&repo, &[("one", "ONE")], &["--staged"]).exits(0);
    let after = state(&repo);
    repo.sh(unfile).exits(0).says("its fixes are staged");
    assert_eq!(state(&repo), after);
    repo.fix(&["undo"]).exits(0);
    assert_eq!(state(&repo), before);
}
