//! What the user asked of `drive`.

use crate::forge::Target;

pub struct Request {
    pub target: Target,
    /// `--repro`, which replaces the reproduction in the target's text.
    pub reproduction: Option<String>,
    /// `--meta`: treat the target as a parent, whatever it looks like.
    pub is_parent: bool,
    /// `--reachable`: go on even if the issue blames code outside the repository.
    pub is_reachable: bool,
}
