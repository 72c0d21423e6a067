//! The output of `go test`, with or without `-v`. With `-json` the log would be unfit for people.

use crate::verify::runner::results::{Status, Tally};

/// Names a test `package TestName/subtest`.
pub fn read(output: &str, tally: &mut Tally) {
    // The tests of a package come before the line that names it.
    let mut tests = Vec::new();
    let mut has_ended = false;
    for line in output.lines() {
        if let Some(test) = result(line) {
            tests.push(test);
            has_ended = false;
        } else if line == "FAIL" || line == "PASS" {
            has_ended = true;
        } else if let Some(rest) = line.strip_prefix("FAIL\t").or(line.strip_prefix("ok  \t")) {
            let has_failure = tests.iter().any(|&(_, status)| status == Status::Failed);
            // A package that fails with no failed test, or without the closing `FAIL`, did not build or has crashed.
            if line.starts_with("FAIL") && !(has_failure && has_ended) {
                tally.stop_early();
            }
            // Without -v, a package that passes is all that can be counted.
            if line.starts_with("ok") && tests.is_empty() && !rest.contains("[no tests to run]") {
                tally.add_unnamed_passes(1);
            }
            let package = rest.split(['\t', ' ']).next().unwrap_or(rest);
            for (name, status) in tests.drain(..) {
                tally.add(&format!("{package} {name}"), status);
            }
        } else if line.starts_with("panic: ") {
            tally.stop_early();
        }
    }
    if !tests.is_empty() {
        tally.stop_early();
    }
}

/// A test's own output may stand before the mark, if it does not end its line.
fn result(line: &str) -> Option<(&str, Status)> {
    let marks = [("--- PASS: ", Status::Passed), ("--- FAIL: ", Status::Failed), ("--- SKIP: ", Status::Skipped)];
    marks.into_iter().find_map(|(mark, status)| Some((line.split_once(mark)?.1.rsplit_once(" (")?.0, status)))
}
