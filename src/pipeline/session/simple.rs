//! The whole session, for a workflow that has all its findings at the start.

use anyhow::Result;

use super::begin::Session;
use crate::pipeline::run::Run;

/// One round, and its landing. With nothing to fix, the run need not even be able to land.
pub fn fix_and_land(run: &mut Run<'_>, stated_base: Option<&str>) -> Result<()> {
    if !run.has_new_items() {
        return Ok(());
    }
    let mut session = Session::begin(run, stated_base)?;
    session.fix()?;
    session.land()
}
