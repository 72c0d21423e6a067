//! What one worker works with, and how it calls an agent.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::briefing::{Briefing, in_full};
use crate::config::Settings;
use crate::edit::Composition;
use crate::fixer::{Agent, Answer, Call, Role};
use crate::model::{Finding, ModelTier, Observer, RepoPath, Scope};
use crate::pipeline::inspect::Inspector;
use crate::pipeline::item::{Item, Job};
use crate::pipeline::sources::Sources;
use crate::repo::{Id, Repo};
use crate::verify::Tester;

pub struct Workspace<'a> {
    pub briefing: &'a Briefing<'a>,
    pub repo: &'a Repo,
    pub sources: Sources,
    /// Holds the worker's own fork.
    pub tester: Tester<'a>,
    pub inspector: Inspector,
    pub observer: &'a dyn Observer,
}

/// The finding that a worker is busy with.
pub struct Task<'a> {
    pub item: &'a Item,
    /// The item's finding, with its lines where the earlier changes have put them.
    pub finding: Finding,
    pub job: &'a mut Job,
    /// The partition's earlier changes, and the tree that they give.
    pub earlier: &'a Composition<'a>,
    pub before: Id,
}

pub struct Request<'a> {
    pub role: Role,
    pub specialty: Option<&'a str>,
    pub model: Option<String>,
    pub prompt: String,
    /// What the fork holds.
    pub tree: Id,
    pub attachments: Option<PathBuf>,
}

impl<'a> Workspace<'a> {
    pub fn new(briefing: &'a Briefing<'a>, repo: &'a Repo, sources: Sources, observer: &'a dyn Observer) -> Self {
        let Briefing { settings, scene, .. } = briefing;
        let tester = Tester::new(repo, settings, observer, scene.start, &scene.run);
        Self { briefing, repo, sources, tester, inspector: Inspector::new(repo, settings), observer }
    }

    /// Returns the sources, with the files that its fixers brought in.
    pub fn finish(mut self) -> Result<Sources> {
        self.tester.leave()?;
        Ok(self.sources)
    }

    /// The model that is named, or else the tier's.
    pub fn model(&self, agent: &Agent, tier: ModelTier, named: Option<&str>) -> Option<String> {
        named.map(str::to_owned).or_else(|| model_for(self.briefing.settings, agent, tier))
    }

    /// Runs an agent in the fork as it stands.
    pub fn call(&mut self, task: &Task<'_>, agent: &Agent, request: &Request<'_>) -> Result<Answer> {
        let scratch = self.tester.log_path(if request.role == Role::Fixer { "-fixer" } else { "-reviewer" })?;
        std::fs::create_dir_all(&scratch).with_context(|| format!("cannot create {}", scratch.display()))?;
        let finding = &task.finding;
        let mut files: Vec<String> = finding.file.iter().cloned().collect();
        if let Scope::Listed(listed) = &finding.brief.scope {
            files.extend(listed.iter().filter(|file| Some(*file) != finding.file.as_ref()).cloned());
        }
        let place = self.tester.place()?;
        let answer = agent.call(&Call {
            role: request.role,
            specialty: request.specialty,
            prompt: &request.prompt,
            finding_id: &task.item.finding_id,
            finding,
            files: &files,
            model: request.model.as_deref(),
            round: task.job.round,
            timeout: self.briefing.settings.fixer_timeout,
            earlier: &task.job.failed.iter().map(in_full).collect::<Vec<_>>(),
            editor: &self.briefing.editor,
            scratch: &scratch,
            fork: place.fork().path(),
            attachments: request.attachments.as_deref(),
            test_command: self.briefing.tests_to_pass(),
            trusts_branch: request.role == Role::Fixer && self.briefing.is_own_branch,
            is_committed: &|name| is_committed(self.repo, request.tree, name),
            enter: &place.entrance_for_agent(None)?,
        })?;
        if answer.trouble.is_some() {
            agent.check_reachable(place.fork().path())?;
        }
        Ok(answer)
    }
}

/// The model that is set for the tier, or else the agent's own.
pub fn model_for(settings: &Settings, agent: &Agent, tier: ModelTier) -> Option<String> {
    let set = if tier == ModelTier::Strong { &settings.strong_model } else { &settings.standard_model };
    set.as_deref().or(agent.default_model(tier)).map(str::to_owned)
}

/// Whether `tree` has a file or a directory of this name at its root.
pub fn is_committed(repo: &Repo, tree: Id, name: &str) -> bool {
    RepoPath::new(name).is_some_and(|path| !matches!(repo.objects().entry(tree, &path), Ok(None)))
}
