//! `git fix commit`: one finding that the caller has fixed in the working tree becomes one checked commit.

use anyhow::{Context as _, Result};

use super::report::Report;
use crate::model::halt::{RunHalt, WayOn};
use crate::model::text::short;
use crate::model::{Batch, Finding, Halt, Header, RepoPath};
use crate::pipeline::{self, Context, Goal, Run, Session, message};

/// Commits `files` as they are on disk, if they pass tiers 1 and 2.
pub fn commit(context: Context<'_>, finding: Finding, files: &[RepoPath]) -> Report {
    let result = pipeline::run(context, Goal::of("commit"), |run| {
        run.add(vec![Batch { findings: vec![finding], ..Batch::default() }])?;
        commit_files(run, files)
    });
    let mut report = Report::new(result, Header::default());
    report.ending = report.commits.first().map(|commit| format!("committed {}", short(&commit.sha)));
    report
}

fn commit_files(run: &mut Run<'_>, files: &[RepoPath]) -> Result<()> {
    let Context { repo, options, .. } = run.context();
    let item = run.items().first().context("no finding to commit")?;
    let (id, mut text) = (item.id, message::for_items(run.context(), &[item], true));
    if options.signoff {
        text = message::signed_off(&text, &repo.commits().committer()?.name_and_address());
    }
    let mut session = Session::begin(run, None).map_err(|error| match Halt::from(error) {
        Halt::Run(halt) if matches!(*halt, RunHalt::OnBaseBranch { .. }) => {
            RunHalt::OnBaseBranch { has_branch_flag: false }.into()
        }
        other => other,
    })?;
    let before = session.planned_tree()?;
    let after = repo.staging().tree_with_files(session.tip(), files)?;
    if after == before {
        return Err(RunHalt::NoChange(files.to_vec()).into());
    }
    let inspected = session.inspect(id, after, WayOn::CommitAgain)?;
    let changed = repo.trees().changed_paths(before, after)?;
    let commit = repo.staging().commit_only(&changed, &text, !options.skip_hooks)?;
    session.record_commit(id, &repo.history().read_commit(commit)?, (after, inspected))
}
