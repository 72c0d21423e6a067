//! Finds every check of a project: those that the settings name, and those that its files call for.

use std::collections::BTreeSet;

use anyhow::Result;

use super::directory::Directory;
use super::ecosystems::{self, ECOSYSTEMS, Ecosystem, Found};
use super::suite::{Suite, SuiteKind, Unrelated};
use crate::config::Settings;
use crate::model::RepoPath;
use crate::repo::{Id, Repo};

/// How far below the root a project is looked for.
const MAX_DEPTH: usize = 3;

/// A manifest under a directory of one of these names belongs to a sample or to somebody else's code.
const NOT_PROJECTS: &[&str] = &[
    "3rdparty",
    "__fixtures__",
    "__tests__",
    "bench",
    "benches",
    "benchmark",
    "benchmarks",
    "demo",
    "demos",
    "deps",
    "doc",
    "docs",
    "e2e",
    "example",
    "examples",
    "extern",
    "external",
    "fixture",
    "fixtures",
    "fuzz",
    "node_modules",
    "playground",
    "sample",
    "samples",
    "spec",
    "template",
    "templates",
    "test",
    "testdata",
    "tests",
    "third-party",
    "third_party",
    "vendor",
];

#[derive(Debug, Clone, Default)]
pub struct Checks {
    /// The tests first, then the type checks, then the lint check.
    pub suites: Vec<Suite>,
    /// A sentence on each suite that the project has but that cannot run here.
    pub cannot_run: Vec<String>,
    /// Why there are no tests, where more can be said than that none was found.
    absence: Option<&'static str>,
}

impl Checks {
    /// Why no suite runs tests.
    pub fn why_none(&self) -> String {
        if self.cannot_run.is_empty() {
            return self.absence.unwrap_or("no test suite found; name one with --test or fix.test").to_owned();
        }
        self.cannot_run.join("; ")
    }
}

/// The checks of `tree`. `named` is the user's test command, which stands in for the test suites that are detected.
pub fn detect(repo: &Repo, settings: &Settings, tree: Id, named: Option<&str>) -> Result<Checks> {
    let mut all_files = repo.trees().files_in(tree)?;
    all_files.sort();
    let root = Directory { repo, tree, all_files: &all_files, path: None, has_setup: settings.setup.is_some() };
    let mut checks = Checks::default();

    if let Some(command) = named {
        checks.suites.push(ecosystems::recognise(&root, command)?);
    }
    // A command for this run alone replaces the suites in the settings as well.
    if named.is_none() || named == settings.test.as_deref() {
        for (name, configured) in &settings.suites {
            if let Some(command) = configured.command.as_deref().filter(|command| !command.is_empty()) {
                let suite = ecosystems::recognise(&root.at(configured.dir.clone()), command)?;
                checks.suites.push(Suite { name: name.clone(), ..suite });
            }
        }
    }
    add_detected(&root, settings, named.is_none(), &mut checks)?;

    let further =
        [("types", SuiteKind::TypeCheck, &settings.type_check), ("lint", SuiteKind::LintCheck, &settings.lint_check)];
    for (name, kind, command) in further {
        if let Some(command) = command {
            checks.suites.push(Suite { name: name.to_owned(), kind, ..Suite::plain(command) });
        }
    }
    checks.suites.sort_by_key(|suite| suite.kind as u8);
    if let Some(first) = checks.suites.iter_mut().find(|suite| suite.kind == SuiteKind::Tests && suite.dir.is_none()) {
        first.junit = settings.junit.as_ref().map(Into::into);
    }
    Ok(checks)
}

fn add_detected(root: &Directory, settings: &Settings, wants_tests: bool, checks: &mut Checks) -> Result<()> {
    // Any value of fix.typeCheck, an empty one included, stands in for the type checks that are detected.
    let wants_types = !settings.given.iter().any(|(key, _)| *key == "fix.typeCheck");
    let configured_dirs: Vec<_> = checks.suites.iter().map(|suite| suite.dir.clone()).collect();
    let is_configured = |name: &str| settings.suites.get(name).is_some_and(|suite| suite.command.is_some());
    let projects = project_dirs(root, settings);

    for ecosystem in ECOSYSTEMS {
        for dir in projects.iter().map(|path| root.at(path.clone())) {
            if dir.path.is_some() && dir.first_of(ecosystem.manifests).is_none() {
                continue;
            }
            let name = suite_name(ecosystem, &dir, settings);
            if wants_tests && !configured_dirs.contains(&dir.path) && !is_configured(&name) {
                match ecosystems::find_tests(ecosystem, &dir)? {
                    Found::Suite(suite) => {
                        let unrelated = other_projects(ecosystem, &dir, &projects);
                        checks.suites.push(Suite { name: name.clone(), detected: true, unrelated, ..*suite });
                    }
                    Found::CannotRun(why) => checks.cannot_run.push(match &dir.path {
                        Some(path) => format!("in {path}/: {why}"),
                        None => why,
                    }),
                    Found::Stub(why) => checks.absence = Some(why),
                    Found::Nothing => {}
                }
            }
            if wants_types {
                for suite in (ecosystem.type_checks)(&dir)? {
                    let name = in_dir(&dir, &suite.name);
                    let unrelated = Unrelated { extensions: ecosystem.unrelated.to_vec(), places: None };
                    if !is_configured(&name) {
                        checks.suites.push(Suite {
                            name,
                            kind: SuiteKind::TypeCheck,
                            detected: true,
                            unrelated,
                            ..suite
                        });
                    }
                }
            }
        }
    }
    Ok(())
}

/// The root, each directory with a manifest, and each that the settings name.
fn project_dirs(root: &Directory, settings: &Settings) -> BTreeSet<Option<RepoPath>> {
    let manifests: Vec<&str> = ECOSYSTEMS.iter().flat_map(|ecosystem| ecosystem.manifests).copied().collect();
    let is_manifest = |path: &&RepoPath| manifests.contains(&path.name());
    let is_own = |dir: &RepoPath| {
        let is_foreign = |part: RepoPath| part.name().starts_with(['.', '{']) || NOT_PROJECTS.contains(&part.name());
        dir.components().count() <= MAX_DEPTH && !dir.ancestors().chain([dir.clone()]).any(is_foreign)
    };
    let found = root.all_files.iter().filter(is_manifest).filter_map(RepoPath::parent).filter(is_own).map(Some);
    found.chain(settings.suites.values().map(|suite| suite.dir.clone())).chain([None]).collect()
}

/// `python` at the root and `backend/python` below it, unless the settings give the directory a name.
fn suite_name(ecosystem: &Ecosystem, dir: &Directory, settings: &Settings) -> String {
    let named = settings.suites.iter().find(|(_, suite)| suite.command.is_none() && suite.dir == dir.path);
    named.map_or_else(|| in_dir(dir, ecosystem.name), |(name, _)| name.clone())
}

fn in_dir(dir: &Directory, name: &str) -> String {
    dir.path.as_ref().map_or_else(|| name.to_owned(), |path| format!("{path}/{name}"))
}

/// A suite does not read the code that a project beside it has in another language.
fn other_projects(ecosystem: &Ecosystem, dir: &Directory, projects: &BTreeSet<Option<RepoPath>>) -> Unrelated {
    let Some(own) = &dir.path else { return Unrelated::default() };
    let is_beside =
        |other: &&RepoPath| !other.as_path().starts_with(own.as_path()) && !own.as_path().starts_with(other.as_path());
    let places = projects.iter().flatten().filter(is_beside).cloned().collect();
    Unrelated { extensions: ecosystem.unrelated.to_vec(), places: Some(places) }
}
