//! Approve mode: asks the user about each finding.

use anyhow::Result;

use super::edits::change_of;
use super::replay::Replay;
use super::shown::diff;
use crate::edit::{Atom, Change};
use crate::input;
use crate::model::{Category, Deferral, Finding, Fix};
use crate::pipeline::context::Context;
use crate::pipeline::item::{Item, State};
use crate::pipeline::sources::Sources;
use crate::pipeline::ui::{Choice, Proposal};

#[derive(Clone, Copy)]
struct Answer {
    choice: Choice,
    /// The question at which it was given, which may have settled several findings.
    given_at: usize,
}

/// Asks about every finding that is neither stale nor settled.
pub fn ask_each(context: Context<'_>, items: &mut [Item], sources: &Sources) -> Result<()> {
    let is_open = |item: &Item| item.verdict().is_none() || item.deferral().is_some_and(|reason| !reason.is_settled());
    let mut open: Vec<&mut Item> = items.iter_mut().filter(|item| is_open(item)).collect();
    let mut answers: Vec<Option<Answer>> = vec![None; open.len()];
    let mut asked = Vec::new();
    while let Some(at) = answers.iter().position(Option::is_none) {
        let unanswered: Vec<usize> = (at..open.len()).filter(|&other| answers[other].is_none()).collect();
        let rule = &open[at].finding.rule;
        let with_rule: Vec<usize> =
            unanswered.iter().copied().filter(|&other| rule.is_some() && open[other].finding.rule == *rule).collect();
        let proposal = Proposal {
            number: at + 1,
            total: open.len(),
            finding: &open[at].finding,
            location: open[at].location(),
            change: offer(open[at], sources),
            can_edit: context.ui.can_ask() && is_editable(open[at]),
            with_rule: with_rule.len(),
        };
        let (choice, settled) = match context.ui.choose(&proposal)? {
            None => break,
            Some(Choice::Back) => {
                let last = asked.pop();
                for answer in &mut answers {
                    answer.take_if(|answer| Some(answer.given_at) == last);
                }
                continue;
            }
            Some(Choice::Edit) => {
                edit(context, open[at], sources)?;
                continue;
            }
            Some(Choice::FixRest) => (Choice::Fix, unanswered),
            Some(Choice::FixRule) => (Choice::Fix, with_rule),
            Some(Choice::SkipRule) => (Choice::Skip, with_rule),
            Some(choice) => (choice, vec![at]),
        };
        for other in settled {
            // Nobody agrees to the fix of a logic bug without seeing it.
            let needs_a_look = open[other].finding.category == Category::LogicBug && open[other].change().is_some();
            if other == at || choice != Choice::Fix || !needs_a_look {
                answers[other] = Some(Answer { choice, given_at: at });
            }
        }
        asked.push(at);
    }
    for (item, answer) in open.into_iter().zip(answers) {
        match answer.map(|answer| answer.choice) {
            Some(Choice::FollowUp) => item.close(Deferral::ForFollowUp),
            Some(Choice::Skip) => item.close(Deferral::Skipped),
            // The reason that it has already says more.
            _ if item.deferral().is_some() => {}
            Some(Choice::Defer) => item.close(Deferral::ByUser),
            Some(_) => {}
            None => item.close(Deferral::NoAnswer),
        }
    }
    Ok(())
}

/// What fixing the item would do, or why it cannot be fixed.
fn offer(item: &Item, sources: &Sources) -> Result<String, String> {
    match (&item.state, &item.job) {
        (State::Placed(change), _) => Ok(diff(change, sources)),
        (_, Some(job)) => Ok(match &job.stated {
            Some(change) => diff(change, sources),
            None => "  no exact edit; the fixer will make one\n".to_owned(),
        }),
        _ => Err(item.deferral().map(Deferral::to_string).unwrap_or_default()),
    }
}

fn is_editable(item: &Item) -> bool {
    item.change().is_some_and(|change| change.atoms().iter().all(|(_, atom)| matches!(atom, Atom::Splice(_))))
}

/// Lets the user edit the item's diff. An edit that cannot be used leaves the item as it was.
fn edit(context: Context<'_>, item: &mut Item, sources: &Sources) -> Result<()> {
    let Some(shown) = item.change().map(|change| diff(change, sources)) else { return Ok(()) };
    let edited = context.ui.edit_diff(&context.repo.git_config().editor()?, &shown)?;
    let change = match edited {
        Some(text) => change_from(context, item, sources, &text)?,
        None => Err("the editor failed".to_owned()),
    };
    match change {
        Ok(change) => item.state = State::Placed(change),
        Err(cause) => context.ui.tell(&format!("your edit is not used: {cause}")),
    }
    Ok(())
}

/// The inner error says why the diff makes no change to the item's files.
fn change_from(context: Context<'_>, item: &Item, sources: &Sources, text: &str) -> Result<Result<Change, String>> {
    let findings = match input::read(text.as_bytes()) {
        Ok(batch) => batch.findings,
        Err(error) => return Ok(Err(error.message)),
    };
    let edits = findings.iter().flat_map(|finding| finding.fix.edits()).cloned().collect();
    let finding = Finding { fix: Fix::Edits(edits), ..Finding::default() };
    let edited = Item { finding, targets: item.targets.clone(), ..Item::default() };
    Ok(match change_of(&edited, sources, &mut Replay::new(context.repo, sources, None, &[])?) {
        Ok(change) => Ok(change),
        Err(stop) => Err(stop.verdict()?.detail().unwrap_or_default()),
    })
}
