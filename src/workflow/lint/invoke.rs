//! Runs the linters on the run's tree, in the fork, and gathers their findings and fixes.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::attribute::Attribution;
use super::call::{self, Call};
use super::choose::{Kind, Linter, Linters};
use super::introduced::Introduced;
use super::rehome::Rehomer;
use super::tools::{Fixes, OwnFixer, Request, Tool};
use crate::model::deferral::LintDeferral;
use crate::model::halt::{LintHalt, LinterFailure};
use crate::model::{Batch, Deferral, Finding, Fix, Halt, Observer, RepoPath};
use crate::pipeline::{Context, Session};
use crate::repo::Id;
use crate::verify::{Tester, log};
use crate::workflow::rewrite::{self, Baseline, Rewrite, Split};

pub struct Invoker<'l> {
    /// Those that have not been skipped.
    linters: Vec<&'l Linter>,
    extra: &'l [String],
    pub introduced: Introduced,
}

/// What one linter has come up with.
#[derive(Default)]
struct Linted {
    /// As the linter states them.
    reported: Batch,
    /// What its fixer did to the files.
    changes: Vec<Finding>,
    /// The places in `reported` of the findings that `changes` fix.
    fixed: HashSet<usize>,
}

impl<'l> Invoker<'l> {
    pub fn new(linters: &'l Linters) -> Self {
        Self { linters: linters.all.iter().collect(), extra: &linters.extra, introduced: Introduced::default() }
    }

    pub fn labels(&self) -> impl Iterator<Item = &str> {
        self.linters.iter().map(|linter| linter.label.as_str())
    }

    /// Every linter's findings, with paths from the repository's root.
    pub fn lint(&mut self, session: &mut Session<'_, '_>, number: usize) -> Result<Batch> {
        let tree = session.run.tree()?;
        let pass = Pass::prepare(session, tree, number, self.extra)?;
        self.introduced.start_pass(tree);
        let mut all = Batch::default();
        let mut first_failure = None;
        for linter in std::mem::take(&mut self.linters) {
            session.run.progress(&format!("pass {number}: {}", linter.label), None);
            let Linted { reported, changes, fixed } = match pass.lint(session.tester(), linter) {
                Ok(linted) => linted,
                Err(error) => {
                    let halt = Halt::from(error);
                    if !(linter.is_optional && number == 1 && matches!(halt, Halt::Lint(_))) {
                        return Err(halt.into());
                    }
                    pass.baseline.restore(session.tester().fork()?)?;
                    let (name, cause) = (&linter.name, halt.wording().message);
                    all.notes.push(format!("{cause}; skipped, and git fix lint {name} shows why"));
                    first_failure.get_or_insert(halt);
                    continue;
                }
            };
            self.linters.push(linter);
            let is_own = |finding: &Finding| {
                let file = Path::new(finding.file.as_deref().unwrap_or_default());
                !linter.inner_parts.iter().any(|part| file.starts_with(part))
            };
            self.introduced.add(reported.findings.iter().filter(|finding| is_own(finding)));
            let unfixed = reported.findings.into_iter().enumerate().filter(|(at, _)| !fixed.contains(at));
            all.findings.extend(unfixed.map(|(_, finding)| finding).chain(changes).filter(is_own));
            all.notes.extend(reported.notes);
        }
        if let Some(halt) = first_failure.filter(|_| self.linters.is_empty()) {
            return Err(halt.into());
        }
        for path in &pass.baseline.changed_by_setup {
            let name = path.to_string();
            let is_on_it = |fix: &Fix| fix.edits().iter().any(|edit| edit.file == name);
            for finding in all.findings.iter_mut().filter(|finding| is_on_it(&finding.fix)) {
                finding.fix = Fix::Withheld(Deferral::Lint(LintDeferral::ChangedBySetup(path.clone())));
            }
        }
        Ok(all)
    }
}

/// The fork with one pass's tree. Each linter leaves it as it found it.
struct Pass<'a> {
    context: Context<'a>,
    number: usize,
    extra: &'a [String],
    fork: PathBuf,
    baseline: Baseline,
    rehomer: Rehomer<'a>,
}

impl<'a> Pass<'a> {
    fn prepare<'s: 'a>(session: &mut Session<'_, 's>, tree: Id, number: usize, extra: &'a [String]) -> Result<Self> {
        let context = session.run.context();
        let tester = session.tester();
        let (log_path, log) = tester.new_log()?;
        if !tester.prepare(tree, &log)? {
            let output = log::tail(&log::read(&log_path));
            return Err(LintHalt::SetupFailed { log: log_path, output }.into());
        }
        let fork = tester.fork()?;
        let (baseline, rehomer) = (Baseline::of(fork, tree)?, Rehomer::new(context.repo, fork, tree));
        Ok(Self { context, number, extra, fork: fork.path().to_owned(), baseline, rehomer })
    }

    fn lint(&self, tester: &mut Tester<'_>, linter: &Linter) -> Result<Linted> {
        if !self.fork.join(&linter.dir).is_dir() {
            return Err(LintHalt::NothingCommitted { dir: linter.dir.clone() }.into());
        }
        let calls = self.call(tester, linter, &[])?;
        let edited = self.edited(tester)?;
        if !edited.is_empty() {
            return match linter.kind {
                Kind::Command(_) => self.take_edits_of_command(tester, linter, &calls),
                Kind::Known(_) => {
                    Err(LintHalt::LinterChangedFiles { linter: linter.label.clone(), paths: edited }.into())
                }
            };
        }
        let reported = self.read(linter, &calls, |_| false)?;
        match linter.kind {
            Kind::Known(Tool { fixes: Fixes::InPlace(fixer), .. }) if !reported.findings.is_empty() => {
                self.run_own_fixer(tester, linter, fixer, reported)
            }
            _ => Ok(Linted { reported, ..Linted::default() }),
        }
    }

    /// A file's unsafe changes wait until it has no safe ones left, which is how the two are told apart.
    fn run_own_fixer(
        &self,
        tester: &mut Tester<'_>,
        linter: &Linter,
        fixer: &OwnFixer,
        reported: Batch,
    ) -> Result<Linted> {
        let mut linted = Linted { reported, ..Linted::default() };
        for (flags, is_safe) in [(Some(fixer.safe), true), (fixer.all, false)] {
            let Some(flags) = flags else { continue };
            let calls = self.call(tester, linter, flags)?;
            // Some say with their status that they have fixed something.
            let left = self.read(linter, &calls, |failure| matches!(failure, LinterFailure::NoFinding(_)))?;
            let mut rewrites = self.take_rewrites(tester)?;
            let taken: HashSet<&str> = linted.changes.iter().filter_map(|change| change.file.as_deref()).collect();
            rewrites.retain(|rewrite| !taken.contains(rewrite.path.to_string().as_str()));
            let selection = &self.context.options.selection;
            let mut attribution = Attribution::new(&linter.name, selection, &linted.reported.findings, &left.findings);
            linted.changes.extend(attribution.findings(&rewrites, is_safe));
            linted.fixed.extend(attribution.fixed);
        }
        Ok(linted)
    }

    /// What such a command prints need not be a report. If it is one, its places in the edited files no longer hold.
    fn take_edits_of_command(&self, tester: &mut Tester<'_>, linter: &Linter, calls: &[Call<'_>]) -> Result<Linted> {
        let mut reported = self.read(linter, calls, |_| true)?;
        let rewrites = self.take_rewrites(tester)?;
        let edited: HashSet<String> = rewrites.iter().map(|rewrite| rewrite.path.to_string()).collect();
        reported.findings.retain(|finding| {
            let mut files = finding.file.iter().chain(finding.fix.edits().iter().map(|edit| &edit.file));
            !files.any(|file| edited.contains(file))
        });
        let changes =
            Attribution::new(&linter.name, &self.context.options.selection, &[], &[]).findings(&rewrites, true);
        Ok(Linted { reported: Batch { notes: Vec::new(), ..reported }, changes, fixed: HashSet::new() })
    }

    /// Makes each of the linter's calls, with `flags` added. Halts at one that does not do its work.
    fn call<'l>(&self, tester: &mut Tester<'_>, linter: &'l Linter, flags: &[&str]) -> Result<Vec<Call<'l>>> {
        let temporary = tempfile::tempdir()?;
        let scratch = std::path::absolute(temporary.path())?;
        let request = Request {
            extra: self.extra,
            files: &linter.files,
            dir: &linter.dir,
            checkout: self.context.repo.root(),
            fork: &self.fork,
            scratch: &scratch,
            report: &scratch.join("report"),
        };
        let mut calls = Vec::new();
        for mut command in call::commands(linter, &request)? {
            command.extend(flags.iter().map(OsString::from));
            let call = Call::new(tester, linter, &request, command)?;
            call.status().map_err(|failure| call.halt(failure, self.number, &self.rehomer))?;
            calls.push(call);
        }
        Ok(calls)
    }

    fn read(&self, linter: &Linter, calls: &[Call<'_>], is_harmless: fn(&LinterFailure) -> bool) -> Result<Batch> {
        let mut all = Batch::default();
        for call in calls {
            match call.read(&self.rehomer) {
                Ok(batch) => self.rehomer.add(batch, &linter.dir, &mut all)?,
                Err(failure) if is_harmless(&failure) => {}
                Err(failure) => return Err(call.halt(failure, self.number, &self.rehomer).into()),
            }
        }
        Ok(all)
    }

    fn edited(&self, tester: &mut Tester<'_>) -> Result<Vec<RepoPath>> {
        let mut edited = tester.fork()?.paths_unlike(self.baseline.tree)?;
        edited.retain(|path| !is_kept_up_by_tool(path));
        Ok(edited)
    }

    /// The hunks by which the fork's files have changed. The files are then put back.
    fn take_rewrites(&self, tester: &mut Tester<'_>) -> Result<Vec<Rewrite>> {
        let edited = self.edited(tester)?;
        if edited.is_empty() {
            return Ok(Vec::new());
        }
        // A linter's new files are its reports and caches, unless it has moved a file.
        let has_moved = edited.iter().any(|path| self.fork.join(path.as_path()).symlink_metadata().is_err());
        let fork = tester.fork()?;
        let after =
            if has_moved { self.baseline.snapshot_with_new_files(fork)? } else { self.baseline.snapshot(fork)? };
        let mut rewrites = rewrite::between(self.context.repo, &self.fork, (self.baseline.tree, after), Split::Hunk)?;
        rewrites.retain(|rewrite| !is_kept_up_by_tool(&rewrite.path));
        self.baseline.restore(fork)?;
        Ok(rewrites)
    }
}

/// Cargo brings its lock file up to date by itself.
fn is_kept_up_by_tool(path: &RepoPath) -> bool {
    path.name() == "Cargo.lock"
}
