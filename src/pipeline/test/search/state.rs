//! The steps of the search.
//!
//! With `k` bad fixes among `n`, a run has a budget of `k·(⌈log₂ n⌉ + 3) + 4` runs of the suite in all.
//! Shortcuts that may not pay are taken only while the budget has runs to spare.

use std::collections::HashSet;
use std::rc::Rc;

use super::groups;
use super::rules::{self, MANY_CULPRITS, SuspectRule};
use super::unit::{Red, Unit};
use super::weights::Weights;
use crate::verify::Reach;

/// Runs besides the search's own: the base, the whole stack and the evidence.
pub(super) const RUNS_OUTSIDE: usize = 3;
/// From this many rejects on, the rest is tried in batches.
const DENSE_FROM: usize = 4;
/// Fewer units than this are halved in so few runs that one more, with probes, would not pay.
const PROBED_FROM: usize = 32;

/// Splits units that fail together into a set that passes and the rest.
#[derive(Clone)]
pub struct Search {
    units: Rc<[Unit]>,
    /// In the order in which they are to be judged.
    undecided: Vec<usize>,
    accepted: Vec<usize>,
    /// Each has failed once, on top of what was accepted then.
    rejects: Vec<(usize, Red)>,
    /// The rejects that have failed again, on top of all that is accepted.
    culprits: Vec<(usize, Red)>,
    /// The failures of the rejects that passed when they were tried again.
    reprieved: Vec<Red>,
    /// The untried units of a rule that fails too often.
    set_aside: Vec<usize>,
    phase: Phase,
    /// What the trial under way adds to `accepted`.
    batch: Vec<usize>,
    runs: usize,
    /// Whether the output has pointed to suspects in the latest red batch.
    had_leads: bool,
    /// Leaving the suspects out clears all else in one run, unless the output names only the first failure.
    /// Once that has been seen, the suspects are tried by themselves.
    tries_leads_alone: bool,
    /// Whether a trial runs only a few tests, and so costs little beside the whole suite that the budget counts.
    are_trials_cheap: bool,
    /// What probes have shown of the latest red batch.
    weights: Option<Weights>,
}

#[derive(Clone)]
enum Phase {
    /// Tries the undecided units, or the next batch of them.
    Advance,
    /// The first `size` undecided units fail, and are narrowed down to the first bad one.
    Narrow {
        size: usize,
        red: Red,
        follows_leads: bool,
    },
    /// Each reject gets a second trial: it may only have needed a later fix, or have met a flaky test.
    Retry,
    /// Tries these sets of culprits, from the last.
    Regroup(Vec<Vec<usize>>),
    Done,
}

impl Search {
    /// All of `units` together fail as `red` says. The empty set must pass.
    pub fn new(units: Vec<Unit>, red: Red) -> Self {
        let size = units.len();
        Self {
            units: units.into(),
            undecided: (0..size).collect(),
            accepted: Vec::new(),
            rejects: Vec::new(),
            culprits: Vec::new(),
            reprieved: Vec::new(),
            set_aside: Vec::new(),
            phase: if size == 0 { Phase::Done } else { Phase::Narrow { size, red, follows_leads: false } },
            batch: Vec::new(),
            runs: RUNS_OUTSIDE,
            had_leads: false,
            tries_leads_alone: false,
            are_trials_cheap: false,
            weights: None,
        }
    }

    /// For a search whose trials run only a few tests.
    pub fn with_cheap_trials(self) -> Self {
        Self { are_trials_cheap: true, ..self }
    }

    /// The set to test next, whose result [`Self::tell`] must get. `None` when the search has ended.
    pub fn next_trial(&mut self) -> Option<Vec<usize>> {
        while self.batch.is_empty() {
            self.phase = match std::mem::replace(&mut self.phase, Phase::Done) {
                Phase::Advance => self.advance(),
                Phase::Narrow { size, red, .. } => self.narrow(size, red),
                Phase::Retry => self.retry(),
                Phase::Regroup(groups) => self.regroup(groups),
                Phase::Done => return None,
            };
        }
        Some([self.accepted.as_slice(), &self.batch].concat())
    }

    /// Takes the result of the latest trial: its failure, or `None` for a pass.
    pub fn tell(&mut self, result: Option<Red>) {
        self.runs += 1;
        let batch = std::mem::take(&mut self.batch);
        let phase = std::mem::replace(&mut self.phase, Phase::Done);
        self.phase = match result {
            Some(red) => self.after_failure(phase, batch.len(), red),
            None => self.after_pass(phase, &batch),
        };
    }

    /// A set that fails, if the trial under way halves many suspects with nothing to go by.
    pub fn worth_probing(&self) -> Option<Vec<usize>> {
        let Phase::Narrow { size, follows_leads: false, .. } = self.phase else { return None };
        // The whole suite would reach nearly every fix.
        let is_worth_it = self.are_trials_cheap && size >= PROBED_FROM && self.weights.is_none();
        is_worth_it.then(|| [&self.accepted, &self.undecided[..size]].concat())
    }

    /// Takes how near the tests came to each unit with that set, and chooses the trial under way anew.
    pub fn tell_reach(&mut self, reach: &[Reach]) {
        self.runs += usize::from(!reach.is_empty());
        self.weights = Some(Weights::new(reach));
        self.batch.clear();
    }

    fn after_pass(&mut self, phase: Phase, batch: &[usize]) -> Phase {
        self.accepted.extend(batch);
        match phase {
            Phase::Advance => {
                self.undecided.drain(..batch.len());
                Phase::Advance
            }
            Phase::Narrow { size, red, follows_leads } => {
                self.undecided.drain(..batch.len());
                Phase::Narrow { size: size - batch.len(), red, follows_leads }
            }
            Phase::Retry => {
                self.reprieved.extend(self.rejects.pop().map(|(_, red)| red));
                // The culprits so far may have needed this one.
                self.rejects.append(&mut self.culprits);
                Phase::Retry
            }
            // The other culprits have not been seen to fail on top of these.
            Phase::Regroup(_) => {
                self.rejects = std::mem::take(&mut self.culprits);
                self.rejects.retain(|(unit, _)| !batch.contains(unit));
                Phase::Retry
            }
            Phase::Done => Phase::Done,
        }
    }

    fn after_failure(&mut self, phase: Phase, size: usize, red: Red) -> Phase {
        match phase {
            Phase::Advance => {
                self.had_leads = false;
                // The tests get further now than they did with the last reject.
                self.weights = None;
                Phase::Narrow { size, red, follows_leads: false }
            }
            Phase::Narrow { follows_leads, .. } => {
                self.tries_leads_alone |= follows_leads;
                Phase::Narrow { size, red, follows_leads }
            }
            Phase::Retry => {
                self.culprits.extend(self.rejects.pop().map(|(unit, _)| (unit, red)));
                Phase::Retry
            }
            Phase::Regroup(_) | Phase::Done => phase,
        }
    }

    fn advance(&mut self) -> Phase {
        if self.undecided.is_empty() {
            self.rejects.sort_by_key(|&(unit, _)| unit);
            return Phase::Retry;
        }
        match self.suspect_rule() {
            Some(SuspectRule { rule, culprits, undecided }) if culprits >= MANY_CULPRITS => {
                self.undecided.retain(|&unit| self.units[unit].rule != Some(rule));
                self.set_aside.extend(undecided);
            }
            Some(suspect) => self.sample(&suspect),
            None => self.batch = self.undecided[..self.batch_size()].to_vec(),
        }
        Phase::Advance
    }

    fn suspect_rule(&self) -> Option<SuspectRule> {
        let rejects: Vec<usize> = self.rejects.iter().map(|&(unit, _)| unit).collect();
        rules::suspect(&self.units, &rejects, &self.accepted, &self.undecided)
    }

    /// Makes the batch one of the rule's fixes, with those beside it that may need it.
    fn sample(&mut self, suspect: &SuspectRule) {
        let sample = suspect.sample();
        let file = self.units[sample].file;
        self.batch = if self.has_reject(file) {
            vec![sample]
        } else {
            suspect.undecided.iter().copied().filter(|&unit| self.units[unit].file == file).collect()
        };
        let batch: HashSet<&usize> = self.batch.iter().collect();
        self.undecided.sort_by_key(|unit| !batch.contains(unit));
    }

    fn has_reject(&self, file: usize) -> bool {
        self.rejects.iter().any(|&(unit, _)| self.units[unit].file == file)
    }

    /// All that is undecided, or, where culprits are dense, about as many units as hold one.
    fn batch_size(&self) -> usize {
        let rejects = self.rejects.len();
        // Each reject still needs its second trial, and a small batch that is green spends a run.
        let has_spare = self.runs + rejects + 1 < self.budget(rejects);
        // The rejects of a rule that is set aside say nothing of the units that are left.
        let gone: HashSet<Option<usize>> = self.set_aside.iter().map(|&unit| self.units[unit].rule).collect();
        let rejects = self.rejects.iter().filter(|&&(unit, _)| !gone.contains(&self.units[unit].rule)).count();
        if rejects < DENSE_FROM || !has_spare || self.had_leads {
            return self.undecided.len();
        }
        let size = self.undecided.len().min((self.accepted.len() + rejects) / rejects);
        let file = self.units[self.undecided[size - 1]].file;
        if self.has_reject(file) {
            return size;
        }
        size + self.undecided[size..].iter().take_while(|&&unit| self.units[unit].file == file).count()
    }

    fn narrow(&mut self, size: usize, red: Red) -> Phase {
        if size == 1 {
            self.rejects.push((self.undecided.remove(0), red));
            return Phase::Advance;
        }
        let by_leads = self.split_by_leads(size, &red);
        self.had_leads |= by_leads.is_some();
        let first_part = by_leads.unwrap_or_else(|| self.split(size));
        self.batch = self.undecided[..first_part].to_vec();
        Phase::Narrow { size, red, follows_leads: by_leads.is_some() }
    }

    /// Where to halve a red batch: between two files if it has several, since a file's hunks may need each other.
    fn split(&self, size: usize) -> usize {
        let (batch, weights) = (&self.undecided[..size], self.weights.clone().unwrap_or_default());
        let unit_at = |at: usize| self.units[batch[at]];
        let between_files = (1..size).filter(|&at| unit_at(at - 1).file != unit_at(at).file);
        if let Some(at) = weights.middle(batch, between_files) {
            return at;
        }
        // The first fix of a suspect rule is bad more often than not.
        match self.suspect_rule() {
            Some(suspect) if (0..size).all(|at| unit_at(at).rule == Some(suspect.rule)) => 1,
            _ => weights.middle(batch, 1..size).unwrap_or(1),
        }
    }

    /// Sorts a red batch so that its suspects are apart from the rest, and returns the size of the first part.
    /// `None` if there are no leads worth following.
    fn split_by_leads(&mut self, size: usize, red: &Red) -> Option<usize> {
        // Plain halving must still fit in the budget if the lead turns out to be wrong.
        if self.runs + halvings(size) + self.rejects.len() + 2 >= self.budget(self.rejects.len() + 1) {
            return None;
        }
        let leads = self.leads_in(&self.undecided[..size], red);
        let goes_first = |unit: &usize| self.units[*unit].is_required || leads.contains(unit) == self.tries_leads_alone;
        let first_part = self.undecided[..size].iter().filter(|unit| goes_first(unit)).count();
        if !(1..size / 2).contains(&leads.len()) || first_part == size {
            return None;
        }
        let mut sorted = self.undecided[..size].to_vec();
        sorted.sort_by_key(|unit| !goes_first(unit));
        self.undecided.splice(..size, sorted);
        Some(first_part)
    }

    /// The optional units that `red` points to most closely: whole files, unless the batch has only one.
    fn leads_in(&self, batch: &[usize], red: &Red) -> HashSet<usize> {
        let optional = || batch.iter().copied().filter(|&unit| !self.units[unit].is_required);
        let closest = optional().map(|unit| red.lead_to(unit)).max().filter(|&lead| lead > 0);
        let named = optional().filter(|&unit| Some(red.lead_to(unit)) == closest);
        if batch.iter().all(|&unit| self.units[unit].file == self.units[batch[0]].file) {
            return named.collect();
        }
        let files: HashSet<usize> = named.map(|unit| self.units[unit].file).collect();
        optional().filter(|&unit| files.contains(&self.units[unit].file)).collect()
    }

    fn retry(&mut self) -> Phase {
        if let Some(&(unit, _)) = self.rejects.last() {
            self.batch = vec![unit];
            return Phase::Retry;
        }
        self.culprits.sort_by_key(|&(unit, _)| unit);
        if !self.set_aside.is_empty() {
            return Phase::Done;
        }
        let culprits: Vec<usize> = self.culprits.iter().map(|&(unit, _)| unit).collect();
        Phase::Regroup(groups::to_try(&self.units, &culprits, self.are_trials_cheap))
    }

    fn regroup(&mut self, mut groups: Vec<Vec<usize>>) -> Phase {
        match groups.pop() {
            Some(group) if self.are_trials_cheap || self.spare_trials() > 0 => {
                self.batch = group;
                Phase::Regroup(groups)
            }
            _ => Phase::Done,
        }
    }

    fn budget(&self, culprits: usize) -> usize {
        culprits * (halvings(self.units.len()) + 3) + 4
    }

    /// How many more runs the budget allows.
    pub fn spare_trials(&self) -> usize {
        self.budget(self.suspects().count()).saturating_sub(self.runs)
    }

    /// The units that have passed together.
    pub fn accepted(&self) -> &[usize] {
        &self.accepted
    }

    /// Each unit that has been seen to fail, with its failure. Once the search has ended, these are the culprits.
    pub fn suspects(&self) -> impl Iterator<Item = &(usize, Red)> {
        self.culprits.iter().chain(&self.rejects)
    }

    /// Those of the suspects that have failed a second time.
    pub fn culprits(&self) -> &[(usize, Red)] {
        &self.culprits
    }

    /// The failure that the trial under way is to confirm, if it is a reject's second.
    pub fn to_confirm(&self) -> Option<&Red> {
        self.rejects.last().filter(|_| matches!(self.phase, Phase::Retry)).map(|(_, red)| red)
    }

    pub fn reprieved(&self) -> &[Red] {
        &self.reprieved
    }

    pub fn set_aside(&self) -> &[usize] {
        &self.set_aside
    }

    /// The units among which the next culprit is being sought.
    pub fn suspects_left(&self) -> usize {
        match self.phase {
            Phase::Narrow { size, .. } => size,
            _ => self.undecided.len() + self.rejects.len(),
        }
    }

    /// The trials that are left if no further culprit turns up.
    pub fn trials_left(&self) -> usize {
        let before_retries = match self.phase {
            Phase::Narrow { size, .. } => halvings(size) + 2,
            Phase::Retry => 0,
            _ => 1,
        };
        before_retries + self.rejects.len()
    }

    /// A guess at the chance that the trial under way fails.
    pub(super) fn chance_of_red(&self) -> f64 {
        match self.phase {
            Phase::Narrow { follows_leads: true, .. } if self.tries_leads_alone => 0.8,
            Phase::Narrow { follows_leads: true, .. } => 0.2,
            Phase::Narrow { size, .. } => {
                let weights = self.weights.clone().unwrap_or_default();
                weights.sum(&self.batch) as f64 / weights.sum(&self.undecided[..size]) as f64
            }
            Phase::Advance => 0.6,
            Phase::Retry | Phase::Regroup(_) | Phase::Done => 0.95,
        }
    }
}

fn halvings(size: usize) -> usize {
    size.next_power_of_two().trailing_zeros() as usize
}
