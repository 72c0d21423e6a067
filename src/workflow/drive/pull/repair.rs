//! Repairs a pull request in rounds: its conflicts, red checks and review comments become findings.

use anyhow::Result;

use super::decide::MOST_ROUNDS;
use super::head::{FailedCommand, HeadState};
use super::snapshot::PullSnapshot;
use crate::forge::CheckState;
use crate::forge::text::for_commit;
use crate::model::halt::{DriveHalt, PullProblem};
use crate::model::text::{list, one_line, truncate};
use crate::model::{Finding, ModelTier, RepoPath};
use crate::pipeline::LandedCommit;
use crate::repo::{Id, Remote, Repo};
use crate::workflow::drive::ending::blocked;
use crate::workflow::drive::shared::{FixResult, Pass, Push, Reproduction, Services, task};

/// How much of the end of a check's log a fixer gets.
const LOG_LINES: usize = 300;
const LOG_WIDTH: usize = 1000;
/// How often a branch is brought up to date, so that a busy base cannot keep a run going for ever.
const MOST_UPDATES: usize = 5;
const CONFLICT_MARKERS: [&str; 2] = ["<<<<<<< ", ">>>>>>> "];

pub struct Repairer<'a> {
    services: Services<'a>,
    /// The paths of the reproductions.
    frozen: Vec<String>,
    /// The reproductions whose tests the pull request may still lack.
    unchecked: &'a [Reproduction],
    /// How many rounds have begun.
    pub rounds: usize,
    /// How often the base has been merged in to meet its rules. That takes no round.
    updates: usize,
    /// Why the last round failed, if it did.
    pub last_failure: Option<String>,
}

impl<'a> Repairer<'a> {
    pub fn new(services: Services<'a>, reproductions: &'a [Reproduction]) -> Self {
        let frozen = reproductions.iter().flat_map(Reproduction::frozen).collect();
        Self { services, frozen, unchecked: reproductions, rounds: 0, updates: 0, last_failure: None }
    }

    /// Pushes a test that the fixer wrote and the pull request lacks. Returns whether the snapshot is out of date.
    pub fn add_test(&mut self, snapshot: &PullSnapshot) -> Result<bool> {
        let Services { repo, connection, narrator, writer, forks, .. } = self.services;
        let PullSnapshot { pull, name, head, .. } = snapshot;
        while let Some(reproduction) = self.unchecked.split_off_first() {
            let Some((new_tip, test)) = forks.commit_test(reproduction, *head)? else { continue };
            let is_ours = pull.fork.is_none() && pull.branch != connection.default_branch;
            if !is_ours || !reproduction.fits(repo, repo.objects().tree_of(*head)?)? {
                narrator.say(format!("the fixer's test judges {name}, but cannot be added to its branch"));
                continue;
            }
            let (remote, branch, commits) = (&connection.project.remote, &*pull.branch, vec![test]);
            writer.push(Push { remote, branch, expected_tip: Some(*head), built_on: *head, new_tip, commits })?;
            return Ok(true);
        }
        Ok(false)
    }

    /// One round. If no fix passes, nothing is pushed, and the next turn finds the same problem.
    pub fn repair(
        &mut self,
        snapshot: &PullSnapshot,
        problem: PullProblem,
        head: &HeadState,
        mut comments: Vec<Finding>,
    ) -> Result<()> {
        let Services { narrator, writer, forks, .. } = self.services;
        let PullSnapshot { pull, name, .. } = snapshot;
        let remote = self.remote_to_push_to(snapshot, problem)?;
        if problem != PullProblem::Behind {
            self.begin_round(name, problem)?;
        }
        let result = match problem {
            PullProblem::Behind => self.update_branch(snapshot)?,
            PullProblem::Conflicts => self.resolve_conflicts(snapshot)?,
            PullProblem::Checks => self.fix_red_checks(snapshot)?,
            PullProblem::Tiers => {
                let output = head.tiers.clone().and_then(Result::err).unwrap_or_default();
                self.fix_merged_tree(snapshot, self.finding(snapshot, "tiers", "make the tests pass", output))?
            }
            PullProblem::Reproduction => {
                let FailedCommand { command, output } =
                    head.reproductions.clone().and_then(Result::err).unwrap_or_default();
                let mut finding = self.finding(snapshot, "reproduction", "make the reproduction pass", output);
                finding.verify_cmd = Some(command);
                self.fix_merged_tree(snapshot, finding)?
            }
            PullProblem::Comments => {
                for comment in &mut comments {
                    comment.brief.frozen.clone_from(&self.frozen);
                }
                forks.fix(snapshot.head, snapshot.base, comments, Pass::Fix)?
            }
        };

        let Some(new_tip) = result.tip else {
            self.last_failure = Some(result.failure);
            narrator.say(format!("{name}, round {}: no repair passed", self.rounds));
            return Ok(());
        };
        self.last_failure = None;
        let push = Push {
            remote,
            branch: &pull.branch,
            expected_tip: Some(snapshot.head),
            built_on: snapshot.head,
            new_tip,
            commits: result.commits,
        };
        if !writer.push(push)? {
            narrator.say(format!("{} has moved meanwhile, so the repair is not pushed", pull.branch));
        }
        Ok(())
    }

    fn begin_round(&mut self, name: &str, problem: PullProblem) -> Result<()> {
        // A comment may hold a suggestion, which needs no fixer.
        if problem != PullProblem::Comments && !self.services.forks.has_fixer() {
            return Err(blocked(DriveHalt::NoFixerForRepair { pull: name.to_owned(), problem }));
        }
        self.rounds += 1;
        self.services.narrator.say(format!("{name}, round {} of {MOST_ROUNDS}: {problem}", self.rounds));
        Ok(())
    }

    fn update_branch(&mut self, snapshot: &PullSnapshot) -> Result<FixResult> {
        let (pull, base) = (snapshot.name.clone(), snapshot.pull.base.clone());
        if self.updates == MOST_UPDATES {
            return Err(blocked(DriveHalt::BaseKeepsMoving { pull, base, updates: MOST_UPDATES }));
        }
        self.updates += 1;
        self.services.narrator.say(format!("{pull} must be up to date with {base}"));
        let (tip, merge) = commit_merge(self.services.repo, snapshot, snapshot.merged.tree)?;
        Ok(FixResult { tip: Some(tip), commits: vec![merge], ..FixResult::default() })
    }

    fn remote_to_push_to<'s>(&self, snapshot: &'s PullSnapshot, problem: PullProblem) -> Result<&'s Remote> {
        let pull = snapshot.name.clone();
        let branch = &snapshot.pull.branch;
        let Some(remote) = &snapshot.source else {
            return Err(blocked(DriveHalt::NoRemoteForRepair { pull, problem }));
        };
        if snapshot.pull.fork.is_none() && *branch == self.services.connection.default_branch {
            return Err(blocked(DriveHalt::RepairOnDefaultBranch { pull, problem, branch: branch.clone() }));
        }
        Ok(remote)
    }

    /// The fixer's task in this round. `kind` goes into its id, and `output` shows the problem.
    fn finding(&self, snapshot: &PullSnapshot, kind: &str, summary: &str, output: String) -> Finding {
        let PullSnapshot { pull, name, .. } = snapshot;
        let tier = if self.rounds == MOST_ROUNDS { ModelTier::Strong } else { ModelTier::Standard };
        let mut context = format!("{name}: {}\n\n{}", pull.title, pull.body);
        if let Some(why) = &self.last_failure {
            context += &format!("\n\nThe last round was discarded:\n{why}");
        }
        let mut finding = task(format!("pr{}-{kind}", pull.number), for_commit(&one_line(summary)), &[tier]);
        finding.brief.context = Some(context);
        finding.brief.test_output = Some(output);
        finding.brief.frozen.clone_from(&self.frozen);
        finding
    }

    /// All the red checks get one finding, as they often have one cause.
    fn fix_red_checks(&self, snapshot: &PullSnapshot) -> Result<FixResult> {
        let Services { connection, forks, .. } = self.services;
        let mut output = String::new();
        for check in snapshot.checks_that(CheckState::Failed) {
            // A log may have expired, and the fixer can do without.
            let log = connection.forge.log_of(check).unwrap_or_else(|error| format!("no log: {error}"));
            output += &format!("The check {} failed: {}\n{}\n", check.name, check.summary, end_of_log(&log));
        }
        if let Some(failure) = forks.run_tiers(snapshot.head, snapshot.base, snapshot.merged.tree)? {
            output += &format!("In a local checkout:\n{failure}");
        }
        let names = list(snapshot.checks_that(CheckState::Failed).map(|check| &check.name));
        let finding = self.finding(snapshot, "checks", &format!("make {names} pass"), output);
        forks.fix(snapshot.head, snapshot.base, vec![finding], Pass::Repair)
    }

    /// The failure was seen on the merge with the base, so the base is merged in first if it adds anything.
    fn fix_merged_tree(&self, snapshot: &PullSnapshot, finding: Finding) -> Result<FixResult> {
        let Services { repo, forks, .. } = self.services;
        if repo.objects().tree_of(snapshot.head)? == snapshot.merged.tree {
            return forks.fix(snapshot.head, snapshot.base, vec![finding], Pass::Repair);
        }
        let (start, merge) = commit_merge(repo, snapshot, snapshot.merged.tree)?;
        let mut result = forks.fix(start, snapshot.base, vec![finding], Pass::Repair)?;
        result.commits.insert(0, merge);
        Ok(result)
    }

    fn resolve_conflicts(&self, snapshot: &PullSnapshot) -> Result<FixResult> {
        let Services { repo, forks, .. } = self.services;
        let PullSnapshot { pull, merged, .. } = snapshot;
        for path in &merged.conflicts {
            if !has_conflict_markers(repo, merged.tree, path)? {
                let path = path.to_string();
                let halt = DriveHalt::WholeFileConflict { path, base: pull.base.clone(), branch: pull.branch.clone() };
                return Err(blocked(halt));
            }
        }
        let files: Vec<String> = merged.conflicts.iter().map(ToString::to_string).collect();
        let mut finding = self.finding(snapshot, "conflicts", "resolve the merge conflicts", String::new());
        // A conflict in a test has to be resolved too.
        finding.brief.frozen.retain(|path| !files.contains(path));
        finding.hint = Some(format!(
            "{} was merged in. Keep what both sides meant, and leave no marker in: {}",
            pull.base,
            files.join(", ")
        ));
        let quoted = shlex::try_join(files.iter().map(String::as_str))?;
        let [opening, closing] = CONFLICT_MARKERS;
        finding.verify_cmd = Some(format!("! grep -qs -e '^{opening}' -e '^{closing}' -- {quoted}"));

        let start = repo.commits().scratch_commit(merged.tree, snapshot.head)?;
        let result = forks.fix(start, snapshot.base, vec![finding], Pass::ResolveConflicts)?;
        let Some(resolved) = result.tip else { return Ok(result) };
        // The pipeline's commit has only one parent, so a merge commit is made from its tree.
        let tree = repo.objects().tree_of(resolved)?;
        // Under --no-test the pipeline has not run the finding's check.
        for path in &merged.conflicts {
            if has_conflict_markers(repo, tree, path)? {
                return Ok(FixResult { failure: format!("{path} still has conflict markers"), ..FixResult::default() });
            }
        }
        let (tip, merge) = commit_merge(repo, snapshot, tree)?;
        Ok(FixResult { tip: Some(tip), commits: vec![merge], ..result })
    }
}

/// Commits `tree` as a merge of the base into the head, so that the push needs no force.
fn commit_merge(repo: &Repo, snapshot: &PullSnapshot, tree: Id) -> Result<(Id, LandedCommit)> {
    let subject = for_commit(&format!("Merge {} into {}", snapshot.pull.base, snapshot.pull.branch));
    let commit = repo.commits().commit_merge(tree, [snapshot.head, snapshot.base], &format!("{subject}\n"))?;
    Ok((commit, LandedCommit { sha: commit.to_string(), subject }))
}

fn has_conflict_markers(repo: &Repo, tree: Id, path: &RepoPath) -> Result<bool> {
    let Some(file) = repo.objects().entry(tree, path)?.filter(|entry| entry.kind.is_file()) else { return Ok(false) };
    let bytes = repo.objects().read(file.id)?;
    let is_marker = |line: &[u8]| CONFLICT_MARKERS.iter().any(|marker| line.starts_with(marker.as_bytes()));
    Ok(bytes.split(|&byte| byte == b'\n').any(is_marker))
}

/// The last lines of a check's log, without colours.
fn end_of_log(log: &str) -> String {
    let plain = anstream::adapter::strip_str(log).to_string();
    let mut lines: Vec<String> = plain.lines().rev().take(LOG_LINES).map(|line| truncate(line, LOG_WIDTH)).collect();
    lines.reverse();
    lines.join("\n")
}
