//! Why `git fix drive` stops.

use super::wording::Wording;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum DriveHalt {}

impl DriveHalt {
    pub(super) fn wording(&self) -> Wording {
        match *self {}
    }
}
