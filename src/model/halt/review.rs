//! Why work on a pull request stops.

use super::wording::Wording;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ReviewHalt {}

impl ReviewHalt {
    pub(super) fn wording(&self) -> Wording {
        match *self {}
    }
}
