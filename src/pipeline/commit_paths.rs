//! One finding that the caller has fixed in the working tree becomes one checked commit.

use anyhow::Result;

use super::item::Input;
use super::paths::Resolver;
use super::policy::OnFailure;
use super::run::{Context, Run, run};
use super::{Report, inspect, intake, message, round};
use crate::model::text::{list, short};
use crate::model::{Event, Finding, Halt, Header, Observer, RepoPath, Verdict};

/// Commits `files` as they are on disk, if they pass tiers 1 and 2.
pub fn commit(context: Context<'_>, finding: Finding, files: &[RepoPath]) -> Report {
    run(context, "commit", Header::default(), |run| {
        let mut resolver = Resolver::new(context.repo, run.tree()?);
        run.items.push(intake::item(&mut resolver, Input::default(), finding)?);
        run.commit_files(files)
    })
}

impl Run<'_> {
    fn commit_files(&mut self, files: &[RepoPath]) -> Result<()> {
        let (Context { repo, policy, .. }, before) = (self.context, self.tree()?);
        // This command has no --branch.
        let advice = |halt: Halt| {
            Halt::Worded(crate::model::halt::Wording {
                next: halt.wording().next.replace(", or pass --branch NAME to land on a new one", ""),
                ..halt.wording()
            })
        };
        self.begin().map_err(|error| advice(error.into()))?;
        let (Some(bench), [item]) = (&mut self.bench, self.items.as_mut_slice()) else { return Ok(()) };
        let after = repo.staging().tree_with_files(bench.start, files)?;
        if after == before {
            return Err(Halt::new(format!("no change in {}", list(files)), "edit the files, then commit").into());
        }
        inspect::as_one(repo, &mut bench.syntax, before, after, item)?;
        round::halt_on_failure(OnFailure::Halt, std::slice::from_ref(item)).map_err(|halt| {
            Halt::Worded(crate::model::halt::Wording {
                next: "correct the file, then commit again".to_owned(),
                ..halt.wording()
            })
        })?;

        let text = message::for_items(&[item], true, super::policy::Grouping::Finding);
        let commit = repo.history().read_commit(repo.staging().commit_only(
            &repo.trees().changed_paths(before, after)?,
            &text,
            !policy.skip_hooks,
        )?)?;
        // A hook may have changed what was checked.
        if commit.tree != after {
            inspect::as_one(repo, &mut bench.syntax, before, commit.tree, item)?;
        }
        let verified = Verdict { unchecked: item.unchecked.clone(), ..Verdict::verified(item.tier_before_tests()) };
        (item.verdict, item.commit) = (item.verdict.take().or(Some(verified)), Some(commit.id));
        let (sha, subject) = (commit.id.to_string(), message::subject(&commit.message).to_owned());
        self.facts.ending = Some(format!("committed {}", short(&sha)));
        self.observe(&Event::Commit { sha: sha.clone(), subject: subject.clone() });
        self.facts.commits.push((sha, subject));
        Ok(())
    }
}
