//! How likely each unit is to be the bad one, by how near the failing test came to it.
//!
//! Weights only move the place where a batch is halved, and the units keep their order. Such a cut parts fixes that
//! need each other more often than a blind one does, so the search must then regroup its culprits.

use std::rc::Rc;

use crate::verify::Reach;

/// By default, all units are alike.
#[derive(Clone, Default)]
pub struct Weights(Rc<[Reach]>);

impl Weights {
    pub fn new(reach: &[Reach]) -> Self {
        Self(reach.into())
    }

    fn of(&self, unit: usize) -> usize {
        match self.0.get(unit).copied().unwrap_or_default() {
            Reach::Missed => 1,
            Reach::Loaded => 32,
            Reach::Called => 1024,
        }
    }

    pub fn sum(&self, units: &[usize]) -> usize {
        units.iter().map(|&unit| self.of(unit)).sum()
    }

    /// Of the places at which `batch` may be cut, the one that comes closest to halving its weight.
    pub fn middle(&self, batch: &[usize], cuts: impl Iterator<Item = usize>) -> Option<usize> {
        let mut weight_before = vec![0];
        let mut total = 0;
        for &unit in batch {
            total += self.of(unit);
            weight_before.push(total);
        }
        cuts.min_by_key(|&at| weight_before[at].abs_diff(total / 2))
    }
}
