//! Why the repository cannot be read or changed.

use super::wording::Wording;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum RepoHalt {}

impl RepoHalt {
    pub(super) fn wording(&self) -> Wording {
        match *self {}
    }
}
