//! The ways an input can state a change. `crate::edit` places them in a file.

use serde::Serialize;

use super::LineSpan;
use super::deferral::Deferral;
use super::text::digest;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub enum Fix {
    /// No exact edit was given.
    #[default]
    Prose,
    /// Made whole or not at all, each against the original bytes.
    Edits(Vec<Edit>),
    /// Edits that their own tool does not call safe.
    Unsafe(Vec<Edit>),
    /// The input has an edit that must not be made, for this reason.
    Withheld(Deferral),
}

impl Fix {
    pub fn edits(&self) -> &[Edit] {
        match self {
            Self::Edits(edits) | Self::Unsafe(edits) => edits,
            Self::Prose | Self::Withheld(_) => &[],
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Edit {
    /// The path as written, like [`super::Finding::file`].
    pub file: String,
    pub op: Op,
}

impl Edit {
    /// A summary for a finding that has none.
    pub fn describe(&self) -> String {
        match &self.op {
            Op::Create { .. } | Op::CreateBytes { .. } => format!("create {}", self.file),
            Op::Delete { .. } => format!("delete {}", self.file),
            Op::Rename { to } => format!("rename {} to {to}", self.file),
            Op::SetExecutable(_) => format!("change the mode of {}", self.file),
            _ => format!("edit {}", self.file),
        }
    }
}

/// New text may use either line ending: it is given the file's own.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub enum Op {
    /// Replace `old` (never empty) with `new`. `near` picks among several matches.
    Replace {
        old: String,
        new: String,
        all: bool,
        near: Option<LineSpan>,
    },
    /// Replace `old`, provided it is on `lines` exactly once, as a whole token.
    Token {
        old: String,
        new: String,
        lines: LineSpan,
    },
    /// Replace whole lines. Empty text deletes them; one final newline is optional.
    Lines {
        lines: LineSpan,
        new: String,
    },
    /// One hunk of a unified diff.
    Hunk(Hunk),
    /// Replace the text between two positions.
    Range(Range),
    /// Replace these lines, counted from 0, with exactly these bytes. For what a tool did to this very file.
    Rewrite {
        lines: std::ops::Range<usize>,
        new: Vec<u8>,
    },
    /// Like [`Self::Create`], for content that need not be text.
    CreateBytes {
        content: Vec<u8>,
        executable: bool,
    },
    /// Create a file with exactly this content.
    Create {
        content: String,
        executable: bool,
    },
    /// Delete the file, provided it still holds `content` when that is given.
    Delete {
        content: Option<String>,
    },
    /// Move the file. Other edits name it by its old path.
    Rename {
        to: String,
    },
    SetExecutable(bool),
}

impl Op {
    /// Whether this says only where to edit, so that nothing shows when the file has changed.
    pub fn is_positional(&self) -> bool {
        match self {
            Self::Lines { .. } | Self::Range(_) => true,
            Self::Hunk(hunk) => hunk.lines.iter().all(|line| matches!(line, HunkLine::Add(_))),
            _ => false,
        }
    }

    pub fn is_on_whole_file(&self) -> bool {
        matches!(
            self,
            Self::Create { .. }
                | Self::CreateBytes { .. }
                | Self::Delete { .. }
                | Self::Rename { .. }
                | Self::SetExecutable(_)
        )
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Hunk {
    /// The line that the old side starts on, if known. When the old side is
    /// empty, the line that the new text goes in front of.
    pub start: Option<usize>,
    pub lines: Vec<HunkLine>,
}

/// The text ends in `\n`, unless the diff marks it as having no final newline.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub enum HunkLine {
    Keep(String),
    Remove(String),
    Add(String),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Range {
    pub start: Position,
    /// Exclusive.
    pub end: Position,
    pub counting: Counting,
    pub new: String,
    /// Orders insertions at one place, lowest first. Equal text of another rank is another edit.
    pub rank: i32,
    pub linted: Option<Linted>,
}

impl Range {
    pub fn new(start: Position, end: Position, counting: Counting, new: String) -> Self {
        Self { start, end, counting, new, rank: 0, linted: None }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Position {
    /// In front of a byte order mark.
    Start,
    /// Both count from 1.
    At { line: usize, column: usize },
    /// In front of the line's ending.
    LineEnd(usize),
    /// Counts from 0.
    Offset(usize),
}

/// How a tool counts positions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Counting {
    pub unit: Unit,
    /// Whether a byte order mark takes up room.
    pub counts_bom: bool,
    /// Whether a carriage return on its own ends a line.
    pub lone_cr: bool,
    /// Whether a column may go past its line's ending.
    pub counts_ending: bool,
}

impl Counting {
    pub const fn with_bom(unit: Unit) -> Self {
        Self { unit, counts_bom: true, lone_cr: false, counts_ending: false }
    }

    pub const fn after_bom(unit: Unit) -> Self {
        Self { counts_bom: false, ..Self::with_bom(unit) }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub enum Unit {
    CodePoint,
    /// Code points, with a tab stop after every eight.
    TabStops,
    Utf16,
    /// Bytes of UTF-8. An offset in these has no meaning in a UTF-16 file.
    Utf8,
    /// Bytes of the file as it is checked out.
    Byte,
    /// Bytes, code points or UTF-16 units: the edit has a place only if they agree.
    Unknown,
}

/// What a report shows of the text that its tool read.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub enum Linted {
    /// The whole file; see [`Linted::file`].
    File(String),
    /// The text on either side of the range's start. A newline also matches an end of the file.
    Around { before: String, after: String },
    /// Text that is somewhere on these lines.
    OnLines { lines: LineSpan, text: String },
}

impl Linted {
    /// Keeps a digest of the text, less its byte order mark.
    pub fn file(text: &str) -> Self {
        Self::File(digest([text.strip_prefix('\u{feff}').unwrap_or(text)]))
    }

    /// Whole `lines`, in which the range starts at byte `start`.
    pub fn lines(lines: &str, start: usize) -> Option<Self> {
        let (before, after) = lines.split_at_checked(start)?;
        let before = format!("\n{}", before.trim_start_matches('\u{feff}'));
        Some(Self::Around { before, after: format!("{after}\n") })
    }
}
