//! Linters' reports, from their bytes to the bytes of the fixed files.

mod composing;
mod diffs;
mod formats;
mod live;
mod packets;
mod reviews;
mod sarif;

use serde_json::{Value, json};

use crate::support::{Ran, Repo};

/// Applies a report with no test suite.
fn apply(repo: &Repo, report: impl AsRef<[u8]>, flags: &[&str]) -> Ran {
    repo.apply(report, &[&["--no-test"], flags].concat())
}

/// What becomes of the file `a.txt`, and of each finding.
#[track_caller]
fn outcome(content: &str, report: impl ToString, flags: &[&str]) -> (String, Ran) {
    let repo = Repo::new(&[("a.txt", content)]);
    let ran = apply(&repo, report.to_string(), flags).exits(0);
    (repo.read("a.txt"), ran)
}

/// A SARIF log of one run. `more` holds further keys of the run.
fn log(tool: &str, results: Value, more: Value) -> Value {
    let run = json!({"tool": {"driver": {"name": tool}}, "results": results});
    json!({"version": "2.1.0", "runs": [crate::support::with(run, more)]})
}

/// A SARIF fix that puts each text in its region.
fn fix(file: &str, replacements: &[(Value, &str)]) -> Value {
    let replacement =
        |(region, text): &(Value, &str)| json!({"deletedRegion": region, "insertedContent": {"text": text}});
    let replacements: Vec<Value> = replacements.iter().map(replacement).collect();
    json!({"artifactChanges": [{"artifactLocation": {"uri": file}, "replacements": replacements}]})
}

/// A SARIF result with one fix.
fn result(rule: &str, file: &str, line: usize, replacements: &[(Value, &str)]) -> Value {
    let place = json!({"physicalLocation": {"artifactLocation": {"uri": file}, "region": {"startLine": line}}});
    json!({"ruleId": rule, "message": {"text": rule}, "locations": [place], "fixes": [fix(file, replacements)]})
}

fn columns(line: usize, start: usize, end: usize) -> Value {
    json!({"startLine": line, "startColumn": start, "endColumn": end})
}

fn bytes(offset: usize, length: usize) -> Value {
    json!({"byteOffset": offset, "byteLength": length})
}
