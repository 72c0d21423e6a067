//! Which findings share a worker, and which tries each one gets.

use std::collections::{HashMap, VecDeque};

use crate::fixer::rules;
use crate::model::{Attempt, ModelTier, Severity};
use crate::pipeline::item::{Item, ItemId};
use crate::pipeline::options::{Mode, Options, Workers};

fn has_one_worker(options: &Options) -> bool {
    options.fixing.workers == Workers::One || options.mode == Mode::Approve
}

/// Items with the same key share a worker, which sees their changes in order.
pub(super) fn partition_key(options: &Options, item: &Item) -> Option<String> {
    if has_one_worker(options) { None } else { item.works_with.clone().unwrap_or_else(|| item.finding.file.clone()) }
}

/// Where a finding comes in a worker's day: the more severe first, and otherwise in the fixed order.
pub(super) fn turn(item: &Item) -> (usize, Severity, ItemId) {
    (item.finding.brief.order, item.finding.severity, item.id)
}

/// Gives each job its tries. `first_round` is later than 1 for rework.
pub fn assign(items: &mut [Item], options: &Options, first_round: usize) {
    // One finding that calls for the strong model brings it to the whole partition.
    let mut partitions = HashMap::<Option<String>, bool>::new();
    for item in items.iter().filter(|item| item.verdict().is_none()) {
        *partitions.entry(partition_key(options, item)).or_default() |= if has_one_worker(options) {
            item.finding.severity == Severity::MustFix
        } else {
            rules::needs_strong_model(&item.finding)
        };
    }
    for item in items {
        let (Some(&is_strong), Some(job)) = (partitions.get(&partition_key(options, item)), &mut item.job) else {
            continue;
        };
        job.attempts = match item.finding.brief.attempts.as_slice() {
            [] if job.stated.is_some() => [Attempt::Exact].into(),
            [] => usual_attempts(is_strong, first_round),
            given => given.iter().cloned().collect(),
        };
        job.attempts.retain(|attempt| match attempt {
            Attempt::Exact => job.stated.is_some(),
            Attempt::Fixer { .. } => options.fixing.has_fixer(),
        });
        job.round = first_round;
    }
}

/// The standard model gets two rounds. The strong one gets two, and then the standard one a third.
fn usual_attempts(is_strong: bool, first_round: usize) -> VecDeque<Attempt> {
    let rounds: &[ModelTier] = match is_strong {
        true => &[ModelTier::Strong, ModelTier::Strong, ModelTier::Standard],
        false if first_round < 3 => &[ModelTier::Standard; 2],
        // Rework that starts in the third round still gets that one.
        false => &[ModelTier::Standard; 3],
    };
    rounds.iter().skip(first_round - 1).map(|&tier| Attempt::Fixer { tier, model: None }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pipeline::item::{Job, State};

    #[test]
    fn a_must_fix_brings_the_strong_model_to_its_own_file_only() {
        let findings = [("a", Severity::Low), ("a", Severity::MustFix), ("b", Severity::Low)];
        let mut items = Vec::new();
        for (at, (file, severity)) in findings.into_iter().enumerate() {
            let mut item =
                Item { id: ItemId(at), state: State::NeedsAgent, job: Some(Job::new(None)), ..Item::default() };
            item.finding.file = Some(file.into());
            item.finding.severity = severity;
            items.push(item);
        }
        let mut options = Options::default();
        options.fixing.show_prompt = true;
        assign(&mut items, &options, 1);
        let jobs = items.iter().flat_map(|item| &item.job);
        let assigned: Vec<_> = jobs.map(|job| (job.tier().unwrap(), job.attempts.len())).collect();
        assert_eq!(assigned, [(ModelTier::Strong, 3), (ModelTier::Strong, 3), (ModelTier::Standard, 2)]);
    }
}
