//! `git fix log`

use anyhow::Result;
use owo_colors::OwoColorize;
use serde_json::Value;

use super::exit::Exit;
use super::options::PlainFormat;
use super::print::{self, BAD, GOOD, QUIET, WARN};
use super::{CommandResult, open_repo};
use crate::audit::{self, Excerpt, LinePlace, LoggedEvent};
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
    let log = audit::read(&open_repo()?, args.max_count)?;
    if log.unreadable > 0 {
        print::warning(&format!("skipped {} of the audit log that could not be read", count(log.unreadable, "line")));
    }
    let mut in_order = log.runs.concat();
    in_order.sort();
    if args.retries {
        for place in in_order {
            let event = log.event_at(place)?;
            if text(&event, "event") == "retry" {
                print::data(inert_json(format!("{}\n", Value::Object(event))).as_bytes());
            }
        }
    } else if args.format == PlainFormat::Json {
        print_array(&log, &in_order)?;
    } else if log.runs.is_empty() && args.max_count != Some(0) {
        print::out("no runs yet\n");
    } else {
        for (shown, run) in log.runs.iter().rev().enumerate() {
            print::out(&format!("{}{}", if shown > 0 { "\n" } else { "" }, paragraph(&log, run)?));
        }
    }
    Ok(Exit::Done)
}

/// Prints one event at a time, as the whole array might not fit in memory.
fn print_array(log: &Excerpt, places: &[LinePlace]) -> Result<()> {
    let mut before = "[";
    for &place in places {
        let event = super::render::json(&log.event_at(place)?)?;
        print::data(
            format!("{before}\n  {}", String::from_utf8_lossy(&event).trim_end().replace('\n', "\n  ")).as_bytes(),
        );
        before = ",";
    }
    print::data(if places.is_empty() { b"[]\n" } else { b"\n]\n" });
    Ok(())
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

fn paragraph(log: &Excerpt, run: &[LinePlace]) -> Result<String> {
    let mut paragraph = String::new();
    let mut totals = Totals::default();
    for &place in run {
        let event = log.event_at(place)?;
        if paragraph.is_empty() {
            let title = format!("run {}", text(&event, "run"));
            paragraph = format!("{} {}\n", title.style(WARN), text(&event, "time").style(QUIET));
        }
        totals.add(&event);
        if let Some(line) = describe(&event, &totals) {
            paragraph += &format!("  {line}\n");
        }
    }
    Ok(paragraph)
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
        "wrote" => {
            let verb = if field("staged") == "true" { "staged" } else { "wrote" };
            format!("{} {}", verb.style(GOOD), count(field("fixes").parse().unwrap_or_default(), "fix"))
        }
        "undone" if field("old") == field("new") => format!("undo of run {} on {branch}", field("of_run")),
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
