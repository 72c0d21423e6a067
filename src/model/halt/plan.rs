//! Why `git fix plan` stops.

use super::wording::Wording;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum PlanHalt {}

impl PlanHalt {
    pub(super) fn wording(&self) -> Wording {
        match *self {}
    }
}
