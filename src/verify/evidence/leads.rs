//! Runs a failing test with probes, to learn which fixes it comes near.

use anyhow::Result;

use super::plan::Plan;
use super::recorder::{Observed, record};
use crate::verify::local::LocalTestbed;
use crate::verify::step::{Reach, Step};
use crate::verify::testbed::Job;

/// How near the job's tests come to each of `steps`, which its tree holds. Whether they pass does not matter.
/// Empty if no run could show it.
pub fn reach(testbed: &mut LocalTestbed<'_>, job: &Job<'_>, steps: &[&Step]) -> Result<Vec<Reach>> {
    let plan = Plan::new(testbed.tester.repo, steps, job.tree)?;
    if !plan.needs_a_run() {
        return Ok(Vec::new());
    }
    // An interrupted search finds its finished trials only if it is led the same way again.
    let name = format!("leads {}", Observed::cache_name(&plan, testbed.tester.settings));
    let observed = match testbed.memory()?.fact(&name, job) {
        Some(observed) => observed,
        None => {
            let (run, observed) = record(testbed, &plan, *job)?;
            // A run that never got to its tests' results may get further next time.
            testbed.memory()?.note_fact(&name, job, run.results.is_some().then_some(&observed));
            observed
        }
    };
    Ok((0..steps.len()).map(|fix| plan.reach(fix, &observed)).collect())
}
