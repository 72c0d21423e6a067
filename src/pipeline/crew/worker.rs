//! One worker: takes a partition's findings in order, each on top of the earlier ones.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::job::Job;
use super::{Crew, cache};
use crate::edit::{Atom, Change, Composition};
use crate::fixer::{Agent, Answer, Call, Role};
use crate::model::text::digest;
use crate::model::{Attempt, Finding, ModelTier, Observer, Scope, Verdict};
use crate::pipeline::item::Item;
use crate::pipeline::sources::Sources;
use crate::pipeline::syntax::Syntax;
use crate::repo::{Id, Repo};
use crate::verify::{Tester, log};

pub struct Worker<'a> {
    pub(super) crew: &'a Crew<'a>,
    pub(super) repo: &'a Repo,
    pub(super) sources: Sources,
    pub(super) tester: Tester<'a>,
    pub(super) syntax: Syntax,
    observer: &'a dyn Observer,
}

/// One try at one finding.
pub(super) struct Try<'a> {
    pub item: &'a Item,
    /// The item's finding, with its lines where the earlier changes have put them.
    pub finding: Finding,
    pub job: &'a mut Job,
    /// The partition's earlier changes, and the tree that they give.
    pub earlier: &'a Composition<'a>,
    pub before: Id,
}

/// A failure is followed by the next try; any other verdict is final.
pub(super) type Tried<T> = Result<Result<T, Verdict>>;

impl<'a> Worker<'a> {
    pub fn new(crew: &'a Crew<'a>, repo: &'a Repo, sources: Sources, observer: &'a dyn Observer) -> Self {
        let tester = Tester::new(repo, crew.settings, observer, crew.start, crew.run, false);
        Self { crew, repo, sources, tester, syntax: Syntax::new(repo, crew.settings), observer }
    }

    pub fn finish(mut self) -> Result<Sources> {
        self.tester.leave()?;
        Ok(self.sources)
    }

    pub fn work_through(&mut self, mut members: Vec<(usize, &mut Item)>) -> Result<()> {
        for at in 0..members.len() {
            let (done, [(_, item), ..]) = members.split_at_mut(at) else { break };
            let Some(mut job) = item.job.take_if(|_| item.verdict.is_none()) else { continue };
            let mut earlier = Composition::default();
            for (index, change) in done.iter().filter_map(|(index, item)| Some((*index, item.candidate()?))) {
                // A fixer is shown a file where the finding says it is; a rename composes with its change later.
                if earlier.takes(change) && !change.atoms().iter().any(|(_, atom)| matches!(atom, Atom::MoveTo(_))) {
                    earlier.add(index, change);
                }
            }
            let outcome = match item.change.take().filter(|change| earlier.takes(change)) {
                Some(change) => Ok(Ok(change)),
                None => self.fix(item, &mut job, &earlier),
            };
            if let Ok(Ok(change)) = &outcome {
                job.builds_on = earlier.supports(change).unwrap_or_default();
            }
            item.job = Some(job);
            match outcome? {
                Ok(change) => item.change = Some(change),
                Err(verdict) => item.verdict = Some(verdict),
            }
        }
        Ok(())
    }

    fn fix(&mut self, item: &Item, job: &mut Job, earlier: &Composition<'_>) -> Tried<Change> {
        self.observer.progress(&item.location(), None);
        let before = self.sources.tree_with(self.repo, earlier)?;
        let key = self.cache_key(item, before)?;
        job.cache_key = Some(key.clone());
        let mut this = Try { item, finding: self.moved(item, earlier), job, earlier, before };
        if let Some(change) = self.recall(&mut this, &key)? {
            return Ok(Ok(change));
        }
        this.job.is_recalled = false;
        while let Some(attempt) = this.job.attempts.front().cloned() {
            this.job.work.strays.clear();
            let made = match attempt {
                Attempt::Fixer { tier, model } => self.by_fixer(&mut this, tier, model.as_deref())?,
                Attempt::Exact => match this.job.stated.clone().filter(|change| earlier.takes(change)) {
                    Some(change) => self.vet_exact(&mut this, change)?,
                    None => {
                        this.job.attempts.pop_front();
                        continue;
                    }
                },
            };
            match made {
                Ok((change, after)) => {
                    cache::keep(self.repo, &key, this.job, before, after)?;
                    return Ok(Ok(change));
                }
                Err(verdict) if !verdict.status.is_failure() => return Ok(Err(verdict)),
                Err(verdict) => {
                    let verdict = self.filed(verdict)?;
                    if let Some(last) = self.crew.after_failure(&item.id, this.job, verdict, self.observer) {
                        return Ok(Err(last));
                    }
                }
            }
        }
        Ok(Err(Verdict::deferred("overlaps an earlier fix; review again once that has landed")))
    }

    fn moved(&self, item: &Item, earlier: &Composition<'_>) -> Finding {
        let mut finding = item.finding.clone();
        let path = finding.file.as_deref().and_then(|file| item.path(file).ok());
        if let Some(((path, file), span)) =
            path.and_then(|path| Some((path, self.sources.file(path)?))).zip(finding.line.as_mut())
        {
            span.first = earlier.line_now(path, &file.text, span.first);
            span.last = earlier.line_now(path, &file.text, span.last).max(span.first);
        }
        finding
    }

    /// Cuts long evidence to its start, and keeps the whole in a log.
    fn filed(&mut self, verdict: Verdict) -> Result<Verdict> {
        let whole = verdict.detail.as_deref().unwrap_or_default().trim_end();
        let (start, mut log) = (log::first_lines(whole), verdict.log.clone());
        if log.is_none() && start != whole {
            let path = log.insert(self.tester.log_path(".log")?);
            std::fs::write(&path, whole).with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(Verdict { detail: Some(start), log, ..verdict })
    }

    /// Stands for the finding, its files, and who works on it.
    fn cache_key(&self, item: &Item, before: Id) -> Result<String> {
        let fixing = &self.crew.policy.fixing;
        let names = [&fixing.fixer, &fixing.reviewer].map(|agent| agent.as_ref().map(Agent::name));
        let files = item.paths().map(|path| self.repo.objects().entry(before, path)).collect::<Result<Vec<_>>>()?;
        let files: Vec<_> = files.into_iter().map(|entry| entry.map(|entry| entry.id.to_string())).collect();
        let texts = (&item.fingerprint, &item.finding.why, &fixing.focus, &self.crew.settings.scoped_test);
        Ok(digest([serde_json::to_vec(&(texts, names, files, &fixing.cycle))?]))
    }

    /// The change that an earlier run finished and did not land.
    fn recall(&mut self, this: &mut Try<'_>, key: &str) -> Result<Option<Change>> {
        let found = cache::find(self.repo, key, this.before).filter(|_| !self.crew.policy.tests.skip_cache);
        let Some((finished, tree, paths)) = found else { return Ok(None) };
        let Ok(written) = self.written_in(this, tree, &paths)? else { return Ok(None) };
        let Ok(change) = self.change_for(this, &written) else { return Ok(None) };
        for round in finished.failed.into_iter().skip(this.job.failed.len()) {
            if this.job.has_another_try() {
                this.job.attempts.pop_front();
                this.job.round += 1;
                this.job.failed.push(round);
            }
        }
        (this.job.work, this.job.is_recalled) = (finished.work, true);
        Ok(Some(change))
    }

    pub(super) fn model(&self, agent: &Agent, tier: ModelTier, named: Option<&str>) -> Option<String> {
        let settings = self.crew.settings;
        let set = if tier == ModelTier::Strong { &settings.strong_model } else { &settings.standard_model };
        named.or(set.as_deref()).or(agent.default_model(tier)).map(str::to_owned)
    }

    /// Runs an agent in the fork as it stands.
    pub(super) fn call(&mut self, this: &Try<'_>, agent: &Agent, ask: &Ask<'_>) -> Result<Answer> {
        let scratch: PathBuf = self.tester.log_path(if ask.role == Role::Fixer { "-fixer" } else { "-reviewer" })?;
        std::fs::create_dir_all(&scratch).with_context(|| format!("cannot create {}", scratch.display()))?;
        let finding = &this.finding;
        let listed = if let Scope::Listed(files) = &finding.brief.scope { files.as_slice() } else { &[] };
        let others = listed.iter().filter(|file| Some(*file) != finding.file.as_ref());
        let place = self.tester.place()?;
        let answer = agent.call(&Call {
            role: ask.role,
            specialty: ask.specialty,
            prompt: &ask.prompt,
            finding_id: &this.item.id,
            finding,
            files: &finding.file.iter().chain(others).cloned().collect::<Vec<_>>(),
            model: ask.model.as_deref(),
            round: this.job.round,
            earlier: &this.job.failed.iter().map(|round| round.in_full()).collect::<Vec<_>>(),
            timeout: self.crew.settings.fixer_timeout,
            editor: &self.crew.editor,
            scratch: &scratch,
            enter: &place.entrance()?,
        })?;
        if answer.trouble.is_some() {
            agent.check_reachable(place.fork().path())?;
        }
        Ok(answer)
    }
}

pub(super) struct Ask<'a> {
    pub role: Role,
    pub specialty: Option<&'a str>,
    pub model: Option<String>,
    pub prompt: String,
}
