//! The smallest edit: some bytes of a file replaced by others.

use std::ops::Range;

/// Replaces `start..end` of the original bytes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Splice {
    pub start: usize,
    pub end: usize,
    pub text: Vec<u8>,
    /// Of insertions at one place, the lowest comes first.
    pub rank: i32,
}

impl Splice {
    pub fn new(range: Range<usize>, text: Vec<u8>) -> Self {
        Self { start: range.start, end: range.end, text, rank: 0 }
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.end
    }

    /// Touching is not overlapping; an insertion overlaps only a range that it is strictly inside.
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        self.start < other.end && other.start < self.end
    }

    /// The key by which splices are sorted.
    pub(super) fn order(&self) -> (usize, usize, i32) {
        (self.start, self.end, self.rank)
    }
}

/// Applies splices that are sorted and do not overlap.
pub fn apply<'a>(original: &[u8], splices: impl IntoIterator<Item = &'a Splice>) -> Vec<u8> {
    let (mut out, mut from) = (Vec::with_capacity(original.len()), 0);
    for splice in splices {
        out.extend_from_slice(&original[from..splice.start]);
        out.extend_from_slice(&splice.text);
        from = splice.end;
    }
    out.extend_from_slice(&original[from..]);
    out
}
