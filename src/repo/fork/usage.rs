//! What all threads of a run know about its forks.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::slot::Slot;

/// The branch that commands in a fork find checked out.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum ForkHead {
    /// The user's branch for a commit that builds on its tip, and none for any other.
    #[default]
    AsInCheckout,
    Branch(String),
    Detached,
}

#[derive(Default)]
pub struct ForkUsage(Mutex<Usage>);

#[derive(Default)]
pub(super) struct Usage {
    pub head: ForkHead,
    pub has_collected: bool,
    /// The forks that were made for its workers, which go when it ends.
    pub workers: Vec<Slot>,
    /// What guards have found, for the user.
    pub notes: Vec<String>,
}

impl ForkUsage {
    pub(super) fn lock(&self) -> MutexGuard<'_, Usage> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for ForkUsage {
    fn drop(&mut self) {
        for slot in &self.lock().workers {
            // One that stays is marked, and the next run collects it.
            let _ = slot.remove_if(Slot::is_workers);
        }
    }
}
