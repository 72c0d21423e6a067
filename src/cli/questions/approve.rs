//! Approve mode's question about one finding.

use anyhow::{Context, Result};
use owo_colors::OwoColorize;

use crate::cli::print::{self, QUIET, WARN};
use crate::model::text::{one_line, printable};
use crate::os::Cmd;
use crate::pipeline::{Choice, Proposal};

const EDITING_HELP: &str =
    "# Edit the lines that start with +, or add some. To keep a line that starts with -, put a space
# in place of the mark. Leave the other lines as they are; the counts after @@ do not matter.
";

struct Key {
    /// The first is its letter.
    words: &'static [&'static str],
    /// `None` ends the questions.
    choice: Option<Choice>,
    help: String,
}

/// `ask` gives the answer in lower case, or `None` at the end of input.
pub fn choose(proposal: &Proposal<'_>, ask: &dyn Fn(&str) -> Result<Option<String>>) -> Result<Option<Choice>> {
    print::err(&describe(proposal));
    let keys = keys(proposal);
    let first = if proposal.change.is_ok() {
        "[f]ix, [d]efer, follow-[u]p or [s]kip?"
    } else {
        "[d]efer, follow-[u]p or [s]kip?"
    };
    let more: Vec<&str> = keys.iter().skip(4).map(|key| key.words[0]).collect();
    while let Some(answer) = ask(&format!("{first} (also {}, ?)", more.join(", ")))? {
        if let Some(key) = keys.iter().find(|key| key.words.contains(&answer.as_str())) {
            return Ok(key.choice);
        }
        if !answer.is_empty() {
            print::err(
                &keys.iter().map(|key| format!("  {}  {}\n", key.words[0].bold(), key.help)).collect::<String>(),
            );
        }
    }
    Ok(None)
}

fn keys(proposal: &Proposal<'_>) -> Vec<Key> {
    let key = |words, choice, help: &str| Key { words, choice, help: help.to_owned() };
    let mut keys = vec![
        key(&["f", "fix"], Some(Choice::Fix), "fix it"),
        key(&["d", "defer"], Some(Choice::Defer), "defer it: it stays open"),
        key(&["u", "follow-up", "followup"], Some(Choice::FollowUp), "leave it for a follow-up"),
        key(&["s", "skip"], Some(Choice::Skip), "skip it: it needs no fix"),
        key(&["a", "all"], Some(Choice::FixRest), "fix it and all the rest"),
    ];
    if let Some(rule) = &proposal.finding.rule {
        let these = format!("it and the rest of {}, {} in all", one_line(rule), proposal.with_rule);
        keys.push(key(&["r", "rule"], Some(Choice::FixRule), &format!("fix {these}")));
        keys.push(key(&["x"], Some(Choice::SkipRule), &format!("skip {these}")));
    }
    if proposal.can_edit {
        keys.push(key(&["e", "edit"], Some(Choice::Edit), "edit the diff"));
    }
    if proposal.number > 1 {
        keys.push(key(&["b", "back", "k"], Some(Choice::Back), "go back, and take the last answer back"));
    }
    keys.push(key(&["q", "quit"], None, "quit: keep the answers so far, and defer the rest"));
    keys
}

fn describe(proposal: &Proposal<'_>) -> String {
    let Proposal { number, total, finding, location, change, with_rule, .. } = proposal;
    let rule = finding.rule.as_ref().map(|rule| format!("  {} ({with_rule} left)", one_line(rule))).unwrap_or_default();
    let mut text = format!(
        "\n[{number}/{total}] {} {}  {}{}\n",
        finding.severity.name(),
        one_line(location).bold(),
        one_line(&finding.summary),
        rule.style(QUIET)
    );
    for (label, value) in [("why: ", &finding.why), ("hint:", &finding.hint), ("check:", &finding.verify_cmd)] {
        if let Some(value) = value {
            text += &format!("  {} {}\n", label.style(QUIET), printable(value.trim()).replace('\n', "\n        "));
        }
    }
    text + &match change {
        Ok(diff) => print::diff(diff),
        Err(reason) => format!("  {}\n", one_line(reason).style(WARN)),
    }
}

pub fn edit(editor: &str, diff: &str) -> Result<Option<String>> {
    let dir = tempfile::tempdir().context("cannot make a file to edit")?;
    let path = dir.path().join("fix.diff");
    std::fs::write(&path, format!("{EDITING_HELP}{diff}")).context("cannot make a file to edit")?;
    // This is how git runs the editor.
    if !Cmd::shell(&format!("{editor} \"$@\"")).arg(&path).on_terminal()?.success() {
        return Ok(None);
    }
    let Ok(text) = std::fs::read_to_string(&path) else { return Ok(None) };
    Ok(Some(text.split_inclusive('\n').filter(|line| !line.starts_with('#')).collect()))
}
