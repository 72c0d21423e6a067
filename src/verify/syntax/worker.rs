//! A long-lived checker process, since starting an interpreter costs as much as a hundred checks.
//!
//! A request is the line `<mode> <length>` and then that many bytes. An answer
//! is one line: [`MARK`] and an [`Answer`] in JSON. Any other line is noise
//! from the interpreter or its launcher. Requests may be sent ahead, and are answered in order.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use serde::Deserialize;

use super::problem::{self, Problem};
use super::result::SyntaxResult;
use super::timeout::TIMEOUT;
use crate::model::RepoPath;
use crate::model::text;
use crate::os::{Cmd, Conversation};

const MARK: &str = "git-fix-answer ";

/// After this many crashes a worker is not started again.
const MAX_CRASHES: u32 = 3;

/// A process is replaced after this much input, because node never frees a compiled module.
const MAX_BYTES: usize = 64 << 20;

/// How many bytes of requests may be unanswered. They must fit the pipe's buffer, because a write to a full
/// pipe has no timeout, and would block for ever if the process hung.
const MAX_AHEAD: usize = 16 << 10;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Answer {
    /// Said once, before the first request.
    Ready,
    Problems(Vec<Problem>),
    Skipped(String),
}

/// How to start a worker.
#[derive(Clone)]
pub struct Launch {
    /// The checker's name in messages.
    pub name: &'static str,
    /// Interpreters, best first. The first that gets ready is used.
    pub programs: Vec<PathBuf>,
    pub args: Vec<OsString>,
    pub env: &'static [(&'static str, Option<OsString>)],
    /// Version managers choose the interpreter by this directory.
    pub dir: PathBuf,
}

pub struct Worker {
    launch: Launch,
    timeout: Duration,
    process: Option<Conversation>,
    bytes_sent: usize,
    crashes: u32,
    /// Why the worker will not be started again.
    given_up: Option<String>,
    /// The size of each request that was sent ahead and has no answer yet, oldest first.
    ahead: VecDeque<usize>,
    /// Whether a request that was sent ahead has failed, was skipped, or got no answer.
    is_refuted: bool,
}

impl Worker {
    pub fn new(launch: Launch) -> Self {
        Self {
            launch,
            timeout: TIMEOUT,
            process: None,
            bytes_sent: 0,
            crashes: 0,
            given_up: None,
            ahead: VecDeque::new(),
            is_refuted: false,
        }
    }

    /// One of the same kind, with a process of its own.
    pub fn another(&self) -> Self {
        Self::new(self.launch.clone())
    }

    /// Starts the process if need be, and tells whether it runs.
    pub fn is_available(&mut self) -> bool {
        self.process = self.take_process().ok();
        self.process.is_some()
    }

    pub fn check(&mut self, mode: &str, path: &RepoPath, content: &[u8]) -> SyntaxResult {
        self.read_answers(0);
        let mut process = match self.take_process() {
            Ok(process) => process,
            Err(reason) => return SyntaxResult::Skipped(reason),
        };
        match self.ask(&mut process, mode, path, content) {
            Ok(outcome) => {
                self.bytes_sent += content.len();
                self.process = (self.bytes_sent < MAX_BYTES).then_some(process);
                outcome
            }
            Err(error) => {
                let reason = format!("{} checker stopped: {error}", self.launch.name);
                self.crashes += 1;
                if self.crashes == MAX_CRASHES {
                    self.given_up = Some(reason.clone());
                }
                SyntaxResult::Skipped(reason)
            }
        }
    }

    /// Asks without waiting for the answer, which [`Self::confirm`] gives. False if no process runs.
    pub fn presume(&mut self, mode: &str, content: &[u8]) -> bool {
        let request = request(mode, content);
        if self.bytes_sent >= MAX_BYTES {
            self.read_answers(0);
            self.process = None;
        } else if self.ahead.iter().sum::<usize>() + request.len() > MAX_AHEAD {
            self.read_answers(MAX_AHEAD.saturating_sub(request.len()) / 2);
        }
        let Ok(mut process) = self.take_process() else { return false };
        if process.send(&request).is_err() {
            self.is_refuted = true;
        }
        self.ahead.push_back(request.len());
        self.bytes_sent += content.len();
        self.process = Some(process);
        true
    }

    /// Whether a request that was sent ahead is already known not to have passed.
    pub fn is_refuted(&self) -> bool {
        self.is_refuted
    }

    /// Waits for the requests that were sent ahead since the last call, and tells whether all passed.
    pub fn confirm(&mut self) -> bool {
        self.read_answers(0);
        !std::mem::take(&mut self.is_refuted)
    }

    /// Reads answers until the unanswered requests add up to at most `limit` bytes.
    fn read_answers(&mut self, limit: usize) {
        let mut waiting: usize = self.ahead.iter().sum();
        while waiting > limit {
            let mut process = self.process.take();
            let Some(Ok(answer)) = process.as_mut().map(|process| self.answer(process)) else {
                self.ahead.clear();
                self.is_refuted = true;
                return;
            };
            let has_passed = matches!(answer, Answer::Problems(problems) if problems.is_empty());
            if !has_passed {
                self.is_refuted = true;
            }
            waiting -= self.ahead.pop_front().unwrap_or(waiting);
            self.process = process;
        }
    }

    fn take_process(&mut self) -> Result<Conversation, String> {
        if let Some(process) = self.process.take() {
            return Ok(process);
        }
        if let Some(reason) = &self.given_up {
            return Err(reason.clone());
        }
        self.bytes_sent = 0;
        let mut reason = format!("{} not found", self.launch.name);
        for program in &self.launch.programs {
            match self.start(program) {
                Ok(process) => return Ok(process),
                Err(error) => reason = format!("{} checker did not start: {error:#}", self.launch.name),
            }
        }
        self.given_up = Some(reason.clone());
        Err(reason)
    }

    /// Waits for the greeting, as a write to a process that does not read would never time out.
    fn start(&self, program: &Path) -> Result<Conversation> {
        let Launch { args, env, dir, .. } = &self.launch;
        let mut process = Cmd::new(program).args(args).envs(env).dir(dir).converse()?;
        match self.answer(&mut process)? {
            Answer::Ready => Ok(process),
            _ => bail!("answered out of turn"),
        }
    }

    fn ask(&self, process: &mut Conversation, mode: &str, path: &RepoPath, content: &[u8]) -> Result<SyntaxResult> {
        process.send(&request(mode, content))?;
        match self.answer(process)? {
            Answer::Problems(problems) => Ok(problem::to_result(path, &problems)),
            Answer::Skipped(reason) => {
                Ok(SyntaxResult::Skipped(format!("{}: {}", self.launch.name, short_line(&reason))))
            }
            Answer::Ready => bail!("answered out of turn"),
        }
    }

    fn answer(&self, process: &mut Conversation) -> Result<Answer> {
        let started = Instant::now();
        let mut first_noise = None;
        // The timeout covers the whole answer, however many other lines come before it.
        let mut left = self.timeout;
        while let Some(line) = process.receive(left)? {
            if let Some((_, answer)) = line.split_once(MARK) {
                return Ok(serde_json::from_str(answer)?);
            }
            if first_noise.is_none() && !line.trim().is_empty() {
                first_noise = Some(short_line(&line));
            }
            left = self.timeout.saturating_sub(started.elapsed());
        }
        bail!(first_noise.unwrap_or_else(|| "exited without an answer".into()))
    }
}

fn request(mode: &str, content: &[u8]) -> Vec<u8> {
    [format!("{mode} {}\n", content.len()).as_bytes(), content].concat()
}

fn short_line(words: &str) -> String {
    text::truncate(&text::one_line(words), 200)
}

#[cfg(test)]
mod tests {
    use super::super::testing::path;
    use super::*;

    const READY: &str = r#"echo 'git-fix-answer "ready"'"#;

    fn scripted(programs: &[&str], script: &str, dir: &Path) -> Worker {
        let programs = programs.iter().map(PathBuf::from).collect();
        Worker::new(Launch {
            name: "fake",
            programs,
            args: vec!["-c".into(), script.into()],
            env: &[],
            dir: dir.into(),
        })
    }

    fn check(worker: &mut Worker) -> SyntaxResult {
        worker.check("mode", &path("a"), b"")
    }

    #[test]
    fn one_process_serves_every_request_despite_noise_and_a_broken_first_choice() {
        let dir = tempfile::tempdir().unwrap();
        let script =
            format!(r#"echo >>starts; {READY}; while read -r _; do echo hm >&2; echo '{MARK}{{"problems":[]}}'; done"#);
        let mut worker = scripted(&["false", "/bin/sh"], &script, dir.path());
        for _ in 0..5 {
            assert_eq!(check(&mut worker), SyntaxResult::Pass);
        }
        assert_eq!(std::fs::read(dir.path().join("starts")).unwrap().len(), 1);
    }

    #[test]
    fn a_dying_worker_is_restarted_a_few_times() {
        let dir = tempfile::tempdir().unwrap();
        let script = format!("echo >>starts; {READY}; read -r _; echo boom");
        let mut worker = scripted(&["/bin/sh"], &script, dir.path());
        for _ in 0..10 {
            assert_eq!(check(&mut worker), SyntaxResult::Skipped("fake checker stopped: boom".into()));
        }
        assert_eq!(std::fs::read(dir.path().join("starts")).unwrap().len(), MAX_CRASHES as usize);
    }

    #[test]
    fn only_a_pass_of_every_request_confirms() {
        let dir = tempfile::tempdir().unwrap();
        let script = format!(
            r#"{READY}; while read -r mode _; do case $mode in
                pass) echo '{MARK}{{"problems":[]}}';;
                fail) echo '{MARK}{{"problems":[{{"line":1,"column":1,"message":"m"}}]}}';;
                skip) echo '{MARK}{{"skipped":"s"}}';;
                die) exit;;
                hang) exec sleep 60;;
            esac; done"#
        );
        let mut worker = scripted(&["/bin/sh"], &script, dir.path());
        worker.timeout = Duration::from_secs(2);
        for odd in ["fail", "skip", "die", "hang", "pass"] {
            for at in 0..6000 {
                assert!(worker.presume(if at == 3000 { odd } else { "pass" }, b""));
            }
            assert_eq!(worker.check("pass", &path("a"), b""), SyntaxResult::Pass);
            assert_eq!(worker.confirm(), odd == "pass", "{odd}");
        }
    }

    #[test]
    fn a_missing_or_hung_worker_skips() {
        let dir = tempfile::tempdir().unwrap();
        assert_eq!(check(&mut scripted(&[], "", dir.path())), SyntaxResult::Skipped("fake not found".into()));
        for script in ["exec sleep 60".to_owned(), format!("{READY}; exec sleep 60")] {
            let mut worker = scripted(&["/bin/sh"], &script, dir.path());
            worker.timeout = Duration::from_millis(200);
            assert!(matches!(check(&mut worker), SyntaxResult::Skipped(reason) if reason.contains("no answer")));
        }
    }
}
