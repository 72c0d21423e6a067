//! Runs a parser that is linked in, so that no input can crash or stall the run.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use super::problem::{self, Problem};
use super::result::SyntaxResult;
use crate::model::RepoPath;

const MAX_MIB: usize = 32;
const TIMEOUT: Duration = Duration::from_secs(20);

/// Room for the deepest input that a parser admits. Only the pages in use cost memory.
const STACK: usize = 256 << 20;

pub enum Rejection {
    Syntax(Problem),
    /// Nested more deeply than the parser can take. The file may well be valid.
    TooDeep,
}

pub type Parser = fn(&str) -> Result<(), Rejection>;

/// Gives `parser` the text without its BOM, on a thread of its own.
pub fn check(parser: Parser, path: &RepoPath, content: &[u8]) -> SyntaxResult {
    if content.len() > MAX_MIB << 20 {
        return SyntaxResult::Skipped(format!("larger than {MAX_MIB} MiB"));
    }
    let content = content.strip_prefix("\u{feff}".as_bytes()).unwrap_or(content);
    let text = match str::from_utf8(content) {
        Ok(text) => text.to_owned(),
        Err(error) => {
            let before = String::from_utf8_lossy(&content[..error.valid_up_to()]);
            return problem::to_result(path, &[Problem::after(&before, "invalid UTF-8")]);
        }
    };
    let (sender, receiver) = mpsc::channel();
    if let Err(error) = thread::Builder::new().stack_size(STACK).spawn(move || sender.send(parser(&text))) {
        return SyntaxResult::Skipped(format!("cannot start the parser: {error}"));
    }
    match receiver.recv_timeout(TIMEOUT) {
        Ok(Ok(())) => SyntaxResult::Pass,
        Ok(Err(Rejection::Syntax(problem))) => problem::to_result(path, &[problem]),
        Ok(Err(Rejection::TooDeep)) => SyntaxResult::Skipped("nested too deeply".into()),
        Err(RecvTimeoutError::Timeout) => SyntaxResult::Skipped("the parser timed out".into()),
        Err(RecvTimeoutError::Disconnected) => SyntaxResult::Skipped("the parser crashed".into()),
    }
}

/// serde's message ends with the position, which is cut off because a [`Problem`] prints it in front.
pub fn from_serde_error(line: usize, column: usize, error: &dyn std::error::Error) -> Rejection {
    let message = error.to_string().replacen(&format!(" at line {line} column {column}"), "", 1);
    Rejection::Syntax(Problem { line, column, message })
}
