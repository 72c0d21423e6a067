//! Disks that are full or read-only. Each is a mount in a private namespace, which binds root too.

use super::*;
use crate::support::{Ran, is_there};

const SUITE: &str = "seq 2000 && seq 2000 >built && ! grep -qvxE 'old|new' a.txt";

fn can_mount(repo: &Repo) -> bool {
    is_there("a private mount namespace", repo.sh("unshare -rm mount -t tmpfs none ~").code == 0)
}

fn in_namespace(repo: &Repo, script: &str) -> Ran {
    repo.run("unshare", &["-rm", "sh", "-ec", script])
}

/// Runs `git fix` with `dir` on a disk that has `pages` of 4 KiB free. Afterwards there is room again.
fn with_room(repo: &Repo, dir: &str, pages: usize, command: &str) -> Ran {
    let script = format!(
        r#"repo=$PWD; dir=$(realpath {dir}); cd ..; mkdir -p disk; mount -t tmpfs -o mode=755 none disk
        cp -a "$dir/." disk; echo >disk/.full
        mount -o remount,size=$(($(df -k --output=used disk | tail -n 1) + 4 * {pages}))k disk
        mount --bind disk "$dir"
        code=0; (cd "$repo"; git fix {command}) || code=$?
        umount -l "$dir"; rm -r "$dir" disk/.full; cp -a disk "$dir"; exit $code"#
    );
    in_namespace(repo, &script)
}

/// Gives the command more and more room until it needs no more. Returns how often it was refused.
fn fill_at_every_point(repo: &Repo, dir: &str, command: &str, back: &str) -> usize {
    let stride = std::env::var("GIT_FIX_TEST_DISK_STRIDE").map_or(5, |pages| pages.parse().unwrap());
    let before = snapshot(repo);
    repo.sh("cp -a . ../pristine; mkdir -p ~/.cache; cp -a ~/.cache ../cache").exits(0);
    repo.sh(&format!("git fix {command}")).exits(0);
    let after = snapshot(repo);
    let restore = "rm -rf repo home/.cache; cp -a pristine repo; cp -a cache home/.cache";
    for (refusals, pages) in (0..1000).step_by(stride).enumerate() {
        repo.at("..").sh(restore).exits(0);
        let ran = with_room(repo, dir, pages, command);
        let when = format!("{command} with {pages} pages: {ran:#?}");
        repo.fix(&["recover"]).exits(0);
        assert_sound(repo, &when);
        assert!(!ran.stdout.contains("_FAIL") && !ran.stdout.contains("tests red"), "{when}");
        if ran.code == 3 {
            assert_state(repo, &before, &when);
            repo.sh(&format!("git fix {command}")).exits(0);
        }
        assert_state(repo, &after, &when);
        repo.sh(&format!("git fix {back}")).exits(0);
        assert_state(repo, &before, &when);
        if ran.code == 0 {
            tell(&format!("{} with {dir} on a full disk: {refusals} sizes too small", &command[..5].trim()));
            return refusals;
        }
    }
    panic!("{command} never had room enough");
}

fn tested() -> Option<(Repo, String)> {
    let repo = busy(Repo::unborn(&["--template="]));
    repo.git(&["config", "fix.test", SUITE]);
    let apply = format!("apply {}", fixes(&repo));
    can_mount(&repo).then_some((repo, apply))
}

#[test]
fn the_repositorys_disk_fills_during_apply() {
    let Some((repo, apply)) = tested() else { return };
    assert!(fill_at_every_point(&repo, ".", &apply, "undo") > 0);
}

#[test]
fn the_repositorys_disk_fills_during_undo() {
    let Some((repo, apply)) = tested() else { return };
    repo.sh(&format!("git fix {apply}")).exits(0);
    assert!(fill_at_every_point(&repo, ".", "undo ", &apply) > 0);
}

#[test]
fn the_forks_disk_fills() {
    let Some((repo, apply)) = tested() else { return };
    assert!(fill_at_every_point(&repo, "~/.cache", &apply, "undo") > 0);
}

#[test]
fn a_suite_that_finds_the_disk_full_blames_no_fix() {
    let Some((repo, apply)) = tested() else { return };
    repo.sh("mkdir ~/.cache").exits(0);
    for (dir, target, said) in [("~/.cache", "built", "in /"), (".", "/dev/stdout", "for its output")] {
        repo.git(&["config", "fix.test", &format!("grep -q old a.txt || head -c 2M /dev/zero >>{target}")]);
        let ran = with_room(&repo, dir, 200, &apply).exits(3).says(&format!("no space was left {said}"));
        assert!(!ran.stdout.contains("_FAIL"), "{ran:#?}");
    }
}

/// This needs no namespace. The limit lets the checkout write only a part of `b.txt`.
#[test]
fn a_limit_on_file_size_stops_the_checkout() {
    let repo = busy(Repo::unborn(&[]));
    let (before, findings) = (snapshot(&repo), fixes(&repo));
    repo.sh(&format!("ulimit -f 40; git fix apply {findings}")).exits(3).says("read-tree");
    assert_eq!(snapshot(&repo), before);
    assert_sound(&repo, "afterwards");
}

#[test]
fn a_read_only_cache_gives_way_to_the_temporary_directory() {
    let Some((repo, apply)) = tested() else { return };
    let before = snapshot(&repo);
    repo.sh("mkdir ~/.cache ../tmp").exits(0);
    let with_read_only = |dirs: &str| {
        let script =
            format!("for dir in {dirs}; do mount --bind -o ro $dir $dir; done; rm -rf .git/fix/cache; git fix {apply}");
        in_namespace(&repo.with_env("TMPDIR", repo.outside("tmp")), &script)
    };
    with_read_only("~/.cache ../tmp").exits(3).says("set XDG_CACHE_HOME");
    assert_eq!(snapshot(&repo), before);
    // First with no fork in the cache, then with one.
    for _ in 0..2 {
        with_read_only("~/.cache").exits(0).says("VERIFIED (tests load it)");
        repo.sh(&format!("test -d ../tmp/git-fix-*; git fix undo; rm -r .git/fix/cache; git fix {apply}")).exits(0);
        repo.fix(&["undo"]).exits(0);
    }
    assert_eq!(snapshot(&repo), before);
}

#[test]
fn a_read_only_repository_is_refused() {
    let Some((repo, apply)) = tested() else { return };
    let before = snapshot(&repo);
    for dir in [".git", ".git/objects", ".git/refs", "d"] {
        in_namespace(&repo, &format!("mount --bind -o ro {dir} {dir}; git fix {apply}")).exits(3);
        repo.fix(&["recover"]).exits(0).says("nothing to recover");
        assert_eq!(snapshot(&repo), before, "{dir}");
    }
    assert_sound(&repo, "afterwards");
}
