//! Why the forge cannot be used.

use super::wording::Wording;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ForgeHalt {}

impl ForgeHalt {
    pub(super) fn wording(&self) -> Wording {
        match *self {}
    }
}
