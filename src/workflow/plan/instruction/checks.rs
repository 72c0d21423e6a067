//! The commands on an instruction's `Check:` lines.

use super::markdown::{Block, field, spans};

pub fn read(blocks: &[Block<'_>]) -> Vec<String> {
    let commands = blocks.iter().enumerate().filter_map(|(at, block)| command(block, &blocks[at + 1..]));
    commands.filter(|command| !command.is_empty()).collect()
}

/// The command that `block` states: as plain text, in code spans, or in a fence among the blocks `below` it.
fn command(block: &Block<'_>, below: &[Block<'_>]) -> Option<String> {
    let Block::Line(line) = block else { return None };
    let (name, value) = field(line)?;
    // In lower case, the word is more likely to be prose.
    if name != "check" || !line.contains("Check") {
        return None;
    }
    if value.is_empty() {
        let next = below.iter().find(|block| !matches!(block, Block::Line(line) if line.trim().is_empty()));
        let Some(Block::Fence { body, .. }) = next else { return None };
        return Some(format!("set -e; {}", body.trim()));
    }
    let pieces = spans(value);
    let [("", _), (first, true), rest @ ..] = pieces.as_slice() else { return Some(value.to_owned()) };
    // Further code spans are commands too, for as long as only a word such as "and" stands between them.
    let mut command = (*first).to_owned();
    for [(between, _), (next, _)] in rest.as_chunks().0 {
        if !matches!(between.trim_matches([' ', ',', ';']), "" | "and" | "then" | "and then" | "&&") {
            break;
        }
        command = format!("({command}) && ({next})");
    }
    Some(command)
}
