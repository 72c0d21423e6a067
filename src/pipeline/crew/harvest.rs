//! Calls the fixer, and turns what it did or said into a change.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};

use super::job::{Draft, Ending};
use super::worker::{Ask, Tried, Try, Worker};
use crate::edit::{self, Change, Miss, Text, Version, amend, locate};
use crate::fixer::reply::{self, Decision, Reply};
use crate::fixer::{Role, rules};
use crate::model::text::{list, one_line};
use crate::model::{Edit, ModelTier, Op, RepoPath, Scope, Verdict};
use crate::pipeline::paths::{Reading, Resolver};
use crate::pipeline::sources::Source;
use crate::pipeline::triage;
use crate::repo::{EntryKind, Id, Patched};

/// What each changed file is to hold, and whether it is executable; `None` deletes it.
pub(super) type Written = BTreeMap<RepoPath, Option<(Vec<u8>, bool)>>;

/// The files that a fixer may change, and those that it only says it changed.
struct Bounds {
    anywhere: bool,
    is_editor: bool,
    setup_made: Vec<RepoPath>,
    own: Vec<RepoPath>,
    declared: Vec<RepoPath>,
}

impl Worker<'_> {
    /// The change, and the tree that it gives.
    pub(super) fn by_fixer(&mut self, this: &mut Try<'_>, tier: ModelTier, model: Option<&str>) -> Tried<(Change, Id)> {
        let crew = self.crew;
        let fixer = crew.policy.fixing.fixer.as_ref().context("no fixer")?;
        self.tester.must_prepare(this.before)?;
        // What `fix.setup` changes is not the fixer's doing.
        let baseline = match crew.settings.setup {
            Some(_) => self.tester.fork()?.snapshot(this.before, |_| false)?,
            None => this.before,
        };
        let setup_made = if crew.settings.setup.is_some() { self.tester.fork()?.strays()? } else { Vec::new() };
        if let Some(draft) = this.job.draft.as_ref().filter(|draft| draft.before == baseline) {
            self.tester.must_prepare(draft.after)?;
        }
        let (model, prompt) = (self.model(fixer, tier, model), crew.prompt(&this.item.id, &this.finding, this.job));
        let answer = self.call(this, fixer, &Ask { role: Role::Fixer, specialty: None, model, prompt })?;
        let reply = match answer.trouble.map_or_else(|| reply::read(&answer.text, crew.needs_diagnosis()), Err) {
            Ok(reply) => reply,
            Err(fault) => return Ok(Err(Verdict::verify_fail(fault))),
        };
        (this.job.work.subject, this.job.work.diagnosis) = (reply.subject.clone(), reply.diagnosis.clone());
        this.job.work.follow_up = reply.follow_up.clone();
        let bounds = Bounds { setup_made, ..self.bounds(this, &reply, fixer.is_editor())? };
        let written = match &reply.decision {
            Decision::Rejected { justification } => {
                this.job.ending = Some(Ending::Rejected);
                Err(Verdict::deferred(format!("fixer declined: {}", one_line(justification))))
            }
            Decision::OutOfScope { reason } => {
                this.job.ending = Some(Ending::OutOfScope(one_line(reason)));
                Err(Verdict::deferred(format!("out of scope, left for a follow-up: {}", one_line(reason))))
            }
            Decision::ApplyRequired(edits) => {
                // A fixer that cannot edit is not asked again.
                this.job.attempts.truncate(1);
                self.edited(this, edits)?
            }
            Decision::Applied { patch } => self.left_in_fork(this, baseline, &bounds, patch.as_deref())?,
        };
        let checked = written.and_then(|written| {
            if written.is_empty() {
                return Err(match fixer.is_editor() {
                    true => Verdict::deferred("left unchanged in the editor"),
                    false => Verdict::verify_fail(format!("no change: the fixer edited no file\n{}", answer.text)),
                });
            }
            self.within(this, &bounds, &reply, &written)?;
            Ok((self.change_for(this, &written)?, written))
        });
        match checked {
            Ok((change, written)) => self.vet_made(this, change, &written, &answer.text),
            Err(verdict) => Ok(Err(verdict)),
        }
    }

    fn bounds(&mut self, this: &Try<'_>, reply: &Reply, is_editor: bool) -> Result<Bounds> {
        let scope = &this.item.finding.brief.scope;
        let mut own: Vec<RepoPath> = this.item.paths().cloned().collect();
        for file in if let Scope::Listed(files) = scope { files.as_slice() } else { &[] } {
            own.extend(self.resolve(this, file)?);
        }
        let mut declared = Vec::new();
        for file in reply.diagnosis.iter().flat_map(|diagnosis| &diagnosis.affected_files) {
            declared.extend(self.resolve(this, file)?);
        }
        let anywhere = is_editor || *scope == Scope::Anywhere;
        Ok(Bounds { anywhere, is_editor, setup_made: Vec::new(), own, declared })
    }

    /// A path as a fixer wrote it, which may start with the fork's own.
    fn resolve(&mut self, this: &Try<'_>, file: &str) -> Result<Result<RepoPath, String>> {
        let file = Path::new(file).strip_prefix(self.tester.fork()?.path()).ok().and_then(Path::to_str).unwrap_or(file);
        Resolver::new(self.repo, this.before).resolve(file, Reading { from_here: false, follow: true })
    }

    fn within(&self, this: &Try<'_>, bounds: &Bounds, reply: &Reply, written: &Written) -> Result<(), Verdict> {
        let is_listed = matches!(this.item.finding.brief.scope, Scope::Listed(_));
        let is_for_review = reply.divergences.is_some() && self.crew.policy.fixing.reviewer.is_some();
        let is_allowed = |path: &&RepoPath| {
            bounds.anywhere
                || bounds.own.contains(path)
                || if is_listed { is_for_review } else { bounds.declared.contains(path) }
        };
        let outside: Vec<&RepoPath> = written.keys().filter(|path| !is_allowed(path)).collect();
        let rule = if is_listed {
            "outside the item's files, with no divergence for a reviewer to accept"
        } else {
            "neither the finding's file nor in affected_files"
        };
        if outside.is_empty() {
            Ok(())
        } else {
            Err(Verdict::verify_fail(format!("out of scope: changed {}, {rule}", list(outside))))
        }
    }

    /// The fork's diff, or else the reply's. A new file that nobody named is a stray, and is left behind.
    fn left_in_fork(
        &mut self,
        this: &mut Try<'_>,
        baseline: Id,
        bounds: &Bounds,
        patch: Option<&str>,
    ) -> Tried<Written> {
        let is_work = |path: &RepoPath| !is_litter(path, bounds.is_editor) && !bounds.setup_made.contains(path);
        let is_wanted = |path: &RepoPath| {
            bounds.own.contains(path)
                || bounds.declared.contains(path)
                || (bounds.anywhere && bounds.declared.is_empty() && is_work(path))
        };
        let fork = self.tester.fork()?;
        let mut after = match fork.snapshot(baseline, is_wanted) {
            Ok(tree) => tree,
            Err(error) => return Ok(Err(Verdict::verify_fail(format!("cannot read the fixer's work: {error:#}")))),
        };
        let strays: Vec<RepoPath> = fork.strays()?.into_iter().filter(is_work).collect();
        if let Some(patch) = patch.filter(|_| after == baseline) {
            after = match fork.patched(baseline, patch)? {
                Patched::Tree(tree) => tree,
                Patched::Refused(cause) => {
                    return Ok(Err(Verdict::verify_fail(format!("the reply's diff does not apply: {cause}"))));
                }
            };
        }
        if !strays.is_empty()
            && let Some(needed) = rules::needed_stray(&self.repo.trees().diff(baseline, after)?, &strays)
        {
            return Ok(Err(Verdict::verify_fail(format!("uses {needed}, a new file that is not in affected_files"))));
        }
        this.job.work.strays = strays.iter().map(ToString::to_string).collect();
        if bounds.is_editor && after != baseline {
            let patch = self.tester.log_path(".patch")?;
            std::fs::write(&patch, self.repo.trees().diff(baseline, after)? + "\n").context("cannot save the edit")?;
            this.job.draft = Some(Draft { before: baseline, after, patch });
        }
        self.written_in(this, after, &self.repo.trees().changed_paths(baseline, after)?)
    }

    /// `paths` as `tree` has them, in the form in which they are checked out.
    pub(super) fn written_in(&mut self, this: &Try<'_>, tree: Id, paths: &[RepoPath]) -> Tried<Written> {
        let (repo, mut written) = (self.repo, Written::new());
        for path in paths {
            let entry = |tree: Id| {
                repo.objects().entry(tree, path).map(|entry| entry.filter(|entry| entry.kind != EntryKind::Directory))
            };
            let (old, new) = (entry(this.before)?, entry(tree)?);
            if old.iter().chain(&new).any(|entry| !entry.kind.is_file()) {
                return Ok(Err(Verdict::verify_fail(format!("changed {path}, which is a link or a submodule"))));
            }
            let current = match self.current(this, path)? {
                Ok(current) => current,
                Err(verdict) => return Ok(Err(verdict)),
            };
            let content = |id: Id| -> Result<Vec<u8>> {
                let is_verbatim =
                    old.map(|old| repo.objects().read(old.id)).transpose()?.is_some_and(|old| Some(old) == current);
                let bytes =
                    if is_verbatim { repo.objects().read(id)? } else { repo.checkout().as_checked_out(path, id)? };
                Ok(if self.sources.file(path).is_some() { Text::new(bytes).bytes().to_vec() } else { bytes })
            };
            let version = new.map(|new| content(new.id).map(|content| (content, new.kind == EntryKind::Executable)));
            written.insert(path.clone(), version.transpose()?);
        }
        Ok(Ok(written))
    }

    /// The file with the partition's earlier changes.
    fn current(&mut self, this: &Try<'_>, path: &RepoPath) -> Tried<Option<Vec<u8>>> {
        self.tester.leave()?;
        self.sources.read(self.repo, [path].into_iter())?;
        Ok(match self.sources.get(path) {
            Source::Uncommitted => Err(triage::uncommitted(path)),
            _ => Ok(self.sources.render(this.earlier, path).map(|file| file.content)),
        })
    }

    /// Makes the edits that a reply lists, one after the other.
    fn edited(&mut self, this: &Try<'_>, edits: &[Edit]) -> Tried<Written> {
        let mut written = Written::new();
        for Edit { file, op } in edits {
            let fail = |cause: &str| {
                Ok(Err(Verdict::verify_fail(format!("the fixer's edit of {file} cannot be made: {cause}"))))
            };
            let path = match self.resolve(this, file)? {
                Ok(path) => path,
                Err(cause) => return fail(&cause),
            };
            let current = match (written.remove(&path).flatten(), self.current(this, &path)?) {
                (_, Err(verdict)) => return Ok(Err(verdict)),
                (edited, Ok(current)) => edited.map(|(content, _)| content).or(current),
            };
            let content = match (op, current.map(Text::new)) {
                (Op::Create { content, .. }, None) => content.clone().into_bytes(),
                (Op::Create { .. }, Some(_)) => return fail("the file exists, and old_string is empty"),
                (_, None) => return fail("there is no such file"),
                (_, Some(text)) => match locate(&text, op) {
                    Ok(splices) => edit::apply(text.bytes(), &splices),
                    Err(Miss::AlreadyThere) => return fail("it is already there"),
                    Err(Miss::Gone(cause) | Miss::Unclear(cause)) => return fail(&cause),
                },
            };
            let executable =
                self.repo.objects().entry(this.before, &path)?.is_some_and(|entry| entry.kind == EntryKind::Executable);
            written.insert(path, Some((content, executable)));
        }
        Ok(Ok(written))
    }

    pub(super) fn change_for(&self, this: &Try<'_>, written: &Written) -> Result<Change, Verdict> {
        let (mut atoms, mut replaces) = (Vec::new(), Vec::new());
        for (path, wanted) in written {
            let original =
                self.sources.file(path).map(|file| Version { content: file.text.bytes(), executable: file.executable });
            let wanted = wanted.as_ref().map(|(content, executable)| Version { content, executable: *executable });
            let (added, taken) = amend(this.earlier, path, original, wanted);
            atoms.extend(added.into_iter().map(|atom| (path.clone(), atom)));
            replaces.extend(taken.into_iter().map(|atom| (path.clone(), atom)));
        }
        let change = Change::new(atoms)
            .ok()
            .map(|change| change.replacing(replaces))
            .filter(|change| this.earlier.takes(change));
        change.ok_or_else(|| Verdict::verify_fail("the change puts a file where a directory was, or the reverse"))
    }
}

/// What editors, agents and test runs leave behind in a project that does not ignore it.
fn is_litter(path: &RepoPath, is_editor: bool) -> bool {
    const NAMES: &[&str] = &["node_modules", "__pycache__", "venv", "target"];
    let is_tool_name = |name: &str| NAMES.contains(&name) || name.starts_with('.') || name.ends_with('~');
    matches!(path.extension().as_str(), "orig" | "rej" | "bak" | "log" | "tmp" | "swp" | "swo" | "pyc")
        || path.name().ends_with('~')
        || (is_tool_name(path.name()) && !is_editor)
        || path.ancestors().any(|dir| is_tool_name(dir.name()) && dir.name() != ".github")
}
