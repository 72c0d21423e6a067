//! minitest's summary, which is what `rake test` most often prints.

use super::totals::number_before;
use crate::verify::runner::results::{Status, Tally};

pub fn read(output: &str, tally: &mut Tally) {
    let mut failed = Vec::new();
    let mut previous = "";
    for line in output.lines() {
        // `  1) Failure:`, and then `Case#test_a [a.rb:3]:`. Rails leaves the number out.
        if matches!(previous.rsplit(") ").next(), Some("Failure:" | "Error:")) && line.contains('#') {
            failed.push(line.split(" [").next().unwrap_or(line).trim_end_matches(':'));
        } else if line.contains(" runs, ") && line.contains(" assertions, ") {
            let failures = number_before(line, "failures") + number_before(line, "errors");
            if failures != failed.len() {
                tally.stop_early();
            }
            tally.add_unnamed_passes(
                number_before(line, "runs").saturating_sub(failures + number_before(line, "skips")),
            );
            for name in failed.drain(..) {
                tally.add(name, Status::Failed);
            }
        }
        previous = line;
    }
}
