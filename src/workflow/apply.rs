//! `git fix apply`: one round of findings, landed on the current branch.

use super::report::Report;
use crate::model::{Batch, Header};
use crate::pipeline::{self, Context, Goal};

pub fn apply(context: Context<'_>, batches: Vec<Batch>) -> Report {
    let header = Header::merged(&batches);
    let result = pipeline::run(context, Goal::of("apply"), |run| {
        if header.cycle.is_some() {
            run.note("the input's `cycle` counts only with --worktree".to_owned());
        }
        run.add(batches)?;
        pipeline::fix_and_land(run, header.base.as_deref())
    });
    Report::new(result, header)
}
