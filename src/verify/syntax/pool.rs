//! Workers of one kind. They start in the background, and a long stack is checked by several at once.

use std::num::NonZero;
use std::panic::resume_unwind;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::result::SyntaxResult;
use super::worker::Worker;
use crate::model::RepoPath;

/// More than these would wait for the one thread that builds the files.
const MOST_WORKERS: usize = 4;
/// Another worker starts when one request has held the caller up for this long.
const LONG_WAIT: Duration = Duration::from_millis(1);
/// A larger file always goes to the first worker, since compiling it takes a hundred times its size in memory.
const MOST_BYTES_SHARED: usize = 1 << 20;

pub struct Pool {
    workers: Vec<Worker>,
    /// Set while `workers` is empty, so after [`Self::take_in`] there is always a first worker.
    starting: Option<JoinHandle<Worker>>,
    most: usize,
    turn: usize,
}

impl Pool {
    pub fn new(first: Worker) -> Self {
        let most = thread::available_parallelism().map_or(1, NonZero::get).min(MOST_WORKERS);
        Self { workers: Vec::new(), starting: Some(start(first)), most, turn: 0 }
    }

    /// Takes in the worker that was starting. It waits only if there is no other.
    fn take_in(&mut self) {
        if let Some(started) = self.starting.take_if(|thread| self.workers.is_empty() || thread.is_finished()) {
            self.workers.push(started.join().unwrap_or_else(|panic| resume_unwind(panic)));
        }
    }

    pub fn check(&mut self, mode: &str, path: &RepoPath, content: &[u8]) -> SyntaxResult {
        self.take_in();
        self.workers[0].check(mode, path, content)
    }

    /// As [`Worker::presume`].
    pub fn presume(&mut self, mode: &str, content: &[u8]) -> bool {
        self.take_in();
        self.turn = if content.len() > MOST_BYTES_SHARED { 0 } else { (self.turn + 1) % self.workers.len() };
        let asked = Instant::now();
        let is_sent = self.workers[self.turn].presume(mode, content);
        if asked.elapsed() > LONG_WAIT && self.starting.is_none() && self.workers.len() < self.most {
            self.starting = Some(start(self.workers[0].another()));
        }
        is_sent
    }

    pub fn is_refuted(&self) -> bool {
        self.workers.iter().any(Worker::is_refuted)
    }

    pub fn confirm(&mut self) -> bool {
        // Each is asked, even after a no: asking also clears a worker's record.
        let mut have_all_passed = true;
        for worker in &mut self.workers {
            have_all_passed &= worker.confirm();
        }
        have_all_passed
    }
}

fn start(mut worker: Worker) -> JoinHandle<Worker> {
    thread::spawn(move || {
        // One that cannot start says why when it is asked.
        worker.is_available();
        worker
    })
}

#[cfg(test)]
mod tests {
    use super::super::python;
    use super::super::testing::has;
    use super::*;

    #[test]
    fn a_failure_counts_whichever_worker_gets_it_and_only_once() {
        if !has("python3") {
            return;
        }
        let dir = tempfile::tempdir().unwrap();
        let workers = (0..3).map(|_| python::worker(dir.path())).collect();
        let mut pool = Pool { workers, starting: None, most: 3, turn: 0 };
        for broken in [vec![0], vec![1], vec![2], vec![0, 1, 2], vec![]] {
            for at in 0..6 {
                assert!(pool.presume("py", if broken.contains(&at) { b"x =" } else { b"x = 1" }));
            }
            assert_eq!(pool.confirm(), broken.is_empty(), "{broken:?}");
        }
    }
}
