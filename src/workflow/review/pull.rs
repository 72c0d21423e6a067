//! Finds the pull request that a run is about, and tells whether the checkout is on it.

use std::rc::Rc;

use anyhow::Result;

use crate::forge::{self, Forge, Project, Pull, PullState, Target};
use crate::model::Halt;
use crate::pipeline::Context;
use crate::repo::{Remote, Upstream};

pub struct OnForge<'a> {
    pub project: Project,
    pub forge: Rc<dyn Forge + 'a>,
    pub pull: Pull,
}

pub enum Miss {
    /// The forge could not be asked.
    Unreachable(Halt),
    /// It has no such pull request.
    Absent(Halt),
}

impl Miss {
    pub fn into_halt(self) -> Halt {
        let (Self::Unreachable(halt) | Self::Absent(halt)) = self;
        halt
    }
}

impl<E: Into<Halt>> From<E> for Miss {
    fn from(error: E) -> Self {
        Self::Unreachable(error.into())
    }
}

impl<'a> OnForge<'a> {
    pub fn find(context: Context<'a>, target: Option<&Target>) -> Result<Self, Miss> {
        context.ui.progress("asking the forge", None);
        let (remotes, settings) = (context.repo.remotes().on_network()?, context.settings);
        let Some(target) = target else { return Self::of_current_branch(context, &remotes) };
        let project = Project::at(Project::remote_of(&remotes, settings, target)?, settings, target)?;
        let forge = forge::connect(&project, context.ui)?;
        match forge.pull(target.number) {
            Ok(pull) => Ok(Self { project, forge, pull }),
            Err(error) if error.status() == Some(404) => {
                // Without a login, a private repository is not found either.
                forge.me()?;
                let message = format!("{} not found in {}", project.pull_name(target.number), project.path);
                Err(Miss::Absent(Halt::new(message, "check the number, or give its URL")))
            }
            Err(error) => Err(error.into()),
        }
    }

    /// Looks in `origin`, then in the repository that it is a fork of by convention.
    fn of_current_branch(context: Context<'a>, remotes: &[Remote]) -> Result<Self, Miss> {
        let (Context { repo, settings, .. }, any) = (context, Target::default());
        let first = Project::at(Project::remote_of(remotes, settings, &any)?, settings, &any)?;
        let absent = |message: String| Miss::Absent(Halt::new(message, "push the branch and open one, or name it"));
        let noun = first.pull_noun();
        let branch = repo.refs().current_branch()?.ok_or_else(|| absent(format!("a detached HEAD has no {noun}")))?;
        let upstream = repo.remotes().upstream(&branch)?;
        let followed = upstream.as_ref().and_then(|upstream| upstream.name.strip_prefix("refs/heads/"));
        let parent = remotes.iter().skip(1).find(|remote| remote.name == "upstream");
        let parent = parent.and_then(|remote| first.beside(remote, settings));

        let mut ended = None;
        for project in [Some(first), parent].into_iter().flatten() {
            let forge = forge::connect(&project, context.ui)?;
            let mut found = match upstream.as_ref().and_then(|upstream| followed_pull(upstream, &project)) {
                Some(number) => vec![forge.pull(number)?],
                None => forge.pulls_from(&branch).or_else(|error| forge.me().and(Err(error)))?,
            };
            if let Some(name) = followed.filter(|name| *name != branch && found.is_empty()) {
                found = forge.pulls_from(name)?;
            }
            let mut ours = Vec::new();
            for pull in found {
                if is_checked_out(context, &project, &pull)? {
                    ours.push(pull);
                }
            }
            let (mut open, others): (Vec<_>, Vec<_>) = ours.into_iter().partition(|pull| pull.state == PullState::Open);
            if open.len() > 1 {
                let names: Vec<String> = open.iter().map(|pull| project.pull_name(pull.number)).collect();
                return Err(Miss::Absent(Halt::new(
                    format!("{branch} has {}", names.join(" and ")),
                    "name one of them",
                )));
            }
            if let Some(pull) = open.pop() {
                return Ok(Self { project, forge, pull });
            }
            ended = ended.or(others.into_iter().next().map(|pull| Self { project, forge, pull }));
        }
        ended.ok_or_else(|| absent(format!("no {noun} for branch {branch}")))
    }

    pub fn name(&self) -> String {
        self.project.pull_name(self.pull.number)
    }
}

/// The number in `refs/pull/12/head`, which is what a forge's own checkout command may follow.
fn followed_pull(upstream: &Upstream, project: &Project) -> Option<u64> {
    let rest = upstream.name.strip_prefix("refs/pull/").or(upstream.name.strip_prefix("refs/merge-requests/"))?;
    rest.strip_suffix("/head")?.parse().ok().filter(|_| upstream.remote.address == project.remote.address)
}

/// The remote that holds the pull request's branch.
pub fn source(context: Context<'_>, project: &Project, pull: &Pull) -> Result<Option<Remote>> {
    let Some(path) = &pull.fork else { return Ok(Some(project.remote.clone())) };
    let repo = context.repo;
    let upstream = repo.refs().current_branch()?.map(|branch| repo.remotes().upstream(&branch)).transpose()?.flatten();
    let mut remotes = upstream.map(|upstream| upstream.remote).into_iter().chain(repo.remotes().on_network()?);
    Ok(remotes
        .find(|remote| project.beside(remote, context.settings).is_some_and(|it| it.path.eq_ignore_ascii_case(path))))
}

/// Whether the current branch is the pull request's, under its own name or another.
pub fn is_checked_out(context: Context<'_>, project: &Project, pull: &Pull) -> Result<bool> {
    let Some(branch) = context.repo.refs().current_branch()? else { return Ok(false) };
    let (upstream, source) = (context.repo.remotes().upstream(&branch)?, source(context, project, pull)?);
    if let Some(upstream) = &upstream {
        let is_in_source = source.as_ref().is_some_and(|source| source.address == upstream.remote.address);
        let follows_it = is_in_source && upstream.name.strip_prefix("refs/heads/") == Some(&pull.branch);
        // A branch that was only started from the head of another's pull request follows that too.
        if followed_pull(upstream, project) == Some(pull.number) || (follows_it && branch == pull.branch) {
            return Ok(true);
        }
        if follows_it {
            return Ok(context.repo.refs().branch_tip(&pull.branch)?.is_none() || pull.fork.is_some());
        }
    }
    // Any fork can have a branch of the same name.
    let has_its_head = || -> Result<bool> {
        let (head, ours) = (context.repo.refs().commit_with_id(&pull.head)?, context.repo.refs().commit_named("HEAD")?);
        head.zip(ours).map_or(Ok(false), |(head, ours)| context.repo.history().is_ancestor(head, ours))
    };
    Ok(branch == pull.branch && (source.is_some() || has_its_head()?))
}
