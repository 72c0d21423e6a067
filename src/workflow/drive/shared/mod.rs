//! The services that the issue driver and the pull request driver both work through.

mod connection;
mod consent;
mod forks;
mod ledger;
mod narrator;
pub mod poll;
mod reproduction;
mod secrets;
mod services;
mod writer;

pub use connection::Connection;
pub use consent::Consent;
pub use forks::{FixResult, Forks, Pass, Ran, task};
pub use ledger::{Expansion, Ledger, PlannedPull};
pub use narrator::{Narrator, Summary};
pub use reproduction::{Origin, Reproduction, TestFile};
pub use secrets::source_of_secret;
pub use services::Services;
pub use writer::{IssueEdit, Push, Writer, has_marker, marker};
