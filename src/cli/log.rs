//! `git fix log`

use std::collections::{HashMap, HashSet};

use owo_colors::OwoColorize;
use serde_json::Value;

use super::exit::Exit;
use super::options::PlainFormat;
use super::print::{self, BAD, GOOD, QUIET, WARN};
use super::{CommandResult, open_repo};
use crate::audit::{self, LoggedEvent};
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
    let (events, unreadable) = audit::read(&open_repo()?)?;
    if unreadable > 0 {
        print::warning(&format!("skipped {} of the audit log that could not be read", count(unreadable, "line")));
    }
    let all_runs = group_by_run(&events);
    let left_out = all_runs.len().saturating_sub(args.max_count.unwrap_or(usize::MAX));
    let runs = &all_runs[left_out..];
    let run_ids: HashSet<String> = runs.iter().map(|run| text(run[0], "run")).collect();
    let shown: Vec<&LoggedEvent> = events.iter().filter(|event| run_ids.contains(&text(event, "run"))).collect();

    if args.retries {
        for retry in shown.into_iter().filter(|event| text(event, "event") == "retry") {
            print::data(inert_json(format!("{}\n", Value::Object(retry.clone()))).as_bytes());
        }
    } else if args.format == PlainFormat::Json {
        print::data(&super::render::json(&shown)?);
    } else if all_runs.is_empty() {
        print::out("no runs yet\n");
    } else {
        let paragraphs: Vec<String> = runs.iter().rev().map(|run| paragraph(run)).collect();
        print::out(&paragraphs.join("\n"));
    }
    Ok(Exit::Done)
}

/// The events of each run, oldest run first. In the log, the events of runs in different worktrees are mixed.
fn group_by_run(events: &[LoggedEvent]) -> Vec<Vec<&LoggedEvent>> {
    let mut runs: Vec<Vec<&LoggedEvent>> = Vec::new();
    let mut position_by_id = HashMap::new();
    for event in events {
        let position = *position_by_id.entry(text(event, "run")).or_insert_with(|| {
            runs.push(Vec::new());
            runs.len() - 1
        });
        runs[position].push(event);
    }
    runs
}

/// A field as one printable line; empty if it is missing or null.
fn text(event: &LoggedEvent, key: &str) -> String {
    match event.get(key) {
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

fn paragraph(run: &[&LoggedEvent]) -> String {
    let Some(first) = run.first() else { return String::new() };
    let title = format!("run {}", text(first, "run"));
    let mut paragraph = format!("{} {}\n", title.style(WARN), text(first, "time").style(QUIET));
    let mut totals = Totals::default();
    for event in run {
        totals.add(event);
        if let Some(line) = describe(event, &totals) {
            paragraph += &format!("  {line}\n");
        }
    }
    paragraph
}

/// What a run's events add up to so far.
#[derive(Default)]
struct Totals {
    commits: usize,
    /// How many findings have each status, in the order that the statuses first appear.
    statuses: Vec<(String, usize)>,
}

impl Totals {
    fn add(&mut self, event: &LoggedEvent) {
        match text(event, "event").as_str() {
            "commit" => self.commits += 1,
            "verdict" => {
                let status = text(event, "status");
                match self.statuses.iter_mut().find(|(known, _)| *known == status) {
                    Some((_, seen)) => *seen += 1,
                    None => self.statuses.push((status, 1)),
                }
            }
            _ => {}
        }
    }
}

/// `None` for an event that the text leaves out.
fn describe(event: &LoggedEvent, totals: &Totals) -> Option<String> {
    let field = |key: &str| text(event, key);
    let mut branch = field("branch");
    if branch.is_empty() {
        branch = "a detached HEAD".to_owned();
    }
    let line = match field("event").as_str() {
        "started" => {
            let flag = if field("dry_run") == "true" { " --dry-run" } else { "" };
            format!("{}{flag} on {branch}", field("command"))
        }
        "commit" if totals.commits <= COMMITS_SHOWN => format!("{} {}", short(&field("sha")), field("subject")),
        "landed" => {
            let range = format!("{}..{}", short(&field("old")), short(&field("new")));
            format!("{} {} on {branch}, {range}", "landed".style(GOOD), count(totals.commits, "commit"))
        }
        "verdict" if field("status").ends_with("_FAIL") => {
            let location = format!("{}:{}", field("file"), field("line"));
            format!("{} {}", field("status").style(BAD), location.trim_end_matches(':'))
        }
        "finished" => {
            let mut line: String = totals.statuses.iter().map(|(status, seen)| format!("{seen} {status}, ")).collect();
            line += &format!("tests {}", field("tests_status").replace('_', " "));
            if !field("halt").is_empty() {
                line += &format!("\n  {} {}", "halted:".style(BAD), field("halt"));
            }
            line
        }
        "undone" => format!("undo of run {} on {branch}, back to {}", field("of_run"), short(&field("new"))),
        "recovered" => format!("recovery of run {}: {}", field("of_run"), field("outcome").replace('_', " ")),
        "retry" => format!("retry of {}: round {} after {}", field("task_id"), field("round_idx"), field("verdict")),
        "decision" => format!("{}: {}", field("task_id"), field("decision")),
        "forge" | "note" => format!("{} {}", field("action"), field("detail")),
        _ => return None,
    };
    Some(line)
}
