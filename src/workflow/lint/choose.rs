//! Which linters run: the named ones, or those that the project uses.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::project::Project;
use super::tools::{PRIMARY, Sources, TOOLS, Tool, shellcheck};
use crate::config::Settings;
use crate::model::RepoPath;
use crate::model::halt::LintHalt;
use crate::model::text::{list, to_lf};
use crate::pipeline::Target;
use crate::repo::Repo;

pub struct Linters {
    pub(super) all: Vec<Linter>,
    /// The user's arguments for the linter.
    pub(super) extra: Vec<String>,
    pub(super) notes: Vec<String>,
}

/// A linter in one part of the project.
pub struct Linter {
    pub name: String,
    /// Its name, with its directory if that is not the current one.
    pub label: String,
    pub kind: Kind,
    /// Where it runs, from the repository's root.
    pub dir: PathBuf,
    /// For a linter that does not look for files itself.
    pub files: Vec<String>,
    /// The parts below `dir` in which it runs with their own configuration.
    pub inner_parts: Vec<PathBuf>,
    /// Whether the other linters go on if this one cannot run.
    pub is_optional: bool,
}

pub enum Kind {
    Known(&'static Tool),
    /// From `fix.linter.<name>.command`.
    Command(String),
}

/// With no `names`, detects the linters. An error that is a [`LintHalt`] is the user's to mend.
pub fn choose(
    repo: &Repo,
    settings: &Settings,
    target: Target,
    names: &[String],
    extra: Vec<String>,
) -> Result<Linters> {
    let chooser = Chooser { repo, settings, project: Project::new(repo, target)?, has_arguments: !extra.is_empty() };
    let mut notes = Vec::new();
    let all = if names.is_empty() { chooser.detect(&mut notes)? } else { chooser.named(names)? };
    notes.extend(chooser.left_out(target, &all)?);
    let lacks_scripts = |linter: &Linter| {
        matches!(linter.kind, Kind::Known(tool) if tool.name == shellcheck::TOOL.name) && linter.files.is_empty()
    };
    if all.iter().any(lacks_scripts) && !shellcheck::names_files(&extra) {
        notes.push("no shell script is committed here; name the files after --".to_owned());
    }
    if all.len() > 1 && !extra.is_empty() {
        let linters = all.into_iter().map(|linter| linter.name).collect();
        return Err(LintHalt::ArgumentsForSeveral { linters }.into());
    }
    Ok(Linters { all, extra, notes })
}

fn tool_names() -> Vec<&'static str> {
    TOOLS.iter().map(|tool| tool.name).collect()
}

fn from_settings(name: &str, command: &str) -> Linter {
    Linter {
        name: name.to_owned(),
        label: name.to_owned(),
        kind: Kind::Command(command.to_owned()),
        // A command from the settings is written for the root.
        dir: PathBuf::new(),
        files: Vec::new(),
        inner_parts: Vec::new(),
        is_optional: false,
    }
}

struct Chooser<'a> {
    repo: &'a Repo,
    settings: &'a Settings,
    project: Project<'a>,
    has_arguments: bool,
}

impl Chooser<'_> {
    fn named(&self, names: &[String]) -> Result<Vec<Linter>, LintHalt> {
        let mut all = Vec::<Linter>::new();
        for name in names {
            if all.iter().any(|linter| linter.name == *name) {
                continue;
            }
            if let Some(command) = self.settings.linters.get(name).filter(|command| !command.is_empty()) {
                all.push(from_settings(name, command));
                continue;
            }
            let tool = TOOLS.iter().find(|tool| tool.name == name);
            let tool = tool.ok_or_else(|| LintHalt::UnknownLinter { name: name.clone(), known: tool_names() })?;
            let mut parts = self.parts(tool);
            if parts.is_empty() {
                parts.push(self.repo.prefix().to_owned());
            }
            if !parts.iter().all(|dir| self.may_be_installed(tool, dir)) {
                return Err(LintHalt::NotInstalled { linters: vec![name.clone()] });
            }
            all.extend(parts.iter().map(|dir| self.linter(tool, dir, &parts)));
        }
        Ok(all)
    }

    fn detect(&self, notes: &mut Vec<String>) -> Result<Vec<Linter>, LintHalt> {
        let mut all = Vec::new();
        let mut missing = Vec::new();
        // A command in the settings takes the place of the known linter of that name.
        for tool in TOOLS.iter().filter(|tool| !self.settings.linters.contains_key(tool.name)) {
            let parts = self.parts(tool);
            for dir in &parts {
                let is_primary = PRIMARY.contains(&tool.name) && dir == self.repo.prefix();
                if self.may_be_installed(tool, dir) {
                    all.push(Linter { is_optional: !is_primary, ..self.linter(tool, dir, &parts) });
                } else {
                    missing.push(self.label(tool, dir));
                }
            }
        }
        let commands = self.settings.linters.iter().filter(|(_, command)| !command.is_empty());
        all.extend(commands.map(|(name, command)| from_settings(name, command)));
        if self.has_arguments && all.iter().any(|linter| !linter.is_optional) {
            all.retain(|linter| !linter.is_optional);
        }
        notes.extend(missing.iter().map(|name| format!("the project uses {name}, which is not installed; skipped")));
        match (all.is_empty(), missing.is_empty()) {
            (false, _) => Ok(all),
            (true, false) => Err(LintHalt::NotInstalled { linters: missing }),
            (true, true) => Err(LintHalt::NoLinterDetected { known: tool_names() }),
        }
    }

    /// The directories that the tool runs in.
    fn parts(&self, tool: &Tool) -> Vec<PathBuf> {
        let here = self.repo.prefix();
        if tool.sources != Sources::None && self.is_installed(tool, here) && self.project.has_sources(tool) {
            return vec![here.to_owned()];
        }
        let mut parts = self.project.parts(tool);
        // The paths among the user's arguments start in the current directory.
        parts.retain(|dir| !self.has_arguments || dir == here);
        parts
    }

    fn linter(&self, tool: &'static Tool, dir: &Path, parts: &[PathBuf]) -> Linter {
        Linter {
            name: tool.name.to_owned(),
            label: self.label(tool, dir),
            kind: Kind::Known(tool),
            dir: dir.to_owned(),
            files: self.project.files_for(tool, dir),
            inner_parts: parts.iter().filter(|part| *part != dir && part.starts_with(dir)).cloned().collect(),
            is_optional: false,
        }
    }

    fn label(&self, tool: &Tool, dir: &Path) -> String {
        if dir == self.repo.prefix() { tool.name.to_owned() } else { format!("{} in {}", tool.name, dir.display()) }
    }

    /// A note on the uncommitted changes that the fork will not have.
    fn left_out(&self, target: Target, all: &[Linter]) -> Result<Option<String>> {
        let mut paths = self.repo.uncommitted_work().paths(&self.settings.copy)?;
        let on_disk = |path: &RepoPath| std::fs::read(self.repo.root().join(path.as_path())).unwrap_or_default();
        let is_configuration = |path: &RepoPath| {
            let content = || String::from_utf8_lossy(&on_disk(path)).into_owned();
            all.iter().any(|it| matches!(it.kind, Kind::Known(tool) if (tool.is_configured_by)(path.name(), &content)))
        };
        let (kind, advice) = match target.snapshot() {
            None => {
                // A long list is cut, and these matter most.
                paths.sort_by_cached_key(|path| !is_configuration(path));
                ("uncommitted", "; --staged or --no-commit takes them in")
            }
            Some(snapshot) => {
                let staged =
                    |path: &RepoPath| self.repo.objects().file(self.project.tree, &path.to_string()).ok().flatten();
                let is_unstaged = |path: &RepoPath| staged(path).as_deref().map(to_lf) != Some(to_lf(&on_disk(path)));
                paths.retain(|path| snapshot.is_of_index && is_configuration(path) && is_unstaged(path));
                ("unstaged", "")
            }
        };
        Ok((!paths.is_empty()).then(|| format!("linted without the {kind} changes to {}{advice}", list(paths))))
    }

    fn is_installed(&self, tool: &Tool, dir: &Path) -> bool {
        tool.program(&[self.repo.root()], dir).is_some()
    }

    /// A linter that is missing here may still be installed in the fork, by `fix.setup`.
    fn may_be_installed(&self, tool: &Tool, dir: &Path) -> bool {
        self.is_installed(tool, dir) || self.settings.setup.is_some()
    }
}
