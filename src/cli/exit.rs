//! Exit codes, and the failures that end a command early.

use std::process::ExitCode;

use super::print;
use crate::model::Halt;
use crate::model::halt::Wording;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    NeedsAttention = 1,
    BadUsage = 2,
    Halted = 3,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        if exit == Exit::Done && print::output_was_lost() {
            return Self::from(Exit::NeedsAttention as u8);
        }
        Self::from(exit as u8)
    }
}

/// How every command ends.
pub type CommandResult = Result<Exit, Failure>;

/// An error that ends a command, with the exit code that it calls for.
pub struct Failure {
    exit: Exit,
    wording: Wording,
}

impl Failure {
    /// Bad usage or bad input.
    pub fn usage(message: impl Into<String>, next: impl Into<String>) -> Self {
        Self { exit: Exit::BadUsage, wording: Wording::new(message, next) }
    }

    /// For a halt that the user's input has caused.
    pub fn bad_input(halt: Halt) -> Self {
        let Wording { message, next, .. } = halt.wording();
        Self::usage(message, next)
    }

    /// Prints the failure, and gives its exit code.
    pub fn report(self) -> Exit {
        print::err(&print::halt(&self.wording));
        self.exit
    }
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        Self { exit: Exit::Halted, wording: Halt::from(error).wording() }
    }
}
