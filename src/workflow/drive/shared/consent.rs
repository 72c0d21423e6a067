//! Decides whether a write to the forge may be made, or a command that somebody else wrote may run.

use std::cell::RefCell;
use std::collections::HashSet;

use anyhow::Result;

use super::connection::Connection;
use crate::config::Settings;
use crate::forge::{Issue, Pull, PullState, User};
use crate::model::Halt;
use crate::model::halt::{DriveHalt, ForeignCommand};
use crate::pipeline::Ui;
use crate::workflow::drive::ending::blocked;
use crate::workflow::review::Trust;

pub struct Consent<'a> {
    ui: &'a dyn Ui,
    connection: &'a Connection<'a>,
    is_auto: bool,
    auto_mode_gate: &'a dyn Fn() -> Result<(), Halt>,
    /// The commands that may run without another question.
    trusted_commands: RefCell<HashSet<String>>,
    /// The pull requests whose code may run without another question.
    trusted_pulls: RefCell<HashSet<u64>>,
    trust: Trust<'a>,
}

impl<'a> Consent<'a> {
    pub fn new(
        ui: &'a dyn Ui,
        settings: &'a Settings,
        connection: &'a Connection<'a>,
        is_auto: bool,
        auto_mode_gate: &'a dyn Fn() -> Result<(), Halt>,
    ) -> Self {
        let trust = Trust::new(&*connection.forge, settings, &connection.me);
        let (trusted_commands, trusted_pulls) = Default::default();
        Self { ui, connection, is_auto, auto_mode_gate, trusted_commands, trusted_pulls, trust }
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

    /// Whether the user is named in `fix.trustedReviewer` or has write access, and so could push any code anyway.
    pub fn trusts(&self, user: &User) -> Result<bool> {
        if user.login == self.connection.me.login {
            return Ok(self.connection.can_push);
        }
        Ok(self.trust.distrust(user)?.is_none())
    }

    /// Fails in auto mode unless `author` is trusted.
    pub fn check_author(&self, author: &User, command: ForeignCommand) -> Result<()> {
        if self.is_auto && !self.trusts(author)? {
            return Err(blocked(DriveHalt::UntrustedCommand { command, author: author.login.clone() }));
        }
        Ok(())
    }

    /// Fails unless a command may run that comes from `author`'s text on the issue, or from a fixer that has read it.
    pub fn admit_command(&self, command: &str, issue: &Issue, author: &User) -> Result<()> {
        if self.trusted_commands.borrow().contains(command) {
            return Ok(());
        }
        let origin = ForeignCommand::OfIssue(issue.number);
        self.check_author(author, origin.clone())?;
        let deed = if *author == issue.author { "opened" } else { "gave in a comment" };
        self.require(&format!("run {origin}, which {} {deed}", author.login), command)?;
        self.trusted_commands.borrow_mut().insert(command.to_owned());
        Ok(())
    }

    /// Anybody can open a pull request that says it closes an issue, and its code would run here and be merged.
    pub fn admit_pull(&self, pull: &Pull) -> Result<()> {
        let is_ours = pull.author.login == self.connection.me.login;
        if is_ours || pull.state != PullState::Open || self.trusted_pulls.borrow().contains(&pull.number) {
            return Ok(());
        }
        let Some(distrust) = self.trust.distrust(&pull.author)? else { return Ok(()) };
        let name = self.connection.project.pull_name(pull.number);
        if self.is_auto {
            return Err(blocked(DriveHalt::UntrustedPull { pull: name, distrust }));
        }
        self.require(&format!("run the code of {name}, which {} opened", pull.author.login), &pull.url)?;
        self.trusted_pulls.borrow_mut().insert(pull.number);
        Ok(())
    }
}
