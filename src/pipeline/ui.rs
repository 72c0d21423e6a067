//! Everything that a run says to the user or asks, apart from its report.

use anyhow::Result;

use crate::model::{Finding, Observer, Placement};

pub trait Ui: Observer {
    /// Shows a line about the work under way.
    fn tell(&self, line: &str);
    /// Shows a step that is part of the command's result.
    fn record_step(&self, line: &str);
    /// Clears the screen of progress, for a program that takes the terminal over.
    fn pause(&self);

    /// Whether somebody is at a terminal.
    fn can_ask(&self) -> bool;
    /// Shows `shown`, and asks whether `action` may be taken.
    fn allows(&self, action: &str, shown: &str) -> Result<bool>;
    /// One of `answers`, which may be typed by its first letter. `None` when nobody answers.
    fn pick(&self, question: &str, answers: &[&'static str]) -> Result<Option<&'static str>>;
    /// What to do about one finding. `None` when there are no more answers to be had.
    fn choose(&self, proposal: &Proposal<'_>) -> Result<Option<Choice>>;
    /// Whether the commits may land.
    fn confirm(&self, preview: &Preview<'_>) -> Result<bool>;
}

pub struct Proposal<'a> {
    /// Counted from 1.
    pub number: usize,
    pub total: usize,
    pub finding: &'a Finding,
    pub location: String,
    /// The diff, or the reason why there is none.
    pub change: Result<String, String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    Fix,
    Defer,
    FollowUp,
    Skip,
}

/// What is about to land.
pub struct Preview<'a> {
    pub placement: Placement,
    pub branch: Option<&'a str>,
    pub fixes: usize,
    /// Id and subject.
    pub commits: Vec<(String, &'a str)>,
    pub diff: String,
    /// How far the fixes were checked, and what was dropped.
    pub summary: Vec<String>,
}
