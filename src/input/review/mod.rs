//! Reviews and plans that are written in Markdown, or in plain text with labels.
//!
//! `blocks` sorts the lines, and `parts` cuts them into sections, list items and table rows. `outline` decides which
//! parts are findings, and `finding` reads each, with `places`, `title` and `edits`. `doubts` says which of
//! them may be none, and `notes` tells the user.

mod blocks;
mod doubts;
mod edits;
mod fields;
mod finding;
mod notes;
mod outline;
mod parts;
mod places;
mod title;

use super::error::{Error, Result};
use super::fence::{Around, fences};
use super::format::{Format, Reader};
use super::limits::{self, MAX_FINDINGS, MAX_REVIEW_BYTES};
use super::location::Location;
use super::normalize;
use super::prose::says;
use crate::model::{Batch, Finding};

pub use title::severity_in;

pub const FORMAT: Format = Format { aliases: &["md"], ..Format::new("markdown", Reader::Review) };

/// The findings in a review or a comment, in the order in which it has them. One that names no place has no `file`.
pub fn findings(text: &str) -> Vec<Finding> {
    search(&normalize::with_lf(text)).findings
}

/// Reads a text that must be a review.
pub fn read(text: &str) -> Result<Batch> {
    find(text)?.ok_or_else(|| {
        Error::new(
            "no finding in this Markdown",
            "give each open finding a heading, a list item or a table row, with a place such as `src/a.py:12`",
        )
    })
}

/// `None` if the text has no findings, and does not say that there are none.
pub fn find(text: &str) -> Result<Option<Batch>> {
    if text.len() > MAX_REVIEW_BYTES {
        return Err(limits::review_too_large());
    }
    let batch = search(text);
    if batch.findings.len() > MAX_FINDINGS {
        return Err(limits::too_many());
    }
    if batch.findings.is_empty() && text.lines().any(is_ticked_finding) {
        return Ok(Some(Batch { notes: vec!["every finding of the review is ticked as done".to_owned()], ..batch }));
    }
    Ok((!batch.findings.is_empty() || says_all_is_well(text)).then_some(batch))
}

/// Whether the text has the line under which `codex review` lists its findings.
pub fn is_from_codex(text: &str) -> bool {
    text.lines().any(opens_codex_list)
}

/// Whether the text has marks that no linter's plain lines have.
pub fn has_markup(text: &str) -> bool {
    text.lines().any(|line| {
        ["## ", "### ", "**", "```", "|--", "| --", "|:-"].iter().any(|mark| line.starts_with(mark))
            || blocks::after_bullet(line).is_some()
    })
}

pub fn has_headings(text: &str) -> bool {
    text.lines().any(|line| ["## ", "### ", "**"].iter().any(|mark| line.starts_with(mark)))
}

/// The text below the YAML that a page may start with.
pub fn after_front_matter(text: &str) -> impl Iterator<Item = &str> {
    let opening: Vec<&str> = text.lines().take(100).collect();
    text.lines().skip(blocks::front_matter(&opening))
}

/// The first place in a value that is known to name files.
pub fn first_place(text: &str) -> Option<Location> {
    let place = places::listed(&places::without_links(text)).into_iter().next()?;
    Some(Location { file: Some(place.file), line: place.line })
}

/// The first place that a sentence names.
pub fn first_mention(text: &str) -> Option<Location> {
    let place = places::find(&places::without_links(text)).into_iter().next()?;
    Some(Location { file: Some(place.file), line: place.line })
}

/// The words of a line that holds nothing but a bot's badges, or a comment that the forge hides.
pub fn badges(line: &str) -> Option<String> {
    let line = line.trim();
    if line.is_empty() || line.starts_with("<!--") && line.ends_with("-->") {
        return Some(String::new());
    }
    let is_image = line.starts_with("![") && line.ends_with(')') && !line.contains(") ");
    (is_image || blocks::is_badge_row(line)).then(|| places::without_links(line))
}

fn opens_codex_list(line: &str) -> bool {
    matches!(line.trim_end(), "Full review comments:" | "Review comment:")
}

fn search(text: &str) -> Batch {
    let text = normalize::uncoloured(text);
    // Codex prints its whole session first, with every file and diff that it looked at.
    let lines_above = text.lines().position(opens_codex_list).unwrap_or(0);
    let review: String = text.split_inclusive('\n').skip(lines_above).collect();
    let batch = outline::read(&blocks::read(&review, lines_above));
    if !batch.findings.is_empty() {
        return batch;
    }
    // A model may put its whole answer in a fence.
    let wrapper = fences(&text, Around::Prose).find(|fence| matches!(fence.info, "markdown" | "md"));
    wrapper.map_or(batch, |fence| outline::read(&blocks::read(&fence.body(), fence.line)))
}

fn is_ticked_finding(line: &str) -> bool {
    blocks::after_bullet(line).is_some_and(|item| item.starts_with("[x]") && !places::find(item).is_empty())
}

fn says_all_is_well(text: &str) -> bool {
    const VERDICTS: &[&str] = &["no issues found", "no problems found", "no findings", "found no issues", "lgtm"];
    const RESERVATIONS: &[&str] = &[
        "apart from",
        "but",
        "consider",
        "except",
        "however",
        "must",
        "needs",
        "nit",
        "once",
        "other",
        "otherwise",
        "please",
        "should",
        "though",
    ];
    says(text, VERDICTS) && !says(text, RESERVATIONS) && !text.lines().any(places::names_a_line)
}
