//! Merges a pull request that is ready.

use std::time::Duration;

use anyhow::Result;

use super::head::HeadState;
use super::snapshot::PullSnapshot;
use crate::forge::{self, CheckState, PullState};
use crate::model::halt::{DriveHalt, ForgeHalt};
use crate::model::text::{list, short};
use crate::workflow::drive::ending::blocked;
use crate::workflow::drive::shared::{Services, poll};

/// A forge refuses a merge while it is still processing a push, so this many refusals are waited out.
const MOST_REFUSALS: u32 = 7;
const MERGE_TIMEOUT: Duration = Duration::from_secs(5 * 60);

pub struct Merger<'a> {
    services: Services<'a>,
    refusals: u32,
}

impl<'a> Merger<'a> {
    pub fn new(services: Services<'a>) -> Self {
        Self { services, refusals: 0 }
    }

    /// May return without a merge, when the pull request has to be looked at again first.
    /// `unfixed` are the places of the review comments that got no fix.
    pub fn merge(&mut self, snapshot: &PullSnapshot, head: &mut HeadState, unfixed: &[String]) -> Result<()> {
        let Services { settings, connection, consent, narrator, writer, is_auto, .. } = self.services;
        let PullSnapshot { pull, name, .. } = snapshot;
        let method = settings.merge_method;
        let what = format!("{name} at {} into {} ({})", short(&pull.head), pull.base, method.name());
        let grounds = grounds(snapshot, unfixed);
        if is_auto || !head.is_merge_agreed {
            consent.require(&format!("merge {what}"), &grounds)?;
            head.is_merge_agreed = true;
            if !is_auto {
                // The user may have taken long to answer, so the snapshot is out of date.
                return Ok(());
            }
        }

        let has_ended = || Ok((connection.forge.pull(pull.number)?.state != PullState::Open).then_some(()));
        match forge::write_once(|| connection.forge.merge(pull, method), has_ended) {
            Ok(()) => {}
            Err(error) if may_be_temporary(&error) && self.refusals < MOST_REFUSALS => {
                narrator.progress(&format!("{name}: the forge is not ready to merge"));
                self.refusals += 1;
                poll::back_off(self.refusals);
                return Ok(());
            }
            Err(cause) if cause.status().is_some_and(|status| status < 500) => {
                return Err(blocked(DriveHalt::MergeRefused { pull: name.clone(), cause }));
            }
            Err(error) => return Err(error.into()),
        }
        writer.record("merge", format!("{what}; {grounds}"))?;
        if !poll::until(MERGE_TIMEOUT, || Ok(has_ended()?.is_some()))? {
            return Err(blocked(DriveHalt::MergeUnfinished { pull: name.clone() }));
        }
        Ok(())
    }
}

fn may_be_temporary(refusal: &ForgeHalt) -> bool {
    matches!(refusal.status(), Some(400 | 405 | 406 | 409 | 422))
}

/// Why the pull request counts as ready.
fn grounds(snapshot: &PullSnapshot, unfixed: &[String]) -> String {
    let passed: Vec<&String> = snapshot.checks_that(CheckState::Passed).map(|check| &check.name).collect();
    let mut grounds =
        if passed.is_empty() { "local tiers pass".to_owned() } else { format!("green: {}", list(passed)) };
    if !unfixed.is_empty() {
        grounds += &format!("; comments left as they are: {}", list(unfixed));
    }
    grounds
}
