//! Markdown's fenced code blocks, as reviewers write them.
//!
//! A CommonMark parser would read them differently: it sees no fence that is indented by four spaces or stands right
//! under an HTML tag, and it ends a suggestion at an indented fence that is part of the suggested text.

use super::yaml;

pub struct Fence<'a> {
    /// The text after the opening marks.
    pub info: &'a str,
    /// The opening line, counted from 1.
    pub line: usize,
    pub closed: bool,
    indent: usize,
    raw: &'a str,
}

impl Fence<'_> {
    /// The content, less the fence's own indentation.
    pub fn body(&self) -> String {
        self.raw.split_inclusive('\n').map(|line| &line[indent(line).min(self.indent)..]).collect()
    }
}

fn indent(line: &str) -> usize {
    line.bytes().take_while(|&b| b == b' ').count()
}

/// The marks that open a fence line, and the text after them.
fn marks(line: &str) -> Option<(&str, &str)> {
    let rest = line.trim_ascii();
    let mark = rest.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let (marks, info) = rest.split_at(rest.len() - rest.trim_start_matches(mark).len());
    (marks.len() >= 3 && !info.contains('`')).then_some((marks, info.trim_ascii()))
}

/// What surrounds the fences.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Around {
    Prose,
    /// A fence inside a YAML text value does not count.
    ProseOrYaml,
}

/// The outermost fences. Marks that are indented further than the opening ones are content.
pub fn fences(text: &str, around: Around) -> impl Iterator<Item = Fence<'_>> {
    let mut lines = text.split_inclusive('\n').zip(1..).scan(0, |offset, (text, number)| {
        let start = *offset;
        *offset += text.len();
        Some(Line { text, number, start })
    });
    std::iter::from_fn(move || {
        let (opening, opening_marks, info) = next_opening(&mut lines, around)?;
        let depth = indent(opening.text);
        let closing = lines.find(|line| {
            indent(line.text) <= depth + 1
                && marks(line.text).is_some_and(|(marks, info)| marks.starts_with(opening_marks) && info.is_empty())
        });
        let start = opening.start + opening.text.len();
        let end = closing.map_or(text.len(), |line| line.start);
        Some(Fence { info, line: opening.number, closed: closing.is_some(), indent: depth, raw: &text[start..end] })
    })
}

#[derive(Clone, Copy)]
struct Line<'a> {
    text: &'a str,
    number: usize,
    /// Its offset in the whole text.
    start: usize,
}

/// The next line that opens a fence, with its marks and the text after them.
fn next_opening<'a>(lines: impl Iterator<Item = Line<'a>>, around: Around) -> Option<(Line<'a>, &'a str, &'a str)> {
    // Inside a YAML text value, the indentation of its key.
    let mut key_indent = None;
    for line in lines {
        if line.text.trim_ascii().is_empty() || key_indent.is_some_and(|key| indent(line.text) > key) {
            continue;
        }
        if around == Around::ProseOrYaml {
            key_indent = yaml::opens_text(line.text.trim_ascii_end());
        }
        if let Some((marks, info)) = marks(line.text) {
            return Some((line, marks, info));
        }
    }
    None
}
