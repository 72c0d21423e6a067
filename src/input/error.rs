//! Why an input cannot be read.

use crate::model::encoding::NotText;
use crate::model::text::{one_line, truncate};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// The line of the input, counted from 1.
    pub line: Option<usize>,
    /// What is wrong.
    pub message: String,
    /// One line on how to mend it.
    pub next: String,
}

impl Error {
    pub(super) fn new(message: impl Into<String>, next: impl Into<String>) -> Self {
        Self { line: None, message: message.into(), next: next.into() }
    }

    pub(super) fn unknown_shape() -> Self {
        Self::new(
            "unknown format: it has no list of objects with a path and a message",
            "pass SARIF, Checkstyle XML, a diff or `file:line: message` lines; for a tool that fixes files itself, \
             set fix.linter and run git fix lint",
        )
    }

    /// For an error in a text that the input holds as a JSON string.
    pub(super) fn in_answer(self) -> Self {
        Self { line: None, message: format!("in the agent's answer: {}", self.message), ..self }
    }

    pub(super) fn on_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    /// Puts the error on the line that holds byte `offset` of `text`.
    pub(super) fn at_offset(self, text: &str, offset: usize) -> Self {
        self.on_line(1 + text.bytes().take(offset).filter(|&b| b == b'\n').count())
    }

    /// For an error in a part of the input, such as a fenced block, that has `lines` lines above it.
    pub(super) fn moved_down(self, lines: usize) -> Self {
        Self { line: self.line.map(|line| line + lines), ..self }
    }
}

impl From<NotText> for Error {
    fn from(error: NotText) -> Self {
        Self::new(error.to_string(), NotText::NEXT).on_line(error.line)
    }
}

/// The user's text, cut to one short line for a message.
pub fn excerpt(text: &str) -> String {
    one_line(&truncate(text, 60))
}
