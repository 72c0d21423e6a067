//! A file's bytes, with its lines and line endings indexed.

use std::ops::Range;

use memchr::memmem;

use super::Encoding;
use crate::model::LineSpan;
use crate::model::text::to_lf;

pub const BOM: &[u8] = b"\xef\xbb\xbf";

#[derive(Debug, Clone)]
pub struct Text {
    bytes: Vec<u8>,
    /// Where each line starts. The first starts after a byte order mark; a final
    /// newline starts none.
    line_starts: Vec<usize>,
    /// The bytes with every CRLF as LF, when there is one.
    with_lf: Option<Vec<u8>>,
    /// The offsets in `with_lf` of the newlines that were CRLF.
    crlfs: Vec<usize>,
    lone_cr: bool,
    encoding: Encoding,
}

impl Text {
    /// Takes a file as it is checked out, and decodes it if it is UTF-16.
    pub fn new(content: Vec<u8>) -> Self {
        let (encoding, bytes) = Encoding::decode(content);
        let first = if bytes.starts_with(BOM) { BOM.len() } else { 0 };
        let after_newlines = memchr::memchr_iter(b'\n', &bytes).map(|at| at + 1);
        let line_starts = std::iter::once(first).chain(after_newlines).filter(|&at| at < bytes.len()).collect();
        let crlfs: Vec<usize> = memmem::find_iter(&bytes, b"\r\n").enumerate().map(|(n, at)| at - n).collect();
        let with_lf = (!crlfs.is_empty()).then(|| to_lf(&bytes));
        let lone_cr = memchr::memchr_iter(b'\r', &bytes).count() > crlfs.len();
        Self { bytes, line_starts, with_lf, crlfs, lone_cr, encoding }
    }

    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn line_count(&self) -> usize {
        self.line_starts.len()
    }

    /// Where `line` starts; the end of the file for any line past the last.
    pub fn line_start(&self, line: usize) -> usize {
        self.line_starts.get(line.saturating_sub(1)).copied().unwrap_or(self.bytes.len())
    }

    /// The bytes of whole lines with their endings, if the file has them all.
    pub fn range_of(&self, lines: LineSpan) -> Option<Range<usize>> {
        (lines.first >= 1 && lines.first <= lines.last && lines.last <= self.line_count())
            .then(|| self.line_start(lines.first)..self.line_start(lines.last + 1))
    }

    /// A line without its ending; empty past the last one.
    pub fn line(&self, line: usize) -> &[u8] {
        without_ending(&self.bytes[self.line_start(line)..self.line_start(line.saturating_add(1))])
    }

    /// The line that holds `offset`. The end of a terminated file is on the line after its last.
    pub fn line_at(&self, offset: usize) -> usize {
        let past_end = offset >= self.bytes.len() && self.bytes.ends_with(b"\n");
        self.line_starts.partition_point(|&start| start <= offset).max(1) + usize::from(past_end)
    }

    pub fn lines_of(&self, range: &Range<usize>) -> LineSpan {
        LineSpan { first: self.line_at(range.start), last: self.line_at(range.end.saturating_sub(1).max(range.start)) }
    }

    /// Every place that holds `needle`, overlapping ones too, whichever line ending either has.
    pub fn find(&self, needle: &[u8]) -> Vec<Range<usize>> {
        let needle = to_lf(needle);
        if needle.is_empty() {
            return Vec::new();
        }
        let haystack = self.with_lf.as_deref().unwrap_or(&self.bytes);
        // Each CRLF ahead of an offset in `haystack` is one more byte in the file.
        let in_file = |at: usize| at + self.crlfs.partition_point(|&crlf| crlf < at);
        let finder = memmem::Finder::new(&needle);
        let mut found = Vec::new();
        let mut from = 0;
        while let Some(at) = haystack.get(from..).and_then(|rest| finder.find(rest)) {
            found.push(in_file(from + at)..in_file(from + at + needle.len()));
            from += at + 1;
        }
        found
    }

    /// `new` with the line ending that the file uses at `offset`.
    pub fn in_local_endings(&self, new: &[u8], offset: usize) -> Vec<u8> {
        let (before, after) = self.bytes.split_at(offset);
        let newline = memchr::memchr(b'\n', after).map(|at| offset + at).or_else(|| memchr::memrchr(b'\n', before));
        match newline {
            None => new.to_vec(),
            Some(at) if self.bytes[..at].ends_with(b"\r") => to_crlf(new),
            Some(_) => to_lf(new),
        }
    }

    pub fn has_lone_cr(&self) -> bool {
        self.lone_cr
    }

    pub fn has_mixed_endings(&self) -> bool {
        let newlines =
            self.line_starts.len() - usize::from(!self.bytes.ends_with(b"\n") && !self.line_starts.is_empty());
        !self.crlfs.is_empty() && self.crlfs.len() != newlines
    }

    /// Whether `range` neither starts nor ends inside a word.
    pub fn is_whole_token(&self, range: &Range<usize>) -> bool {
        let splits_word = |at: usize| {
            let left = &self.bytes[at.saturating_sub(4)..at];
            let right = &self.bytes[at..self.bytes.len().min(at + 4)];
            let is_word = |c: Option<char>| c.is_some_and(|c| c.is_alphanumeric() || c == '_');
            is_word(String::from_utf8_lossy(left).chars().next_back())
                && is_word(String::from_utf8_lossy(right).chars().next())
        };
        !splits_word(range.start) && !splits_word(range.end)
    }

    /// `range`, grown to the lines that it touches.
    pub fn whole_lines(&self, range: &Range<usize>) -> Range<usize> {
        let lines = self.lines_of(range);
        self.line_start(lines.first).min(range.start)..self.line_start(lines.last + 1).max(range.end)
    }
}

pub fn without_ending(line: &[u8]) -> &[u8] {
    line.strip_suffix(b"\r\n").or_else(|| line.strip_suffix(b"\n")).unwrap_or(line)
}

pub fn lines(bytes: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    bytes.split_inclusive(|&b| b == b'\n')
}

pub(super) fn to_crlf(bytes: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(bytes.len() + 16);
    for line in lines(bytes) {
        out.extend_from_slice(without_ending(line));
        if line.ends_with(b"\n") {
            out.extend_from_slice(b"\r\n");
        }
    }
    out
}
