//! Calls the fixer, and collects what it did or said as a change.

use anyhow::{Context, Result};

use super::workspace::{Request, Task, Workspace};
use super::written::{self, Written};
use crate::edit::Change;
use crate::fixer::reply::{self, Decision, Reply};
use crate::fixer::{Role, rules};
use crate::model::text::{list, one_line};
use crate::model::{Deferral, Failure, Finding, ModelTier, RepoPath, Scope};
use crate::pipeline::item::{Draft, Stop};
use crate::repo::{Id, Patched};

/// What one call of the fixer has given.
pub struct Made {
    pub change: Change,
    pub written: Written,
    /// The fixer's reply.
    pub report: String,
}

/// The fork before the fixer is called. What `fix.setup` has changed or made there is not the fixer's doing.
struct Baseline {
    tree: Id,
    untracked: Vec<RepoPath>,
}

/// The files that a fixer may change.
struct Bounds {
    is_anywhere: bool,
    is_editor: bool,
    /// Those of the finding and its scope.
    own: Vec<RepoPath>,
    /// Those that the fixer's diagnosis names.
    declared: Vec<RepoPath>,
}

pub fn call_fixer(
    workspace: &mut Workspace<'_>,
    task: &mut Task<'_>,
    tier: ModelTier,
    model: Option<&str>,
) -> Result<Made, Stop> {
    let briefing = workspace.briefing;
    let fixer = briefing.options.fixing.fixer.as_ref().context("no fixer")?;
    let baseline = prepare(workspace, task)?;
    let attachments = workspace.tester.log_path("-output")?;
    let request = Request {
        role: Role::Fixer,
        specialty: None,
        model: workspace.model(fixer, tier, model),
        prompt: briefing.prompt(&task.item.finding_id, &task.finding, task.job, Some(&attachments))?,
        tree: task.before,
        attachments: attachments.exists().then_some(attachments),
    };
    let answer = workspace.call(task, fixer, &request)?;
    if let Some(trouble) = answer.trouble {
        return Err(Failure::reread(trouble).into());
    }
    let reply = reply::read(&answer.text, briefing.needs_diagnosis()).map_err(Failure::reread)?;
    task.job.work.subject = reply.subject.clone();
    task.job.work.diagnosis = reply.diagnosis.clone();
    task.job.work.follow_up = reply.follow_up.clone();

    let bounds = bounds(workspace, task, &reply, fixer.is_editor())?;
    let written = match &reply.decision {
        Decision::Rejected { justification } => return Err(Deferral::FixerDeclined(one_line(justification)).into()),
        Decision::OutOfScope { reason } => return Err(Deferral::OutOfScope(one_line(reason)).into()),
        Decision::ApplyRequired(edits) => {
            // A fixer that cannot edit is not asked again.
            task.job.attempts.truncate(1);
            written::by_edits(workspace, task, edits)?
        }
        Decision::Applied { patch } => left_in_fork(workspace, task, &baseline, &bounds, patch.as_deref())?,
    };
    if written.is_empty() && fixer.is_editor() {
        return Err(Deferral::UnchangedInEditor.into());
    }
    if written.is_empty() {
        return Err(Failure::reread(format!("no change: the fixer edited no file\n{}", answer.text)).into());
    }
    if let Some(path) = written.keys().find(|path| task.finding.brief.frozen.contains(&path.to_string())) {
        return Err(Failure::reread(format!("changed {path}, which is the reproduction that judges the fix")).into());
    }
    let is_named = |path: &RepoPath| {
        let Finding { summary, why, hint, .. } = &task.item.finding;
        bounds.own.contains(path) || why.iter().chain(hint).chain([summary]).any(|text| text.contains(path.name()))
    };
    let deleted = written.iter().filter(|(path, file)| file.is_none() && !is_named(path) && !bounds.is_editor);
    task.job.work.deleted = deleted.map(|(path, _)| path.to_string()).collect();
    let has_reviewer = briefing.options.fixing.reviewer.is_some();
    bounds.check(&task.item.finding.brief.scope, has_reviewer && reply.divergences.is_some(), &written)?;
    Ok(Made { change: written::as_change(workspace, task, &written)?, written, report: answer.text })
}

/// Gives the fork the task's tree, or the user's last draft of it.
fn prepare(workspace: &mut Workspace<'_>, task: &Task<'_>) -> Result<Baseline> {
    let tester = &mut workspace.tester;
    tester.must_prepare(task.before)?;
    let mut baseline = Baseline { tree: task.before, untracked: Vec::new() };
    if workspace.briefing.settings.setup.is_some() {
        baseline.tree = tester.fork()?.snapshot(task.before, |_| false)?;
        baseline.untracked = tester.fork()?.strays()?;
    }
    if let Some(draft) = &task.job.draft
        && draft.before == baseline.tree
    {
        tester.must_prepare(draft.after)?;
    }
    Ok(baseline)
}

fn bounds(workspace: &mut Workspace<'_>, task: &Task<'_>, reply: &Reply, is_editor: bool) -> Result<Bounds> {
    let scope = &task.item.finding.brief.scope;
    let mut own: Vec<RepoPath> = task.item.paths().cloned().collect();
    if let Scope::Listed(files) = scope {
        for file in files {
            own.extend(written::resolve(workspace, task, file)?.ok());
        }
    }
    let mut declared = Vec::new();
    for file in reply.diagnosis.iter().flat_map(|diagnosis| &diagnosis.affected_files) {
        declared.extend(written::resolve(workspace, task, file)?.ok());
    }
    Ok(Bounds { is_anywhere: is_editor || *scope == Scope::Anywhere, is_editor, own, declared })
}

impl Bounds {
    /// `is_for_review` says that the fixer has owned up to a divergence, and that a reviewer will judge it.
    fn check(&self, scope: &Scope, is_for_review: bool, written: &Written) -> Result<(), Failure> {
        let is_listed = matches!(scope, Scope::Listed(_));
        if self.is_anywhere || (is_listed && is_for_review) {
            return Ok(());
        }
        let is_allowed = |path: &RepoPath| self.own.contains(path) || (!is_listed && self.declared.contains(path));
        let outside: Vec<&RepoPath> = written.keys().filter(|path| !is_allowed(path)).collect();
        if outside.is_empty() {
            return Ok(());
        }
        let rule = if is_listed {
            "outside the item's files, with no divergence for a reviewer to accept"
        } else {
            "neither the finding's file nor in affected_files"
        };
        Err(Failure::reread(format!("out of scope: changed {}, {rule}", list(outside))))
    }
}

/// The fork's diff, or else the reply's. A new file that nobody named is a stray, and is left behind.
fn left_in_fork(
    workspace: &mut Workspace<'_>,
    task: &mut Task<'_>,
    baseline: &Baseline,
    bounds: &Bounds,
    patch: Option<&str>,
) -> Result<Written, Stop> {
    let repo = workspace.repo;
    let is_work = |path: &RepoPath| !is_litter(path, bounds.is_editor) && !baseline.untracked.contains(path);
    let is_wanted = |path: &RepoPath| {
        bounds.own.contains(path)
            || bounds.declared.contains(path)
            || (bounds.is_anywhere && bounds.declared.is_empty() && is_work(path))
    };
    let before = baseline.tree;
    let fork = workspace.tester.fork()?;
    let mut after = fork
        .snapshot(before, is_wanted)
        .map_err(|error| Failure::reread(format!("cannot read the fixer's work: {error:#}")))?;
    let strays: Vec<RepoPath> = fork.strays()?.into_iter().filter(is_work).collect();
    if after == before
        && let Some(patch) = patch
    {
        after = match fork.patched(before, patch)? {
            Patched::Tree(tree) => tree,
            Patched::Refused(cause) => {
                return Err(Failure::reread(format!("the reply's diff does not apply: {cause}")).into());
            }
        };
    }
    task.job.diff = Some(repo.trees().diff(before, after)?).filter(|diff| !diff.is_empty());
    if !strays.is_empty()
        && let Some(needed) = rules::needed_stray(&repo.trees().diff(before, after)?, &strays)
    {
        return Err(Failure::reread(format!("uses {needed}, a new file that is not in affected_files")).into());
    }
    task.job.work.strays = strays.iter().map(ToString::to_string).collect();
    if bounds.is_editor && after != before {
        let patch = workspace.tester.log_path(".patch")?;
        std::fs::write(&patch, repo.trees().diff(before, after)? + "\n").context("cannot save the edit")?;
        task.job.draft = Some(Draft { before, after, patch });
    }
    written::in_tree(workspace, task, after, &repo.trees().changed_paths(before, after)?)
}

/// What editors, agents and test runs leave behind in a project that does not ignore it.
pub(super) fn is_litter(path: &RepoPath, is_editor: bool) -> bool {
    const NAMES: &[&str] = &["node_modules", "__pycache__", "venv", "target"];
    let is_tool_name = |name: &str| NAMES.contains(&name) || name.starts_with('.') || name.ends_with('~');
    matches!(path.extension().as_str(), "orig" | "rej" | "bak" | "log" | "tmp" | "swp" | "swo" | "pyc")
        || path.name().ends_with('~')
        || (is_tool_name(path.name()) && !is_editor)
        || path.ancestors().any(|dir| is_tool_name(dir.name()) && dir.name() != ".github")
}
