//! Reads the results of a log's runs as diagnostics.

use super::log::{self, Message, Rule, Run, SarifResult};
use super::producer::Producer;
use super::{fix, uri};
use crate::input::error::{Result, excerpt};
use crate::input::format::{Format, ReadJson, Reader};
use crate::input::limits::MAX_NAME_BYTES;
use crate::input::linters::edits::{self, withheld};
use crate::input::linters::structure::{lacks, list};
use crate::input::node::{Node, Value};
use crate::input::report::{self, Diagnostic, LinterReport};
use crate::model::Fix;
use crate::model::deferral::Unusable;
use crate::model::text::truncate;

pub const FORMAT: Format = Format::new("sarif", Reader::Json { recognises, read: ReadJson::WithKeys(read) });

fn recognises(object: &Value) -> bool {
    object.has_all(&["runs"])
}

fn read(root: &Node, map: &Value, report: &mut LinterReport) -> Result<()> {
    if let Some(version) = map.get("version").and_then(Node::scalar).filter(|version| !version.starts_with("2.1")) {
        return Err(
            root.error(format!("SARIF {} is not supported", excerpt(&version)), "have the tool write SARIF 2.1.0")
        );
    }
    if map.get("runs").ok_or_else(|| lacks(root, "SARIF", "runs"))?.is_null() {
        report.failed("the tool", "its log has no runs");
    }
    list(map, "runs")?.iter().try_for_each(|node| read_run(node, report))
}

fn read_run(node: &Node, report: &mut LinterReport) -> Result<()> {
    let run: Run = node.typed("bad SARIF run")?;
    let map = node.open()?;
    let tool = &run.tool.driver.name;
    let producer = Producer::named(tool);
    let has_results = map.get("results").is_some_and(|results| !results.is_null());
    if let Some(cause) = failure(&run) {
        report.failed(tool, cause);
    } else if !has_results {
        report.failed(tool, "its run has no `results`");
    }
    for item in list(&map, "results")?.iter() {
        let result: SarifResult = item.typed("bad SARIF result")?;
        if !is_open(&result) {
            continue;
        }
        let diagnostic = diagnostic(&run, producer, &result);
        match (producer, producer.option_with_safety(), &diagnostic.fix) {
            (_, Some(option), Fix::Unsafe(_)) => report.note_unknown_safety(tool, "SARIF", option),
            (Producer::Eslint, _, Fix::Prose) => report.note("eslint's SARIF holds no fixes; --format json has them"),
            (Producer::Semgrep, _, Fix::Prose) => {
                report.note("semgrep's SARIF holds fixes only with --autofix --dryrun; --json always has them");
            }
            _ => {}
        }
        report.add(item, diagnostic)?;
    }
    Ok(())
}

/// Why the tool did not do all of its work, if the run says that it did not.
fn failure(run: &Run) -> Option<&str> {
    run.invocations.iter().flatten().find_map(|invocation| {
        let notifications = [&invocation.tool_execution_notifications, &invocation.tool_configuration_notifications];
        let error = notifications.into_iter().flatten().flatten().find(|note| note.level.as_deref() == Some("error"));
        let cause = error.and_then(|error| error.message.as_ref()?.text.as_deref());
        match cause {
            None if invocation.execution_successful == Some(false) => Some("its run was not successful"),
            cause => cause,
        }
    })
}

/// Whether the result is a problem that is still there and that nobody has set aside.
fn is_open(result: &SarifResult) -> bool {
    // One suppression that is in force is enough, whatever became of the others.
    let mut statuses = result.suppressions.iter().flatten().map(|suppression| suppression.status.as_deref());
    let is_suppressed = statuses.any(|status| !matches!(status, Some("underReview" | "rejected")));
    !is_suppressed
        && !matches!(result.kind.as_deref(), Some("pass" | "notApplicable"))
        && result.baseline_state.as_deref() != Some("absent")
}

fn diagnostic<'a>(run: &'a Run, producer: Producer, result: &SarifResult) -> Diagnostic<'a> {
    let place = result.locations.iter().flatten().find_map(|location| location.physical_location.as_ref());
    let region = place.and_then(|place| place.region.as_ref());
    let id = result.rule_id.as_ref().or(result.rule.as_ref().and_then(|rule| rule.id.as_ref()));
    let rules = run.tool.driver.rules.as_deref().unwrap_or_default();
    let index = log::index(result.rule_index).or(result.rule.as_ref().and_then(|rule| log::index(rule.index)));
    let rule = || index.and_then(|index| rules.get(index)).or_else(|| rules.iter().find(|rule| rule.id.as_ref() == id));
    // Any further fixes are alternatives to the first.
    let sarif_fix = result.fixes.iter().flatten().next();
    let offset = region.and_then(|region| log::index(region.char_offset).or(log::index(region.byte_offset)));
    Diagnostic {
        tool: &run.tool.driver.name,
        file: place.and_then(|place| uri::path(run, place.artifact_location.as_ref()?)),
        line: region.and_then(|region| report::lines(region.start_line, region.end_line)),
        offset: region.and_then(|region| log::index(region.byte_offset)),
        spot: region.and_then(|region| report::column(region.start_column)).or(offset.map(|at| format!("offset {at}"))),
        rule: id.or_else(|| rule()?.id.as_ref()).cloned(),
        message: text(run, rule, &result.message).unwrap_or_default(),
        hint: sarif_fix.and_then(|sarif_fix| text(run, rule, sarif_fix.description.as_ref()?)),
        fix: sarif_fix.map_or(Fix::Prose, |sarif_fix| match fix::ranges(run, producer, sarif_fix, place) {
            Ok(ranges) if edits::has_alternatives(&ranges) => withheld(Unusable::Alternatives),
            Ok(_) if producer == Producer::Typos && result.fixes.iter().flatten().count() > 1 => {
                withheld(Unusable::Alternatives)
            }
            Ok(ranges) => edits::fix(ranges, producer.option_with_safety().is_none()),
            Err(reason) => withheld(reason),
        }),
    }
}

/// A message's own text, or the one that its id names, with the arguments filled in.
fn text<'a>(run: &'a Run, rule: impl Fn() -> Option<&'a Rule>, message: &Message) -> Option<String> {
    let listed = || {
        let id = message.id.as_ref()?;
        let tables =
            [rule().and_then(|rule| rule.message_strings.as_ref()), run.tool.driver.global_message_strings.as_ref()];
        Some(truncate(tables.into_iter().flatten().find_map(|table| table.get(id))?.text.as_ref()?, MAX_NAME_BYTES))
    };
    let template = message.text.clone().or_else(listed).or_else(|| message.markdown.clone())?;
    match &message.arguments {
        Some(arguments) => Some(fill_in(&template, arguments)),
        None => Some(template),
    }
}

/// Replaces `{0}`, `{1}` and so on. A doubled brace stands for one.
fn fill_in(template: &str, arguments: &[String]) -> String {
    let mut filled = String::new();
    let mut rest = template;
    // The bound keeps a template that repeats a long argument from filling the memory.
    while filled.len() < MAX_NAME_BYTES
        && let Some(at) = rest.find(['{', '}'])
    {
        filled.push_str(&rest[..at]);
        let (brace, after_brace) = rest[at..].split_at(1);
        if brace == "{"
            && let Some((number, after_slot)) = after_brace.split_once('}')
            && let Some(argument) = number.parse().ok().and_then(|index: usize| arguments.get(index))
        {
            filled.push_str(argument);
            rest = after_slot;
        } else {
            filled.push_str(brace);
            rest = after_brace.strip_prefix(brace).unwrap_or(after_brace);
        }
    }
    filled + rest
}
