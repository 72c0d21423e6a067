//! Turns the file that a fixer has written into a change.
//!
//! The fixer saw the file with earlier changes in it, but all changes count in the original bytes. So its work is
//! restated against those. Where it rewrote what an earlier change wrote, it replaces that change's atoms.

use std::ops::Range;

use super::splice::apply;
use super::{Atom, Composition, Splice, splices_between};
use crate::model::RepoPath;

#[derive(Debug, Clone, Copy)]
pub struct Version<'a> {
    pub content: &'a [u8],
    pub executable: bool,
}

/// The atoms to add to `composition`, and those to take out of it, so that `path` becomes `wanted`.
pub fn amend(
    composition: &Composition<'_>,
    path: &RepoPath,
    original: Option<Version<'_>>,
    wanted: Option<Version<'_>>,
) -> (Vec<Atom>, Vec<Atom>) {
    let (splices, others) = composition.atoms_in(path);
    let all = || splices.iter().map(|&splice| Atom::Splice(splice.clone())).chain(others.iter().copied().cloned());
    let (original, wanted) = match (original, wanted) {
        (Some(original), Some(wanted)) => (original, wanted),
        (Some(_), None) => return (vec![Atom::Delete], all().collect()),
        (None, None) => return (Vec::new(), all().collect()),
        (None, Some(Version { content, executable })) => {
            return (vec![Atom::Create { content: content.to_vec(), executable }], all().collect());
        }
    };
    let (added, replaced) = rebase(original.content, &splices, wanted.content);
    let mut added: Vec<Atom> = added.into_iter().map(Atom::Splice).collect();
    let mut replaced: Vec<Atom> = replaced.into_iter().cloned().map(Atom::Splice).collect();
    // The only whole-file atom that may remain is the change of mode that is wanted.
    let mode = (wanted.executable != original.executable).then_some(Atom::Executable(wanted.executable));
    replaced.extend(others.iter().copied().filter(|&atom| Some(atom) != mode.as_ref()).cloned());
    if let Some(mode) = mode
        && !others.contains(&&mode)
    {
        added.push(mode);
    }
    (added, replaced)
}

/// A stretch of the current text that is rewritten.
struct Region {
    bytes: Range<usize>,
    /// The earlier splices inside it, as indices.
    earlier: Range<usize>,
    /// The new splices inside it, which count in the current text.
    later: Vec<Splice>,
}

/// How many bytes some splices add and remove in all.
#[derive(Clone, Copy, Default)]
struct Shift {
    added: usize,
    removed: usize,
}

/// The splices of `original` that, with the rest of `earlier`, give `wanted`; and those of `earlier` that they replace.
fn rebase<'a>(original: &[u8], earlier: &[&'a Splice], wanted: &[u8]) -> (Vec<Splice>, Vec<&'a Splice>) {
    let current = apply(original, earlier.iter().copied());
    // For each earlier splice, where its text is in `current`, and the shift by the splices ahead of it. A last
    // shift is that by all of them.
    let mut spans = Vec::new();
    let mut shift = Shift::default();
    let mut shifts = vec![shift];
    for splice in earlier {
        let start = splice.start + shift.added - shift.removed;
        spans.push(start..start + splice.text.len());
        shift.added += splice.text.len();
        shift.removed += splice.range().len();
        shifts.push(shift);
    }
    let mut regions = Vec::<Region>::new();
    for later in splices_between(&current, wanted) {
        // The indices of the earlier splices that overlap or touch these bytes.
        let touching = |bytes: &Range<usize>| {
            spans.partition_point(|span| span.end < bytes.start)..spans.partition_point(|span| span.start <= bytes.end)
        };
        // Two replacements that only touch are independent. If either is an insertion or a deletion, their order in
        // the original would be ambiguous, so they must become one.
        let is_independent = |at: usize| {
            let (span, own) = (&spans[at], later.range());
            !(span.is_empty() || own.is_empty() || earlier[at].range().is_empty())
                && (span.end == own.start || span.start == own.end)
        };
        let before = spans.partition_point(|span| span.end <= later.start);
        let mut region = Region { bytes: later.range(), earlier: before..before, later: Vec::new() };
        if !touching(&region.bytes).all(is_independent) {
            // Grows the region until it holds every earlier splice that it touches.
            while region.earlier != touching(&region.bytes) {
                region.earlier = touching(&region.bytes);
                let (first, last) = (&spans[region.earlier.start], &spans[region.earlier.end - 1]);
                region.bytes = region.bytes.start.min(first.start)..region.bytes.end.max(last.end);
            }
        }
        region.later.push(later);
        // Joins it with the regions ahead of it that it now reaches.
        while let Some(mut last) = regions.pop_if(|last| last.bytes.end >= region.bytes.start) {
            last.later.append(&mut region.later);
            let join = |a: Range<usize>, b: Range<usize>| a.start.min(b.start)..a.end.max(b.end);
            region =
                Region { bytes: join(last.bytes, region.bytes), earlier: join(last.earlier, region.earlier), ..last };
        }
        regions.push(region);
    }
    let in_original = |at: usize, shift: Shift| at + shift.removed - shift.added;
    let replaced = regions.iter().flat_map(|region| earlier[region.earlier.clone()].iter().copied()).collect();
    let added = regions.into_iter().map(|Region { bytes, earlier, later }| {
        let text = apply(&current[..bytes.end], &later).split_off(bytes.start);
        Splice::new(in_original(bytes.start, shifts[earlier.start])..in_original(bytes.end, shifts[earlier.end]), text)
    });
    (added.collect(), replaced)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::edit::Change;

    fn text() -> impl Strategy<Value = Vec<u8>> {
        prop::collection::vec(prop::sample::select(b"ab\n\n".to_vec()), 0..14)
    }

    /// The change that gives `wanted` after `changes`.
    fn next(changes: &[Change], original: &[u8], wanted: &[u8]) -> Change {
        let (path, mut composition) = (RepoPath::new("f").unwrap(), Composition::default());
        changes.iter().enumerate().for_each(|(owner, change)| composition.add(owner, change));
        let version = |content| Some(Version { content, executable: false });
        let (added, replaced) = amend(&composition, &path, version(original), version(wanted));
        let on_path = |atoms: Vec<Atom>| atoms.into_iter().map(|atom| (path.clone(), atom)).collect();
        let change = Change::new(on_path(added)).unwrap().replacing(on_path(replaced));
        assert!(composition.takes(&change));
        let before = composition.render(&path, Some(original));
        composition.add(changes.len(), &change);
        assert_eq!(composition.render(&path, Some(original)).unwrap().content, wanted);
        composition.retract(changes.len(), &change);
        assert_eq!(composition.render(&path, Some(original)), before);
        change
    }

    proptest! {
        #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

        #[test]
        fn each_version_comes_back(original in text(), cut in (0..15usize, 0..3usize, text()), versions in prop::collection::vec(text(), 1..5)) {
            let start = cut.0.min(original.len());
            let exact = Splice::new(start..original.len().min(start + cut.1), cut.2);
            let mut changes = vec![Change::new(vec![(RepoPath::new("f").unwrap(), Atom::Splice(exact))]).unwrap()];
            for wanted in versions {
                changes.push(next(&changes, &original, &wanted));
            }
        }
    }

    #[test]
    fn a_neighbouring_line_does_not_build_on_the_first() {
        let first = next(&[], b"a\nb\n", b"A\nb\n");
        assert!(!next(std::slice::from_ref(&first), b"a\nb\n", b"A\nB\n").builds_on_others());
        assert!(next(&[first], b"a\nb\n", b"AA\nb\n").builds_on_others());
    }
}
