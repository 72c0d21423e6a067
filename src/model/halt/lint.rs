//! Why `git fix lint` stops.

use super::wording::Wording;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum LintHalt {}

impl LintHalt {
    pub(super) fn wording(&self) -> Wording {
        match *self {}
    }
}
