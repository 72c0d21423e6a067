//! Why hooks, manual pages or completions cannot be installed, removed or run.

use super::wording::Wording;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SetupHalt {}

impl SetupHalt {
    pub(super) fn wording(&self) -> Wording {
        match *self {}
    }
}
