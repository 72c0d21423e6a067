//! Runs a program that may hang, flood its output or leave children behind.

use std::fs::File;
use std::path::Path;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use super::command::{Cmd, Exit};
use super::group::ProcessGroup;
use super::signals::was_interrupted;
use super::spool::{self, Spool};

/// The bytes kept at each end of a log.
const LOG_KEPT: u64 = 4 << 20;
/// The bytes kept at each end of output that we parse.
const ANSWER_KEPT: u64 = 32 << 20;
const WATCH_INTERVAL: Duration = Duration::from_millis(20);
/// A child that cannot be killed is waited for no longer than this.
const WAIT_AFTER_KILL: Duration = Duration::from_secs(5);

impl Cmd {
    /// Runs the program with both of its output streams in `log`. When this returns, its whole process group is gone.
    pub fn supervise(self, log: &File, timeout: Duration) -> Result<Exit> {
        watch(self, [Spool::new(log, LOG_KEPT)?, Spool::new(log, LOG_KEPT)?], timeout)
    }

    /// Like [`Self::supervise`], with a file for each stream.
    pub fn supervise_apart(self, stdout: &File, stderr: &File, timeout: Duration) -> Result<Exit> {
        watch(self, [Spool::new(stdout, ANSWER_KEPT)?, Spool::new(stderr, LOG_KEPT)?], timeout)
    }
}

/// `spools` take standard output and standard error.
fn watch(cmd: Cmd, spools: [Spool<'_>; 2], timeout: Duration) -> Result<Exit> {
    // Duct's `kill` ends only the child itself, so every way out of here kills the group instead.
    let group = ProcessGroup::start()?;
    let started = Instant::now();
    let dir = cmd.current_dir().map(Path::to_owned);
    let (stdout, stderr) = (spools[0].writer()?, spools[1].writer()?);
    let child = group.admit(cmd).start(|program| program.stdout_file(stdout).stderr_file(stderr))?;
    let (sender, ended) = mpsc::channel();
    thread::spawn(move || sender.send(child.into_output()));

    let mut full_disk = None;
    let exit = loop {
        let waited = ended.recv_timeout(WATCH_INTERVAL);
        if full_disk.is_none() {
            full_disk = where_disk_is_full(dir.as_deref(), &spools);
        }
        if was_interrupted() {
            group.kill_with_strays();
            let _ = ended.recv_timeout(WAIT_AFTER_KILL);
            bail!("interrupted");
        }
        if let Ok(output) = waited {
            drop(group);
            break Exit::from_status(output?.status);
        }
        if started.elapsed() >= timeout {
            group.kill_with_strays();
            let _ = ended.recv_timeout(WAIT_AFTER_KILL);
            break Exit::TimedOut;
        }
        spools.iter().try_for_each(Spool::free_middle).context("cannot shorten the log")?;
    };
    spools.iter().try_for_each(Spool::cut_middle).context("cannot shorten the log")?;
    match full_disk {
        // The disk may be the whole cause, so the caller must not read this failure as a test's result.
        Some(place) if !exit.success() => bail!("a command failed while no space was left {place}"),
        _ => Ok(exit),
    }
}

fn where_disk_is_full(dir: Option<&Path>, spools: &[Spool<'_>]) -> Option<String> {
    if let Some(dir) = dir
        && rustix::fs::statvfs(dir).is_ok_and(spool::is_full)
    {
        return Some(format!("in {}", dir.display()));
    }
    spools.iter().any(Spool::is_on_full_disk).then(|| "for its output".to_owned())
}
