//! A document as headings, fences and lines. Lines stay as written, since Markdown reads `__init__.py` as bold.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

pub use crate::input::prose::{says, words};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Block<'a> {
    Heading(usize, &'a str),
    Line(&'a str),
    Fence { language: String, body: String, is_closed: bool },
}

pub fn blocks(text: &str) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    // How much of the text is in `blocks` already.
    let mut done = 0;
    let mut in_fence = false;
    for (event, range) in Parser::new(text).into_offset_iter() {
        let source = text[range.clone()].trim_end();
        let block = match event {
            Event::Start(Tag::Heading { level, .. }) if source.starts_with('#') => {
                Block::Heading(level as usize, source.trim_matches('#').trim())
            }
            // An underlined heading. Markdown also takes bold fields with `---` right below them for one.
            Event::Start(Tag::Heading { level, .. }) if source.lines().count() == 2 && !source.contains("**") => {
                Block::Heading(level as usize, source.lines().next().unwrap_or_default().trim())
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => {
                in_fence = true;
                let is_closed = source.contains('\n') && (source.ends_with("```") || source.ends_with("~~~"));
                Block::Fence { language: language.to_lowercase(), body: String::new(), is_closed }
            }
            Event::Text(piece) if in_fence => {
                if let Some(Block::Fence { body, .. }) = blocks.last_mut() {
                    body.push_str(&piece);
                }
                continue;
            }
            Event::End(TagEnd::CodeBlock) => {
                in_fence = false;
                continue;
            }
            _ => continue,
        };
        blocks.extend(text.get(done..range.start).unwrap_or_default().lines().map(line));
        blocks.push(block);
        done = range.end + usize::from(text[range.end..].starts_with('\n'));
    }
    blocks.extend(text[done..].lines().map(line));
    blocks
}

/// Markdown sees no heading where a no-break space follows the marks, as it does in pasted text.
fn line(text: &str) -> Block<'_> {
    let rest = text.trim_start_matches('#');
    match text.len() - rest.len() {
        level @ 1..=6 if rest.starts_with('\u{a0}') => Block::Heading(level, rest.trim()),
        _ => Block::Line(text),
    }
}

/// What follows a list's or a quote's mark, if the line has one.
pub fn after_bullet(line: &str) -> Option<&str> {
    let (mark, rest) = line.trim_start().split_once(char::is_whitespace)?;
    let is_number = mark.strip_suffix(['.', ')']).is_some_and(|digits| digits.parse::<u32>().is_ok());
    (is_number || matches!(mark, "-" | "*" | "+" | "•" | ">")).then(|| rest.trim())
}

/// The line, trimmed, without a list's or a quote's mark.
pub fn unbulleted(line: &str) -> &str {
    after_bullet(line).unwrap_or(line.trim())
}

/// Reads `**Name:** value`, `**Name**: value` and `Name: value`. The name comes as lower-case words.
pub fn field(line: &str) -> Option<(String, &str)> {
    let (name, value) = unbulleted(line).split_once(':')?;
    // In `**Name:** value`, the closing marks come after the colon.
    let is_still_bold = name.starts_with(['*', '_']) && !name.trim_end().ends_with(['*', '_']);
    let value = if is_still_bold { value.trim_start_matches(['*', '_']) } else { value };
    let is_name =
        name.len() < 40 && name.chars().all(|c| c.is_alphabetic() || c.is_whitespace() || "*_()-".contains(c));
    is_name.then(|| (words(name).join(" "), value.trim()))
}

/// The pieces of a line, each with whether it is a code span.
pub fn spans(line: &str) -> Vec<(&str, bool)> {
    let mut pieces = Vec::new();
    let mut rest = line;
    while let Some(start) = rest.find('`') {
        let inside = rest[start..].trim_start_matches('`');
        let backticks = &rest[start..rest.len() - inside.len()];
        let Some((code, after)) = inside.split_once(backticks) else { break };
        pieces.extend([(&rest[..start], false), (code.trim(), true)]);
        rest = after;
    }
    pieces.push((rest, false));
    pieces
}

/// The line without its code spans.
pub fn prose(line: &str) -> String {
    spans(line).into_iter().filter(|(_, is_code)| !is_code).map(|(text, _)| text).collect::<Vec<_>>().join(" ")
}
