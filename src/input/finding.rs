//! One finding of a packet or a finding list.

use super::described::Described;
use super::error::{Error, Result};
use super::fields::Fields;
use super::location::{self, Location};
use super::names::{self, Meaning};
use super::node::{MapEntry, Node, Value};
use super::prose::{elides, sentence_end};
use super::{advice, fix, hint, review};
use crate::model::{Edit, Finding, Fix, Op, Severity};

/// What a finding takes from the document around it.
#[derive(Clone, Default)]
pub struct Defaults {
    /// A packet's section, which outranks the finding's own `severity`.
    pub section: Option<Severity>,
    pub severity: Option<Severity>,
    pub reviewer: Option<String>,
    pub file: Option<String>,
    /// The document is not in our own form, so a value that breaks our rules is no error.
    pub is_foreign: bool,
    /// It is an entry of a list of findings.
    pub is_listed: bool,
}

/// Whether the key is one of ours for a finding, which are read strictly. Any other goes by the table of names.
fn is_own(entry: &MapEntry) -> bool {
    entry.field.is_some_and(|field| !matches!(field, "title" | "source" | "url" | "test_output"))
}

/// The keys that may also be written under `fix:`.
const UNDER_FIX: [&str; 8] = ["file", "line", "old", "new", "replace_all", "suggestion", "patch", "edits"];

/// `value` is `node`, opened.
pub fn read<'a>(node: &Node<'a>, value: &Value<'a>, defaults: &Defaults) -> Result<Finding> {
    let mut finding = match value {
        Value::Map(entries) => from_map(node, entries, defaults)?,
        Value::Text(text) if defaults.section.is_some() || defaults.is_foreign => from_sentence(text.trim(), defaults),
        _ => return Err(node.error("a finding is not a map", "write it as keys: `file`, `line`, `summary`")),
    };
    finding.reviewer = finding.reviewer.or_else(|| defaults.reviewer.clone());
    if let (None, Fix::Edits(edits)) = (&finding.file, &finding.fix) {
        finding.file = edits.first().map(|edit| edit.file.clone());
    }
    if finding.summary.is_empty() {
        finding.summary = stand_in_summary(&finding).ok_or_else(|| match finding.brief.context {
            Some(_) => node.blame(Error::unknown_shape()),
            None => node.error("a finding has no `summary`, hint or edit", "add a `summary`"),
        })?;
    }
    Ok(finding)
}

/// A finding that is one line of text, such as `a.py:3 is too long`.
fn from_sentence(text: &str, defaults: &Defaults) -> Finding {
    let (mut place, rest) = location::leading(text);
    if defaults.is_foreign && place.file.is_none() {
        place = review::first_mention(text).unwrap_or(Location { file: defaults.file.clone(), line: None });
    }
    let mut finding = Finding {
        file: place.file,
        line: place.line,
        severity: defaults.section.or(defaults.severity).unwrap_or_default(),
        summary: if rest.is_empty() { text } else { rest }.to_owned(),
        is_informal: defaults.is_foreign,
        ..Finding::default()
    };
    finding.fix = hint::edit(&finding);
    finding
}

fn from_map<'a>(node: &Node<'a>, entries: &[MapEntry<'a>], defaults: &Defaults) -> Result<Finding> {
    let renames_a_field = |entry: &MapEntry| {
        !is_own(entry) && matches!(names::meaning(&entry.key), Some(Meaning::File | Meaning::Title | Meaning::Text))
    };
    let is_foreign = defaults.is_foreign || entries.iter().any(renames_a_field);
    let (own, other): (Vec<_>, Vec<_>) =
        entries.iter().cloned().partition(|entry| is_own(entry) && (!is_foreign || is_well_formed(node, entry)));
    let mut other = Described::read(&other)?;
    let mut fields = Fields::new(node, &own);
    let mut hint_under_fix = None;
    if let Some(fix) = fields.get("fix")?.cloned() {
        match fix.open()? {
            Value::Map(nested) => fields.absorb(&nested, &UNDER_FIX),
            Value::List(_) => fields.absorb(&[MapEntry::new("edits".into(), fix)], &UNDER_FIX),
            _ => hint_under_fix = fields.prose("fix")?,
        }
    }
    let stated = location::read(&fields)?;
    let is_informal = is_foreign && (stated.file.is_none() || fields.written("summary").is_none());
    let (mut location, is_exact) = other.complete(stated);
    location.file = location.file.or_else(|| defaults.file.clone());
    let severity = match defaults.section {
        Some(section) => Some(section),
        None => fields.parsed("severity", "HIGH, MEDIUM or LOW", names::severity)?,
    };
    let category = fields.name("category")?;
    let mut finding = Finding {
        id: fields.name("id")?,
        file: location.file.clone(),
        line: location.line,
        severity: severity.or_else(|| other.severity()).or(defaults.severity).unwrap_or_default(),
        category: category.as_deref().or(other.get(Meaning::Category)).map(names::category).unwrap_or_default(),
        hint: fields.prose("fix_hint")?.or(hint_under_fix).or_else(|| other.take(Meaning::Advice)),
        reviewer: fields.name("reviewer")?,
        rule: fields.name("rule")?.or_else(|| other.take(Meaning::Rule)),
        verify_cmd: fields.prose("verify_cmd")?,
        tags: fields.names("tags")?,
        comment_id: fields.name("comment_id")?,
        co_author: fields.name("co_author")?,
        at: fields.parsed("at", "the id of the commit that the finding's lines count in", commit_id)?,
        // GitLab's code quality report
        from_linter: other.has_key("fingerprint") && entries.iter().any(|entry| &*entry.key == "location"),
        is_informal,
        ..Finding::default()
    };
    read_words(&mut finding, &fields, &mut other)?;
    if !is_exact {
        location.line = None;
    }
    read_fix(&mut finding, &fields, &other, &location)?;
    finding.brief.context = other.rest();
    Ok(finding)
}

/// Whether the strict reading accepts the value of one of our own keys.
fn is_well_formed<'a>(node: &Node<'a>, entry: &MapEntry<'a>) -> bool {
    let alone = Fields::new(node, std::slice::from_ref(entry));
    match entry.field {
        Some("file") => {
            location::read(&alone).is_ok_and(|place| place.file.is_none_or(|file| !file.contains([',', '\n'])))
        }
        Some("line") => location::read(&alone).is_ok(),
        Some("severity") => alone.parsed("severity", "", names::severity).is_ok(),
        Some("at") => alone.parsed("at", "", commit_id).is_ok(),
        Some("fix") => match entry.node.open() {
            Ok(Value::Map(nested)) => nested.iter().any(|entry| entry.field.is_some_and(|f| UNDER_FIX.contains(&f))),
            Ok(Value::List(items)) => items.iter().all(|item| item.scalar().is_none()),
            _ => true,
        },
        Some("suggestion") => alone.text("suggestion").is_ok(),
        Some("old" | "new" | "patch" | "edits" | "replace_all") | None => true,
        Some(field) => alone.prose(field).is_ok(),
    }
}

/// The summary and the reason.
fn read_words(finding: &mut Finding, fields: &Fields, other: &mut Described) -> Result<()> {
    let mut text = fields.prose("description")?;
    let title = fields.prose("summary")?.or_else(|| other.take(Meaning::Title));
    let is_own_text = text.is_some();
    text = text.or_else(|| other.take(Meaning::Text));
    finding.summary = match title {
        Some(title) => title,
        None if is_own_text => text.take().unwrap_or_default(),
        None => {
            let written = text.take().unwrap_or_default();
            let mut whole = written.as_str();
            while let Some((first, rest)) = whole.split_once('\n')
                && let Some(badges) = review::badges(first)
            {
                finding.severity = review::severity_in(&badges).unwrap_or(finding.severity);
                whole = rest;
            }
            let end = sentence_end(whole).into_iter().chain(whole.find('\n')).min().unwrap_or(whole.len());
            text = Some(whole[end..].trim_start_matches(['.', '。', ' ', '\n']).to_owned())
                .filter(|rest| !rest.is_empty());
            whole[..end].to_owned()
        }
    };
    // Codex repeats the priority in front of the title.
    if let Some((tag, rest)) = finding.summary.strip_prefix("[P").and_then(|rest| rest.split_once("] "))
        && let Some(severity) = names::severity(&format!("p{tag}")).filter(|_| finding.is_informal)
    {
        (finding.severity, finding.summary) = (severity, rest.to_owned());
    }
    finding.why = fields.prose("why")?.or_else(|| text.take()).or_else(|| other.take(Meaning::Reason));
    if let Some(text) = text {
        other.pass_on("description", text);
    }
    Ok(())
}

/// `location` has a line only if an edit may go by it.
fn read_fix(finding: &mut Finding, fields: &Fields, other: &Described, location: &Location) -> Result<()> {
    let stated = fix::read(fields, location, finding.is_informal)?;
    finding.fix = stated.fix;
    if let Some(advice) = stated.advice {
        finding.add_hint(&advice);
    }
    if finding.fix == Fix::Prose
        && let Some(op) = before_and_after(other, location)
        && let Some(file) = location.file.clone()
    {
        finding.is_informal = true;
        finding.fix = Fix::Edits(vec![Edit { file, op }]);
    }
    if finding.fix == Fix::Prose && location.line == finding.line {
        finding.fix = hint::edit(finding);
    }
    if let Some(text) = stated.doubtful {
        // It may spell out an edit of another kind, as in ``replace `a` with `b` ``.
        match hint::edit(&Finding { hint: Some(text), ..finding.clone() }) {
            Fix::Prose => finding.may_be_advice = true,
            spelled_out => finding.fix = spelled_out,
        }
    }
    Ok(())
}

/// The code as it is and as it should be, if both are given in full.
fn before_and_after(other: &Described, location: &Location) -> Option<Op> {
    let [old, new] = [other.get(Meaning::Before)?, other.get(Meaning::After)?].map(|code| code.trim_matches('\n'));
    let is_code = !new.contains("```") && (!advice::may_be_advice(new) || advice::is_rewording(old, new));
    (is_code && old != new && !elides("", old) && !elides(old, new)).then(|| Op::Replace {
        old: old.to_owned(),
        new: new.to_owned(),
        all: false,
        near: location.line,
    })
}

fn commit_id(text: &str) -> Option<String> {
    ((7..=64).contains(&text.len()) && text.bytes().all(|b| b.is_ascii_hexdigit())).then(|| text.to_ascii_lowercase())
}

/// A summary for a finding that states none.
fn stand_in_summary(finding: &Finding) -> Option<String> {
    match &finding.fix {
        Fix::Edits(edits) | Fix::Unsafe(edits) => edits.first().map(Edit::describe),
        Fix::Withheld(_) => Some("apply patch".to_owned()),
        Fix::Prose => finding.hint.as_ref().or(finding.why.as_ref())?.lines().next().map(str::to_owned),
    }
}
