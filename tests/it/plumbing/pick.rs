use super::{fix_in, fork, project, suite_runs};

#[test]
fn three_parallel_fixes_get_the_same_ids_in_any_order() {
    let repo = project();
    let script = r##"
        for pair in x:c y:a z:b; do (
            cd "$(git fix fork ${pair%:*})" && file=${pair#*:}.sh && echo "# fixed" >>$file &&
                git fix commit --finding $file:1 --summary "mend $file" $file
        ) & done
        wait"##;
    repo.sh(script).exits(0);
    let start = repo.head();
    let heads = [["x", "y", "z"], ["z", "y", "x"], ["y", "x", "z"]].map(|order| {
        repo.fix(&[&["pick", "--format", "json"], &order[..]].concat()).exits(0).gives(&["VERIFIED"; 3]);
        assert_eq!(repo.subjects(), ["fix(a): mend a.sh", "fix(b): mend b.sh", "fix(c): mend c.sh"]);
        let head = repo.head();
        repo.fix(&["undo"]).exits(0);
        assert_eq!((repo.head(), repo.status()), (start.clone(), String::new()));
        head
    });
    assert!(heads.iter().all(|head| *head == heads[0]));
    assert_eq!(suite_runs(&repo), 3, "the base, the commits, and the evidence");
}

#[test]
fn a_fork_keeps_its_sequence_and_its_authors() {
    let repo = project();
    let (one, two) = (fork(&repo, "one").with_env("GIT_AUTHOR_NAME", "Agent"), fork(&repo, "two"));
    fix_in(&one, "c.sh", "c=2\n");
    fix_in(&one, "a.sh", "a=2\n");
    fix_in(&two, "b.sh", "b=2\n");
    let sources = ["pick", "--format", "json", &two.head(), &one.head(), one.dir.to_str().unwrap()];
    repo.fix(&sources).exits(0);
    assert_eq!(
        repo.git(&["log", "--reverse", "--format=%an %s", "main.."]),
        "Agent fix(c): c=2\nAgent fix(a): a=2\nTest fix(b): b=2"
    );
    fix_in(&one, "a.sh", "a=3\n");
    repo.fix(&["pick", "one", "--format", "json"]).exits(0).gives(&["STALE", "STALE", "VERIFIED"]);
}

#[test]
fn all_land_or_none() {
    let repo = project();
    for (name, file, content) in [("good", "b.sh", "b=2\n"), ("rival", "b.sh", "b=3\n"), ("red", "c.sh", "c=bad\n")] {
        fix_in(&fork(&repo, name), file, content);
    }
    fork(&repo, "broken").commit(&[("c.sh", "if\n")]);
    let start = repo.head();
    repo.fix(&["pick", "good", "rival"]).exits(3).says("conflict in b.sh");
    repo.fix(&["pick", "good", "red"]).exits(3).says("tests red after fix, see ");
    repo.fix(&["pick", "good", "broken"]).exits(3).says("SYNTAX_FAIL");
    repo.fix(&["pick", "good", "nothing"]).exits(2).says("neither a fork nor a commit");
    repo.fix(&["pick", "good", "--dry-run"]).exits(0).says("+b=2");
    repo.write("b.sh", "mine\n");
    repo.fix(&["pick", "good"]).exits(3).says("b.sh");
    assert_eq!((repo.head(), repo.status().as_str(), repo.read("b.sh").as_str()), (start, " M b.sh", "mine\n"));
}

#[test]
fn ignored_files_outlive_a_directory_that_becomes_a_file_or_a_link() {
    let repo = project();
    repo.commit(&[(".gitignore", "*.db\n"), ("conf/a", "a\n"), ("other/a", "a\n"), ("tool", "t\n")]);
    let swap = "git rm -rq conf tool; ln -s other conf; mkdir tool; echo t >tool/main; git add .; git commit -qm swap";
    fork(&repo, "x").sh(swap).exits(0);
    let start = repo.head();
    for (command, file) in [(&["pick", "x"][..], "conf/my.db"), (&["undo"], "tool/my.db")] {
        repo.write(file, "mine");
        repo.fix(command).exits(3).says(&format!("uncommitted work in {file} would be lost"));
        repo.run("rm", &[file]).exits(0);
        repo.fix(command).exits(0);
    }
    assert_eq!((repo.head(), repo.status()), (start, String::new()));
}

#[test]
fn a_pick_that_was_reverted_is_made_again() {
    let repo = project();
    fix_in(&fork(&repo, "x"), "a.sh", "a=2\n");
    repo.sh("git commit -q --allow-empty -m later; git fix pick x; git revert --no-edit HEAD").exits(0);
    repo.fix(&["pick", "x"]).exits(0);
    assert_eq!(repo.read("a.sh"), "a=2\n");
}
