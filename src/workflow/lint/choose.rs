//! Which linters run: the named ones, or those that the project uses.

use std::path::Path;

use anyhow::Result;

use super::tools::{Tool, is_shell_script, names_files};
use crate::config::Settings;
use crate::model::halt::LintHalt;
use crate::model::text::list;
use crate::model::{Halt, RepoPath};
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
    Known(Tool),
    /// From `fix.linter.<name>.command`.
    Command(String),
}

/// The inner error is the user's to mend.
pub fn choose(repo: &Repo, settings: &Settings, names: &[String], extra: Vec<String>) -> Result<Result<Linters, Halt>> {
    let tree =
        repo.refs().head()?.commit.map_or(Ok(repo.objects().empty_tree()), |commit| repo.objects().tree_of(commit))?;
    let project = Project { repo, settings, tree, files: repo.trees().files_in(tree)? };
    let may_need_scripts = names.is_empty() || names.iter().any(|name| name == Tool::Shellcheck.name());
    let scripts = if may_need_scripts { project.scripts() } else { Vec::new() };
    let mut notes = Vec::new();
    let chosen = if names.is_empty() { project.detect(!scripts.is_empty(), &mut notes) } else { project.named(names) };
    if let Ok(all) = &chosen {
        notes.extend(project.uncommitted_configuration(all)?);
        let lacks_scripts =
            scripts.is_empty() && !names_files(&extra) && known(all).any(|tool| tool == Tool::Shellcheck);
        notes.extend(lacks_scripts.then(|| "no shell script is committed here; name the files after --".to_owned()));
    }
    Ok(chosen.and_then(|all| {
        if all.len() > 1 && !extra.is_empty() {
            let linters = all.into_iter().map(|linter| linter.name).collect();
            return Err(LintHalt::ArgumentsForSeveral { linters }.into());
        }
        Ok(Linters { all, extra, scripts, notes })
    }))
}

fn known(all: &[Linter]) -> impl Iterator<Item = Tool> {
    all.iter().filter_map(|linter| match linter.kind {
        Kind::Known(tool) => Some(tool),
        Kind::Command(_) => None,
    })
}

struct Project<'a> {
    repo: &'a Repo,
    settings: &'a Settings,
    tree: Id,
    files: Vec<RepoPath>,
}

impl Project<'_> {
    fn named(&self, names: &[String]) -> Result<Vec<Linter>, Halt> {
        let mut all = Vec::<Linter>::new();
        for name in names {
            let command = self.settings.linters.get(name).filter(|command| !command.is_empty());
            let kind = match (command, Tool::ALL.into_iter().find(|tool| tool.name() == name)) {
                _ if all.iter().any(|linter| linter.name == *name) => continue,
                (Some(command), _) => Kind::Command(command.clone()),
                (None, Some(tool)) if self.may_have(tool) => Kind::Known(tool),
                (None, Some(_)) => return Err(LintHalt::NotInstalled { linters: vec![name.clone()] }.into()),
                (None, None) => return Err(LintHalt::UnknownLinter { name: name.clone() }.into()),
            };
            all.push(Linter { name: name.clone(), kind });
        }
        Ok(all)
    }

    fn detect(&self, has_scripts: bool, notes: &mut Vec<String>) -> Result<Vec<Linter>, Halt> {
        let (mut all, mut missing) = (Vec::new(), Vec::new());
        for tool in Tool::ALL.into_iter().filter(|tool| !self.settings.linters.contains_key(tool.name())) {
            // These two are of use with no configuration.
            let has_sources = match tool {
                Tool::Ruff => self.below().any(|(path, _)| matches!(path.extension().as_str(), "py" | "pyi")),
                Tool::Shellcheck => has_scripts,
                Tool::Eslint | Tool::Clippy => false,
            };
            let is_configured = self.configures(tool);
            if (is_configured && self.may_have(tool)) || (has_sources && self.has(tool)) {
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
            (true, false) => Err(LintHalt::NotInstalled { linters: missing }.into()),
            (true, true) => Err(LintHalt::NoLinterDetected.into()),
        }
    }

    /// A note, if the fork will lack some of what the user has told these linters.
    fn uncommitted_configuration(&self, all: &[Linter]) -> Result<Option<String>> {
        let mut paths = self.repo.uncommitted_work().paths(&self.settings.copy)?;
        paths.retain(|path| {
            let content = || std::fs::read_to_string(self.repo.root().join(path.as_path())).unwrap_or_default();
            known(all).any(|tool| tool.is_configured_by(path.name(), content))
        });
        Ok((!paths.is_empty()).then(|| format!("linted without the uncommitted changes to {}", list(paths))))
    }

    fn has(&self, tool: Tool) -> bool {
        tool.program(&[self.repo.root()], self.repo.prefix()).is_some()
    }

    /// `fix.setup` may install it in the fork.
    fn may_have(&self, tool: Tool) -> bool {
        self.has(tool) || self.settings.setup.is_some()
    }

    /// Whether the current directory, or one above it, has the tool's configuration.
    fn configures(&self, tool: Tool) -> bool {
        let is_above =
            |path: &&RepoPath| path.as_path().parent().is_some_and(|dir| self.repo.prefix().starts_with(dir));
        self.files.iter().filter(is_above).any(|path| {
            let content = || self.repo.objects().file(self.tree, &path.to_string()).ok().flatten().unwrap_or_default();
            tool.is_configured_by(path.name(), || String::from_utf8_lossy(&content()).into_owned())
        })
    }

    /// The files under the current directory, each also with its path from there.
    fn below(&self) -> impl Iterator<Item = (&RepoPath, &Path)> {
        self.files.iter().filter_map(|path| Some((path, path.as_path().strip_prefix(self.repo.prefix()).ok()?)))
    }

    fn scripts(&self) -> Vec<String> {
        let is_file =
            |path| matches!(self.repo.objects().entry(self.tree, path), Ok(Some(entry)) if entry.kind.is_file());
        let scripts = self.below().filter(|(path, _)| is_shell_script(self.repo.root(), path) && is_file(path));
        scripts.filter_map(|(_, from_here)| Some(format!("./{}", from_here.to_str()?))).collect()
    }
}
