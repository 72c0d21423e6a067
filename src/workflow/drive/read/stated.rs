//! The shell command that a report gives to show its bug.

use super::intake::ACCEPTING;
use super::outline::{Piece, first_phrase, outline, words};
use super::session::{self, Session};
use crate::model::text::one_line;

const REPRODUCING: [&str; 1] = ["repro*"];
/// A session under such a heading does not show the bug.
const ASIDE: [&str; 7] = ["expect*", "workaround*", "environment", "version*", "system", "setup", "install*"];

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Stated {
    /// For `sh`.
    pub command: String,
    /// What the last command of a session printed for the report's author.
    pub printed: Option<String>,
    /// Set if `command` also compares that output with the expected one, and then says so in a few words.
    pub label: Option<String>,
}

impl Stated {
    /// Whether it may exit with 0 in spite of the bug, since the bug shows in output that nothing judges.
    pub fn lacks_expectation(&self) -> bool {
        self.printed.is_some() && self.label.is_none()
    }
}

/// The first shell block under a heading such as Reproduce, or else Acceptance, or else the text's only session.
pub fn stated(text: &str) -> Option<Stated> {
    let mut pieces = outline(&text.replace("\r\n", "\n"));
    pieces.retain(|piece| !piece.is_quoted);
    let read = |piece: &Piece| of_block(piece, &pieces);
    let under = |headings: &[&str]| pieces.iter().filter(|piece| piece.is_under(headings)).find_map(read);
    under(&REPRODUCING).or_else(|| under(&ACCEPTING)).or_else(|| {
        let is_aside = |piece: &Piece| piece.headings.last().is_some_and(|last| first_phrase(last, &ASIDE).is_some());
        let elsewhere = pieces.iter().filter(|piece| !is_aside(piece)).filter_map(read);
        let mut judged: Vec<Stated> = elsewhere.filter(|stated| stated.label.is_some()).collect();
        if judged.len() == 1 { judged.pop() } else { None }
    })
}

fn of_block(block: &Piece, all: &[Piece]) -> Option<Stated> {
    let language = block.code.as_ref()?.split_whitespace().next().unwrap_or_default().to_lowercase();
    let is_shell = matches!(&*language, "sh" | "shell" | "bash" | "zsh");
    let may_be_session = is_shell || matches!(&*language, "" | "text" | "console" | "shell-session");
    let mut stated = match Session::read(&block.text) {
        Some(session) if may_be_session => of_session(&session, all)?,
        _ if is_shell => Stated { command: script(block.text.trim()), ..Stated::default() },
        _ => return None,
    };
    // A script of nothing but comments would pass whatever the code does.
    if stated.command.lines().all(|line| matches!(line.trim(), "" | "set -e") || line.trim_start().starts_with('#')) {
        return None;
    }
    if matches!(&*language, "bash" | "zsh") {
        stated.command = format!("{language} -c {}", quoted(&stated.command));
    }
    Some(stated)
}

fn of_session(session: &Session, all: &[Piece]) -> Option<Stated> {
    if session.enters_interpreter {
        return None;
    }
    let as_typed = script(&session.commands.join("\n"));
    let (last, earlier) = session.commands.split_last()?;
    if session.output.is_empty() {
        return Some(Stated { command: as_typed, ..Stated::default() });
    }
    // Such a session is about its author's machine, or about an exit status.
    let is_no_test = first_phrase(&words(&as_typed), &["install", "git clone", "sudo"]).is_some()
        || last.ends_with("--version")
        || last.contains("$?");
    let printed = Some(session.output.clone());
    let Some(expected) = session::expected_output(all, &session.output).filter(|_| !is_no_test) else {
        return Some(Stated { command: as_typed, printed, label: None });
    };
    let mut lines = vec!["set -e".to_owned()];
    lines.extend_from_slice(earlier);
    lines.push(r#"trap 'printf "%s\n" "$output"' EXIT"#.to_owned());
    // A comment would swallow the closing bracket.
    lines.push(if last.contains('#') { format!("output=$({last}\n)") } else { format!("output=$( {last} )") });
    lines.push(format!("test \"$output\" = {}", quoted(&expected)));
    let label = format!("`{}` printing `{}`", one_line(last), one_line(&expected));
    Some(Stated { command: lines.join("\n"), printed, label: Some(label) })
}

fn script(lines: &str) -> String {
    if lines.contains('\n') { format!("set -e\n{lines}") } else { lines.to_owned() }
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_a_script_only_from_under_the_right_heading() {
        for (body, wanted) in [
            ("## Reproduce\n```sh\nmake a\n```", Some("make a")),
            ("**Steps to reproduce**\r\n\r\n1. Run\r\n   ```shell\r\n   a\r\n   b\r\n   ```", Some("set -e\na\nb")),
            ("## Acceptance\n```sh\na\n```\n## Repro\n### Linux\nRun:\n```py\nx\n```\n```sh\nb\n```", Some("b")),
            ("To reproduce:\n```\n$ a \\\n>  -b\noutput\n```", Some("set -e\na \\\n -b")),
            ("# Acceptance\n```bash\n[[ 'a' ]]\n```", Some(r"bash -c '[[ '\''a'\'' ]]'")),
            ("## Reproduce\n```\noutput\n```\n## Workaround\n```sh\nrm a\n```", None),
            ("## Reproduce\n> ```sh\n> a\n> ```\n\n<!--\n```sh\nb\n```\n-->\n```sh\n# put it here\n```", None),
            ("## Reproduce\n```\n$ python\n>>> f()\n3\n```\nIt should print 2", None),
            ("```sh\na\n```", None),
        ] {
            assert_eq!(stated(body).map(|stated| stated.command).as_deref(), wanted, "{body}");
        }
    }

    #[test]
    fn judges_a_session_only_by_output_that_is_plainly_stated() {
        for (printed, after, wanted) in [
            ("3", "It should print 2.", Some("2")),
            ("3", "I expected `2` here, since 1 + 1 is 2.", Some("2")),
            ("a b", "It should say \"b a\" instead.", Some("b a")),
            ("Traceback\nKeyError: 1", "### Expected behavior\n\n2.5", Some("2.5")),
            ("3", "Expected output:\n\n```\n2\n4\n```", Some("2 4")),
            ("3", "## Expected\n```console\n$ run 1\n2\n```", Some("2")),
            ("3", "That is wrong.", None),
            ("3", "It should not print 3.", None),
            ("3", "It should print 2 lines.", None),
            ("3", "It should print 2. With 5 it should print 6.", None),
            ("total: 3", "It should be 2.", None),
            ("3", "## Expected\n```python\nassert run(1) == 2\n```", None),
        ] {
            let found = stated(&format!("## Reproduce\n```\n$ run 1\n{printed}\n```\n\n{after}")).unwrap();
            assert_eq!(found.label, wanted.map(|output| format!("`run 1` printing `{output}`")), "{after}");
            assert_eq!(found.lacks_expectation(), wanted.is_none());
        }
    }

    #[test]
    fn takes_a_session_under_no_heading_if_it_is_the_only_one() {
        let session = |command: &str| format!("```\n$ {command}\n3\n```\n");
        let command = |blocks: &[&str]| {
            let text: String = blocks.iter().map(|command| session(command)).collect();
            stated(&(text + "It should print 2")).and_then(|stated| stated.label)
        };
        assert_eq!(command(&["run --version", "run 1"]).as_deref(), Some("`run 1` printing `2`"));
        assert_eq!(command(&["run 0", "run 1"]), None);
        assert_eq!(command(&["pip install run && run 1"]), None);
    }
}
