//! Uncommitted work, before and during a plan.

use super::*;

/// M1 changes the top of `a.txt`, and the user has work of every kind, with some at its end.
fn busy() -> Repo {
    let repo = project();
    item(&repo, "M1-mend", &exact("a.txt", "a1", "A1"));
    repo.write(format!("{PLAN}/notes.txt"), "staged\n");
    repo.sh(&format!("echo mine >> a.txt; echo staged >> b.txt; git add b.txt {PLAN}/notes.txt; echo more >> b.txt"));
    repo.sh("git rm -q c.txt; echo new > 'un tracked'; echo soon > soon.txt; git add -N soon.txt");
    repo
}

fn has_both(repo: &Repo) -> bool {
    repo.read("a.txt").starts_with("A1\n") && repo.read("a.txt").ends_with("mine\n")
}

#[test]
fn without_an_answer_only_untouched_work_may_stay() {
    let repo = busy();
    let ran = plan(&repo, &["--format", "json"]).exits(3).gives(&["DEFERRED"]);
    ran.says("uncommitted changes in a.txt, which M1 touches");
    repo.git(&["checkout", "a.txt"]);
    let status = repo.status();
    plan(&repo, &["--dirty=abort"]).exits(3);
    plan(&repo, &[]).exits(0);
    assert_eq!((landed(&repo), repo.status()), ("M1".to_owned(), status));

    let repo = project();
    item(&repo, "M1-mend", &exact("a.txt", "a1", "A1"));
    plan(&repo, &["--dirty=abort"]).exits(0);
}

#[test]
fn commit_takes_everything_but_the_plan() {
    let repo = busy();
    repo.git(&["switch", "-q", "main"]);
    let (head, status) = (repo.head(), repo.status());
    plan(&repo, &["--dirty=commit"]).exits(3).says("on base branch");
    plan(&repo, &["--dirty=commit", "--dry-run"]).exits(0);
    assert_eq!((repo.head(), repo.status()), (head, status));
    plan(&repo, &["--dirty=commit", "--branch", "fixes"]).exits(0);
    assert_eq!(repo.subjects(), ["Save work in progress", "M1: mend"]);
    assert_eq!(repo.status(), format!("A  {PLAN}/notes.txt\n?? {PLAN}/M1-mend.md"));
    assert!(has_both(&repo) && repo.read("b.txt").ends_with("staged\nmore\n"));
}

#[test]
fn a_stash_comes_back_as_it_was_even_when_the_run_stops() {
    let repo = busy();
    item(&repo, "M2-fails", &(exact("a.txt", "a2", "A2") + "\nCheck: false"));
    let (status, staged) = (repo.status(), repo.git(&["diff", "--cached"]));
    plan(&repo, &["--dirty=stash"]).exits(1).says("M2 failed");
    assert_eq!((repo.status(), repo.git(&["diff", "--cached"])), (status, staged));
    assert_eq!((landed(&repo), repo.git(&["stash", "list"])), ("M1".to_owned(), String::new()));
    assert!(has_both(&repo) && !repo.git(&["show", "HEAD:a.txt"]).contains("mine"));
}

#[test]
fn work_that_clashes_stays_in_the_stash() {
    let repo = busy();
    repo.sh("sed -i.bak s/a1/mine/ a.txt");
    plan(&repo, &["--dirty=stash"]).exits(1).says("kept in stash@{0}").says("resolve the conflicts in a.txt");
    assert_eq!(landed(&repo), "M1");
    assert!(repo.git(&["show", "stash:a.txt"]).starts_with("mine\n"));
    let stashed = repo.git(&["stash", "show", "-u", "--name-only"]);
    assert!(stashed.contains("un tracked") && !stashed.contains("docs/"), "{stashed}");
}

#[test]
fn a_staged_line_near_a_fix_stays_staged() {
    let repo = busy();
    repo.sh("git checkout -q a.txt; sed -i s/a3/staged/ a.txt; git add a.txt; echo mine >> a.txt");
    let changes = || {
        let diffs = repo.sh("git diff --cached -U0; echo +; git diff -U0").stdout;
        (repo.status(), diffs.lines().filter(|line| line.starts_with(['+', '-'])).collect::<Vec<_>>().join("\n"))
    };
    let before = changes();
    plan(&repo, &["--dirty=stash"]).exits(0);
    assert_eq!((changes(), repo.git(&["stash", "list"])), (before, String::new()));
    assert!(has_both(&repo));
}

#[test]
fn a_staged_version_that_clashes_stays_in_the_stash() {
    for on_disk in ["a1", "mine"] {
        let repo = busy();
        repo.sh(&format!("sed -i s/a1/staged/ a.txt; git add a.txt; sed -i s/staged/{on_disk}/ a.txt"));
        plan(&repo, &["--dirty=stash"]).exits(1).says("staged in a.txt from `git show stash@{0}^2`");
        assert!(repo.git(&["show", "stash^2:a.txt"]).starts_with("staged\n"));
        assert!(repo.git(&["show", ":b.txt"]).ends_with("staged") && repo.read("b.txt").ends_with("more\n"));
    }
}

#[test]
fn a_stash_that_a_kill_left_is_restored_by_the_next_run() {
    let repo = project();
    item(&repo, "M1-mend", &exact("a.txt", "a1", "A1"));
    repo.sh("echo mine >> a.txt");
    let real = which::which("git").unwrap().display().to_string();
    let kills = format!("case \"$*\" in *'stash list'*) kill -9 $PPID; exit 1;; esac\nexec {real} \"$@\"");
    repo.script("../bin/git", &kills);
    let path = format!("{}:{}", repo.outside("bin").display(), crate::support::PATH.display());
    repo.with_env("PATH", path).run(crate::support::BINARY, &["plan", "--dirty=stash"]).exits(-1);
    assert!(!has_both(&repo));
    plan(&repo, &[]).exits(0).says("restored the changes");
    assert!(has_both(&repo) && repo.git(&["stash", "list"]).is_empty());
}

#[test]
fn without_commits_the_fixes_join_the_working_tree_once() {
    let repo = with_agent(busy());
    repo.git(&["switch", "-q", "main"]);
    item(&repo, "M2-more", &prose("`un tracked`, `g.txt` (new)"));
    script(&repo, "fixer-M2", "grep -q new 'un tracked' && echo M2 >> g.txt");
    item(&repo, "M3-fails", &(exact("a.txt", "a2", "A2") + "\nCheck: false"));
    let (head, staged) = (repo.head(), repo.git(&["diff", "--cached"]));
    plan(&repo, &["--dirty=no-commits"]).exits(1).says("2 fixes uncommitted");
    assert!(has_both(&repo) && repo.read("g.txt") == "M2\n");

    repo.write("../home/.claude/comb.config.json", r#"{"fix": {"commit_per_item": false}}"#);
    plan(&repo, &["--skip", "M3"]).exits(0).says("Already done: M1, M2");
    repo.sh("rm g.txt");
    plan(&repo, &["--skip", "M3"]).exits(0).says("passed: M2");
    assert_eq!((repo.head(), repo.git(&["diff", "--cached"]), repo.read("g.txt")), (head, staged, "M2\n".to_owned()));
}

#[test]
fn without_commits_undo_gives_the_uncommitted_work_back() {
    let repo = busy();
    let before = (repo.read("a.txt"), repo.status());
    plan(&repo, &["--dirty=no-commits"]).exits(0);
    assert!(has_both(&repo));
    repo.fix(&["undo"]).exits(0);
    assert_eq!((repo.read("a.txt"), repo.status()), before);
}

#[test]
fn without_commits_an_edit_made_meanwhile_is_kept() {
    for (file, exit) in [("a.txt", 3), ("g.txt", 3), ("b.txt", 0)] {
        let repo = with_agent(project());
        item(&repo, "M1-mend", &prose("a.txt, g.txt"));
        let user = repo.dir.join(file).display().to_string();
        script(&repo, "fixer-M1", &format!("echo M1 >> a.txt; echo M1 > g.txt; echo meanwhile >> {user}"));
        plan(&repo, &["--dirty=no-commits"]).exits(exit);
        assert!(repo.read(file).ends_with("meanwhile\n"));
        assert_eq!(repo.read("a.txt").contains("M1"), exit == 0);
        script(&repo, "fixer-M1", "echo M1 >> a.txt; echo M1 >> g.txt");
        plan(&repo, &["--dirty=no-commits"]).exits(0);
        assert_eq!(repo.read("a.txt").matches("M1").count(), 1);
    }
}
