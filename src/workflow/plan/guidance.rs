//! The documents that guide a plan's agents: directives, which are binding rules, and the patterns manifest, which
//! describes the project's conventions.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};

use super::comb::Comb;
use super::folder::{Folder, names_in, read_text};
use super::instruction::{field, says, words};
use crate::model::text::{list, one_line, short, to_lf};
use crate::repo::{Id, Repo, write_atomically};

const DEFAULTS: [(&str, &str); 3] = [
    ("scope-discipline.md", include_str!("directives/scope-discipline.md")),
    ("simplicity.md", include_str!("directives/simplicity.md")),
    ("testing.md", include_str!("directives/testing.md")),
];
const BASELINE: &str = "The patterns manifest describes the project's conventions as they were when it was written. \
    It is a baseline: the live code and the directives outrank it.";
const ASK_FOR_REMARK: &str =
    "If the code shows that a convention in it has moved on, say so on a line that starts with `CONVENTION:`.";

struct Document {
    /// As an agent in a fork can open it.
    path: String,
    is_in_fork: bool,
    text: String,
}

/// Which documents an agent is told to read. The text of the others is put in its prompt.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ByPath {
    None,
    /// A preset may not be allowed to read outside its fork.
    InFork,
    All,
}

pub struct Guidance {
    directives: Vec<Document>,
    /// The paths of the directives whose names share a word with `--focus`.
    most_relevant: Vec<String>,
    manifest: Option<Document>,
}

impl Guidance {
    pub fn load(repo: &Repo, comb: &Comb, focus: &str) -> Result<Self> {
        let mut files = Vec::new();
        if comb.default_directives {
            // They are written out so that an agent can be given their paths.
            for (name, text) in DEFAULTS {
                let path = repo.state_dir().join("directives").join(name);
                if std::fs::read(&path).ok().as_deref() != Some(text.as_bytes()) {
                    write_atomically(&path, text.as_bytes())?;
                }
                files.push(path);
            }
        }
        if let Some(dir) = comb.directives.as_ref().filter(|dir| dir.exists()) {
            let names = names_in(dir).with_context(|| format!("cannot read the directives in {}", dir.display()))?;
            files.extend(names.iter().filter(|name| name.ends_with(".md")).map(|name| dir.join(name)));
        }
        let tree = repo.refs().head_tree()?;
        let read = |path: &Path| Document::read(repo, tree, path);
        let directives = files.iter().map(|path| read(path)).collect::<Result<Vec<_>>>()?;
        let focus = words(focus);
        let shares_a_word = |path: &&String| {
            let name = Path::new(path).file_stem().unwrap_or_default().to_string_lossy();
            words(&name).iter().any(|word| focus.contains(word))
        };
        Ok(Self {
            most_relevant: directives.iter().map(|directive| &directive.path).filter(shares_a_word).cloned().collect(),
            directives,
            manifest: comb.patterns.as_deref().filter(|path| path.exists()).map(read).transpose()?,
        })
    }

    pub fn for_implementer(&self, by_path: ByPath) -> Option<String> {
        let show = |document: &Document| {
            if by_path == ByPath::All || (by_path == ByPath::InFork && document.is_in_fork) {
                format!("Read {}", document.path)
            } else {
                format!("## File: {}\n\n{}", document.path, document.text.trim_end())
            }
        };
        let mut parts = Vec::new();
        if !self.directives.is_empty() {
            parts.push("These directives are binding.".to_owned());
            parts.extend(self.directives.iter().map(show));
        }
        if !self.most_relevant.is_empty() {
            parts.push(format!("Directives most relevant to this run: {}", self.most_relevant.join(", ")));
        }
        if let Some(manifest) = &self.manifest {
            parts.push(BASELINE.to_owned());
            parts.push(show(manifest));
        }
        (!parts.is_empty()).then(|| parts.join("\n\n"))
    }

    pub fn for_reviewer(&self, by_path: ByPath) -> Option<String> {
        let text = self.for_implementer(by_path)?;
        Some(if self.manifest.is_some() { format!("{text}\n\n{ASK_FOR_REMARK}") } else { text })
    }

    /// Says so if a file that both the manifest and the plan cite has changed since the manifest was made.
    pub fn staleness(&self, repo: &Repo, folder: &Folder) -> Result<Option<String>> {
        let (Some(Document { path, text, .. }), Some(head)) = (&self.manifest, repo.refs().commit_named("HEAD")?)
        else {
            return Ok(None);
        };
        let stated = text.lines().filter_map(|line| field(&line[line.find("**Base commit")?..])).next();
        let Some(stated) = stated.and_then(|(_, value)| words(value).into_iter().next()) else { return Ok(None) };
        let Some(base) = repo.refs().commit_named(&stated)? else {
            return Ok(Some(format!(
                "cannot tell whether {path} is current: its base commit {stated} is unknown here"
            )));
        };
        let cited: BTreeSet<String> = text.lines().flat_map(|line| folder.repo_files.mentioned(line, &[])).collect();
        let changed = repo.trees().changed_paths(base, head)?.into_iter().map(|path| path.to_string());
        let in_plan = |file: &String| folder.instructions.iter().any(|item| item.files.contains(file));
        let stale: Vec<String> = changed.filter(|file| cited.contains(file) && in_plan(file)).collect();
        Ok((!stale.is_empty())
            .then(|| format!("{path} may be stale: {} changed since its base commit {}", list(stale), short(&stated))))
    }
}

impl Document {
    fn read(repo: &Repo, tree: Id, path: &Path) -> Result<Self> {
        let text = read_text(path)?;
        let inside = path.strip_prefix(repo.root()).unwrap_or(path).to_string_lossy();
        let is_in_fork = repo.objects().file(tree, &inside)?.is_some_and(|blob| to_lf(&blob) == text.as_bytes());
        Ok(Self { path: one_line(&if is_in_fork { inside } else { path.to_string_lossy() }), is_in_fork, text })
    }
}

/// What a reviewer said about a convention that has moved on.
pub fn convention_remarks(review: &str) -> impl Iterator<Item = String> {
    review.lines().filter_map(convention_remark)
}

/// The value of a `CONVENTION:` line, or a line that says the same in its own words.
fn convention_remark(line: &str) -> Option<String> {
    if let Some((name, remark)) = field(line)
        && name == "convention"
    {
        let says_nothing = matches!(words(remark).join(" ").as_str(), "" | "none" | "n a");
        return (!says_nothing).then(|| one_line(remark));
    }
    let is_remark = says(line, &["convention", "conventions", "manifest", "baseline"])
        && says(line, &["moved on", "outdated", "out of date", "stale", "new canonical"])
        && !says(line, &["not", "no"]);
    is_remark.then(|| one_line(line))
}
