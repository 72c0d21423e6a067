//! `git fix apply`: one round of findings, landed on the current branch.

use super::report::Report;
use crate::model::text::one_line;
use crate::model::{Batch, Finding, Header, Origin};
use crate::pipeline::{self, Context, Goal};

/// Whether the findings are the parts of one change, which makes a poor commit for each.
pub fn is_one_patch(batches: &[Batch]) -> bool {
    let mut findings = batches.iter().flat_map(|batch| &batch.findings);
    let Some(first) = findings.next() else { return false };
    let Origin::Patch { has_subject } = first.brief.origin else { return false };
    let belongs =
        |other: &Finding| other.brief.origin == first.brief.origin && (!has_subject || other.summary == first.summary);
    findings.all(belongs)
}

pub fn apply(context: Context<'_>, batches: Vec<Batch>) -> Report {
    let header = Header::merged(&batches);
    let result = pipeline::run(context, Goal::of("apply"), |run| {
        if header.cycle.is_some() {
            run.note("the input's `cycle` counts only with --worktree".to_owned());
        }
        if let Some(reviewed) = header.head.as_deref()
            && is_another_branch(reviewed, run.branch())
        {
            let here = run.branch().map_or("a detached HEAD".to_owned(), one_line);
            run.warn(format!("the review is of {}, and you are on {here}", one_line(reviewed)));
        }
        run.add(batches)?;
        pipeline::fix_and_land(run, header.base.as_deref())
    });
    Report::new(result, header)
}

/// A packet may also give its head as a commit id, or with a remote or an owner in front.
fn is_another_branch(reviewed: &str, current: Option<&str>) -> bool {
    let is_commit = reviewed == "HEAD" || reviewed.len() >= 7 && reviewed.bytes().all(|byte| byte.is_ascii_hexdigit());
    let owner = current.and_then(|current| reviewed.strip_suffix(current));
    !is_commit && !owner.is_some_and(|owner| matches!(owner, "" | "origin/" | "refs/heads/") || owner.ends_with(':'))
}
