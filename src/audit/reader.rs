//! Reads the audit log from its end, and holds only a few of its lines in memory at a time.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::ControlFlow;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use crate::model::halt::SetupHalt;

const BLOCK_BYTES: u64 = 256 << 10;
/// A longer line counts as unreadable.
const LONGEST_LINE: usize = 8 << 20;
/// The place of each event that is shown is held in memory.
const MOST_EVENTS: usize = 3_000_000;

/// One line of the log. It stays untyped, so that the events of any version can be shown.
pub type LoggedEvent = serde_json::Map<String, Value>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct LinePlace {
    offset: u64,
    length: usize,
}

/// Some of the log's runs.
#[derive(Default)]
pub struct Excerpt {
    file: Option<File>,
    /// The lines of each run, oldest first. In the log, those of runs in different worktrees are mixed.
    pub runs: Vec<Vec<LinePlace>>,
    /// How many of the lines that were looked at could not be read.
    pub unreadable: usize,
}

#[derive(Deserialize)]
struct Heading {
    #[serde(default)]
    run: Value,
    #[serde(default)]
    event: Value,
}

impl Excerpt {
    /// The `most` runs that started last, or all of them.
    pub(super) fn read(path: &Path, most: Option<usize>) -> Result<Self> {
        if !path.exists() {
            return Ok(Self::default());
        }
        let mut found = Found::default();
        let mut unreadable = 0;
        let file = each_line_backwards(path, |offset, line| {
            let line = line.filter(|line| line.starts_with(b"{"));
            let Some((line, heading)) = line.and_then(|line| Some((line, serde_json::from_slice(line).ok()?))) else {
                unreadable += 1;
                return ControlFlow::Continue(());
            };
            found.add(LinePlace { offset, length: line.len() }, &heading, most)
        });
        let file = file.with_context(|| format!("cannot read {}", path.display()))?;
        if found.events > MOST_EVENTS {
            return Err(SetupHalt::LogTooLong.into());
        }
        let mut runs: Vec<Vec<LinePlace>> = found.runs.into_values().map(|run| run.lines).collect();
        runs.iter_mut().for_each(|lines| lines.reverse());
        runs.sort();
        runs.drain(..runs.len().saturating_sub(most.unwrap_or(usize::MAX)));
        Ok(Self { file: Some(file), runs, unreadable })
    }

    pub fn event_at(&self, place: LinePlace) -> Result<LoggedEvent> {
        let file = self.file.as_ref().context("there is no audit log")?;
        let line = read_exactly(file, place.offset, place.length).context("cannot read the audit log")?;
        serde_json::from_slice(&line).context("the audit log changed while it was read")
    }
}

/// The runs that have been met so far, going backwards.
#[derive(Default)]
struct Found {
    runs: HashMap<String, FoundRun>,
    events: usize,
    /// The number of runs whose first event has been met.
    whole: usize,
    last_run: String,
}

#[derive(Default)]
struct FoundRun {
    lines: Vec<LinePlace>,
    is_whole: bool,
    /// It has an event that only follows a `started`.
    has_start: bool,
}

impl Found {
    fn add(&mut self, place: LinePlace, heading: &Heading, most: Option<usize>) -> ControlFlow<()> {
        let id = heading.run.to_string();
        // A run may have recovered another just before it started, so its lines are read to their end.
        if id != self.last_run && most.is_some_and(|most| self.whole >= most) {
            // A run whose start has not been met began before all of those.
            self.runs.retain(|_, run| run.is_whole || !run.has_start);
            return ControlFlow::Break(());
        }
        let run = self.runs.entry(id.clone()).or_default();
        run.lines.push(place);
        match heading.event.as_str().unwrap_or_default() {
            "started" | "undone" | "note" if !run.is_whole => {
                run.is_whole = true;
                self.whole += 1;
            }
            "commit" | "landed" | "verdict" | "finished" => run.has_start = true,
            _ => {}
        }
        self.events += 1;
        self.last_run = id;
        if self.events > MOST_EVENTS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

/// Calls `visit` with the offset and the bytes of each line that is not empty, the last one first.
/// A line past the limit comes without its bytes.
pub(super) fn each_line_backwards(
    path: &Path,
    mut visit: impl FnMut(u64, Option<&[u8]>) -> ControlFlow<()>,
) -> io::Result<File> {
    let file = File::open(path)?;
    // While this lock is held, the file ends with a whole write.
    file.lock_shared()?;
    let mut start = file.metadata()?.len();
    file.unlock()?;
    // What has been read and not visited. It begins at `start`.
    let mut unvisited = Vec::new();
    let mut is_too_long = false;
    loop {
        let newline = memchr::memrchr(b'\n', &unvisited);
        if newline.is_none() && start > 0 {
            if unvisited.len() > LONGEST_LINE {
                is_too_long = true;
                unvisited.clear();
            }
            let length = start.min(BLOCK_BYTES);
            start -= length;
            unvisited = [read_exactly(&file, start, length as usize)?, unvisited].concat();
            continue;
        }
        let from = newline.map_or(0, |at| at + 1);
        let line = (!is_too_long).then(|| &unvisited[from..]);
        let is_done = line != Some(&[]) && visit(start + from as u64, line).is_break();
        match newline {
            Some(at) if !is_done => unvisited.truncate(at),
            _ => return Ok(file),
        }
        is_too_long = false;
    }
}

fn read_exactly(mut file: &File, offset: u64, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; length];
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}
