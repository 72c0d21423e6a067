//! What the readers need to know about an input format. Each format's own file states it.

use std::fmt;

use super::error::Result;
use super::node::{Node, Value};
use super::report::LinterReport;
use crate::model::Batch;

#[derive(Clone, Copy)]
pub struct Format {
    /// Its value for `--input-format`.
    pub(super) name: &'static str,
    pub(super) aliases: &'static [&'static str],
    /// Its tools write nothing at all when they find nothing.
    pub(super) may_be_blank: bool,
    /// The name of another format that its reader understands too.
    pub(super) also_reads: Option<&'static str>,
    pub(super) reader: Reader,
}

#[derive(Clone, Copy)]
pub enum Reader {
    /// A report in JSON or JSON Lines. Both functions get the top-level object, or an item of a top-level list.
    Json {
        recognises: fn(&Value) -> bool,
        read: ReadJson,
    },
    /// Any other report that is known by how it starts.
    Text {
        recognises: fn(&str) -> bool,
        read: fn(&str) -> Result<Batch>,
    },
    // These four may stand anywhere in a text, so `read` looks for each in its own way.
    Findings,
    Review,
    Diff,
    Lines,
}

#[derive(Clone, Copy)]
pub enum ReadJson {
    /// Gets the object together with its keys.
    WithKeys(fn(&Node, &Value, &mut LinterReport) -> Result<()>),
    /// Gets the object alone, which saves a pass over its text.
    Whole(fn(&Node, &mut LinterReport) -> Result<()>),
}

impl Format {
    pub(super) const fn new(name: &'static str, reader: Reader) -> Self {
        Self { name, aliases: &[], may_be_blank: false, also_reads: None, reader }
    }

    pub fn name(self) -> &'static str {
        self.name
    }

    pub fn aliases(self) -> &'static [&'static str] {
        self.aliases
    }

    /// Whether an input that looks like `detected` may be read as this format, when the user asks for that.
    pub(super) fn accepts(self, detected: Self) -> bool {
        self == detected || self.also_reads == Some(detected.name) || matches!(self.reader, Reader::Findings)
    }
}

impl PartialEq for Format {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Debug for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
