//! The form in which a halt is shown.

use std::path::Path;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Wording {
    /// One line that says what happened.
    pub message: String,
    /// The message without the path of a log, for where it is repeated.
    pub brief: String,
    /// One line that says what to do next.
    pub next: String,
    /// Output that shows the cause.
    pub output: Option<String>,
}

impl Wording {
    pub fn new(message: impl Into<String>, next: impl Into<String>) -> Self {
        let message = message.into();
        Self { brief: message.clone(), message, next: next.into(), output: None }
    }

    /// Points to the log that has the whole story.
    pub fn see(self, log: &Path) -> Self {
        Self { message: format!("{}, see {}", self.message, log.display()), ..self }
    }

    pub fn showing(self, output: impl Into<String>) -> Self {
        let output = output.into();
        Self { output: (!output.trim().is_empty()).then_some(output), ..self }
    }
}
