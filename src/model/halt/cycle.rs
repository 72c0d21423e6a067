//! Why a build's fix cycle stops.

use super::wording::Wording;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum CycleHalt {}

impl CycleHalt {
    pub(super) fn wording(&self) -> Wording {
        match *self {}
    }
}
