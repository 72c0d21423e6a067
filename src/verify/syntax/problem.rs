//! A syntax error, and how errors are worded.

use serde::Deserialize;

use super::result::SyntaxResult;
use crate::model::RepoPath;
use crate::model::text;

/// Lines and columns count from 1; 0 is unknown.
#[derive(Debug, Deserialize)]
pub struct Problem {
    pub line: usize,
    pub column: usize,
    pub message: String,
}

impl Problem {
    /// A problem at the character that follows `before`, the start of the file.
    pub fn after(before: &str, message: impl Into<String>) -> Self {
        let last_line = before.rsplit('\n').next().unwrap_or_default();
        Self { line: before.matches('\n').count() + 1, column: last_line.chars().count() + 1, message: message.into() }
    }

    fn describe(&self, path: &RepoPath) -> String {
        let message = text::truncate(&text::one_line(&self.message), 500);
        match (self.line, self.column) {
            (0, _) => format!("{path}: {message}"),
            (line, 0) => format!("{path}:{line}: {message}"),
            (line, column) => format!("{path}:{line}:{column}: {message}"),
        }
    }
}

/// A pass if there are no problems, else a failure with a line for each of the first few.
pub fn to_result(path: &RepoPath, problems: &[Problem]) -> SyntaxResult {
    const SHOWN: usize = 10;
    if problems.is_empty() {
        return SyntaxResult::Pass;
    }
    let lines: Vec<String> = problems.iter().take(SHOWN).map(|problem| problem.describe(path)).collect();
    SyntaxResult::Fail(lines.join("\n"))
}
