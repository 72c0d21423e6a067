//! The question before landing.

use std::io::Write;

use anyhow::Result;
use owo_colors::OwoColorize;
use wildmatch::WildMatch;

use crate::cli::print::{self, QUIET, WARN};
use crate::model::Placement;
use crate::model::text::{count, one_line, short};
use crate::os::{Cmd, Exit};
use crate::pipeline::{Decision, Droppable, ItemId, Preview};

const COMMITS_SHOWN: usize = 20;
/// Without a pager.
const DIFF_LINES_SHOWN: usize = 200;
const HELP: &str = "  y  land the commits\n  n  land nothing\n  a  show all the commits and the whole diff\n";
const DROP_HELP: &str =
    "  d  drop fixes, and verify the rest again: `d 3 5-7`, `d F401`, `d src/a.py:12`, `d 'tests/*'`\n";

/// `ask` gives the answer as typed, or `None` at the end of input.
pub fn decide(preview: &Preview<'_>, ask: &dyn Fn(&str) -> Result<Option<String>>) -> Result<Decision> {
    let has_many = preview.commits.len() > COMMITS_SHOWN;
    let whole = || format!("{}\n{}\n", commits(preview, usize::MAX), print::diff(&preview.diff));
    let mut is_cut = has_many;
    if !page(preview, &if has_many { whole() } else { print::diff(&preview.diff) })? {
        let start: String = preview.diff.split_inclusive('\n').take(DIFF_LINES_SHOWN).collect();
        print::err(&print::diff(&start));
        is_cut |= start.len() < preview.diff.len();
    }
    print::err(&format!("\n{}\n", commits(preview, COMMITS_SHOWN)));
    if is_cut {
        let mut size = count(preview.diff.lines().count(), "line");
        if !preview.commits.is_empty() {
            size = format!("{} and {size}", count(preview.commits.len(), "commit"));
        }
        print::err(&format!("{}\n", format!("this is the start of {size} of diff; `a` shows all").style(QUIET)));
    }
    for line in &preview.summary {
        print::err(&format!("{}\n", one_line(line)));
    }
    let can_drop = !preview.droppable.is_empty();
    let place = one_line(preview.branch.unwrap_or("the detached HEAD"));
    let fixes = count(preview.fixes, "fix");
    let action = match preview.placement {
        Placement::Commits => format!("Land {} on {place}", count(preview.commits.len(), "commit")),
        Placement::Amend => format!("Fold {fixes} into the last commit of {place}"),
        Placement::Staged => format!("Stage {fixes}"),
        Placement::Files => format!("Write {fixes} to your files"),
    };
    let question = format!("{action}? [y/N{}{}/?]", if is_cut { "/a" } else { "" }, if can_drop { "/d" } else { "" });
    while let Some(answer) = ask(&question)? {
        let (word, rest) = answer.split_once(' ').unwrap_or((&answer, ""));
        match (word.to_lowercase().as_str(), rest) {
            ("y" | "yes", "") => return Ok(Decision::Land),
            ("" | "n" | "no", "") => break,
            ("a", "") => {
                if !page(preview, &whole())? {
                    print::err(&whole());
                }
            }
            ("d" | "drop", _) if can_drop => {
                let names = if rest.is_empty() {
                    ask("Drop which? (numbers, rules or places)")?
                } else {
                    Some(rest.to_owned())
                };
                match chosen(&preview.droppable, &names.unwrap_or_default()) {
                    Ok(fixes) if fixes.is_empty() => {}
                    Ok(fixes) => return Ok(Decision::Drop(fixes)),
                    Err(name) => print::err(&format!("no fix goes by `{}`\n", one_line(&name))),
                }
            }
            _ => print::err(&format!("{HELP}{}", if can_drop { DROP_HELP } else { "" })),
        }
    }
    Ok(Decision::Decline)
}

fn commits(preview: &Preview<'_>, most: usize) -> String {
    let width = preview.commits.len().to_string().len();
    let line = |((sha, subject), number): (&(String, &str), usize)| {
        format!("{number:width$} {} {}\n", short(sha).style(WARN), one_line(subject))
    };
    preview.commits.iter().zip(1..).take(most).map(line).collect()
}

/// The fixes that the words name. The error is a word that names none.
fn chosen(fixes: &[Droppable], text: &str) -> Result<Vec<ItemId>, String> {
    let words = shlex::split(text).unwrap_or_else(|| vec![text.to_owned()]);
    let mut ids = Vec::new();
    for word in words.iter().flat_map(|word| word.split(',')).filter(|word| !word.is_empty()) {
        let (first, last) = word.split_once('-').unwrap_or((word, word));
        let numbers = first.parse::<usize>().ok().zip(last.parse().ok());
        let pattern = WildMatch::new(word);
        let is_meant = |fix: &&Droppable| match numbers {
            Some((first, last)) => (first..=last).contains(&fix.commit),
            None => fix.names.iter().any(|name| pattern.matches(name)),
        };
        let count = ids.len();
        ids.extend(fixes.iter().filter(is_meant).map(|fix| fix.id));
        if ids.len() == count {
            return Err(word.to_owned());
        }
    }
    Ok(ids)
}

/// Shows the text in git's pager. `false` if there is none, or it cannot be started.
fn page(preview: &Preview<'_>, text: &str) -> Result<bool> {
    let (Some(pager), Ok(mut file)) = (&preview.pager, tempfile::NamedTempFile::new()) else { return Ok(false) };
    file.write_all(print::as_shown(text).as_bytes())?;
    // As git does, this has `less` show colours, and end at once on a short text.
    let script = format!("export LESS=\"${{LESS-FRX}}\" LV=\"${{LV--c}}\"; exec <\"$1\"; shift; {pager}");
    Ok(!matches!(Cmd::shell(&script).arg(file.path()).on_terminal()?, Exit::Code(126 | 127)))
}
