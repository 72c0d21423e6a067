//! What commands see of the repository in a fork, and that nothing they do with git leaves it.

use super::*;

const MEDDLE: &str = "git stash -q; git stash pop -q; git stash clear; git tag -d v1; git tag mine
    git config user.name Other; git remote remove origin; git branch extra; git branch -f main HEAD; git gc -q --prune=now";

#[test]
fn a_suite_cannot_reach_the_users_refs_stash_or_configuration() {
    let repo = lived_in();
    let before = shared_state(&repo);
    let suite = format!("{SUITE} || exit; {MEDDLE}; git checkout -q main");
    repo.apply(mend(), &["--test", &suite]).exits(0).gives(&[OK]);
    assert_eq!(shared_state(&repo), before);
    repo.git(&["checkout", "-q", "main"]);
}

#[test]
fn nor_can_a_linter_a_fixer_or_a_setup_command() {
    let repo = lived_in();
    repo.write("../findings", mend());
    let linter = format!("({MEDDLE}) >&2; if grep -q old a.txt; then cat ~/../findings; fi");
    repo.git(&["config", "fix.linter.mine.command", &linter]);
    repo.git(&["config", "fix.setup", "git tag -f prepared"]);
    let before = shared_state(&repo);
    repo.fix(&["lint", "mine", "--format=json"]).exits(0).gives(&[OK]);
    repo.fix(&["undo"]).exits(0);
    repo.apply(prose(), &["--fixer", &fixer(&repo, MEDDLE)]).exits(0).gives(&[OK]);
    assert_eq!(shared_state(&repo), before);
}

#[test]
fn nor_can_a_hook() {
    for hook in ["pre-commit", "prepare-commit-msg", "commit-msg"] {
        let repo = lived_in();
        repo.script(format!(".git/hooks/{hook}"), &format!("{MEDDLE}; true"));
        let before = shared_state(&repo);
        repo.apply(mend(), &[]).exits(0).gives(&[OK]);
        assert_eq!(shared_state(&repo), before, "{hook}");
    }
}

#[test]
fn ctrl_c_after_a_fixers_pop_leaves_the_stash() {
    let repo = lived_in();
    let before = shared_state(&repo);
    repo.write("../findings", prose());
    let fixer = fixer(&repo, "git stash; git stash pop; kill -INT $(cat ~/run); sleep 60");
    repo.sh(&format!("echo $$ >~/run; exec git-fix apply ../findings --fixer {fixer}"));
    assert_eq!((shared_state(&repo), repo.subjects()), (before, vec![]));
}

#[test]
fn a_suite_sees_what_it_would_in_the_checkout() {
    let repo = lived_in();
    let conditional = "[includeIf \"gitdir:**/repo/.git\"]\npath = conditional\n[only]\nlater = global\n";
    repo.write("../home/conditional", "[only]\nhere = yes\nlater = included\n");
    repo.write("../home/.gitconfig", repo.read("../home/.gitconfig") + conditional);
    repo.git(&["config", "odd.a \"b\".c.key", " x\\y \"z\" #;\n\tend "]);
    repo.sh("echo '[odd] bare' >>.git/config; echo '*.mine' >>.git/info/exclude; git notes add -m noted main").exits(0);
    let questions = "git describe --abbrev=0; git symbolic-ref HEAD; git rev-parse origin/main origin/HEAD main
        git log --format='%s %N' main; git config only.here; git config only.later; git config --local remote.origin.url
        git config --get-regexp '^odd'; git check-ignore a.mine; git status --porcelain; git config user.name";
    repo.write("../home/wanted", repo.sh(questions).exits(0).stdout);
    try_with(&repo, &format!("({questions}) | diff ~/wanted - && {SUITE}")).exits(0).gives(&[OK]);
}

#[test]
fn one_trial_sees_nothing_of_the_last() {
    let repo = project();
    let suite = format!(
        "git tag once && ! git config suite.ran && git config suite.ran yes && test -e b.txt && {SUITE} &&
        git sparse-checkout set --no-cone /a.txt && : >\"$(git rev-parse --git-path index.lock)\""
    );
    for _ in 0..2 {
        try_with(&repo, &suite).exits(0).gives(&[OK]);
    }
}

#[test]
fn a_file_that_a_suite_hides_from_git_is_put_back_for_the_next_run() {
    for flag in ["--skip-worktree", "--assume-unchanged"] {
        let repo = project();
        let suite = format!("! grep -q spoilt b.txt && git update-index {flag} b.txt && echo spoilt >b.txt && {SUITE}");
        try_with(&repo, &suite).exits(0).gives(&[OK]);
    }
}

#[test]
fn attributes_that_a_suite_leaves_do_not_convert_the_files_of_the_next_run() {
    for name in [".gitattributes", "d/.gitattributes"] {
        let repo = Repo::new(&[("d/a.txt", "old\n")]);
        let suite = format!("echo '*.txt text eol=crlf' >{name}; grep -qxE 'old|new' d/a.txt");
        repo.apply(list(&[swap("d/a.txt", "old", "new")]), &["--test", &suite]).exits(0).gives(&[OK]);
    }
}

#[test]
fn a_link_into_the_checkout_leads_into_the_fork() {
    let repo = project();
    let links = "ln -s repo ../alias; ln -s \"$PWD/a.txt\" absolute; ln -s \"$PWD\" top; ln -s ../repo/a.txt around
        ln -s \"${PWD%/*}/alias/a.txt\" aliased";
    repo.sh(links).exits(0);
    repo.commit(&[]);
    repo.write("b.txt", "mine\n");
    for link in ["absolute", "top/a.txt", "around", "aliased"] {
        let suite = format!("git diff --exit-code && git reset -q --hard && echo x >top/b.txt && grep -qx old {link}");
        try_with(&repo, &suite).exits(1).gives(&["FALLBACK_FAIL"]);
    }
    repo.apply(prose(), &["--fixer", &fixer(&repo, "echo x >absolute")]).exits(0).gives(&[OK]);
    assert_eq!([repo.read("b.txt"), repo.git(&["diff", "--name-only", "HEAD~", "HEAD"])], ["mine\n", "a.txt"]);
}

#[test]
fn tests_keep_the_variables_that_the_user_names_and_fixers_do_not() {
    let repo = project().with_env("GITHUB_TOKEN", "secret").with_env("GH_TOKEN", "other");
    let suite = format!("test \"$GITHUB_TOKEN\" = secret && test -z \"$GH_TOKEN\" && {SUITE}");
    repo.commit(&[(".gitfix", "[fix]\nkeepEnv = GITHUB_TOKEN\n")]);
    try_with(&repo, &suite).exits(3).says(".gitfix cannot set fix.keepEnv");
    repo.git(&["config", "fix.keepEnv", "GITHUB_TOKEN"]);
    let fixer = fixer(&repo, "echo ${GITHUB_TOKEN-unset} >~/seen");
    repo.apply(prose(), &["--test", &suite, "--fixer", &fixer]).exits(0).gives(&[OK]);
    assert_eq!(repo.read("../home/seen"), "unset\n");
    repo.git(&["config", "fix.keepEnv", "GIT_DIR"]);
    try_with(&repo, "true").exits(2).says("bad fix.keepEnv");
}
