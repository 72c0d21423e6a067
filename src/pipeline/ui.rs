//! Everything that a run says to the user or asks, apart from its report.

use anyhow::Result;

use super::item::ItemId;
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
    fn confirm(&self, preview: &Preview<'_>) -> Result<Decision>;
    /// The diff as the user leaves it in `editor`, which is a shell command. `None` if the editor fails.
    fn edit_diff(&self, editor: &str, diff: &str) -> Result<Option<String>>;
}

pub struct Proposal<'a> {
    /// Counted from 1.
    pub number: usize,
    pub total: usize,
    pub finding: &'a Finding,
    pub location: String,
    /// The diff, or the reason why there is none.
    pub change: Result<String, String>,
    pub can_edit: bool,
    /// How many of the findings from this one on have its rule.
    pub with_rule: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    Fix,
    Defer,
    FollowUp,
    Skip,
    /// Fix this one and every later one.
    FixRest,
    /// Fix this one and the later ones with its rule.
    FixRule,
    SkipRule,
    Edit,
    Back,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Decision {
    Land,
    Decline,
    /// Verify the others without these, and ask again.
    Drop(Vec<ItemId>),
}

/// A fix that the user may drop.
pub struct Droppable {
    pub id: ItemId,
    /// The number of its commit, counted from 1.
    pub commit: usize,
    /// What it may be called by: its id, its rule, its file and its place.
    pub names: Vec<String>,
}

/// What is about to land.
pub struct Preview<'a> {
    pub placement: Placement,
    pub branch: Option<&'a str>,
    pub fixes: usize,
    /// Id and subject.
    pub commits: Vec<(String, &'a str)>,
    pub diff: String,
    /// How far the fixes were checked, what was dropped, and what is still open.
    pub summary: Vec<String>,
    pub droppable: Vec<Droppable>,
    /// The shell command of git's pager, if there is one.
    pub pager: Option<String>,
}
