//! Whether a review plainly calls a part a problem.
//!
//! Praise, a recap and a list of what was mended name files and lines just as findings do, and no list of words tells
//! them apart. So a finding is certain only if the review itself says what it is.

use super::finding::{Candidate, Placing};
use super::parts::{Part, Shape};
use super::title::{Role, Title, severity_in};
use crate::input::names::Meaning;
use crate::input::prose::{is_among, says, words};
use crate::model::Finding;

/// What the titles above a part say that it is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Setting {
    /// There is no title but that of the page.
    #[default]
    Untitled,
    Problems,
    /// Things to do or ranks, as in `Recommendations` and `High priority`, which may repeat the findings.
    Requests,
    /// A topic, such as `Security`, that may hold good and bad alike.
    Topic,
    /// A recap, or what is done already. No title further in changes that.
    Settled,
}

impl Setting {
    /// The setting of the parts below `title`. `is_page` says that it heads the whole review.
    pub fn within(self, title: &Title, is_page: bool) -> Self {
        const REQUESTS: &[&str] =
            &["recommendations", "steps", "tasks", "fixes", "areas", "requested", "required", "could be improved"];
        let is_ranked = severity_in(&title.text).is_some() || title.severity.is_some();
        let is_list = title.role == Role::List;
        if self == Self::Settled || says_done(&title.text) || title.role == Role::Recap && !is_page {
            Self::Settled
        } else if is_list && !title.places.is_empty() {
            // A file's name only groups what the title above it announced.
            if self == Self::Untitled { Self::Requests } else { self }
        } else if title.names_problems() {
            // A page called `Review findings` has its verdict and its praise too.
            if is_page && says(&title.text, &["review", "audit"]) { Self::Requests } else { Self::Problems }
        } else if is_list && (is_ranked || says(&title.text, REQUESTS)) && !says(&title.text, &["note", "notes"]) {
            if self == Self::Problems { self } else { Self::Requests }
        } else if is_page && !says(&title.text, &["changes"]) {
            self
        } else {
            Self::Topic
        }
    }
}

pub fn is_certain(finding: &Finding, part: &Part<'_>, title: &Title, candidate: &Candidate<'_>, at: Setting) -> bool {
    if at == Setting::Settled || sounds_content(part, title) {
        return false;
    }
    let is_section = matches!(part.shape, Shape::Section { .. });
    // Green marks what is fine as often as what is minor.
    let has_own_rank = title.severity.is_some() && title.role == Role::Other && !part.title.contains('🟢');
    let is_declared = opens_as_problem(&part.title) || has_own_rank || has_problem_field(part);
    if !finding.fix.edits().is_empty() {
        true
    } else if finding.file.is_none() {
        is_section
            && title.role == Role::Other
            && (has_problem_field(part) || at == Setting::Problems && title.is_numbered)
    } else {
        let has_file_field = part.lead().iter().any(|block| block.field(Meaning::File).is_some());
        match at {
            Setting::Problems if !is_section || title.is_numbered || candidate.placing() == Placing::Stated => true,
            Setting::Problems | Setting::Requests => is_declared || finding.line.is_some(),
            Setting::Untitled if candidate.placing() == Placing::Stated => {
                is_declared || finding.line.is_some() || has_file_field && part.shape != Shape::Item
            }
            _ => is_declared,
        }
    }
}

/// Whether a line says of the findings that they are all mended.
pub fn calls_all_done(line: &str) -> bool {
    line.split(". ")
        .any(|sentence| says(sentence, &["all"]) && says(sentence, &["issues", "findings"]) && says_done(sentence))
}

/// As in `Bug 2: …` or `Issue: …`.
fn opens_as_problem(title: &str) -> bool {
    words(title).first().is_some_and(|word| is_among(word, "issue finding bug vuln problem step task"))
}

/// A row's `Description` may describe anything, so there it takes advice or a severity.
fn has_problem_field(part: &Part<'_>) -> bool {
    let mut labels = part.lead().iter().flat_map(|block| &block.fields).map(|(meaning, _)| *meaning);
    labels.any(|label| {
        matches!(label, Meaning::Advice | Meaning::Severity) || label == Meaning::Text && part.shape != Shape::Row
    })
}

fn says_done(text: &str) -> bool {
    says(text, &["fixed", "resolved", "addressed", "completed", "applied"]) && !says(text, &["not", "be"])
}

/// Whether its own words approve, or say that nothing is left to do.
fn sounds_content(part: &Part<'_>, title: &Title) -> bool {
    const APPROVALS: &str = "ok good great excellent nice lgtm correct correctly verified confirmed";
    const NOTHING_TO_DO: &[&str] = &["no action", "no change needed", "no changes needed", "fix applied"];
    let is_closed = |line: &str| {
        let is_status = words(line).first().is_some_and(|word| word == "status");
        says(line, NOTHING_TO_DO) || is_status && says_done(line) || line.contains('✅') && part.shape == Shape::Row
    };
    part.title.contains('✅')
        || says_done(&title.text)
        || says(&title.text, NOTHING_TO_DO)
        || words(&title.text).first().is_some_and(|word| is_among(word, APPROVALS))
        || part.body.iter().any(|block| block.has_words() && is_closed(&block.source))
}
