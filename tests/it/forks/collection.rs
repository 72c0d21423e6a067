//! Where forks are kept, and when they go.

use super::*;

/// Another repository with the same home.
fn neighbour(repo: &Repo, name: &str) -> Repo {
    repo.sh(&format!("git clone -q . ../{name}")).exits(0);
    let clone = repo.at(repo.outside(name));
    clone.git(&["switch", "-qc", "fixes"]);
    clone
}

#[test]
fn the_forks_of_workers_go_when_their_run_ends() {
    let names = ["a", "b", "c", "d"];
    let repo = Repo::new(&names.map(|name| (name, "old\n")));
    // No fixer ends before all have begun, so each has a fork of its own.
    let fixer = r###"file=$(sed -n 's/^  "file": "\(.\)".*/\1/p' "$GIT_FIX_FINDING"); pwd >>~/places
        until [ $(wc -l <~/places) -ge 4 ]; do sleep 0.05; done; echo new >$file
        printf "## Diagnosis\nroot_cause: old\naffected_files: $file\napproach: new\n\nFIX_APPLIED\n""###;
    let findings = names.map(|name| json!({"file": name, "line": 1, "summary": "old", "fix_hint": "renew"}));
    repo.apply(list(&findings), &["--fixer", fixer, "--max-parallel", "4"]).exits(0).gives(&[OK; 4]);
    assert_eq!(repo.sh("sort -u ~/places | wc -l").stdout.trim(), "4");
    assert_eq!(numbered_forks(&repo), ["0"]);
}

#[test]
fn a_fork_goes_with_its_repository_or_after_30_days_and_a_named_one_stays() {
    let repo = project();
    let others = ["deleted", "moved", "idle", "recent"].map(|name| neighbour(&repo, name));
    for other in &others {
        try_with(other, SUITE).exits(0);
    }
    let named = others[0].fix(&["fork", "mine"]).exits(0).stdout.trim().to_owned();
    let age = |name: &str, days: u32| {
        format!("(cd ~/.cache/git-fix/*/0/tree/{name}; touch -d '{days} days ago' . ../../../0.lock)")
    };
    repo.sh(&format!("rm -rf ../deleted; mv ../moved ../elsewhere; {}; {}", age("idle", 31), age("recent", 29)))
        .exits(0);
    try_with(&repo, SUITE).exits(0);
    assert_eq!(repo.sh("basename -a ~/.cache/git-fix/*/0/tree/* | sort").stdout, "recent\nrepo\n");
    assert!(repo.has(format!("{named}/a.txt")));
    assert_eq!(repo.fix(&["doctor", "--format=json"]).json()["forks"]["orphaned"], json!([named]));
    repo.fix(&["doctor"]).exits(0).says("orphaned fork");
}

#[test]
fn a_copy_of_the_repository_leaves_the_originals_forks_alone() {
    let repo = project();
    try_with(&repo, SUITE).exits(0);
    let fork = repo.at(repo.fix(&["fork", "one"]).exits(0).stdout.trim());
    repo.sh("cp -a . ../copy").exits(0);
    let work = fork.commit(&[("b.txt", "work\n")]);
    let copy = repo.at("../copy");
    copy.fix(&["fork", "--prune"]).exits(0);
    copy.fix(&["fork", "--remove", "one", "--force"]).exits(2);
    copy.sh("git fix fork one; git fix fork --prune --force").exits(0);
    assert_eq!((fork.head(), numbered_forks(&repo).len()), (work, 1));
    repo.fix(&["pick", "one"]).exits(0);
}

#[test]
fn the_linked_forks_of_the_first_release_leave_the_list_of_worktrees() {
    let repo = project();
    let home = repo.fix(&["doctor", "--format=json"]).json()["forks"]["path"].as_str().unwrap().to_owned();
    for number in 0..2 {
        repo.git(&["worktree", "add", "-q", "--detach", &format!("{home}/{number}/tree/repo")]);
        repo.write(format!("{home}/{number}.lock"), "");
    }
    repo.git(&["worktree", "add", "-q", "--detach", "../0/tree/mine"]);
    try_with(&repo, SUITE).exits(0).gives(&[OK]);
    assert_eq!(repo.sh("ls .git/worktrees").stdout, "mine\n");
    assert_eq!(numbered_forks(&repo), ["0"]);
}

#[test]
fn fork_dir_moves_the_forks_and_a_red_base_names_it() {
    let repo = project();
    let suite = format!("case $PWD in */.cache/*) exit 1; esac; {SUITE}");
    try_with(&repo, &suite).exits(3).says("red on the base").says("fix.forkDir");
    repo.git(&["config", "fix.forkDir", "~/forks"]);
    try_with(&repo, &suite).exits(0).gives(&[OK]);
    assert!(repo.fix(&["fork", "one"]).exits(0).stdout.starts_with(repo.home().join("forks").to_str().unwrap()));
    repo.git(&["config", "fix.forkDir", "forks"]);
    try_with(&repo, &suite).exits(2).says("bad fix.forkDir");
    repo.git(&["config", "fix.forkDir", repo.dir.join("forks").to_str().unwrap()]);
    try_with(&repo, &suite).exits(3).says("forks cannot be kept in");
    assert!(!repo.has("forks"));
}
