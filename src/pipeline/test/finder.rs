//! Runs the trials that a search asks for, and makes sure of its culprits.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use anyhow::Result;

use super::judge::Judge;
use super::query::{Query, Regression};
use super::search::{MANY_CULPRITS, Red, Search, Unit};
use super::under_test::{Group, UnderTest};
use crate::model::{Deferral, FoundCulprit, SearchNews, TestsStatus};
use crate::pipeline::item::ItemId;
use crate::repo::Id;
use crate::verify::{Check, Job, Limit, OutOfTime, Reach, Testbed, Trust};

pub const SEARCHING: &str = "searching for the bad fix";
const PROBING: &str = "a failing test, with probes";

/// Up to this many culprits are each run again, this many times more, to expose a flaky suite.
/// Where there are more, the search itself has repeated enough trials.
const MOST_CONFIRMED: usize = 3;
const CONFIRMATIONS: usize = 2;
/// A tree whose reject passed later is run this many times more. If it always fails, the reject needed a later fix.
const REPRIEVE_CHECKS: usize = 4;

pub struct CulpritFinder<'a, T> {
    pub judge: &'a mut Judge<T>,
    pub under_test: &'a UnderTest<'a>,
    pub culprits: Vec<Culprit>,
    /// Not tried, since their rule fails too often.
    pub set_aside: Vec<ItemId>,
    pub deferred: Vec<(ItemId, Deferral)>,
    /// Those that had failed once when a search was cut short.
    pub unconfirmed: Vec<Culprit>,
    /// The largest set that is known to pass what was searched last.
    pub cleared: Vec<ItemId>,
}

#[derive(Clone)]
pub struct Culprit {
    pub group: Group,
    pub failure: Regression,
    /// A line to show above the output.
    pub heading: Option<String>,
}

/// What to search.
pub struct SearchScope<'a> {
    pub query: &'a Query,
    pub suspects: &'a [Group],
    /// These are in every trial.
    pub kept: &'a [ItemId],
    /// How many times in a row a tree must pass. More than once only where a fix is known to fail now and then.
    pub passes: usize,
}

impl<'a> SearchScope<'a> {
    pub fn new(query: &'a Query, suspects: &'a [Group]) -> Self {
        Self { query, suspects, kept: &[], passes: 1 }
    }

    fn members(&self, set: &[usize]) -> Vec<ItemId> {
        set.iter().flat_map(|&unit| &self.suspects[unit]).chain(self.kept).copied().collect()
    }

    fn watches_flakes(&self) -> bool {
        self.passes == 1 && self.query.check.suite().is_some()
    }
}

/// The tree of `members` has both passed and failed.
pub struct Flake {
    pub query: Query,
    pub members: Vec<ItemId>,
    pub failure: Regression,
}

/// The trials of one search.
#[derive(Default)]
struct TrialLog {
    /// Each failed trial's set, by the number of its [`Red`].
    failures: Vec<(Vec<usize>, Regression)>,
    /// Each tree's first result: its place in `failures`, or `None` for a pass.
    results: HashMap<Id, Option<usize>>,
    flake: Option<Flake>,
}

impl<'a, T: Testbed> CulpritFinder<'a, T> {
    pub fn new(judge: &'a mut Judge<T>, under_test: &'a UnderTest<'a>) -> Self {
        Self {
            judge,
            under_test,
            culprits: Vec::new(),
            set_aside: Vec::new(),
            deferred: Vec::new(),
            unconfirmed: Vec::new(),
            cleared: Vec::new(),
        }
    }

    pub fn blame(&mut self, groups: impl IntoIterator<Item = Group>, failure: &Regression) {
        let culprit = |group| Culprit { group, failure: failure.clone(), heading: None };
        self.culprits.extend(groups.into_iter().map(culprit));
    }

    /// Gives the culprits from the `first` on a heading.
    pub fn head(&mut self, first: usize, heading: &str) {
        for culprit in self.culprits.iter_mut().skip(first) {
            culprit.heading = Some(heading.to_owned());
        }
    }

    /// Runs `work`, which may take many runs: the user can interrupt it, and `--max-time` ends it.
    pub fn searching<R>(&mut self, work: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        let deadline = std::mem::replace(&mut self.judge.deadline, self.judge.options.deadline);
        self.judge.testbed.begin_search();
        let outcome = work(self);
        if outcome.as_ref().is_err_and(|error| error.is::<OutOfTime>()) {
            self.judge.status = TestsStatus::Red;
        }
        let found = self.culprits.iter().chain(&self.unconfirmed);
        let found = found.map(|culprit| self.as_found(&culprit.group, &culprit.failure)).collect();
        let (cleared, total) = (self.cleared.len(), self.under_test.stack.members().len());
        self.judge.testbed.end_search(SearchNews::Interrupted { found, cleared, total });
        self.judge.deadline = deadline;
        outcome
    }

    fn as_found(&self, group: &[ItemId], failure: &Regression) -> FoundCulprit {
        FoundCulprit {
            location: self.under_test.items[group[0]].location(),
            failed_tests: failure.failed_tests.clone(),
            has_timed_out: failure.run.timed_out(),
        }
    }

    /// One trial outside a search.
    pub fn ask(&mut self, query: &Query, members: &[ItemId], trust: Trust) -> Result<Option<Regression>> {
        let job = query.job(self.under_test.tree(members)?, SEARCHING);
        self.judge.ask(query, Job { trust, ..job })
    }

    /// Adds the culprits among the suspects, which together fail with `failure`. Stops if a tree gives two results.
    /// After an error too, the culprits and the cleared fixes are those that were known by then.
    pub fn search(&mut self, scope: &SearchScope<'_>, failure: Regression) -> Result<Option<Flake>> {
        self.search_units(scope, self.under_test.units(scope.suspects), failure)
    }

    fn search_units(
        &mut self,
        scope: &SearchScope<'_>,
        units: Vec<Unit>,
        failure: Regression,
    ) -> Result<Option<Flake>> {
        let mut trials = TrialLog::default();
        let all: Vec<usize> = (0..units.len()).collect();
        let tree = self.under_test.tree(&scope.members(&all))?;
        let red = self.note(scope, &mut trials, all, tree, Some(failure.clone())).unwrap_or_default();
        let mut search = Search::new(units.clone(), red.clone());
        if scope.query.only.is_some() {
            search = search.with_cheap_trials();
        }
        let outcome = self.follow(scope, &mut search, &mut trials, red);
        let outcome = outcome.and_then(|()| self.confirm(scope, &search, &mut trials));
        if trials.flake.is_some() {
            return Ok(trials.flake);
        }
        let is_rule_bad = search.culprits().len() >= MANY_CULPRITS;
        if outcome.is_ok() && !is_rule_bad && !search.set_aside().is_empty() {
            // Some of the rule's rejects have passed since, so all of it is searched after all.
            return self.search_units(
                scope,
                units.into_iter().map(|unit| Unit { rule: None, ..unit }).collect(),
                failure,
            );
        }
        let as_culprit = |(unit, red): &(usize, Red)| Culprit {
            group: scope.suspects[*unit].clone(),
            failure: trials.failures[red.number].1.clone(),
            heading: None,
        };
        self.culprits.extend(search.culprits().iter().map(as_culprit));
        self.unconfirmed = search.suspects().skip(search.culprits().len()).map(as_culprit).collect();
        if is_rule_bad {
            self.put_aside(search.set_aside().iter().map(|&unit| &scope.suspects[unit]));
        }
        self.cleared = scope.members(search.accepted());
        outcome.map(|()| None)
    }

    /// A fix that has been seen to fail lands only if the base fails in the same way.
    pub fn defer_unexplained(&mut self, fixes: &[ItemId], check: &Check) {
        self.deferred.extend(fixes.iter().map(|&id| (id, Deferral::FailedUnexplained(check.command()))));
        self.judge.status = TestsStatus::Red;
    }

    pub fn put_aside<'g>(&mut self, groups: impl Iterator<Item = &'g Group>) {
        let mut counts = Vec::<(&String, usize)>::new();
        for group in groups {
            self.set_aside.extend(group);
            let Some(rule) = self.under_test.rule_of(group) else { continue };
            match counts.iter_mut().find(|(counted, _)| *counted == rule) {
                Some((_, fixes)) => *fixes += 1,
                None => counts.push((rule, 1)),
            }
        }
        for (rule, fixes) in counts {
            self.judge.testbed.announce(SearchNews::RuleSetAside { rule: rule.clone(), fixes });
        }
    }

    fn follow(
        &mut self,
        scope: &SearchScope<'_>,
        search: &mut Search,
        trials: &mut TrialLog,
        mut red: Red,
    ) -> Result<()> {
        let mut announced = Vec::new();
        while let Some(set) = search.next_trial() {
            for (unit, red) in search.suspects() {
                if !announced.contains(unit) {
                    announced.push(*unit);
                    let found = self.as_found(&scope.suspects[*unit], &trials.failures[red.number].1);
                    self.judge.testbed.announce(SearchNews::Found(found));
                }
            }
            if let Some(failing) = search.worth_probing() {
                search.tell_reach(&self.reach(scope, &failing)?);
                continue;
            }
            let job = self.job_for(scope, &set)?;
            if scope.passes > 1 || !self.judge.testbed.has_result(&job)? {
                self.announce_trial(search, trials.failures[red.number].1.run.took);
                self.run_ahead(scope, search, &red)?;
            }
            let has_timed_out = search.to_confirm().is_some_and(|red| trials.failures[red.number].1.run.timed_out());
            let limit = if has_timed_out { Limit::Long } else { Limit::Usual };
            let result = self.run(scope, trials, set, Job { limit, ..job })?;
            if trials.flake.is_some() {
                break;
            }
            red = result.clone().unwrap_or(red);
            search.tell(result);
        }
        Ok(())
    }

    /// The trial of `set`. This builds its tree, which takes time where the fixes are many.
    fn job_for<'s>(&self, scope: &SearchScope<'s>, set: &[usize]) -> Result<Job<'s>> {
        Ok(scope.query.job(self.under_test.tree(&scope.members(set))?, SEARCHING))
    }

    /// How near the tests come to each suspect, on the tree of the set `failing`. Empty if that cannot be known.
    fn reach(&mut self, scope: &SearchScope<'_>, failing: &[usize]) -> Result<Vec<Reach>> {
        let members = scope.members(failing);
        let in_tree: HashSet<&ItemId> = members.iter().collect();
        let mut fixes: Vec<_> = self.under_test.single_steps.iter().filter(|(id, _)| in_tree.contains(id)).collect();
        // Members that share a step also share a group.
        fixes.dedup_by_key(|(_, step)| step.after);
        if fixes.is_empty() {
            return Ok(Vec::new());
        }
        let job = self.judge.with_limits(scope.query, scope.query.job(self.under_test.tree(&members)?, PROBING));
        let steps: Vec<_> = fixes.iter().map(|(_, step)| step).collect();
        let reach = self.judge.testbed.reach(&job, &steps)?;
        if reach.is_empty() {
            return Ok(reach);
        }
        let by_item: HashMap<ItemId, Reach> = fixes.iter().map(|(id, _)| *id).zip(reach).collect();
        let of_group = |group: &Group| group.iter().filter_map(|id| by_item.get(id).copied()).max().unwrap_or_default();
        Ok(scope.suspects.iter().map(of_group).collect())
    }

    fn announce_trial(&mut self, search: &Search, one_run: Duration) {
        // It counts as the report does, but a check that is no test suite has no runs there.
        let number = self.judge.history.announced_run.max(self.judge.testbed.counts().tests) + 1;
        self.judge.history.announced_run = number;
        let at_once = (self.judge.testbed.width() + 1).ilog2();
        let time_left = one_run.mul_f64(search.trials_left() as f64 / f64::from(at_once));
        let news = SearchNews::Trial { number, suspects: search.suspects_left(), time_left };
        self.judge.testbed.announce(news);
    }

    /// Runs the trial under way, with the likeliest next ones beside it.
    fn run_ahead(&mut self, scope: &SearchScope<'_>, search: &Search, red: &Red) -> Result<()> {
        let (width, query) = (self.judge.testbed.width(), scope.query);
        if width == 1 || scope.passes > 1 {
            return Ok(());
        }
        // Some of them will have run already.
        let jobs = search.likely_trials(2 * width, red).into_iter().map(|set| self.job_for(scope, &set));
        let jobs: Vec<Job> = jobs.map(|job| Ok(self.judge.with_limits(query, job?))).collect::<Result<_>>()?;
        self.judge.testbed.run_ahead(&jobs)
    }

    /// Repeats some trials, so that a flaky suite shows itself before a fix is blamed for it.
    fn confirm(&mut self, scope: &SearchScope<'_>, search: &Search, trials: &mut TrialLog) -> Result<()> {
        if !scope.watches_flakes() {
            return Ok(());
        }
        let set_of = |red: &Red| {
            let (set, failure) = &trials.failures[red.number];
            (!failure.run.timed_out()).then(|| set.clone())
        };
        let culprits: Vec<Vec<usize>> = search.suspects().filter_map(|(_, red)| set_of(red)).collect();
        let mut sets = Vec::new();
        if (1..=MOST_CONFIRMED).contains(&culprits.len()) {
            sets.extend(culprits.iter().cycle().take(culprits.len() * CONFIRMATIONS).cloned());
            // Something that the suite needs may have gone away since this set passed.
            sets.insert(culprits.len(), search.accepted().to_vec());
            // A few tests cost little beside the whole suite, which the budget counts.
            if scope.query.only.is_none() {
                sets.truncate(search.spare_trials());
            }
        } else if culprits.len() > MOST_CONFIRMED {
            sets.push(search.accepted().to_vec());
        }
        for set in search.reprieved().iter().filter_map(set_of).take(MOST_CONFIRMED) {
            sets.extend(std::iter::repeat_n(set, REPRIEVE_CHECKS));
        }
        let mut jobs = Vec::new();
        for set in &sets {
            jobs.push(self.judge.with_limits(scope.query, Job { trust: Trust::Nothing, ..self.job_for(scope, set)? }));
        }
        self.judge.testbed.expect(&jobs)?;
        for (set, job) in sets.into_iter().zip(jobs) {
            if trials.flake.is_some() {
                break;
            }
            if set.is_empty() {
                trials.results.insert(job.tree, None);
            }
            self.run(scope, trials, set, job)?;
        }
        Ok(())
    }

    fn run(
        &mut self,
        scope: &SearchScope<'_>,
        trials: &mut TrialLog,
        set: Vec<usize>,
        job: Job<'_>,
    ) -> Result<Option<Red>> {
        let mut failure = self.judge.ask(scope.query, job)?;
        for _ in 1..scope.passes {
            if failure.is_none() {
                failure = self.judge.ask(scope.query, Job { trust: Trust::Nothing, ..job })?;
            }
        }
        Ok(self.note(scope, trials, set, job.tree, failure))
    }

    /// Writes a result down, with the flake if the same tree has given the other one.
    fn note(
        &self,
        scope: &SearchScope<'_>,
        trials: &mut TrialLog,
        set: Vec<usize>,
        tree: Id,
        failure: Option<Regression>,
    ) -> Option<Red> {
        let members = scope.members(&set);
        // The next try may be given more time, so a pass would not contradict this.
        let has_timed_out = failure.as_ref().is_some_and(|failure| failure.run.timed_out());
        let red = failure.map(|failure| {
            let red = Red { number: trials.failures.len(), leads: self.under_test.leads(scope.suspects, &failure.run) };
            trials.failures.push((set, failure));
            red
        });
        if scope.watches_flakes() && !has_timed_out {
            let now = red.as_ref().map(|red| red.number);
            let first = *trials.results.entry(tree).or_insert(now);
            if let Some(number) = first.xor(now) {
                let failure = trials.failures[number].1.clone();
                trials.flake = Some(Flake { query: scope.query.clone(), members, failure });
            }
        }
        red
    }
}
