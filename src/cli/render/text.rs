//! The report for a terminal: failures first, and long lists summarised.

use std::collections::BTreeMap;

use owo_colors::{OwoColorize, Style};

use super::evidence;
use super::phrases::{ending, failed_tests, label, rounds, tally};
use crate::cli::print::{self, BAD, GOOD, QUIET, WARN};
use crate::model::deferral::Prose;
use crate::model::text::{count, list, one_line, short, truncate};
use crate::model::{Deferral, Status, TestsStatus};
use crate::workflow::report::FindingReport;
use crate::workflow::report::Report;

/// A longer list of one kind is summarised.
const MOST_LISTED: usize = 15;
const MOST_WITH_EVIDENCE: usize = 5;
const LOCATION_WIDTH: usize = 44;

struct Row {
    label: String,
    style: Style,
    place: String,
    text: String,
    below: String,
}

pub fn render(report: &Report, verbose: bool) -> String {
    let of = |wanted: fn(Status) -> bool| -> Vec<&FindingReport> {
        report.findings.iter().filter(|entry| wanted(entry.status)).collect()
    };
    let mut rows = Vec::new();
    for (at, entry) in of(Status::is_failure).into_iter().enumerate() {
        let mut below = String::new();
        below.extend(failed_tests(entry).map(|line| format!("    {}\n", one_line(&line).style(BAD))));
        if verbose || at < MOST_WITH_EVIDENCE {
            let earlier = rounds(entry).take(entry.rounds.len().saturating_sub(1));
            below.extend(earlier.map(|line| format!("    {}\n", one_line(&line).style(QUIET))));
            below += &print::indented(entry.evidence.as_deref().unwrap_or_default());
            below.extend(
                entry.log.iter().map(|log| format!("    {}\n", format!("full log: {}", one_line(log)).style(QUIET))),
            );
        }
        rows.push(Row { below, ..row(entry) });
    }
    let mut is_cut = !verbose && rows.len() > MOST_WITH_EVIDENCE;
    if !verbose && rows.len() > MOST_LISTED {
        let rest = count(rows.split_off(MOST_LISTED).len(), "more fix");
        rows.push(Row { label: "FAILED".into(), style: BAD, place: rest, text: String::new(), below: String::new() });
    }
    let kinds: [fn(Status) -> bool; 3] = [|s| s == Status::Verified, |s| s == Status::Stale, |s| s == Status::Deferred];
    let mut counted = Vec::new();
    for mut entries in kinds.map(of) {
        if !verbose {
            counted.extend(entries.extract_if(.., |entry| !entry.open && counted_as(entry).is_some()));
        }
        let (listed, rest): (Vec<&FindingReport>, Vec<&FindingReport>) =
            entries.iter().partition(|entry| verbose || entries.len() <= MOST_LISTED || needs_eyes(entry));
        is_cut |= !rest.is_empty();
        rows.extend(listed.into_iter().map(row).chain(summarised(&rest)));
    }
    is_cut |= !counted.is_empty();
    rows.extend(counts(&counted));

    let mut out = table(&rows);
    out += if rows.is_empty() { "" } else { "\n" };
    out += &what_tests_ran(report, verbose);
    for (heading, text) in remarks(report) {
        out += &format!("{} {}\n", heading.style(WARN), one_line(&text));
    }
    if !report.findings.is_empty() {
        let totals =
            tally(report.findings.iter().map(label)).into_iter().map(|(label, seen)| format!("{seen} {label}"));
        out += &format!(
            "{}{}\n",
            totals.collect::<Vec<_>>().join(", "),
            if is_cut { "; --verbose lists all" } else { "" }
        );
    }
    if !report.tests.is_blank() {
        let style = match report.tests_status {
            TestsStatus::Green => GOOD,
            TestsStatus::Red => BAD,
            _ => WARN,
        };
        out += &format!("{}\n", one_line(&report.tests.describe()).style(style));
        out.extend(report.tests.describe_suites().iter().map(|line| format!("  {}\n", one_line(line))));
        out.extend(report.tests.warnings().iter().map(|line| format!("{}\n", one_line(line).style(WARN))));
    }
    out += &format!("{}\n", ending(report).bold());
    out.extend(report.halt.as_ref().map(|halt| print::halt(&halt.wording())));
    out.extend(report.terminal.as_ref().map(|line| format!("{line}\n")));
    out
}

/// The count of each kind of evidence, then the fixes that no test ran, by file.
fn what_tests_ran(report: &Report, verbose: bool) -> String {
    let Some(headline) = evidence::headline(report) else { return String::new() };
    let mut rows: Vec<Row> = evidence::unrun(report, verbose)
        .into_iter()
        .map(|unrun| Row {
            label: format!("  {}", unrun.reason),
            style: WARN,
            place: one_line(&unrun.file),
            text: unrun.places,
            below: String::new(),
        })
        .collect();
    let rest = if verbose { 0 } else { rows.len().saturating_sub(MOST_LISTED) };
    rows.truncate(rows.len() - rest);
    let more = if rest == 0 { String::new() } else { format!("  and {}\n", count(rest, "more file")) };
    format!("{}\n{}{more}", headline.bold(), table(&rows))
}

/// Whether a finding is listed even where the others of its status are summarised.
fn needs_eyes(entry: &FindingReport) -> bool {
    entry.open || entry.test_fails_without_fix == Some(false)
}

/// Set for the findings that are only counted: the user did not ask for them, or there is nothing to apply.
fn counted_as(entry: &FindingReport) -> Option<&'static str> {
    match entry.deferred_reason {
        Some(Deferral::LeftOut(_)) => Some("filtered out"),
        Some(Deferral::NoEdit { kind: Prose::FromLinter, .. }) => Some("no fix"),
        _ => None,
    }
}

/// One line for each kind of [`counted_as`].
fn counts(entries: &[&FindingReport]) -> Vec<Row> {
    let mut kinds = BTreeMap::<_, Vec<&FindingReport>>::new();
    for entry in entries {
        kinds.entry(counted_as(entry)).or_default().push(entry);
    }
    let row = |group: Vec<&FindingReport>| Row {
        label: Status::Deferred.name().to_owned(),
        style: WARN,
        place: count(group.len(), "finding"),
        text: list(tally(group.into_iter().filter_map(reason)).into_iter().map(|(reason, _)| reason)),
        below: String::new(),
    };
    kinds.into_values().map(row).collect()
}

fn style(status: Status) -> Style {
    match status {
        Status::Verified => GOOD,
        Status::Deferred | Status::Stale => WARN,
        _ => BAD,
    }
}

/// Why a finding that has not failed did not land.
fn reason(entry: &FindingReport) -> Option<String> {
    if entry.status.is_failure() { None } else { entry.detail() }
}

fn row(entry: &FindingReport) -> Row {
    let words = [entry.commit.as_deref().map(short), entry.rule.as_deref(), Some(&entry.summary)];
    let text = truncate(&one_line(&words.into_iter().flatten().collect::<Vec<_>>().join(" ")), 100);
    let below = match entry.deferred_reason {
        // The halt itself is shown once, at the end.
        Some(Deferral::Halted(_)) => None,
        _ => reason(entry).or(evidence::changed_test(entry).map(str::to_owned)),
    };
    let below = below.map(|remark| format!("    {}\n", one_line(&remark).style(QUIET)));
    Row {
        label: label(entry),
        style: style(entry.status),
        place: one_line(&entry.location),
        text,
        below: below.unwrap_or_default(),
    }
}

/// One row for each label and kind of reason.
fn summarised(entries: &[&FindingReport]) -> Vec<Row> {
    const MOST_KINDS: usize = 8;
    let kind = |entry: &FindingReport| match &entry.deferred_reason {
        Some(reason) => reason.in_general(),
        None => reason(entry).unwrap_or_default(),
    };
    let key = |entry: &&FindingReport| format!("{}\n{}", label(entry), kind(entry));
    let mut rows = Vec::new();
    for (at, (wanted, seen)) in tally(entries.iter().map(key)).into_iter().enumerate().take(MOST_KINDS + 1) {
        let group: Vec<&&FindingReport> = entries.iter().filter(|entry| key(entry) == wanted).collect();
        let Some(first) = group.first() else { continue };
        let rules = tally(group.iter().filter_map(|entry| entry.rule.clone()))
            .into_iter()
            .map(|(rule, seen)| format!("{rule} ×{seen}"));
        let mut below = String::new();
        let (place, text) = match kind(first) {
            _ if at == MOST_KINDS => ("and others".to_owned(), String::new()),
            reason if reason.is_empty() => (count(seen, "finding"), list(rules)),
            reason => {
                below = list(rules);
                (count(seen, "finding"), reason)
            }
        };
        rows.push(Row {
            label: label(first),
            style: style(first.status),
            place,
            text: one_line(&text),
            below: if below.is_empty() { below } else { format!("    {}\n", one_line(&below).style(QUIET)) },
        });
    }
    rows
}

fn table(rows: &[Row]) -> String {
    let width = |cell: fn(&Row) -> &String| {
        rows.iter().map(|row| cell(row).chars().count()).filter(|&width| width <= LOCATION_WIDTH).max().unwrap_or(0)
    };
    let (labels, places) = (width(|row| &row.label), width(|row| &row.place));
    let line = |row: &Row| {
        let rest = format!("{:places$}  {}", row.place, row.text);
        format!("{}  {}\n{}", format!("{:labels$}", row.label).style(row.style), rest.trim_end(), row.below)
    };
    rows.iter().map(line).collect()
}

fn remarks(report: &Report) -> Vec<(&'static str, String)> {
    let unchecked = tally(report.findings.iter().filter_map(|entry| entry.syntax_unchecked.clone()));
    let open: Vec<&str> = report
        .findings
        .iter()
        .filter(|entry| entry.open && report.halt.is_none())
        .map(|entry| entry.location.as_str())
        .collect();
    let mut remarks: Vec<(&str, String)> = report.notes.iter().map(|note| ("note:", note.clone())).collect();
    remarks.extend(
        unchecked
            .into_iter()
            .take(MOST_LISTED)
            .map(|(reason, seen)| ("syntax check skipped:", format!("{reason} ({})", count(seen, "fix")))),
    );
    remarks.extend(evidence::doubts(report).into_iter().take(MOST_LISTED).map(|doubt| ("no evidence:", doubt)));
    remarks.extend(
        report
            .suggested_followups
            .iter()
            .map(|follow_up| ("follow-up:", format!("{} ({})", follow_up.title, follow_up.summary))),
    );
    remarks.extend(
        report
            .suggested_thread_replies
            .iter()
            .take(MOST_LISTED)
            .map(|reply| ("suggested reply:", format!("{}: {}", reply.finding, reply.reply))),
    );
    let replied = report.threads_replied.iter().map(|reply| &reply.finding);
    remarks.extend((!report.threads_replied.is_empty()).then(|| ("replied:", list(replied))));
    remarks.extend((!open.is_empty()).then(|| ("required and still open:", list(open))));
    remarks
}
