//! Trial objects stay out of the user's store, and what lands is whole whenever that is pruned.

use super::*;

#[test]
fn pruning_during_the_tests_leaves_a_whole_history() {
    for prune in ["gc -q --prune=now", "repack -adq"] {
        let names = ["a.txt", "d/b.txt", "d/e/c.txt"];
        let repo = Repo::new(&names.map(|name| (name, "one\n\n\ntwo\n")));
        let fixes: Vec<_> = names.iter().flat_map(|name| [swap(name, "one", "1"), swap(name, "two", "2")]).collect();
        // The second time, unreferenced copies of the same objects are in the store already.
        for _ in 0..2 {
            let suite = format!("git -C '{}' {prune}", repo.dir.display());
            repo.apply(list(&fixes), &["--test", &suite, "--no-cache"]).exits(0).gives(&[OK; 6]);
            repo.sh("git log -p; git fsck --full; rm -rf ../o; git init -q --bare ../o; git push -q ../o work")
                .exits(0);
            repo.sh("git fix undo; git reflog expire --expire=now --all").exits(0);
        }
    }
}

#[test]
fn a_run_that_lands_nothing_adds_no_object() {
    let repo = project();
    let objects = || repo.sh("find .git/objects .git/fix/trials -type f | sort").stdout;
    let before = objects();
    try_with(&repo, SUITE).exits(0);
    repo.apply(prose(), &["--dry-run", "--fixer", &fixer(&repo, "echo 1 >a.txt; git commit -qam mine")]).exits(0);
    repo.apply(mend(), &["--test", "grep old a.txt"]).exits(1);
    assert_eq!(objects(), before);
}

#[test]
fn the_branch_does_not_move_to_commits_that_lack_an_object() {
    let repo = project();
    repo.write("../findings", list(&[swap("a.txt", "old", "new"), swap("b.txt", "old", "new")]));
    // Unpacks what the landing has stored, and loses the tree of its first commit.
    let lose = r#"case "$*" in *'rev-list --objects'*)
        mv .git/objects/pack ../pack; cat ../pack/*.pack | $git unpack-objects -q
        for word; do case $word in [0-9a-f]*[0-9a-f]) tip=$word; esac; done
        rm -f .git/objects/$($git rev-parse $tip~^{tree} | sed 's|..|&/|');; esac"#;
    let ran = with_git_wrapper(&repo, lose).run("git-fix", &["apply", "../findings"]);
    ran.exits(3).says("lacks objects that the new commits need");
    assert_eq!((repo.subjects(), repo.status()), (vec![], String::new()));
}

/// Git writes no object that the user's store has, even if nothing refers to that copy.
#[test]
fn a_run_does_not_rely_on_unreferenced_copies_of_its_objects() {
    let prune = "env -i HOME=\"$HOME\" $git -C ~/../repo prune";
    let before_first = |call: &str| format!("case \"$*\" in *{call}*) ! mkdir ~/pruned 2>/dev/null || {prune};; esac");
    let prune_moments = [before_first("write-tree"), before_first("pack-objects"), before_first("from-the-suite")];
    for way in ["--staged", "--no-commit", "--fixer"] {
        for moment in &prune_moments {
            let repo = Repo::new(&[("a.txt", "old\n"), ("d/b.txt", "old\n")]);
            repo.sh("echo staged >d/b.txt; git add d; echo untracked >d/c.txt").exits(0);
            // The work as it is staged, as it is on disk, and what the fixer makes.
            let copies = "export GIT_INDEX_FILE=~/index; cp .git/index ~/index; git write-tree; git add -A
                git write-tree; git read-tree HEAD
                git update-index --cacheinfo 100644,$(echo new | git hash-object -w --stdin),a.txt; git write-tree";
            repo.sh(copies).exits(0);
            let fixer = fixer(&repo, ":");
            let (findings, way) = if way == "--fixer" { (prose(), vec![way, &fixer]) } else { (mend(), vec![way]) };
            let suite = format!("git -c from-the-suite.x=1 version; {SUITE}");
            repo.write("../findings", findings);
            let args = [&["apply", "../findings", "--test", &suite], &way[..]].concat();
            with_git_wrapper(&repo, moment).run("git-fix", &args).exits(0).says(OK);
            assert!(repo.has("../home/pruned") && repo.read("a.txt") == "new\n", "{way:?}: {moment}");
            repo.sh("git fsck --full; git fix undo").exits(0);
        }
    }
}
