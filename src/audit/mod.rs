//! The audit log: one versioned JSON line per event, append-only, locked and synced.

pub mod auto_mode;
mod reader;
pub mod reports;

use std::cell::RefCell;
use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
pub use reader::{Excerpt, LinePlace, LoggedEvent};
use serde::{Deserialize, Serialize};

use crate::model::text::inert_json;
use crate::model::{Event, Observer};
use crate::os;
use crate::repo::Repo;

const VERSION: u32 = 1;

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
        if matches!(event, Event::Progress { .. } | Event::Search(_) | Event::SearchEnded) {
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

/// The `most` runs that started last, or all of them.
pub fn read(repo: &Repo, most: Option<usize>) -> Result<Excerpt> {
    Excerpt::read(&log_path(repo), most)
}

/// The location of each required finding that the last run on `branch` left open.
pub fn left_open(repo: &Repo, branch: &str) -> Vec<String> {
    #[derive(Deserialize)]
    struct Finished {
        branch: Option<String>,
        open_required: Vec<String>,
    }
    // This runs before every push and the log can be long, so only the lines that match are parsed.
    let finder = memchr::memmem::Finder::new(br#""event":"finished""#);
    let mut open = Vec::new();
    let _ = reader::each_line_backwards(&log_path(repo), |_, line| {
        match line.filter(|line| finder.find(line).is_some()).map(serde_json::from_slice::<Finished>) {
            Some(Ok(run)) if run.branch.as_deref() == Some(branch) => {
                open = run.open_required;
                ControlFlow::Break(())
            }
            _ => ControlFlow::Continue(()),
        }
    });
    open
}
