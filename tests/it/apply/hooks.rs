//! The user's own commit hooks.

use super::*;
use crate::support::needs;

#[test]
fn pre_commit_runs_once_and_commit_msg_on_each_message_and_no_other() {
    for dir in [".git/hooks", ".hooks"] {
        let repo = abc();
        if dir == ".hooks" {
            repo.git(&["config", "core.hooksPath", dir]);
            repo.script(".git/hooks/pre-commit", "exit 1");
        }
        repo.script(format!("{dir}/pre-commit"), "echo $(git diff --cached --name-only) $(cat a.txt) >>~/calls");
        repo.script(format!("{dir}/commit-msg"), "head -1 \"$1\" >>~/calls; echo 'Change-Id: 1' >>\"$1\"");
        for other in ["post-checkout", "post-merge", "post-index-change", "post-rewrite"] {
            repo.script(format!("{dir}/{other}"), &format!("echo {other} >>~/calls"));
        }
        repo.apply(list(&[good("a"), good("b")]), &["--test", SUITE]).exits(0);
        assert_eq!(repo.read("../home/calls"), "fix(a): change old\nfix(b): change old\na.txt b.txt new\n");
        assert!(repo.git(&["log", "-1", "--format=%B"]).ends_with("Change-Id: 1"));
    }
}

#[test]
fn a_rejection_halts_and_no_verify_skips_the_hook() {
    for hook in ["pre-commit", "commit-msg"] {
        let repo = abc();
        repo.script(format!(".git/hooks/{hook}"), "echo not today >&2; exit 1");
        let ran = halts(&repo, &all_good(), &[], &format!("{hook} hook rejected"));
        assert!(ran.stderr.contains("not today"), "{}", ran.stderr);
        repo.apply(all_good(), &["--no-verify"]).exits(0).gives(&[OK; 3]);
    }
}

#[test]
fn what_a_hook_rewrites_does_not_land_untested() {
    let repo = abc();
    repo.script(".git/hooks/pre-commit", "echo bad >a.txt; git add a.txt");
    repo.apply(all_good(), &[]).exits(0).says("hook changed a.txt");
    assert_eq!((repo.read("a.txt"), repo.status()), ("new\n".into(), String::new()));
}

#[test]
fn the_pre_commit_framework_sees_the_change() {
    needs!("pre-commit");
    let repo = abc();
    let config = "repos:\n- repo: local\n  hooks:\n  - {id: word, name: word, language: pygrep, entry: bad}\n";
    repo.commit(&[(".pre-commit-config.yaml", config)]);
    repo.run("pre-commit", &["install"]).exits(0);
    halts(&repo, &list(&[bad("a")]), &[], "pre-commit hook rejected").says("a.txt:1:bad");
    repo.apply(all_good(), &[]).exits(0);
}
