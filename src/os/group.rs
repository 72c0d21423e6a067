//! A process group that does not outlive us.
//!
//! Its leader is a shell that waits for a pipe from us to close, which covers `kill -9` as well.

use std::hash::{BuildHasher, RandomState};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

/// Holds the mark of each group that a process was started under, outermost first.
const MARKS: &str = "GIT_FIX_PROCESS_MARKS";

/// Killed when this is dropped. A daemon that a program left on purpose, such as a build server, stays.
pub struct Group {
    leader: Child,
    mark: String,
}

impl Group {
    pub fn start() -> Result<Self> {
        let mark = format!("{:08x}{:016x}", std::process::id(), RandomState::new().hash_one(()));
        let leader = Command::new("/bin/sh")
            .args(["-c", include_str!("watchdog.sh"), "git-fix-watchdog", &mark])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .context("cannot run /bin/sh")?;
        Ok(Self { leader, mark })
    }

    pub fn admit(&self, command: &mut Command) {
        let mut marks = std::env::var_os(MARKS).unwrap_or_default();
        marks.push(format!("{};", self.mark));
        command.env(MARKS, marks).process_group(self.id().as_raw_pid());
    }

    /// Also kills the processes that have left the group, as our own death would.
    pub fn kill_with_strays(mut self) {
        drop(self.leader.stdin.take());
        // The leader is not reaped yet, so that its id stays the group's.
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let deadline = Instant::now() + Duration::from_secs(30);
        while matches!(waitid(WaitId::Pid(self.id()), options), Ok(None)) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    fn id(&self) -> Pid {
        Pid::from_child(&self.leader)
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let _ = kill_process_group(self.id(), Signal::KILL);
        let _ = self.leader.wait();
    }
}
