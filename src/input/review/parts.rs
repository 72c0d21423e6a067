//! Cuts blocks into the parts that may be findings: sections, list items, table rows, records and paragraphs.

use std::borrow::Cow;

use super::blocks::{BOLD_LEVEL, Block, Kind};
use super::places;
use super::title::opens_with_severity;
use crate::input::names::{self, Meaning};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Section {
        level: usize,
    },
    Item,
    Row,
    /// A run of fields with no title, from one `File:` to the next.
    Record,
    Paragraph,
}

pub struct Part<'a> {
    pub shape: Shape,
    /// Its first and last lines in the input.
    pub lines: (usize, usize),
    pub title: String,
    pub body: Cow<'a, [Block]>,
}

impl<'a> Part<'a> {
    pub fn untitled(shape: Shape, blocks: &'a [Block]) -> Self {
        let line = |block: Option<&Block>| block.map_or(0, |block| block.line);
        Self { shape, lines: (line(blocks.first()), line(blocks.last())), title: String::new(), body: blocks.into() }
    }

    /// The first block is the title. A sentence that is wrapped onto the next lines belongs to it.
    fn titled(shape: Shape, blocks: &'a [Block]) -> Self {
        let is_wrapped = |block: &&Block| {
            let goes_on = block.text.starts_with(|c: char| c.is_lowercase() || c.is_ascii_digit());
            shape == Shape::Item && block.kind == Kind::Text && goes_on
        };
        let ends_in_place = blocks.first().is_some_and(|first| first.text.ends_with(|c: char| c.is_ascii_digit()))
            && !blocks.get(1).is_some_and(|next| next.text.starts_with("to "));
        let wrapped = if ends_in_place { 0 } else { blocks.iter().skip(1).take_while(is_wrapped).count() };
        let (title, body) = blocks.split_at(blocks.len().min(1 + wrapped));
        let mut sentence = String::new();
        for block in title {
            // A terminal wraps a path after a slash.
            let is_in_path = sentence.strip_suffix('/').is_some_and(|ahead| ahead.ends_with(char::is_alphanumeric));
            if !sentence.is_empty() && !is_in_path {
                sentence.push(' ');
            }
            sentence.push_str(&block.text);
        }
        Self { title: sentence, body: body.into(), ..Self::untitled(shape, blocks) }
    }

    pub fn is_real_section(&self) -> bool {
        matches!(self.shape, Shape::Section { level } if level < BOLD_LEVEL)
    }

    /// The blocks that speak of the part itself: those ahead of its subsections, its list and its table.
    pub fn lead(&self) -> &[Block] {
        let mut in_field = false;
        let ends_lead = |block: &Block| {
            let is_value = in_field;
            if let Some((meaning, value)) = block.fields.last() {
                in_field = *meaning == Meaning::File && value.is_empty();
            }
            let opens_list = block.kind == Kind::Item && block.fields.is_empty() && !is_value;
            opens_list || matches!(block.kind, Kind::Heading(_) | Kind::Row)
        };
        &self.body[..self.body.iter().position(ends_lead).unwrap_or(self.body.len())]
    }
}

/// What comes before the first heading, and the outermost sections.
pub fn sections(blocks: &[Block]) -> (&[Block], Vec<Part<'_>>) {
    let mut starts: Vec<(usize, usize)> = Vec::new();
    for (at, block) in blocks.iter().enumerate() {
        if let Kind::Heading(level) = block.kind {
            // `**1. Title**` stands below `**Critical**`.
            let is_numbered = block.text.trim_start_matches('*').starts_with(|c: char| c.is_ascii_digit());
            let level = level + usize::from(level == BOLD_LEVEL && is_numbered);
            if starts.last().is_none_or(|&(_, open)| level <= open) {
                starts.push((at, level));
            }
        }
    }
    let ends = starts.iter().skip(1).map(|&(at, _)| at).chain([blocks.len()]);
    let parts =
        starts.iter().zip(ends).map(|(&(at, level), end)| Part::titled(Shape::Section { level }, &blocks[at..end]));
    (&blocks[..starts.first().map_or(blocks.len(), |&(at, _)| at)], parts.collect())
}

/// The records in a run of labelled lines, if the label that opens the run recurs with each `File:`.
pub fn records(blocks: &[Block]) -> Vec<Part<'_>> {
    let with = |meaning| blocks.iter().enumerate().filter(move |(_, block)| block.field(meaning).is_some());
    let files: Vec<usize> = with(Meaning::File).map(|(at, _)| at).collect();
    let Some(&first_file) = files.first() else { return Vec::new() };
    let is_in_item = blocks[..first_file].iter().any(|block| block.kind == Kind::Item && block.fields.is_empty());
    if is_in_item && (blocks[first_file].indent > 0 || blocks[first_file].kind == Kind::Item) {
        return Vec::new();
    }
    let opening = blocks.iter().find_map(Block::label).unwrap_or(Meaning::File);
    let mut starts: Vec<usize> = with(opening).map(|(at, _)| at).collect();
    if starts.len() != files.len() {
        starts = files;
    }
    let ends = starts.iter().skip(1).copied().chain([blocks.len()]);
    starts.iter().zip(ends).map(|(&start, end)| Part::untitled(Shape::Record, &blocks[start..end])).collect()
}

/// The outermost list items, the table rows, and the paragraphs that name a line.
pub fn entries(blocks: &[Block]) -> Vec<Part<'_>> {
    let mut parts = Vec::new();
    let mut rest = blocks;
    while let Some(first) = rest.first() {
        let mut length = 1;
        match first.kind {
            Kind::Row => {
                length = rest.iter().take_while(|block| block.kind == Kind::Row).count();
                parts.extend(rows(&rest[..length]));
            }
            Kind::Item => {
                length = item_length(rest);
                parts.push(Part::titled(Shape::Item, &rest[..length]));
            }
            Kind::Text if names_a_line(first) || opens_with_severity(&first.text) => {
                length = paragraph_length(rest);
                parts.push(Part::titled(Shape::Paragraph, &rest[..length]));
            }
            _ => {}
        }
        rest = &rest[length..];
    }
    parts
}

fn names_a_line(block: &Block) -> bool {
    let text = places::without_links(&block.text);
    places::leading_lines(&text).is_some() || places::names_a_line(&text)
}

/// An item goes on through what is indented, and through code and labels that its writer forgot to indent.
fn item_length(blocks: &[Block]) -> usize {
    let indent = blocks[0].indent;
    let is_followed_by_code =
        |at: usize| blocks[at + 1..].iter().find(|next| next.kind != Kind::Blank).is_some_and(Block::is_fence);
    let own_bullets = unindented_bullets(blocks);
    let ends_item = |&at: &usize| match blocks[at].kind {
        _ if blocks[at].indent > indent || at <= own_bullets => false,
        Kind::Item | Kind::Rule | Kind::Row => true,
        Kind::Text => {
            blocks[at - 1].kind == Kind::Blank
                && blocks[at].fields.is_empty()
                && !is_followed_by_code(at)
                && !blocks[..at]
                    .iter()
                    .rev()
                    .find(|block| block.kind != Kind::Blank)
                    .is_some_and(|block| block.is_fence() && block.indent <= indent)
        }
        _ => false,
    };
    (1..blocks.len()).find(ends_item).unwrap_or(blocks.len())
}

/// How many blocks after a numbered item are bullets that explain it. Bullets that name lines are findings themselves.
fn unindented_bullets(blocks: &[Block]) -> usize {
    let is_numbered = |block: &Block| block.source.trim_start().starts_with(|c: char| c.is_ascii_digit());
    let Some((item, below)) = blocks.split_first().filter(|(item, _)| is_numbered(item)) else { return 0 };
    let goes_on = |block: &&Block| {
        block.kind == Kind::Blank || block.indent > item.indent || block.kind == Kind::Item && !is_numbered(block)
    };
    let length = below.iter().take_while(goes_on).count();
    let is_attached = below.first().is_some_and(|next| next.kind == Kind::Item)
        || below.get(length).is_some_and(|next| next.kind == Kind::Item);
    let is_placed = |block: &Block| block.indent <= item.indent && block.fields.is_empty() && names_a_line(block);
    if is_attached && !below[..length].iter().any(is_placed) { length } else { 0 }
}

/// A paragraph goes on, with its code and its remarks, until something else names a line.
fn paragraph_length(blocks: &[Block]) -> usize {
    let ends_paragraph = |block: &Block| match block.kind {
        Kind::Rule | Kind::Row => true,
        Kind::Text if opens_with_severity(&block.text) => true,
        // Its places are in the lines below its title.
        _ if opens_with_severity(&blocks[0].text) => false,
        Kind::Item | Kind::Text => block.indent <= blocks[0].indent && block.fields.is_empty() && names_a_line(block),
        _ => false,
    };
    blocks.iter().skip(1).position(ends_paragraph).map_or(blocks.len(), |at| at + 1)
}

/// Each row of a table, with its cells as fields. A table that says nothing about its rows but numbers has none.
fn rows(table: &[Block]) -> Vec<Part<'static>> {
    let [header, _, rows @ ..] = table else { return Vec::new() };
    let names = cells(&header.text);
    // A heading such as `Issue description` goes by the first of its words that is known.
    let meaning = |name: &String| names::meaning(name).or_else(|| name.split([' ', '/']).find_map(names::meaning));
    let meanings: Vec<Option<Meaning>> = names.iter().map(meaning).collect();
    let has_text =
        meanings.iter().any(|meaning| matches!(meaning, Some(Meaning::Title | Meaning::Text | Meaning::Advice)));
    let row = |row: &Block| {
        let mut body = Vec::new();
        for ((name, meaning), cell) in names.iter().zip(&meanings).zip(cells(&row.text)) {
            let mut block = Block::text(row.line, &format!("{name}: {cell}"));
            let is_id = name == "#" && cell.contains(char::is_alphabetic);
            let meaning = if is_id { Some(Meaning::Id) } else { *meaning };
            block.text.clone_from(&cell);
            block.fields = meaning.map(|meaning| (meaning, cell)).into_iter().collect();
            if block.text.contains(char::is_alphanumeric) {
                body.push(block);
            }
        }
        Part { shape: Shape::Row, lines: (row.line, row.line), title: String::new(), body: body.into() }
    };
    rows.iter().filter(|row| has_text || names_a_line(row)).map(row).collect()
}

fn cells(row: &str) -> Vec<String> {
    // No text holds a NUL, so it can stand in for an escaped bar.
    let row = row.replace("\\|", "\0").replace("<br>", " ");
    let inside = row.strip_prefix('|').unwrap_or(&row);
    inside.strip_suffix('|').unwrap_or(inside).split('|').map(|cell| cell.trim().replace('\0', "|")).collect()
}
