//! A scratch project for the runners' tests.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::config::Settings;
use crate::os::Cmd;
use crate::repo::Repo;
use crate::verify::runner::{Checks, detect};

pub struct Project {
    /// Holds the repository, and whatever must lie outside it.
    pub outside: TempDir,
    pub root: PathBuf,
}

pub fn write(dir: &Path, name: &str, content: &str) {
    let file = dir.join(name);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, content).unwrap();
}

impl Project {
    /// These files, staged in a new repository.
    pub fn new<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let outside = tempfile::tempdir().unwrap();
        let root = outside.path().canonicalize().unwrap().join("project");
        fs::create_dir(&root).unwrap();
        for (name, content) in files {
            write(&root, name, content);
        }
        assert!(Cmd::shell("git init -q && git add -Af").dir(&root).capture().unwrap().status.success());
        Self { outside, root }
    }

    pub fn checks(&self, settings: &Settings, named: Option<&str>) -> Checks {
        let repo = Repo::at(&self.root).unwrap();
        detect(&repo, settings, repo.staging().staged_tree().unwrap(), named).unwrap()
    }
}
