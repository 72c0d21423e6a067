//! The values of a finding's labelled fields, and its text that has no label.

use super::blocks::{Block, Kind};
use super::title::Title;
use crate::input::names::Meaning;

/// The lines of each field with this meaning. A field goes on until the next label, code or gap.
pub fn values(blocks: &[Block], meaning: Meaning) -> Vec<String> {
    let mut lines = Vec::new();
    for (at, block) in blocks.iter().enumerate() {
        let Some(first) = block.field(meaning) else { continue };
        let below = blocks[at + 1..].iter().skip_while(|next| first.is_empty() && next.kind == Kind::Blank);
        let goes_on = |next: &&Block| {
            let is_sibling = block.kind == Kind::Item && next.indent <= block.indent;
            let is_other_field = !next.fields.is_empty() || next.text.starts_with("**") && next.text.contains(':');
            let is_cell = next.line == block.line;
            let is_prose = matches!(next.kind, Kind::Text | Kind::Item) && !is_sibling && !is_cell;
            is_prose && (first.is_empty() && next.fields.is_empty() || !is_other_field && meaning != Meaning::File)
        };
        let below = below.take_while(goes_on).map(|next| next.text.as_str());
        lines.extend([first].into_iter().chain(below).filter(|line| !line.is_empty()).map(str::to_owned));
    }
    lines
}

pub fn value(blocks: &[Block], meaning: Meaning) -> Option<String> {
    Some(values(blocks, meaning).join("\n")).filter(|text| !text.is_empty())
}

pub fn first_line(blocks: &[Block], meaning: Meaning) -> Option<String> {
    let first = values(blocks, meaning).into_iter().next()?;
    Some(first.trim_matches(['*', '`', ' ']).to_owned()).filter(|text| !text.is_empty())
}

/// The first paragraph that has no label, without a place that it starts with.
pub fn unlabelled(blocks: &[Block]) -> Option<String> {
    let mut lines: Vec<String> = Vec::new();
    // Whether the line above is a label whose value is still to come, and whether it is part of a value.
    let (mut awaits_value, mut in_value) = (false, false);
    for block in blocks {
        if let Some((meaning, value)) = block.fields.last() {
            awaits_value = value.is_empty();
            in_value = matches!(meaning, Meaning::Advice | Meaning::Reason) && block.source.contains('*');
        } else if !block.has_words() {
            in_value = false;
            awaits_value &= !block.is_fence();
        } else if awaits_value || in_value {
            (awaits_value, in_value) = (false, true);
        } else {
            let text = Title::read(&block.text, false);
            let starts_with_place = lines.is_empty() && text.places.first().is_some_and(|place| place.range.start < 4);
            lines.extend(
                Some(if starts_with_place { text.text } else { block.text.clone() })
                    .filter(|text| text.contains(char::is_alphabetic)),
            );
            continue;
        }
        if !lines.is_empty() {
            break;
        }
    }
    (!lines.is_empty()).then(|| lines.join(" "))
}
