//! Notices a rule whose fixes fail more often than not.

use std::collections::BTreeMap;

use super::unit::Unit;

/// With this many culprits, a suspect rule is set aside.
pub const MANY_CULPRITS: usize = 5;

/// A rule whose culprits are at least half of its fixes that have been judged.
pub struct SuspectRule {
    pub rule: usize,
    pub culprits: usize,
    pub undecided: Vec<usize>,
}

/// The first suspect rule that has enough fixes left for setting it aside to save any run.
pub fn suspect(units: &[Unit], rejects: &[usize], accepted: &[usize], undecided: &[usize]) -> Option<SuspectRule> {
    let mut culprits_of = BTreeMap::<usize, usize>::new();
    for rule in rejects.iter().filter_map(|&unit| units[unit].rule) {
        *culprits_of.entry(rule).or_default() += 1;
    }
    culprits_of.into_iter().find_map(|(rule, culprits)| {
        let has_rule = |unit: &usize| units[*unit].rule == Some(rule);
        let good = accepted.iter().copied().filter(has_rule).count();
        let undecided: Vec<usize> = undecided.iter().copied().filter(has_rule).collect();
        let is_worth_it = !undecided.is_empty() && culprits + undecided.len() > MANY_CULPRITS;
        (culprits >= good && is_worth_it).then_some(SuspectRule { rule, culprits, undecided })
    })
}

impl SuspectRule {
    /// The fix to judge next. Successive ones lie far apart, so that one bad file does not condemn the rule.
    pub fn sample(&self) -> usize {
        let fifths = self.culprits % MANY_CULPRITS;
        self.undecided[self.undecided.len() * fifths / MANY_CULPRITS]
    }
}
