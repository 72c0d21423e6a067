//! Builds nodes from the YAML parser's events, resolving aliases and merge keys within the limits.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use saphyr_parser::{Event, Parser, ScalarStyle};

use crate::input::error::{Error, Result};
use crate::input::limits::{self, MAX_ALIAS_BYTES, MAX_DEPTH};
use crate::input::node::{MapEntry, Node, Value, check_unique_keys};

pub fn build(text: &str) -> Result<Vec<Node<'static>>> {
    let mut builder = Builder::default();
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| {
            Error::new(format!("invalid YAML: {}", error.info()), "check the indentation and the quotes there")
                .on_line(error.marker().line())
        })?;
        builder.take(event, span.start.line())?;
    }
    Ok(builder.documents)
}

/// A finished value, measured with its aliases expanded.
#[derive(Clone)]
struct Measured {
    value: Value<'static>,
    null_word: bool,
    bytes: usize,
    depth: usize,
}

/// A collection that has not ended yet.
#[derive(Default)]
struct OpenCollection {
    is_map: bool,
    line: usize,
    anchor: usize,
    items: Vec<Node<'static>>,
    entries: Vec<MapEntry<'static>>,
    /// A key that awaits its value, and its line.
    key: Option<(Rc<str>, usize)>,
    bytes: usize,
    depth: usize,
}

#[derive(Default)]
struct Builder {
    open: Vec<OpenCollection>,
    anchors: HashMap<usize, Measured>,
    alias_bytes: usize,
    documents: Vec<Node<'static>>,
}

/// What a value costs beyond its text: its separators.
const OVERHEAD: usize = 2;

impl Builder {
    fn take(&mut self, event: Event, line: usize) -> Result<()> {
        match event {
            Event::Scalar(text, style, anchor, tag) => {
                let is_string = style != ScalarStyle::Plain || tag.is_some_and(|tag| tag.suffix == "str");
                let is_null = !is_string && matches!(&*text, "" | "~" | "null");
                let value = if is_null { Value::Null } else { Value::Text(Rc::from(&*text)) };
                let null_word = is_null && !text.is_empty();
                self.add(Measured { value, null_word, bytes: text.len() + OVERHEAD, depth: 0 }, anchor, line)
            }
            Event::Alias(anchor) => {
                let measured = self.anchors.get(&anchor).cloned().ok_or_else(|| {
                    Error::new("invalid YAML: an alias refers to itself", "write the value out").on_line(line)
                })?;
                self.alias_bytes += measured.bytes;
                if self.alias_bytes > MAX_ALIAS_BYTES {
                    return Err(limits::too_aliased().on_line(line));
                }
                if self.open.len() + measured.depth > MAX_DEPTH {
                    return Err(limits::too_deep().on_line(line));
                }
                self.add(measured, 0, line)
            }
            Event::SequenceStart(..) | Event::MappingStart(..) if self.open.len() == MAX_DEPTH => {
                Err(limits::too_deep().on_line(line))
            }
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                self.open.push(OpenCollection {
                    is_map: matches!(event, Event::MappingStart(..)),
                    line,
                    anchor,
                    ..OpenCollection::default()
                });
                Ok(())
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let open = self.open.pop().expect("the parser ends only what it started");
                let value =
                    if open.is_map { Value::Map(merged(open.entries)?.into()) } else { Value::List(open.items.into()) };
                let measured =
                    Measured { value, null_word: false, bytes: open.bytes + OVERHEAD, depth: open.depth + 1 };
                self.add(measured, open.anchor, open.line)
            }
            _ => Ok(()),
        }
    }

    /// Gives a finished value to the collection around it. The parser's `anchor` is 0 for a value that has none.
    fn add(&mut self, measured: Measured, anchor: usize, line: usize) -> Result<()> {
        if anchor != 0 {
            self.anchors.insert(anchor, measured.clone());
        }
        let Measured { value, null_word, bytes, depth } = measured;
        let Some(parent) = self.open.last_mut() else {
            if !matches!(value, Value::Null) || null_word {
                self.documents.push(Node::Yaml { line, value, null_word });
            }
            return Ok(());
        };
        parent.bytes += bytes;
        parent.depth = parent.depth.max(depth);
        match (parent.key.take(), value) {
            (_, value) if !parent.is_map => parent.items.push(Node::Yaml { line, value, null_word }),
            (Some((key, line)), value) => {
                parent.entries.push(MapEntry::new(key, Node::Yaml { line, value, null_word }))
            }
            (None, Value::Text(key)) => parent.key = Some((key, line)),
            (None, Value::Null) => parent.key = Some(("null".into(), line)),
            (None, _) => return Err(Error::new("invalid YAML: a key is not text", "quote the value").on_line(line)),
        }
        Ok(())
    }
}

/// Replaces a `<<` entry with what its maps add.
fn merged(entries: Vec<MapEntry<'static>>) -> Result<Vec<MapEntry<'static>>> {
    let mut entries = check_unique_keys(entries)?;
    let Some(position) = entries.iter().position(|entry| &*entry.key == "<<") else { return Ok(entries) };
    let merge = entries.remove(position).node;
    let sources = match merge.open()? {
        Value::List(sources) => sources,
        _ => Rc::from([merge]),
    };
    let mut taken: HashSet<String> = entries.iter().map(|entry| entry.identity().into()).collect();
    for source in sources.iter() {
        let Value::Map(inherited) = source.open()? else {
            return Err(source.error("invalid YAML: `<<` merges something that is not a map", "merge only maps"));
        };
        entries.extend(inherited.iter().filter(|entry| taken.insert(entry.identity().into())).cloned());
    }
    Ok(entries)
}
