//! What becomes of the processes that a suite starts.

use std::process::Stdio;

use super::*;
use crate::support::needs;

/// Leaves its group in three ways: as an orphan, without its environment, and under `timeout`.
const STRAYS: &str = r#"(setsid sh -c 'echo >>~/started; exec sleep 600' &)
    env -i HOME="$HOME" PATH="$PATH" setsid sh -c 'echo >>~/started; sleep 600; :' &
    timeout 600 sh -c 'echo >>~/started; exec sleep 600'"#;

fn one_fix() -> (Repo, String) {
    let repo = Repo::new(&[("a.txt", "old\n")]);
    repo.write("../home/started", "");
    let findings = save(&repo, &[swap("a.txt", "old", "new")]);
    (repo, findings)
}

#[test]
fn a_timeout_kills_those_that_left_the_process_group() {
    needs!("setsid", "timeout");
    let (repo, findings) = one_fix();
    repo.git(&["config", "fix.testTimeout", "2s"]);
    let mut bystander = repo.command("sleep", &["600"]).spawn().unwrap();
    let suite = format!("grep -q old a.txt && exit; {STRAYS}");
    repo.fix(&["apply", &findings, "--test", &suite]).exits(1).says("timed out");
    assert!(repo.read("../home/started").len() >= 3);
    wait_until("only the bystander is left", || processes(&repo) == [Pid::from_child(&bystander)]);
    bystander.kill().unwrap();
    bystander.wait().unwrap();
}

#[test]
fn so_does_the_death_of_the_run() {
    needs!("setsid", "timeout");
    let (repo, findings) = one_fix();
    let mut run = repo.command("git-fix", &["apply", &findings, "--test", STRAYS]);
    let mut run = run.stdin(Stdio::null()).spawn().unwrap();
    wait_until("all have started", || repo.read("../home/started").len() == 3);
    run.kill().unwrap();
    run.wait().unwrap();
    assert_no_process_is_left(&repo, "kill -9");
}

#[test]
fn a_suite_that_ends_keeps_its_daemon_and_loses_its_background_jobs() {
    needs!("setsid");
    let (repo, findings) = one_fix();
    repo.git(&["config", "fix.canary", "false"]);
    // The base runs too, and must not start a second daemon.
    let suite = "grep -q old a.txt && exit
        sleep 600 & setsid sh -c 'echo $$ >~/started; exec sleep 600' & until [ -s ~/started ]; do sleep 0.01; done";
    repo.fix(&["apply", &findings, "--test", suite]).exits(0);
    let daemon = Pid::from_raw(repo.read("../home/started").trim().parse().unwrap()).unwrap();
    wait_until("only the daemon is left", || processes(&repo) == [daemon]);
    rustix::process::kill_process(daemon, rustix::process::Signal::KILL).unwrap();
}
