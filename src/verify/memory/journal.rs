//! Every result of a command that searches, failures too, so that the same command can go on after an interruption.

use std::collections::{HashMap, VecDeque};

use super::files::{CACHE_DIR, DAY, ExpiringFiles};
use crate::os;
use crate::repo::Repo;
use crate::verify::testbed::TestRun;

pub struct Journal {
    files: ExpiringFiles,
    name: String,
    /// What an interrupted command left, by the job's key and in the order of its runs.
    left: HashMap<String, VecDeque<TestRun>>,
    /// Results are held back until a search begins: a red base is not to be answered from memory.
    held: Option<Vec<(String, TestRun)>>,
    /// Whether this command has read from the file or written to it.
    is_in_use: bool,
    is_kept: bool,
}

impl Journal {
    /// Without `resumes`, what an interrupted command left under this name is dropped.
    pub fn open(repo: &Repo, name: String, resumes: bool) -> Self {
        let files = ExpiringFiles::open(repo.state_dir().join(CACHE_DIR).join("searches"), DAY);
        if !resumes {
            files.remove(&name);
        }
        let mut left = HashMap::<_, VecDeque<_>>::new();
        // A failure is of no use without its log.
        for (key, run) in files.lines::<(String, TestRun)>(&name).into_iter().filter(|(_, run)| run.log.exists()) {
            left.entry(key).or_default().push_back(run);
        }
        Self { files, name, left, held: Some(Vec::new()), is_in_use: false, is_kept: false }
    }

    pub fn has(&self, key: &str) -> bool {
        self.left.get(key).is_some_and(|runs| !runs.is_empty())
    }

    /// Each result answers once, so a job that is repeated on purpose is not answered twice by one run.
    pub fn take(&mut self, key: &str) -> Option<TestRun> {
        let run = self.left.get_mut(key)?.pop_front()?;
        self.is_in_use = true;
        Some(run)
    }

    pub fn record(&mut self, key: &str, run: &TestRun) {
        match &mut self.held {
            Some(held) => held.push((key.to_owned(), run.clone())),
            None => self.files.append(&self.name, &(key, run)),
        }
    }

    pub fn begin_search(&mut self) {
        self.is_in_use = true;
        for entry in self.held.take().into_iter().flatten() {
            self.files.append(&self.name, &entry);
        }
    }

    /// For a search that has run out of time.
    pub fn keep(&mut self) {
        self.is_kept = true;
    }
}

/// A search that comes to its end leaves nothing: the next command tries every failure again.
impl Drop for Journal {
    fn drop(&mut self) {
        if self.is_in_use && !self.is_kept && !os::was_interrupted() {
            self.files.remove(&self.name);
        }
    }
}
