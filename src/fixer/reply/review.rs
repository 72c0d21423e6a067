//! A reviewer's answer.

use super::blocks::{self, Block, is_nothing, join, label};
use crate::model::text::one_line;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Judgement {
    pub passed: bool,
    pub reasons: String,
    /// Other problems that it saw, one line each.
    pub discovered: Vec<String>,
}

const VERDICTS: [&str; 2] = ["PASS", "FAIL"];

/// `PASS` passes on the first line or on a line of its own, unless the answer gives another verdict too.
pub fn read_review(text: &str) -> Judgement {
    let mut all = blocks::split(text.trim());
    // The whole answer may be in a fence.
    if let Some(first @ Block::Code { body, .. }) = all.first().copied()
        && first.may_be_prose()
    {
        all.splice(..1, blocks::split(body.trim()));
    }
    let heading = all.iter().enumerate().find_map(|(at, block)| {
        let Block::Line(line) = block else { return None };
        let (name, value) = label(line);
        matches!(&*name, "discovered" | "discovered_issues").then_some((at, value))
    });
    let (said, discovered) = match heading {
        Some((at, value)) => (&all[..at], bullets(value, &all[at + 1..])),
        None => (&all[..], Vec::new()),
    };
    let stated = |block: &Block<'_>| match block {
        Block::Line(line) => blocks::verdict(line, &VERDICTS).map(|(verdict, rest)| (verdict, rest.to_owned())),
        Block::Code { .. } => None,
    };
    let mut verdicts = said.iter().enumerate().filter_map(|(at, block)| Some((at, stated(block)?)));
    let Some((at, (verdict, rest))) = verdicts.find(|(at, (_, rest))| *at == 0 || rest.is_empty()) else {
        let reasons = format!("no PASS or FAIL on the first line, or on a line of its own\n{}", join(said));
        return Judgement { passed: false, reasons: reasons.trim_end().to_owned(), discovered };
    };
    let ahead = join(&said[..at]);
    let mut reasons = format!("{ahead}{rest}\n{}", join(&said[at + 1..])).trim().to_owned();
    // As in `PASS: no`.
    let is_denied =
        [&rest, &ahead].iter().flat_map(|text| text.split(|c: char| !c.is_alphabetic())).any(|word| word == "FAIL")
            || matches!(rest.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase().as_str(), "no" | "false");
    let is_taken_back =
        verdict == "PASS" && (is_denied || all.iter().filter_map(stated).any(|(verdict, _)| verdict == "FAIL"));
    if is_taken_back {
        reasons.insert_str(0, "both PASS and FAIL\n");
    }
    Judgement { passed: verdict == "PASS" && !is_taken_back, reasons, discovered }
}

/// An indented or unmarked line goes with the bullet above it, up to an empty line.
fn bullets(first: &str, blocks: &[Block<'_>]) -> Vec<String> {
    let mut items = vec![first.to_owned()];
    let mut has_bullets = false;
    // No empty line has come since the last bullet.
    let mut in_bullet = false;
    for block in blocks {
        let Block::Line(line) = block else { continue };
        if line.starts_with("# ") || line.starts_with("## ") {
            break;
        }
        let marked = line.split_once(' ').filter(|(mark, _)| {
            matches!(*mark, "-" | "*" | "+" | "•" | "###")
                || mark.strip_suffix(['.', ')']).is_some_and(|digits| digits.parse::<u32>().is_ok())
        });
        match (marked, items.last_mut()) {
            (Some((_, text)), _) => items.push(text.to_owned()),
            (None, Some(last)) if has_bullets && (in_bullet || line.starts_with(' ')) => *last += &format!("\n{line}"),
            _ if !has_bullets => items.push((*line).to_owned()),
            _ => {}
        }
        has_bullets |= marked.is_some();
        in_bullet = !line.is_empty() && (in_bullet || marked.is_some());
    }
    items.iter().filter(|item| !is_nothing(item)).map(|item| one_line(item)).collect()
}
