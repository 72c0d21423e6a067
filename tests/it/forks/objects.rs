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
