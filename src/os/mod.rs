//! The only place that starts other programs.
//!
//! A child gets the user's environment, less the variables that tie git to one
//! repository and less forge tokens.

mod bytes;
mod group;
mod signals;
mod spool;

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
pub use bytes::{bytes_of, path_from_bytes};
use group::Group;
pub use signals::{Postponed, was_interrupted, without_interruption};
use spool::Spool;

/// How much is kept of each end of a log, and of output that we parse.
const LOG_END: u64 = 4 << 20;
const ANSWER_END: u64 = 32 << 20;
const WATCH_INTERVAL: Duration = Duration::from_millis(20);

/// What `git rev-parse --local-env-vars` prints, over the supported versions.
/// Hooks export these, and a test's `git init` would then act on the user's repository.
const GIT_LOCAL_VARIABLES: &[&str] = &[
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_PARAMETERS",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_INTERNAL_SUPER_PREFIX",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

pub const FORGE_TOKENS: &[&str] = &[
    "BITBUCKET_TOKEN",
    "FORGEJO_TOKEN",
    "GH_ENTERPRISE_TOKEN",
    "GH_TOKEN",
    "GITEA_TOKEN",
    "GITHUB_ENTERPRISE_TOKEN",
    "GITHUB_TOKEN",
    "GITLAB_ACCESS_TOKEN",
    "GITLAB_TOKEN",
    "OAUTH_TOKEN",
];

/// A program to run. Errors name it.
pub struct Cmd {
    inner: Command,
    input: Input,
}

enum Input {
    None,
    Bytes(Vec<u8>),
    File(File),
}

pub struct Output {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

/// How a supervised program ended.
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
}

impl Cmd {
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        let mut inner = Command::new(program);
        for name in GIT_LOCAL_VARIABLES.iter().chain(FORGE_TOKENS) {
            inner.env_remove(name);
        }
        Self { inner, input: Input::None }
    }

    /// A command line for `sh`. Further arguments become `$1`, `$2` and so on.
    pub fn shell(script: &str) -> Self {
        Self::new("/bin/sh").args(["-c", "--", script, "sh"])
    }

    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        self.inner.arg(arg);
        self
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.inner.args(args);
        self
    }

    pub fn dir(mut self, dir: impl AsRef<Path>) -> Self {
        // Some programs believe this variable rather than the system.
        self.inner.current_dir(&dir).env("PWD", dir.as_ref());
        self
    }

    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.inner.env(name, value);
        self
    }

    /// Sets each variable, or removes it where the value is `None`.
    pub fn envs(mut self, changes: &[(&str, Option<OsString>)]) -> Self {
        for (name, value) in changes {
            match value {
                Some(value) => self.inner.env(name, value),
                None => self.inner.env_remove(name),
            };
        }
        self
    }

    /// Passes on variables that would otherwise be withheld.
    pub fn inherit(mut self, names: &[&str]) -> Self {
        for name in names {
            if let Some(value) = std::env::var_os(name) {
                self.inner.env(name, value);
            }
        }
        self
    }

    /// Standard input. Without this the program reads nothing.
    pub fn input(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.input = Input::Bytes(bytes.into());
        self
    }

    /// Makes the program share a file lock, so that the lock outlives us while it runs.
    pub fn holding(mut self, lock: File) -> Self {
        self.input = Input::File(lock);
        self
    }

    /// Keeps the terminal's Ctrl-C away from the program.
    pub fn uninterruptible(mut self) -> Self {
        self.inner.process_group(0);
        self
    }

    /// Runs a trusted, short-lived program and collects its output.
    pub fn capture(mut self) -> Result<Output> {
        if signals::is_shielded() {
            self = self.uninterruptible();
        }
        self.inner.stdout(Stdio::piped()).stderr(Stdio::piped());
        let child = self.spawn()?;
        let output = child.wait_with_output().with_context(|| format!("cannot wait for {}", self.name()))?;
        Ok(Output { status: output.status, stdout: output.stdout, stderr: output.stderr })
    }

    /// Runs a program that may hang, flood or leave children, with both of its output
    /// streams in `log`. When this returns, its whole process group is gone.
    pub fn supervise(self, log: &File, timeout: Duration) -> Result<Exit> {
        self.watch([Spool::new(log, LOG_END)?, Spool::new(log, LOG_END)?], timeout)
    }

    /// Like [`Self::supervise`], with a file for each stream.
    pub fn supervise_apart(self, stdout: &File, stderr: &File, timeout: Duration) -> Result<Exit> {
        self.watch([Spool::new(stdout, ANSWER_END)?, Spool::new(stderr, LOG_END)?], timeout)
    }

    fn watch(mut self, spools: [Spool<'_>; 2], timeout: Duration) -> Result<Exit> {
        let (group, started) = (Group::start()?, Instant::now());
        group.admit(self.inner.stdout(spools[0].stream()?).stderr(spools[1].stream()?));
        let mut child = self.spawn()?;
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || sender.send(child.wait()));
        let mut full_disk = None;
        let exit = loop {
            let waited = receiver.recv_timeout(WATCH_INTERVAL);
            full_disk = full_disk.or_else(|| self.full_disk(&spools));
            if was_interrupted() {
                group.kill_with_strays();
                let _ = receiver.recv_timeout(Duration::from_secs(5));
                bail!("interrupted");
            }
            if let Ok(status) = waited {
                drop(group);
                break status?.code().map_or(Exit::Signal, Exit::Code);
            }
            if started.elapsed() >= timeout {
                group.kill_with_strays();
                // A child that cannot be killed is not waited for.
                let _ = receiver.recv_timeout(Duration::from_secs(5));
                break Exit::TimedOut;
            }
            spools.iter().try_for_each(Spool::trim).context("cannot shorten the log")?;
        };
        spools.iter().try_for_each(Spool::cut).context("cannot shorten the log")?;
        match full_disk {
            // Such a failure says nothing about a fix, and must not count as noticing the canary.
            Some(place) if !exit.success() => bail!("a command failed while no space was left {place}"),
            _ => Ok(exit),
        }
    }

    fn full_disk(&self, spools: &[Spool<'_>]) -> Option<String> {
        match self.inner.get_current_dir().filter(|&dir| rustix::fs::statvfs(dir).is_ok_and(spool::is_full)) {
            Some(dir) => Some(format!("in {}", dir.display())),
            None => spools.iter().any(Spool::is_on_full_disk).then(|| "for its output".to_owned()),
        }
    }

    /// Hands the user's terminal to the program until it ends.
    pub fn on_terminal(mut self) -> Result<Exit> {
        let terminal = File::options().read(true).write(true).open("/dev/tty").context("there is no terminal")?;
        self.inner.stdout(terminal.try_clone()?).stderr(terminal.try_clone()?);
        self.input = Input::File(terminal);
        Ok(self.spawn()?.wait()?.code().map_or(Exit::Signal, Exit::Code))
    }

    /// Starts a program that answers requests line by line, and ends when its
    /// input does. Its standard error is part of the answers.
    pub fn converse(mut self) -> Result<Conversation> {
        let (reader, writer) = std::io::pipe()?;
        self.inner.stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer);
        let name = self.name();
        let mut child = self.inner.spawn().with_context(|| format!("cannot run {name}"))?;
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            let mut lines = BufReader::new(reader).split(b'\n').map_while(Result::ok);
            lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into_owned()))
        });
        Ok(Conversation { input: child.stdin.take(), child, lines, name })
    }

    fn name(&self) -> String {
        self.inner.get_program().to_string_lossy().into_owned()
    }

    fn spawn(&mut self) -> Result<Child> {
        let (stdin, bytes) = match std::mem::replace(&mut self.input, Input::None) {
            Input::None => (Stdio::null(), None),
            Input::File(file) => (file.into(), None),
            Input::Bytes(bytes) => (Stdio::piped(), Some(bytes)),
        };
        let mut child = self.inner.stdin(stdin).spawn().with_context(|| format!("cannot run {}", self.name()))?;
        if let (Some(bytes), Some(mut pipe)) = (bytes, child.stdin.take()) {
            // A program may exit without reading it all; its status tells the rest.
            thread::spawn(move || pipe.write_all(&bytes));
        }
        Ok(child)
    }
}

pub struct Conversation {
    child: Child,
    input: Option<ChildStdin>,
    lines: Receiver<String>,
    name: String,
}

impl Conversation {
    pub fn send(&mut self, bytes: &[u8]) -> Result<()> {
        let input = self.input.as_mut().ok_or_else(|| anyhow!("{} takes no input", self.name))?;
        input.write_all(bytes).with_context(|| format!("{} stopped reading", self.name))
    }

    /// The next line of output, or `None` at its end.
    pub fn receive(&mut self, timeout: Duration) -> Result<Option<String>> {
        match self.lines.recv_timeout(timeout) {
            Ok(line) => Ok(Some(line)),
            Err(mpsc::RecvTimeoutError::Disconnected) => Ok(None),
            Err(mpsc::RecvTimeoutError::Timeout) => {
                let _ = self.child.kill();
                Err(anyhow!("{} gave no answer within {} s", self.name, timeout.as_secs()))
            }
        }
    }
}

impl Drop for Conversation {
    fn drop(&mut self) {
        self.input = None;
        let _ = self.child.wait();
    }
}
