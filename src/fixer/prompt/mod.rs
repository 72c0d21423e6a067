//! What fixers and reviewers are told. The wording is in the templates beside this file.

mod template;
#[cfg(test)]
mod tests;

use std::time::Duration;

use super::describe;
use crate::model::text::one_line;
use crate::model::{Finding, Review, Scope, Severity};
use template::{data, fill, flag};

const FIXER: &str = include_str!("fixer.md");
const REPRODUCER: &str = include_str!("reproducer.md");
const REVIEWER: &str = include_str!("reviewer.md");
/// How much of a failed round's evidence a person is shown.
const LINES_FOR_A_PERSON: usize = 12;

/// The project's own rules, by file name.
#[derive(Debug, Clone, Default)]
pub struct Standards(Vec<(String, String)>);

impl Standards {
    pub const FILES: [&str; 3] = ["CLAUDE.md", "AGENTS.md", "CONTRIBUTING.md"];

    /// Takes each file's name and text. One is often a copy of another, and is given once.
    pub fn new(files: impl IntoIterator<Item = (String, String)>) -> Self {
        let mut kept: Vec<(String, String)> = Vec::new();
        for (name, text) in files {
            if !text.trim().is_empty() && kept.iter().all(|(_, other)| *other != text) {
                kept.push((name, text));
            }
        }
        Self(kept)
    }
}

/// All that goes into a fixer's prompt.
pub struct Job<'a> {
    pub finding_id: &'a str,
    pub finding: &'a Finding,
    pub branch: Option<&'a str>,
    pub base: Option<&'a str>,
    pub standards: &'a Standards,
    /// What the user asks the fixer to heed most.
    pub focus: Option<&'a str>,
    pub branch_diff: &'a str,
    pub round: usize,
    /// The full evidence of each failed round.
    pub earlier: &'a [String],
    /// The diff of the latest round that failed.
    pub failed_diff: &'a str,
    pub test_output: &'a str,
    pub test_command: Option<&'a str>,
    pub timeout: Duration,
    pub needs_diagnosis: bool,
}

pub fn for_fixer(job: &Job<'_>) -> String {
    let brief = &job.finding.brief;
    let files = job.standards.0.iter().map(|(name, text)| format!("{}:\n\n{}", one_line(name), data(text)));
    let standards: Vec<String> = files.chain(brief.standards.as_deref().map(data)).collect();
    let earlier: Vec<String> = titled_rounds(job.round, job.earlier)
        .map(|(title, evidence)| format!("{title}\n\n{}", data(evidence)))
        .collect();
    let listed = match &brief.scope {
        Scope::Listed(files) => files.iter().map(|file| one_line(file)).collect::<Vec<_>>().join(", "),
        Scope::Declared | Scope::Anywhere => String::new(),
    };
    let slots = [
        ("branch", one_line(job.branch.unwrap_or_default())),
        ("base", one_line(job.base.unwrap_or_default())),
        ("context", data(brief.context.as_deref().unwrap_or_default())),
        ("standards", standards.join("\n\n")),
        ("focus", data(job.focus.unwrap_or_default())),
        ("finding", data(&describe::text(job.finding_id, job.finding))),
        ("declared", flag(listed.is_empty() && brief.scope != Scope::Anywhere)),
        ("anywhere", flag(brief.scope == Scope::Anywhere)),
        ("listed", listed),
        ("frozen", one_line(&brief.frozen.join(", "))),
        ("consider", flag(job.finding.severity == Severity::Consider)),
        ("diff", data(job.branch_diff)),
        ("test_output", data(job.test_output)),
        ("test_command", data(job.test_command.unwrap_or_default())),
        ("failed_diff", data(job.failed_diff)),
        ("timeout", job.timeout.as_secs().to_string()),
        ("nit", flag(job.finding.severity == Severity::Nit)),
        ("round", job.round.to_string()),
        ("earlier", earlier.join("\n\n")),
        ("needs_diagnosis", flag(job.needs_diagnosis)),
    ];
    fill(FIXER, &slots)
}

pub fn for_reviewer(finding_id: &str, finding: &Finding, review: &Review, report: &str, diff: &str) -> String {
    let slots = [
        ("role", one_line(review.role.as_deref().unwrap_or_default())),
        ("standards", data(review.standards.as_deref().unwrap_or_default())),
        ("asked", data(&review.instruction.clone().unwrap_or_else(|| describe::text(finding_id, finding)))),
        ("report", data(report)),
        ("diff", data(diff)),
    ];
    fill(REVIEWER, &slots)
}

/// `earlier` says why each attempt so far did not reproduce the bug.
pub fn for_reproducer(report: &str, test_command: Option<&str>, earlier: &[String]) -> String {
    let slots = [
        ("report", data(report)),
        ("test_command", data(test_command.unwrap_or_default())),
        ("earlier", earlier.iter().map(|attempt| data(attempt)).collect::<Vec<_>>().join("\n\n")),
    ];
    fill(REPRODUCER, &slots)
}

/// The start of each failed round's evidence, for a person to read.
pub(super) fn earlier_rounds(round: usize, earlier: &[String]) -> String {
    let mut text = String::new();
    for (title, evidence) in titled_rounds(round, earlier).filter(|(_, evidence)| !evidence.trim().is_empty()) {
        let start: Vec<&str> = evidence.lines().take(LINES_FOR_A_PERSON).collect();
        text.push_str(&format!("\n{title}\n{}\n", start.join("\n")));
    }
    text
}

/// The evidence of the rounds that led up to `round`, each with a title that gives its number.
fn titled_rounds(round: usize, earlier: &[String]) -> impl Iterator<Item = (String, &str)> {
    let first = round.saturating_sub(earlier.len()).max(1);
    (first..).zip(earlier).map(|(number, evidence)| (format!("Failed round {number}:"), evidence.as_str()))
}
