//! Lints, fixes, and lints again.

use std::collections::HashSet;

use anyhow::Result;

use super::choose::Linters;
use super::invoke::Invoker;
use super::oscillation::Oscillations;
use super::scope::Scope;
use super::seen::SeenFindings;
use crate::model::deferral::LintDeferral;
use crate::model::halt::RunHalt;
use crate::model::text::{count, list};
use crate::model::{Deferral, Finding, Fix, Halt, Header, TestsStatus};
use crate::pipeline::{self, Context, Goal, Options, Purpose, Session, Target};
use crate::workflow::report::Report;

const MOST_PASSES: usize = 10;
const OUT_OF_PASSES: Deferral = Deferral::Lint(LintDeferral::OutOfPasses);

pub fn lint(context: Context<'_>, linters: &Linters) -> Report {
    let report = lint_once(context, linters, true);
    // The fixes have turned a green script red in a step that judged none of them. Now it judges each.
    if matches!(&report.halt, Some(Halt::Run(halt)) if matches!(**halt, RunHalt::ScriptRed { .. })) {
        return lint_once(context, linters, false);
    }
    report
}

fn lint_once(context: Context<'_>, linters: &Linters, lints_last: bool) -> Report {
    // With a stated root, relative paths start there, wherever the user is.
    let mut options = Options { root: Some(context.repo.root().display().to_string()), ..context.options.clone() };
    options.tests.lints_last = lints_last;
    let goal = Goal { purpose: Purpose::FreshFindings, ..Goal::of("lint") };
    let mut has_new_findings = false;
    let result = pipeline::run(Context { options: &options, ..context }, goal, |run| {
        for note in &linters.notes {
            run.note(note.clone());
        }
        let mut session = Session::begin(run, None)?;
        let mut invoker = Invoker::new(linters);
        passes(&mut session, &mut invoker)?;
        has_new_findings = invoker.introduced.name_in(session.run)?;
        session.land()
    });
    let mut report = Report::new(result, Header::default());
    report.ready_for_pr &= !has_new_findings;
    // Each pass reads the linters' output again, with the same remarks.
    let mut said = HashSet::new();
    report.notes.retain(|note| said.insert(note.clone()));
    if report.tests_status == TestsStatus::Red && !report.findings.iter().any(|entry| entry.status.is_failure()) {
        report.notes.push("if the suite also runs the linter, name the tests alone with --test".to_owned());
    }
    report
}

/// The last pass changes nothing, so what it finds is what is left.
fn passes(session: &mut Session<'_, '_>, invoker: &mut Invoker<'_>) -> Result<()> {
    let scope = Scope::of(session)?;
    if scope.is_empty() {
        let is_amend = session.run.context().options.target == Target::Amend;
        session.run.note(if is_amend { "HEAD changes no file" } else { "nothing is staged" }.to_owned());
        return Ok(());
    }
    let mut seen = SeenFindings::default();
    let mut oscillations = Oscillations::default();
    let mut pass = 0;
    let mut formatted = HashSet::from([session.run.tree()?]);
    loop {
        pass += 1;
        let tree = session.run.tree()?;
        let first = session.run.items().len();
        let mut batch = invoker.lint(session, pass)?;
        batch.findings.retain(|finding| scope.holds(finding));
        let still_reported = seen.drop_repeats(session.run, &mut batch.findings)?;
        oscillations.withhold(&mut batch.findings);
        if pass > MOST_PASSES {
            withhold_all(session.run.context().options, &mut batch.findings);
        }
        session.run.withdraw(|item| !still_reported.contains(&item.id));
        session.run.add(vec![batch])?;
        let waiting = session.fix()?.iter().filter(|item| item.deferral() == Some(&OUT_OF_PASSES)).count();
        if session.run.tree()? == tree {
            session.join_groups()?;
            session.format()?;
            // Formatting mends some findings and causes others. A tree that comes round again has none to fix.
            let now = session.run.tree()?;
            if now != tree && formatted.insert(now) {
                seen.remember(session.run, first, tree)?;
                continue;
            }
            let names = list(invoker.labels());
            session.run.note(format!("linted with {names}, {}", count(pass, "time")));
            if waiting > 0 {
                let waiting = count(waiting, "fix");
                session.run.note(format!("stopped at the limit of {MOST_PASSES} passes, with {waiting} still to try"));
            }
            return Ok(());
        }
        seen.remember(session.run, first, tree)?;
        oscillations.watch(session, first, tree)?;
    }
}

fn withhold_all(options: &Options, findings: &mut [Finding]) {
    for finding in findings {
        let would_be_tried = match finding.fix {
            Fix::Edits(_) => true,
            Fix::Unsafe(_) => options.allow_unsafe,
            Fix::Prose => options.fixing.takes_linters && options.fixing.fixer.is_some(),
            Fix::Withheld(_) => false,
        };
        if would_be_tried {
            finding.fix = Fix::Withheld(OUT_OF_PASSES);
        }
    }
}
