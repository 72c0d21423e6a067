//! One view of JSON and YAML, in which every scalar keeps its spelling and its line.

use std::borrow::Cow;
use std::collections::HashSet;
use std::rc::Rc;

use serde::Deserialize;

use super::error::{Error, Result, excerpt};
use super::keys;
use super::raw_json::{INVALID_JSON, RawJson};

#[derive(Debug, Clone)]
pub enum Node<'a> {
    /// Parsed when it is opened, so that memory does not grow with what nobody reads.
    Json(RawJson<'a>),
    Yaml {
        line: usize,
        value: Value<'a>,
        /// Written as a bare `null` or `~`, which may have been meant as code.
        null_word: bool,
    },
}

/// Cheap to clone. Numbers and booleans are text.
#[derive(Debug, Clone)]
pub enum Value<'a> {
    Null,
    Text(Rc<str>),
    List(Rc<[Node<'a>]>),
    Map(Rc<[MapEntry<'a>]>),
}

#[derive(Debug, Clone)]
pub struct MapEntry<'a> {
    pub key: Rc<str>,
    /// The field that the key fills, if it is a known one.
    pub field: Option<&'static str>,
    pub node: Node<'a>,
}

impl<'a> Node<'a> {
    /// Parses one level: the items of a list or a map stay unopened.
    pub fn open(&self) -> Result<Value<'a>> {
        match self {
            Self::Json(raw) => open_json(*raw),
            Self::Yaml { value, .. } => Ok(value.clone()),
        }
    }

    pub fn is_null(&self) -> bool {
        match self {
            Self::Json(raw) => raw.is_null(),
            Self::Yaml { value, .. } => matches!(value, Value::Null),
        }
    }

    /// The text, if this is a scalar. No collection is parsed to find out.
    pub fn scalar(&self) -> Option<Rc<str>> {
        match self {
            Self::Json(raw) if raw.is_collection() => None,
            _ => match self.open() {
                Ok(Value::Text(text)) => Some(text),
                _ => None,
            },
        }
    }

    /// Reads a part of a tool's JSON as a type. `what` opens the error's message.
    pub fn typed<T: Deserialize<'a>>(&self, what: &str) -> Result<T> {
        match self {
            Self::Json(raw) => raw.typed(what),
            Self::Yaml { .. } => Err(self.error(format!("{what}: not JSON"), "pass the report as the tool wrote it")),
        }
    }

    /// Puts the error on this node's line.
    pub fn blame(&self, error: Error) -> Error {
        match self {
            Self::Json(raw) => raw.blame(error),
            Self::Yaml { line, .. } => error.on_line(*line),
        }
    }

    pub fn error(&self, message: impl Into<String>, next: impl Into<String>) -> Error {
        self.blame(Error::new(message, next))
    }
}

fn open_json(raw: RawJson<'_>) -> Result<Value<'_>> {
    Ok(match raw.source().as_bytes().first() {
        Some(b'n') => Value::Null,
        Some(b'"') => Value::Text(raw.typed::<String>(INVALID_JSON)?.into()),
        Some(b'[') => Value::List(raw.items()?.map(Node::Json).collect()),
        Some(b'{') => {
            let entries = raw.members()?.map(|(key, value)| MapEntry::new(key.into(), Node::Json(value)));
            Value::Map(check_unique_keys(entries.collect())?.into())
        }
        _ => Value::Text(raw.source().into()),
    })
}

impl<'a> Value<'a> {
    /// A map's value for exactly this key.
    pub fn get(&self, key: &str) -> Option<&Node<'a>> {
        let Self::Map(entries) = self else { return None };
        entries.iter().find(|entry| &*entry.key == key).map(|entry| &entry.node)
    }

    /// Whether this is a map that has all of these keys.
    pub fn has_all(&self, keys: &[&str]) -> bool {
        keys.iter().all(|key| self.get(key).is_some())
    }

    /// Whether this is a map that has another map under `key`.
    pub fn has_map_at(&self, key: &str) -> bool {
        self.get(key).is_some_and(|node| matches!(node.open(), Ok(Value::Map(_))))
    }
}

impl<'a> MapEntry<'a> {
    pub fn new(key: Rc<str>, node: Node<'a>) -> Self {
        Self { field: keys::field(&key), key, node }
    }

    /// Equal for two spellings of one key.
    pub fn identity(&self) -> Cow<'_, str> {
        if self.field.is_some() { keys::fold(&self.key).into() } else { Cow::Borrowed(&self.key) }
    }
}

/// Refuses a key that is given twice.
pub fn check_unique_keys<'a>(entries: Vec<MapEntry<'a>>) -> Result<Vec<MapEntry<'a>>> {
    // Up to this many, comparing every pair is quicker than hashing.
    const FEW: usize = 16;
    let repeated = if entries.len() <= FEW {
        let same = |a: &MapEntry, b: &MapEntry| a.field == b.field && a.identity() == b.identity();
        entries.iter().enumerate().find(|&(n, entry)| entries.iter().take(n).any(|earlier| same(earlier, entry)))
    } else {
        let mut seen = HashSet::new();
        entries.iter().enumerate().find(|(_, entry)| !seen.insert(entry.identity()))
    };
    match repeated {
        Some((_, entry)) => Err(entry.node.error(
            format!("duplicate key `{}`", excerpt(&entry.key)),
            "keep one of the two; each finding in a list starts with `- `",
        )),
        None => Ok(entries),
    }
}
