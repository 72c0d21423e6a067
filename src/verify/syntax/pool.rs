//! Several workers of one kind, so that a long stack is checked on more than one core.

use std::num::NonZero;
use std::thread::available_parallelism;
use std::time::{Duration, Instant};

use super::result::SyntaxResult;
use super::worker::Worker;
use crate::model::RepoPath;

/// More than these would wait for the one thread that builds the files.
const MOST_WORKERS: usize = 4;
/// A larger file always goes to the first worker, since compiling it takes a hundred times its size in memory.
const MOST_BYTES_SHARED: usize = 1 << 20;

pub struct Pool {
    /// Never empty.
    workers: Vec<Worker>,
    most: usize,
    turn: usize,
    /// How long the caller has been held up since the last worker was added.
    waited: Duration,
}

impl Pool {
    pub fn new(first: Worker) -> Self {
        let most = available_parallelism().map_or(1, NonZero::get).min(MOST_WORKERS);
        Self { workers: vec![first], most, turn: 0, waited: Duration::ZERO }
    }

    pub fn check(&mut self, mode: &str, path: &RepoPath, content: &[u8]) -> SyntaxResult {
        self.workers[0].check(mode, path, content)
    }

    /// As [`Worker::presume`]. A worker is added once waiting has cost more than starting one does.
    pub fn presume(&mut self, mode: &str, content: &[u8]) -> bool {
        if self.workers.len() < self.most && self.waited > self.workers[0].time_to_start() {
            self.workers.push(self.workers[0].another());
            self.waited = Duration::ZERO;
        }
        self.turn = if content.len() > MOST_BYTES_SHARED { 0 } else { (self.turn + 1) % self.workers.len() };
        let worker = &mut self.workers[self.turn];
        if !worker.is_available() {
            return false;
        }
        let started = Instant::now();
        let is_sent = worker.presume(mode, content);
        self.waited += started.elapsed();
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
        let mut pool = Pool { workers, most: 3, turn: 0, waited: Duration::ZERO };
        for broken in [vec![0], vec![1], vec![2], vec![0, 1, 2], vec![]] {
            for at in 0..6 {
                assert!(pool.presume("py", if broken.contains(&at) { b"x =" } else { b"x = 1" }));
            }
            assert_eq!(pool.confirm(), broken.is_empty(), "{broken:?}");
        }
    }
}
