//! The user's hooks in forks, and hooks that git's configuration defines.

use super::*;

#[test]
fn a_hook_sees_the_name_of_the_branch_that_gets_the_commits() {
    let repo = project();
    for hook in ["pre-commit", "commit-msg"] {
        repo.script(format!(".git/hooks/{hook}"), "git symbolic-ref --short HEAD >>~/seen");
    }
    repo.apply(mend(), &[]).exits(0);
    repo.git(&["switch", "-q", "main"]);
    repo.apply(mend(), &["--branch", "topic/fixes"]).exits(0);
    assert_eq!(repo.sh("uniq ~/seen").stdout, "work\ntopic/fixes\n");
}

#[test]
fn hooks_in_the_configuration_are_treated_as_hook_files_are() {
    let repo = project().with_env("GH_TOKEN", "secret");
    if !repo.run("git", &["hook", "-h"]).says("usage").stdout.contains("git hook list") {
        return crate::support::skip("hooks in the configuration need git 2.54");
    }
    for event in ["post-checkout", "reference-transaction", "post-index-change", "post-commit"] {
        repo.git(&["config", "--add", "hook.a=spy.event", event]);
    }
    repo.git(&["config", "hook.a=spy.command", "echo >>~/fired"]);
    repo.git(&["config", "hook.gate.event", "pre-commit"]);
    repo.git(&["config", "hook.gate.command", "echo \"no, with token ${GH_TOKEN-unset}\"; false"]);
    repo.apply(mend(), &["--test", SUITE]).exits(3).says("no, with token unset");
    repo.git(&["config", "hook.gate.enabled", "false"]);
    repo.apply(mend(), &["--test", SUITE]).exits(0).gives(&[OK]);
    repo.sh("git fix undo; git fix fork one; git fix fork --prune").exits(0);
    assert!(!repo.has("../home/fired"));
}

#[test]
fn the_users_hook_is_in_force_wherever_an_install_is_killed() {
    needs!("strace");
    for rename in 1..=2 {
        let repo = project();
        repo.script(".git/hooks/pre-commit", "echo mine refuses; exit 1");
        let inject = format!("inject=/^rename:signal=KILL:when={rename}");
        repo.run("strace", &["-o", "../trace", "-e", &inject, "git-fix", "hooks", "install", "pre-commit"]);
        assert!(repo.read("../trace").contains("killed by SIGKILL"));
        for _ in ["as the kill left it", "installed"] {
            repo.run("git", &["commit", "--allow-empty", "-m", "x"]).exits(1).says("mine refuses");
            repo.fix(&["hooks", "install", "pre-commit"]).exits(0);
        }
    }
}
