//! Combines the changes of many findings by their position in the original bytes.
//!
//! Unlike a merge of lines, this lets edits to neighbouring lines, or to one
//! line, all apply. Only a true overlap is a conflict.

use std::collections::BTreeMap;

use super::splice::{Splice, apply};
use super::text::Text;
use crate::model::RepoPath;

/// One thing done to one path.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Atom {
    Splice(Splice),
    Create {
        content: Vec<u8>,
        executable: bool,
    },
    Delete,
    MoveTo(RepoPath),
    /// Reserves the path that a [`Atom::MoveTo`] leads to.
    MovedFrom(RepoPath),
    Executable(bool),
}

/// All that one finding does. Its atoms do not conflict with each other.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Change {
    atoms: Vec<(RepoPath, Atom)>,
    /// The atoms of earlier changes that this one was made on top of, and takes the place of.
    replaces: Vec<(RepoPath, Atom)>,
}

impl Change {
    /// Fails with the path on which the atoms contradict each other.
    pub fn new(mut atoms: Vec<(RepoPath, Atom)>) -> Result<Self, RepoPath> {
        let place = |atom: &Atom| match atom {
            Atom::Splice(splice) => Some(splice.order()),
            _ => None,
        };
        atoms.sort_by(|(a, x), (b, y)| (a, place(x)).cmp(&(b, place(y))));
        // Insertions at one place are joined. Otherwise the second of two equal ones, such as `)` and `)`, would be
        // dropped as a duplicate.
        atoms.dedup_by(|(path, next), (kept_path, kept)| match (next, kept) {
            (Atom::Splice(next), Atom::Splice(kept))
                if path == kept_path && next.start == next.end && next.order() == kept.order() =>
            {
                kept.text.append(&mut next.text);
                true
            }
            (next, kept) => path == kept_path && next == kept,
        });
        let mut alone = Composition::default();
        for (path, atom) in &atoms {
            if alone.rival_of(path, atom).is_some() {
                return Err(path.clone());
            }
            alone.insert(0, path, atom);
        }
        Ok(Self { atoms, replaces: Vec::new() })
    }

    pub fn replacing(self, replaces: Vec<(RepoPath, Atom)>) -> Self {
        Self { replaces, ..self }
    }

    pub fn builds_on_others(&self) -> bool {
        !self.replaces.is_empty()
    }

    pub fn atoms(&self) -> &[(RepoPath, Atom)] {
        &self.atoms
    }

    /// About the number of bytes that its splices take in memory.
    pub fn size(&self) -> usize {
        let size = |(path, atom): &(RepoPath, Atom)| match atom {
            Atom::Splice(splice) => size_of::<(RepoPath, Atom)>() + path.as_bytes().len() + splice.text.len(),
            _ => 0,
        };
        self.atoms.iter().map(size).sum()
    }

    /// The range of its first splice.
    pub fn start(&self) -> Option<(usize, usize)> {
        self.atoms.iter().find_map(|(_, atom)| match atom {
            Atom::Splice(splice) => Some((splice.start, splice.end)),
            _ => None,
        })
    }

    /// The original paths whose content, place or mode this changes, each once.
    pub fn paths(&self) -> Vec<&RepoPath> {
        let changed = self.atoms.iter().chain(&self.replaces).filter(|(_, atom)| !matches!(atom, Atom::MovedFrom(_)));
        let mut paths: Vec<&RepoPath> = changed.map(|(path, _)| path).collect();
        paths.sort();
        paths.dedup();
        paths
    }
}

/// The changes made so far.
///
/// An owner is the caller's number for a change. Two findings may bring the same atom, which then has the first as
/// its owner.
#[derive(Debug, Default, Clone)]
pub struct Composition<'a> {
    files: BTreeMap<&'a RepoPath, FileEdits<'a>>,
    /// The files in which the latest change replaced atoms, as they were before, so that it can be retracted.
    before_latest: Vec<(&'a RepoPath, FileEdits<'a>)>,
}

#[derive(Debug, Default, Clone)]
struct FileEdits<'a> {
    /// Each with its owner, sorted. Insertions at one place keep the order in which they came.
    splices: Vec<(&'a Splice, usize)>,
    /// The atoms that are about the whole file, each with its owner.
    others: Vec<(&'a Atom, usize)>,
}

/// A file with every change so far.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rendered {
    pub path: RepoPath,
    pub content: Vec<u8>,
    /// `None` keeps the original mode.
    pub executable: Option<bool>,
}

impl<'a> Composition<'a> {
    /// The owner of something that `change` cannot be combined with.
    pub fn rival(&self, change: &Change) -> Option<usize> {
        if change.builds_on_others() {
            let mut rest = self.clone();
            rest.withdraw(change);
            return change.atoms.iter().find_map(|(path, atom)| rest.rival_of(path, atom));
        }
        change.atoms.iter().find_map(|(path, atom)| self.rival_of(path, atom))
    }

    /// The owners of what `change` replaces; `None` if some of it is not there.
    pub fn supports(&self, change: &Change) -> Option<Vec<usize>> {
        change.replaces.iter().map(|(path, atom)| self.files.get(path)?.owner_of(atom)).collect()
    }

    /// Whether `change` can be added: what it replaces is there, and nothing conflicts with it.
    pub fn takes(&self, change: &Change) -> bool {
        self.supports(change).is_some() && self.rival(change).is_none()
    }

    /// Adds a change that it [`Self::takes`]. An atom that is already there is not added again.
    pub fn add(&mut self, owner: usize, change: &'a Change) {
        let replaced = change.replaces.iter().filter_map(|(path, _)| Some((path, self.files.get(path)?.clone())));
        self.before_latest = replaced.collect();
        self.withdraw(change);
        for (path, atom) in &change.atoms {
            self.insert(owner, path, atom);
        }
    }

    /// Takes out the atoms that `change` replaces.
    fn withdraw(&mut self, change: &Change) {
        for (path, atom) in &change.replaces {
            if let Some(file) = self.files.get_mut(path) {
                file.splices.retain(|(other, _)| !matches!(atom, Atom::Splice(splice) if splice == *other));
                file.others.retain(|(other, _)| *other != atom);
            }
        }
    }

    /// Takes back the latest [`Self::add`].
    pub fn retract(&mut self, owner: usize, change: &Change) {
        for (path, _) in &change.atoms {
            if let Some(file) = self.files.get_mut(path) {
                file.splices.retain(|&(_, by)| by != owner);
                file.others.retain(|&(_, by)| by != owner);
            }
        }
        self.files.extend(self.before_latest.drain(..));
    }

    /// If all of `change` is there already, the latest owner that brought part of it.
    pub fn holder(&self, change: &Change) -> Option<usize> {
        if change.builds_on_others() {
            return None;
        }
        let mut latest = 0;
        for (path, atom) in &change.atoms {
            latest = latest.max(self.files.get(path)?.owner_of(atom)?);
        }
        Some(latest)
    }

    /// The paths that anything has been done to.
    pub fn paths(&self) -> impl Iterator<Item = &'a RepoPath> {
        self.files.keys().copied()
    }

    /// The splices in `path`, in order, and its other atoms.
    pub fn atoms_in(&self, path: &RepoPath) -> (Vec<&'a Splice>, Vec<&'a Atom>) {
        let Some(file) = self.files.get(path) else { return Default::default() };
        (file.splices.iter().map(|&(splice, _)| splice).collect(), file.others.iter().map(|&(atom, _)| atom).collect())
    }

    /// Where `line` of the file that was at `path` is now.
    pub fn line_now(&self, path: &RepoPath, original: &Text, line: usize) -> usize {
        let line_breaks = |bytes: &[u8]| memchr::memchr_iter(b'\n', bytes).count();
        let start = original.line_start(line);
        let (splices, _) = self.atoms_in(path);
        let mut now = line;
        for splice in splices.into_iter().take_while(|splice| splice.end <= start) {
            let removed = line_breaks(&original.bytes()[splice.range()]);
            now = (now + line_breaks(&splice.text)).saturating_sub(removed).max(1);
        }
        now
    }

    /// The splices that some owners brought to `path`, placed in the file as it was without them.
    pub fn brought_by(&self, is_owner: impl Fn(usize) -> bool, path: &RepoPath) -> Vec<Splice> {
        let mut own = Vec::new();
        // The bytes that other owners have added and removed so far in the file.
        let mut added = 0;
        let mut removed = 0;
        for &(splice, by) in self.files.get(path).into_iter().flat_map(|file| &file.splices) {
            if is_owner(by) {
                own.push(Splice::new(
                    splice.start + added - removed..splice.end + added - removed,
                    splice.text.clone(),
                ));
            } else {
                added += splice.text.len();
                removed += splice.end - splice.start;
            }
        }
        own
    }

    /// What has become of the file that was at `path`; `None` if there is none now.
    pub fn render(&self, path: &RepoPath, original: Option<&[u8]>) -> Option<Rendered> {
        let file = self.files.get(path);
        let splices = file.into_iter().flat_map(|file| &file.splices).map(|&(splice, _)| splice);
        let mut content = original.map(|original| apply(original, splices));
        let mut path = path;
        let mut mode = None;
        for (atom, _) in file.into_iter().flat_map(|file| &file.others) {
            match atom {
                Atom::Create { content: new, executable } => {
                    content = Some(new.clone());
                    mode = Some(*executable);
                }
                Atom::Delete => return None,
                Atom::MoveTo(target) => path = target,
                Atom::Executable(executable) => mode = Some(*executable),
                Atom::Splice(_) | Atom::MovedFrom(_) => {}
            }
        }
        Some(Rendered { path: path.clone(), content: content?, executable: mode })
    }

    fn insert(&mut self, owner: usize, path: &'a RepoPath, atom: &'a Atom) {
        let file = self.files.entry(path).or_default();
        match atom {
            _ if file.owner_of(atom).is_some() => {}
            Atom::Splice(splice) => {
                let at = file.splices.partition_point(|(other, _)| other.order() <= splice.order());
                file.splices.insert(at, (splice, owner));
            }
            _ => file.others.push((atom, owner)),
        }
    }

    fn rival_of(&self, path: &RepoPath, atom: &Atom) -> Option<usize> {
        let on_path = self.files.get(path).and_then(|file| file.rival_of(atom));
        if on_path.is_some() || !matches!(atom, Atom::Create { .. } | Atom::MovedFrom(_)) {
            return on_path;
        }
        // One change cannot create `a` as a file while another creates `a/b`.
        let above = path.ancestors().find_map(|dir| self.files.get(&dir)?.any_owner());
        let following = self
            .files
            .range::<RepoPath, _>(path..)
            .take_while(|(other, _)| other.as_bytes().starts_with(path.as_bytes()));
        let mut below = following.filter(|(other, _)| other.as_bytes().get(path.as_bytes().len()) == Some(&b'/'));
        above.or_else(|| below.find_map(|(_, file)| file.any_owner()))
    }
}

impl FileEdits<'_> {
    fn any_owner(&self) -> Option<usize> {
        self.others.first().map(|&(_, by)| by).or(self.splices.first().map(|&(_, by)| by))
    }

    /// The splices that overlap or touch `splice`.
    fn around(&self, splice: &Splice) -> impl Iterator<Item = &(&Splice, usize)> {
        let first = self.splices.partition_point(|(other, _)| other.end < splice.start);
        self.splices[first..].iter().take_while(|(other, _)| other.start <= splice.end)
    }

    fn owner_of(&self, atom: &Atom) -> Option<usize> {
        match atom {
            Atom::Splice(splice) => self.around(splice).find(|(other, _)| *other == splice).map(|&(_, by)| by),
            _ => self.others.iter().find(|(other, _)| *other == atom).map(|&(_, by)| by),
        }
    }

    /// The owner of an atom that `atom` conflicts with. An equal atom is no conflict.
    fn rival_of(&self, atom: &Atom) -> Option<usize> {
        let is_exclusive = |atom: &Atom| matches!(atom, Atom::Create { .. } | Atom::Delete | Atom::MovedFrom(_));
        if self.owner_of(atom).is_some() {
            return None;
        }
        if is_exclusive(atom) {
            return self.any_owner();
        }
        let same_kind = |other: &Atom| std::mem::discriminant(other) == std::mem::discriminant(atom);
        let whole_file = self.others.iter().find(|(other, _)| is_exclusive(other) || same_kind(other));
        whole_file.map(|&(_, by)| by).or_else(|| match atom {
            Atom::Splice(splice) => self.around(splice).find(|(other, _)| other.overlaps(splice)).map(|&(_, by)| by),
            _ => None,
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn path(text: &str) -> RepoPath {
        RepoPath::new(text).unwrap()
    }

    fn one(at: &str, atom: Atom) -> Change {
        Change::new(vec![(path(at), atom)]).unwrap()
    }

    #[test]
    fn whole_file_operations_conflict_where_they_must() {
        let edit = || Atom::Splice(Splice::new(0..1, b"x".to_vec()));
        let create = |content: &str| Atom::Create { content: content.into(), executable: false };
        for (first, second, conflict) in [
            (one("a", Atom::Delete), one("a", edit()), true),
            (one("a", edit()), one("a", Atom::Delete), true),
            (one("a", Atom::Delete), one("a", Atom::Delete), false),
            (one("a", Atom::MoveTo(path("b"))), one("a", edit()), false),
            (one("a", Atom::MoveTo(path("b"))), one("a", Atom::MoveTo(path("c"))), true),
            (one("b", Atom::MovedFrom(path("a"))), one("b", create("x")), true),
            (one("a", create("x")), one("a", create("y")), true),
            (one("a", create("x")), one("a/b", create("x")), true),
            (one("a/b", create("x")), one("a", create("x")), true),
            (one("a.b", create("x")), one("a", create("x")), false),
        ] {
            let mut composition = Composition::default();
            composition.add(7, &first);
            assert_eq!(composition.rival(&second), conflict.then_some(7), "{first:?} {second:?}");
        }
    }

    proptest! {
        #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        /// The reference walks the original byte by byte, and compares every pair of edits.
        #[test]
        fn equals_a_simple_reference(findings in prop::collection::vec(prop::collection::vec((0..12usize, 0..4usize, "[xy]{0,2}"), 1..3), 0..8)) {
            let (file, original) = (path("f"), b"0123456789abcdef");
            let changes: Vec<Change> = findings.iter().filter_map(|edits| {
                let atom = |(at, len, text): &(usize, usize, String)| (file.clone(), Atom::Splice(Splice::new(*at..at + len, text.clone().into())));
                Change::new(edits.iter().map(atom).collect()).ok()
            }).collect();

            let (mut composition, mut kept) = (Composition::default(), Vec::<Splice>::new());
            for (owner, change) in changes.iter().enumerate() {
                let fresh: Vec<Splice> = change.atoms().iter().filter_map(|(_, atom)| match atom {
                    Atom::Splice(splice) if !kept.contains(splice) => Some(splice.clone()),
                    _ => None,
                }).collect();
                let inside = |a: &Splice, b: &Splice| a.range().any(|at| b.range().contains(&at)) || (b.start < a.start && a.start < b.end);
                let clash = fresh.iter().any(|a| kept.iter().any(|b| inside(a, b) || inside(b, a)));
                prop_assert_eq!(composition.rival(change).is_some(), clash);
                if !clash {
                    let before = composition.render(&file, Some(original)).unwrap().content;
                    composition.add(owner, change);
                    let after = composition.render(&file, Some(original)).unwrap().content;
                    prop_assert_eq!(apply(&before, &composition.brought_by(|by| by == owner, &file)), after);
                    kept.extend(fresh);
                }
            }

            let mut expected = Vec::new();
            for (at, byte) in original.iter().enumerate() {
                for is_insertion in [true, false] {
                    expected.extend(kept.iter().filter(|s| s.start == at && (s.end == at) == is_insertion).flat_map(|s| s.text.clone()));
                }
                if !kept.iter().any(|s| s.range().contains(&at)) {
                    expected.push(*byte);
                }
            }
            prop_assert_eq!(composition.render(&file, Some(original)).unwrap().content, expected);
        }
    }
}
