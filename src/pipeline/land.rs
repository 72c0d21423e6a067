//! The end of a run: verdicts for the fixes that passed, the last question, and the move of the branch.

use std::collections::BTreeMap;

use anyhow::Result;

use super::approval::Preview;
use super::policy::Mode;
use super::run::{Context, Run};
use super::{commit, gates, message};
use crate::audit::auto_mode;
use crate::model::text::{count, list, short};
use crate::model::{Event, Halt, Observer, Status, Verdict};
use crate::repo::{BranchMove, BranchSwitch, Fate, Id};
use crate::verify::Mark;

impl Run<'_> {
    /// Lands every fix that has passed, in one move.
    pub fn land(&mut self) -> Result<()> {
        self.land_by(|_, advance| advance())
    }

    /// Like [`Self::land`], with `how` around the move itself.
    pub fn land_by(&mut self, how: impl FnOnce(&BranchMove, &dyn Fn() -> Result<()>) -> Result<()>) -> Result<()> {
        let Context { repo, policy, ui, .. } = self.context;
        let (Some(_), Some(bench)) = (self.conclude()?, &mut self.bench) else { return Ok(()) };
        let (start, tester) = (bench.start, &mut bench.judge.tester);
        if !policy.skip_hooks && self.plan.iter().any(|planned| !planned.is_vetted) {
            self.facts.notes.extend(commit::vet(repo, tester, self.recorder, start, &mut self.plan)?);
        }
        tester.leave()?;
        let commits = commit::commit_all(repo, self.recorder, start, &self.plan)?;
        bench.tip = commits.last().copied().unwrap_or(start);
        let created = gates::new_branch(policy, &self.head);
        let step = BranchMove {
            run: self.recorder.run().to_owned(),
            branch: created.map(str::to_owned).or_else(|| self.head.branch.clone()),
            old: start,
            new: bench.tip,
            commits: commits.len(),
            switch: created.map(|_| BranchSwitch { from: self.head.branch.clone() }),
            undoes: None,
            findings: self.fates(),
        };
        let has_unseen =
            policy.fixing.confirm && self.items.iter().any(|item| item.job.is_some() && item.change.is_some());
        if (policy.confirm || has_unseen) && !ui.confirm(&self.preview(&step, &commits)?)? {
            let next = "run the command again to land; tests that passed are not repeated";
            return Err(Halt::new("declined, nothing landed", next).into());
        }
        let auto_log = (policy.mode == Mode::Auto).then(|| auto_mode::Log::open(repo)).transpose()?;
        self.progress("landing", None);
        match &self.lock {
            Some(Ok(lock)) => how(&step, &|| repo.landing().land(lock, &step))?,
            _ => repo.objects().flush()?,
        }
        self.record_landing(&step, &commits, auto_log);
        self.forget_finished_fixes();
        Ok(())
    }

    /// Makes no commit, and lets `write` take the user's files from the start commit to the final tree.
    pub fn leave_uncommitted(&mut self, write: impl FnOnce(Id, Id) -> Result<()>) -> Result<()> {
        let Some((start, tree)) = self.conclude()? else { return Ok(()) };
        write(start, tree)?;
        self.facts.uncommitted = self.plan.len();
        self.forget_finished_fixes();
        Ok(())
    }

    /// Shows each new commit to the user's hooks on its own, now. The first that they
    /// reject fails, and is dropped with those after it; the earlier ones can still land.
    pub fn vet_commits(&mut self) -> Result<()> {
        let Context { repo, policy, .. } = self.context;
        let Some(bench) = self.bench.as_mut().filter(|_| !policy.skip_hooks && !policy.dry_run) else { return Ok(()) };
        while let Some(at) = self.plan.iter().position(|planned| !planned.is_vetted) {
            let parent = self.plan[..at]
                .last()
                .map_or(Ok(bench.start), |last| repo.commits().scratch_commit(last.tree, bench.start))?;
            match commit::vet(repo, &mut bench.judge.tester, self.recorder, parent, &mut self.plan[at..=at]) {
                Ok(note) => self.facts.notes.extend(note),
                Err(error) => {
                    let (halt, rejected) = (Halt::from(error), &self.plan[at]);
                    let verdict =
                        Verdict::verify_fail(halt.wording().output.as_ref().unwrap_or(&halt.wording().message));
                    rejected.items.iter().for_each(|&index| self.items[index].verdict = Some(verdict.clone()));
                    let message =
                        format!("cannot commit `{}`: {}", message::subject(&rejected.message), halt.wording().message);
                    self.plan.truncate(at);
                    bench.tip = parent;
                    return Err(Halt::Worded(crate::model::halt::Wording { message, ..halt.wording() }).into());
                }
            }
        }
        Ok(())
    }

    /// Gives the fixes that passed their verdicts. Returns the start commit and the final tree, unless
    /// there is nothing to land or this is a dry run.
    fn conclude(&mut self) -> Result<Option<(Id, Id)>> {
        let (Some(bench), Some(tree)) = (&mut self.bench, self.plan.last().map(|planned| planned.tree)) else {
            return Ok(None);
        };
        let (judge, start) = (&mut bench.judge, bench.start);
        let fixed: Vec<usize> = self.plan.iter().flat_map(|planned| planned.items.iter().copied()).collect();
        self.facts.notes.extend(judge.conclude(tree, fixed.iter().map(|&index| &self.items[index]))?);
        self.facts.tests = judge.summary();
        fixed.into_iter().for_each(|index| judge.pass(&mut self.items[index]));
        let Context { repo, settings, policy, .. } = self.context;
        Mark::inspected(repo, settings, repo.objects().tree_of(start)?, tree).set();
        if !policy.dry_run {
            return Ok(Some((start, tree)));
        }
        self.facts.diff = Some(repo.trees().diff(start, tree)?);
        self.facts.planned = self.plan.iter().map(|planned| message::subject(&planned.message).to_owned()).collect();
        Ok(None)
    }

    fn forget_finished_fixes(&self) {
        let landed = self.plan.iter().flat_map(|planned| &planned.items);
        landed.filter_map(|&index| self.items[index].job.as_ref()).for_each(|job| job.forget(self.context.repo));
    }

    /// The findings that a later run should know this one had.
    fn fates(&self) -> BTreeMap<String, Fate> {
        let mut known = BTreeMap::new();
        for item in &self.items {
            let fate = match &item.verdict {
                Some(verdict) if verdict.status == Status::Verified => Fate::Landed,
                _ if !item.read_at_start || item.finding.fix.edits().is_empty() => continue,
                _ if item.overlapped => Fate::Overlapped,
                _ => Fate::LeftOut,
            };
            known.entry(item.fingerprint.clone()).and_modify(|other| *other = fate.max(*other)).or_insert(fate);
        }
        known
    }

    fn preview<'s>(&'s self, step: &'s BranchMove, commits: &[Id]) -> Result<Preview<'s>> {
        let failed = self.items.iter().filter(|item| item.has_failed());
        let dropped: Vec<String> = failed.map(|item| item.location()).collect();
        let mut summary = vec![self.facts.tests.describe()];
        if !dropped.is_empty() {
            summary.push(format!("dropped {}: {}", count(dropped.len(), "failed fix"), list(dropped)));
        }
        Ok(Preview {
            branch: step.branch.as_deref(),
            commits: commits
                .iter()
                .zip(&self.plan)
                .map(|(id, planned)| (id.to_string(), message::subject(&planned.message)))
                .collect(),
            diff: self.context.repo.trees().diff(step.old, step.new)?,
            summary,
        })
    }

    /// Nothing after the landing may turn the run into a halt.
    fn record_landing(&mut self, step: &BranchMove, commits: &[Id], auto_log: Option<auto_mode::Log>) {
        for (&commit, planned) in commits.iter().zip(&self.plan) {
            planned.items.iter().for_each(|&index| self.items[index].commit = Some(commit));
            let (sha, subject) = (commit.to_string(), message::subject(&planned.message).to_owned());
            self.recorder.observe(&Event::Commit { sha: sha.clone(), subject: subject.clone() });
            self.facts.commits.push((sha, subject));
        }
        self.facts.branch = step.branch.clone();
        if self.lock.is_some() {
            let (old, new) = (step.old.to_string(), step.new.to_string());
            self.observe(&Event::Landed { branch: step.branch.clone(), old, new, commits: commits.len() });
        }
        let lines = self.facts.commits.iter().map(|(sha, subject)| format!("{} {subject}", short(sha)));
        if let Some(Err(error)) = auto_log.map(|log| log.record("commit", lines)) {
            self.facts.notes.push(format!("{error:#}"));
        }
    }
}
