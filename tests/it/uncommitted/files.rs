//! `--no-commit`

use serde_json::json;

use super::*;
use crate::apply::unprivileged;

#[test]
fn the_files_are_fixed_as_they_are_on_disk_and_the_index_is_left_alone() {
    let repo = with_linter(partly_staged(LINES, "mine\nbad\n"));
    repo.sh("echo bad >b.txt; echo bad >untracked.txt").exits(0);
    let (before, index) = (state(&repo), repo.bytes(".git/index"));
    let ran =
        repo.fix(&["lint", "--no-commit", "--format", "json", "--test", "grep -q mine a.txt && grep -q bad b.txt"]);
    assert_eq!(ran.exits(1).gives(&[OK, "FALLBACK_FAIL", OK]).json()["placement"], "files");
    assert_eq!(["a.txt", "b.txt", "untracked.txt"].map(|file| repo.read(file)), ["mine\ngood\n", "bad\n", "good\n"]);
    assert_eq!(repo.bytes(".git/index"), index);
    repo.fix(&["undo"]).exits(0).says("undid 2 fixes");
    assert_eq!(state(&repo), before);
}

#[test]
fn the_same_input_twice_changes_nothing_the_second_time() {
    let repo = partly_staged("", LINES);
    let findings = list(&[json!({"file": "a.txt", "line": 2, "summary": "say more", "suggestion": "2\n2.5"})]);
    repo.apply(&findings, &["--no-commit"]).exits(0).gives(&[OK]);
    repo.apply(&findings, &["--no-commit"]).exits(0).gives(&["STALE"]);
    assert_eq!(repo.read("a.txt"), "one\n2\n2.5\nthree\nfour\n");
}

#[test]
fn a_command_does_not_overwrite_an_ignored_file() {
    let repo = Repo::new(&[(".gitignore", "local\n"), ("a.txt", "old\n")]);
    repo.sh("echo precious >local; echo mine >>a.txt").exits(0);
    let script = "sed -i s/old/new/ a.txt; echo x >local; : >.gitignore";
    repo.fix(&["run", "--no-commit", "--", "sh", "-c", script]).exits(0).says("to your files");
    assert_eq!((repo.read("a.txt"), repo.read("local")), ("new\nmine\n".into(), "precious\n".into()));
}

#[test]
fn a_file_that_cannot_be_written_takes_the_others_back() {
    let repo = Repo::new(&[("a.txt", "old\n"), ("z/z.txt", "old\n")]);
    repo.sh("echo mine >>a.txt; chmod 555 z").exits(0);
    let before = state(&repo);
    repo.write("../findings", list(&[swap("a.txt", "old", "new"), swap("z/z.txt", "old", "new")]));
    for flag in ["--no-commit", "--staged"] {
        let Some(ran) = unprivileged(&repo, &["apply", "../findings", flag]) else { return };
        ran.exits(3).says("cannot write z/z.txt").says("2 DEFERRED");
        assert_eq!(state(&repo), before);
    }
    repo.sh("chmod 755 z; git fix recover; git fix undo").exits(0).says("nothing to recover").says("nothing to undo");
}
