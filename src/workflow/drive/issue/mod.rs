//! Takes one issue from open to closed and validated.
//!
//! `driver` has the state machine. Each of the other files holds the step for a state, or what the steps share.

mod also_closed;
mod claims;
mod decide;
mod discussion;
mod driver;
mod expand;
mod family;
mod fix;
mod inquiry;
mod investigate;
mod job;
mod parent;
pub mod reproduce;
mod triage;
mod validate;
mod wording;
mod write_test;

pub use also_closed::check_may_close;
pub use driver::IssueDriver;
pub use job::{Job, State};
pub use validate::{default_branch_after, evidence};
pub use wording::{DRIVE_STEPS, VALIDATE_STEPS};
