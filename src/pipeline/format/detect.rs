//! Which formatter a file is under, by the files of the base.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::formatters::{Formatter, Known, PROJECT_FILES};
use crate::model::RepoPath;
use crate::repo::{EntryKind, Id, Repo};

const WORKFLOWS: &str = ".github/workflows";

pub struct Project<'a> {
    repo: &'a Repo,
    pub tree: Id,
    /// The text of each directory's [`PROJECT_FILES`], without comments.
    texts: HashMap<PathBuf, String>,
}

impl<'a> Project<'a> {
    pub fn new(repo: &'a Repo, tree: Id) -> Self {
        Self { repo, tree, texts: HashMap::new() }
    }

    /// The directory that `formatter` runs in for this file, or `None` if the file is not under it.
    /// One that `is_named` in the settings needs no configuration.
    pub fn home(&mut self, formatter: Formatter<'_>, is_named: bool, path: &RepoPath) -> Result<Option<PathBuf>> {
        if let Formatter::Known(known) = formatter {
            if !known.extensions.contains(&&*path.extension()) {
                return Ok(None);
            }
            for dir in path.as_path().ancestors().skip(1) {
                if self.uses(dir, known)? {
                    return Ok(Some(dir.to_owned()));
                }
            }
        }
        Ok(is_named.then(PathBuf::new))
    }

    fn uses(&mut self, dir: &Path, known: &Known) -> Result<bool> {
        for name in known.own_files {
            if self.read(dir, name)?.is_some() {
                return Ok(true);
            }
        }
        if known.signs.is_empty() {
            return Ok(false);
        }
        if !self.texts.contains_key(dir) {
            self.texts.insert(dir.to_owned(), self.text_of(dir)?);
        }
        Ok(known.signs.iter().any(|sign| self.texts[dir].contains(sign)))
    }

    fn text_of(&self, dir: &Path) -> Result<String> {
        let mut names: Vec<String> = PROJECT_FILES.map(str::to_owned).to_vec();
        if let Some(workflows) = RepoPath::new(WORKFLOWS).filter(|_| dir == Path::new(""))
            && let Some(entry) = self.repo.objects().entry(self.tree, &workflows)?
            && entry.kind == EntryKind::Directory
        {
            names.extend(self.repo.trees().files_in(entry.id)?.iter().map(|name| format!("{WORKFLOWS}/{name}")));
        }
        let mut text = "\n".to_owned();
        for name in names {
            let content = self.read(dir, &name)?.unwrap_or_default();
            for line in content.lines().map(str::trim).filter(|line| !line.starts_with('#')) {
                text.push_str(line);
                text.push('\n');
            }
        }
        Ok(text)
    }

    /// What Cargo would tell rustfmt for the crate in `dir`, whose edition may be its workspace's.
    pub fn rust_edition(&self, dir: &Path) -> Result<Option<String>> {
        let mut inherits = false;
        for dir in dir.ancestors() {
            let manifest = self.read(dir, "Cargo.toml")?.and_then(|text| text.parse::<toml::Table>().ok());
            let Some(manifest) = manifest else { continue };
            if !inherits && let Some(package) = manifest.get("package") {
                match package.get("edition") {
                    Some(toml::Value::Table(_)) => inherits = true,
                    edition => return Ok(edition.and_then(toml::Value::as_str).map(str::to_owned)),
                }
            }
            let shared = manifest.get("workspace").and_then(|it| it.get("package")?.get("edition")?.as_str());
            if let Some(edition) = shared {
                return Ok(Some(edition.to_owned()));
            }
        }
        Ok(None)
    }

    fn read(&self, dir: &Path, name: &str) -> Result<Option<String>> {
        let content = self.repo.objects().file(self.tree, &dir.join(name).to_string_lossy())?;
        Ok(content.map(|content| String::from_utf8_lossy(&content).into_owned()))
    }
}
