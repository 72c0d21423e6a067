//! How a plan talks to the user.

use anyhow::Result;

/// The lines and questions of a plan.
pub trait Dialogue {
    fn tell(&self, line: &str);
    /// One of `answers`, which may be typed by its first letter. `None` when nobody answers.
    fn pick(&self, question: &str, answers: &[&'static str]) -> Result<Option<&'static str>>;
}

/// Passes lines on, and leaves every question unanswered, as auto mode must.
pub struct Unattended<'a>(pub &'a dyn Dialogue);

impl Dialogue for Unattended<'_> {
    fn tell(&self, line: &str) {
        self.0.tell(line);
    }

    fn pick(&self, _: &str, _: &[&'static str]) -> Result<Option<&'static str>> {
        Ok(None)
    }
}
