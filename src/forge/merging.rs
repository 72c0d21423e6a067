//! What decides whether a pull request may be merged, and the merge itself.

use std::collections::BTreeMap;

use super::error::Result;
use super::pull::Pull;
use crate::model::MergeMethod;
use crate::model::halt::{ForgeHalt, MergeRule};

/// A write is sent once: wrap it in [`super::write_once`].
pub trait Merging {
    fn repository(&self) -> Result<Repository>;

    /// The latest result of each check on the commit with this id, which need not be in a pull request.
    fn checks_on(&self, commit: &str) -> Result<Vec<Check>>;

    /// The checks that count for the merge of `pull.head`, and of no other commit.
    fn checks(&self, pull: &Pull) -> Result<Vec<Check>> {
        self.checks_on(&pull.head)
    }

    /// The checks that the branch's protection asks for, as far as we may see. A `*` in a name matches anything.
    fn required_checks(&self, base: &str) -> Result<Vec<String>>;

    /// What a failed check printed, where the forge keeps that.
    fn log_of(&self, _check: &Check) -> Result<String> {
        Ok(String::new())
    }

    /// The logins of those whose request for changes has been neither withdrawn nor dismissed.
    fn objectors(&self, pull: u64) -> Result<Vec<String>>;

    /// What the base's rules say of a merge now. An administrator's right to pass over them does not count.
    fn clearance(&self, pull: &Pull, method: MergeMethod) -> Result<Clearance>;

    /// Asks for a merge, which may finish later. Only Bitbucket cannot refuse a head other than `pull.head`.
    fn merge(&self, pull: &Pull, method: MergeMethod) -> Result<()>;

    /// Adds it to the merge queue, after [`Clearance::Enqueue`].
    fn enqueue(&self, pull: &Pull, method: MergeMethod) -> Result<()> {
        self.merge(pull, method)
    }

    /// The reason for a refused merge, on a forge that names some of its rules only then.
    fn read_refusal(&self, _error: &ForgeHalt) -> Option<Clearance> {
        None
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Clearance {
    /// Nothing is known to stand in the way.
    Merge,
    /// The base takes pull requests through a merge queue.
    Enqueue,
    /// It is in that queue.
    Queued,
    /// The forge is still working it out.
    Undecided,
    /// It must first take in the base's new commits.
    Behind,
    Blocked(MergeRule),
}

pub struct Repository {
    /// `None` while the repository is empty.
    pub default_branch: Option<String>,
    /// `None` when the forge does not tell us.
    pub can_push: Option<bool>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Check {
    pub name: String,
    pub state: CheckState,
    /// What it says of its result.
    pub summary: String,
    /// Where [`Merging::log_of`] looks.
    pub log: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CheckState {
    Pending,
    /// It starts once somebody approves it.
    Held,
    /// It goes on only if somebody starts a job by hand.
    Manual,
    Passed,
    /// It did not run, and so says nothing of the code.
    Skipped,
    Failed,
}

/// Those whose last verdict requests changes. `verdicts` are oldest first, each with whether it does.
pub(super) fn standing_objectors(verdicts: impl IntoIterator<Item = (String, bool)>) -> Vec<String> {
    let last: BTreeMap<String, bool> = verdicts.into_iter().collect();
    last.into_iter().filter(|(_, objects)| *objects).map(|(login, _)| login).collect()
}
