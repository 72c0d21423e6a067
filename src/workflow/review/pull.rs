//! Finds the pull request that a run is about, and tells whether the checkout is on it.

use std::rc::Rc;

use anyhow::Result;

use crate::config::Settings;
use crate::forge::{self, Forge, Project, Pull, PullState, Target};
use crate::model::halt::ReviewHalt;
use crate::model::{Halt, Observer};
use crate::repo::{Remote, Repo, Upstream};

/// A pull request, with the forge that it is on.
pub struct ForgePull<'a> {
    pub project: Project,
    pub forge: Rc<dyn Forge + 'a>,
    pub pull: Pull,
}

pub enum LookupError {
    /// The forge could not be asked.
    Unreachable(Halt),
    /// The forge has no such pull request, or more than one.
    NotFound(ReviewHalt),
}

impl LookupError {
    pub fn into_halt(self) -> Halt {
        match self {
            Self::Unreachable(halt) => halt,
            Self::NotFound(halt) => halt.into(),
        }
    }
}

impl<E: Into<Halt>> From<E> for LookupError {
    fn from(error: E) -> Self {
        Self::Unreachable(error.into())
    }
}

impl<'a> ForgePull<'a> {
    /// Without a target, finds the pull request of the current branch.
    pub fn find(
        repo: &Repo,
        settings: &Settings,
        observer: &'a dyn Observer,
        target: Option<&Target>,
    ) -> Result<Self, LookupError> {
        observer.progress("asking the forge", None);
        let Some(target) = target else { return Self::of_current_branch(repo, settings, observer) };
        let project = Project::of_target(&repo.remotes().on_network()?, settings, target)?;
        let forge = project.connect(observer)?;
        match forge.pull(target.number) {
            Ok(pull) => Ok(Self { project, forge, pull }),
            Err(error) if error.status() == Some(404) => {
                // A private repository is also "not found" without a login, and then that is the error to show.
                forge::if_allowed(forge.me())?;
                let pull = project.pull_name(target.number);
                Err(LookupError::NotFound(ReviewHalt::PullNotFound { pull, project: project.path }))
            }
            Err(error) => Err(error.into()),
        }
    }

    /// Looks in the first remote, then in the one called `upstream`. An open pull request wins over an ended one.
    fn of_current_branch(repo: &Repo, settings: &Settings, observer: &'a dyn Observer) -> Result<Self, LookupError> {
        let remotes = repo.remotes().on_network()?;
        let first = Project::of_target(&remotes, settings, &Target::default())?;
        let noun = first.pull_noun();
        let branch = repo.refs().current_branch()?.ok_or(LookupError::NotFound(ReviewHalt::DetachedHead { noun }))?;
        let upstream = repo.remotes().upstream(&branch)?;
        let forked_from = remotes.iter().skip(1).find(|remote| remote.name == "upstream");
        let forked_from = forked_from.and_then(|remote| first.on_same_forge(remote, settings));

        let mut first_ended = None;
        for project in std::iter::once(first).chain(forked_from) {
            let forge = project.connect(observer)?;
            let mut open = Vec::new();
            let mut ended = Vec::new();
            for pull in candidates(&*forge, &project, &branch, upstream.as_ref())? {
                if !is_checked_out(repo, settings, &project, &pull)? {
                    continue;
                }
                if pull.state == PullState::Open { open.push(pull) } else { ended.push(pull) }
            }
            if open.len() > 1 {
                let pulls = open.iter().map(|pull| project.pull_name(pull.number)).collect();
                return Err(LookupError::NotFound(ReviewHalt::SeveralPulls { branch, pulls }));
            }
            if let Some(pull) = open.pop() {
                return Ok(Self { project, forge, pull });
            }
            if first_ended.is_none() {
                first_ended = ended.into_iter().next().map(|pull| Self { project, forge, pull });
            }
        }
        first_ended.ok_or(LookupError::NotFound(ReviewHalt::NoPullForBranch { noun, branch }))
    }

    /// Such as `PR #12`.
    pub fn name(&self) -> String {
        self.project.pull_name(self.pull.number)
    }
}

/// The pull requests that may be the local branch's, by its name or by what it tracks.
fn candidates(
    forge: &dyn Forge,
    project: &Project,
    branch: &str,
    upstream: Option<&Upstream>,
) -> forge::Result<Vec<Pull>> {
    if let Some(number) = upstream.and_then(|upstream| tracked_pull(upstream, project)) {
        return Ok(vec![forge.pull(number)?]);
    }
    let found = match forge.pulls_from(branch) {
        Ok(found) => found,
        Err(error) => {
            // If the cause is a missing login, that is the error to show.
            forge::if_allowed(forge.me())?;
            return Err(error);
        }
    };
    match upstream.and_then(tracked_branch) {
        Some(tracked) if found.is_empty() && tracked != branch => forge.pulls_from(tracked),
        _ => Ok(found),
    }
}

fn tracked_branch(upstream: &Upstream) -> Option<&str> {
    upstream.name.strip_prefix("refs/heads/")
}

/// The number in `refs/pull/12/head`, which a branch may track if the forge's own program checked it out.
fn tracked_pull(upstream: &Upstream, project: &Project) -> Option<u64> {
    if upstream.remote.address != project.remote.address {
        return None;
    }
    let rest = upstream.name.strip_prefix("refs/pull/").or(upstream.name.strip_prefix("refs/merge-requests/"))?;
    rest.strip_suffix("/head")?.parse().ok()
}

/// The remote that holds the pull request's branch, if this repository has one.
pub fn source_remote(repo: &Repo, settings: &Settings, project: &Project, pull: &Pull) -> Result<Option<Remote>> {
    let Some(fork) = &pull.fork else { return Ok(Some(project.remote.clone())) };
    let mut remotes = Vec::new();
    if let Some(branch) = repo.refs().current_branch()?
        && let Some(upstream) = repo.remotes().upstream(&branch)?
    {
        remotes.push(upstream.remote);
    }
    remotes.extend(repo.remotes().on_network()?);
    let is_the_fork = |remote: &Remote| {
        project.on_same_forge(remote, settings).is_some_and(|other| other.path.eq_ignore_ascii_case(fork))
    };
    Ok(remotes.into_iter().find(is_the_fork))
}

/// Whether the current branch is the pull request's, under its own name or another.
pub fn is_checked_out(repo: &Repo, settings: &Settings, project: &Project, pull: &Pull) -> Result<bool> {
    let Some(branch) = repo.refs().current_branch()? else { return Ok(false) };
    let upstream = repo.remotes().upstream(&branch)?;
    let source = source_remote(repo, settings, project, pull)?;
    if let Some(upstream) = &upstream {
        if tracked_pull(upstream, project) == Some(pull.number) {
            return Ok(true);
        }
        let tracks_source = source.as_ref().is_some_and(|source| source.address == upstream.remote.address);
        if tracks_source && tracked_branch(upstream) == Some(&pull.branch) {
            // A branch that was merely started from the pull request's tracks it too. So under another name it
            // counts only if no local branch has the right name, or if that name is a fork's and may mean anything.
            return Ok(branch == pull.branch || repo.refs().branch_tip(&pull.branch)?.is_none() || pull.fork.is_some());
        }
    }
    if branch != pull.branch {
        return Ok(false);
    }
    if source.is_some() {
        return Ok(true);
    }
    // Any fork can have a branch of this name, so the checkout must also hold the pull request's head.
    match (repo.refs().commit_with_id(&pull.head)?, repo.refs().commit_named("HEAD")?) {
        (Some(pulls_head), Some(our_head)) => repo.history().is_ancestor(pulls_head, our_head),
        _ => Ok(false),
    }
}
