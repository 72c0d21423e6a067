//! `git fix lint --staged` inside `git commit`.

use super::*;
use crate::support::{PROJECT, needs};

fn hooked(staged: &str, on_disk: &str) -> Repo {
    let repo = with_linter(partly_staged(staged, on_disk));
    repo.fix(&["hooks", "install", "--lint"]).exits(0).says("with `git fix lint --staged`");
    repo
}

fn committed(repo: &Repo) -> String {
    repo.git(&["show", "HEAD:a.txt"])
}

#[test]
fn the_commit_gets_the_fixes_and_not_the_unstaged_edits() {
    let repo = hooked("bad\n", "bad\nmine\n");
    assert!(!repo.has(".git/hooks/pre-push"));
    repo.sh("git commit -qm one").exits(0).says("staged 1 fix for this commit\n");
    assert_eq!(
        (committed(&repo), repo.read("a.txt"), repo.status()),
        ("good".into(), "good\nmine\n".into(), " M a.txt".into())
    );
    assert_eq!(repo.sh("git add a.txt; git commit -qm two").exits(0).stderr, "");

    repo.sh("git worktree add -q ../linked; cd ../linked; mkdir d; cd d; echo bad >c.txt; git add .; git commit -qm c")
        .exits(0);
    assert_eq!(repo.git(&["show", "linked:d/c.txt"]), "good");
}

#[test]
fn it_is_off_unless_asked_for() {
    let repo = hooked("bad\n", "bad\n");
    repo.sh("git fix hooks uninstall; git fix hooks install pre-commit; git commit -qm one").exits(0);
    assert_eq!(committed(&repo), "bad");
}

#[test]
fn with_a_temporary_index_it_only_reports() {
    for (commit, is_shim) in [("-a", true), ("a.txt", true), ("-a", false)] {
        let repo = hooked("", "bad\n");
        if !is_shim {
            repo.script(".git/hooks/pre-commit", "git fix lint --staged");
        }
        repo.run("git", &["commit", "-qm", "one", commit]).exits(0).says("+good").says("temporary index");
        assert_eq!((committed(&repo), repo.status()), ("bad".into(), String::new()));
    }
}

#[test]
fn only_an_empty_commit_is_blocked() {
    let repo = hooked("bad\n", "bad\n");
    repo.sh("git config fix.test 'grep -q bad a.txt'; git commit -qm one").exits(0).says("FALLBACK_FAIL");
    assert_eq!(committed(&repo), "bad");
    repo.sh("git config --unset fix.test; echo good >a.txt; git commit -qam two; echo bad >a.txt; git add a.txt")
        .exits(0);
    repo.sh("git commit -qm three").exits(1).says("the same as HEAD");
    assert_eq!(repo.subjects(), ["one", "two"]);
}

#[test]
fn a_run_that_shows_its_commits_to_the_hook_gets_no_fixes_from_it() {
    let repo = hooked("", "");
    repo.apply(list(&[swap("b.txt", "b", "bad")]), &[]).exits(0);
    assert_eq!(repo.read("b.txt"), "bad\n");
}

#[test]
fn under_lefthook_it_only_reports() {
    let repo = with_linter(partly_staged("bad\n", "bad\n"));
    repo.script(".git/hooks/pre-commit", "call_lefthook() { git fix run-hook lint; }; call_lefthook");
    repo.sh("git commit -qm one").exits(0).says("only shown");
    assert_eq!(committed(&repo), "bad");
}

#[test]
fn under_pre_commit_the_files_are_fixed_and_its_rollback_still_works() {
    needs!("pre-commit");
    let published = Repo::new(&[]);
    let rev =
        published.commit(&[(".pre-commit-hooks.yaml", &published.read(format!("{PROJECT}/.pre-commit-hooks.yaml")))]);
    let repo = with_linter(partly_staged("bad\n", "bad\nmine\n"));
    let config =
        format!("repos: [{{repo: '{}', rev: '{rev}', hooks: [{{id: git-fix-lint}}]}}]", published.dir.display());
    repo.write(".pre-commit-config.yaml", config);
    repo.sh("git add .pre-commit-config.yaml; pre-commit install").exits(0);
    repo.sh("git commit -qm one").exits(1).says("Rolling back fixes");
    assert_eq!((in_index(&repo, "a.txt"), repo.read("a.txt")), ("bad\n".into(), "bad\nmine\n".into()));

    repo.sh("git add a.txt; git commit -qm one").exits(1).says("files were modified by this hook");
    repo.sh("git add a.txt; git commit -qm one").exits(0);
    assert_eq!(committed(&repo), "good\nmine");
}
