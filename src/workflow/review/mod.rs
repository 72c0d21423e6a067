//! Pull request mode: the pipeline between the gates of a pull request and, in auto mode, a push and replies.
//!
//! `command` has the order of a run. Only it and `items` know the pipeline's run and its items.

mod command;
mod conversation;
mod export;
mod gates;
mod history;
mod items;
mod markdown;
mod pull;
mod push;
mod replies;
mod threads;
mod tone;
mod trust;
mod wording;

pub use command::{apply, review};
pub(super) use conversation::all_threads;
pub use export::export;
pub(super) use history::FixCommits;
pub(super) use items::{location_of, reply_for};
pub(super) use pull::{ForgePull, source_remote};
pub(super) use push::push_forward;
pub(super) use replies::{is_said, post_reply};
pub(super) use threads::{ThreadFinding, read_review};
pub(super) use trust::Trust;
