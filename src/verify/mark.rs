//! Remembers between runs that a change has passed tiers 1 and 2, as an empty file named after all that it depends on.

use std::fs::{self, File};
use std::path::PathBuf;

use crate::config::Settings;
use crate::model::text::digest;
use crate::repo::{Id, Repo};

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Mark(PathBuf);

impl Mark {
    fn new<'a>(repo: &Repo, parts: impl IntoIterator<Item = &'a [u8]>) -> Self {
        Self(repo.state_dir().join("cache/v1").join(digest(parts)))
    }

    /// The mark that says that the change between two trees has passed tiers 1 and 2.
    pub fn inspected(repo: &Repo, settings: &Settings, before: Id, after: Id) -> Self {
        let checkers = settings.checkers.iter().flat_map(|(extension, command)| [extension, command]);
        let change = [b"inspected", before.as_bytes(), after.as_bytes()];
        Self::new(repo, change.into_iter().chain(checkers.map(String::as_bytes)))
    }

    pub fn is_set(&self) -> bool {
        self.0.exists()
    }

    /// Errors are ignored: without its mark, the check simply runs again.
    pub fn set(&self) {
        if let Some(dir) = self.0.parent() {
            let _ = fs::create_dir_all(dir);
        }
        let _ = File::create(&self.0);
    }
}
