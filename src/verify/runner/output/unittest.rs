//! unittest's summary, for a command such as `make test` that hides the interpreter's arguments.

use std::collections::BTreeSet;

use super::totals::number_before;
use crate::verify::runner::results::{Status, Tally};

pub fn read(output: &str, tally: &mut Tally) {
    let mut failed = Vec::new();
    let mut ran = None;
    let mut previous = "";
    for line in output.lines() {
        if previous.starts_with("======")
            && let Some(entry) = line.strip_prefix("FAIL: ").or(line.strip_prefix("ERROR: "))
        {
            failed.push(test_id(entry));
        } else if previous.starts_with("------") && line.starts_with("Ran ") {
            ran = Some(number_before(line, "test"));
        } else if (line.starts_with("OK") || line.starts_with("FAILED ("))
            && let Some(ran) = ran.take()
        {
            if failed.len() != total(line, "failures") + total(line, "errors") + total(line, "unexpected successes") {
                tally.stop_early();
            }
            // A test is listed once for each of its subtests that fails.
            let not_passed = failed.iter().collect::<BTreeSet<_>>().len() + total(line, "skipped");
            tally.add_unnamed_passes(ran.saturating_sub(not_passed));
            for name in failed.drain(..) {
                tally.add(&name, Status::Failed);
            }
        }
        previous = line;
    }
    if !failed.is_empty() {
        tally.stop_early();
    }
}

/// `m.Case.test_a`, from `test_a (m.Case.test_a) (i=1)` or, before Python 3.11, `test_a (m.Case)`.
fn test_id(entry: &str) -> String {
    let Some((method, rest)) = entry.split_once(" (") else { return entry.to_owned() };
    let place = rest.split(')').next().unwrap_or(rest);
    if place.ends_with(&format!(".{method}")) { place.to_owned() } else { format!("{place}.{method}") }
}

/// One count of `FAILED (failures=1, skipped=2)`.
fn total(line: &str, name: &str) -> usize {
    let counts = line.split(['(', ',', ')']).filter_map(|part| part.trim().split_once('='));
    counts.filter(|(key, _)| *key == name).find_map(|(_, count)| count.parse().ok()).unwrap_or(0)
}
