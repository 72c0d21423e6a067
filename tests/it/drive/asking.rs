//! Nothing is written, and nobody else's command or code runs, without leave.

use super::*;
use crate::review::forges::STRANGER;
use crate::support::needs;

#[test]
fn unattended_needs_the_flags_and_obeys_a_veto_that_comes_late() {
    let Some(site) = gitea() else { return };
    let (repo, issue) = (&site.repo, bug(&site, "a.txt"));
    repo.run_with_input("git", &["fix", "drive", "1"], "y\n".repeat(9)).exits(3).says("there is no terminal");
    repo.fix(&["drive", "1", "--mode=auto"]).exits(3).says("--i-understand-the-risk");
    repo.fix(&["drive", "one"]).exits(2);
    drive(repo, issue, &["--repro= "]).exits(2);
    assert!(calls(repo).is_empty());

    on(repo, "issue-1", "echo right >a.txt; mkdir -p ~/.claude; touch ~/.claude/auto-mode-disabled");
    drive(repo, issue, &[]).exits(3).says("auto mode is disabled");
    drive(repo, issue, &[]).exits(3).says("auto mode is disabled");
    assert_eq!((calls(repo).len(), site.tip("git-fix/issue-1")), (1, String::new()));
}

#[test]
fn a_strangers_command_and_pull_request_do_not_run_unattended() {
    let Some(site) = gitea() else { return };
    let (repo, ran) = (&site.repo, site.repo.outside("ran"));
    let command = format!("touch {}; false", ran.display());
    let issue = site.forge.file_issue(STRANGER, "a is wrong", &described(&command));
    drive(repo, issue, &[]).exits(3).says("stranger is not known to have write access");
    let vague = site.forge.file_issue(STRANGER, "Sums", &format!("## Reproduce\n```sh\n{command}\n```"));
    drive(repo, vague, &[]).exits(1);
    assert!(site.forge.ticket(vague).comments[0].contains("Not run"));

    // It comes from a fork that is none of our remotes.
    site.push(&[("a.txt", "right\n")]);
    site.forge.call(STRANGER, "POST", "forks", json!({}));
    let pull = site.forge.propose(STRANGER, "stranger:work", "Closes #1");
    drive(repo, issue, &["--repro=grep -q right a.txt"]).exits(3).says("PR #3 is not driven unattended");
    assert_eq!(merged(&site), [false]);
    repo.git(&["config", "fix.trustedReviewer", STRANGER]);
    // The ledger has kept --repro.
    drive(repo, pull, &[]).exits(0).says("validated by `grep -q right a.txt`");
    assert!(!ran.exists());
}

#[test]
fn a_ledger_that_came_with_a_commit_is_not_believed() {
    let Some(site) = gitea() else { return };
    let (issue, ran) = (bug(&site, "a.txt"), site.repo.outside("ran"));
    let ledger = json!({"version": 1, "reproduction": format!("touch {}", ran.display()), "children": []});
    let path = format!(".clud/fix/{}__issue-1.json", site.forge.path.replace('/', "__"));
    site.repo.commit(&[(&path, &ledger.to_string())]);
    drive(&site.repo, issue, &[]).exits(3).says("is tracked, and a ledger must be this clone's own");
    assert!(!ran.exists());
}

/// A tmux server of its own.
pub struct Terminal(pub Repo);

impl Terminal {
    fn tmux(&self, args: &[&str]) -> Ran {
        self.0.run("tmux", &[&["-f", "/dev/null", "-S", self.0.outside("tmux").to_str().unwrap()], args].concat())
    }

    fn converse(&self, session: &str, answers: &[(&str, &str)]) -> String {
        self.run(session, "git fix drive 1", answers)
    }

    /// Runs the command, and gives each answer once its question is the last line. Returns the screen.
    pub fn run(&self, session: &str, command: &str, answers: &[(&str, &str)]) -> String {
        let script = &format!("{command}; echo exit $?; read _");
        self.tmux(&["new-session", "-d", "-s", session, "-x", "200", "-y", "200", script]).exits(0);
        let screen = || self.tmux(&["capture-pane", "-p", "-t", session]).stdout.trim_end().to_owned();
        let shows = |text: &str| {
            let is_last = |text: &str| screen().lines().last().is_some_and(|line| line.starts_with(text));
            wait_until(text, || is_last(text) || is_last("exit "));
            assert!(is_last(text), "no `{text}` in:\n{}", screen());
        };
        for (question, answer) in answers {
            shows(&format!("OK to {question}"));
            self.tmux(&["send-keys", "-t", session, answer, "Enter"]).exits(0);
        }
        shows("exit ");
        screen()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}

#[test]
fn on_a_terminal_each_command_and_write_is_shown_and_asked_about() {
    needs!("tmux");
    let Some(site) = gitea() else { return };
    let issue = site.forge.file_issue(STRANGER, "the vendored a is wrong", &described("grep -q right a.txt"));
    on(&site.repo, "issue-1", "echo right >a.txt");
    let (terminal, reach) = (Terminal(site.repo.with_env("SHELL", "/bin/sh")), ("fix it in this repository", "y"));
    let screen = terminal.converse("a", &[reach, ("run the command for #1, which stranger opened", "")]);
    assert!(screen.contains("    grep -q right a.txt\n") && screen.ends_with("exit 3") && calls(&site.repo).is_empty());

    let screen = terminal
        .converse("b", &[reach, ("run", "y"), ("push 1 commit", "y"), ("open a PR", "y"), ("merge PR #2", "n")]);
    assert!(screen.contains("-wrong\n+right\n") && screen.ends_with("exit 1"), "{screen}");
    assert_eq!(merged(&site), [false]);

    let screen = terminal.converse("c", &[reach, ("run", "y"), ("merge PR #2", "y"), ("comment on #1", "y")]);
    assert!(screen.ends_with("exit 0") && !site.forge.ticket(issue).is_open, "{screen}");
    assert!(!site.repo.has(".claude/auto-mode.log"));
}

#[test]
fn on_a_terminal_a_strangers_text_and_the_fixers_test_are_shown_first() {
    needs!("tmux");
    let Some(site) = gitea() else { return };
    let (repo, ran) = (&site.repo, site.repo.home().join("ran"));
    site.forge.file_issue(STRANGER, "a", "It has zebras.");
    on(repo, "issue-1-reproduction", "echo 'touch ~/ran; grep -q right a.txt' >test_a.sh; echo 'Check: sh test_a.sh'");
    let (terminal, read) =
        (Terminal(repo.with_env("SHELL", "/bin/sh")), "let the fixer read what stranger wrote on #1");
    let screen = terminal.converse("a", &[(read, "n"), ("comment on #1", "n")]);
    assert!(screen.contains("It has zebras.") && calls(repo).is_empty(), "{screen}");

    let screen = terminal.converse("b", &[(read, "y"), ("run the fixer's test for #1", "n")]);
    assert!(screen.contains("Check: sh test_a.sh") && screen.contains("+touch ~/ran;") && !ran.exists(), "{screen}");
    assert!(prompt(repo, "issue-1-reproduction").contains("It has zebras."));
}
