//! A piece of well-formed JSON that is parsed only when somebody looks into it.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::error::{Error, Result, excerpt};

pub const INVALID_JSON: &str = "invalid JSON";

/// `what` opens the message.
pub fn parse_error(error: &serde_json::Error, what: &str) -> Error {
    // serde_json has no way to get the cause without its position, which counts within the piece.
    let text = error.to_string();
    let cause = text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause);
    let next = if error.is_eof() { "the input is cut short; write it again" } else { "mend the JSON there" };
    Error::new(format!("{what}: {}", excerpt(cause)), next).on_line(error.line().max(1))
}

#[derive(Debug, Clone, Copy)]
pub struct RawJson<'a> {
    /// The whole input, in which an error's line is counted.
    input: &'a str,
    raw: &'a RawValue,
}

impl<'a> RawJson<'a> {
    /// `raw` must be a slice of `input`.
    pub fn new(input: &'a str, raw: &'a RawValue) -> Self {
        Self { input, raw }
    }

    pub fn source(&self) -> &'a str {
        self.raw.get()
    }

    pub fn is_null(&self) -> bool {
        self.raw.get() == "null"
    }

    pub fn is_collection(&self) -> bool {
        self.raw.get().starts_with(['[', '{'])
    }

    /// Puts the error on the line where this value starts.
    pub fn blame(&self, error: Error) -> Error {
        error.at_offset(self.input, self.raw.get().as_ptr().addr() - self.input.as_ptr().addr())
    }

    /// Reads the value as a type. `what` opens the error's message.
    pub fn typed<T: Deserialize<'a>>(&self, what: &str) -> Result<T> {
        serde_json::from_str(self.raw.get()).map_err(|cause| {
            let error = parse_error(&cause, what);
            self.blame(error).moved_down(cause.line().saturating_sub(1))
        })
    }

    /// The items of an array.
    pub fn items(self) -> Result<impl Iterator<Item = Self>> {
        let items: Vec<&RawValue> = self.typed(INVALID_JSON)?;
        Ok(items.into_iter().map(move |raw| Self::new(self.input, raw)))
    }

    /// The keys and values of an object.
    pub fn members(self) -> Result<impl Iterator<Item = (String, Self)>> {
        let Members(members) = self.typed(INVALID_JSON)?;
        Ok(members.into_iter().map(move |(key, raw)| (key, Self::new(self.input, raw))))
    }
}

/// An object's members in order, repeated keys included.
struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
