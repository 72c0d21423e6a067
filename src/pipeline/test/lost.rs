//! The tests that passed on the base, and that a green run no longer runs.

use std::collections::BTreeSet;

use crate::model::text::count;
use crate::verify::runner::Results;

/// A vanished test is compared with this many new ones at most, to guess whether it was renamed.
const MOST_COMPARED: usize = 100;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Lost {
    names: BTreeSet<String>,
    /// How many fewer tests pass. It is all there is to go by where a runner does not name the passes.
    fewer: usize,
}

impl Lost {
    pub fn between(base: &Results, now: &Results) -> Self {
        let mut names: BTreeSet<String> = base.passed.intersection(&now.skipped).cloned().collect();
        if base.is_complete && now.is_complete {
            let is_gone = |name: &&String| !now.passed.contains(*name) && !now.skipped.contains(*name);
            let mut gone: Vec<&String> = base.passed.iter().filter(is_gone).collect();
            let new: Vec<&String> = now.passed.iter().filter(|name| !was_collected(base, name)).collect();
            // Each new name accounts for one that is gone: the one that is most like it.
            if gone.len() > new.len() {
                gone.sort_by_cached_key(|name| {
                    new.iter().take(MOST_COMPARED).map(|new| strsim::levenshtein(name, new)).min()
                });
                names.extend(gone.into_iter().skip(new.len()).cloned());
            }
        }
        let fewer = base.passed_count.zip(now.passed_count).map_or(0, |(base, now)| base.saturating_sub(now));
        Self { names, fewer }
    }

    /// What is lost besides `known`, if anything.
    pub fn beyond(mut self, known: &Self) -> Option<Self> {
        self.names.retain(|name| !known.names.contains(name));
        self.fewer = self.fewer.saturating_sub(known.fewer);
        (!self.names.is_empty() || self.fewer > 0).then_some(self)
    }

    pub fn add(&mut self, more: &Self) {
        self.names.extend(more.names.iter().cloned());
        self.fewer += more.fewer;
    }

    pub fn names(&self) -> Vec<String> {
        if self.names.is_empty() {
            return vec![count(self.fewer, "unnamed test")];
        }
        self.names.iter().cloned().collect()
    }
}

fn was_collected(results: &Results, name: &str) -> bool {
    [&results.passed, &results.failed, &results.skipped].iter().any(|names| names.contains(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn results(passed: &str, skipped: &str) -> Results {
        let set = |names: &str| names.split_whitespace().map(str::to_owned).collect::<BTreeSet<_>>();
        let (passed, skipped) = (set(passed), set(skipped));
        Results { passed_count: Some(passed.len()), passed, skipped, is_complete: true, ..Results::default() }
    }

    fn lost(base: &Results, now: &Results) -> Option<Vec<String>> {
        Lost::between(base, now).beyond(&Lost::default()).map(|lost| lost.names())
    }

    #[test]
    fn a_skipped_or_vanished_test_is_lost_and_a_renamed_one_is_not() {
        let base = results("adds parses prints", "");
        assert_eq!(lost(&base, &results("adds parses_numbers prints", "")), None);
        assert_eq!(lost(&base, &results("adds prints extra", "parses")).unwrap(), ["parses"]);
        assert_eq!(lost(&base, &results("adds prints2", "")).unwrap(), ["parses"]);
    }

    #[test]
    fn without_names_the_count_tells() {
        let passes = |count| Results { passed_count: Some(count), ..Results::default() };
        assert_eq!(lost(&passes(79), &passes(51)).unwrap(), ["28 unnamed tests"]);
        assert_eq!(lost(&passes(79), &passes(80)), None);
    }
}
