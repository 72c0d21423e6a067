//! Typed access to a map's known keys.

use std::rc::Rc;

use super::error::{Result, excerpt};
use super::limits::{self, MAX_NAME_BYTES};
use super::node::{MapEntry, Node, Value};

pub struct Fields<'a> {
    /// The map itself, whose line an error about a missing key names.
    pub node: Node<'a>,
    entries: Vec<MapEntry<'a>>,
}

impl<'a> Fields<'a> {
    pub fn new(node: &Node<'a>, entries: &[MapEntry<'a>]) -> Self {
        Self { node: node.clone(), entries: entries.iter().filter(|entry| entry.field.is_some()).cloned().collect() }
    }

    /// Takes the keys of a nested map as if they were written here.
    pub fn absorb(&mut self, entries: &[MapEntry<'a>], fields: &[&str]) {
        self.entries.extend(entries.iter().filter(|entry| entry.field.is_some_and(|f| fields.contains(&f))).cloned());
    }

    /// The field's value, even if it is null.
    pub fn written(&self, field: &str) -> Option<&Node<'a>> {
        self.entries.iter().find(|entry| entry.field == Some(field)).map(|entry| &entry.node)
    }

    /// The field's value, unless it is null. Two names for one field must agree.
    pub fn get(&self, field: &str) -> Result<Option<&Node<'a>>> {
        let mut given = self.entries.iter().filter(|entry| entry.field == Some(field) && !entry.node.is_null());
        let Some(first) = given.next() else { return Ok(None) };
        for other in given {
            if !matches!((first.node.open()?, other.node.open()?), (Value::Text(a), Value::Text(b)) if a == b) {
                let message = format!("`{}` and `{}` differ", excerpt(&first.key), excerpt(&other.key));
                return Err(other.node.error(message, "keep one of the two"));
            }
        }
        Ok(Some(&first.node))
    }

    /// Text exactly as written, and where.
    pub fn text(&self, field: &str) -> Result<Option<(Rc<str>, &Node<'a>)>> {
        let Some(node) = self.get(field)? else { return Ok(None) };
        match node.open()? {
            Value::Text(text) => Ok(Some((text, node))),
            _ => Err(node.error(format!("`{field}` is a list or a map, not text"), "quote the whole value")),
        }
    }

    /// Trimmed text that is not empty. A list of texts becomes lines.
    pub fn prose(&self, field: &str) -> Result<Option<String>> {
        let Some(node) = self.get(field)? else { return Ok(None) };
        let text = |value| match value {
            Value::Text(text) => Ok(text),
            _ => Err(node.error(format!("`{field}` is not text"), "quote the whole value")),
        };
        let text = match node.open()? {
            Value::List(items) => {
                items.iter().map(|item| text(item.open()?)).collect::<Result<Vec<_>>>()?.join("\n").into()
            }
            value => text(value)?,
        };
        // A fence's indentation is taken off each line of its body later, so it must not be trimmed here.
        let text = if text.trim_start().starts_with("```") { text.trim_matches('\n').trim_end() } else { text.trim() };
        Ok((!text.is_empty()).then(|| text.to_owned()))
    }

    /// Short prose: a path, an id, a reviewer.
    pub fn name(&self, field: &str) -> Result<Option<String>> {
        match self.prose(field)? {
            Some(name) if name.len() > MAX_NAME_BYTES => {
                Err(self.node_of(field).blame(limits::too_long(&format!("`{field}`"))))
            }
            name => Ok(name),
        }
    }

    /// A list of names, or names between commas.
    pub fn names(&self, field: &str) -> Result<Vec<String>> {
        let all = self.name(field)?.unwrap_or_default();
        Ok(all.split([',', '\n']).map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect())
    }

    /// A short text that `parse` must accept. `expected` tells the user what it accepts.
    pub fn parsed<T>(&self, field: &str, expected: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>> {
        let Some(text) = self.name(field)? else { return Ok(None) };
        let error =
            || self.node_of(field).error(format!("bad `{field}`: {}", excerpt(&text)), format!("write {expected}"));
        parse(&text).map(Some).ok_or_else(error)
    }

    /// The node whose line an error about this field names.
    pub fn node_of(&self, field: &str) -> &Node<'a> {
        self.written(field).unwrap_or(&self.node)
    }
}
