//! The pieces of text that the formats share.

use crate::model::text::{count, list, one_line};
use crate::model::{Evidence, Placement, Status, Support, Tier};
use crate::workflow::report::{FindingReport, Report};

/// The status, which for a verified fix always says how far.
pub fn label(entry: &FindingReport) -> String {
    match (entry.status, &entry.support) {
        (_, Some(support)) => format!("VERIFIED ({})", qualifier(entry.tier_reached, support)),
        (Status::FallbackFail, _) => "FALLBACK_FAIL (tests fail)".to_owned(),
        (status, _) => status.name().to_owned(),
    }
}

/// What follows `VERIFIED`.
pub fn qualifier(tier: Option<Tier>, support: &Support) -> String {
    let checked = if tier == Some(Tier::Reread) { "re-read only" } else { "syntax only" };
    match &support.evidence {
        Evidence::Executed => "tests".to_owned(),
        _ if support.own_check => "own check".to_owned(),
        Evidence::Loaded => "tests load it".to_owned(),
        Evidence::NoCode { .. } => "no code changed".to_owned(),
        Evidence::NotGathered { is_red: false } => "suite passes".to_owned(),
        Evidence::NotGathered { is_red: true } => "no new failures".to_owned(),
        Evidence::NotExecuted | Evidence::NotLoaded => format!("{checked}; {}", support.evidence.words()),
        Evidence::NoSuite | Evidence::Inconclusive(_) => checked.to_owned(),
    }
}

pub fn failed_tests(entry: &FindingReport) -> Option<String> {
    (!entry.failed_tests.is_empty()).then(|| format!("failed: {}", list(&entry.failed_tests)))
}

/// One line for each of a fixer's failed rounds.
pub fn rounds(entry: &FindingReport) -> impl Iterator<Item = String> {
    entry.rounds.iter().map(|round| {
        format!("round {}: {} {}", round.round, round.status.name(), round.evidence.lines().next().unwrap_or_default())
    })
}

/// How often each key occurs, the commonest first.
pub fn tally(keys: impl IntoIterator<Item = String>) -> Vec<(String, usize)> {
    let mut counts = std::collections::BTreeMap::<String, usize>::new();
    for key in keys {
        *counts.entry(key).or_default() += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, seen)| std::cmp::Reverse(*seen));
    counts
}

/// What became of the branch, as one line.
pub fn ending(report: &Report) -> String {
    if let Some(ending) = &report.ending {
        return one_line(ending);
    }
    let branch = one_line(report.branch.as_deref().unwrap_or("the detached HEAD"));
    if let Some(ending) = ending_without_new_commits(report, &branch) {
        return ending;
    }
    match (report.commits.len(), report.planned_commits.len()) {
        _ if report.uncommitted > 0 => {
            format!("left {} uncommitted in the working tree", count(report.uncommitted, "fix"))
        }
        (0, _) if report.halt.is_some() => "halted, nothing landed".to_owned(),
        (0, 0) if report.pushed => format!("pushed {branch}"),
        (0, 0) if report.findings.is_empty() => "nothing to fix".to_owned(),
        (0, 0) => "nothing landed".to_owned(),
        (0, planned) => format!("dry run: would land {}", count(planned, "commit")),
        (landed, _) if report.pushed => format!("landed {} on {branch}, and pushed", count(landed, "commit")),
        (landed, _) => format!(
            "landed {} on {branch}; `git fix undo` takes {} back",
            count(landed, "commit"),
            if landed == 1 { "it" } else { "them" }
        ),
    }
}

/// For `--amend`, `--staged` and `--no-commit`, if any fix has passed.
fn ending_without_new_commits(report: &Report, branch: &str) -> Option<String> {
    let passed = report.findings.iter().filter(|entry| entry.status == Status::Verified).count();
    let fixes = count(passed, "fix");
    let (would, did, rest) = match report.placement {
        _ if passed == 0 => return None,
        Placement::Commits => return None,
        Placement::Amend => ("fold", "folded", format!("{fixes} into the last commit of {branch}")),
        Placement::Staged => ("stage", "staged", fixes),
        Placement::Files => ("write", "wrote", format!("{fixes} to your files")),
    };
    Some(if report.dry_run {
        format!("dry run: would {would} {rest}")
    } else {
        format!("{did} {rest}; `git fix undo` takes {} back", if passed == 1 { "it" } else { "them" })
    })
}
