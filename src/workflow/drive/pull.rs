//! One pull request, from open to merged. Each turn looks at it afresh and makes one move.

use std::collections::HashSet;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::decide::{self, Checks, Move, Obstacle, Sight, Trouble};
use super::mend::Talk;
use super::read::references::Name;
use super::{Driver, blocked};
use crate::forge::{self, Check, CheckState, Pull, PullState};
use crate::model::text::{list, short};
use crate::model::{Halt, MergeMethod};
use crate::pipeline;
use crate::repo::{Id, Merged, Remote};
use crate::workflow::review::{self, Trust};

const QUICKEST_POLL: Duration = Duration::from_millis(250);
const SLOWEST_POLL: Duration = Duration::from_secs(15);
/// A forge refuses a merge while it is still digesting a push.
const MOST_REFUSALS: u32 = 7;
const MOST_BASES: usize = 3;
const LONGEST_MERGE: Duration = Duration::from_secs(5 * 60);

/// What a pull request is driven for.
pub struct Errand<'a> {
    /// Its record keeps what a killed run needs.
    pub issue: Option<&'a Name>,
    /// The user named the issue, so nothing more is pushed or merged once that is closed.
    pub is_for_issue: bool,
    /// The reproductions that must pass before the merge.
    pub commands: &'a [String],
}

/// What one turn has found.
pub struct Look {
    pub pull: Pull,
    /// The remote that has its branch, if one does.
    pub source: Option<Remote>,
    pub head: Id,
    pub base: Id,
    /// What the two make together, which is what is judged here.
    pub merged: Merged,
    pub checks: Vec<Check>,
}

/// What lasts from turn to turn.
#[derive(Default)]
pub struct Watch {
    pub rounds: usize,
    /// The comments that have had their try, and those that have had their reply.
    pub tried: HashSet<String>,
    pub answered: HashSet<String>,
    /// Why the last round failed.
    pub setback: Option<String>,
    failed_checks: Vec<String>,
    refusals: u32,
}

/// What is known of one head. A failure is the output that shows it.
pub struct Head {
    id: Id,
    since: Instant,
    /// Each base that it has been judged with.
    bases: Vec<Id>,
    pub tiers: Option<Result<(), String>>,
    /// With the command that fails.
    pub reproduction: Option<Result<(), (String, String)>>,
    is_permitted: bool,
}

impl Head {
    fn new(id: Id) -> Self {
        Self { id, since: Instant::now(), bases: Vec::new(), tiers: None, reproduction: None, is_permitted: false }
    }

    /// A base that has moved voids the local results, though a busy one must not keep the merge off for ever.
    fn meet(&mut self, base: Id) {
        if self.tiers.is_none() && self.reproduction.is_none() {
            self.bases.pop();
        }
        if self.bases.last() != Some(&base) && self.bases.len() < MOST_BASES {
            self.bases.push(base);
            (self.tiers, self.reproduction) = (None, None);
        }
    }
}

impl Driver<'_> {
    /// Gives the pull request once it is merged.
    pub fn drive_pull(&self, number: u64, errand: &Errand<'_>) -> Result<Pull> {
        let (name, settings, issue) = (self.project.pull_name(number), self.context.settings, errand.issue);
        let _lock = self.lock(&name)?;
        self.told.pull.set(Some(number));
        let mut pull = self.forge.pull(number)?;
        if pull.state == PullState::Open {
            self.trust_author(&pull)?;
        }
        let remembered = issue.and_then(|issue| self.record(issue).failed_checks).filter(|(of, _)| *of == number);
        let mut watch =
            Watch { failed_checks: remembered.map(|(_, names)| names).unwrap_or_default(), ..Watch::default() };
        let (mut known, mut required) = (None::<Head>, None::<(String, Vec<String>)>);
        while pull.state == PullState::Open {
            pipeline::auto_mode_allowed(self.context.repo, self.context.policy)?;
            let (look, is_current) = self.look(pull)?;
            let head = known.take().filter(|head| head.id == look.head).unwrap_or_else(|| Head::new(look.head));
            let head = known.insert(head);
            head.meet(look.base);
            let (_, required) = match required.take().filter(|(base, _)| *base == look.pull.base) {
                Some(same) => required.insert(same),
                None => required.insert((look.pull.base.clone(), self.forge.required_checks(&look.pull.base)?)),
            };
            let is_settled = head.since.elapsed() >= settings.checks_grace.min(settings.checks_timeout);
            let sight = Sight {
                has_conflicts: !look.merged.conflicts.is_empty(),
                checks: match is_current {
                    true => decide::checks(&look.checks, required, &watch.failed_checks, is_settled),
                    false => Checks::Pending("the forge to see the last push".to_owned()),
                },
                is_overdue: is_settled && head.since.elapsed() >= settings.checks_timeout,
                passes_tiers: head.tiers.as_ref().map(Result::is_ok),
                passes_reproduction: head.reproduction.as_ref().map(Result::is_ok),
                remarks: None,
                is_draft: look.pull.is_draft,
                rounds: watch.rounds,
            };
            if sight.checks == Checks::Red {
                let red = look.checks.iter().filter(|check| check.state == CheckState::Failed);
                watch.failed_checks.extend(red.map(|check| check.name.clone()));
                watch.failed_checks.sort();
                watch.failed_checks.dedup();
                let kept = Some((number, watch.failed_checks.clone()));
                issue.map_or(Ok(()), |issue| self.keep(issue, |record| record.failed_checks = kept))?;
            }
            self.make_move(&look, sight, head, &mut watch, errand)?;
            pull = self.forge.pull(number)?;
        }
        if pull.state == PullState::Closed {
            return Err(blocked(format!("{name} was closed without a merge"), "reopen it, or run the command again"));
        }
        Ok(pull)
    }

    /// Anybody can open a pull request that says it closes an issue, and its code would run here and be merged.
    fn trust_author(&self, pull: &Pull) -> Result<()> {
        let name = self.project.pull_name(pull.number);
        if pull.author.login == self.me.login {
            return Ok(());
        }
        match Trust::new(&*self.forge, self.context.settings, &self.me).doubt(&pull.author)? {
            None => Ok(()),
            Some(doubt) if self.is_auto() => Err(blocked(format!("{name} is not driven unattended"), doubt)),
            Some(_) => self.permit(&format!("run the code of {name}, which {} opened", pull.author.login), &pull.url),
        }
    }

    /// Also whether the forge has caught up with the branch.
    fn look(&self, pull: Pull) -> Result<(Look, bool)> {
        let repo = self.context.repo;
        let source = review::source(self.context, &self.project, &pull)?;
        let tip =
            source.as_ref().map(|remote| repo.remotes().fetch_branch(remote, &pull.branch)).transpose()?.flatten();
        let head =
            tip.map_or_else(|| repo.remotes().fetch_commit(&self.project.remote, &pull.head), |tip| Ok(Some(tip)))?;
        let head = head.ok_or_else(|| {
            let message = format!("cannot fetch the head of {}", self.project.pull_name(pull.number));
            blocked(message, "add its fork with `git remote add`")
        })?;
        let is_current = !pull.head.is_empty() && head.to_string().starts_with(&pull.head);
        let checks = if is_current { self.forge.checks(&pull)? } else { Vec::new() };
        let base = self.fetch(&pull.base)?;
        Ok((Look { merged: repo.trees().try_merge(head, base)?, base, pull, source, head, checks }, is_current))
    }

    fn make_move(
        &self,
        look: &Look,
        mut sight: Sight,
        head: &mut Head,
        watch: &mut Watch,
        errand: &Errand<'_>,
    ) -> Result<()> {
        let (name, mut talk) = (self.project.pull_name(look.pull.number), Talk::default());
        loop {
            let next = decide::next_move(&sight);
            if let (Move::Mend(_) | Move::Merge, Some(issue)) = (&next, errand.issue.filter(|_| errand.is_for_issue))
                && let Err(error) = self.still_open(issue)
            {
                // Somebody else's merge closes it too.
                let is_merged = self.forge.pull(look.pull.number)?.state == PullState::Merged;
                return if is_merged { Ok(()) } else { Err(error) };
            }
            match next {
                // These two are quick, so what the turn has seen still holds.
                Move::ReadRemarks => {
                    talk = self.talk(look, watch)?;
                    sight.remarks = Some(talk.remarks());
                    continue;
                }
                Move::RunReproduction if errand.commands.is_empty() => {
                    sight.passes_reproduction = Some(true);
                    continue;
                }
                Move::RunReproduction => head.reproduction = Some(self.first_failure(errand.commands, look)?),
                Move::RunTiers => {
                    head.tiers = Some(self.tiers(look.head, look.base, look.merged.tree)?.map_or(Ok(()), Err))
                }
                Move::Wait(what) => {
                    self.observer.progress(&format!("{name}: waiting for {what}"), None);
                    sleep((head.since.elapsed() / 4).clamp(QUICKEST_POLL, SLOWEST_POLL));
                }
                Move::Reply => self.reply(look, &talk, watch)?,
                Move::Mend(trouble) => self.mend(look, trouble, head, talk, watch)?,
                Move::Merge => self.merge(look, &talk, head, watch)?,
                Move::Stop(obstacle) => return Err(super::Blocked(self.stop(&name, obstacle, watch)).into()),
            }
            return Ok(());
        }
    }

    fn first_failure(&self, commands: &[String], look: &Look) -> Result<Result<(), (String, String)>> {
        for command in commands {
            if let Some(output) = self.reproduce_on(command, look.head, look.merged.tree)? {
                return Ok(Err((command.clone(), output)));
            }
        }
        Ok(Ok(()))
    }

    fn stop(&self, name: &str, obstacle: Obstacle, watch: &Watch) -> Halt {
        let again = "then run the command again";
        match obstacle {
            Obstacle::TimedOut(what) => Halt::new(
                format!("{name} is not merged: timed out waiting for {what}"),
                format!("see to the checks or raise fix.checksTimeout, {again}"),
            ),
            Obstacle::OutOfRounds(trouble) => Halt::new(
                format!("{name} is not merged: {} after {} rounds", trouble.describe(), decide::MOST_ROUNDS),
                format!("mend it by hand, {again}"),
            )
            .showing(watch.setback.clone().unwrap_or_default()),
            Obstacle::ChangesRequested(who) => Halt::new(
                format!("{name} is not merged: changes requested by {who}"),
                format!("ask for another review, {again}"),
            ),
            Obstacle::Draft => {
                Halt::new(format!("{name} is not merged: it is a draft"), format!("mark it ready, {again}"))
            }
        }
    }

    fn merge(&self, look: &Look, talk: &Talk, head: &mut Head, watch: &mut Watch) -> Result<()> {
        let (pull, method) = (&look.pull, self.context.settings.merge_method);
        let (name, how) =
            (self.project.pull_name(pull.number), MergeMethod::NAMES.iter().find(|(_, it)| *it == method));
        let what = format!("{name} at {} into {} ({})", short(&pull.head), pull.base, how.map_or("", |(name, _)| name));
        let passed: Vec<&String> =
            look.checks.iter().filter(|it| it.state == CheckState::Passed).map(|it| &it.name).collect();
        let mut grounds =
            if passed.is_empty() { "local tiers pass".to_owned() } else { format!("green: {}", list(passed)) };
        if !talk.unfixed.is_empty() {
            grounds += &format!("; comments left as they are: {}", list(&talk.unfixed));
        }
        if self.is_auto() || !head.is_permitted {
            self.permit(&format!("merge {what}"), &grounds)?;
            head.is_permitted = true;
            if !self.is_auto() {
                // The answer may have taken long: look again first.
                return Ok(());
            }
        }
        let has_ended = || Ok((self.forge.pull(pull.number)?.state != PullState::Open).then_some(()));
        match forge::write_once(|| self.forge.merge(pull, method), has_ended) {
            Err(error)
                if matches!(error.status(), Some(400 | 405 | 406 | 409 | 422)) && watch.refusals < MOST_REFUSALS =>
            {
                self.observer.progress(&format!("{name}: the forge is not ready to merge"), None);
                watch.refusals += 1;
                sleep((QUICKEST_POLL * 2_u32.pow(watch.refusals)).min(SLOWEST_POLL));
                return Ok(());
            }
            Err(error) if error.status().is_some_and(|status| status < 500) => {
                let next = "meet the branch's rules or change fix.mergeMethod, then run the command again";
                return Err(blocked(format!("{name} is not merged: {error}"), next));
            }
            asked => asked?,
        }
        self.wrote("merge", format!("{what}; {grounds}"))?;
        if !wait_for(LONGEST_MERGE, || Ok(has_ended()?.is_some()))? {
            return Err(blocked(format!("the forge has not finished merging {name}"), "run the command again later"));
        }
        Ok(())
    }
}

/// False if it has not come true in time.
pub fn wait_for(most: Duration, mut is_so: impl FnMut() -> Result<bool>) -> Result<bool> {
    let start = Instant::now();
    while !is_so()? {
        if start.elapsed() >= most {
            return Ok(false);
        }
        sleep((start.elapsed() / 4).clamp(QUICKEST_POLL, SLOWEST_POLL));
    }
    Ok(true)
}

impl Trouble {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Conflicts => "it conflicts with its base",
            Self::Checks => "its checks are red",
            Self::Tiers => "it fails the local tiers",
            Self::Reproduction => "it fails the reproduction",
            Self::Comments => "it has new review comments",
        }
    }
}
