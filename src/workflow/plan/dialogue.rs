//! The lines and questions of a plan.

use anyhow::Result;

use crate::pipeline::{Context, Mode, Ui};

pub struct Dialogue<'a> {
    ui: &'a dyn Ui,
    /// Auto mode asks nothing.
    asks: bool,
}

impl<'a> Dialogue<'a> {
    pub fn new(context: Context<'a>) -> Self {
        Self { ui: context.ui, asks: context.options.mode != Mode::Auto }
    }

    pub fn tell(&self, line: &str) {
        self.ui.tell(line);
    }

    /// One of `answers`. `None` when nobody answers.
    pub fn pick(&self, question: &str, answers: &[&'static str]) -> Result<Option<&'static str>> {
        if self.asks { self.ui.pick(question, answers) } else { Ok(None) }
    }
}
