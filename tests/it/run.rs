//! `git fix run`

use std::os::unix::fs::symlink;

use crate::support::{Ran, Repo, needs, package};

const OK: &str = "VERIFIED";

fn run(repo: &Repo, flags: &[&str], command: &[&str]) -> Ran {
    repo.fix(&[&["run", "--format", "json"], flags, &["--"], command].concat())
}

fn script(repo: &Repo, flags: &[&str], script: &str) -> Ran {
    run(repo, flags, &["sh", "-c", script])
}

fn abc() -> Repo {
    Repo::new(&[("a.txt", "old\n"), ("b.txt", "old\n"), ("sub/c.txt", "old\n")])
}

#[test]
fn it_ends_on_the_tree_that_the_command_gives() {
    let long: String = (1..=30).map(|n| format!("{n}\n")).collect();
    let files = [
        ("edited", "\u{feff}a\r\nb\r\nc"),
        ("endings", "a\r\nb\r\n"),
        ("emptied", "a\n"),
        ("empty", ""),
        ("gone", "gone\n"),
        ("moved", &long),
        ("mode", "mode\n"),
        ("binary", "\0a\nb"),
        ("was-file", "file\n"),
        (".gitignore", "*.log\n"),
    ];
    let command = r"printf 'A\r\nb\r\nc\n' >edited; printf 'a\nb\n' >endings; : >emptied; echo a >empty; rm gone
        mkdir -p to; sed s/^2$/two/ moved >'to/é b'; rm moved; chmod +x mode; printf '\0\377\nb' >binary
        printf '\377\0' >new; chmod +x new; echo built >out.log; echo more >>was-file";
    for by in ["file", "hunk"] {
        let (repo, own) = (Repo::new(&files), Repo::new(&files));
        own.sh(command).exits(0);
        own.commit(&[]);
        script(&repo, &["--by", by], command).exits(0);
        assert_eq!(repo.git(&["ls-tree", "-r", "HEAD"]), own.git(&["ls-tree", "-r", "HEAD"]), "{by}");
        assert_eq!((repo.subjects().len(), repo.status(), repo.has("out.log")), (1, String::new(), false));
        repo.fix(&["undo"]).exits(0);
        assert_eq!((repo.subjects().len(), repo.status()), (0, String::new()));
    }
}

#[test]
fn the_files_or_the_hunks_at_fault_are_dropped() {
    let sed = ["sed", "-i.log", "s/old/new/", "a.txt", "b.txt"];
    for (by, left, statuses) in
        [("file", "old\n-\nold!\n", &["FALLBACK_FAIL", OK][..]), ("hunk", "new\n-\nold!\n", &[OK, "FALLBACK_FAIL", OK])]
    {
        let repo = Repo::new(&[("a.txt", "old\n-\nold!\n"), ("b.txt", "old\n"), (".gitignore", "*.log\n")]);
        run(&repo, &["--by", by, "--test", "grep -q old! a.txt"], &sed).exits(1).gives(statuses);
        assert_eq!((repo.read("a.txt"), repo.read("b.txt")), (left.to_owned(), "new\n".to_owned()));
    }
}

#[test]
fn the_message_has_the_command() {
    let repo = abc();
    script(&repo.at("sub"), &[], "echo new >c.txt").exits(0);
    let message = repo.git(&["log", "-1", "--format=%B"]);
    let start =
        "refactor(c): run `sh -c 'echo new >c.txt'`\n\nMade by this command in sub:\n\n$ sh -c 'echo new >c.txt'\n";
    assert!(message.starts_with(start), "{message}");

    let flags = ["-m", "Say it. Closes #1", "-m", "As written.", "--group", "file"];
    script(&repo, &flags, "echo new | tee a.txt b.txt").exits(0);
    assert_eq!(repo.subjects()[1..], ["Say it. Closes #1"; 2]);
    assert!(repo.git(&["log", "-1", "--format=%b"]).starts_with("As written.\n\nMade by this command:"));
}

#[test]
fn a_status_is_an_error_unless_files_changed() {
    let repo = abc();
    for (command, said) in [
        ("echo oops; exit 2", "exit status 2, and changed no file"),
        ("echo new >a.txt; no-such-program", "exit status 127"),
        ("echo new >a.txt; exit 137", "exit status 137"),
        ("echo new >a.txt; kill -9 $$", "ended by a signal"),
    ] {
        script(&repo, &[], command).exits(3).says(said);
    }
    run(&repo, &[], &["sed -i s/old/new/ a.txt"]).exits(3).says("git fix run -- sh -c");
    repo.git(&["config", "fix.testTimeout", "1s"]);
    script(&repo, &[], "echo new >a.txt; sleep 600").exits(3).says("timed out");
    repo.git(&["config", "--unset", "fix.testTimeout"]);
    run(&repo, &[], &["true"]).exits(0).says("true changed no file").gives(&[]);
    assert_eq!((repo.subjects().len(), repo.status()), (0, String::new()));

    script(&repo, &[], "echo new >a.txt; exit 1").exits(0).says("exited with status 1 after changing").gives(&[OK]);
}

#[test]
fn the_users_files_are_not_the_commands() {
    let repo = abc();
    repo.write("b.txt", "mine\n");
    repo.script("codemod", r#"for file; do echo new >"$file"; done"#);
    let paths = ["a.txt", "b.txt"].map(|name| repo.dir.join(name).display().to_string());
    let command = ["./codemod", &paths[0], &paths[1]];
    run(&repo, &["--dry-run"], &command).exits(0).gives(&[OK, "DEFERRED"]);
    assert_eq!(repo.read("a.txt") + &repo.read("b.txt"), "old\nmine\n");
    run(&repo, &[], &command).exits(0).says("b.txt has uncommitted changes");
    assert_eq!(repo.read("a.txt") + &repo.read("b.txt"), "new\nmine\n");
}

#[test]
fn no_path_or_script_leads_the_command_to_the_checkout() {
    let repo = abc();
    repo.write("mine.txt", "mine\n");
    repo.script("tools/codemod", r#"cd "$(dirname "$0")/.."; echo new | tee a.txt "$1" "${2#--out=}""#);
    let [untracked, absent] = ["mine.txt", "made.txt"].map(|name| repo.dir.join(name).display().to_string());
    for program in ["tools/codemod".to_owned(), repo.dir.join("tools/codemod").display().to_string()] {
        let ran = run(&repo, &["--dry-run"], &[&program, &untracked, &format!("--out={absent}")]).exits(0);
        assert_eq!(ran.gives(&[OK, OK, "DEFERRED"]).column("file"), ["a.txt", "made.txt", "mine.txt"]);
        assert_eq!((repo.read("a.txt") + &repo.read("mine.txt"), repo.has("made.txt")), ("old\nmine\n".into(), false));
    }
}

#[test]
fn what_the_command_commits_counts_and_what_setup_writes_does_not() {
    let repo = abc();
    repo.git(&["config", "fix.setup", "echo built | tee built b.txt"]);
    script(&repo, &[], "echo new >a.txt; git commit -qm mine a.txt; mkdir __pycache__; echo >__pycache__/a").exits(0);
    assert_eq!(repo.git(&["diff", "--name-only", "main"]), "a.txt");
    assert_eq!(repo.subjects().len(), 1);
}

#[test]
fn broken_syntax_and_links_do_not_land() {
    let repo = Repo::new(&[("a.json", "{}\n"), ("b.txt", "old\n")]);
    symlink("b.txt", repo.dir.join("link")).unwrap();
    repo.commit(&[]);
    let ran = script(&repo, &[], "echo { >a.json; echo new >b.txt; ln -sf a.json link").exits(1);
    let mut statuses = ran.says("symbolic link").column("status");
    statuses.sort_by_key(ToString::to_string);
    assert_eq!(statuses, ["DEFERRED", "SYNTAX_FAIL", OK]);
    assert_eq!(repo.git(&["diff", "--name-only", "HEAD~"]), "b.txt");
}

#[test]
fn a_file_that_git_converts_is_stored_as_git_would() {
    for ending in ["\n", "\r\n"] {
        let repo = Repo::new(&[(".gitattributes", "a.txt eol=crlf\n"), ("a.txt", &"old\nb\n".replace('\n', ending))]);
        script(&repo, &[], r"printf 'new\r\nb\r\n' >a.txt").exits(0).gives(&[OK]);
        assert_eq!((repo.git(&["show", "HEAD:a.txt"]), repo.status()), ("new\nb".to_owned(), String::new()));
    }
}

/// Among ruff's unsafe fixes for toolz, one makes a test fail.
#[test]
fn it_finds_the_one_bad_file_of_a_real_codemod() {
    needs!("ruff", "pytest");
    let Some(sources) = package("toolz-0.12.1") else { return };
    let repo = Repo::of_package(&sources);
    let codemod = [
        "ruff",
        "check",
        "--no-cache",
        "--select",
        "F,UP,SIM,C4,B,RET,PIE,I,E7,PLR,PLW,RUF,PERF",
        "--fix-only",
        "--unsafe-fixes",
    ];
    let ran = run(&repo, &["--test", "pytest -qx"], &codemod).exits(1);
    let statuses = ran.column("status");
    assert_eq!(statuses.iter().filter(|status| *status != OK).count(), 1, "{ran:?}");
    assert!(statuses.len() > 3, "{ran:?}");
    repo.sh("python3 -m pytest -q").exits(0);
}
