//! Why a run of the pipeline stops.

use super::wording::Wording;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum RunHalt {}

impl RunHalt {
    pub(super) fn wording(&self) -> Wording {
        match *self {}
    }
}
