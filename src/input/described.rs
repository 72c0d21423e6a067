//! What the keys of one object say about a finding, by the table of names.

use super::error::Result;
use super::keys::fold;
use super::limits::{self, MAX_NAME_BYTES};
use super::location::{self, Location};
use super::names::{self, Meaning};
use super::node::{MapEntry, Node, Value};
use super::prose::is_among;
use super::review;
use crate::model::{LineSpan, Severity};

/// Keys, besides the names for a file or a line, under which a place is written as a map.
const PLACES: &str = "range position positions span region loc labels start begin end";

#[derive(Default)]
pub struct Described {
    values: Vec<Stated>,
    /// A place counts its lines from 0, as in the language server protocol.
    counts_from_zero: bool,
}

struct Stated {
    key: String,
    /// With the rank of the key among the names for that. `None` if the key is not understood.
    meaning: Option<(Meaning, usize)>,
    text: String,
}

impl Described {
    pub fn read<'a: 'b, 'b>(entries: impl IntoIterator<Item = &'b MapEntry<'a>>) -> Result<Self> {
        let mut described = Self::default();
        for entry in entries {
            described.add(&entry.key, &entry.node, names::ranked(&entry.key))?;
        }
        // The sort is stable, so what is not understood keeps its order.
        described.values.sort_by_key(|stated| stated.meaning.map_or(usize::MAX, |(_, rank)| rank));
        Ok(described)
    }

    fn add(&mut self, key: &str, node: &Node, meaning: Option<(Meaning, usize)>) -> Result<()> {
        let means = |wanted| meaning.is_some_and(|(meaning, _)| meaning == wanted);
        let is_place = means(Meaning::File) || means(Meaning::Line) || is_among(&fold(key), PLACES);
        let text = match node.open()? {
            Value::Map(entries) if is_place => return self.add_place(key, &entries),
            Value::List(items) if means(Meaning::Line) && items.iter().all(|item| item.scalar().is_some()) => {
                // Two numbers may as well be two places, so they are not taken for a range.
                items.iter().filter_map(Node::scalar).collect::<Vec<_>>().join(", ")
            }
            Value::List(items) if is_place && !items.is_empty() => {
                self.add(key, &items[0], meaning)?;
                return if items.len() > 1 { self.add(&format!("all {key}"), node, None) } else { Ok(()) };
            }
            _ => render(node)?,
        };
        let is_name = [Meaning::File, Meaning::Id, Meaning::Rule].into_iter().any(means);
        if is_name && text.len() > MAX_NAME_BYTES {
            return Err(node.blame(limits::too_long(&format!("`{key}`"))));
        }
        if !text.trim().is_empty() {
            self.values.push(Stated { key: key.to_owned(), meaning, text });
        }
        Ok(())
    }

    fn add_place(&mut self, outer: &str, entries: &[MapEntry]) -> Result<()> {
        let outer = fold(outer);
        let holds_lines = names::meaning(&outer) == Some(Meaning::Line);
        for MapEntry { key, node, .. } in entries {
            let name = fold(key);
            self.counts_from_zero |= matches!(&*name, "character" | "byteoffset");
            let meaning = match names::ranked(key) {
                Some((Meaning::Line, rank)) if outer == "end" => Some((Meaning::EndLine, rank)),
                None if holds_lines && is_among(&name, "start begin from first") => Some((Meaning::Line, 0)),
                None if holds_lines && is_among(&name, "end to last") => Some((Meaning::EndLine, 0)),
                meaning => meaning,
            };
            self.add(key, node, meaning)?;
        }
        Ok(())
    }

    fn position(&self, wanted: Meaning) -> Option<usize> {
        self.values.iter().position(|stated| stated.meaning.is_some_and(|(meaning, _)| meaning == wanted))
    }

    /// The value as it was written. It stays among the [`Self::rest`].
    pub fn get(&self, wanted: Meaning) -> Option<&str> {
        self.position(wanted).map(|at| self.values[at].text.as_str())
    }

    pub fn take(&mut self, wanted: Meaning) -> Option<String> {
        self.position(wanted).map(|at| self.values.remove(at).text.trim().to_owned())
    }

    /// Adds to the [`Self::rest`].
    pub fn pass_on(&mut self, key: &str, text: String) {
        self.values.push(Stated { key: key.to_owned(), meaning: None, text });
    }

    pub fn has_key(&self, key: &str) -> bool {
        self.values.iter().any(|stated| stated.key == key)
    }

    pub fn severity(&self) -> Option<Severity> {
        let mut stated = self.values.iter().filter(|stated| matches!(stated.meaning, Some((Meaning::Severity, _))));
        stated.find_map(|Stated { key, text, .. }| match fold(key).as_str() {
            "priority" if text.len() == 1 => names::severity(&format!("p{text}")),
            _ => review::severity_in(text),
        })
    }

    /// Fills in what `own` lacks. Also says whether the lines are all that the finding is about.
    pub fn complete(&mut self, own: Location) -> (Location, bool) {
        let mut location = own;
        let mut is_exact = true;
        if location.file.is_none()
            && let Some(text) = self.get(Meaning::File).map(str::trim)
        {
            let (file, line) = location::split(text);
            let is_plain = !file.contains([' ', ',', '\n']) && !file.get(2..).is_some_and(|rest| rest.contains(':'));
            let loose = if is_plain { None } else { review::first_place(text) };
            is_exact = loose.is_none();
            let found = loose.unwrap_or_else(|| Location { file: Some(file.to_owned()), line });
            let file = found.file.filter(|file| !file.eq_ignore_ascii_case("n/a"));
            location = Location { file, line: location.line.or(found.line) };
            if is_exact {
                self.take(Meaning::File);
            }
        }
        let shift = usize::from(self.counts_from_zero);
        let read = |text: &str| match text.trim().parse::<u32>() {
            Ok(number) => location::span(&(number as usize + shift).to_string()),
            Err(_) => location::span(text),
        };
        if location.line.is_none()
            && let Some(text) = self.get(Meaning::Line)
        {
            location.line = read(text);
            if location.line.is_some() {
                self.take(Meaning::Line);
            } else {
                is_exact = false;
                location.line = text.split([',', ' ', '~', '+', ';']).find_map(location::span);
            }
        }
        // As in `"location": "the handler, L78-96"`, beside a `file`.
        if location.line.is_none()
            && let Some(text) = self.get(Meaning::File)
        {
            is_exact = false;
            let place = review::first_mention(text).filter(|place| place.file == location.file);
            let words = text.split([' ', '(', ')', ',', ';']).take_while(|word| !word.contains('/'));
            let mut lines = words.filter(|word| word.starts_with('L')).filter_map(location::span);
            location.line = lines.next().or(place.and_then(|place| place.line));
        }
        // GitHub's comments give the last line as `line`, beside `start_line`.
        let other_end = self.get(Meaning::EndLine).or_else(|| self.get(Meaning::Line)).and_then(read);
        if let (Some(line), Some(other)) = (&mut location.line, other_end) {
            *line = LineSpan { first: line.first.min(other.first), last: line.last.max(other.last) };
            self.take(Meaning::EndLine);
        }
        (location, is_exact)
    }

    /// Whatever has not been taken, as text for a fixer.
    pub fn rest(self) -> Option<String> {
        let line = |Stated { key, text, .. }: Stated| {
            format!("{key}:{}{}", if text.contains('\n') { "\n" } else { " " }, text.trim_end())
        };
        Some(self.values.into_iter().map(line).collect::<Vec<_>>().join("\n")).filter(|text| !text.is_empty())
    }
}

/// Any value as text. A map that only wraps a text, such as `{"body": …}`, is that text.
fn render(node: &Node) -> Result<String> {
    let text = match node.open()? {
        Value::Null => String::new(),
        Value::Text(text) => text.to_string(),
        Value::List(items) => items.iter().map(render).collect::<Result<Vec<_>>>()?.join("\n"),
        Value::Map(entries) => match &*entries {
            [only] if names::meaning(&only.key) == Some(Meaning::Text) => render(&only.node)?,
            _ => {
                let line = |entry: &MapEntry| Ok(format!("{}: {}", entry.key, render(&entry.node)?));
                entries.iter().map(line).collect::<Result<Vec<_>>>()?.join("\n")
            }
        },
    };
    Ok(text)
}
