//! The permission bits of the user's files, and of ours in a shared repository.

use super::*;

#[test]
fn a_file_keeps_its_mode_through_a_fix_and_an_undo() {
    let repo = Repo::new(&["a.txt", "script", "moves", "goes"].map(|name| (name, "old\n")));
    repo.commit(&[("moves", "a file of its own\n")]);
    repo.sh("chmod 600 a.txt; chmod 640 script; chmod 660 moves; chmod 400 goes").exits(0);
    let patch = |patch: &str| json!({"summary": "reshape", "patch": patch});
    let findings = [
        swap("a.txt", "old", "new"),
        patch("diff --git a/script b/script\nold mode 100644\nnew mode 100755\n"),
        patch("diff --git a/moves b/moved\nrename from moves\nrename to moved\n"),
        patch("--- a/goes\n+++ /dev/null\n@@ -1 +0,0 @@\n-old\n"),
    ];
    let modes = || repo.sh("stat -c '%n %a' * | xargs").stdout;
    repo.apply(list(&findings), &[]).exits(0).gives(&[OK; 4]);
    assert_eq!((modes().as_str(), repo.status().as_str()), ("a.txt 600 moved 660 script 750\n", ""));
    repo.fix(&["undo"]).exits(0);
    assert_eq!(modes(), "a.txt 600 goes 400 moves 660 script 640\n");
}

#[test]
fn our_files_follow_shared_repository_and_the_users_do_not() {
    let repo = project();
    repo.write("../findings", mend());
    let run = |flags: &str| repo.sh(&format!("umask 022; git fix apply ../findings {flags}")).exits(0);
    run("--dry-run");
    repo.git(&["init", "-q", "--shared=group"]);
    run(&format!("--test \"umask | grep 022 && {SUITE}\""));
    repo.sh("umask 022; git fix fork one").exits(0);
    assert_eq!(repo.sh("find .git/fix ! -perm -g+rw; stat -c %a a.txt").stdout, "644\n");
}
