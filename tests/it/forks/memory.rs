//! Output, edits and logs of any size are handled, or refused, within a cap on memory.

use super::*;

fn within(repo: &Repo, mebibytes: usize, command: &str) -> Ran {
    repo.sh(&format!("ulimit -v {}; exec git-fix {command}", mebibytes << 10))
}

#[test]
fn a_linter_that_prints_too_much() {
    let repo = project();
    for (size, limit) in [("400M", "limit of 256 MiB"), ("200M", "limit of 4,000,000")] {
        repo.git(&["config", "fix.linter.loud.command", &format!("yes x | head -c {size}")]);
        within(&repo, 1024, "lint loud").exits(3).says(limit);
    }
}

#[test]
fn a_replace_all_that_expands_too_far() {
    for (matches, new) in [(500_000, "y".to_owned()), (100_000, "y".repeat(20_000))] {
        let repo = Repo::new(&[("a.txt", &"x\n".repeat(matches))]);
        let finding = json!({"file": "a.txt", "summary": "s", "old": "x", "new": new, "replace_all": true});
        repo.write("../findings", list(&[finding]));
        within(&repo, 1024, "apply ../findings").exits(3).says("limit of 200,000 matches or 32 MiB");
        assert!(repo.subjects().is_empty());
    }
}

#[test]
fn many_that_do_so_together() {
    let repo = Repo::new(&[("a.txt", &"x\n".repeat(3_000))]);
    let finding = |number: usize| {
        let new = format!("{number:010000}");
        json!({"file": "a.txt", "summary": number.to_string(), "old": "x", "new": new, "replace_all": true})
    };
    repo.write("../findings", list(&(0..50).map(finding).collect::<Vec<_>>()));
    within(&repo, 1024, "apply ../findings").exits(3).says("expand past the limit of 256 MiB");
}

#[test]
fn the_last_runs_are_read_from_the_end_of_the_log() {
    let repo = project();
    // A line of 600 MiB, which takes no room on disk, and would be reported as unreadable.
    repo.sh("mkdir .git/fix; truncate -s 600M .git/fix/audit.jsonl; echo >>.git/fix/audit.jsonl").exits(0);
    repo.sh("git fix audit first; git fix audit second").exits(0);
    repo.apply(mend(), &[]).exits(0);
    let ran = within(&repo, 512, "log -n 2").exits(0).says("apply on work").says("second");
    assert!(!ran.stdout.contains("first") && ran.stderr.is_empty(), "{ran:#?}");
    within(&repo, 512, "log").exits(0).says("first").says("skipped 1 line");
}

#[test]
fn the_last_run_is_the_one_that_started_last() {
    let repo = project();
    let events = [("a", "started"), ("b", "recovered"), ("b", "started"), ("b", "finished"), ("a", "finished")];
    let lines = events.map(|(run, event)| json!({"version": 1, "run": run, "event": event}));
    repo.write(".git/fix/audit.jsonl", lines.iter().map(|line| format!("{line}\n")).collect::<String>());
    assert_eq!(repo.fix(&["log", "-n", "1", "--format=json"]).json(), json!(lines[1..4]));
}
