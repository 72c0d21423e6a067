//! `--amend`

use super::*;

const ABOUT: &str = "--format=%an %ae %ad %P%n%B%N";

#[test]
fn the_commit_keeps_its_parent_author_message_and_notes() {
    let repo = partly_staged(LINES, LINES);
    repo.sh("git commit -q --author 'Else <e@example.com>' --date '1600000000 +0100' -m Subject. -m '# Body'
        git config notes.rewriteRef refs/notes/commits; git notes add -m noted; echo staged >b.txt; git add b.txt")
        .exits(0);
    repo.script(".git/hooks/commit-msg", "exit 1");
    let (head, about) = (repo.head(), repo.git(&["log", "-1", ABOUT]));
    let flags = ["--amend", "--test", "! grep -q BAD a.txt"];
    let ran = replace(&repo, &[("one", "ONE"), ("two", "BAD"), ("four", "FOUR")], &flags).exits(1);
    assert_eq!(ran.column("commit")[0], repo.head());
    assert_eq!(repo.git(&["log", "-1", ABOUT]), about);
    assert_eq!(repo.git(&["show", "HEAD:a.txt"]), "ONE\ntwo\nthree\nFOUR");
    assert_eq!(repo.status(), "M  b.txt");

    repo.sh("git commit -qnm later; git fix undo").exits(3).says("git rebase --onto");
    repo.sh("git reset -q --soft HEAD^; git fix undo").exits(0).says("undid the amend");
    assert_eq!((repo.head(), repo.read("a.txt"), repo.status()), (head, LINES.into(), "M  b.txt".into()));
}

#[test]
fn a_rebase_makes_each_commit_clean_and_leaves_other_files_alone() {
    let repo = with_linter(Repo::new(&[("old.txt", "bad\n")]));
    repo.commit(&[("a.txt", "bad\n1\n2\n3\n")]);
    repo.commit(&[("b.txt", "fine\n")]);
    repo.commit(&[("a.txt", "bad\n1\n2\n3\nbad\n"), ("c.txt", "bad\n")]);
    repo.run("git", &["rebase", "--exec", "git fix lint --amend", "main"]).exits(0).says("folded 2 fixes");
    assert_eq!((repo.subjects().len(), repo.git(&["branch", "--show-current"])), (3, "work".into()));
    for commit in ["HEAD", "HEAD~1", "HEAD~2"] {
        assert_eq!(repo.git(&["grep", "-l", "bad", commit]), format!("{commit}:old.txt"));
    }
    assert_eq!((repo.read("a.txt"), repo.status()), ("good\n1\n2\n3\ngood\n".into(), String::new()));
}

#[test]
fn it_refuses_a_merge_a_commit_of_the_base_and_a_rebase_that_is_halfway_through_a_commit() {
    let repo = Repo::new(&[("a.txt", LINES), ("b.txt", "b\n")]);
    let refuses = |message: &str| {
        let before = (repo.head(), state(&repo));
        replace(&repo, &[("one", "ONE")], &["--amend"]).exits(3).says(message);
        assert_eq!((repo.head(), state(&repo)), before);
    };
    refuses("the base branch main has it");
    repo.sh(
        "echo w >b.txt; git commit -qam w; git switch -q main; echo m >b.txt; git commit -qam m; git switch -q work
        git merge -q -s ours main",
    )
    .exits(0);
    refuses("it is a merge");
    repo.sh("git reset -q --hard HEAD^; ! git rebase main; echo both >b.txt; git add b.txt").exits(0);
    refuses("rebase in progress");
    repo.sh("git rebase --abort; GIT_SEQUENCE_EDITOR='echo break >' git rebase -qi HEAD; git merge -q --no-commit -s ours main").exits(0);
    refuses("rebase in progress");
}

#[test]
fn a_first_commit_can_be_amended_and_signed_off() {
    let repo = Repo::unborn(&[]);
    repo.git(&["switch", "-qc", "solo"]);
    repo.commit(&[("a.txt", LINES)]);
    repo.fix(&["run", "--amend", "--signoff", "--", "sed", "-i", "1d", "a.txt"]).exits(0);
    assert_eq!(repo.git(&["log", "--format=%P%B"]), "work\n\nSigned-off-by: Test <test@example.com>");
    assert_eq!(repo.read("a.txt"), "two\nthree\nfour\n");
}
