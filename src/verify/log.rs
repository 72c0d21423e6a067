//! Reads what a test command printed, without loading all of a huge log.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use crate::model::text::truncate;

const LINES_SHOWN: usize = 20;
/// How much of each end of a log is read.
const END_BYTES: u64 = 2 << 20;

/// Both ends of the log, without colours.
pub fn read(path: &Path) -> String {
    let ends = || -> std::io::Result<Vec<u8>> {
        let mut file = File::open(path)?;
        let mut bytes = Vec::new();
        file.by_ref().take(END_BYTES).read_to_end(&mut bytes)?;
        // In a short log, the last part starts where the first one ended.
        let last_part = file.metadata()?.len().saturating_sub(END_BYTES).max(END_BYTES);
        file.seek(SeekFrom::Start(last_part))?;
        file.take(END_BYTES).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    anstream::adapter::strip_str(&String::from_utf8_lossy(&ends().unwrap_or_default())).to_string()
}

/// The last lines.
pub fn tail(log: &str) -> String {
    let lines: Vec<&str> = log.trim_end().lines().collect();
    first_lines(&lines[lines.len().saturating_sub(LINES_SHOWN)..].join("\n"))
}

/// The lines from where the failure starts, or else the last ones.
pub fn evidence(log: &str) -> String {
    const STARTS: &[&str] = &[
        "Traceback (",
        "FAIL",
        "--- FAIL",
        "ERROR",
        "not ok",
        "error:",
        "error[",
        "---- ",
        "●",
        "✖",
        "AssertionError",
    ];
    let is_heading = |line: &&str| line.contains("= FAILURES =") || line.contains("= ERRORS =");
    let is_start = |line: &&str| STARTS.iter().any(|start| line.trim_start().starts_with(start));
    let lines: Vec<&str> = log.lines().filter(|line| !line.trim().is_empty()).collect();
    let after_heading = lines.iter().position(is_heading).map(|at| at + 1);
    let Some(start) = after_heading.or_else(|| lines.iter().position(is_start)) else { return tail(log) };
    let Some((title, body)) = lines[start..].split_first() else { return String::new() };
    // pytest prints the test's whole source before the failed assertion, which it marks with `E`. Skip ahead to that.
    let assertion = lines[start..].iter().position(|line| line.starts_with("E  ")).unwrap_or(0);
    let mut shown = vec![*title];
    shown.extend(body.iter().skip(assertion.saturating_sub(LINES_SHOWN / 2)).take(LINES_SHOWN - 1));
    first_lines(&shown.join("\n"))
}

pub fn first_lines(text: &str) -> String {
    text.trim_end().lines().take(LINES_SHOWN).map(|line| truncate(line, 300)).collect::<Vec<_>>().join("\n")
}

/// Whether the runner says that it found no test, and nothing in the log says otherwise.
pub fn shows_no_tests(log: &str) -> bool {
    const NONE: &[&str] = &[
        "no tests ran in",
        "collected 0 items",
        "Ran 0 tests",
        "running 0 tests",
        "[no test files]",
        "No tests found",
        "No test files found",
    ];
    let shows_a_test_ran = |line: &str| {
        let words: Vec<&str> = line.split([' ', ',', ';']).collect();
        let is_count = |word: &str| word.parse::<u64>().is_ok_and(|n| n > 0);
        line.starts_with("ok ")
            || line.starts_with("FAIL")
            || words.windows(2).any(|pair| {
                (is_count(pair[0])
                    && matches!(pair[1], "passed" | "failed" | "passing" | "failing" | "error" | "errors"))
                    || (matches!(pair[0], "running" | "Ran" | "tests") && is_count(pair[1]))
            })
    };
    let says_none = NONE.iter().any(|words| log.contains(words))
        || log.lines().any(|line| matches!(line, "# tests 0" | "ℹ tests 0"));
    says_none && !log.lines().any(shows_a_test_ran)
}

/// Whether a wrapper such as make or npm could not find the program that it runs.
pub fn shows_missing_runner(log: &str) -> bool {
    ["] Error 127", "exit code 127", "No module named pytest"].iter().any(|words| tail(log).contains(words))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_an_empty_suite_from_one_that_ran() {
        for empty in [
            "collected 0 items\n== no tests ran in 0.01s ==",
            "running 0 tests\ntest result: ok. 0 passed; 0 failed",
            "?   \tx\t[no test files]",
        ] {
            assert!(shows_no_tests(empty), "{empty}");
        }
        for ran in [
            "collected 0 items / 1 error",
            "running 2 tests\nrunning 0 tests",
            "?   \tx\t[no test files]\nok  \ty\t0.1s",
            "",
        ] {
            assert!(!shows_no_tests(ran), "{ran}");
        }
    }

    #[test]
    fn evidence_reaches_the_failed_assertion() {
        let log = format!(
            "{}=== FAILURES ===\n__ test_a __\n{}E   assert 1 == 2\n",
            "noise\n".repeat(50),
            "    source\n".repeat(50)
        );
        let shown = evidence(&log);
        assert!(shown.starts_with("__ test_a __\n") && shown.ends_with("E   assert 1 == 2"), "{shown}");
    }
}
