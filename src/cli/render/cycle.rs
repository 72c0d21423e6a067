//! A fix cycle's report, as the Markdown with front matter that a build's next phase reads.

use anyhow::Result;
use serde_json::json;

use super::markdown::{escaped, findings, halt, suggestions};
use super::phrases::ending;
use crate::workflow::report::Cycle;
use crate::workflow::report::Report;

pub fn render(report: &Report, cycle: &Cycle) -> Result<String> {
    let Cycle { task_id, verdict, round, timestamp, .. } = cycle;
    let front =
        json!({"task_id": task_id, "phase": "fix-cycle", "verdict": verdict, "round": round, "timestamp": timestamp});
    let diagnoses = report.findings.iter().filter_map(|entry| Some((entry, entry.diagnosis.as_ref()?)));
    let diagnoses = diagnoses.flat_map(|(entry, diagnosis)| {
        [
            format!("finding: {}", entry.location),
            format!("root_cause: {}", diagnosis.root_cause),
            format!("affected_files: {}", diagnosis.affected_files.join(", ")),
            format!("approach: {}", diagnosis.approach),
        ]
    });
    let checks = cycle.checks_passed.iter().map(|command| format!("passed: {command}"));
    let commits = report.commits.iter().map(|commit| format!("{} {}", commit.sha, commit.subject));
    let sections = [
        ("Diagnosis", bullets(diagnoses)),
        ("Findings Addressed", findings(report)),
        ("Files Changed", bullets(cycle.files_changed.iter().cloned())),
        ("Verification Run", bullets(std::iter::once(report.tests.describe()).chain(checks))),
        ("Commit", bullets(commits.chain([ending(report)]).chain(report.notes.iter().cloned()))),
    ];
    let body = sections.map(|(heading, text)| format!("## {heading}\n\n{text}")).join("\n");
    Ok(format!("---\n{}---\n\n{}{body}{}", serde_yaml::to_string(&front)?, halt(report), suggestions(report)))
}

fn bullets(lines: impl Iterator<Item = String>) -> String {
    let text: String = lines.map(|line| format!("- {}\n", escaped(&line))).collect();
    if text.is_empty() { "None.\n".to_owned() } else { text }
}
