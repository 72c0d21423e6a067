//! Tells the user what was not read as findings, and which findings may be none.

use super::blocks::{Block, Kind};
use super::places;
use crate::input::error::excerpt;

/// Past this many, a note gives lines without their words.
const MOST_QUOTED: usize = 5;
/// Past this many, a note only counts.
const MOST_NAMED: usize = 100;

/// Lines of the input that a note points at.
pub struct Passage<'a> {
    /// Its title, or nothing.
    pub words: &'a str,
    pub lines: (usize, usize),
}

pub fn uncertain(findings: &[Passage<'_>]) -> Option<String> {
    (!findings.is_empty()).then(|| {
        format!(
            "read as findings, but may be praise, a recap or done already: {}; check them in --export",
            enumerate(findings)
        )
    })
}

/// `spans` are the first and last lines of the findings.
pub fn unread(blocks: &[Block], mut spans: Vec<(usize, usize)>) -> Option<String> {
    spans.sort_unstable();
    let first_finding = spans.first()?.0;
    let is_read = |block: &Block| {
        spans[..spans.partition_point(|span| span.0 <= block.line)].last().is_some_and(|span| block.line <= span.1)
    };
    let mut passages = Vec::new();
    for section in blocks.chunk_by(|_, next| !matches!(next.kind, Kind::Heading(_))) {
        let said: Vec<&Block> = section.iter().filter(|block| block.has_words() || block.is_fence()).collect();
        if let [heading, .., last] = said.as_slice()
            && matches!(heading.kind, Kind::Heading(level) if level > 1 || heading.line > first_finding)
            && !section.iter().any(is_read)
        {
            passages
                .push(Passage { words: heading.text.trim_matches(['*', ':']), lines: (heading.line, last_line(last)) });
            continue;
        }
        // Plain prose ahead of the findings introduces them.
        let may_matter = |block: &&Block| {
            let is_listed = block.kind == Kind::Row || block.kind == Kind::Item && block.fields.is_empty();
            let is_remark = block.line > first_finding && !matches!(block.kind, Kind::Heading(_));
            !is_read(block) && (places::names_a_line(&block.text) || is_listed || is_remark)
        };
        for run in said.split(|block| !may_matter(block)) {
            if let (Some(first), Some(last)) = (run.first(), run.last()) {
                passages.push(Passage { words: "", lines: (first.line, last_line(last)) });
            }
        }
    }
    (!passages.is_empty())
        .then(|| format!("not read as findings: {}; --export shows what was read", enumerate(&passages)))
}

fn last_line(block: &Block) -> usize {
    block.line + block.source.matches('\n').count()
}

pub fn unclosed(blocks: &[Block]) -> Option<String> {
    let fence = blocks.iter().find(|block| matches!(block.kind, Kind::Fence { is_closed: false, .. }))?;
    Some(format!("the fence on line {} is never closed, so no finding after it is read", fence.line))
}

/// Names every passage, since one that is only counted cannot be looked up.
fn enumerate(passages: &[Passage<'_>]) -> String {
    let numbers = |passage: &Passage<'_>| match passage.lines {
        (first, last) if first == last => first.to_string(),
        (first, last) => format!("{first}-{last}"),
    };
    let quote = |passage: &Passage<'_>| {
        let unit = if passage.lines.0 == passage.lines.1 { "line" } else { "lines" };
        let lines = format!("{unit} {}", numbers(passage));
        if passage.words.is_empty() {
            lines
        } else {
            format!("\"{}\" ({lines})", excerpt(&passage.words.replace("**", "")))
        }
    };
    let mut names: Vec<String> = passages.iter().take(MOST_QUOTED).map(quote).collect();
    let rest: Vec<String> = passages.iter().take(MOST_NAMED).skip(MOST_QUOTED).map(numbers).collect();
    match rest.as_slice() {
        [] => {}
        [only] if !only.contains('-') => names.push(format!("line {only}")),
        _ => names.push(format!("lines {}", rest.join(", "))),
    }
    if passages.len() > MOST_NAMED {
        names.push(format!("and {} more", passages.len() - MOST_NAMED));
    }
    names.join(", ")
}
