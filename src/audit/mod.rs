//! The audit log: one versioned JSON line per event, append-only, locked and synced.

pub mod auto_mode;

use std::cell::RefCell;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::model::text::inert_json;
use crate::model::{Event, Observer};
use crate::os;
use crate::repo::Repo;

const VERSION: u32 = 1;

/// One line of the log. It stays untyped, so that the events of any version can be shown.
pub type LoggedEvent = serde_json::Map<String, serde_json::Value>;

#[derive(Serialize)]
struct Line<'a> {
    version: u32,
    time: &'a str,
    run: &'a str,
    #[serde(flatten)]
    event: &'a Event,
}

/// Passes a run's events on to the screen, and records them.
pub struct Recorder<'a> {
    path: PathBuf,
    run: String,
    screen: &'a dyn Observer,
    unwritten: RefCell<Vec<u8>>,
}

impl<'a> Recorder<'a> {
    /// Starts a run. Its id sorts by time.
    pub fn new(repo: &Repo, screen: &'a dyn Observer) -> Self {
        let run = jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S-%6f").to_string();
        Self { path: log_path(repo), run, screen, unwritten: RefCell::default() }
    }

    pub fn run(&self) -> &str {
        &self.run
    }

    /// Appends the buffered events to the log. If that fails, the next flush tries them again.
    pub fn flush(&self) -> Result<()> {
        let mut unwritten = self.unwritten.borrow_mut();
        if !unwritten.is_empty() {
            append(&self.path, &unwritten)?;
            unwritten.clear();
        }
        Ok(())
    }
}

impl Observer for Recorder<'_> {
    fn observe(&self, event: &Event) {
        self.screen.observe(event);
        if matches!(event, Event::Progress { .. } | Event::Search(_)) {
            return;
        }
        if let Ok(line) = serde_json::to_string(&Line { version: VERSION, time: &now(), run: &self.run, event }) {
            self.unwritten.borrow_mut().extend(inert_json(line).bytes().chain([b'\n']));
        }
        // A run can have thousands of commits and verdicts, and each flush syncs the disk.
        // They are written with the next event of another kind, which always comes.
        if !matches!(event, Event::Commit { .. } | Event::Verdict { .. }) {
            // An error is not lost: the flush at the end of the run meets it again, and reports it.
            let _ = self.flush();
        }
    }
}

fn log_path(repo: &Repo) -> PathBuf {
    repo.state_dir().join("audit.jsonl")
}

pub fn now() -> String {
    jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string()
}

fn append(path: &Path, lines: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        if let Some(dir) = path.parent() {
            fs::create_dir_all(dir)?;
        }
        let mut file = File::options().create(true).append(true).read(true).open(path)?;
        file.lock()?;
        // A crash may have cut the last line short. End it first, or the new line would be joined to it.
        let mut last = *b"\n";
        os::read_at(&file, &mut last, file.metadata()?.len().saturating_sub(1))?;
        let line_end: &[u8] = if last == *b"\n" { b"" } else { b"\n" };
        file.write_all(&[line_end, lines].concat())?;
        file.sync_data()
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Every entry, oldest first, and the number of lines that could not be read.
pub fn read(repo: &Repo) -> Result<(Vec<LoggedEvent>, usize)> {
    let path = log_path(repo);
    let read = || -> io::Result<(Vec<LoggedEvent>, usize)> {
        let mut entries = Vec::new();
        let mut unreadable = 0;
        if path.exists() {
            let file = File::open(&path)?;
            file.lock_shared()?;
            for line in BufReader::new(file).split(b'\n') {
                match serde_json::from_slice(&line?) {
                    Ok(entry) => entries.push(entry),
                    Err(_) => unreadable += 1,
                }
            }
        }
        Ok((entries, unreadable))
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// The location of each required finding that the last run on `branch` left open.
pub fn left_open(repo: &Repo, branch: &str) -> Vec<String> {
    #[derive(Deserialize)]
    struct Finished {
        branch: Option<String>,
        open_required: Vec<String>,
    }
    let log = fs::read(log_path(repo)).unwrap_or_default();
    // This runs before every push and the log can be long, so search from its end and parse only what matches.
    let line_around = |at: usize| {
        let start = memchr::memrchr(b'\n', &log[..at]).map_or(0, |newline| newline + 1);
        log[start..].split(|&b| b == b'\n').next()
    };
    let lines = memchr::memmem::rfind_iter(&log, br#""event":"finished""#).filter_map(line_around);
    let mut runs = lines.filter_map(|line| serde_json::from_slice::<Finished>(line).ok());
    runs.find(|run| run.branch.as_deref() == Some(branch)).map(|run| run.open_required).unwrap_or_default()
}
