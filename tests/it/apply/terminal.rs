//! Questions, progress and colour on a real terminal.

use serde_json::json;

use super::*;
use crate::support::{needs, packet, with};

/// A tmux server of its own, running one shell command.
struct Terminal(Repo);

impl Terminal {
    fn run(repo: &Repo, command: &str) -> Self {
        let terminal = Self(repo.with_env("SHELL", "/bin/sh"));
        let script = format!("{command}; echo \"exit=$?.\"; read -r line");
        terminal.tmux(&["-f", "/dev/null", "new-session", "-d", "-x", "120", "-y", "80", &script]).exits(0);
        terminal
    }

    fn tmux(&self, args: &[&str]) -> Ran {
        self.0.run("tmux", &[&["-S", self.0.outside("tmux").to_str().unwrap()], args].concat())
    }

    /// The screen, once it shows `words`.
    #[track_caller]
    fn shows(&self, words: &str) -> String {
        let mut screen = String::new();
        wait_until(words, || {
            screen = self.tmux(&["capture-pane", "-p"]).stdout;
            screen.contains(words) || screen.contains("exit=")
        });
        assert!(screen.contains(words), "no `{words}` in:\n{screen}");
        screen
    }

    fn answer(&self, line: &str) {
        self.tmux(&["send-keys", line, "Enter"]).exits(0);
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}

#[test]
fn ack_shows_the_commits_and_the_diff_and_asks() {
    needs!("tmux");
    for (answer, exit, commits) in [("y", "exit=0.", 3), ("n", "exit=3.", 0), ("", "exit=3.", 0)] {
        let repo = abc();
        let terminal = Terminal::run(&repo, &format!("cat {} | git fix apply", saved(&repo, all_good())));
        let screen = terminal.shows("Land 3 commits on work?");
        assert!(screen.contains("fix(c): change old") && screen.contains("-old\n+new\n"), "{screen}");
        assert_eq!(repo.read("a.txt"), "old\n");
        terminal.answer(answer);
        terminal.shows(exit);
        assert_eq!(repo.subjects().len(), commits);
    }
}

#[test]
fn approve_asks_on_the_terminal_while_findings_are_piped() {
    needs!("tmux");
    let repo = abc();
    let terminal = Terminal::run(&repo, &format!("cat {} | git fix apply --mode=approve", saved(&repo, all_good())));
    for (number, answer) in [("[1/3]", "s"), ("[2/3]", "f"), ("[3/3]", "d")] {
        terminal.shows(number);
        terminal.answer(answer);
    }
    terminal.shows("exit=0.");
    assert_eq!(repo.subjects(), ["fix(b): change old"]);
}

#[test]
fn yes_and_auto_ask_nothing_and_show_progress() {
    needs!("tmux");
    for (prefix, flags) in [("", "--yes"), ("NO_COLOR=1", "--mode=auto --i-understand-the-risk")] {
        let repo = abc();
        repo.script("../home/slow", HOLD);
        let command = format!("{prefix} git fix apply {} {flags} --test '~/slow'", saved(&repo, all_good()));
        let terminal = Terminal::run(&repo, &command);
        terminal.shows("without the fixes");
        release(&repo);
        assert!(!terminal.shows("exit=0.").contains("without the fixes"));
        assert_eq!(terminal.tmux(&["capture-pane", "-pe"]).stdout.contains("\u{1b}[3"), prefix.is_empty());
    }
}

#[test]
fn with_no_input_it_does_not_wait_for_the_keyboard() {
    needs!("tmux");
    assert!(Terminal::run(&abc(), "git fix apply").shows("exit=2.").contains("no findings given"));
}

/// 200 findings in ten files: the rules R0 to R3 in turn.
fn two_hundred() -> (Repo, String) {
    let repo = Repo::unborn(&[]);
    let mut findings = Vec::new();
    for file in (0..10).map(|n| format!("f{n}.txt")) {
        repo.write(&file, (0..20).map(|line| format!("old {line:02}\n")).collect::<String>());
        let fix = |line: usize| swap(&file, &format!("old {line:02}"), &format!("new {line:02}"));
        findings
            .extend((0..20).map(|line| with(fix(line), json!({"line": line + 1, "rule": format!("R{}", line % 4)}))));
    }
    let repo = repo.started_with(&[]);
    let path = saved(&repo, list(&findings));
    (repo, path)
}

#[test]
fn two_hundred_findings_are_decided_in_a_handful_of_keys() {
    needs!("tmux");
    let (repo, findings) = two_hundred();
    repo.git(&["config", "core.editor", "perl -pi -e s/^.new/+mine/"]);
    let terminal = Terminal::run(&repo, &format!("git fix apply {findings} --mode=approve"));
    for (shown, answer) in [
        ("[1/200]", "?"),
        ("skip it and the rest of R0, 50 in all", "r"),
        ("[2/200]", "r"),
        ("[3/200]", "b"),
        ("[2/200]", "x"),
        ("[3/200]", "e"),
        ("+mine 02", "a"),
    ] {
        terminal.shows(shown);
        terminal.answer(answer);
    }
    terminal.shows("exit=0.");
    assert!(repo.read("f0.txt").starts_with("new 00\nold 01\nmine 02\nnew 03\nnew 04\nold 05\nnew 06\n"));
    assert_eq!(repo.sh("cat f*.txt | grep -c old").stdout.trim(), "50");
}

#[test]
fn quitting_keeps_the_answers_and_defers_the_rest() {
    let repo = abc();
    let args = ["fix", "apply", "--mode=approve", "--format=json", &saved(&repo, all_good())];
    repo.run_with_input("git", &args, "f\nq\nf\n").exits(0).gives(&["VERIFIED", "DEFERRED", "DEFERRED"]);
}

#[test]
fn the_last_question_pages_the_diff_and_drops_fixes_which_is_verified_again() {
    needs!("tmux");
    let (repo, findings) = two_hundred();
    repo.git(&["config", "core.pager", "cat >~/paged"]);
    // The last line of f0.txt passes only together with the one above it.
    let test = "grep -q 'new 18' f0.txt || ! grep -q 'new 19' f0.txt";
    let terminal = Terminal::run(&repo, &format!("git fix apply {findings} --group rule --test \"{test}\""));
    terminal.shows("Land 4 commits");
    assert_eq!(
        repo.read("../home/paged").matches("\n+new").count() + repo.read("../home/paged").matches("m+new").count(),
        200
    );
    terminal.answer("d nonesuch");
    terminal.shows("no fix goes by `nonesuch`");
    terminal.answer("d R0 2 f0.txt:19");
    assert!(terminal.shows("Land 2 commits").contains("dropped 1 failed fix: f0.txt:20"));
    terminal.answer("y");
    terminal.shows("exit=1.");
    assert!(repo.read("f0.txt").ends_with("new 15\nold 16\nold 17\nold 18\nold 19\n"));
    assert!(repo.read("f9.txt").ends_with("old 16\nold 17\nnew 18\nnew 19\n"));
}

#[test]
fn the_last_question_names_what_is_open_untested_or_from_another_branch() {
    needs!("tmux");
    let repo = abc();
    let prose = json!({"file": "b.txt", "line": 1, "summary": "think again"});
    let review = packet(json!({"head": "other", "must_fix": [prose], "consider": [swap("a.txt", "old", "new")]}));
    let terminal = Terminal::run(&repo, &format!("git fix apply --no-test {}", saved(&repo, review)));
    let screen = terminal.shows("Land 1 commit");
    for line in ["required and still open: b.txt:1", "no test ran 1 fix: a.txt", "the review is of other"] {
        assert!(screen.contains(line), "no `{line}` in:\n{screen}");
    }
}

#[test]
fn the_last_question_does_not_call_a_fix_untested_when_that_is_unknown() {
    needs!("tmux", "python3");
    let repo = abc();
    repo.commit(&[("m.py", "def f():\n    return 'old'\n")]);
    repo.git(&["config", "fix.test", "python3 -B -c 'import m; m.f()' && ! grep -q _git_fix m.py"]);
    let terminal =
        Terminal::run(&repo, &format!("git fix apply {}", saved(&repo, list(&[swap("m.py", "old", "new")]))));
    let screen = terminal.shows("Land 1 commit");
    assert!(screen.contains("no evidence that a test ran 1 fix: m.py") && !screen.contains("no test ran"), "{screen}");
}

#[test]
fn the_state_of_a_search_stays_on_screen_while_several_trials_run() {
    needs!("tmux");
    let repo = abc();
    // It stalls on each tree that has only some of the fixes.
    let stall = "touch ~/stalled$$; while [ -d ~ ] && [ ! -e ~/go ]; do sleep 0.05; done";
    let suite = format!("if grep -q new *.txt && grep -q old *.txt; then {stall}; fi; ! grep -q new c.txt");
    repo.git(&["config", "fix.test", &suite]);
    let terminal = Terminal::run(&repo, &format!("git fix apply --yes --jobs 2 {}", saved(&repo, all_good())));
    wait_until("two trials run", || repo.sh("ls ~/stalled*").stdout.lines().count() == 2);
    terminal.shows("3 suspects left");
    repo.write("../home/go", "");
    terminal.shows("exit=1.");
}

#[test]
fn a_fix_of_a_later_round_is_carried_past_one_that_is_dropped() {
    needs!("tmux");
    let repo = Repo::new(&[("a.txt", "one\n\n\ntwo\n")]);
    for (name, before, after) in [("M1-grow", "one", "one\nmore"), ("M2-two", "two", "2"), ("M3-more", "more", "most")]
    {
        let how = format!("**Before:**\n```\n{before}\n```\n**After:**\n```\n{after}\n```\n");
        repo.write(format!("../plan/{name}.md"), format!("# {name}\n**File(s):** a.txt\n\n## How\n{how}"));
    }
    let terminal = Terminal::run(&repo, "git fix plan ../plan --order M1,M2,M3 --standard M1-M3");
    terminal.shows("Run in this order?");
    terminal.answer("y");
    terminal.shows("Land 3 commits");
    terminal.answer("d 1");
    terminal.shows("Land 1 commit on");
    terminal.answer("y");
    assert!(terminal.shows("exit=").contains("made on top of a fix that was dropped"));
    assert_eq!(repo.read("a.txt"), "one\n\n\n2\n");
}
