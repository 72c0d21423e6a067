//! `git fix log`

use std::collections::HashMap;

use owo_colors::OwoColorize;
use serde_json::Value;

use super::exit::Exit;
use super::options::PlainFormat;
use super::print::{self, BAD, GOOD, QUIET, WARN};
use super::{CommandResult, open_repo};
use crate::audit::{self, Entry};
use crate::model::text::{count, inert_json, one_line, short};

const COMMITS_SHOWN: usize = 10;

/// Show the audit log
///
/// As text, one paragraph for each run, newest first. As JSON, an array of every event, oldest first.
#[derive(clap::Args)]
#[command(after_long_help = "Examples:
  # The last three runs
  git fix log -n 3
  # Every event, for a script
  git fix log --format json")]
pub struct Args {
    /// Show only the latest N runs
    #[arg(short = 'n', long, value_name = "N")]
    max_count: Option<usize>,

    /// Print each retry of a fixer as one line of JSON
    #[arg(long)]
    retries: bool,

    /// The output's format
    #[arg(long, value_enum, default_value = "text")]
    format: PlainFormat,
}

pub fn run(args: &Args) -> CommandResult {
    let (entries, torn) = audit::read(&open_repo()?)?;
    if torn > 0 {
        print::warning(&format!("skipped {} of the audit log that could not be read", count(torn, "line")));
    }
    // Runs in different worktrees interleave.
    let (mut runs, mut places) = (Vec::<Vec<&Entry>>::new(), HashMap::new());
    for entry in &entries {
        let place = *places.entry(text(entry, "run")).or_insert(runs.len());
        runs.resize_with(runs.len().max(place + 1), Vec::new);
        runs[place].push(entry);
    }
    let first = runs.len().saturating_sub(args.max_count.unwrap_or(usize::MAX));
    let shown = entries.iter().filter(|entry| places.get(&text(entry, "run")).is_some_and(|&place| place >= first));
    match args.format {
        _ if args.retries => {
            let retries = shown.filter(|entry| text(entry, "event") == "retry");
            retries.for_each(|entry| print::data(inert_json(format!("{}\n", Value::Object(entry.clone()))).as_bytes()));
        }
        PlainFormat::Json => print::data(&super::render::json(&shown.collect::<Vec<_>>())?),
        PlainFormat::Text if runs.is_empty() => print::out("no runs yet\n"),
        PlainFormat::Text => {
            print::out(&runs[first..].iter().rev().map(|run| paragraph(run)).collect::<Vec<_>>().join("\n"))
        }
    }
    Ok(Exit::Done)
}

/// A field as one printable line; empty if it is missing or null.
fn text(entry: &Entry, key: &str) -> String {
    match entry.get(key) {
        None | Some(Value::Null) => String::new(),
        Some(Value::String(text)) => one_line(text),
        Some(Value::Array(items)) => items
            .iter()
            .map(|item| item.as_str().map_or_else(|| item.to_string(), one_line))
            .collect::<Vec<_>>()
            .join(" "),
        Some(other) => other.to_string(),
    }
}

fn paragraph(run: &[&Entry]) -> String {
    let Some(first) = run.first() else { return String::new() };
    let mut lines =
        vec![format!("{} {}", format!("run {}", text(first, "run")).style(WARN), text(first, "time").style(QUIET))];
    let (mut commits, mut statuses) = (0, Vec::<(String, usize)>::new());
    for entry in run {
        let field = |key: &str| text(entry, key);
        let branch =
            Some(field("branch")).filter(|name| !name.is_empty()).unwrap_or_else(|| "a detached HEAD".to_owned());
        let line = match field("event").as_str() {
            "started" => format!(
                "{}{} on {branch}",
                field("command"),
                if field("dry_run") == "true" { " --dry-run" } else { "" }
            ),
            "commit" => {
                commits += 1;
                if commits > COMMITS_SHOWN {
                    continue;
                }
                format!("{} {}", short(&field("sha")), field("subject"))
            }
            "landed" => format!(
                "{} {} on {branch}, {}..{}",
                "landed".style(GOOD),
                count(commits, "commit"),
                short(&field("old")),
                short(&field("new"))
            ),
            "verdict" => {
                let status = field("status");
                match statuses.iter_mut().find(|(known, _)| *known == status) {
                    Some((_, seen)) => *seen += 1,
                    None => statuses.push((status.clone(), 1)),
                }
                if !status.ends_with("_FAIL") {
                    continue;
                }
                format!("{} {}", status.style(BAD), [field("file"), field("line")].join(":").trim_end_matches(':'))
            }
            "finished" => {
                let tally: String = statuses.iter().map(|(status, seen)| format!("{seen} {status}, ")).collect();
                let halt = Some(field("halt"))
                    .filter(|halt| !halt.is_empty())
                    .map(|halt| format!("\n  {} {halt}", "halted:".style(BAD)));
                format!("{tally}tests {}{}", field("tests_status").replace('_', " "), halt.unwrap_or_default())
            }
            "undone" => format!("undo of run {} on {branch}, back to {}", field("of_run"), short(&field("new"))),
            "recovered" => format!("recovery of run {}: {}", field("of_run"), field("outcome").replace('_', " ")),
            "retry" => {
                format!("retry of {}: round {} after {}", field("task_id"), field("round_idx"), field("verdict"))
            }
            "decision" => format!("{}: {}", field("task_id"), field("decision")),
            "forge" | "note" => format!("{} {}", field("action"), field("detail")),
            _ => continue,
        };
        lines.push(format!("  {line}"));
    }
    lines.join("\n") + "\n"
}
