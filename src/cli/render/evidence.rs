//! How much of what was verified the tests ran, and where the rest is.

use std::collections::BTreeMap;

use super::phrases::tally;
use crate::model::text::{count, list};
use crate::model::{Evidence, Support};
use crate::workflow::report::{FindingReport, Report};

/// The fixes in one file that no test ran, all for the same reason.
pub struct Unrun {
    pub reason: &'static str,
    pub file: String,
    /// Their lines, or else their number.
    pub places: String,
}

fn verified(report: &Report) -> impl Iterator<Item = (&FindingReport, &Support)> {
    report.findings.iter().filter_map(|entry| Some((entry, entry.support.as_ref()?)))
}

pub fn headline(report: &Report) -> Option<String> {
    Support::headline(verified(report).map(|(_, support)| support))
}

/// With `is_whole`, no list of lines is cut short.
pub fn unrun(report: &Report, is_whole: bool) -> Vec<Unrun> {
    let mut groups = BTreeMap::<_, Vec<Option<usize>>>::new();
    for (entry, support) in verified(report).filter(|(_, support)| !support.own_check) {
        let (order, reason) = match support.evidence {
            Evidence::NotExecuted => (0, "not run"),
            Evidence::NotLoaded => (1, "not loaded"),
            _ => continue,
        };
        let file = entry.file.as_ref().unwrap_or(&entry.finding_id);
        // The part that no test ran may be in any of the fix's files.
        let file = if entry.has_more_files { format!("{file} or another") } else { file.clone() };
        groups.entry((order, reason, file)).or_default().push(entry.line);
    }
    let rows =
        groups.into_iter().map(|((_, reason, file), lines)| Unrun { reason, file, places: places(&lines, is_whole) });
    rows.collect()
}

fn places(lines: &[Option<usize>], is_whole: bool) -> String {
    let Some(mut numbers) = lines.iter().copied().collect::<Option<Vec<usize>>>() else {
        return count(lines.len(), "fix");
    };
    numbers.sort_unstable();
    numbers.dedup();
    let noun = if numbers.len() == 1 { "line" } else { "lines" };
    let numbers: Vec<String> = numbers.iter().map(usize::to_string).collect();
    format!("{noun} {}", if is_whole { numbers.join(", ") } else { list(numbers) })
}

/// Each reason why evidence is inconclusive, but for the one that the line on the tests gives.
pub fn doubts(report: &Report) -> Vec<String> {
    let reasons = verified(report).filter_map(|(_, support)| Some(support.evidence.doubt()?.to_string()));
    let reasons = tally(reasons.filter(|reason| Some(reason) != report.tests.reason.as_ref()));
    reasons.into_iter().map(|(reason, seen)| format!("{reason} ({})", count(seen, "fix"))).collect()
}

/// What became of a test that the fixer wrote, when it ran without the rest of the fix.
pub fn changed_test(entry: &FindingReport) -> Option<&'static str> {
    Some(match entry.test_fails_without_fix? {
        true => "its test fails without the code change",
        false => "its test also passes without the code change, so it does not show the fault",
    })
}
