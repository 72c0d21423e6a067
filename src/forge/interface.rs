//! What every forge can do.

use super::error::Result;
use super::issues::Issues;
use super::merging::Merging;
use super::pull::{Pull, Remark, Thread};
use super::user::User;

/// One repository on a forge. A write is sent once: wrap it in [`super::write_once`].
pub trait Forge: Merging {
    /// `None` on Bitbucket, which no longer has them.
    fn issues(&self) -> Option<&dyn Issues>;

    /// Who is logged in.
    fn me(&self) -> Result<User>;

    /// `None` when the forge does not tell us.
    fn has_write_access(&self, user: &User) -> Result<Option<bool>>;

    fn pull(&self, number: u64) -> Result<Pull>;

    /// The pull requests from a branch of this name in any repository, newest first.
    /// Closed ones may be left out.
    fn pulls_from(&self, branch: &str) -> Result<Vec<Pull>>;

    /// The unresolved review threads, without comments that are still drafts.
    fn threads(&self, pull: u64) -> Result<Vec<Thread>>;

    /// The reviews that stand and the comments that are in no thread, oldest first.
    fn conversation(&self, pull: u64) -> Result<Vec<Remark>>;

    /// Adds a comment to the conversation.
    fn remark(&self, pull: u64, body: &str) -> Result<()>;

    /// Whether `me` has begun a review that a reply would publish or collide with.
    fn has_pending_review(&self, _pull: u64, _me: &User) -> Result<bool> {
        Ok(false)
    }

    fn reply(&self, pull: u64, thread: &Thread, body: &str) -> Result<()>;
}
