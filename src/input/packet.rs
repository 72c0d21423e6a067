//! Findings that a person or a model wrote: a plain list, or a packet, which sorts them into sections by severity.

use std::rc::Rc;

use super::error::{Error, Result, excerpt};
use super::fields::Fields;
use super::finding::{self, Defaults};
use super::format::{Format, Reader};
use super::limits::{self, MAX_FINDINGS};
use super::node::{MapEntry, Node, Value};
use super::{groups, keys};
use crate::model::{Batch, Cycle, Header, Severity, Source};

pub const FORMAT: Format = Format { aliases: &["packet"], ..Format::new("findings", Reader::Findings) };

const SECTIONS: [Severity; 4] = [Severity::MustFix, Severity::ShouldFix, Severity::Consider, Severity::Nit];
const REQUIRED_KEYS: [&str; 5] = ["must_fix", "should_fix", "consider", "nit", "merge_blocking"];
/// One of these makes a map a finding.
const FINDING_KEYS: [&str; 9] =
    ["file", "summary", "description", "fix_hint", "fix", "old", "suggestion", "patch", "edits"];

/// Whether a map has a key that only findings have. Linters use `file` and `fix` too.
pub fn has_key_of_findings(map: &Value) -> bool {
    let Value::Map(entries) = map else { return false };
    entries.iter().filter_map(|entry| entry.field).any(|field| match field {
        "must_fix" | "findings" => true,
        "file" | "fix" => false,
        _ => FINDING_KEYS.contains(&field),
    })
}

/// Reads one document. `value` is `root`, opened.
pub fn read<'a>(root: &Node<'a>, value: &Value<'a>) -> Result<Batch> {
    match value {
        Value::List(items) => read_list(items),
        Value::Map(entries) => read_map(root, entries),
        Value::Text(text) if text.contains(":\u{a0}") => {
            Err(root.error("invalid YAML: a no-break space follows a key", "put an ordinary space there"))
        }
        Value::Null | Value::Text(_) => Err(root.error(
            "not a packet, a finding list, a linter's report or a diff",
            "pass findings as YAML, JSON or a Markdown list with places such as `a.py:12`, or ask the linter for JSON or SARIF",
        )),
    }
}

/// A bare list of findings.
fn read_list(items: &[Node]) -> Result<Batch> {
    let mut batch = Batch::default();
    for item in items {
        groups::read_entry(item, &Defaults { is_listed: true, ..Defaults::default() }, &mut batch)?;
    }
    Ok(batch)
}

/// A packet, `findings: […]`, a list under another key, or one finding alone.
fn read_map<'a>(root: &Node<'a>, entries: &[MapEntry<'a>]) -> Result<Batch> {
    let fields = Fields::new(root, entries);
    let has = |field: &str| fields.written(field).is_some();
    let has_sections = SECTIONS.iter().any(|section| has(section.name()));
    let lists = if !has_sections && has("findings") {
        vec![(None, items(&fields, "findings")?)]
    } else if !has_sections && !has("merge_blocking") && !entries.is_empty() {
        return read_other_map(&fields, entries);
    } else {
        check_packet(&fields)?;
        SECTIONS.iter().map(|&section| Ok((Some(section), items(&fields, section.name())?))).collect::<Result<_>>()?
    };
    if lists.iter().map(|(_, items)| items.len()).sum::<usize>() > MAX_FINDINGS {
        return Err(limits::too_many());
    }
    let mut batch = Batch { header: header(&fields)?, ..Batch::default() };
    for (section, items) in lists {
        // `findings` may be a map from severities or files to lists, which `items` takes for one entry.
        let is_listed = section.is_some() || !matches!(fields.node_of("findings").open()?, Value::Map(_));
        let defaults = Defaults { section, reviewer: fields.name("reviewer")?, is_listed, ..Defaults::default() };
        for item in items.iter().filter(|item| !says_none(item)) {
            groups::read_entry(item, &defaults, &mut batch)?;
        }
    }
    let unread = entries.iter().filter(|entry| entry.field.is_none() && groups::lists_placed_findings(&entry.node));
    batch.notes.extend(unread.map(|entry| format!("not read as findings: `{}`", excerpt(&entry.key))));
    Ok(batch)
}

fn read_other_map<'a>(fields: &Fields<'a>, entries: &[MapEntry<'a>]) -> Result<Batch> {
    let has = |field: &str| fields.written(field).is_some();
    let mut batch = Batch::default();
    let is_finding = ["line", "fix_hint", "old", "suggestion", "patch", "edits"].into_iter().any(has);
    if !is_finding && groups::read(entries, &Defaults::default(), &mut batch)? {
        return Ok(batch);
    }
    if FINDING_KEYS.into_iter().any(has) || groups::is_placed_finding(entries) {
        let finding = finding::read(&fields.node, &fields.node.open()?, &Defaults::default())?;
        // A summary beside lists of another kind is a report's, and no finding.
        let is_map = |item: &Node| matches!(item.open(), Ok(Value::Map(_)));
        let is_list = |entry: &MapEntry| {
            entry.field.is_none() && matches!(entry.node.open(), Ok(Value::List(items)) if items.iter().any(is_map))
        };
        if is_finding || finding.file.is_some() || !entries.iter().any(is_list) {
            return Ok(Batch { findings: vec![finding], ..batch });
        }
    } else if ["source", "pr", "base"].iter().any(|key| fields.written(key).and_then(Node::scalar).is_some()) {
        check_packet(fields)?;
    }
    Err(Error::unknown_shape())
}

fn check_packet(fields: &Fields) -> Result<()> {
    let missing: Vec<&str> = REQUIRED_KEYS.into_iter().filter(|key| fields.written(key).is_none()).collect();
    if !missing.is_empty() {
        return Err(Error::new(
            format!("packet missing required keys: {}", missing.join(", ")),
            "add each as an empty list (`[]`), or pass a finding list (`findings: […]`)",
        ));
    }
    match fields.get("findings")? {
        Some(node) if matches!(node.open()?, Value::List(items) if !items.is_empty()) => {
            Err(node.error("a packet also has `findings`", "move them into the packet's sections"))
        }
        _ => Ok(()),
    }
}

/// Whether this is a word that stands in for an empty list.
fn says_none(node: &Node) -> bool {
    let Some(text) = node.scalar() else { return false };
    text.len() < 16 && matches!(&*keys::fold(&text), "" | "none" | "na")
}

fn items<'a>(fields: &Fields<'a>, field: &str) -> Result<Rc<[Node<'a>]>> {
    let Some(node) = fields.get(field)?.filter(|node| !says_none(node)) else { return Ok(Rc::default()) };
    match node.open()? {
        Value::List(items) => Ok(items),
        Value::Map(entries) if entries.is_empty() => Ok(Rc::default()),
        Value::Map(_) => Ok(Rc::from([node.clone()])),
        _ => Err(node.error(format!("`{field}` is not a list"), "start each finding with `- `, or write `[]`")),
    }
}

fn header(fields: &Fields) -> Result<Header> {
    let is_packet = fields.written("must_fix").is_some();
    let source = fields.parsed("source", "local or pr", |text| match &*keys::fold(text) {
        "local" => Some(Source::Local),
        "pr" | "pullrequest" | "mr" | "mergerequest" => Some(Source::Pr),
        // A finding list may use `source` for the tool that wrote it.
        _ if !is_packet => Some(Source::Local),
        _ => None,
    })?;
    let pr = match fields.name("pr")? {
        Some(text) if matches!(&*keys::fold(&text), "none" | "na") => None,
        _ => fields.parsed("pr", "the pull request's number", pull_request_number)?,
    };
    Ok(Header {
        source: source.unwrap_or_default(),
        pr,
        url: fields.name("url")?,
        base: fields.name("base")?,
        head: fields.name("head").unwrap_or_default(),
        cycle: cycle(fields)?,
    })
}

/// `12`, `#12`, `!12`, or an address that ends in the number.
fn pull_request_number(text: &str) -> Option<u64> {
    text.trim_end_matches('/').rsplit(['#', '!', '/']).next()?.parse().ok()
}

/// A `cycle` that is not a map is ignored, since other tools use the same key for something else.
fn cycle(fields: &Fields) -> Result<Option<Cycle>> {
    let Some(node) = fields.get("cycle")? else { return Ok(None) };
    let Value::Map(entries) = node.open()? else { return Ok(None) };
    let fields = Fields::new(node, &entries);
    Ok(Some(Cycle {
        task_id: fields.name("task_id")?,
        gate: fields.name("gate")?,
        round: fields.name("round")?,
        test_output: fields.prose("test_output")?,
    }))
}
