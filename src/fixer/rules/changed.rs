//! The files of a change, as the rules see them.

use std::borrow::Cow;
use std::collections::HashMap;

use super::words::texts;
use crate::model::{Finding, RepoPath};

/// One file of a fixer's change. `None` means that the file is not there.
pub struct Changed<'a> {
    pub path: &'a RepoPath,
    pub before: Option<&'a [u8]>,
    pub after: Option<&'a [u8]>,
}

/// Whether one path ends in the other, since either may be absolute, or only a name.
pub fn is_same_file(a: &str, b: &str) -> bool {
    let names = |path| str::rsplit(path, ['/', '\\']).take_while(|name| *name != ".");
    names(a).zip(names(b)).all(|(a, b)| a == b)
}

/// A [`Changed`] file as text. A side that is not there is empty.
pub struct File<'a> {
    pub path: &'a RepoPath,
    pub before: Cow<'a, str>,
    pub after: Cow<'a, str>,
    pub is_new: bool,
    pub is_deleted: bool,
}

impl<'a> File<'a> {
    pub fn new(changed: &Changed<'a>) -> Self {
        let text = |bytes: Option<&'a [u8]>| String::from_utf8_lossy(bytes.unwrap_or_default());
        let is_new = changed.before.is_none();
        let is_deleted = changed.after.is_none();
        Self { path: changed.path, before: text(changed.before), after: text(changed.after), is_new, is_deleted }
    }

    /// Whether the finding is on this file, or names it.
    pub fn is_named_by(&self, finding: &Finding) -> bool {
        finding.file.as_deref().is_some_and(|file| is_same_file(file, &self.path.to_string()))
            || texts(finding).any(|text| text.contains(self.path.name()))
    }
}

/// The items that `after` has more often than `before`.
pub fn added<'a>(before: impl Iterator<Item = &'a str>, after: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut unmatched: HashMap<&str, usize> = HashMap::new();
    for item in before {
        *unmatched.entry(item).or_default() += 1;
    }
    let mut added = Vec::new();
    for item in after {
        match unmatched.get_mut(item) {
            Some(count) if *count > 0 => *count -= 1,
            _ => added.push(item),
        }
    }
    added
}
