//! The edit that a finding states outright: `old` and `new`, `suggestion`, `patch` or `edits`.

use super::error::Result;
use super::fence::{Around, fences};
use super::fields::Fields;
use super::location::{self, Location};
use super::node::{Node, Value};
use super::{advice, diff, keys};
use crate::model::{Edit, Fix, Op};

pub struct Stated {
    /// [`Fix::Prose`] if no edit is stated.
    pub fix: Fix,
    /// A `suggestion` that is no edit.
    pub advice: Option<String>,
    /// A `suggestion` that is the edit, and may be advice instead. Only the file can tell.
    pub doubtful: Option<String>,
}

/// For an informal finding, a `suggestion` that has no place is advice, and no error.
pub fn read(fields: &Fields, location: &Location, is_informal: bool) -> Result<Stated> {
    let text = fields.text("suggestion")?.map(|(text, _)| text.to_string());
    let Some(text) = text else {
        return Ok(Stated { fix: only_one(fields, location, None)?, advice: None, doubtful: None });
    };
    let code = fenced_code(&text);
    let is_comment = fields.get("comment_id")?.is_some();
    let is_doubtful = code.is_none() && !is_comment && advice::may_be_advice(&text);
    let has_place = location.file.is_some() && location.line.is_some();
    let without = only_one(fields, location, None)?;
    // Such programs fill in every key, so there an empty one does not ask to delete the lines.
    let is_filler = is_informal && text.trim().is_empty();
    let opens_with_fence = text.trim_start().starts_with("```");
    let mixes_in_code = code.is_none() && !is_comment && text.contains("```") && (is_doubtful || opens_with_fence);
    let cannot_be_edit = !has_place || without != Fix::Prose;
    if is_filler || mixes_in_code || cannot_be_edit && (is_doubtful || is_informal) {
        return Ok(Stated { fix: without, advice: Some(text).filter(|_| !is_filler), doubtful: None });
    }
    let edit = suggestion(fields, location, code.unwrap_or_else(|| text.clone()))?;
    Ok(Stated { fix: only_one(fields, location, Some(edit))?, advice: None, doubtful: is_doubtful.then_some(text) })
}

/// The code in a text that is one fence and nothing else.
fn fenced_code(text: &str) -> Option<String> {
    let text = text.trim_matches('\n');
    let fence = fences(text, Around::Prose).next().filter(|fence| fence.closed && fence.line == 1)?;
    let code = fence.body();
    let is_all = code.lines().count() + 2 == text.trim_end().lines().count();
    (is_all && !matches!(fence.info, "diff" | "patch") && !fence.info.starts_with("suggestion:")).then_some(code)
}

fn only_one(fields: &Fields, location: &Location, suggestion: Option<Edit>) -> Result<Fix> {
    let as_fix = |edit: Option<Edit>| edit.map(|edit| Fix::Edits(vec![edit]));
    let ways = [
        ("old", as_fix(replacement(fields, location)?)),
        ("suggestion", as_fix(suggestion)),
        ("patch", patch(fields, location)?),
        ("edits", edits(fields, location)?),
    ];
    let mut stated = ways.into_iter().filter_map(|(field, fix)| Some((field, fix?)));
    match (stated.next(), stated.next()) {
        (None, _) => Ok(Fix::Prose),
        (Some((_, fix)), None) => Ok(fix),
        (Some((first, _)), Some((second, _))) => Err(fields
            .node_of(second)
            .error(format!("a finding has both `{first}` and `{second}`"), "state the edit once")),
    }
}

fn file(fields: &Fields, field: &str, location: &Location) -> Result<String> {
    location.file.clone().ok_or_else(|| fields.node_of(field).error(format!("`{field}` without `file`"), "add `file`"))
}

/// `old` and `new`. An empty `old` creates the file.
fn replacement(fields: &Fields, location: &Location) -> Result<Option<Edit>> {
    let (old, new) = match (fields.text("old")?, fields.text("new")?) {
        (None, None) => return Ok(None),
        (None, Some((_, new))) => {
            return Err(
                new.error("`new` without `old`", "add `old`, quoted if it is `null`; `old: \"\"` creates the file")
            );
        }
        (Some((old, _)), Some((new, _))) => (old.to_string(), new.to_string()),
        (Some((old, node)), None) => match fields.written("new") {
            None => return Err(node.error("`old` without `new`", "add `new`; `new: \"\"` deletes the text")),
            // In YAML, a key with nothing after it.
            Some(Node::Yaml { null_word: false, .. }) => (old.to_string(), String::new()),
            Some(new) => {
                return Err(new.error("`new: null` is ambiguous", "write \"null\" for the word, or \"\" to delete"));
            }
        },
    };
    let all = fields.parsed("replace_all", "true or false", |text| match &*keys::fold(text) {
        "true" | "yes" => Some(true),
        "false" | "no" => Some(false),
        _ => None,
    })?;
    let op = if old.is_empty() {
        Op::Create { content: new, executable: false }
    } else {
        Op::Replace { old, new, all: all.unwrap_or(false), near: location.line }
    };
    Ok(Some(Edit { file: file(fields, "old", location)?, op }))
}

fn suggestion(fields: &Fields, location: &Location, new: String) -> Result<Edit> {
    let lines = location.line.ok_or_else(|| {
        let next = "add the lines that it replaces; advice goes in `fix_hint`";
        fields.node_of("suggestion").error("`suggestion` without `line`", next)
    })?;
    Ok(Edit { file: file(fields, "suggestion", location)?, op: Op::Lines { lines, new } })
}

fn patch(fields: &Fields, location: &Location) -> Result<Option<Fix>> {
    let Some((text, node)) = fields.text("patch")?.filter(|(text, _)| !text.trim().is_empty()) else { return Ok(None) };
    diff::parse(&text, location).map(Some).map_err(|error| {
        let place = error.line.map(|line| format!(", on its line {line}")).unwrap_or_default();
        node.error(format!("bad `patch`{place}: {}", error.message), error.next)
    })
}

fn edits(fields: &Fields, location: &Location) -> Result<Option<Fix>> {
    const NEXT: &str = "write a list of `file`, `old` and `new`";
    let Some(node) = fields.get("edits")? else { return Ok(None) };
    let Value::List(items) = node.open()? else { return Err(node.error("`edits` is not a list", NEXT)) };
    let edit = |item: &Node| {
        let Value::Map(entries) = item.open()? else { return Err(item.error("an edit is not a map", NEXT)) };
        let fields = Fields::new(item, &entries);
        if let Some(field) = ["suggestion", "patch", "edits"].into_iter().find(|f| fields.written(f).is_some()) {
            return Err(fields.node_of(field).error(format!("`{field}` inside `edits`"), NEXT));
        }
        let mut own = location::read(&fields)?;
        if own.file.is_none() || own.file == location.file {
            own = Location { file: location.file.clone(), line: own.line.or(location.line) };
        }
        replacement(&fields, &own)?.ok_or_else(|| item.error("an edit has no `old` and `new`", NEXT))
    };
    let edits: Vec<Edit> = items.iter().map(edit).collect::<Result<_>>()?;
    Ok((!edits.is_empty()).then_some(Fix::Edits(edits)))
}
