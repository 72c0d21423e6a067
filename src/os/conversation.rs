//! Talks line by line with a program that stays running.

use std::io::{self, BufRead, BufReader, PipeWriter, Write};
use std::os::fd::OwnedFd;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::command::Cmd;

/// Dropping it closes the program's input and waits for the program to end.
pub struct Conversation {
    child: duct::Handle,
    /// `None` once it is closed.
    input: Option<PipeWriter>,
    lines: Receiver<String>,
    name: String,
}

impl Cmd {
    /// Starts a program that answers requests line by line, and ends when its
    /// input does. Its standard error is part of the answers.
    pub fn converse(self) -> Result<Conversation> {
        let name = self.name();
        let (stdin, input) = io::pipe()?;
        let (output, stdout) = io::pipe()?;
        let stderr = stdout.try_clone()?;
        let cmd = self.input_from(OwnedFd::from(stdin).into());
        let child = cmd.start(|program| program.stdout_file(stdout).stderr_file(stderr))?;
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            for line in BufReader::new(output).split(b'\n').map_while(Result::ok) {
                if sender.send(String::from_utf8_lossy(&line).into_owned()).is_err() {
                    break;
                }
            }
        });
        Ok(Conversation { child, input: Some(input), lines, name })
    }
}

impl Conversation {
    pub fn send(&mut self, bytes: &[u8]) -> Result<()> {
        let input = self.input.as_mut().ok_or_else(|| anyhow!("{} takes no input", self.name))?;
        input.write_all(bytes).with_context(|| format!("{} stopped reading", self.name))
    }

    /// The next line of output, or `None` at its end.
    pub fn receive(&mut self, timeout: Duration) -> Result<Option<String>> {
        match self.lines.recv_timeout(timeout) {
            Ok(line) => Ok(Some(line)),
            Err(RecvTimeoutError::Disconnected) => Ok(None),
            Err(RecvTimeoutError::Timeout) => {
                let _ = self.child.kill();
                Err(anyhow!("{} gave no answer within {} s", self.name, timeout.as_secs()))
            }
        }
    }
}

impl Drop for Conversation {
    fn drop(&mut self) {
        self.input = None;
        let _ = self.child.wait();
    }
}
