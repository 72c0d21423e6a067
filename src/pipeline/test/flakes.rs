//! One tree has given two results. This finds out whether the suite is flaky by itself, or a fix makes it so.
//!
//! The base and the tree run by turns. If the suite is flaky, each failure is as likely to fall on the base as on
//! the tree, so several in a row that all fall on the tree point to a fix.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::finder::{CulpritFinder, Flake};
use super::query::{Query, Regression};
use crate::model::SearchNews;
use crate::repo::Id;
use crate::verify::{Job, Testbed, Trust};

/// A flaky suite puts this many failures on the tree, and none on the base, once in 64 times.
const FAILURES_TO_BLAME: usize = 6;
const MOST_TURNS: usize = 30;
/// No further turn starts after this long, but for the first two.
const MOST_TIME: Duration = Duration::from_secs(10 * 60);

pub enum Cause {
    Suite,
    /// A tree without that fix passes `query` this many times in a row, and one with it hardly ever does.
    Fix {
        query: Query,
        failure: Box<Regression>,
        passes: usize,
    },
    Unknown,
}

#[derive(Default)]
struct Turns {
    taken: usize,
    /// Failures like the first.
    tree_failures: Vec<Regression>,
    base_fails_alike: bool,
    /// The other tests that have failed on the base.
    base_failures: BTreeSet<String>,
}

impl<T: Testbed> CulpritFinder<'_, T> {
    pub fn find_cause(&mut self, flake: &Flake) -> Result<Cause> {
        let Flake { query, members, failure } = flake;
        self.judge.testbed.announce(SearchNews::Flake);
        self.judge.note_flaky(&query.check, &failure.failed_tests);
        let (tree, started) = (self.under_test.tree(members)?, Instant::now());
        let mut queries = vec![Query::whole(&query.check, query.base)];
        if self.judge.can_choose(&query.check, &failure.failed_tests) {
            queries.insert(0, query.about(&failure.failed_tests));
        }
        for query in queries {
            let mut turns = self.take_turns(&query, tree, failure, started)?;
            let failures = turns.tree_failures.len();
            // A suite that fails in one test after another need not come to this one within the turns.
            let fails_anywhere = turns.base_failures.len() > 1 && failures < FAILURES_TO_BLAME;
            if turns.base_fails_alike || fails_anywhere {
                self.judge.note_flaky_suite(&query.check, &failure.failed_tests);
                self.judge.forget_base(&query.check, query.base);
                return Ok(Cause::Suite);
            }
            if let Some(failure) = turns.tree_failures.pop().filter(|_| failures >= FAILURES_TO_BLAME) {
                // A fix that fails this often survives so many runs less than once in a hundred.
                let passes = (5 * turns.taken).div_ceil(failures).max(10);
                return Ok(Cause::Fix { query, failure: Box::new(failure), passes });
            }
        }
        Ok(Cause::Unknown)
    }

    fn take_turns(&mut self, query: &Query, tree: Id, first: &Regression, started: Instant) -> Result<Turns> {
        let mut turns = Turns::default();
        let mut run = |tree: Id, purpose: &str| {
            self.judge.ask_once(query, Job { trust: Trust::Nothing, ..query.job(tree, purpose) })
        };
        while turns.taken < MOST_TURNS
            && turns.tree_failures.len() < FAILURES_TO_BLAME
            && (turns.taken < 2 || started.elapsed() < MOST_TIME)
        {
            turns.taken += 1;
            match run(query.base, "flaky without the fixes?")? {
                Some(failure) if failure.is_like(first) => return Ok(Turns { base_fails_alike: true, ..turns }),
                Some(failure) => turns.base_failures.extend(failure.failed_tests),
                None => {}
            }
            turns.tree_failures.extend(run(tree, "flaky with the fixes?")?.filter(|failure| failure.is_like(first)));
        }
        Ok(turns)
    }
}
