//! `git fix drive`: takes an issue or a pull request to merged, closed and validated.
//!
//! `command` sets a run up, and `target` finds out what the user named. `issue` moves an issue from state to
//! state, and has `pull` take each pull request to its merge. Both work through the services in `shared`, and
//! learn what an issue's text says from `read`.

mod command;
mod ending;
mod issue;
mod pull;
mod read;
mod request;
mod shared;
mod target;

pub use command::drive;
pub use request::Request;
