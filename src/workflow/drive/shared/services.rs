//! Everything that a step of a run may use, as one argument.

use super::connection::Connection;
use super::consent::Consent;
use super::forks::Forks;
use super::ledger::Ledger;
use super::narrator::Narrator;
use super::writer::Writer;
use crate::config::Settings;
use crate::repo::Repo;
use crate::workflow::drive::request::Request;

#[derive(Clone, Copy)]
pub struct Services<'a> {
    pub repo: &'a Repo,
    pub settings: &'a Settings,
    pub request: &'a Request,
    pub is_auto: bool,
    pub is_dry: bool,
    /// Tells the user what happens, and keeps it for the report.
    pub narrator: &'a Narrator<'a>,
    /// Reads from the forge.
    pub connection: &'a Connection<'a>,
    /// Decides whether a write may be made, or somebody else's command run.
    pub consent: &'a Consent<'a>,
    /// Pushes, changes issues, and records every write to the forge.
    pub writer: &'a Writer<'a>,
    /// Runs the pipeline and reproductions.
    pub forks: &'a Forks<'a>,
    /// Keeps what a killed run needs to go on.
    pub ledger: &'a Ledger<'a>,
}
