//! The Test Anything Protocol, as ava, tape and `node --test` print it.

use crate::verify::runner::results::{Status, Tally};

pub fn read(output: &str, tally: &mut Tally) {
    let mut planned = 0;
    let mut seen = 0;
    // Tape reports assertions, which often share their words, below a comment that names their test.
    // Unlike the other runners that state a version, it puts no dash before those words.
    let has_version = output.lines().any(|line| line.starts_with("TAP version "));
    let mut heading = None;
    // `ok` before a tab is Go's line for a package that passed.
    for line in output.lines().filter(|line| !line.starts_with("ok  \t")) {
        let text = line.trim_start();
        if text.starts_with("Bail out!") {
            tally.stop_early();
        }
        heading = line.strip_prefix("# ").filter(|_| has_version).or(heading);
        planned += line.strip_prefix("1..").and_then(|rest| rest.split(' ').next()?.parse::<usize>().ok()).unwrap_or(0);
        let Some(rest) = text.strip_prefix("not ").unwrap_or(text).strip_prefix("ok ") else { continue };
        // The plan does not count subtests, which are indented.
        if text.len() == line.len() {
            seen += 1;
        }
        let (name, directive) = rest.split_once(" # ").unwrap_or((rest, ""));
        // Numbers shift when a test is added, so they name only a test that has no other name.
        let after_number = name.trim_start_matches(|c: char| c.is_ascii_digit());
        let words = after_number.trim_start_matches([' ', '-']);
        let status = match directive.get(..4).map(str::to_ascii_lowercase).as_deref() {
            Some("todo" | "skip") => Status::Skipped,
            _ if text.starts_with("not ") => Status::Failed,
            _ => Status::Passed,
        };
        match heading {
            _ if words.is_empty() => tally.add(name, status),
            Some(test) if !after_number.starts_with(" - ") => tally.add(&format!("{test}: {words}"), status),
            _ => tally.add(words, status),
        }
    }
    if planned != seen {
        tally.stop_early();
    }
}
