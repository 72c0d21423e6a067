//! `--test-on-ci`, on a real Gitea with a runner that tests each pushed commit and posts its status.

use std::collections::HashSet;
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};

use crate::review::forges::{Gitea, OWNER, REVIEWER, STRANGER, Server, Site};
use crate::support::{BINARY, Ran, Repo, list, swap, wait_until};

const ON_CI: [&str; 3] = ["--test-on-ci", "--mode=auto", "--i-understand-the-risk"];
/// Each script is a check. The local suite always fails, so that no pass can come from it.
const PROJECT: [(&str, &str); 5] = [
    ("a.txt", "one\ntwo\nthree\n"),
    ("b.txt", "four\n"),
    ("ci/lint", "! grep -q untidy *.txt\n"),
    ("ci/unit", "! grep -q broken *.txt\n"),
    (".gitfix", "[fix]\ntest = false\nchecksGrace = 10ms\n"),
];

fn trial_branches(repo: &Repo) -> Vec<String> {
    let listed = repo.git(&["ls-remote", "origin", "refs/heads/git-fix-trial/*"]);
    listed.lines().map(|line| line.split('\t').next().unwrap().to_owned()).collect()
}

/// Runs `work` beside a runner with a clone of its own. Returns the commits that it was given.
fn with_runner(site: &Site<Gitea>, work: impl FnOnce() + Send) -> Vec<String> {
    let clone = site.repo.at(site.repo.outside("runner"));
    if !clone.dir.exists() {
        site.repo.git(&["clone", "-q", &site.repo.git(&["remote", "get-url", "origin"]), clone.dir.to_str().unwrap()]);
    }
    let (mut seen, mut tested) = (HashSet::new(), Vec::new());
    let post = |commit: &str, check: &str, state: &str| {
        let status = json!({"context": check, "state": state, "description": format!("the runner says {state}")});
        site.forge.call(OWNER, "POST", &format!("statuses/{commit}"), status);
    };
    std::thread::scope(|scope| {
        let worker = scope.spawn(work);
        while !worker.is_finished() {
            std::thread::sleep(Duration::from_millis(100));
            let mut commits = trial_branches(&clone);
            commits.retain(|commit| seen.insert(commit.clone()));
            if commits.is_empty() {
                continue;
            }
            clone.git(&["fetch", "-q", "origin"]);
            for commit in &commits {
                clone.git(&["switch", "-q", "--detach", commit]);
                let checks = clone.git(&["ls-files", "ci"]);
                checks.lines().for_each(|check| post(commit, check, "pending"));
                for check in checks.lines() {
                    post(commit, check, if clone.run("sh", &[check]).code == 0 { "success" } else { "failure" });
                }
            }
            tested.extend(commits);
        }
    });
    tested
}

fn good() -> String {
    list(&[swap("a.txt", "one", "uno")])
}

/// The numbers in the report's note, "N trials in M rounds on the CI of origin".
fn trials_and_rounds(ran: &Ran) -> Vec<usize> {
    let report = ran.json();
    let mut notes = report["notes"].as_array().unwrap().iter().filter_map(Value::as_str);
    let note = notes.find(|note| note.ends_with("on the CI of origin")).unwrap();
    note.split(' ').filter_map(|word| word.parse().ok()).collect()
}

#[test]
fn three_bad_fixes_among_a_thousand_take_at_most_15_rounds_and_no_branch_stays() {
    let lines: String = (1..=10).map(|line| format!("line {line};\n")).collect();
    let names: Vec<String> = (0..100).map(|file| format!("m{file:02}.txt")).collect();
    let files = names.iter().map(|name| (name.as_str(), lines.as_str()));
    let Some(site) = Site::gitea(&files.chain(PROJECT).collect::<Vec<_>>()) else { return };
    let repo = &site.repo;
    let fix = |at: usize| {
        let new = match at {
            135 | 861 => "broken",
            507 => "untidy",
            _ => "better",
        };
        swap(&names[at / 10], &format!("line {};", at % 10 + 1), new)
    };
    let fixes: Vec<Value> = (0..1000).map(fix).collect();
    repo.commit(&[("private.txt", "not pushed yet\n")]);

    let tested = with_runner(&site, || {
        let ran = repo.apply(list(&fixes), &ON_CI).exits(1).says("that also publishes 1 unpushed commit");
        let report = ran.json();
        let findings = report["findings"].as_array().unwrap();
        let (passed, failed): (Vec<&Value>, Vec<&Value>) = findings.iter().partition(|it| it["status"] == "VERIFIED");
        assert!(passed.len() == 997 && passed.iter().all(|it| it["tier_reached"] == 3 && it["exercised"] == "unknown"));
        let blamed = Value::from_iter(failed.iter().map(|it| json!([it["file"], it["failed_tests"]])));
        assert_eq!(blamed, json!([["m13.txt", ["ci/unit"]], ["m50.txt", ["ci/lint"]], ["m86.txt", ["ci/unit"]]]));
        let counts = trials_and_rounds(&ran);
        // The benchmark reads this line.
        println!("trials and rounds: {counts:?}");
        assert!(report["tests_status"] == "green" && counts[1] <= 15, "{counts:?}");
    });
    // What has landed is a tree that the runner was given.
    let trees: Vec<String> = tested.iter().map(|it| repo.git(&["rev-parse", &format!("{it}^{{tree}}")])).collect();
    assert!(trees.contains(&repo.git(&["rev-parse", "HEAD^{tree}"])));
    assert_eq!(repo.git(&["ls-remote", "--heads", "origin"]).lines().count(), 1);
    assert!(!repo.git(&["for-each-ref"]).contains("git-fix-trial"));
    assert_eq!(repo.read(".claude/auto-mode.log").matches("  trial  ").count(), trees.len());
}

#[test]
fn a_green_ci_is_one_round_and_a_check_that_no_longer_runs_is_no_pass() {
    let Some(site) = Site::gitea(&PROJECT) else { return };
    let repo = &site.repo;
    let tested = with_runner(&site, || {
        let flags = [&["fix", "apply"], &ON_CI[..]].concat();
        let ran = repo.run_with_input("git", &flags, good()).exits(0);
        ran.says("VERIFIED (suite passes)").says("2 trials in 1 round");
    });
    assert_eq!(tested.len(), 2);

    let removal = "diff --git a/ci/unit b/ci/unit\ndeleted file mode 100644\n--- a/ci/unit\n+++ /dev/null\n\
                   @@ -1 +0,0 @@\n-! grep -q broken *.txt\n";
    with_runner(&site, || {
        drop(repo.apply(removal, &ON_CI).exits(1).gives(&["FALLBACK_FAIL"]).says("did not run with them"))
    });
    assert!(repo.has("ci/unit"));
}

#[test]
fn an_interrupted_search_does_not_push_its_finished_trials_again() {
    let Some(site) = Site::gitea(&PROJECT) else { return };
    let repo = &site.repo;
    let input = repo.outside("fixes.json");
    let fixes = [swap("a.txt", "one", "uno"), swap("a.txt", "three", "broken"), swap("b.txt", "four", "cuatro")];
    repo.write(&input, list(&fixes));
    let arguments = [&["apply", input.to_str().unwrap(), "--jobs=1"], &ON_CI[..]].concat();
    with_runner(&site, || {
        let mut child = repo.command(BINARY, &arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        wait_until("the search has begun", || {
            repo.has(".claude/auto-mode.log") && repo.read(".claude/auto-mode.log").matches("  trial  ").count() > 2
        });
        repo.run("kill", &["-s", "INT", &child.id().to_string()]).exits(0);
        assert!(!child.wait().unwrap().success());
    });
    let base = repo.git(&["rev-parse", "HEAD^{tree}"]);
    let tested = with_runner(&site, || drop(repo.fix(&arguments).exits(1).says("FALLBACK_FAIL")));
    let clone = repo.at(repo.outside("runner"));
    let pushed: Vec<String> =
        tested.iter().map(|commit| clone.git(&["rev-parse", &format!("{commit}^{{tree}}")])).collect();
    assert!(!pushed.is_empty() && !pushed.contains(&base), "{pushed:?}");
    assert_eq!((repo.read("a.txt"), repo.read("b.txt")), ("uno\ntwo\nthree\n".into(), "cuatro\n".into()));
}

#[test]
fn a_red_base_halts_unless_its_failures_are_allowed() {
    let Some(site) = Site::gitea(&PROJECT) else { return };
    let repo = &site.repo;
    let start = repo.commit(&[("b.txt", "untidy\n")]);
    with_runner(&site, || {
        repo.apply(good(), &ON_CI).exits(3).says("FAILED ci/lint").says("mend the failing checks");
        assert_eq!(repo.head(), start);
        let ran = repo.apply(good(), &[&ON_CI[..], &["--allow-red-base"]].concat()).exits(0).gives(&["VERIFIED"]);
        assert_eq!(ran.json()["tests_status"], "no_new_failures");
    });
}

#[test]
fn no_check_at_all_is_no_pass() {
    let Some(site) = Site::gitea(&PROJECT) else { return };
    let (repo, start) = (&site.repo, site.repo.head());
    repo.git(&["config", "fix.checksTimeout", "1"]);
    repo.apply(good(), &ON_CI).exits(3).says("no check ran").says("git-fix-trial/**");
    assert_eq!((repo.head(), trial_branches(repo)), (start, vec![]));
}

#[test]
fn nothing_is_pushed_without_consent() {
    let Some(site) = Site::gitea(&PROJECT) else { return };
    let repo = &site.repo;
    repo.sh("echo new >c.txt; git add c.txt; git commit -qm 'my private work'").exits(0);
    let refused = |flags: &[&str]| repo.run_with_input("git", &[&["fix", "apply"], flags].concat(), good()).exits(3);
    refused(&["--test-on-ci", "--yes"]).says("--yes is no consent").says("my private work");
    refused(&ON_CI[..2]).says("--i-understand-the-risk");
    refused(&[&ON_CI[..], &["--dry-run"]].concat()).says("a dry run may not");
    repo.write("untracked.txt", "private\n");
    refused(&[&ON_CI[..], &["--no-commit"]].concat()).says("does not publish uncommitted work");
    repo.write("b.txt", "unsaved\n");
    refused(&ON_CI).says("refuses uncommitted work: b.txt");

    repo.commit(&[(".gitfix", "[fix]\ntest = false\ntestOnCi = true\n")]);
    repo.apply(good(), &ON_CI[1..]).exits(3).says("red");
    assert!(!repo.read(".git/fix/audit.jsonl").contains(r#""trial""#) && !repo.has(".git/fix/ci-branches"));
}

#[test]
fn on_a_terminal_it_asks_first_and_takes_no_strangers_edit() {
    crate::support::needs!("tmux");
    let Some(site) = Site::gitea(&PROJECT) else { return };
    let repo = &site.repo;
    site.push(&[("c.txt", "five\nsix\n")]);
    let pull = site.forge.open_pull("work", false);
    site.remark(pull, REVIEWER, "c.txt", 1, "```suggestion\ncinq\n```");
    site.remark(pull, STRANGER, "c.txt", 2, "```suggestion\nzebra\n```");
    repo.write(repo.outside("all.yaml"), repo.fix(&["review", "--export"]).exits(0).stdout);
    let list = repo.outside("all.yaml");
    repo.fix(&["apply", "--test-on-ci", list.to_str().unwrap()]).exits(3).says("does not run the edit of c.txt:2");

    let terminal = crate::drive::Terminal(repo.with_env("SHELL", "/bin/sh"));
    let (command, question) = ("git fix review --test-on-ci --yes", "test on the CI of origin");
    assert!(terminal.run("a", command, &[(question, "n")]).ends_with("exit 3"));
    let tested = with_runner(&site, || {
        let screen = terminal.run("b", command, &[(question, "y")]);
        assert!(screen.contains("stranger has no write access") && screen.ends_with("exit 0"), "{screen}");
    });
    assert_eq!(repo.read("c.txt"), "cinq\nsix\n");
    assert!(tested.iter().all(|commit| !repo.git(&["show", &format!("{commit}:c.txt")]).contains("zebra")));
}

#[test]
fn the_branches_go_after_a_kill_too() {
    let Some(site) = Site::gitea(&PROJECT) else { return };
    let repo = &site.repo;
    let input = repo.outside("fixes.json");
    repo.write(&input, good());
    repo.git(&["commit", "-q", "--allow-empty", "-m", "my private work"]);
    let start = repo.head();
    let kill_in_flight = |signal: &str| {
        let mut command = repo.command(BINARY, &[&["apply", input.to_str().unwrap()], &ON_CI[..]].concat());
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let earlier = trial_branches(repo);
        wait_until("the trials are pushed", || {
            trial_branches(repo).iter().filter(|it| !earlier.contains(it)).count() == 2
        });
        repo.fix(&["recover"]).exits(0).says("nothing to recover");
        repo.run("kill", &["-s", signal, &child.id().to_string()]).exits(0);
        assert!(!child.wait().unwrap().success());
        trial_branches(repo).len()
    };
    assert_eq!(["INT", "TERM", "KILL", "KILL"].map(kill_in_flight), [0, 0, 2, 2]);
    let unsettled = || repo.fix(&["doctor", "--format", "json"]).json()["unsettled"].clone();
    assert_eq!(unsettled()[0]["what"], "ci_branches");
    // The branches that are left hold this commit, and are about to go.
    repo.apply(good(), &["--test-on-ci"]).exits(3).says("my private work");
    repo.fix(&["recover"]).exits(0).says("deleted 2 branches");
    assert_eq!((trial_branches(repo), repo.head(), unsettled()), (vec![], start, json!([])));
}
