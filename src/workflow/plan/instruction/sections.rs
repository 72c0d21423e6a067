//! Finds an instruction's sections, such as `How`, and the fields above them, such as `File(s):`.

use super::markdown::{Block, after_bullet, field, unbulleted, words};

/// The names of the section that says what to change, the likeliest first.
pub const HOW: &[&str] = &["how", "implementation", "fix", "the fix", "proposed fix", "changes", "steps"];
const OTHER_SECTIONS: &[&str] = &["what", "why", "where", "expected outcome", "scope", "verification"];

/// The lines of prose among the blocks.
pub fn lines<'a>(blocks: &[Block<'a>]) -> impl Iterator<Item = &'a str> {
    blocks.iter().filter_map(|block| if let Block::Line(line) = block { Some(*line) } else { None })
}

/// The level and name of a heading, or of a bold line that stands for one.
fn heading(block: &Block<'_>) -> Option<(usize, String)> {
    let name = |text: &str| words(unbulleted(text)).join(" ");
    match block {
        Block::Heading(level, text) => Some((*level, name(text))),
        Block::Line(line) if line.starts_with("**") => {
            Some((2, name(line))).filter(|(_, name)| name == "how" || OTHER_SECTIONS.contains(&name.as_str()))
        }
        _ => None,
    }
}

/// What is under the heading with the first of `names` that there is one for. A heading may go on after the name, as
/// `How to fix` does after `how`.
pub fn section<'a, 'b>(blocks: &'a [Block<'b>], names: &[&str]) -> &'a [Block<'b>] {
    let headings: Vec<_> = blocks.iter().enumerate().filter_map(|(at, block)| Some((at, heading(block)?))).collect();
    let find = |is_it: &dyn Fn(usize, &str) -> bool| headings.iter().find(|(_, (level, name))| is_it(*level, name));
    let found = names.iter().find_map(|wanted| {
        find(&|_, name| name == *wanted)
            .or_else(|| find(&|level, name| level > 1 && name.starts_with(&format!("{wanted} "))))
    });
    let Some((start, (level, _))) = found else { return &[] };
    // `Before` and `After` belong to the section, whatever their level.
    let next = headings
        .iter()
        .find(|(at, (other, name))| at > start && other <= level && !matches!(&**name, "before" | "after"));
    &blocks[start + 1..next.map_or(blocks.len(), |(at, _)| *at)]
}

/// The value of the first such field ahead of the sections, with the list or wrapped lines below it.
pub fn field_lines<'a>(blocks: &[Block<'a>], is_wanted: impl Fn(&str) -> bool) -> Vec<&'a str> {
    let is_section = |name: &str| name == "how" || OTHER_SECTIONS.contains(&name);
    let end = blocks.iter().position(|block| heading(block).is_some_and(|(_, name)| is_section(&name)));
    // Several fields may share a line.
    let parts = |line: &'a str| line.split(" | ").flat_map(|part| part.split(" · "));
    let found = blocks[..end.unwrap_or(blocks.len())].iter().enumerate().find_map(|(at, block)| match block {
        Block::Line(line) | Block::Heading(_, line) => {
            Some((at, *line, parts(line).filter_map(field).find(|(name, _)| is_wanted(name))?.1))
        }
        Block::Fence { .. } => None,
    });
    let Some((at, line, first)) = found else { return Vec::new() };
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut value = vec![first];
    let mut after_gap = false;
    for block in &blocks[at + 1..] {
        let Block::Line(next) = block else { break };
        let is_sibling = after_bullet(line).is_some() && after_bullet(next).is_some() && indent(next) <= indent(line);
        let is_field = field(next).is_some() && (unbulleted(next).starts_with("**") || after_bullet(next).is_none());
        if next.trim().is_empty() {
            after_gap = true;
        } else if is_sibling || (is_field && indent(next) == 0) || (after_gap && after_bullet(next).is_none()) {
            break;
        } else {
            value.push(next);
        }
    }
    value
}
