//! Tells the user what a run does, and keeps it for the report.

use std::cell::{RefCell, RefMut};

use crate::model::Observer;
use crate::pipeline::LandedCommit;
use crate::pipeline::Ui;
use crate::workflow::report::Report;
use crate::workflow::report::{Drive, Reply};

/// What the report will say, however the run ends.
#[derive(Default)]
pub struct Summary {
    pub drive: Drive,
    /// The target's URL.
    pub url: Option<String>,
    /// The pull request that was driven last.
    pub pull: Option<u64>,
    /// One for each pass through the pipeline.
    pub reports: Vec<Report>,
    pub pushed_commits: Vec<LandedCommit>,
    pub has_pushed: bool,
    pub replies: Vec<Reply>,
    /// What `--show-prompt` shows besides the prompts in `reports`.
    pub prompts: Vec<String>,
}

pub struct Narrator<'a> {
    ui: &'a dyn Ui,
    /// Shows progress, and writes events to the run's audit log.
    pub observer: &'a dyn Observer,
    summary: RefCell<Summary>,
}

impl<'a> Narrator<'a> {
    pub fn new(ui: &'a dyn Ui, observer: &'a dyn Observer) -> Self {
        Self { ui, observer, summary: RefCell::default() }
    }

    pub fn say(&self, line: impl Into<String>) {
        let line = line.into();
        self.ui.record_step(&line);
        self.summary().drive.steps.push(line);
    }

    /// Lists the steps that a dry run leaves out.
    pub fn say_planned(&self, steps: &[&str]) {
        for step in steps {
            self.say(format!("  would {step}"));
        }
    }

    pub fn progress(&self, line: &str) {
        self.observer.progress(line, None);
    }

    /// Use the result within one statement, since the other methods borrow the summary too.
    pub fn summary(&self) -> RefMut<'_, Summary> {
        self.summary.borrow_mut()
    }

    pub fn into_summary(self) -> Summary {
        self.summary.into_inner()
    }
}
