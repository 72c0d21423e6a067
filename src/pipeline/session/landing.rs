//! The end of a session: verdicts for the fixes that passed, the hooks, the last question, and the move of the branch.

use std::ops::Range;

use anyhow::Result;

use super::begin::Session;
use crate::audit::auto_mode;
use crate::model::halt::RunHalt;
use crate::model::text::{list, short};
use crate::model::{Deferral, Event, Failure, Halt, Observer, RepoPath};
use crate::pipeline::context::{Context, Destination};
use crate::pipeline::item::{Item, ItemId};
use crate::pipeline::options::{Grouping, Mode};
use crate::pipeline::target::Target;
use crate::pipeline::ui::Decision;
use crate::pipeline::{agents, evidence, gates, land};
use crate::repo::{BranchMove, BranchSwitch, Id, Lock};
use crate::verify::Mark;

impl Session<'_, '_> {
    /// Joins the commits that different rounds have planned for one group.
    pub fn join_groups(&mut self) -> Result<()> {
        if self.context.options.grouping != Grouping::Finding {
            let plan = std::mem::take(&mut self.plan);
            self.plan = land::join_groups(self.context, &mut self.inspector, self.start, self.run.items(), plan)?;
        }
        Ok(())
    }

    /// Defers the fixes to `path` from the `first` item on, which together left that file as it was.
    /// They stay if one of them also changes another file, or if that would make a commit that misses its test.
    pub fn take_back(&mut self, first: usize, path: &RepoPath, reason: &Deferral) -> Result<()> {
        let passed = self.run.items()[first..].iter().filter(|item| item.change().is_some());
        let (on_path, others): (Vec<&Item>, Vec<&Item>) =
            passed.partition(|item| item.written_paths().any(|written| written == path));
        let is_entangled = on_path.iter().any(|item| item.written_paths().any(|written| written != path));
        if is_entangled || (self.context.options.tests.each_commit && !others.is_empty()) {
            return Ok(());
        }
        let fixes: Vec<ItemId> = on_path.iter().map(|item| item.id).collect();
        let plan = std::mem::take(&mut self.plan);
        self.plan = land::without_fixes(self.context, self.start, self.run.items(), plan, &fixes, path)?;
        for id in fixes {
            self.run.item_mut(id).close(reason.clone());
        }
        Ok(())
    }

    pub(super) fn makes_commits(&self) -> bool {
        let is_uncommitted = matches!(self.run.goal.destination, Destination::WorkingTree(_))
            || self.context.options.target.snapshot().is_some();
        !self.run.result.dry_run && !is_uncommitted
    }

    /// An amended commit keeps its message.
    pub(super) fn writes_messages(&self) -> bool {
        self.makes_commits() && self.context.options.target != Target::Amend
    }

    /// Takes the planned commits in `range`, which follow the commit `parent`, through the user's hooks.
    fn run_hooks(&mut self, parent: Id, range: Range<usize>) -> Result<()> {
        let Context { repo, options, .. } = self.context;
        let later = self.plan.len() - range.end;
        if !options.skip_hooks {
            let tree = self.plan[range.end - 1].tree;
            let rewrites =
                land::pre_commit(repo, &mut self.judge.testbed.local.tester, self.run.recorder, parent, tree)?;
            if !rewrites.left.is_empty() {
                let left = list(rewrites.left);
                self.run
                    .note(format!("the pre-commit hook changed {left}, as it does without the fixes; left as it was"));
            }
            if rewrites.tree != tree {
                self.take_rewrites(range.clone(), rewrites.tree)?;
            }
        }
        // The hook's changes may have added a commit.
        let end = self.plan.len() - later;
        if self.writes_messages() {
            self.messages.finish(&mut self.judge.testbed.local.tester, &mut self.plan[range.start..end])?;
        }
        for planned in &mut self.plan[range.start..end] {
            planned.passed_hooks = true;
        }
        Ok(())
    }

    /// Shows each new commit to the user's hooks on its own, now. The first that they
    /// reject fails, and is dropped with those after it; the earlier ones can still land.
    pub fn run_hooks_on_each(&mut self) -> Result<()> {
        if !self.makes_commits() {
            return Ok(());
        }
        self.format()?;
        let repo = self.context.repo;
        while let Some(at) = self.plan.iter().position(|planned| !planned.passed_hooks) {
            let parent = match self.plan[..at].last() {
                Some(last) => repo.commits().scratch_commit(last.tree, self.start)?,
                None => self.start,
            };
            if let Err(error) = self.run_hooks(parent, at..at + 1) {
                let cause = Halt::from(error).wording();
                let rejected = self.plan.split_off(at).swap_remove(0);
                for &id in &rejected.items {
                    self.run.item_mut(id).close(Failure::reread(cause.output.as_ref().unwrap_or(&cause.message)));
                }
                self.run.tip = Some(parent);
                return Err(RunHalt::CannotCommit { subject: rejected.subject().to_owned(), cause }.into());
            }
        }
        Ok(())
    }

    /// Lands every fix that has passed, in one move.
    pub fn land(&mut self) -> Result<()> {
        self.land_by(|_, advance| advance())
    }

    /// Like [`Self::land`]. `around` gets the move, and a function that makes it.
    pub fn land_by(&mut self, around: impl FnOnce(&BranchMove, &dyn Fn() -> Result<()>) -> Result<()>) -> Result<()> {
        let Context { repo, options, .. } = self.context;
        self.format()?;
        self.settle_fixups()?;
        if self.makes_commits()
            && let Some(first) = self.plan.iter().position(|planned| !planned.passed_hooks)
        {
            self.run_hooks(self.start, first..self.plan.len())?;
        }
        let mut parent = Some(self.start);
        if options.target == Target::Amend {
            self.plan = land::fold_into(self.context, self.start, std::mem::take(&mut self.plan))?;
            parent = land::parent_of(repo, self.start)?;
        }
        let Some(tree) = self.conclude()? else { return Ok(()) };
        self.tester().leave()?;
        if let Target::Uncommitted(snapshot) = options.target {
            if !self.confirm(self.run.head.branch.clone().as_deref(), &[], tree)? {
                return self.land_by(around);
            }
            self.write_uncommitted(snapshot, tree)?;
            self.forget_cached_fixes();
            return Ok(());
        }
        let commits = land::make_commits(repo, self.run.recorder, parent, &self.plan)?;
        self.run.tip = commits.last().copied();
        let step = self.move_to_tip();

        if !self.confirm(step.branch.as_deref(), &commits, tree)? {
            return self.land_by(around);
        }
        let auto_log = if options.mode == Mode::Auto { Some(auto_mode::Log::open(repo)?) } else { None };
        self.run.progress("landing", None);
        match &self.run.lock {
            Some(Ok(lock)) => around(&step, &|| repo.landing().land(lock, &step))?,
            // Detached commits need only reach the object store.
            _ => repo.objects().publish(step.new)?,
        }
        self.record_landing(&step, &commits, auto_log);
        self.forget_cached_fixes();
        Ok(())
    }

    /// Makes no commit, and takes the user's files from the start commit to the final tree. `record` gets the two first.
    pub fn leave_uncommitted(&mut self, lock: &Lock, record: impl FnOnce(Id, Id) -> Result<()>) -> Result<()> {
        self.format()?;
        let Some(tree) = self.conclude()? else { return Ok(()) };
        record(self.start, tree)?;
        self.write_to_files(lock, tree)?;
        self.run.result.uncommitted = self.plan.len();
        self.forget_cached_fixes();
        Ok(())
    }

    pub(super) fn planned_items(&self) -> impl Iterator<Item = &Item> {
        self.plan.iter().flat_map(|planned| &planned.items).map(|&id| &self.run.items()[id])
    }

    /// Gives the fixes that passed their verdicts. Returns the final tree, unless there is nothing to land or
    /// this is a dry run.
    fn conclude(&mut self) -> Result<Option<Id>> {
        let Context { repo, settings, options, .. } = self.context;
        let Some(tree) = self.plan.last().map(|planned| planned.tree) else {
            let falls_short = |item: &Item| matches!(item.deferral(), Some(Deferral::Untested(_)));
            if self.run.items().iter().any(falls_short) {
                return Err(evidence::nothing_tested(self.judge.summary()).into());
            }
            return Ok(None);
        };
        let ids: Vec<ItemId> = self.planned_items().map(|item| item.id).collect();
        let fixes: Vec<&Item> = ids.iter().map(|&id| &self.run.items()[id]).collect();
        self.judge.conclude(tree, &fixes)?;
        let supports = self.gatherer.conclude(&mut self.judge, &fixes, tree)?;
        if options.tests.required {
            evidence::halt_if_untested(self.judge.summary(), fixes.into_iter().zip(&supports))?;
        }
        for (id, support) in ids.into_iter().zip(supports) {
            self.run.item_mut(id).verify(support);
        }
        // Spares the pre-push hook a second look at the same change.
        Mark::inspected(repo, settings, repo.objects().tree_of(self.start)?, tree).set();
        if !self.run.result.dry_run {
            return Ok(Some(tree));
        }
        self.run.result.diff = Some(repo.trees().diff(self.start, tree)?);
        if self.context.options.target.snapshot().is_none() {
            self.run.result.planned = self.plan.iter().map(|planned| planned.subject().to_owned()).collect();
        }
        Ok(None)
    }

    fn move_to_tip(&self) -> BranchMove {
        let head = &self.run.head;
        let created = gates::new_branch(self.context.options, head);
        BranchMove {
            run: self.run.id().to_owned(),
            branch: created.map(str::to_owned).or_else(|| head.branch.clone()),
            old: self.start,
            new: self.tip(),
            commits: self.plan.len(),
            switch: created.map(|_| BranchSwitch { from: head.branch.clone() }),
            undoes: None,
            findings: land::fates(self.run.items()),
        }
    }

    /// Asks about the change to `tree`, if the user is to be asked, and halts on a no. `false` if the user has dropped
    /// fixes, so that there is a new plan to ask about.
    fn confirm(&mut self, branch: Option<&str>, commits: &[Id], tree: Id) -> Result<bool> {
        let Context { options, ui, .. } = self.context;
        let has_agents_work = self.planned_items().any(|item| item.job.is_some());
        // Whoever has dropped a fix has not yet said yes to the rest.
        self.asks_before_landing |= options.confirm || (options.fixing.confirm && has_agents_work);
        let decision =
            if self.asks_before_landing { ui.confirm(&self.preview(branch, commits, tree)?)? } else { Decision::Land };
        match decision {
            Decision::Land => Ok(true),
            Decision::Decline => Err(RunHalt::Declined.into()),
            Decision::Drop(fixes) => self.drop_fixes(&fixes).map(|()| false),
        }
    }

    /// Nothing after the landing may turn the run into a halt.
    fn record_landing(&mut self, step: &BranchMove, commits: &[Id], auto_log: Option<auto_mode::Log>) {
        for (&commit, planned) in commits.iter().zip(&self.plan) {
            self.run.record_commit(commit, planned.subject(), &planned.items);
        }
        self.run.result.branch = step.branch.clone();
        if self.run.lock.is_some() {
            let (old, new) = (step.old.to_string(), step.new.to_string());
            self.run.observe(&Event::Landed { branch: step.branch.clone(), old, new, commits: commits.len() });
        }
        if self.context.options.target == Target::Amend
            && let Err(error) = self.context.repo.commits().copy_notes(step.old, step.new)
        {
            self.run.note(format!("{error:#}"));
        }
        let lines = self.run.result.commits.iter().map(|commit| format!("{} {}", short(&commit.sha), commit.subject));
        if let Some(log) = auto_log
            && let Err(error) = log.record("commit", lines)
        {
            self.run.note(format!("{error:#}"));
        }
    }

    fn forget_cached_fixes(&self) {
        for job in self.planned_items().filter_map(|item| item.job.as_ref()) {
            agents::forget(self.context.repo, job);
        }
    }
}
