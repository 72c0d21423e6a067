//! Which linters run: the named ones, or those that the project uses.

use std::path::Path;

use anyhow::Result;

use super::tools::shellcheck::{is_shell_script, names_files};
use super::tools::{Sources, TOOLS, Tool};
use crate::config::Settings;
use crate::model::RepoPath;
use crate::model::halt::LintHalt;
use crate::model::text::list;
use crate::repo::{Id, Repo};

pub struct Linters {
    pub(super) all: Vec<Linter>,
    /// The user's arguments for the linter.
    pub(super) extra: Vec<String>,
    /// The committed shell scripts, from the current directory, each starting `./`.
    pub(super) scripts: Vec<String>,
    pub(super) notes: Vec<String>,
}

pub struct Linter {
    pub name: String,
    pub kind: Kind,
}

pub enum Kind {
    Known(&'static Tool),
    /// From `fix.linter.<name>.command`.
    Command(String),
}

/// With no `names`, detects the linters. An error that is a [`LintHalt`] is the user's to mend.
pub fn choose(repo: &Repo, settings: &Settings, names: &[String], extra: Vec<String>) -> Result<Linters> {
    let tree = match repo.refs().head()?.commit {
        Some(commit) => repo.objects().tree_of(commit)?,
        None => repo.objects().empty_tree(),
    };
    let project = Project { repo, settings, tree, files: repo.trees().files_in(tree)? };
    // Finding the scripts opens many files, so it is done only if a linter may want them.
    let may_need_scripts = names.is_empty() || names.iter().filter_map(|name| tool_named(name)).any(takes_scripts);
    let scripts = if may_need_scripts { project.scripts() } else { Vec::new() };
    let mut notes = Vec::new();
    let all = if names.is_empty() { project.detect(!scripts.is_empty(), &mut notes)? } else { project.named(names)? };
    if let Some(note) = project.uncommitted_configuration(&all)? {
        notes.push(note);
    }
    if scripts.is_empty() && !names_files(&extra) && known(&all).any(takes_scripts) {
        notes.push("no shell script is committed here; name the files after --".to_owned());
    }
    if all.len() > 1 && !extra.is_empty() {
        let linters = all.into_iter().map(|linter| linter.name).collect();
        return Err(LintHalt::ArgumentsForSeveral { linters }.into());
    }
    Ok(Linters { all, extra, scripts, notes })
}

fn tool_named(name: &str) -> Option<&'static Tool> {
    TOOLS.iter().find(|tool| tool.name() == name)
}

fn tool_names() -> Vec<&'static str> {
    TOOLS.iter().map(Tool::name).collect()
}

fn takes_scripts(tool: &Tool) -> bool {
    tool.sources() == Sources::ShellScripts
}

fn known(all: &[Linter]) -> impl Iterator<Item = &'static Tool> {
    all.iter().filter_map(|linter| match linter.kind {
        Kind::Known(tool) => Some(tool),
        Kind::Command(_) => None,
    })
}

/// The files that are committed at HEAD, and the settings.
struct Project<'a> {
    repo: &'a Repo,
    settings: &'a Settings,
    tree: Id,
    files: Vec<RepoPath>,
}

impl Project<'_> {
    fn named(&self, names: &[String]) -> Result<Vec<Linter>, LintHalt> {
        let mut all = Vec::<Linter>::new();
        for name in names {
            if all.iter().any(|linter| linter.name == *name) {
                continue;
            }
            let command = self.settings.linters.get(name).filter(|command| !command.is_empty());
            let kind = match (command, tool_named(name)) {
                (Some(command), _) => Kind::Command(command.clone()),
                (None, Some(tool)) if self.may_be_installed(tool) => Kind::Known(tool),
                (None, Some(_)) => return Err(LintHalt::NotInstalled { linters: vec![name.clone()] }),
                (None, None) => return Err(LintHalt::UnknownLinter { name: name.clone(), known: tool_names() }),
            };
            all.push(Linter { name: name.clone(), kind });
        }
        Ok(all)
    }

    fn detect(&self, has_scripts: bool, notes: &mut Vec<String>) -> Result<Vec<Linter>, LintHalt> {
        let mut all = Vec::new();
        let mut missing = Vec::new();
        // A command in the settings takes the place of the known linter of that name.
        for tool in TOOLS.iter().filter(|tool| !self.settings.linters.contains_key(tool.name())) {
            let has_sources = match tool.sources() {
                Sources::None => false,
                Sources::Extensions(extensions) => {
                    self.files_below().any(|(path, _)| extensions.contains(&&*path.extension()))
                }
                Sources::ShellScripts => has_scripts,
            };
            let is_configured = self.configures(tool);
            if (is_configured && self.may_be_installed(tool)) || (has_sources && self.is_installed(tool)) {
                all.push(Linter { name: tool.name().to_owned(), kind: Kind::Known(tool) });
            } else if is_configured {
                missing.push(tool.name().to_owned());
            }
        }
        let commands = self.settings.linters.iter().filter(|(_, command)| !command.is_empty());
        all.extend(commands.map(|(name, command)| Linter { name: name.clone(), kind: Kind::Command(command.clone()) }));
        notes.extend(missing.iter().map(|name| format!("the project uses {name}, which is not installed; skipped")));
        match (all.is_empty(), missing.is_empty()) {
            (false, _) => Ok(all),
            (true, false) => Err(LintHalt::NotInstalled { linters: missing }),
            (true, true) => Err(LintHalt::NoLinterDetected { known: tool_names() }),
        }
    }

    /// A note, if these linters' configuration has uncommitted changes, which the fork will not have.
    fn uncommitted_configuration(&self, all: &[Linter]) -> Result<Option<String>> {
        let mut paths = self.repo.uncommitted_work().paths(&self.settings.copy)?;
        paths.retain(|path| {
            let content = || std::fs::read_to_string(self.repo.root().join(path.as_path())).unwrap_or_default();
            known(all).any(|tool| tool.is_configured_by(path.name(), content))
        });
        Ok((!paths.is_empty()).then(|| format!("linted without the uncommitted changes to {}", list(paths))))
    }

    fn is_installed(&self, tool: &Tool) -> bool {
        tool.program(&[self.repo.root()], self.repo.prefix()).is_some()
    }

    /// A linter that is missing here may still be installed in the fork, by `fix.setup`.
    fn may_be_installed(&self, tool: &Tool) -> bool {
        self.is_installed(tool) || self.settings.setup.is_some()
    }

    /// Whether the current directory, or one above it, has the tool's configuration.
    fn configures(&self, tool: &Tool) -> bool {
        let is_above =
            |path: &&RepoPath| path.as_path().parent().is_some_and(|dir| self.repo.prefix().starts_with(dir));
        self.files.iter().filter(is_above).any(|path| {
            let content = || self.repo.objects().file(self.tree, &path.to_string()).ok().flatten().unwrap_or_default();
            tool.is_configured_by(path.name(), || String::from_utf8_lossy(&content()).into_owned())
        })
    }

    /// The files under the current directory, each also with its path from there.
    fn files_below(&self) -> impl Iterator<Item = (&RepoPath, &Path)> {
        self.files.iter().filter_map(|path| Some((path, path.as_path().strip_prefix(self.repo.prefix()).ok()?)))
    }

    fn scripts(&self) -> Vec<String> {
        let is_file =
            |path| matches!(self.repo.objects().entry(self.tree, path), Ok(Some(entry)) if entry.kind.is_file());
        let scripts = self.files_below().filter(|(path, _)| is_shell_script(self.repo.root(), path) && is_file(path));
        scripts.filter_map(|(_, from_here)| Some(format!("./{}", from_here.to_str()?))).collect()
    }
}
