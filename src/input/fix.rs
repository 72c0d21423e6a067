//! The edit that a finding states outright: `old` and `new`, `suggestion`, `patch` or `edits`.

use super::error::Result;
use super::fields::Fields;
use super::location::{self, Location};
use super::node::{Node, Value};
use super::{diff, keys};
use crate::model::{Edit, Fix, Op};

/// [`Fix::Prose`] if no edit is stated.
pub fn read(fields: &Fields, location: &Location) -> Result<Fix> {
    let as_fix = |edit: Option<Edit>| edit.map(|edit| Fix::Edits(vec![edit]));
    let ways = [
        ("old", as_fix(replacement(fields, location)?)),
        ("suggestion", as_fix(suggestion(fields, location)?)),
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
            Some(new @ Node::Yaml { null_word: true, .. }) => {
                return Err(new.error("`new: null` is ambiguous", "write \"null\" for the word, or \"\" to delete"));
            }
            Some(_) => (old.to_string(), String::new()),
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

fn suggestion(fields: &Fields, location: &Location) -> Result<Option<Edit>> {
    let Some((new, node)) = fields.text("suggestion")? else { return Ok(None) };
    let lines = location.line.ok_or_else(|| {
        node.error("`suggestion` without `line`", "add the lines that it replaces; advice goes in `fix_hint`")
    })?;
    Ok(Some(Edit { file: file(fields, "suggestion", location)?, op: Op::Lines { lines, new: new.to_string() } }))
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
