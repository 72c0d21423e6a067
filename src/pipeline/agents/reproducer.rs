//! Calls the fixer to write a test for a bug. That makes no fix, so it goes through none of the stages.

use anyhow::{Context as _, Result};

use super::collect::is_litter;
use super::workspace::{is_committed, model_for};
use crate::fixer::{Answer, Call, Role, prompt};
use crate::model::{Finding, ModelTier, Observer};
use crate::pipeline::context::Context;
use crate::repo::Id;
use crate::verify::{Check, Tester, runner};

pub struct Reproducer<'a> {
    pub context: Context<'a>,
    pub observer: &'a dyn Observer,
    pub run: &'a str,
    /// The commit that has the bug.
    pub start: Id,
    /// Its brief's context is the report of the bug.
    pub finding: &'a Finding,
}

/// What one call has left behind.
pub struct Draft {
    pub answer: Answer,
    /// The fork's trees around the call. What `fix.setup` changes is in both.
    pub before: Id,
    pub after: Id,
}

impl Reproducer<'_> {
    /// `earlier` says why each attempt so far did not reproduce the bug.
    pub fn prompt(&self, earlier: &[String]) -> Result<String> {
        let Context { repo, settings, options, .. } = self.context;
        let named = options.tests.command.as_deref().or(settings.test.as_deref());
        let suites = runner::detect(repo, settings, repo.objects().tree_of(self.start)?, named)?.suites;
        let test_command = Check::test_command(&suites.into_iter().map(Check::from).collect::<Vec<_>>());
        let report = self.finding.brief.context.as_deref().unwrap_or_default();
        Ok(prompt::for_reproducer(report, test_command.as_deref(), earlier))
    }

    pub fn call(&self, round: usize, tier: ModelTier, earlier: &[String]) -> Result<Draft> {
        let Context { repo, settings, options, .. } = self.context;
        let agent = options.fixing.fixer.as_ref().context("no fixer")?;
        agent.check_installed()?;
        self.observer.progress("the fixer is reproducing the bug", None);
        let mut tester = Tester::new(repo, settings, self.observer, self.start, self.run);
        let tree = repo.objects().tree_of(self.start)?;
        tester.must_prepare(tree)?;
        let before = tester.fork()?.snapshot(tree, |_| false)?;
        let untracked = tester.fork()?.strays()?;
        let scratch = tester.log_path("-reproducer")?;
        std::fs::create_dir_all(&scratch).with_context(|| format!("cannot create {}", scratch.display()))?;

        let place = tester.place()?;
        let answer = agent.call(&Call {
            role: Role::Reproducer,
            specialty: None,
            prompt: &self.prompt(earlier)?,
            finding_id: self.finding.id.as_deref().unwrap_or_default(),
            finding: self.finding,
            files: &[],
            model: model_for(settings, agent, tier).as_deref(),
            round,
            timeout: settings.fixer_timeout,
            earlier,
            editor: "",
            scratch: &scratch,
            fork: place.fork().path(),
            attachments: None,
            // It works from a stranger's report, so it is allowed no command that its program would refuse.
            test_command: None,
            trusts_branch: false,
            is_committed: &|name| is_committed(repo, tree, name),
            enter: &place.entrance_for_agent(None)?,
        })?;
        if answer.trouble.is_some() {
            agent.check_reachable(place.fork().path())?;
        }
        let after = place.fork().snapshot(before, |path| !is_litter(path, false) && !untracked.contains(path))?;
        Ok(Draft { answer, before, after })
    }
}
