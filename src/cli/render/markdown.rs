//! The report for a pull request or a CI summary.

use super::evidence;
use super::phrases::{ending, failed_tests, label, rounds};
use crate::model::text::{fence_for, one_line, printable, short};
use crate::workflow::report::Report;

pub fn render(report: &Report) -> String {
    let mut out = format!("# git fix: {}\n\n", report.severity);
    out += &halt(report);
    out.extend(evidence::headline(report).map(|headline| format!("**{headline}**\n\n")));
    let steps = report.drive.iter().flat_map(|drive| &drive.steps);
    let tests = &report.tests;
    let outcome = [vec![ending(report), tests.describe()], tests.describe_suites(), tests.warnings()].concat();
    for line in steps.chain(&outcome).chain(&report.notes).chain(&report.terminal) {
        out += &format!("- {}\n", escaped(line));
    }
    out.extend(evidence::doubts(report).iter().map(|doubt| format!("- no evidence: {}\n", escaped(doubt))));
    out += &unrun(report);
    if !report.findings.is_empty() {
        out += &format!("\n## Findings\n\n{}", findings(report));
    }
    out + &suggestions(report)
}

fn unrun(report: &Report) -> String {
    let row = |unrun: evidence::Unrun| format!("| {} | {} | {} |\n", escaped(&unrun.file), unrun.places, unrun.reason);
    let rows: String = evidence::unrun(report, true).into_iter().map(row).collect();
    if rows.is_empty() {
        rows
    } else {
        format!("\n## Fixes that no test ran\n\n| File | Where | Why |\n|---|---|---|\n{rows}")
    }
}

pub fn halt(report: &Report) -> String {
    let Some(halt) = &report.halt else { return String::new() };
    let halt = halt.wording();
    let output = halt.output.as_deref().map(fenced).unwrap_or_default();
    format!("**Halted:** {}\n\n{}\n\n{output}", escaped(&halt.message), escaped(&halt.next))
}

/// A table of all, then the evidence of each failure.
pub fn findings(report: &Report) -> String {
    let mut out = "| Status | Where | Finding | Commit | Note |\n|---|---|---|---|---|\n".to_owned();
    let (failures, others): (Vec<_>, Vec<_>) = report.findings.iter().partition(|entry| entry.status.is_failure());
    for entry in failures.iter().chain(&others) {
        let reason = if entry.status.is_failure() { None } else { entry.detail() };
        let reason = reason.or(evidence::changed_test(entry).map(str::to_owned));
        let note = reason.as_ref().or(entry.syntax_unchecked.as_ref()).map(|note| escaped(note)).unwrap_or_default();
        let commit = entry.commit.as_deref().map(short).unwrap_or_default();
        out += &format!(
            "| {} | {} | {} | {commit} | {note} |\n",
            label(entry),
            escaped(&entry.location),
            escaped(&entry.summary)
        );
    }
    for entry in failures {
        out += &format!(
            "\n### {} at {}\n\n{}{}",
            label(entry),
            escaped(&entry.location),
            failed_tests(entry)
                .into_iter()
                .chain(rounds(entry))
                .map(|line| format!("{}\n\n", escaped(&line)))
                .collect::<String>(),
            fenced(entry.evidence.as_deref().unwrap_or_default())
        );
    }
    out
}

pub fn suggestions(report: &Report) -> String {
    let follow_ups = report.suggested_followups.iter().map(|follow_up| (&follow_up.title, &follow_up.summary));
    let replies = report.suggested_thread_replies.iter().map(|reply| (&reply.finding, &reply.reply));
    section("Suggested follow-ups", follow_ups) + &section("Suggested replies", replies)
}

fn section<'a>(heading: &str, items: impl Iterator<Item = (&'a String, &'a String)>) -> String {
    let lines: String = items.map(|(title, text)| format!("- {}: {}\n", escaped(title), escaped(text))).collect();
    if lines.is_empty() { lines } else { format!("\n## {heading}\n\n{lines}") }
}

/// One line that shows as written: no markup, link, HTML or table border.
pub fn escaped(text: &str) -> String {
    let line = one_line(text);
    let characters: Vec<char> = line.chars().collect();
    let is_inside_word = |at: usize| {
        at > 0 && characters[at - 1].is_alphanumeric() && characters.get(at + 1).is_some_and(|c| c.is_alphanumeric())
    };
    let needs_escape =
        |at: usize, c: char| "\\`*[]<>|&~".contains(c) || (c == '_' && !is_inside_word(at)) || (c == '#' && at == 0);
    characters
        .iter()
        .enumerate()
        .flat_map(|(at, &c)| needs_escape(at, c).then_some('\\').into_iter().chain([c]))
        .collect()
}

pub fn fenced(text: &str) -> String {
    let fence = fence_for(text);
    format!("{fence}text\n{}\n{fence}\n", printable(text.trim_end()))
}
