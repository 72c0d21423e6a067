//! What happens on a terminal: `--fixer editor` and approve mode, in tmux.

use super::*;
use crate::support::{needs, swap, wait_until, with};

/// A tmux server of its own that runs one `git fix apply`.
struct Terminal(Repo);

impl Terminal {
    fn apply(repo: &Repo, findings: &str, flags: &str) -> Self {
        repo.write(repo.outside("findings.json"), findings);
        let terminal = Self(repo.with_env("SHELL", "/bin/sh"));
        // Piped in, so that only /dev/tty leads to the user.
        let command = format!("cat ../findings.json | git fix apply {flags}; echo \"ended with $?\"; read -r _");
        terminal.tmux(&["new-session", "-d", "-x", "120", "-y", "60", &command]).exits(0);
        terminal
    }

    fn tmux(&self, args: &[&str]) -> Ran {
        self.0.run("tmux", &[&["-f", "/dev/null", "-S", self.0.outside("tmux").to_str().unwrap()], args].concat())
    }

    fn screen(&self) -> String {
        self.tmux(&["capture-pane", "-pJ"]).stdout
    }

    #[track_caller]
    fn shows(&self, text: &str) -> &Self {
        wait_until(text, || {
            let screen = self.screen();
            assert!(screen.contains(text) || !screen.contains("ended with"), "no `{text}` in:\n{screen}");
            screen.contains(text)
        });
        self
    }

    fn types(&self, keys: &[&str]) -> &Self {
        self.tmux(&[&["send-keys"], keys].concat()).exits(0);
        self
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}

#[test]
fn vim_opens_at_the_line_in_a_fork_after_the_finding_is_shown() {
    needs!("tmux", "vim");
    let repo = project();
    repo.git(&["config", "core.editor", "vim -u NONE -i NONE -N"]);
    let terminal =
        Terminal::apply(&repo, &list(&[prose("F1", "a.txt", 2), prose("F2", "b.txt", 3)]), "--yes --fixer editor");
    terminal.shows("Enter opens the editor").shows("summary: line 2 is bad").shows("fix_hint: make it better");
    terminal.types(&["Enter"]).shows("\nline 2 is bad").types(&["cwgood", "Escape", ":w", "Enter"]).shows("written");
    assert_eq!(repo.read("a.txt"), THREE);
    terminal.types(&[":q", "Enter"]).shows("summary: line 3 is bad").types(&["s", "Enter"]).shows("ended with 0");
    terminal.shows("skipped at the editor");
    assert_eq!((repo.read("a.txt"), repo.subjects().len()), ("bad 1\ngood 2\nbad 3\n".into(), 1));
}

#[test]
fn a_second_round_at_the_editor_shows_why_the_first_failed() {
    needs!("tmux");
    let repo = project();
    let editor = repo.outside("an-editor");
    repo.script(&editor, r#"printf 'text %s? ' "$GIT_FIX_ROUND"; read -r text; echo "$text" >"$1""#);
    repo.git(&["config", "fix.test", "! grep -q wrong a.txt || { echo the suite dislikes it; exit 1; }"]);
    let terminal = Terminal::apply(&repo.with_env("GIT_EDITOR", editor), &one(), "--yes --fixer editor");
    terminal.shows("Enter opens").types(&["Enter"]).shows("text 1?").types(&["wrong", "Enter"]);
    terminal.shows("Finding to fix, round 2").shows("the suite dislikes it");
    terminal.types(&["Enter"]).shows("text 2?").types(&["good", "Enter"]).shows("ended with 0");
    assert_eq!(repo.read("a.txt"), "good\n");
}

#[test]
fn nothing_typed_at_the_editor_is_lost() {
    needs!("tmux");
    let repo = project();
    repo.script("../an-editor", r#"echo "typed $GIT_FIX_ROUND" >>"$1"; echo x >.flake8"#);
    let terminal = Terminal::apply(
        &repo.with_env("GIT_EDITOR", repo.outside("an-editor")),
        &one(),
        "--yes --fixer editor --test '! grep typed a.txt'",
    );
    terminal.shows("Enter opens").types(&["Enter"]).shows("round 2").types(&["Enter"]).shows("ended with 1");
    let screen = terminal.screen();
    let patch = screen.split_once("your edit for a.txt:1 is in ").unwrap().1.lines().next().unwrap();
    repo.git(&["apply", patch.trim()]);
    assert_eq!((repo.read("a.txt"), repo.has(".flake8")), (format!("{THREE}typed 1\ntyped 2\n"), true));
}

#[test]
fn the_editor_needs_a_terminal() {
    needs!("setsid");
    let repo = project();
    repo.run_with_input("setsid", &["-w", "git", "fix", "apply", "--fixer", "editor"], one()).exits(3).says("terminal");
    is_untouched(&repo);
}

#[test]
fn approve_mode_asks_first_and_has_one_worker() {
    needs!("tmux");
    let repo = project();
    let findings = list(&[prose("F1", "a.txt", 1), prose("F2", "a.txt", 2), prose("F3", "b.txt", 1)]);
    let flags = format!("--mode=approve --fixer {}", repo.agent("fixer", "cp a.txt $here/$id-saw; fix"));
    let terminal = Terminal::apply(&repo, &findings, &flags);
    for (number, answer) in [("[1/3]", "f"), ("[2/3]", "s"), ("[3/3]", "f")] {
        terminal.shows(number).types(&[answer, "Enter"]);
    }
    terminal.shows("Land 2 commits").types(&["y", "Enter"]).shows("ended with 0");
    assert_eq!(repo.calls("fixer"), ["F1 1", "F3 1"]);
    assert_eq!(repo.noted("F3-saw"), "good 1\nbad 2\nbad 3\n");
}

#[test]
fn a_logic_bug_is_for_a_person_in_approve_mode_or_at_the_editor() {
    needs!("tmux");
    let bug = |finding| with(finding, json!({"category": "logic-bug"}));
    let repo = project();
    let terminal = Terminal::apply(&repo, &list(&[bug(swap("a.txt", "bad 1", "good 1"))]), "--mode=approve");
    terminal.shows("+good 1").types(&["f", "Enter"]).shows("ended with 0");
    assert_eq!(repo.read("a.txt"), "good 1\nbad 2\nbad 3\n");

    let repo = project();
    repo.write("../findings.json", list(&[bug(swap("a.txt", "bad 1", "good 1"))]));
    repo.run_with_input("git", &["fix", "apply", "--mode=approve", "../findings.json"], "f\n")
        .exits(0)
        .says("logic bug");
    is_untouched(&repo);
    repo.git(&["config", "core.editor", "perl -pi -e s/bad.2/mine/"]);
    let terminal = Terminal::apply(&repo, &list(&[bug(prose("F1", "a.txt", 2))]), "--yes --fixer editor");
    terminal.shows("Enter opens the editor").types(&["Enter"]).shows("ended with 0");
    assert_eq!(repo.read("a.txt"), "bad 1\nmine\nbad 3\n");
}
