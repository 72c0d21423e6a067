//! Which tool wrote a log.

use crate::input::linters::ruff;

/// The tools whose logs need more than the specification to be read rightly.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Producer {
    Ruff,
    Eslint,
    Clippy,
    Semgrep,
    Typos,
    Other,
}

impl Producer {
    pub fn named(name: &str) -> Self {
        match name.to_ascii_lowercase().split(' ').next() {
            Some("ruff") => Self::Ruff,
            Some("eslint") => Self::Eslint,
            Some("clippy") => Self::Clippy,
            Some("semgrep" | "opengrep") => Self::Semgrep,
            Some("typos") => Self::Typos,
            _ => Self::Other,
        }
    }

    /// SARIF does not mark unsafe fixes. For a tool that has some, this is its option for a report that does.
    pub fn option_with_safety(self) -> Option<&'static str> {
        match self {
            Self::Ruff => Some(ruff::WITH_SAFETY),
            Self::Clippy => Some("--message-format json"),
            Self::Eslint | Self::Semgrep | Self::Typos | Self::Other => None,
        }
    }
}
