//! What became of each test in one run.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// The names are the same in every fork, and are those that `Suite::invocation` takes.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Results {
    pub passed: BTreeSet<String>,
    pub failed: BTreeSet<String>,
    pub skipped: BTreeSet<String>,
    /// The counts may exceed the sets, since names may repeat or be missing. `None` if the run stopped early.
    pub passed_count: Option<usize>,
    pub failed_count: Option<usize>,
    /// Whether every test is named and the run did not stop early.
    pub is_complete: bool,
}

impl Results {
    /// Whether this red run fails only as `base` does. Fewer passes are worse, because tests have then gone missing.
    ///
    /// False if either run stopped early, and if no test failed in this one, which is then red for another reason.
    pub fn is_no_worse_than(&self, base: &Self) -> bool {
        let (Some(failures), Some(base_failures)) = (self.failed_count, base.failed_count) else { return false };
        !self.failed.is_empty()
            && self.failed.is_subset(&base.failed)
            && failures <= base_failures
            && self.passed_count >= base.passed_count
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    Failed,
    #[serde(other)]
    Skipped,
}

/// Collects results as a reader comes across them.
#[derive(Default)]
pub struct Tally {
    named: Results,
    passes: usize,
    failures: usize,
    has_unnamed: bool,
    has_stopped: bool,
}

impl Tally {
    pub fn add(&mut self, name: &str, status: Status) {
        let name = name.trim().to_owned();
        match status {
            Status::Passed => {
                self.passes += 1;
                self.named.passed.insert(name);
            }
            Status::Failed => {
                self.failures += 1;
                self.named.failed.insert(name);
            }
            Status::Skipped => {
                self.named.skipped.insert(name);
            }
        }
    }

    /// Counts passes that the runner does not name.
    pub fn add_unnamed_passes(&mut self, count: usize) {
        self.passes += count;
        self.has_unnamed |= count > 0;
    }

    /// Notes that tests may have failed, or not run, without a word.
    pub fn stop_early(&mut self) {
        self.has_stopped = true;
    }

    pub fn is_empty(&self) -> bool {
        self.passes == 0 && self.failures == 0 && self.named.skipped.is_empty()
    }

    /// `None` if no test was seen.
    pub fn finish(self) -> Option<Results> {
        if self.is_empty() {
            return None;
        }
        let Results { mut passed, failed, mut skipped, .. } = self.named;
        // Of several results under one name, a failure counts first and a skip last.
        passed.retain(|name| !failed.contains(name));
        skipped.retain(|name| !failed.contains(name) && !passed.contains(name));
        let has_ended = !self.has_stopped;
        Some(Results {
            passed,
            failed,
            skipped,
            passed_count: has_ended.then_some(self.passes),
            failed_count: has_ended.then_some(self.failures),
            is_complete: has_ended && !self.has_unnamed,
        })
    }
}
