//! What `doctor` finds out. A fault in one part does not hide the others.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use crate::config::{KEYS, Settings};
use crate::model::RepoPath;
use crate::os;
use crate::repo::{ConfigEntry, Repo, user_config};
use crate::verify::Check;
use crate::verify::runner::{self, Suite, SuiteKind};
use crate::verify::syntax::{Checkers, SyntaxResult};

/// A valid file of each kind. Whether it passes shows whether the checker works here.
const SAMPLES: &[(&str, &str)] = &[
    ("go", "package a\n"),
    ("js", ""),
    ("json", "{}"),
    ("ksh", ""),
    ("php", ""),
    ("py", ""),
    ("rb", ""),
    ("rs", ""),
    ("sh", ""),
    ("toml", ""),
    ("ts", ""),
    ("yaml", ""),
    ("zsh", ""),
];

#[derive(Serialize)]
pub struct Setting {
    pub key: String,
    /// `None` where the default applies.
    pub value: Option<String>,
    pub default: Option<&'static str>,
    pub origin: String,
    /// Whether `.gitfix` may set it.
    pub in_gitfix: bool,
    pub about: &'static str,
}

pub struct ProjectChecks {
    pub test: Test,
    pub suites: Vec<FoundSuite>,
    pub cannot_run: Vec<String>,
}

#[derive(Serialize)]
pub struct FoundSuite {
    pub name: String,
    pub kind: SuiteKind,
    /// `.` for the root.
    pub dir: String,
    pub command: String,
    pub detected: bool,
}

impl FoundSuite {
    fn of(suite: &Suite) -> Self {
        Self {
            name: suite.name.clone(),
            kind: suite.kind,
            dir: suite.dir.as_ref().map_or(".".to_owned(), RepoPath::to_string),
            command: suite.command.clone(),
            detected: suite.detected,
        }
    }
}

#[derive(Serialize)]
pub struct Test {
    /// Every test suite's command, as one.
    pub command: Option<String>,
    /// Where the command is from, or why there is none.
    pub detail: String,
}

#[derive(Serialize)]
pub struct Checker {
    pub extension: String,
    pub available: bool,
    /// The user's own command, or why there is no checker.
    pub detail: Option<String>,
}

#[derive(Serialize)]
pub struct Forks {
    pub path: String,
    pub bytes: u64,
    /// The named forks of repositories that have moved or are gone.
    pub orphaned: Vec<String>,
}

/// Every key, with the values that are in force.
pub fn settings(settings: &Settings) -> Vec<Setting> {
    let mut rows = Vec::new();
    for key in KEYS {
        let row = |name: &str, value: Option<&str>, origin: &str| Setting {
            key: name.into(),
            value: value.map(Into::into),
            default: Some(key.default).filter(|default| !default.is_empty()),
            origin: origin.into(),
            in_gitfix: key.allowed_in_gitfix,
            about: key.about,
        };
        let mut given: Vec<&ConfigEntry> = Vec::new();
        for (_, entry) in settings.given.iter().filter(|(name, _)| *name == key.name) {
            // A later value replaces an earlier one. In a list it is added instead, unless either is empty.
            let is_list = matches!(key.name, "fix.copy" | "fix.keepEnv" | "fix.trustedReviewer");
            let is_empty = |entry: &ConfigEntry| entry.value.as_deref().is_some_and(|value| value.trim().is_empty());
            given.retain(|earlier| earlier.key != entry.key || (is_list && !is_empty(entry) && !is_empty(earlier)));
            given.push(entry);
        }
        if given.is_empty() {
            rows.push(row(key.name, None, "default"));
        }
        for entry in given {
            let name = if key.name.contains('<') { &entry.key } else { key.name };
            rows.push(row(name, entry.value.as_deref().or(Some("true")), &entry.origin));
        }
    }
    rows
}

pub fn project_checks(repo: &Repo, settings: &Settings) -> Result<ProjectChecks> {
    let head = repo.refs().commit_named("HEAD")?;
    let tree = head.map_or(Ok(repo.objects().empty_tree()), |head| repo.objects().tree_of(head))?;
    let checks = runner::detect(repo, settings, tree, settings.test.as_deref())?;
    let tests: Vec<&Suite> = checks.suites.iter().filter(|suite| suite.kind == SuiteKind::Tests).collect();
    let detail = match tests.first() {
        Some(_) if settings.test.is_some() => "fix.test".to_owned(),
        Some(first) if first.detected => "detected".to_owned(),
        Some(first) => format!("fix.suite.{}.command", first.name),
        None if head.is_none() => "no commit to look in".to_owned(),
        None => checks.why_none(),
    };
    let all: Vec<Check> = checks.suites.iter().cloned().map(Check::from).collect();
    let test = Test { command: Check::test_command(&all), detail };
    Ok(ProjectChecks {
        test,
        suites: checks.suites.iter().map(FoundSuite::of).collect(),
        cannot_run: checks.cannot_run,
    })
}

/// The user's own checkers are named and not run: they may come from a stranger's `.gitfix`.
pub fn checkers(root: &Path, custom: &BTreeMap<String, String>) -> Vec<Checker> {
    let mut built_in = Checkers::new(root, BTreeMap::new());
    let mut found = Vec::new();
    for &(extension, content) in SAMPLES.iter().filter(|(extension, _)| !custom.contains_key(*extension)) {
        let Some(path) = RepoPath::new(format!("sample.{extension}")) else { continue };
        let detail = match built_in.check(&path, content.as_bytes()) {
            SyntaxResult::Pass => None,
            SyntaxResult::Fail(why) | SyntaxResult::Skipped(why) => Some(why),
        };
        found.push(Checker { extension: extension.into(), available: detail.is_none(), detail });
    }
    found.extend(custom.iter().map(|(extension, command)| Checker {
        extension: extension.clone(),
        available: !command.is_empty(),
        detail: Some(if command.is_empty() { "turned off".into() } else { command.clone() }),
    }));
    found
}

pub fn forks(repo: &Repo) -> Result<Forks> {
    let dir = repo.forks().dir()?;
    let mut bytes = 0;
    let mut pending = vec![dir.clone()];
    while let Some(dir) = pending.pop() {
        // Errors are skipped, because a run may be changing a fork at this moment.
        for entry in std::fs::read_dir(dir).into_iter().flatten().flatten() {
            let Ok(metadata) = entry.metadata() else { continue };
            bytes += os::size_on_disk(&metadata);
            if metadata.is_dir() {
                pending.push(entry.path());
            }
        }
    }
    let orphaned = repo.named_forks().orphans().iter().map(|path| path.display().to_string()).collect();
    Ok(Forks { path: dir.to_string_lossy().into_owned(), bytes, orphaned })
}

/// An `alias.fix`, which git ignores once `git-fix` is on `PATH`.
pub fn alias(repo: Option<&Repo>) -> Result<Option<ConfigEntry>> {
    let entries = match repo {
        Some(repo) => repo.git_config().entries()?,
        None => user_config()?,
    };
    Ok(entries.into_iter().rfind(|entry| entry.key == "alias.fix"))
}
