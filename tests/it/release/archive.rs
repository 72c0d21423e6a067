//! A scratch repository and its home as readable YAML, so that they can be rebuilt anywhere without the release.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::placeholders::Placeholders;
use super::project::project;
use super::recording::{self, Binary};
use crate::support::Repo;

/// The folders of the scratch directory that are kept.
const KEPT: [&str; 3] = ["repo", "build", "home"];

/// What the test's own `git init` makes, what is kept in another form, and what nothing reads.
const LEFT_OUT: [&str; 6] =
    ["repo/.git/config", "repo/.git/description", "repo/.git/objects", "home/.gitconfig", "home/fixer", "home/.cargo"];

const INDEX_SIGNATURE: &[u8] = b"DIRC";

/// Paths start from the scratch directory.
#[derive(Default, Serialize, Deserialize)]
pub struct Archive {
    pub files: BTreeMap<String, String>,
    executables: BTreeSet<String>,
    /// The lines of `git ls-files --stage`, for each index file.
    indexes: BTreeMap<String, Vec<String>>,
    commits: BTreeMap<String, String>,
    /// The lines of `git ls-tree`.
    trees: BTreeMap<String, Vec<String>>,
    blobs: BTreeMap<String, String>,
}

/// The project as the release left it after `steps`, which only a recording runs.
pub fn left_by_release(name: &str, steps: impl FnOnce(&Repo)) -> Repo {
    if let Some(release) = Binary::released() {
        let repo = release.used_in(&project());
        steps(&repo);
        Archive::of(&repo).save(name);
    }
    Archive::load(name).restore()
}

impl Archive {
    pub fn save(&self, name: &str) {
        recording::save(&format!("fixtures/stored/{name}.yaml"), &serde_yaml::to_string(self).unwrap());
    }

    pub fn load(name: &str) -> Self {
        serde_yaml::from_str(&recording::load(&format!("fixtures/stored/{name}.yaml"))).unwrap()
    }

    fn of(repo: &Repo) -> Self {
        let mut archive = Self::default();
        for folder in KEPT.into_iter().filter(|folder| repo.outside(folder).exists()) {
            archive.add(repo, folder);
        }
        for line in repo.git(&["cat-file", "--batch-all-objects", "--batch-check"]).lines() {
            let fields: Vec<&str> = line.split(' ').collect();
            let id = fields[0].to_owned();
            let content = repo.run("git", &["cat-file", "-p", &id]).exits(0).stdout;
            match fields[1] {
                "commit" => _ = archive.commits.insert(id, content),
                "tree" => _ = archive.trees.insert(id, lines_of(&content)),
                _ => _ = archive.blobs.insert(id, content),
            }
        }
        archive
    }

    fn add(&mut self, repo: &Repo, name: &str) {
        let path = repo.outside(name);
        if LEFT_OUT.contains(&name) || name.ends_with(".sample") || name.ends_with(".lock") {
            return;
        }
        if path.is_dir() {
            for child in fs::read_dir(&path).unwrap() {
                self.add(repo, &format!("{name}/{}", child.unwrap().file_name().display()));
            }
        } else if repo.bytes(&path).starts_with(INDEX_SIGNATURE) {
            let listing = with_index(repo, &path).git(&["ls-files", "--stage"]);
            self.indexes.insert(name.to_owned(), lines_of(&listing));
        } else {
            let placeholders = Placeholders::of(repo);
            if path.metadata().unwrap().permissions().mode() & 0o100 != 0 {
                self.executables.insert(placeholders.hide(name));
            }
            self.files.insert(placeholders.hide(name), placeholders.hide(&repo.read(&path)));
        }
    }

    pub fn restore(&self) -> Repo {
        let repo = Repo::unborn(&["--object-format=sha1"]);
        let write_object = |arguments: &[&str], content: &str, id: &str| {
            assert_eq!(repo.run_with_input("git", arguments, content).exits(0).stdout.trim_end(), id);
        };
        for (id, content) in &self.blobs {
            write_object(&["hash-object", "-w", "--stdin"], content, id);
        }
        for (id, lines) in &self.trees {
            write_object(&["mktree", "--missing"], &text_of(lines), id);
        }
        for (id, content) in &self.commits {
            write_object(&["hash-object", "-w", "-t", "commit", "--stdin"], content, id);
        }

        let placeholders = Placeholders::of(&repo);
        for (name, content) in &self.files {
            repo.write(repo.outside(&placeholders.fill(name)), placeholders.fill(content));
        }
        for name in &self.executables {
            fs::set_permissions(repo.outside(&placeholders.fill(name)), fs::Permissions::from_mode(0o755)).unwrap();
        }
        for (name, lines) in &self.indexes {
            let indexed = with_index(&repo, &repo.outside(name));
            indexed.run_with_input("git", &["update-index", "--index-info"], text_of(lines)).exits(0);
        }
        // This gives the index the files' sizes and times.
        repo.status();
        repo
    }
}

fn with_index(repo: &Repo, index: &Path) -> Repo {
    repo.with_env("GIT_INDEX_FILE", index)
}

fn lines_of(text: &str) -> Vec<String> {
    text.lines().map(str::to_owned).collect()
}

fn text_of(lines: &[String]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}
