//! The paragraphs between the subject and the trailers.

use std::collections::BTreeSet;

use super::{prose, trailers};
use crate::model::text::{count, list, one_line, printable};
use crate::model::{CommandLine, Origin};
use crate::pipeline::item::Item;

/// A command's lines past this many are left out. They are a list of files, which the commit shows anyway.
const MOST_COMMAND_LINES: usize = 20;
/// A longer argument goes on in the next line.
const ARGUMENT_WIDTH: usize = 60;

pub fn of(items: &[&Item]) -> Option<String> {
    let is_patch = |item: &&Item| matches!(item.finding.brief.origin, Origin::Patch { .. });
    match &items[0].finding.brief.origin {
        Origin::Command(command) => Some(of_command(command)),
        _ if items.len() > 1 && items.iter().all(is_patch) => None,
        _ if trailers::names_each(items) => {
            let mut sentences: Vec<String> = items.iter().map(|item| prose::paragraph(&sentence(item))).collect();
            sentences.dedup();
            Some(sentences.join("\n"))
        }
        _ => Some(prose::paragraph(&of_large_group(items))),
    }
}

/// Whether a commit's message was made for this very finding, however its lines are wrapped.
pub fn describes(message: &str, item: &Item) -> bool {
    prose::bare(message).contains(&prose::bare(&sentence(item)))
}

fn sentence(item: &Item) -> String {
    let why = one_line(item.finding.why.as_ref().filter(|why| !why.trim().is_empty()).unwrap_or(&item.finding.summary));
    let stop = if why.ends_with(['.', '?', '!']) { "" } else { "." };
    format!("Addresses {}'s finding at {}: {why}{stop}", reviewer(item), one_line(&item.location()))
}

fn reviewer(item: &Item) -> String {
    let name = item.finding.reviewer.as_deref().map(one_line).filter(|name| !name.is_empty());
    name.unwrap_or_else(|| "the reviewer".to_owned())
}

fn of_large_group(items: &[&Item]) -> String {
    let reviewers: BTreeSet<String> = items.iter().map(|item| reviewer(item)).collect();
    let mut rules: BTreeSet<&str> = items.iter().filter_map(|item| item.finding.rule.as_deref()).collect();
    rules.retain(|rule| !reviewers.contains(*rule));
    let files: BTreeSet<&str> = items.iter().filter_map(|item| item.finding.file.as_deref()).collect();
    let rules = if rules.is_empty() { String::new() } else { format!(" ({})", list(rules)) };
    let files = if files.is_empty() { String::new() } else { format!(" in {}", list(files)) };
    one_line(&format!("Addresses {} from {}{rules}{files}.", count(items.len(), "finding"), list(reviewers)))
}

/// The command in a form that can be pasted into a shell.
fn of_command(command: &CommandLine) -> String {
    let mut lines = Vec::new();
    let mut line = "$".to_owned();
    for word in &command.words {
        let characters: Vec<char> = printable(word).chars().collect();
        let mut pieces: Vec<String> = characters.chunks(ARGUMENT_WIDTH).map(String::from_iter).collect();
        if pieces.is_empty() {
            pieces.push(String::new());
        }
        for (at, piece) in pieces.iter().map(|piece| prose::quoted_inert(piece)).enumerate() {
            if at > 0 {
                lines.push(std::mem::take(&mut line) + "\\");
            } else if line.len() > 1 && prose::width(&line) + prose::width(&piece) >= prose::WRAP_WIDTH {
                lines.push(std::mem::replace(&mut line, "    ".to_owned()) + " \\");
            } else {
                line.push(' ');
            }
            line.push_str(&piece);
        }
    }
    lines.push(line);
    if lines.len() > MOST_COMMAND_LINES {
        lines.truncate(MOST_COMMAND_LINES);
        lines.push(format!("    {}", prose::GAP));
    }
    let place = if command.dir.is_empty() { String::new() } else { format!(" in {}", one_line(&command.dir)) };
    format!("{}\n\n{}", prose::paragraph(&format!("Made by this command{place}:")), lines.join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrapped_command_reads_back_as_it_was() {
        let words = ["[skip ci] closes #1", "@a", &"s/it's a/b/;".repeat(20), "", "a b.txt", &"c".repeat(70)]
            .map(str::to_owned);
        let body = of_command(&CommandLine { words: words.to_vec(), ..CommandLine::default() });
        assert!(body.lines().all(|line| line.len() <= prose::LINE_LIMIT), "{body}");
        assert!(["[skip ci]", "closes #1", "@a"].iter().all(|active| !body.contains(active)), "{body}");
        assert_eq!(shlex::split(&body.split_once("$ ").unwrap().1.replace("\\\n", "")).unwrap(), words);
    }
}
