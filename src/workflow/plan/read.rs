//! Reads a plan and all that decides how it runs, so that bad input is refused before any work starts.

use std::path::Path;

use anyhow::Result;

use super::comb::Comb;
use super::folder::{self, Folder};
use super::guidance::Guidance;
use super::order::{Choices, Schedule};
use super::resume;
use crate::model::halt::PlanHalt;
use crate::pipeline::Context;

pub struct Plan {
    pub(super) folder: Folder,
    pub(super) comb: Comb,
    pub(super) guidance: Guidance,
    pub(super) schedule: Schedule,
}

impl Plan {
    /// With no folder given, takes the newest plan. Every error here counts as bad input.
    pub fn read(context: Context<'_>, folder: Option<&Path>, choices: &Choices) -> Result<Self> {
        let Context { repo, options, .. } = context;
        let comb = Comb::load(repo.root())?;
        let folder = match (folder, &comb.plans) {
            (Some(given), _) => Folder::read(repo, given)?,
            (None, Some(plans)) => Folder::read(repo, &folder::newest(plans)?)?,
            (None, None) => return Err(PlanHalt::NoPlansPath.into()),
        };
        let guidance = Guidance::load(repo, &comb, options.fixing.focus.as_deref().unwrap_or_default())?;
        let schedule = Schedule::new(&folder, choices, &resume::done(repo, &folder)?)?;
        if options.fixing.reviewer.is_some() {
            // An item that has no reviewer would otherwise stop the run halfway.
            for item in schedule.queue.iter().flat_map(|unit| &unit.items) {
                comb.reviewer(item)?;
            }
        }
        Ok(Self { folder, comb, guidance, schedule })
    }
}
