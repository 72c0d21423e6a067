//! Gives each message what `git commit` would: the sign-off, then the prepare-commit-msg and commit-msg hooks.

use std::collections::HashMap;
use std::fs;

use anyhow::Result;

use super::commits::PlannedCommit;
use crate::model::Observer;
use crate::model::halt::{Rejection, RunHalt};
use crate::pipeline::context::Context;
use crate::pipeline::message;
use crate::repo::UserHook;
use crate::verify::{Tester, log};

const PREPARE: &str = "prepare-commit-msg";
const CHECK: &str = "commit-msg";

pub struct Messages<'a> {
    context: Context<'a>,
    observer: &'a dyn Observer,
    /// What became of each message that was tried, so that the hooks need not see it again.
    tried: HashMap<String, String>,
    pub note: Option<String>,
}

/// What each message goes through.
struct Steps {
    signer: Option<String>,
    hooks: Vec<(&'static str, UserHook)>,
    is_fork_ready: bool,
}

impl<'a> Messages<'a> {
    pub fn new(context: Context<'a>, observer: &'a dyn Observer) -> Self {
        Self { context, observer, tried: HashMap::new(), note: None }
    }

    /// Halts if a hook rejects a message that `plan` gives. `plan` is called only if there is a hook.
    pub fn try_out(&mut self, tester: &mut Tester<'_>, plan: impl FnOnce() -> Vec<PlannedCommit>) -> Result<()> {
        let mut steps = self.steps()?;
        if steps.hooks.is_empty() {
            return Ok(());
        }
        let plan = plan();
        for (done, planned) in plan.iter().enumerate() {
            if !self.tried.contains_key(&planned.message) {
                self.observer.progress("message hooks", Some((done, plan.len())));
                let finished = self.pass_through(tester, &mut steps, &planned.message)?;
                self.tried.insert(planned.message.clone(), finished);
            }
        }
        Ok(())
    }

    /// Gives each commit its final message.
    pub fn finish(&mut self, tester: &mut Tester<'_>, plan: &mut [PlannedCommit]) -> Result<()> {
        let (mut steps, total) = (self.steps()?, plan.len());
        for (done, planned) in plan.iter_mut().enumerate() {
            if !steps.hooks.is_empty() {
                self.observer.progress("message hooks", Some((done, total)));
            }
            // Each result is used once, since a hook may add an id that no two commits can share.
            planned.message = match self.tried.remove(&planned.message) {
                Some(finished) => finished,
                None => self.pass_through(tester, &mut steps, &planned.message)?,
            };
        }
        Ok(())
    }

    fn steps(&self) -> Result<Steps> {
        let Context { repo, options, .. } = self.context;
        // As in `git commit`, --no-verify does not skip prepare-commit-msg.
        let names: &[&str] = if options.skip_hooks { &[PREPARE] } else { &[PREPARE, CHECK] };
        let mut hooks = Vec::new();
        for &name in names {
            hooks.extend(repo.hooks().find(name)?.map(|hook| (name, hook)));
        }
        let signer = if options.signoff { Some(repo.commits().committer()?.name_and_address()) } else { None };
        Ok(Steps { signer, hooks, is_fork_ready: false })
    }

    fn pass_through(&mut self, tester: &mut Tester<'_>, steps: &mut Steps, text: &str) -> Result<String> {
        let repo = self.context.repo;
        let mut text = steps.signer.as_ref().map_or_else(|| text.to_owned(), |who| message::signed_off(text, who));
        for (name, hook) in &steps.hooks {
            if !steps.is_fork_ready {
                tester.check_out_start()?;
                steps.is_fork_ready = true;
            }
            let (path, log) = tester.new_log()?;
            let draft = tempfile::Builder::new().prefix("COMMIT_EDITMSG").tempfile_in(repo.state_dir())?;
            fs::write(draft.path(), &text)?;
            let command = hook.command().arg(draft.path()).args((*name == PREPARE).then_some("message"));
            let accepted = tester.in_fork(command, &log)?.success();
            let edited = String::from_utf8_lossy(&fs::read(draft.path())?).replace('\0', "");
            let is_rejected = !accepted || edited.trim().is_empty();
            // Otherwise there would be no way past a hook that cannot work in a fork.
            if is_rejected && self.context.options.skip_hooks {
                self.note = Some(format!("the {name} hook failed, and was passed over; see {}", path.display()));
                continue;
            }
            if is_rejected {
                let subject = Some((*name, message::subject(&text).to_owned()));
                let output = log::tail(&log::read(&path));
                return Err(RunHalt::HookRejected(Rejection { subject, output, log: path }).into());
            }
            // A thousand commits would leave a thousand logs that say nothing.
            let _ = fs::remove_file(path);
            text = format!("{}\n", edited.trim());
        }
        Ok(text)
    }
}
