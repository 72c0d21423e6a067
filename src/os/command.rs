//! Describes a program to run, and starts it through duct.
//!
//! A child gets the user's environment, less the variables that tie git to one
//! repository and less forge tokens.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Output};
use std::thread;

use anyhow::{Context, Result};
use duct::{Expression, Handle};

use super::environment::{FORGE_TOKENS, GIT_LOCAL_VARIABLES};
use super::terminal::open_terminal_for_child;
use super::{modes, signals};

pub const SHELL: &str = "/bin/sh";

/// A program to run. Errors name it.
pub struct Cmd {
    program: OsString,
    args: Vec<OsString>,
    dir: Option<PathBuf>,
    /// `None` removes the variable.
    env_changes: BTreeMap<OsString, Option<OsString>>,
    input: Input,
    /// The process group to join: 0 for a new one, `None` for ours.
    process_group: Option<i32>,
}

enum Input {
    None,
    Bytes(Vec<u8>),
    File(File),
}

/// How a program ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Code(i32),
    Signal,
    TimedOut,
}

impl Exit {
    pub fn success(self) -> bool {
        self == Self::Code(0)
    }

    pub(super) fn from_status(status: ExitStatus) -> Self {
        status.code().map_or(Self::Signal, Self::Code)
    }
}

impl Cmd {
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        let withheld = GIT_LOCAL_VARIABLES.iter().chain(FORGE_TOKENS);
        Self {
            program: program.as_ref().to_owned(),
            args: Vec::new(),
            dir: None,
            env_changes: withheld.map(|name| (name.into(), None)).collect(),
            input: Input::None,
            process_group: None,
        }
    }

    /// A command line for `sh`. Further arguments become `$1`, `$2` and so on.
    pub fn shell(script: &str) -> Self {
        Self::new(SHELL).args(["-c", "--", script, "sh"])
    }

    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.args.extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
        self
    }

    pub fn dir(mut self, dir: impl AsRef<Path>) -> Self {
        self.dir = Some(dir.as_ref().to_owned());
        // Some programs take their directory from this variable and do not ask the system.
        self.env("PWD", dir.as_ref())
    }

    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.env_changes.insert(name.as_ref().to_owned(), Some(value.as_ref().to_owned()));
        self
    }

    /// Sets each variable, or removes it where the value is `None`.
    pub fn envs(mut self, changes: &[(&str, Option<OsString>)]) -> Self {
        for (name, value) in changes {
            self.env_changes.insert(name.into(), value.clone());
        }
        self
    }

    /// Passes on variables that would otherwise be withheld.
    pub fn inherit(mut self, names: &[&str]) -> Self {
        for name in names {
            if let Some(value) = std::env::var_os(name) {
                self = self.env(name, value);
            }
        }
        self
    }

    /// Standard input. Without this the program reads nothing.
    pub fn input(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.input = Input::Bytes(bytes.into());
        self
    }

    /// Gives the program a locked file as its input, so that the lock holds while it runs even if we are killed.
    pub fn holding(self, lock: File) -> Self {
        self.input_from(lock)
    }

    /// Keeps the terminal's Ctrl-C away from the program.
    pub fn uninterruptible(self) -> Self {
        self.in_process_group(0)
    }

    /// Runs a trusted, short-lived program and collects its output.
    pub fn capture(mut self) -> Result<Output> {
        if signals::is_shielded() {
            self = self.uninterruptible();
        }
        let name = self.name();
        let child = self.start(|program| program.stdout_capture().stderr_capture())?;
        child.into_output().with_context(|| format!("cannot wait for {name}"))
    }

    /// Hands the user's terminal to the program until it ends.
    pub fn on_terminal(self) -> Result<Exit> {
        let terminal = open_terminal_for_child().context("there is no terminal")?;
        let (stdout, stderr) = (terminal.try_clone()?, terminal.try_clone()?);
        let child = self.input_from(terminal).start(|program| program.stdout_file(stdout).stderr_file(stderr))?;
        Ok(Exit::from_status(child.wait()?.status))
    }

    pub(super) fn input_from(mut self, file: File) -> Self {
        self.input = Input::File(file);
        self
    }

    pub(super) fn in_process_group(mut self, id: i32) -> Self {
        self.process_group = Some(id);
        self
    }

    pub(super) fn name(&self) -> String {
        self.program.to_string_lossy().into_owned()
    }

    pub(super) fn current_dir(&self) -> Option<&Path> {
        self.dir.as_deref()
    }

    /// Starts the program, with its output wherever `redirect` sends it. A failing status is no error.
    pub(super) fn start(self, redirect: impl FnOnce(Expression) -> Expression) -> Result<Handle> {
        let name = self.name();
        let expression = redirect(self.expression());
        let started = match self.input {
            Input::None => expression.stdin_null().start(),
            Input::File(file) => expression.stdin_file(file).start(),
            Input::Bytes(bytes) => start_with_input(&expression, bytes),
        };
        started.with_context(|| format!("cannot run {name}"))
    }

    fn expression(&self) -> Expression {
        let mut expression = duct::cmd(self.executable(), &self.args).unchecked();
        for (name, value) in &self.env_changes {
            expression = match value {
                Some(value) => expression.env(name, value),
                None => expression.env_remove(name),
            };
        }
        let program = self.program.clone();
        let dir = self.dir.clone();
        let process_group = self.process_group;
        expression.before_spawn(move |command| {
            command.arg0(&program);
            modes::give_users_umask(command);
            // With duct's own `dir`, a relative program would be looked for in our directory, not in that one.
            if let Some(dir) = &dir {
                command.current_dir(dir);
            }
            if let Some(id) = process_group {
                command.process_group(id);
            }
            Ok(())
        })
    }

    /// The program's full path, where the child would find the same one on `PATH` as we do.
    ///
    /// Duct replaces the whole environment. Given a bare name as well, the standard library
    /// gives up `posix_spawn` for `fork`, whose cost grows with the memory that we hold.
    fn executable(&self) -> OsString {
        let is_bare_name = !self.program.as_encoded_bytes().contains(&b'/');
        let child_searches_as_we_do = !self.env_changes.contains_key(OsStr::new("PATH"))
            && std::env::var_os("PATH").is_some_and(|dirs| std::env::split_paths(&dirs).all(|dir| dir.is_absolute()));
        if is_bare_name
            && child_searches_as_we_do
            && let Ok(path) = which::which_global(&self.program)
        {
            return path.into();
        }
        self.program.clone()
    }
}

/// Duct's `stdin_bytes` waits until all is written, which hangs if the program leaves a child that holds its input.
fn start_with_input(expression: &Expression, bytes: Vec<u8>) -> io::Result<Handle> {
    let (reader, mut writer) = io::pipe()?;
    let child = expression.stdin_file(reader).start()?;
    // A failed write is ignored: a program may exit without reading everything.
    thread::spawn(move || writer.write_all(&bytes));
    Ok(child)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::os::files::symlink;

    #[test]
    fn finds_a_relative_program_in_the_directory_that_it_runs_in() {
        let dir = tempfile::tempdir().unwrap();
        symlink(SHELL, dir.path().join("sh")).unwrap();
        let output = Cmd::new("./sh").args(["-c", "echo ran"]).dir(dir.path()).capture().unwrap();
        assert_eq!(output.stdout, b"ran\n");
    }

    #[test]
    fn the_last_change_to_a_variable_wins() {
        let cmd = Cmd::shell("echo $GIT_DIR ${A-unset}").env("GIT_DIR", "one").env("GIT_DIR", "two");
        let output = cmd.env("A", "set").envs(&[("A", None)]).capture().unwrap();
        assert_eq!(output.stdout, b"two unset\n");
    }

    #[test]
    fn does_not_wait_for_a_child_that_holds_unread_input() {
        let log = tempfile::tempfile().unwrap();
        let cmd = Cmd::shell("exec 3<&0; sleep 600 <&3 & exit 7").input(vec![b'x'; 1 << 20]);
        assert_eq!(cmd.supervise(&log, Duration::from_secs(60)).unwrap(), Exit::Code(7));
    }
}
