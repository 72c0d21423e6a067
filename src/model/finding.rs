//! A finding as its input stated it, before any look at the repository.

use std::time::SystemTime;

use serde::Serialize;

use super::{Brief, Fix, LineSpan};

/// Everything that one input holds.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Batch {
    pub header: Header,
    pub findings: Vec<Finding>,
    /// Things the user should know about how the input was read.
    pub notes: Vec<String>,
    /// When the file that held it was last written.
    pub written: Option<SystemTime>,
}

/// What a packet says about the review as a whole.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Header {
    pub source: Source,
    pub pr: Option<u64>,
    pub url: Option<String>,
    pub base: Option<String>,
    /// The branch that was reviewed.
    pub head: Option<String>,
    pub cycle: Option<Cycle>,
}

impl Header {
    /// What several inputs say together. The first to state a thing is believed.
    pub fn merged(batches: &[Batch]) -> Self {
        let headers = || batches.iter().map(|batch| &batch.header);
        Self {
            source: if headers().any(|header| header.source == Source::Pr) { Source::Pr } else { Source::Local },
            pr: headers().find_map(|header| header.pr),
            url: headers().find_map(|header| header.url.clone()),
            base: headers().find_map(|header| header.base.clone()),
            head: headers().find_map(|header| header.head.clone()),
            cycle: headers().find_map(|header| header.cycle.clone()),
        }
    }
}

/// The round of a build's fix cycle that an input belongs to, as far as it says.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Cycle {
    pub task_id: Option<String>,
    pub gate: Option<String>,
    pub round: Option<String>,
    pub test_output: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    #[default]
    Local,
    Pr,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Finding {
    /// The id that the input gave. The pipeline derives one otherwise.
    pub id: Option<String>,
    /// The path as written: relative or absolute, with either kind of slash.
    pub file: Option<String>,
    pub line: Option<LineSpan>,
    /// The byte that it is about, from a linter that gives no line.
    pub offset: Option<usize>,
    pub severity: Severity,
    pub category: Category,
    pub summary: String,
    pub why: Option<String>,
    pub hint: Option<String>,
    pub reviewer: Option<String>,
    pub rule: Option<String>,
    pub verify_cmd: Option<String>,
    /// A linter wrote this: its paths start at the current directory, and it
    /// describes one version of each file.
    pub from_linter: bool,
    /// It was read from free text, or from keys that are not ours. Its path may be only the end of one, and the code
    /// that it quotes may be abridged or lack its indentation.
    pub is_informal: bool,
    pub fix: Fix,
    /// Its `suggestion` reads as a sentence, so it is an edit only if it rewords the lines that it replaces.
    pub may_be_advice: bool,
    pub tags: Vec<String>,
    /// The review comment that it came from.
    pub comment_id: Option<String>,
    /// `Name <address>` of whoever wrote the edit.
    pub co_author: Option<String>,
    /// The commit that its positions count in, when that is known.
    pub at: Option<String>,
    pub brief: Brief,
}

impl Finding {
    pub fn add_hint(&mut self, text: &str) {
        self.hint = Some(match self.hint.take() {
            Some(hint) => format!("{hint}\n\n{}", text.trim()),
            None => text.trim().to_owned(),
        });
    }
}

/// A packet's section or a finding list's severity, most pressing first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Severity {
    #[serde(rename = "must_fix")]
    MustFix,
    #[serde(rename = "should_fix")]
    ShouldFix,
    #[serde(rename = "HIGH")]
    High,
    #[default]
    #[serde(rename = "MEDIUM")]
    Medium,
    #[serde(rename = "consider")]
    Consider,
    #[serde(rename = "LOW")]
    Low,
    #[serde(rename = "nit")]
    Nit,
}

impl Severity {
    /// Whether the run halts when this finding fails.
    pub fn is_required(self) -> bool {
        matches!(self, Self::MustFix | Self::ShouldFix)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::MustFix => "must_fix",
            Self::ShouldFix => "should_fix",
            Self::High => "HIGH",
            Self::Medium => "MEDIUM",
            Self::Consider => "consider",
            Self::Low => "LOW",
            Self::Nit => "nit",
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Category {
    Typo,
    DeadCode,
    Style,
    UnusedImport,
    MissingAwait,
    NullCheck,
    LogicBug,
    #[default]
    Other,
}

impl Category {
    pub fn name(self) -> &'static str {
        match self {
            Self::Typo => "typo",
            Self::DeadCode => "dead-code",
            Self::Style => "style",
            Self::UnusedImport => "unused-import",
            Self::MissingAwait => "missing-await",
            Self::NullCheck => "null-check",
            Self::LogicBug => "logic-bug",
            Self::Other => "other",
        }
    }
}
