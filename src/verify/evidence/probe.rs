//! Probes: calls that are put into a source file, each of which leaves a mark when it is reached.

use std::cmp::Reverse;
use std::ops::Range;

/// Stands for the call in a probe's texts.
pub const CALL: &str = "\0";

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Probe {
    /// The code that `open` and `close` go around.
    range: Range<usize>,
    open: String,
    close: String,
}

impl Probe {
    /// Goes in front of whatever else starts at `offset`.
    pub fn at(offset: usize, text: String) -> Self {
        Self { range: offset..usize::MAX, open: text, close: String::new() }
    }

    pub fn after(range: Range<usize>, text: String) -> Self {
        Self { range, open: String::new(), close: text }
    }

    pub fn around(range: Range<usize>, open: String, close: &str) -> Self {
        Self { range, open, close: close.to_owned() }
    }

    pub fn start(&self) -> usize {
        self.range.start
    }
}

/// `text` with each probe, whose call `call` gives by the probe's index. Probes that share a place are nested as
/// their ranges are, and otherwise keep their order.
pub fn insert(text: &[u8], probes: &[Probe], call: impl Fn(usize) -> String) -> Vec<u8> {
    let mut pieces = Vec::new();
    for (index, Probe { range, open, close }) in probes.iter().enumerate() {
        pieces.push((range.start, true, Reverse(range.end), index, open));
        pieces.push((range.end, false, Reverse(range.start), index, close));
    }
    pieces.retain(|(.., piece)| !piece.is_empty());
    pieces.sort();
    let mut probed = Vec::new();
    let mut copied = 0;
    for (offset, _, _, index, piece) in pieces {
        probed.extend_from_slice(&text[copied..offset]);
        probed.extend_from_slice(piece.replace(CALL, &call(index)).as_bytes());
        copied = offset;
    }
    probed.extend_from_slice(&text[copied..]);
    probed
}
