//! Merges a pull request that is ready, if the forge would let any member do so.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::head::HeadState;
use super::snapshot::PullSnapshot;
use crate::forge::{self, CheckState, Clearance, Pull, PullState};
use crate::model::halt::{Awaited, DriveHalt, ForgeHalt, MergeRule};
use crate::model::text::{list, short};
use crate::workflow::drive::ending::blocked;
use crate::workflow::drive::shared::{Services, poll};

/// A forge cannot merge while it is still processing a push, so it is asked again this many times.
const MOST_DELAYS: u32 = 7;
/// GitHub goes on saying that a merge is blocked for a moment after the last check has passed.
const DELAYS_FOR_UNNAMED_RULE: u32 = 3;
const MERGE_TIMEOUT: Duration = Duration::from_secs(5 * 60);
/// A pull request may leave the queue a moment before it shows as merged.
const QUEUE_LAG: Duration = Duration::from_secs(5);

pub struct Merger<'a> {
    services: Services<'a>,
    delays: u32,
}

pub enum Next {
    /// Read the pull request again. It may be merged by now.
    LookAgain,
    /// The base takes only pull requests that are up to date.
    UpdateBranch,
}

impl<'a> Merger<'a> {
    pub fn new(services: Services<'a>) -> Self {
        Self { services, delays: 0 }
    }

    /// `unfixed` are the places of the review comments that got no fix.
    pub fn merge(&mut self, snapshot: &PullSnapshot, head: &mut HeadState, unfixed: &[String]) -> Result<Next> {
        let Services { settings, connection, consent, writer, is_auto, .. } = self.services;
        let PullSnapshot { pull, name, .. } = snapshot;
        let method = settings.merge_method;
        let has_queue = match connection.forge.clearance(pull, method)? {
            Clearance::Merge => false,
            Clearance::Enqueue => true,
            other => return self.hold_back(snapshot, other, None),
        };
        let how = if has_queue { "by its merge queue" } else { method.name() };
        let what = format!("{name} at {} into {} ({how})", short(&pull.head), pull.base);
        let grounds = grounds(snapshot, unfixed);
        if is_auto || !head.is_merge_agreed {
            consent.require(&format!("merge {what}"), &grounds)?;
            head.is_merge_agreed = true;
            if !is_auto {
                // The user may have taken long to answer, so the snapshot is out of date.
                return Ok(Next::LookAgain);
            }
        }

        let forge = &connection.forge;
        let write = || if has_queue { forge.enqueue(pull, method) } else { forge.merge(pull, method) };
        let find = || Ok((self.has_ended(pull)? || self.is_queued(pull)?).then_some(()));
        if let Err(error) = forge::write_once(write, find) {
            return match (forge.read_refusal(&error), error.status()) {
                (Some(clearance), _) => self.hold_back(snapshot, clearance, Some(error)),
                (None, Some(400 | 405 | 406 | 409 | 422)) => {
                    self.hold_back(snapshot, Clearance::Undecided, Some(error))
                }
                (None, Some(..500)) => Err(blocked(DriveHalt::MergeRefused { pull: name.clone(), cause: error })),
                (None, _) => Err(error.into()),
            };
        }
        writer.record("merge", format!("{what}; {grounds}"))?;
        self.wait_for_merge(snapshot, has_queue)?;
        Ok(Next::LookAgain)
    }

    /// Acts on the forge's reason not to merge now. `refusal` is its answer to a merge, if one was tried.
    fn hold_back(&mut self, snapshot: &PullSnapshot, reason: Clearance, refusal: Option<ForgeHalt>) -> Result<Next> {
        let Services { repo, narrator, .. } = self.services;
        let pull = snapshot.name.clone();
        match reason {
            Clearance::Queued => self.wait_for_merge(snapshot, true)?,
            // If the head has the base already, the forge has yet to see the last push.
            Clearance::Behind if !repo.history().is_ancestor(snapshot.base, snapshot.head)? => {
                return Ok(Next::UpdateBranch);
            }
            Clearance::Blocked(rule) if rule != MergeRule::Unnamed || self.delays >= DELAYS_FOR_UNNAMED_RULE => {
                return Err(blocked(DriveHalt::MergeBlocked { pull, base: snapshot.pull.base.clone(), rule }));
            }
            _ if self.delays < MOST_DELAYS => {
                narrator.progress(&format!("{pull}: the forge is not ready to merge"));
                self.delays += 1;
                poll::back_off(self.delays);
            }
            _ => {
                return Err(blocked(match refusal {
                    Some(cause) => DriveHalt::MergeRefused { pull, cause },
                    None => DriveHalt::MergeUndecided { pull },
                }));
            }
        }
        Ok(Next::LookAgain)
    }

    /// Returns once the pull request is no longer open. A queue runs checks of its own, so it gets as long as they do.
    fn wait_for_merge(&self, snapshot: &PullSnapshot, mut was_queued: bool) -> Result<()> {
        let Services { settings, narrator, .. } = self.services;
        let PullSnapshot { pull, name, .. } = snapshot;
        let start = Instant::now();
        while !self.has_ended(pull)? {
            if self.is_queued(pull)? {
                was_queued = true;
                if start.elapsed() >= settings.checks_timeout {
                    return Err(blocked(DriveHalt::TimedOut { pull: name.clone(), awaited: Awaited::Queue }));
                }
                narrator.progress(&format!("{name}: waiting for {}", Awaited::Queue));
            } else if was_queued {
                if !poll::until(QUEUE_LAG, || Ok(self.has_ended(pull)? || self.is_queued(pull)?))? {
                    return Err(blocked(DriveHalt::DroppedFromQueue { pull: name.clone() }));
                }
            } else if start.elapsed() >= MERGE_TIMEOUT {
                return Err(blocked(DriveHalt::MergeUnfinished { pull: name.clone() }));
            }
            poll::pause(start);
        }
        Ok(())
    }

    fn has_ended(&self, pull: &Pull) -> forge::Result<bool> {
        Ok(self.services.connection.forge.pull(pull.number)?.state != PullState::Open)
    }

    fn is_queued(&self, pull: &Pull) -> forge::Result<bool> {
        let Services { settings, connection, .. } = self.services;
        Ok(connection.forge.clearance(pull, settings.merge_method)? == Clearance::Queued)
    }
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
