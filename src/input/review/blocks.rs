//! A review as a row of blocks: one for each line, and one for each fence.
//!
//! Reviewers do not keep to CommonMark, whose parser would also read `__init__.py` as bold.

use std::collections::HashMap;

use super::places;
use super::title::{Role, Title, opens_with_severity};
use crate::input::fence::{Around, Fence, fences};
use crate::input::names::{self, Meaning};

/// A line in bold stands for a heading below all real ones.
pub const BOLD_LEVEL: usize = 7;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Kind {
    Heading(usize),
    Item,
    Row,
    Rule,
    Text,
    Blank,
    Fence { language: String, is_closed: bool },
}

#[derive(Debug, Clone)]
pub struct Block {
    pub kind: Kind,
    /// Its line in the input, counted from 1.
    pub line: usize,
    pub indent: usize,
    /// Without the marks of its kind. For a fence, the code.
    pub text: String,
    /// As it was written.
    pub source: String,
    /// The labelled values on its line, as in `**File:** a.py`. A value is empty if it follows on later lines.
    pub fields: Vec<(Meaning, String)>,
}

impl Block {
    pub fn text(line: usize, text: &str) -> Self {
        Self { kind: Kind::Text, line, indent: 0, text: text.to_owned(), source: text.to_owned(), fields: fields(text) }
    }

    pub fn field(&self, wanted: Meaning) -> Option<&str> {
        self.fields.iter().find(|(meaning, _)| *meaning == wanted).map(|(_, value)| value.as_str())
    }

    /// What the line's first label means.
    pub fn label(&self) -> Option<Meaning> {
        self.fields.first().map(|(meaning, _)| *meaning)
    }

    pub fn is_fence(&self) -> bool {
        matches!(self.kind, Kind::Fence { .. })
    }

    pub fn has_words(&self) -> bool {
        matches!(self.kind, Kind::Heading(_) | Kind::Item | Kind::Row | Kind::Text)
    }
}

/// `lines_above` is how many lines of the input come before `text`.
pub fn read(text: &str, lines_above: usize) -> Vec<Block> {
    let lines: Vec<&str> = text.lines().collect();
    let fences: HashMap<usize, _> = fences(text, Around::Prose)
        .filter(|fence| !lists_tasks(fence, &lines))
        .map(|fence| (fence.line, fence))
        .collect();
    let mut blocks = Vec::new();
    let mut at = front_matter(&lines);
    while let Some(line) = lines.get(at) {
        let mut block = line_block(if line.starts_with("```") { "" } else { line }, lines_above + at + 1);
        let mut length = 1;
        if let Some(fence) = fences.get(&(at + 1)) {
            let language = fence.info.split_whitespace().next().unwrap_or_default().to_lowercase();
            let code = fence.body();
            length += code.lines().count() + usize::from(fence.closed);
            let source = lines[at..lines.len().min(at + length)].join("\n");
            let kind = Kind::Fence { language, is_closed: fence.closed };
            block = Block { kind, text: code, source, fields: Vec::new(), ..block };
        }
        blocks.push(block);
        at += length;
    }
    read_underlines(&mut blocks);
    read_lone_lines(&mut blocks);
    demote_captions(&mut blocks);
    demote_labels(&mut blocks);
    blocks
}

/// Whether a fence holds CodeRabbit's tasks, file by file. Folded away, it only repeats the comments around it.
fn lists_tasks(fence: &Fence, lines: &[&str]) -> bool {
    let above = lines[..fence.line - 1].iter().rfind(|line| !line.trim().is_empty());
    fence.body().lines().any(opens_file) && !above.is_some_and(|line| line.contains("<summary>"))
}

fn opens_file(line: &str) -> bool {
    line.starts_with("In `@") && line.ends_with("`:")
}

/// A word or two such as `Findings`, which is a heading in text that was copied from a terminal.
fn is_bare_title(line: &str) -> bool {
    line.len() < 30
        && line.starts_with(char::is_uppercase)
        && line.chars().all(|c| c.is_alphabetic() || c == ' ')
        && label(line).is_none()
        && matches!(Title::read(line, false).role, Role::List | Role::Aside)
}

/// How many lines the YAML at the top of a page takes.
pub fn front_matter(lines: &[&str]) -> usize {
    let ["---", rest @ ..] = lines else { return 0 };
    let is_yaml = |line: &&str| line.starts_with(char::is_lowercase) || line.starts_with(' ') || line.is_empty();
    match rest.iter().position(|line| *line == "---") {
        Some(length) if rest[..length].iter().all(is_yaml) => length + 2,
        _ => 0,
    }
}

fn line_block(source: &str, line: usize) -> Block {
    let spaced = source.replace('\u{a0}', " ").replace('\t', "    ");
    let indent = spaced.len() - spaced.trim_start_matches(' ').len();
    let (kind, text) = classify(spaced.trim().trim_start_matches("> "), indent);
    let fields = if matches!(kind, Kind::Item | Kind::Text) { fields(text) } else { Vec::new() };
    Block { kind, line, indent, text: text.to_owned(), source: source.to_owned(), fields }
}

fn classify(line: &str, indent: usize) -> (Kind, &str) {
    let level = line.len() - line.trim_start_matches('#').len();
    let is_rule = line.chars().count() >= 3 && line.chars().all(|c| "-=_*─━═".contains(c));
    if line.is_empty() || matches!(line, "<details>" | "<summary>") || line.starts_with("<!--") && line.ends_with("-->")
    {
        (Kind::Blank, "")
    } else if is_rule || line == "</details>" {
        (Kind::Rule, "")
    } else if indent < 4 && (1..=6).contains(&level) && line[level..].starts_with(' ') {
        (Kind::Heading(level), line[level..].trim())
    } else if let Some((_, rest)) = line.split_once("<summary>") {
        (Kind::Heading(BOLD_LEVEL), rest.split("</summary>").next().unwrap_or(rest).trim())
    } else if opens_file(line) || is_bare_title(line.trim_start_matches("• ")) {
        (Kind::Heading(BOLD_LEVEL), line.trim_start_matches("• "))
    } else if let Some(rest) = after_bullet(line) {
        (Kind::Item, rest)
    } else if line.starts_with('|') {
        (Kind::Row, line)
    } else if indent == 0 && is_bold_title(line) {
        (Kind::Heading(BOLD_LEVEL), line)
    } else {
        (Kind::Text, line)
    }
}

pub fn after_bullet(line: &str) -> Option<&str> {
    if let Some((digits, rest)) = line.split_once(')')
        && digits.starts_with(|c: char| c.is_ascii_digit())
        && digits.parse::<u16>().is_ok()
        && rest.starts_with(char::is_uppercase)
    {
        return Some(rest.trim());
    }
    let (mark, rest) = line.split_once(' ')?;
    let is_number = mark.strip_suffix(['.', ')']).is_some_and(|digits| digits.parse::<u16>().is_ok());
    (is_number || matches!(mark, "-" | "*" | "+" | "•")).then(|| rest.trim())
}

/// A line that is all bold, or whose bold start is numbered.
fn is_bold_title(line: &str) -> bool {
    let start = line.trim_start_matches(|c: char| !c.is_ascii() && !c.is_alphanumeric() || c == ' ');
    let Some((title, rest)) = start.strip_prefix("**").and_then(|rest| rest.split_once("**")) else { return false };
    let is_field = fields(line).first().is_some_and(|(meaning, value)| *meaning != Meaning::Text || value.is_empty());
    !is_field && (matches!(rest, "" | ":") || after_bullet(title).is_some())
}

/// CodeRabbit's badges, as in `_⚠️ Potential issue_ | _🟠 Major_`.
pub fn is_badge_row(line: &str) -> bool {
    line.starts_with('_') && line.ends_with('_') && line.contains("_ | _")
}

/// Reads `**Name:** value`, `**Name**: value` and `Name: value`, several to a line, and a label that stands alone.
fn fields(line: &str) -> Vec<(Meaning, String)> {
    if is_badge_row(line) {
        return vec![(Meaning::Severity, line.to_owned())];
    }
    let Some(first) = field(line) else { return Vec::new() };
    let pieces = line.split(" | ").flat_map(|piece| piece.split(" · ")).flat_map(|piece| piece.split(", **"));
    let all: Vec<_> = pieces.filter_map(field).collect();
    if all.len() > 1 { all } else { vec![first] }
}

fn field(text: &str) -> Option<(Meaning, String)> {
    let Some((name, value)) = text.split_once([':', '：']) else {
        let is_bold = text.starts_with("**");
        return label(text).filter(|_| is_bold).map(|meaning| (meaning, String::new()));
    };
    // In `**Name:** value`, the closing marks come after the colon.
    let is_still_bold = name.matches("**").count() == 1;
    let value = if is_still_bold { value.replacen("**", "", 1) } else { value.to_owned() };
    Some((label(name)?, value.trim().to_owned()))
}

/// A remark in brackets may follow the name, as in `Before (line 3)`.
fn label(name: &str) -> Option<Meaning> {
    let (name, remark) = name.split_once(" (").unwrap_or((name, ""));
    let is_plain =
        !name.contains(['`', '.', '[']) && (remark.is_empty() || remark.trim_end_matches('*').ends_with(')'));
    names::meaning(name).filter(|_| is_plain)
}

/// Makes a heading of a lone line that has `===` or `---` right below it.
fn read_underlines(blocks: &mut [Block]) {
    for at in 1..blocks.len() {
        let stands_alone = at == 1 || blocks[at - 2].kind == Kind::Blank;
        let (title, rule) = (&blocks[at - 1], &blocks[at]);
        let is_title = title.kind == Kind::Text && title.fields.is_empty() && !title.text.ends_with('.');
        let is_followed_by_field = blocks.get(at + 1).is_some_and(|next| !next.fields.is_empty());
        let is_underline = rule.kind == Kind::Rule && !rule.source.contains("</details>");
        if stands_alone && is_title && is_underline && !is_followed_by_field {
            let level = if rule.source.starts_with('=') { 1 } else { 2 };
            blocks[at - 1].kind = Kind::Heading(level);
            blocks[at].kind = Kind::Blank;
        }
    }
}

/// Text from a terminal has lost its `#` marks. Its titles are the short lines that stand alone or on top of a list,
/// if there are several.
fn read_lone_lines(blocks: &mut [Block]) {
    if blocks.iter().any(|block| matches!(block.kind, Kind::Heading(..BOLD_LEVEL))) {
        return;
    }
    let is_gap = |at: Option<usize>| at.and_then(|at| blocks.get(at)).is_none_or(|block| block.kind == Kind::Blank);
    let is_title = |&at: &usize| {
        let Block { kind, text, fields, .. } = &blocks[at];
        let is_short = text.len() < 40 && text.chars().all(|c| c.is_alphabetic() || c == ' ');
        let stands_alone = is_gap(at.checked_sub(1)) && is_gap(Some(at + 1));
        let is_lone_title = is_short && stands_alone && label(text).is_none() && text.starts_with(char::is_uppercase);
        let tops_list = is_gap(at.checked_sub(1))
            && blocks.get(at + 1).is_some_and(|next| next.kind == Kind::Item && next.fields.is_empty())
            && blocks[at].indent == 0
            && text.len() < 100
            && !text.ends_with(['.', ':', '!', '?', ',', ';', '{', '}'])
            && !opens_with_severity(text)
            && !places::names_a_line(text);
        matches!(kind, Kind::Text | Kind::Heading(_)) && fields.is_empty() && (is_lone_title || tops_list)
    };
    let titles: Vec<usize> = (0..blocks.len()).filter(is_title).collect();
    if titles.len() > 1 {
        for at in titles {
            blocks[at].kind = Kind::Heading(BOLD_LEVEL);
        }
    }
}

/// Two kinds of heading belong to the finding above them: `**Line 3**` right below its `File:`, and a caption such as
/// `### Examples:` in a fold, whose section would otherwise outlast the fold.
fn demote_captions(blocks: &mut [Block]) {
    let mut open_folds = 0_usize;
    let mut follows_file = false;
    for block in blocks.iter_mut().filter(|block| !block.is_fence()) {
        let is_caption = match block.kind {
            Kind::Heading(BOLD_LEVEL) => follows_file && places::leading_lines(&block.text).is_some(),
            Kind::Heading(_) => open_folds > 0 && block.text.ends_with(':'),
            _ => false,
        };
        if is_caption {
            block.kind = Kind::Text;
            block.fields = fields(&block.text);
        }
        open_folds += block.source.matches("<details").count();
        open_folds = open_folds.saturating_sub(block.source.matches("</details>").count());
        follows_file = block.field(Meaning::File).is_some();
    }
}

/// A subheading such as `Problem` or `How` labels a field of the finding above it, and opens no section.
fn demote_labels(blocks: &mut [Block]) {
    // The deepest level at which a heading opens a section of its own.
    let mut open_level = None;
    for block in blocks {
        let Kind::Heading(level) = block.kind else { continue };
        let meaning = label(block.text.trim_end_matches([':', '*'])).filter(|meaning| *meaning != Meaning::Title);
        match meaning {
            Some(meaning) if open_level.is_some_and(|open| level > open) => {
                block.kind = Kind::Text;
                block.fields = vec![(meaning, String::new())];
            }
            // After `### 1. Title`, even `### Fix` belongs to that finding.
            _ if level < BOLD_LEVEL => open_level = Some(level - usize::from(after_bullet(&block.text).is_some())),
            _ => {}
        }
    }
}
