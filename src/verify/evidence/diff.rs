//! Differences between two versions of a file, as byte ranges.

use std::ops::Range;

use super::languages::line_at;
use crate::edit::changed_lines;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

impl Hunk {
    /// Without the bytes at either end that are the same on both sides.
    pub fn trimmed(&self, old: &[u8], new: &[u8]) -> Self {
        let (old, new) = (&old[self.old.clone()], &new[self.new.clone()]);
        let head = common_length(old, new, <[u8]>::chunks, |bytes| bytes.iter());
        let tail = common_length(&old[head..], &new[head..], <[u8]>::rchunks, |bytes| bytes.iter().rev());
        Self { old: self.old.start + head..self.old.end - tail, new: self.new.start + head..self.new.end - tail }
    }

    /// Where a range of the old version is once this hunk is made. It grows to hold the hunk if they overlap.
    fn carry(&self, range: Range<usize>) -> Range<usize> {
        let shifted = |offset: usize| offset - self.old.end + self.old.start + self.new.len();
        if range.end <= self.old.start {
            range
        } else if range.start >= self.old.end {
            shifted(range.start)..shifted(range.end)
        } else {
            range.start.min(self.old.start)..shifted(range.end.max(self.old.end))
        }
    }
}

/// How many bytes are the same at one end. Whole blocks are compared first, since this runs once for each fix.
fn common_length<'a, Blocks: Iterator<Item = &'a [u8]>, Bytes: Iterator<Item = &'a u8>>(
    old: &'a [u8],
    new: &'a [u8],
    blocks: impl Fn(&'a [u8], usize) -> Blocks,
    bytes: impl Fn(&'a [u8]) -> Bytes,
) -> usize {
    let mut length = 0;
    for (old, new) in blocks(old, 512).zip(blocks(new, 512)) {
        if old != new {
            return length + bytes(old).zip(bytes(new)).take_while(|(old, new)| old == new).count();
        }
        length += old.len();
    }
    length
}

/// The runs of whole lines that differ, in order.
pub fn hunks(old: &[u8], new: &[u8]) -> Vec<Hunk> {
    let differing = Hunk { old: 0..old.len(), new: 0..new.len() }.trimmed(old, new);
    let start = line_at(old, differing.old.start).start;
    // The common end may begin inside a line, and the common start may have taken its line break.
    let tail = old.len() - (line_at(old, differing.old.end).end + 1).min(old.len());
    let is_break = |byte: &u8| *byte == b'\n';
    let old_lines: Vec<&[u8]> = old[start..old.len() - tail].split_inclusive(is_break).collect();
    let new_lines: Vec<&[u8]> = new[start..new.len() - tail].split_inclusive(is_break).collect();
    let (old_starts, new_starts) = (line_starts(start, &old_lines), line_starts(start, &new_lines));
    let runs = changed_lines(&old_lines, &new_lines).into_iter();
    runs.map(|(old, new)| Hunk {
        old: old_starts[old.start]..old_starts[old.end],
        new: new_starts[new.start]..new_starts[new.end],
    })
    .collect()
}

/// With one more for the end of the last line.
fn line_starts(first: usize, lines: &[&[u8]]) -> Vec<usize> {
    let mut starts = vec![first];
    for line in lines {
        starts.push(starts[starts.len() - 1] + line.len());
    }
    starts
}

/// Where a range of the old version is in the new.
pub fn carry(hunks: &[Hunk], range: Range<usize>) -> Range<usize> {
    // From the last to the first, so that each hunk's old offsets still hold.
    hunks.iter().rev().fold(range, |range, hunk| hunk.carry(range))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn hunks_rebuild_the_new_version_and_ranges_keep_their_text(old in "[ab\n]{0,20}", new in "[ab\n]{0,20}") {
            let (old, new) = (old.as_bytes(), new.as_bytes());
            let hunks: Vec<Hunk> = hunks(old, new).iter().map(|hunk| hunk.trimmed(old, new)).collect();
            let mut rebuilt = old.to_vec();
            for hunk in hunks.iter().rev() {
                rebuilt.splice(hunk.old.clone(), new[hunk.new.clone()].iter().copied());
            }
            prop_assert_eq!(rebuilt, new);
            for at in (0..old.len()).filter(|at| !hunks.iter().any(|hunk| hunk.old.contains(at))) {
                prop_assert_eq!(&new[carry(&hunks, at..at + 1)], &old[at..=at]);
            }
        }
    }
}
