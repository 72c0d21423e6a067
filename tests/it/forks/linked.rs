//! Commands in linked worktrees are guarded, and `recover` settles whatever a killed run has left.

use super::*;

const POP: &str = "git stash -q; git stash pop -q; git checkout -q .; git tag -d v1";

fn unsettled(repo: &Repo) -> Vec<String> {
    let report = repo.fix(&["doctor", "--format=json"]).json();
    report["unsettled"].as_array().unwrap().iter().map(|entry| entry["what"].as_str().unwrap().to_owned()).collect()
}

/// The command for a fix cycle in `../build`, with a fixer that runs `script`.
fn cycle(repo: &Repo, script: &str) -> String {
    repo.sh("git worktree add -qb task ../build; git -C ../build commit -q --allow-empty -m built").exits(0);
    let cycle = json!({"task_id": "T", "gate": "REJECTED", "round": 1, "test_output": "red"});
    repo.write("../findings", format!(r#"{{"cycle": {cycle}, "findings": {}}}"#, prose()));
    let fixer = fixer(repo, script);
    format!("echo $$ >~/run; exec git-fix apply ../findings --worktree ../build --test \"{SUITE}\" --fixer {fixer}")
}

fn has_stash_and_tag(repo: &Repo) -> bool {
    repo.git(&["stash", "list"]).contains("precious") && repo.git(&["tag", "-l", "v1"]) == "v1"
}

#[test]
fn a_fix_cycle_puts_back_what_is_lost_and_names_what_has_changed() {
    let repo = lived_in();
    repo.git(&["branch", "spare"]);
    let command = cycle(&repo, &format!("{POP}; git tag mine; git branch -D spare; git config a.b c"));
    repo.sh("chmod 600 ../build/a.txt").exits(0);
    let ran = repo.sh(&command).exits(0).says("is put back: On work: precious");
    ran.says("tags appeared during the run: mine").says("branch spare was deleted").says("configuration changed");
    assert!(has_stash_and_tag(&repo));
    assert_eq!(repo.sh("stat -c %a ../build/a.txt").stdout, "600\n");
}

#[test]
fn that_holds_after_ctrl_c_and_after_a_kill() {
    for (signal, left) in [("INT", &[][..]), ("KILL", &["fix_cycle", "guard"])] {
        let repo = lived_in();
        repo.sh(&cycle(&repo, &format!("{POP}; kill -{signal} $(cat ~/run); sleep 60"))).exits(-1);
        assert_eq!(unsettled(&repo), left);
        repo.at("../build").fix(&["recover"]).exits(0);
        assert!(has_stash_and_tag(&repo) && unsettled(&repo).is_empty(), "{signal}");
    }
}

#[test]
fn the_setup_of_a_named_fork_is_guarded() {
    let repo = lived_in();
    repo.git(&["config", "fix.setup", POP]);
    repo.fix(&["fork", "one"]).exits(0).says("is put back");
    assert!(has_stash_and_tag(&repo));
}

#[test]
fn recover_gives_back_what_a_killed_plan_had_stashed() {
    // Just after the stash, and with the stash made but the files only partly put back.
    for then in [":", "echo new >untracked; : >b.txt; : >.git/index.lock"] {
        let repo = Repo::new(&[("a.txt", "old\n1\n2\n3\n4\n"), ("b.txt", "old\n")]);
        let item = "# M1 — mend\n\n**File(s):** a.txt\n\n## How\n**Before**:\n\n```\nold\n```\n\n**After:**\n\n```\nnew\n```\n";
        repo.write("docs/combs/plans/one/M1-mend.md", item);
        repo.sh("echo mine >>a.txt; echo staged >b.txt; git add b.txt docs; echo new >untracked; chmod 600 b.txt")
            .exits(0);
        let work =
            || repo.sh("git status --porcelain; git diff; git diff --cached; git stash list; stat -c %a b.txt").stdout;
        let before = work();
        let kill = format!("case \"$*\" in *'stash push'*) $git \"$@\"; {then}; kill -9 $PPID; exit; esac");
        with_git_wrapper(&repo, &kill).run("git-fix", &["plan", "--dirty=stash"]).exits(-1);
        assert_eq!(unsettled(&repo), ["stash"]);
        if repo.has(".git/index.lock") {
            repo.fix(&["log"]).says("`git fix recover` puts them back");
            assert!(repo.has(".git/index.lock"));
        }
        repo.sh("git repack -adq; git prune").exits(0);
        repo.fix(&["recover"]).exits(0).says("restored the changes");
        assert_eq!((work(), unsettled(&repo)), (before, vec![]));
    }
}
