//! What `--require-test` and `--unsafe-if-tested` let through.

use anyhow::Result;

use super::changed_tests::ChangedTests;
use super::gatherer::{Fixes, Gatherer};
use crate::model::halt::RunHalt;
use crate::model::{Deferral, Evidence, Fix, Halt, Support, TestSummary};
use crate::pipeline::ci::SessionTestbed;
use crate::pipeline::context::Context;
use crate::pipeline::item::{Item, ItemId};
use crate::pipeline::options::{OnFailure, Options};
use crate::pipeline::test::Judge;
use crate::repo::Id;

fn must_be_executed(options: &Options, item: &Item) -> bool {
    options.unsafe_if_tested && matches!(item.finding.fix, Fix::Unsafe(_))
}

/// The unsafe fixes that would rewrite the tests which are to vouch for them.
pub fn unsafe_in_tests(context: Context<'_>, items: &[Item], fixes: &Fixes) -> Result<Vec<(ItemId, Deferral)>> {
    let mut refused = Vec::new();
    for (id, step) in fixes {
        if must_be_executed(context.options, &items[*id]) && ChangedTests::of(context.repo, step)?.is_some() {
            refused.push((*id, Deferral::UnsafeInTests));
        }
    }
    Ok(refused)
}

/// Those of a round's `fixes` that have passed the tests in `tree`, but are to wait since no test runs them.
///
/// A fix that may not wait stays, and halts the run at its end.
pub fn untested(
    options: &Options,
    gatherer: &mut Gatherer<'_>,
    judge: &mut Judge<SessionTestbed<'_>>,
    items: &[Item],
    fixes: &Fixes,
    tree: Id,
) -> Result<Vec<(ItemId, Deferral)>> {
    let may_wait = |item: &Item| {
        let is_optional = !item.finding.severity.is_required() && options.on_failure != OnFailure::Halt;
        options.tests.required && is_optional && item.finding.verify_cmd.is_none()
    };
    let members: Vec<&Item> = fixes.iter().map(|(id, _)| &items[*id]).collect();
    if !members.iter().any(|item| must_be_executed(options, item) || may_wait(item)) {
        return Ok(Vec::new());
    }
    let suites = judge.passing_suites(tree, &members)?;
    let found = gatherer.gather(judge, &suites, &members, fixes, tree)?;
    let mut deferred = Vec::new();
    for (item, evidence) in members.into_iter().zip(found) {
        if must_be_executed(options, item) && evidence != Evidence::Executed {
            deferred.push((item.id, Deferral::UnsafeUntested(evidence)));
        } else if may_wait(item) && evidence != Evidence::NoSuite && !evidence.meets_requirement() {
            deferred.push((item.id, Deferral::Untested(evidence)));
        }
    }
    Ok(deferred)
}

/// For `--require-test`: halts unless each of `fixes` may land.
pub fn halt_if_untested<'i>(
    tests: TestSummary,
    fixes: impl IntoIterator<Item = (&'i Item, &'i Support)>,
) -> Result<(), Halt> {
    let mut short = fixes.into_iter().filter(|(_, support)| !support.meets_requirement());
    let Some((item, support)) = short.next() else { return Ok(()) };
    if !tests.status.is_pass() {
        return Err(RunHalt::TestsRequired(Box::new(tests)).into());
    }
    Err(RunHalt::FixUntested { location: item.location(), evidence: support.evidence.clone(), others: short.count() }
        .into())
}

/// The halt for a run in which every fix fell short of `--require-test`.
pub fn nothing_tested(tests: TestSummary) -> RunHalt {
    if tests.status.is_pass() { RunHalt::NoFixTested } else { RunHalt::TestsRequired(Box::new(tests)) }
}
