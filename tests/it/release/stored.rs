//! Today's binary opens all that the release stored. `docs/files.md` lists the formats.

use std::fs;

use serde_json::{Value, json};

use super::archive::left_by_release;
use super::project::{FIXER, SECOND_TRY, good, mixed, plan_item, prose, set_fixer, start_cycle, two_good};
use super::recording::kill_when;
use crate::support::{Repo, list};

fn texts(repo: &Repo) -> [String; 2] {
    ["a.txt", "b.txt"].map(|name| repo.read(name).trim_end().to_owned())
}

fn entries_in(repo: &Repo, folder: &str) -> usize {
    fs::read_dir(repo.dir.join(folder)).map_or(0, Iterator::count)
}

#[test]
fn the_audit_log_is_shown_whole() {
    let repo = left_by_release("audit-log", |repo| {
        repo.apply(mixed(), &["--keep-going"]).exits(1);
        repo.fix(&["undo"]).exits(0);
        set_fixer(repo, SECOND_TRY);
        let flags = ["--fixer", FIXER, "--mode=auto", "--i-understand-the-risk"];
        repo.apply(list(&[prose("a.txt")]), &flags).exits(0);
        repo.fix(&["audit", "push", "origin", "work"]).exits(0);
        repo.fix(&["fork", "--prune"]).exits(0);
    });
    let stored: Vec<Value> = repo.read(".git/fix/audit.jsonl").lines().map(|line| line.parse().unwrap()).collect();
    let shown = repo.fix(&["log", "--format", "json"]).exits(0);
    assert_eq!((shown.json(), shown.stderr.as_str()), (json!(stored), ""));
    repo.fix(&["log"]).exits(0).says("mend a.txt").says("FALLBACK_FAIL b.txt").says("undo of run").says("push origin");
    let retry = stored.iter().find(|event| event["event"] == "retry").unwrap();
    assert_eq!(&repo.fix(&["log", "--retries"]).exits(0).json(), retry);

    let logs = [".git/fix/audit.jsonl", ".claude/auto-mode.log"];
    let before = logs.map(|log| repo.read(log));
    repo.apply(list(&[good("c.txt")]), &["--mode=auto", "--i-understand-the-risk"]).exits(0);
    for (log, before) in logs.iter().zip(before) {
        assert!(repo.read(log).starts_with(&before) && repo.read(log) != before, "{log}");
    }
    assert_eq!(repo.status(), "");
}

#[test]
fn a_landing_is_recognised_and_undone() {
    let repo = left_by_release("landed", |repo| _ = repo.apply(two_good(), &["--branch", "fixes"]).exits(0));
    let head = repo.head();
    repo.apply(two_good(), &[]).exits(0).gives(&["STALE", "STALE"]);
    assert_eq!(repo.head(), head);

    repo.fix(&["undo"]).exits(0);
    assert_eq!(repo.git(&["branch", "--format=%(HEAD)%(refname:short)"]), " main\n*work");
    assert_eq!((texts(&repo), repo.status()), (["wrong", "wrong"].map(String::from), String::new()));

    let report = repo.apply(two_good(), &[]).exits(0).gives(&["VERIFIED", "VERIFIED"]).json();
    // The release cached its passes without the environment that they were had in, so they are not trusted.
    assert_eq!((repo.head(), &report["test_runs"]), (head, &json!(3)));
    // The release's fork is taken over or replaced.
    assert_eq!(repo.apply(list(&[good("c.txt")]), &[]).exits(0).json()["tests_status"], "green");
}

/// The fix deletes one of two equal lines, so nothing in the file shows that it has been applied.
#[test]
fn an_input_is_recognised_with_or_without_its_journal() {
    let patch = "--- a/a.txt\n+++ b/a.txt\n@@ -1 +0,0 @@\n-twice\n";
    let input = list(&[json!({"file": "a.txt", "summary": "drop a line", "patch": patch})]);
    let repo = left_by_release("applied", |repo| {
        repo.commit(&[("a.txt", "twice\ntwice\n")]);
        repo.apply(&input, &["--no-test"]).exits(0);
    });
    repo.apply(&input, &[]).exits(0).gives(&["STALE"]);
    fs::remove_dir_all(repo.dir.join(".git/fix/runs")).unwrap();
    repo.apply(&input, &[]).exits(0).gives(&["STALE"]);
    assert_eq!(repo.read("a.txt"), "twice\n");

    repo.git(&["commit", "-q", "--amend", "-m", "no trailer"]);
    repo.apply(&input, &[]).exits(0).gives(&["VERIFIED"]);
}

#[test]
fn an_interrupted_landing_is_rolled_back() {
    let repo = left_by_release("interrupted", |repo| {
        repo.write("../findings", two_good());
        kill_when(repo, "grep -q right a.txt", "apply ../findings --no-test");
    });
    let head = repo.head();
    assert_eq!((texts(&repo), repo.subjects().len()), (["right", "right"].map(String::from), 0));
    repo.fix(&["recover"]).exits(0);
    assert_eq!((texts(&repo), repo.status()), (["wrong", "wrong"].map(String::from), String::new()));
    assert_eq!((repo.head(), entries_in(&repo, ".git/fix/pending")), (head, 0));
}

#[test]
fn a_landing_that_was_killed_after_the_branch_moved_is_completed() {
    let repo = left_by_release("interrupted-late", |repo| {
        repo.write("../findings", two_good());
        kill_when(repo, "! cmp -s .git/refs/heads/work .git/refs/heads/main", "apply ../findings --no-test");
    });
    assert_eq!(entries_in(&repo, ".git/fix/pending"), 1);
    repo.fix(&["recover"]).exits(0);
    assert_eq!((repo.subjects().len(), repo.status()), (2, String::new()));
    repo.fix(&["undo"]).exits(0);
    assert_eq!((repo.subjects().len(), repo.status()), (0, String::new()));
}

#[test]
fn a_cached_fix_lands_without_its_fixer() {
    let input = list(&[prose("a.txt")]);
    let repo = left_by_release("cached-fix", |repo| {
        set_fixer(repo, SECOND_TRY);
        repo.apply(&input, &["--fixer", FIXER, "--dry-run"]).exits(0);
        repo.fix(&["fork", "--prune"]).exits(0);
    });
    set_fixer(&repo, "touch ~/called; exit 1");
    let ran = repo.apply(&input, &["--fixer", FIXER]).exits(0).gives(&["VERIFIED"]);
    assert_eq!(ran.column("diagnosis")[0]["root_cause"], "it was wrong");
    assert_eq!((repo.read("a.txt").as_str(), repo.has("../home/called")), ("right\n", false));
}

#[test]
fn a_stopped_plan_goes_on_after_its_commits() {
    let repo = left_by_release("plan-committed", |repo| stop_a_plan(repo, &[]));
    repo.write("../home/ready", "");
    repo.fix(&["plan"]).exits(0).says("Already done: M1");
    assert_eq!(repo.subjects(), ["M1: mend a.txt", "M2: mend b.txt"]);
}

#[test]
fn a_stopped_plan_goes_on_after_its_uncommitted_fixes() {
    let repo = left_by_release("plan-uncommitted", |repo| stop_a_plan(repo, &["--dirty=no-commits"]));
    repo.write("../home/ready", "");
    repo.fix(&["plan", "--dirty=no-commits"]).exits(0).says("Already done: M1");
    assert_eq!((texts(&repo), repo.subjects().len()), (["right", "right"].map(String::from), 0));
}

/// M1 passes, and M2 fails until the home has a file `ready`.
fn stop_a_plan(repo: &Repo, flags: &[&str]) {
    plan_item(repo, "M1", "a.txt", "true");
    plan_item(repo, "M2", "b.txt", "test -e ~/ready");
    repo.fix(&[&["plan"], flags].concat()).exits(1);
    repo.fix(&["fork", "--prune"]).exits(0);
}

#[test]
fn the_stash_of_a_killed_plan_is_restored() {
    let repo = left_by_release("plan-stashed", |repo| {
        repo.commit(&[("a.txt", "wrong\n1\n2\n3\n")]);
        plan_item(repo, "M1", "a.txt", "true");
        repo.write("a.txt", "wrong\n1\n2\n3\nmine\n");
        kill_when(repo, "test -e .git/refs/stash", "plan --dirty=stash");
    });
    assert!(!repo.read("a.txt").contains("mine"));
    repo.fix(&["plan", "--dirty=stash"]).exits(0);
    assert_eq!([repo.read("a.txt"), repo.git(&["stash", "list"])], ["right\n1\n2\n3\nmine\n", ""]);
}

#[test]
fn what_a_killed_fix_cycle_left_is_stashed() {
    let repo = left_by_release("cycle-killed", |repo| {
        repo.write("../home/input", start_cycle(repo));
        set_fixer(repo, "echo half done >a.txt");
        kill_when(repo, "grep -q half ../build/a.txt", &format!("apply ~/input --worktree ../build --fixer '{FIXER}'"));
    });
    set_fixer(&repo, SECOND_TRY);
    repo.apply(repo.read("../home/input"), &["--worktree", "../build", "--fixer", FIXER]).exits(0);
    assert_eq!([repo.git(&["show", "build:a.txt"]), repo.git(&["show", "stash:a.txt"])], ["right", "half done"]);
}

#[test]
fn a_named_fork_is_listed_picked_and_removed() {
    let repo = left_by_release("named-fork", |repo| {
        let fork = repo.at(repo.fix(&["fork", "auth"]).exits(0).stdout.trim_end());
        fork.write("a.txt", "right\n");
        fork.fix(&["commit", "--finding", "a.txt:1", "--summary", "mend it", "a.txt"]).exits(0);
    });
    let forks = repo.fix(&["fork", "--list", "--format", "json"]).exits(0).json();
    let fork = &forks[0];
    assert_eq!(
        json!([fork["name"], fork["from"], fork["uncommitted"], fork["unpicked"]]),
        json!(["auth", repo.head(), [], [fork["head"]]])
    );
    repo.fix(&["pick", "auth"]).exits(0);
    assert_eq!((repo.read("a.txt").as_str(), repo.subjects().len()), ("right\n", 1));
    repo.fix(&["fork", "--remove", "auth"]).exits(0);
    assert!(!repo.has(fork["path"].as_str().unwrap()));
}

#[test]
fn the_hook_shims_run_and_come_out_again() {
    let repo = left_by_release("hooks", |repo| {
        repo.script(".git/hooks/pre-commit", "echo the earlier hook ran");
        repo.fix(&["hooks", "install", "pre-push", "pre-commit", "commit-msg"]).exits(0);
    });
    let status = repo.fix(&["hooks", "status", "--format", "json"]).exits(0).json();
    let states: Vec<&Value> = status.as_array().unwrap().iter().map(|hook| &hook["state"]).collect();
    assert_eq!(states, ["installed"; 3]);

    repo.write("data.json", "{");
    repo.run("git", &["commit", "-am", "cut"]).exits(1).says("the earlier hook ran").says("blocked the commit");
    repo.git(&["checkout", "data.json"]);
    repo.write("a.txt", "broke\n");
    repo.run("git", &["commit", "-am", "address feedback"]).exits(1).says("blocked the commit");
    repo.git(&["commit", "-am", "break the tests"]);
    repo.git(&["init", "-q", "--bare", "../origin.git"]);
    repo.run("git", &["push", "../origin.git", "work"]).exits(1).says("blocked the push");

    repo.fix(&["hooks", "uninstall"]).exits(0);
    assert!(repo.read(".git/hooks/pre-commit").ends_with("echo the earlier hook ran\n"));
    assert!(!repo.has(".git/hooks/pre-push") && !repo.has(".git/hooks/commit-msg"));
}

#[test]
fn what_setup_wrote_is_still_known_as_its_own() {
    const RECORD: &str = "../home/.local/share/git-fix/installed.json";
    const KEPT: [&str; 2] = ["/git-fix-recover.1", "/.claude/skills/git-fix/SKILL.md"];
    let written = |repo: &Repo| -> Vec<String> {
        let record: Value = repo.read(RECORD).parse().unwrap();
        record["files"].as_object().unwrap().keys().cloned().collect()
    };
    let is_kept = |path: &str| KEPT.iter().any(|end| path.ends_with(end));
    let repo = left_by_release("setup", |repo| {
        repo.fix(&["setup"]).exits(0);
        repo.fix(&["setup", "--skill"]).exits(0);
        // One file of each part is enough, and keeps the fixture small.
        for path in written(repo).iter().filter(|path| !is_kept(path)) {
            fs::remove_file(path).unwrap();
        }
    });
    let paths = written(&repo);
    assert_eq!(paths.iter().filter(|path| repo.has(path)).count(), KEPT.len());
    let ran = repo.fix(&["setup", "--uninstall"]).exits(0);
    for path in &paths {
        assert!(ran.stdout.contains(path) && !repo.has(path), "{path}: {ran:?}");
    }
    assert!(!repo.has(RECORD));
}
