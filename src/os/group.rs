//! A process group that does not outlive us.
//!
//! Its leader is `watchdog.sh`, which kills the group once a pipe from us closes.
//! The system closes that pipe when we die, so this covers `kill -9` as well.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, PipeWriter};
use std::os::fd::OwnedFd;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

use super::command::{Cmd, SHELL};

/// The variable by which the watchdog finds a process that has left the group.
/// It holds the mark of each group that the process was started under, outermost first.
const MARKS: &str = "GIT_FIX_PROCESS_MARKS";

/// Killed when this is dropped. A daemon that left the group on purpose, such as a build server, then stays.
pub struct ProcessGroup {
    watchdog: duct::Handle,
    /// The watchdog's process id, and so the group's.
    id: Pid,
    /// The watchdog waits for this to close.
    lifeline: Option<PipeWriter>,
    mark: String,
}

impl ProcessGroup {
    pub fn start() -> Result<Self> {
        let mark = format!("{:08x}{:016x}", std::process::id(), RandomState::new().hash_one(()));
        let (stdin, lifeline) = io::pipe().with_context(|| format!("cannot run {SHELL}"))?;
        let watchdog = Cmd::new(SHELL)
            .args(["-c", include_str!("watchdog.sh"), "git-fix-watchdog", &mark])
            .input_from(OwnedFd::from(stdin).into())
            .in_process_group(0)
            .start(|program| program.stdout_null().stderr_null())?;
        let id = watchdog.pids().first().and_then(|id| Pid::from_raw(id.cast_signed()));
        let id = id.context("the watchdog has no process id")?;
        Ok(Self { watchdog, id, lifeline: Some(lifeline), mark })
    }

    /// Makes `cmd` start inside the group.
    pub fn admit(&self, cmd: Cmd) -> Cmd {
        let mut marks = std::env::var_os(MARKS).unwrap_or_default();
        marks.push(format!("{};", self.mark));
        cmd.env(MARKS, marks).in_process_group(self.id.as_raw_pid())
    }

    /// Has the watchdog kill the group, and also the processes that have left it.
    pub fn kill_with_strays(mut self) {
        self.lifeline = None;
        // The watchdog is not reaped here, or another process could have its id by the time that `drop` kills it.
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let deadline = Instant::now() + Duration::from_secs(30);
        while matches!(waitid(WaitId::Pid(self.id), options), Ok(None)) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        let _ = kill_process_group(self.id, Signal::KILL);
        let _ = self.watchdog.wait();
    }
}
