//! `git fix lint`, and the controls that it shares with `git fix apply`.

mod control;
mod more_tools;
mod packages;
mod parts;
mod passes;
mod red_base;
mod stale;
mod tools;

use crate::support::{Ran, Repo};

fn lint(repo: &Repo, args: &[&str]) -> Ran {
    repo.fix(&[&["lint", "--format", "json"], args].concat())
}

/// `file:line STATUS` for each finding, sorted.
fn verdicts(ran: &Ran) -> Vec<String> {
    let one = |finding: &serde_json::Value| {
        format!("{}:{} {}", finding["file"].as_str().unwrap(), finding["line"], finding["status"].as_str().unwrap())
    };
    let mut all: Vec<String> = ran.json()["findings"].as_array().unwrap().iter().map(one).collect();
    all.sort();
    all
}

/// One of ruff's findings, which replaces `columns` of a line and does not say what was there.
fn at_columns(file: &str, rule: &str, row: u32, columns: std::ops::Range<u32>, new: &str) -> serde_json::Value {
    let [start, end] = [columns.start, columns.end].map(|column| serde_json::json!({"row": row, "column": column}));
    serde_json::json!({
        "code": rule, "message": format!("write {new}"), "filename": file, "location": start, "end_location": end,
        "fix": {"applicability": "safe", "edits": [{"content": new, "location": start, "end_location": end}]},
    })
}
