//! Tier 3 on the project's own CI: a trial is a temporary branch on the forge, and its result is that commit's checks.
//!
//! `consent` says whether anything may be pushed. `testbed` is what tier 3 sees, and hands the suite's jobs to
//! `trials`, which pushes them through `branches` and has `standing` read their checks.

mod branches;
mod consent;
mod standing;
mod testbed;
mod trials;

pub use branches::{delete_left_behind, has_left_behind};
pub use testbed::SessionTestbed;
pub use trials::Trials;
