//! pytest's summary, for a command such as `make test` that hides pytest's arguments.

use super::totals::number_before;
use crate::verify::runner::results::{Status, Tally};

/// Adds up every session in the output, since a command such as tox runs several.
pub fn read(output: &str, tally: &mut Tally) {
    let mut is_in_summary = false;
    let (mut named, mut counted) = (0, 0);
    for line in output.lines() {
        if is_in_summary && let Some(entry) = failure(line) {
            tally.add(test_id(entry), Status::Failed);
            named += 1;
        } else if line.contains("= short test summary info =") {
            is_in_summary = true;
        } else if is_in_summary && line.starts_with("!!!") {
            // As in `!!! stopping after 1 failures !!!`.
            tally.stop_early();
        } else if is_totals(line) {
            tally.add_unnamed_passes(number_before(line, "passed"));
            counted += number_before(line, "failed") + number_before(line, "error");
            is_in_summary = false;
        }
    }
    if named != counted || is_in_summary {
        tally.stop_early();
    }
}

/// What follows `FAILED`, `ERROR`, or a subtest's `SUBFAILED[message] (i=1)`.
fn failure(line: &str) -> Option<&str> {
    let Some(subtest) = line.strip_prefix("SUBFAILED") else {
        return line.strip_prefix("FAILED ").or(line.strip_prefix("ERROR "));
    };
    // The description can hold anything, so the id is found from its first `::`.
    let file_end = subtest.find(".py::")?;
    let start = [") ", "] "].iter().filter_map(|end| subtest[..file_end].rfind(end)).max()?;
    Some(&subtest[start + 2..])
}

/// The id in `test_a.py::test[1 - 2] - message`. Its parameters may hold the separator too.
fn test_id(entry: &str) -> &str {
    let Some(separator) = entry.find(" - ") else { return entry };
    let has_bracket_after = entry.find('[').is_some_and(|bracket| bracket > separator);
    match entry.find("] - ") {
        Some(end_of_parameters) if !has_bracket_after => &entry[..=end_of_parameters],
        _ => &entry[..separator],
    }
}

/// `1 failed, 2 passed in 0.12s`, perhaps between runs of `=`.
fn is_totals(line: &str) -> bool {
    let Some((counts, time)) = line.trim_matches(['=', ' ']).rsplit_once(" in ") else { return false };
    [counts, time].iter().all(|part| part.starts_with(|c: char| c.is_ascii_digit())) && time.ends_with(['s', ')'])
}
