//! The trees that have passed become commits, which the session then moves the branch to.

mod amend;
mod commits;
mod fixups;
mod hooks;
mod messages;
mod recovery;
mod regroup;

pub use amend::{fold_into, parent_of};
pub use commits::{PlannedCommit, fates, make_commits, plan_commits};
pub use fixups::aim_fixups;
pub use hooks::pre_commit;
pub use messages::Messages;
pub use recovery::recover_landing;
pub use regroup::{join_groups, without_fixes};
