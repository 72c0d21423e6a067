//! Line differences between two versions of a file.

use std::ops::Range;

use similar::{Algorithm, DiffOp, TextDiff};

use super::Splice;
use super::text::lines;

/// The runs of lines that differ, as indices into `old` and into `new`.
pub fn changed_lines(old: &[&[u8]], new: &[&[u8]]) -> Vec<(Range<usize>, Range<usize>)> {
    let operations = similar::capture_diff_slices(Algorithm::Patience, old, new);
    let mut runs: Vec<(Range<usize>, Range<usize>)> = Vec::new();
    // Positions are summed from the operations' lengths, so that an insertion or a deletion has a place on both sides.
    let mut at_old = 0;
    let mut at_new = 0;
    for operation in operations {
        let old_end = at_old + operation.old_range().len();
        let new_end = at_new + operation.new_range().len();
        match runs.last_mut() {
            _ if matches!(operation, DiffOp::Equal { .. }) => {}
            Some((old, new)) if old.end == at_old => {
                old.end = old_end;
                new.end = new_end;
            }
            _ => runs.push((at_old..old_end, at_new..new_end)),
        }
        at_old = old_end;
        at_new = new_end;
    }
    runs
}

/// The splices of whole lines that turn `old` into `new`.
pub fn splices_between(old: &[u8], new: &[u8]) -> Vec<Splice> {
    let (old, new): (Vec<&[u8]>, Vec<&[u8]>) = (lines(old).collect(), lines(new).collect());
    let ends = old.iter().scan(0, |end, line| {
        *end += line.len();
        Some(*end)
    });
    let starts: Vec<usize> = std::iter::once(0).chain(ends).collect();
    let runs = changed_lines(&old, &new).into_iter();
    runs.map(|(removed, added)| Splice::new(starts[removed.start]..starts[removed.end], new[added].concat())).collect()
}

/// A unified diff for people to read.
pub fn unified(old_name: &str, old: &[u8], new_name: &str, new: &[u8]) -> String {
    let (old, new) = (String::from_utf8_lossy(old), String::from_utf8_lossy(new));
    format!("--- {old_name}\n+++ {new_name}\n{}", TextDiff::from_lines(old.as_ref(), new.as_ref()).unified_diff())
}
