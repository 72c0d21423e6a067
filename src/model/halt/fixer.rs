//! Why a fixer or a reviewer cannot be used.

use super::wording::Wording;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FixerHalt {}

impl FixerHalt {
    pub(super) fn wording(&self) -> Wording {
        match *self {}
    }
}
