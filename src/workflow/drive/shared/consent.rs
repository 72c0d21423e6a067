//! Decides whether a write to the forge may be made, or a command that somebody else wrote may run.

use std::cell::RefCell;
use std::collections::HashSet;

use anyhow::Result;

use super::connection::Connection;
use crate::forge::{Issue, User};
use crate::model::Halt;
use crate::model::halt::{DriveHalt, ForeignCommand};
use crate::pipeline::Ui;
use crate::workflow::drive::ending::blocked;

pub struct Consent<'a> {
    ui: &'a dyn Ui,
    connection: &'a Connection<'a>,
    is_auto: bool,
    auto_mode_gate: &'a dyn Fn() -> Result<(), Halt>,
    /// The commands that may run without another question.
    trusted_commands: RefCell<HashSet<String>>,
}

impl<'a> Consent<'a> {
    pub fn new(
        ui: &'a dyn Ui,
        connection: &'a Connection<'a>,
        is_auto: bool,
        auto_mode_gate: &'a dyn Fn() -> Result<(), Halt>,
    ) -> Self {
        Self { ui, connection, is_auto, auto_mode_gate, trusted_commands: RefCell::default() }
    }

    /// Fails in auto mode if a veto file has appeared since the run began.
    pub fn check_veto(&self) -> Result<()> {
        Ok((self.auto_mode_gate)()?)
    }

    /// Shows `details`, and asks the user about `action`.
    pub fn ask(&self, action: &str, details: &str) -> Result<bool> {
        self.ui.allows(action, details)
    }

    /// Fails unless the user agrees to `action`. Auto mode asks nobody, and only a veto file stops it.
    pub fn require(&self, action: &str, details: &str) -> Result<()> {
        if self.is_auto {
            return self.check_veto();
        }
        if !self.ask(action, details)? {
            return Err(DriveHalt::Declined { action: action.to_owned() }.into());
        }
        Ok(())
    }

    /// Fails in auto mode unless `author` has write access, and so could have pushed such a command anyway.
    pub fn check_author(&self, author: &User, command: ForeignCommand) -> Result<()> {
        if self.is_auto && !self.connection.has_write_access(author)? {
            return Err(blocked(DriveHalt::UntrustedCommand { command, author: author.login.clone() }));
        }
        Ok(())
    }

    /// Fails unless a command may run that comes from the issue's text, or from a fixer that has read it.
    pub fn admit_command(&self, command: &str, issue: &Issue) -> Result<()> {
        if self.trusted_commands.borrow().contains(command) {
            return Ok(());
        }
        let origin = ForeignCommand::OfIssue(issue.number);
        self.check_author(&issue.author, origin.clone())?;
        self.require(&format!("run {origin}, which {} opened", issue.author.login), command)?;
        self.trust_command(command);
        Ok(())
    }

    pub fn trust_command(&self, command: &str) {
        self.trusted_commands.borrow_mut().insert(command.to_owned());
    }
}
