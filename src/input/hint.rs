//! Hints that spell out one exact edit. Anything less stays prose.

use super::diff;
use super::fence::{Around, Fence, fences};
use super::location::{self, Location};
use crate::model::{Category, Edit, Finding, Fix, LineSpan, Op, Severity};

pub fn edit(finding: &Finding) -> Fix {
    let is_nit = finding.severity == Severity::Nit;
    let hint = match &finding.hint {
        Some(hint) => hint,
        // A nit is often no more than its fix, as in `teh → the`.
        None if is_nit => &finding.summary,
        None => return Fix::Prose,
    };
    let blocks: Vec<Fence> = fences(hint, Around::Prose).collect();
    let fix = if blocks.is_empty() {
        let allows_bare = is_nit || matches!(finding.category, Category::Typo | Category::Style);
        on_cited_lines(finding, |lines| {
            token_replacement(hint, allows_bare, lines).or_else(|| removal(hint, finding, lines))
        })
    } else {
        fenced_edit(&blocks, finding)
    };
    fix.unwrap_or_default()
}

fn on_cited_lines(finding: &Finding, op: impl FnOnce(LineSpan) -> Option<Op>) -> Option<Fix> {
    Some(Fix::Edits(vec![Edit { op: op(finding.line?)?, file: finding.file.clone()? }]))
}

/// The edit in the one `suggestion` or `diff` fence of a hint. With two, it is not clear which is meant.
fn fenced_edit(blocks: &[Fence], finding: &Finding) -> Option<Fix> {
    let mut candidates = blocks
        .iter()
        .map(|block| (block.info.to_ascii_lowercase(), block))
        .filter(|(info, _)| info.starts_with("suggestion") || matches!(&**info, "diff" | "patch"));
    let (info, block) = candidates.next()?;
    if candidates.next().is_some() || blocks.iter().any(|block| !block.closed) {
        return None;
    }
    match &*info {
        // GitLab writes how many lines above and below are replaced too.
        "suggestion" | "suggestion:-0+0" => {
            on_cited_lines(finding, |lines| Some(Op::Lines { lines, new: block.body() }))
        }
        "diff" | "patch" => {
            diff::parse(&block.body(), &Location { file: finding.file.clone(), line: finding.line }).ok()
        }
        _ => None,
    }
}

const ARROWS: [&str; 3] = ["→", "->", "=>"];

/// The text after `word`, if it starts with that in any case.
fn without_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (head, tail) = text.split_at_checked(word.len())?;
    head.eq_ignore_ascii_case(word).then(|| tail.trim_start())
}

/// `replace a with b` or `a → b` as the whole hint. `allows_bare` accepts them without backticks.
fn token_replacement(hint: &str, allows_bare: bool, lines: LineSpan) -> Option<Op> {
    if hint.contains('\n') {
        return None;
    }
    let hint = without_word(hint, "nit:").unwrap_or(hint);
    let hint = without_word(hint, "typo:").unwrap_or(hint);
    let (pair, separators) = match without_word(hint, "replace ") {
        Some(pair) => (pair, &["with "][..]),
        None => (hint, &ARROWS[..]),
    };
    let (old, new) = match enclosed_pair(pair, separators, &['`']) {
        Some(pair) => pair,
        None if allows_bare => enclosed_pair(pair, separators, &['"', '\'']).or_else(|| bare_pair(pair, separators))?,
        None => return None,
    };
    (!old.trim().is_empty() && old != new).then(|| Op::Token { old: old.to_owned(), new: new.to_owned(), lines })
}

/// The text inside the opening quotes, and what follows them.
fn enclosed<'a>(text: &'a str, quotes: &[char]) -> Option<(&'a str, &'a str)> {
    let quote = text.chars().next().filter(|c| quotes.contains(c))?;
    text[1..].split_once(quote).map(|(inside, rest)| (inside, rest.trim_start()))
}

/// Two quoted texts with one of the `separators` between them, and nothing else.
fn enclosed_pair<'a>(text: &'a str, separators: &[&str], quotes: &[char]) -> Option<(&'a str, &'a str)> {
    let (old, rest) = enclosed(text, quotes)?;
    let (new, rest) = enclosed(separators.iter().find_map(|separator| without_word(rest, separator))?, quotes)?;
    matches!(rest, "" | ".").then_some((old, new))
}

/// One word for another, or the same letters spaced differently (`alot → a lot`).
fn bare_pair<'a>(text: &'a str, separators: &[&str]) -> Option<(&'a str, &'a str)> {
    let mut splits = separators.iter().flat_map(|separator| text.match_indices(separator));
    let (at, separator) = splits.next()?;
    let (old, new) = (&text[..at], text[at + separator.len()..].trim());
    if splits.next().is_some() || text.contains(['`', '"']) || separator == "with " && !old.ends_with(' ') {
        return None;
    }
    let old = old.trim();
    // A final full stop ends the sentence, unless it is the change itself.
    let new = new.strip_suffix('.').filter(|new| *new != old && !old.ends_with('.')).unwrap_or(new);
    let is_word = |text: &str| !text.is_empty() && !text.contains(char::is_whitespace);
    let has_stray_mark = old.ends_with(['-', '=', '<']) || new.starts_with('>') || new.ends_with(['?', '!']);
    let is_respacing = old.replace(' ', "") == new.replace(' ', "");
    (!has_stray_mark && (is_word(old) && is_word(new) || is_respacing)).then_some((old, new))
}

/// A hint that says to remove the cited lines, and nothing else.
fn removal(hint: &str, finding: &Finding, lines: LineSpan) -> Option<Op> {
    let is_import = finding.category == Category::UnusedImport;
    if !is_import && finding.category != Category::DeadCode {
        return None;
    }
    let hint = hint.trim_end_matches('.').to_lowercase();
    let words: Vec<&str> = hint.split_whitespace().collect();
    let ["remove" | "delete" | "drop", object @ ..] = &words[..] else { return None };
    let is_filler = |word: &&str| {
        matches!(*word, "the" | "this" | "these" | "that" | "unused" | "dead" | "unreachable" | "whole" | "entire")
    };
    let object: Vec<&str> = object.iter().copied().skip_while(is_filler).collect();
    let only_the_lines = match &object[..] {
        ["line"] | ["import", "line"] => lines.first == lines.last,
        ["lines"] | ["import", "lines"] => lines.first < lines.last,
        ["line" | "lines", cited @ ..] => location::span(&cited.join(" ")) == Some(lines),
        ["import" | "imports"] | ["import", "statement"] => is_import,
        ["block"] => lines.first < lines.last,
        [] | ["it" | "them" | "code"] => !names_part_of_a_line(&finding.summary),
        _ => false,
    };
    only_the_lines.then(|| Op::Lines { lines, new: String::new() })
}

fn names_part_of_a_line(summary: &str) -> bool {
    let mut words = summary.split(|c: char| !c.is_alphabetic()).map(str::to_lowercase);
    words.any(|word| matches!(word.trim_end_matches('s'), "parameter" | "param" | "argument" | "arg" | "condition"))
}
