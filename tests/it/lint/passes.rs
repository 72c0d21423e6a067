//! The loop, driven by a small linter whose rules each test chooses.

use super::{lint, verdicts};
use crate::support::{Repo, needs};

/// Takes rules as `NAME:old:new`, and reports each match in the committed `.txt` files.
const LINTER: &str = r#"
import glob, json, os, re, sys
found = []
for name in glob.glob("**/*.txt", recursive=True):
    text = open(name).read()
    for rule, old, new in (arg.split(":") for arg in sys.argv[1:]):
        for match in re.finditer(old, text, re.M):
            start, end = ({"row": text.count("\n", 0, at) + 1, "column": at - text.rfind("\n", 0, at)}
                          for at in match.span())
            edit = {"content": new, "location": start, "end_location": end}
            found.append({"code": rule, "message": f"{old} in {os.path.abspath(name)}", "location": start,
                          "end_location": start, "filename": os.path.abspath(name),
                          "fix": {"applicability": "safe", "edits": [edit]} if new != "?" else None})
print(json.dumps(found))
sys.exit(bool(found))
"#;

fn project(files: &[(&str, &str)], rules: &str) -> Repo {
    let repo = Repo::new(&[files, &[("linter.py", LINTER)]].concat());
    repo.git(&["config", "fix.linter.toy.command", &format!("python3 linter.py {rules}")]);
    repo.git(&["config", "fix.linter.ruff.command", ""]);
    repo
}

#[test]
fn overlapping_and_newly_exposed_fixes_land_as_one_run() {
    needs!("python3");
    let repo = project(&[("d/a.txt", "gone\nabc\ntodo\n")], r"A:ab:xb B:bc:yy C:yy:z D:gone\\n: T:todo:?");
    let ran = lint(&repo.at("d"), &[]).exits(0);
    assert_eq!(repo.read("d/a.txt"), "xz\ntodo\n");
    let fixed = "d/a.txt:1 VERIFIED";
    assert_eq!(verdicts(&ran), [fixed, fixed, fixed, "d/a.txt:2 DEFERRED", "d/a.txt:2 VERIFIED"]);
    let said = ran.stdout.clone() + &repo.git(&["log"]);
    assert!(!said.contains(".cache/git-fix") && said.contains("todo in d/a.txt"), "{said}");
    assert_eq!(repo.git(&["reflog", "work"]).lines().count(), 2);
    repo.fix(&["undo"]).exits(0);
    assert_eq!((repo.subjects().len(), repo.status()), (0, String::new()));
}

#[test]
fn a_group_is_one_commit_across_passes() {
    needs!("python3");
    for (flags, commits) in [
        (&[][..], 2),
        (&["--group", "all"], 1),
        (&["--group", "file"], 2),
        (&["--group", "finding"], 5),
        (&["--test-each", "--test", "true"], 3),
    ] {
        let repo = project(&[("a.txt", "((( x\n"), ("b.txt", "b b\n")], "'A:^[(]:' B:b:c");
        let ran = lint(&repo, flags).exits(0).gives(&["VERIFIED"; 5]);
        assert_eq!((repo.read("a.txt") + &repo.read("b.txt"), repo.subjects().len()), (" x\nc c\n".into(), commits));
        for (id, commit) in ran.column("finding_id").iter().zip(ran.column("commit")) {
            assert!(repo.git(&["show", "-s", commit.as_str().unwrap()]).contains(id.as_str().unwrap()));
        }
    }
}

#[test]
fn a_rules_later_fixes_pass_another_rules_commit_on_other_lines() {
    needs!("python3");
    let repo = project(&[("a.txt", "((( x\n-\nb\n-\nd\n")], "'A:^[(]:' B:b:c D:d:e");
    lint(&repo, &[]).exits(0);
    let versions = ["HEAD~2", "HEAD~1", "HEAD"].map(|commit| repo.git(&["show", &format!("{commit}:a.txt")]));
    assert_eq!(versions, [" x\n-\nb\n-\nd", " x\n-\nc\n-\nd", " x\n-\nc\n-\ne"]);
    assert_eq!(repo.subjects().len(), 3);
}

#[test]
fn a_failed_fix_is_not_tried_again_where_it_has_moved_to() {
    needs!("python3");
    // Each pass takes a line from above the bad fix and a dash from in front of it, and the third exposes its twin.
    let rules = r"'L:\A#\n:' 'D:^-:' 'K:k:v' 'X:(?<=^ k )x:k'";
    let repo = project(&[("a.txt", "#\n#\n-- k x\n")], rules);
    let tries = repo.outside("tries");
    let test = format!("! grep -q '^-* v' a.txt || {{ cat a.txt >> {}; false; }}", tries.display());
    let ran = lint(&repo, &["--test", &test]).exits(1);
    assert_eq!(repo.read("a.txt"), " k v\n");
    assert_eq!(
        verdicts(&ran).iter().filter(|verdict| !verdict.ends_with("VERIFIED")).collect::<Vec<_>>(),
        ["a.txt:1 FALLBACK_FAIL"]
    );
    let tried = std::fs::read_to_string(tries).unwrap();
    assert!(tried.lines().all(|line| line == "#" || line.starts_with('-')), "{tried}");
}

#[test]
fn fixes_that_undo_each_other_do_not_land() {
    needs!("python3");
    let files = [("a.txt", "tick once\n"), ("b.txt", "1111\n")];
    let repo = project(&files, "A:tick:tock B:tock:tuck C:tuck:tick O:once:done N:^1:");
    let ran = lint(&repo, &[]).exits(0).says("oscillation: fixes of A, B, C undo each other in a.txt");
    assert_eq!(repo.read("a.txt") + &repo.read("b.txt"), "tock done\n\n");
    assert_eq!(verdicts(&ran)[..3], ["a.txt:1 DEFERRED", "a.txt:1 VERIFIED", "a.txt:1 VERIFIED"]);
    assert_eq!(ran.column("status").len(), 7);

    let head = repo.head();
    lint(&repo, &[]).exits(0).says("oscillation").gives(&["DEFERRED"]);
    assert_eq!(repo.head(), head);
}

#[test]
fn ten_passes_are_the_limit() {
    needs!("python3");
    let repo = project(&[("a.txt", "xxxxxxxxxxxx\n")], "A:^x:");
    let ran = lint(&repo, &[]).exits(0).says("limit of 10 passes, with 1 fix still to try");
    assert_eq!((repo.read("a.txt"), verdicts(&ran)[0].as_str()), ("xx\n".into(), "a.txt:1 DEFERRED"));

    repo.commit(&[("a.txt", "xxxxxxxxxx\n")]);
    assert!(!lint(&repo, &[]).exits(0).gives(&["VERIFIED"; 10]).stdout.contains("limit of"));
}

#[test]
fn approve_mode_asks_about_each_finding_once() {
    needs!("python3");
    let repo = project(&[("a.txt", "aa\nkeep\n")], "A:^a: K:keep:lost");
    let args = ["fix", "lint", "--mode", "approve", "--format", "json"];
    let ran = repo.run_with_input("git", &args, "f\ns\nf\nf\nf\n").exits(0);
    assert_eq!(repo.read("a.txt"), "\nkeep\n");
    assert_eq!(verdicts(&ran), ["a.txt:1 VERIFIED", "a.txt:1 VERIFIED", "a.txt:2 DEFERRED"]);
}

#[test]
fn the_fixer_is_asked_only_when_named_and_once_for_each_finding() {
    needs!("python3");
    let repo = project(&[("a.txt", "#\n#\n\ntodo\n"), ("b.txt", "todo\n")], r"'L:\A#\n:' T:todo:?");
    let calls = repo.outside("calls");
    // It mends b.txt, and changes a.txt to no avail.
    let fixer =
        format!("echo >> {calls:?}; if grep -q 'todo in a.txt'; then echo more >> a.txt; else echo done > b.txt; fi");
    repo.git(&["config", "fix.fixer", &fixer]);
    lint(&repo, &["--dry-run"]).exits(0);
    assert!(!calls.exists());
    let ran = lint(&repo, &["--fixer", &fixer]).exits(0).says("still reported after the fixer's change");
    assert_eq!(repo.read("a.txt") + &repo.read("b.txt"), "\ntodo\nmore\ndone\n");
    assert_eq!(std::fs::read_to_string(calls).unwrap().lines().count(), 2);
    assert_eq!(verdicts(&ran).iter().filter(|verdict| verdict.ends_with("DEFERRED")).count(), 1);
}

#[test]
fn uncommitted_work_is_left_alone() {
    needs!("python3");
    let repo = project(&[("a.txt", "a\n"), ("b.txt", "a\n"), (".gitignore", "made.txt\n")], "A:a:b");
    ["b.txt", "new.txt", "made.txt"].into_iter().for_each(|name| repo.write(name, "mine a\n"));
    let ran = lint(&repo, &[]).exits(0).says("b.txt has uncommitted changes").says("git does not track");
    assert_eq!(verdicts(&ran), ["a.txt:1 VERIFIED", "b.txt:1 DEFERRED"]);
    assert_eq!(["a.txt", "b.txt", "made.txt"].map(|name| repo.read(name)), ["b\n", "mine a\n", "mine a\n"]);
}

#[test]
fn a_linter_that_fails_is_an_error() {
    needs!("python3");
    let repo = project(&[("a.txt", "a\n")], "");
    for (command, said) in [
        ("echo \"boom in $PWD/a.txt\" >&2; exit 2", "boom in a.txt"),
        ("echo []; exit 1", "exit status 1, and no finding"),
        ("echo '[{\"code\":'", "unreadable output"),
        ("python3 linter.py A:a:b; kill -9 $$", "ended by a signal"),
        ("no-such-linter", "exit status 127"),
        ("echo b > a.txt; exit 126", "exit status 126"),
        ("grep -q a a.txt && python3 linter.py A:a:b", "toy failed after the fixes of pass 1"),
        ("sleep 600", "timed out"),
    ] {
        repo.git(&["config", "fix.linter.toy.command", command]);
        repo.git(&["config", "fix.testTimeout", if said == "timed out" { "1s" } else { "10m" }]);
        lint(&repo, &[]).exits(3).says(said);
        assert_eq!((repo.subjects().len(), repo.status()), (0, String::new()), "{command}");
    }
    for clean in ["true", "echo []", "echo All checks passed"] {
        repo.git(&["config", "fix.testTimeout", "10m"]);
        repo.git(&["config", "fix.linter.toy.command", clean]);
        lint(&repo, &[]).exits(0).gives(&[]);
    }
}

#[test]
fn a_command_may_edit_the_files_itself() {
    needs!("python3");
    let repo = project(&[("a.txt", "old\nx\n"), ("b.txt", "old\n"), ("c.txt", "old\n")], "X:x:y");
    // Like many fixers it leaves a file of its own, prints for people, and fails if it has changed something.
    let command = "grep -l old *.txt >found || exit 0; for f in $(cat found); do echo fixing $f; \
                   sed s/old/new/ $f >new && mv new $f; done; exit 1";
    repo.git(&["config", "fix.linter.sed.command", command]);
    let ran = lint(&repo, &["--test", "grep -q old b.txt"]).exits(1);
    assert_eq!(verdicts(&ran), ["a.txt:1 VERIFIED", "a.txt:2 VERIFIED", "b.txt:1 FALLBACK_FAIL", "c.txt:1 VERIFIED"]);
    assert_eq!(["a.txt", "b.txt", "c.txt"].map(|name| repo.read(name)), ["new\ny\n", "old\n", "new\n"]);
    assert_eq!(repo.git(&["diff", "--name-only", "main"]), "a.txt\nc.txt");
}

#[test]
fn a_finding_that_a_fix_causes_is_named_as_new() {
    needs!("python3");
    let repo = project(&[("a.txt", "#\nx\nold long\n")], r"'L:\A#\n:' X:x:long E:long:?");
    let ran = lint(&repo, &[]).exits(0).says("the fixes leave 1 new finding: a.txt:1 (E)");
    let is_new = |reason: &serde_json::Value| reason.as_str().map(|reason| reason.starts_with("new since"));
    assert_eq!(ran.column("deferred_reason").iter().filter_map(is_new).collect::<Vec<_>>(), [true, false]);
    assert_eq!(ran.json()["ready_for_pr"], false);
    assert_eq!(lint(&repo, &[]).exits(0).json()["ready_for_pr"], true);
}

#[test]
fn arguments_reach_a_command_as_they_are() {
    needs!("python3");
    let repo = project(&[("a.txt", "a\n")], "");
    lint(&repo, &["toy", "--", "A:a:$(b) 'c'"]).exits(0);
    assert_eq!(repo.read("a.txt"), "$(b) 'c'\n");
}

#[test]
fn a_choice_of_linters_that_cannot_work_is_bad_usage() {
    let repo = Repo::new(&[("README", "")]);
    lint(&repo, &[]).exits(2).says("no linter detected");
    lint(&repo, &["pylint"]).exits(2).says("fix.linter.pylint.command");
    repo.commit(&[(".gitfix", "[fix \"linter.a\"]\ncommand = true\n[fix \"linter.b\"]\ncommand = true\n")]);
    lint(&repo, &["--", "-x"]).exits(2).says("cannot go to all of a, b");

    let bin = repo.outside("bin");
    std::fs::create_dir(&bin).unwrap();
    std::os::unix::fs::symlink(which::which("git").unwrap(), bin.join("git")).unwrap();
    repo.commit(&[("ruff.toml", "")]);
    let bare = |args: &[&str]| repo.with_env("PATH", &bin).run(crate::support::BINARY, args);
    bare(&["lint", "eslint"]).exits(2).says("linter not installed: eslint");
    bare(&["lint"]).exits(0).says("the project uses ruff, which is not installed");
}

#[test]
fn a_finding_that_is_skipped_by_its_id_stays_skipped_when_it_moves() {
    needs!("python3");
    let repo = project(&[("a.txt", "#\n#\nk\nk\n")], r"'L:\A#\n:' K:k:v");
    let ran = lint(&repo, &["--dry-run"]).exits(0);
    let id = ran.column("finding_id")[ran.column("line").iter().position(|line| line == 3).unwrap()].clone();
    let ran = lint(&repo, &["--skip", id.as_str().unwrap()]).exits(0).says("left out by --skip");
    assert_eq!((repo.read("a.txt"), ran.column("status").len()), ("k\nv\n".into(), 4));
}

#[test]
fn a_suite_that_also_lints_gets_a_hint() {
    needs!("python3");
    let repo = project(&[("a.txt", "aa\n")], "A:^a:");
    lint(&repo, &["--test", "python3 linter.py A:^a:"]).exits(3).says("if the suite also runs the linter");
}
