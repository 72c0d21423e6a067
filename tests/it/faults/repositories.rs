//! `apply`, `pick` and `undo`, with uncommitted work present, in every kind of repository.

use std::ffi::OsStr;

use super::*;
use crate::support::needs;

/// Tells a good state from a bad fix, whatever the line endings.
const SUITE: &str = "! cat a.txt z.txt | tr -d '\\r' | grep -vxE 'old|new'";

/// Lands [`fixes`] by `apply` and by `pick`, and takes each back. `check` runs on what has landed.
#[track_caller]
fn round_trip(repo: &Repo, check: &str) {
    let (before, status, findings) = (snapshot(repo), repo.status(), fixes(repo));
    repo.git(&["config", "fix.test", SUITE]);
    repo.apply(list(&[swap("a.txt", "old", "bad")]), &[]).exits(1).gives(&["FALLBACK_FAIL"]);
    let ran = repo.fix(&["apply", &findings, "--format", "json"]).exits(0).gives(&[OK; 6]);
    assert_eq!(ran.json()["tests_status"], "green");
    let (after, tip) = (snapshot(repo), repo.head());
    assert_eq!(repo.status(), status);
    repo.sh(check).exits(0);
    repo.fix(&["undo"]).exits(0);
    assert_eq!(snapshot(repo), before);

    let picks: Vec<String> = repo.git(&["rev-list", &format!("..{tip}")]).lines().map(str::to_owned).collect();
    repo.sh(&format!("git fix pick {}", picks.join(" "))).exits(0);
    let less_refs = |state: &str| state.lines().filter(|line| !line.contains("refs/")).collect::<Vec<_>>().join("\n");
    assert_eq!(less_refs(&snapshot(repo)), less_refs(&after));
    repo.fix(&["undo"]).exits(0);
    assert_eq!(snapshot(repo), before);
    assert_sound(repo, "afterwards");
}

const IS_NEW: &str = "grep -q new z.txt; test -e d/moved.txt; test ! -e gone";

/// A clone of [`busy`]'s history, made with these flags and then `prepare`.
fn clone(flags: &str, prepare: &str) -> Repo {
    let origin = busy(Repo::unborn(&[]));
    let script = format!(
        "git reset -q --hard; git commit -q --allow-empty -m second; git config uploadpack.allowFilter true
        git clone -q {flags} \"file://$PWD\" ../clone; cd ../clone; git switch -qc fixes; {prepare}\n{WORK}"
    );
    origin.sh(&script).exits(0);
    origin.at("../clone")
}

#[test]
fn sha256() {
    round_trip(&busy(Repo::unborn(&["--object-format=sha256"])), IS_NEW);
}

#[test]
fn reftable() {
    if has_reftable() {
        round_trip(&busy(Repo::unborn(&["--ref-format=reftable"])), IS_NEW);
    }
}

#[test]
fn a_shallow_clone() {
    round_trip(&clone("--depth=1", ""), &format!("{IS_NEW}; test -s .git/shallow"));
}

#[test]
fn a_partial_clone_without_trees() {
    round_trip(&clone("--filter=tree:0", ""), IS_NEW);
}

#[test]
fn a_sparse_index_in_a_partial_clone() {
    let repo = clone("--filter=blob:none --sparse", "git sparse-checkout set --sparse-index d");
    round_trip(&repo, &format!("{IS_NEW}; test ! -e c; git cat-file -e HEAD:c/made.txt"));
}

#[test]
fn autocrlf() {
    let check = "git ls-files --eol z.txt b.txt c/made.txt | grep -c '^i/lf *w/crlf' | grep -x 3";
    round_trip(&clone("-c core.autocrlf=true -c core.safecrlf=false", ""), check);
}

#[test]
fn git_lfs() {
    needs!("git-lfs");
    let repo = Repo::unborn(&[]);
    repo.sh("git lfs install; git lfs track '*.txt'").exits(0);
    round_trip(&busy(repo), &format!("{IS_NEW}; git show HEAD:c/made.txt | grep oid; git lfs fsck"));
}

#[test]
fn a_submodule_with_work_of_its_own() {
    let repo = Repo::unborn(&[]);
    let add = "git init -q ../lib; cd ../lib; echo 1 >f; git add f; git commit -qm 1; cd ../repo
        git -c protocol.file.allow=always submodule -q add ../lib sub; git config submodule.recurse true";
    repo.sh(add).exits(0);
    let repo = busy(repo);
    repo.sh("cd sub; echo 2 >f; git commit -qam 2; echo 3 >f; echo 4 >g").exits(0);
    round_trip(&repo, IS_NEW);
}

#[test]
fn inside_a_submodule() {
    let origin = busy(Repo::unborn(&[]));
    let add = format!(
        "git init -q ../outer; cd ../outer; git -c protocol.file.allow=always submodule -q add ../repo sub
        cd sub; git switch -qc fixes; {WORK}"
    );
    origin.sh(&add).exits(0);
    round_trip(&origin.at("../outer/sub"), IS_NEW);
}

#[test]
fn a_checkout_whose_own_path_is_odd() {
    let repo = busy(Repo::unborn(&[]));
    let odd = repo.at(repo.dir.with_file_name(OsStr::from_bytes(b"-a b\n'$(x)\xff")));
    fs::rename(&repo.dir, &odd.dir).unwrap();
    round_trip(&odd, IS_NEW);
}

#[test]
fn an_unborn_branch_is_left_as_it_is() {
    for prepare in ["git switch -qc work", "git commit -q --allow-empty -m first; git switch -q --orphan work"] {
        let repo = Repo::unborn(&[]);
        repo.sh(&format!("{prepare}; echo old >a.txt; git add a.txt; echo old >b.txt")).exits(0);
        let (before, findings) = (snapshot(&repo), save(&repo, &[swap("a.txt", "old", "new")]));
        for flags in [&[][..], &["--branch", "fixes"], &["--dry-run"]] {
            repo.fix(&[&["apply", &findings], flags].concat()).exits(3).says("no commit to build on");
        }
        repo.fix(&["undo"]).exits(0).says("nothing to undo");
        repo.fix(&["recover"]).exits(0).says("nothing to recover");
        for args in [["pick", "main"], ["fork", "one"]] {
            let ran = repo.fix(&args);
            assert!(matches!(ran.code, 2 | 3), "{ran:#?}");
        }
        assert_eq!(snapshot(&repo), before);
    }
}

/// A finding cannot name such a file, but a commit can.
#[test]
fn names_that_are_not_utf8() {
    let names = [&b"caf\xe9"[..], b"caf\xe8", b"-d \xff/new\nline"].map(OsStr::from_bytes);
    let repo = Repo::unborn(&[]);
    names.iter().for_each(|name| repo.write(name, "old\n"));
    let repo = repo.started_with(&[]);
    let is_new = || names.map(|name| repo.bytes(name) == b"new\n");
    [names[0], names[2]].iter().for_each(|name| repo.write(name, "new\n"));
    repo.sh("git diff >../diff; git commit -qam 'mend both'; git tag theirs; git reset -q --hard main").exits(0);
    repo.write(names[1], "mine\n");
    repo.write(OsStr::from_bytes(b"untracked\xfe"), "mine\n");
    let before = snapshot(&repo);
    repo.fix(&["apply", "../diff"]).exits(2).says("not UTF-8").says("git fix pick");
    // A linter writes a replacement character for the byte, which fits either file.
    repo.apply(list(&[swap("caf\u{fffd}", "old", "new")]), &[]).exits(0).gives(&["STALE"]);
    repo.fix(&["pick", "theirs", "--test", "! grep -rvxE 'old|new' --exclude=.git ."]).exits(0);
    assert_eq!(is_new(), [true, false, true]);
    repo.fix(&["undo"]).exits(0);
    assert_eq!(snapshot(&repo), before);
}
