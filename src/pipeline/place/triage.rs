//! Decides which findings are attempted, and by whom: as they are stated, or by an agent.

use std::sync::LazyLock;

use anyhow::Result;

use super::edits::{self, no_such_file};
use super::replay::Replay;
use crate::edit::Change;
use crate::fixer::presets_on_path;
use crate::model::deferral::{Ambiguity, Prose};
use crate::model::halt::RunHalt;
use crate::model::{Attempt, Category, Deferral, Edit, Finding, Fix, LineSpan, Op, Status, Verdict};
use crate::pipeline::context::Purpose;
use crate::pipeline::item::{Item, Job, State};
use crate::pipeline::options::{Fixing, Mode, Options};
use crate::pipeline::sources::{Source, Sources};

/// A small input can expand to any size, by many findings with `replace_all`.
const MOST_PLACED_BYTES: usize = 256 << 20;

/// Leaves each new item placed, in need of an agent, or closed.
pub fn triage(
    items: &mut [Item],
    sources: &Sources,
    replay: &mut Replay<'_>,
    options: &Options,
    purpose: &Purpose,
    can_ask: bool,
) -> Result<()> {
    let mut placed_bytes = 0;
    for item in items {
        let is_clean = item.paths().all(|path| !matches!(sources.get(path), Source::Uncommitted));
        item.read_at_start = is_clean && replay.is_fresh(item)?;
        item.finding.line = item.finding.line.or_else(|| line_of_offset(item, sources));
        if item.verdict().is_some() {
            continue;
        }
        if item.finding.category == Category::LogicBug {
            leave_to_a_person(item, sources, replay, options, can_ask)?;
            continue;
        }
        let stated = match refusal(item, sources, options) {
            Some(verdict) => Err(verdict),
            None => match edits::change_of(item, sources, replay) {
                Ok(change) => Ok(change),
                Err(stop) => Err(stop.verdict()?),
            },
        };
        placed_bytes += stated.as_ref().map_or(0, Change::size);
        if placed_bytes > MOST_PLACED_BYTES {
            return Err(RunHalt::EditsTooLarge.into());
        }
        if let Err(Verdict::Deferred(Deferral::Ambiguous(doubt))) = &stated {
            give_up_edit(&mut item.finding, doubt);
        }
        if needs_agent(item, &stated, sources, &options.fixing) {
            // Rework is asked for by somebody who has seen the earlier fix, so that fix does not settle it.
            if purpose.rework().is_none() && replay.still_stands(item)? {
                item.close(Verdict::AlreadyThere);
            } else {
                item.job = Some(Job::new(stated.ok()));
                item.state = State::NeedsAgent;
            }
            continue;
        }
        match stated {
            Ok(change) => {
                item.finding.line = item.finding.line.or_else(|| line_of_change(item, &change, sources));
                item.state = State::Placed(change);
            }
            Err(verdict) => item.close(verdict),
        }
    }
    Ok(())
}

/// A logic bug is offered in approve mode on a terminal if it has an exact edit, and otherwise to the editor.
fn leave_to_a_person(
    item: &mut Item,
    sources: &Sources,
    replay: &mut Replay<'_>,
    options: &Options,
    can_ask: bool,
) -> Result<()> {
    if options.mode == Mode::Approve && can_ask && refusal(item, sources, options).is_none() {
        match edits::change_of(item, sources, replay) {
            Ok(change) => item.state = State::Placed(change),
            Err(stop) => item.close(stop.verdict()?),
        }
    } else if !options.fixing.uses_editor() || off_limits(item, sources).is_some() {
        item.close(Deferral::LogicBug);
    } else if replay.still_stands(item)? {
        item.close(Verdict::AlreadyThere);
    } else {
        item.job = Some(Job::new(None));
        item.state = State::NeedsAgent;
    }
    Ok(())
}

/// Makes prose of an edit that may not have been meant as one, so that a fixer can take the finding.
fn give_up_edit(finding: &mut Finding, doubt: &Ambiguity) {
    if *doubt == Ambiguity::MayBeAdvice
        && let [Edit { op: Op::Lines { new, .. }, .. }] = finding.fix.edits()
    {
        finding.add_hint(&new.clone());
        finding.fix = Fix::Prose;
    } else if finding.is_informal && !matches!(doubt, Ambiguity::Indentation | Ambiguity::RepeatsLine(_)) {
        // Its context has the code as the reviewer wrote it.
        finding.fix = Fix::Prose;
    }
}

fn line_of_offset(item: &Item, sources: &Sources) -> Option<LineSpan> {
    // The offset counts in another commit, whose lines may differ.
    if item.finding.at.is_some() {
        return None;
    }
    let offset = item.finding.offset?;
    let text = &sources.file(item.own_path()?)?.text;
    (offset <= text.bytes().len()).then(|| text.lines_of(&(offset..offset)))
}

/// Some linters give no place but the offsets of their edits.
fn line_of_change(item: &Item, change: &Change, sources: &Sources) -> Option<LineSpan> {
    if !item.finding.from_linter {
        return None;
    }
    let (start, end) = change.start()?;
    Some(sources.file(item.paths().next()?)?.text.lines_of(&(start..end)))
}

/// Whether a fixer or a reviewer has a part in the finding. `stated` is what came of the finding's own edit.
fn needs_agent(item: &Item, stated: &Result<Change, Verdict>, sources: &Sources, fixing: &Fixing) -> bool {
    let Finding { fix, brief, from_linter, .. } = &item.finding;
    let brief_wants_fixer = fixing.has_fixer() && brief.attempts.iter().any(|attempt| *attempt != Attempt::Exact);
    match stated {
        Ok(_) => brief_wants_fixer || (fixing.reviewer.is_some() && !brief.reviews.is_empty()),
        Err(verdict) if verdict.is_settled() || off_limits(item, sources).is_some() => false,
        Err(_) if !brief.attempts.is_empty() => brief_wants_fixer,
        Err(verdict) => {
            let lacks_only_an_edit = *fix == Fix::Prose && verdict.status() == Status::Deferred;
            lacks_only_an_edit && fixing.has_fixer() && (!from_linter || fixing.takes_linters)
        }
    }
}

/// Why nobody, not even an agent, may attempt the finding.
fn off_limits(item: &Item, sources: &Sources) -> Option<Deferral> {
    if let Some(bad) = item.targets.iter().find_map(|(_, target)| target.as_ref().err()) {
        return Some(Deferral::BadPath(bad.clone()));
    }
    let uncommitted = item.paths().find(|path| matches!(sources.get(path), Source::Uncommitted))?;
    Some(Deferral::Uncommitted(uncommitted.clone()))
}

/// The verdict of a finding whose own edit is not attempted.
fn refusal(item: &Item, sources: &Sources, options: &Options) -> Option<Verdict> {
    if let Some(reason) = off_limits(item, sources) {
        return Some(reason.into());
    }
    let reason = match &item.finding.fix {
        Fix::Edits(_) => return None,
        Fix::Unsafe(_) if options.allow_unsafe => return None,
        Fix::Unsafe(_) => Deferral::Unsafe,
        Fix::Withheld(reason) => reason.clone(),
        Fix::Prose => no_edit(&item.finding),
    };
    let missing = item.paths().find(|path| matches!(sources.get(path), Source::Absent));
    Some(missing.map_or(reason.into(), no_such_file))
}

fn no_edit(finding: &Finding) -> Deferral {
    static FIXERS: LazyLock<Vec<&str>> = LazyLock::new(|| presets_on_path().into_iter().chain(["editor"]).collect());
    let kind = match finding.category {
        _ if finding.from_linter => Prose::FromLinter,
        Category::MissingAwait => Prose::MissingAwait,
        _ => Prose::Other,
    };
    Deferral::NoEdit { kind, fixers: FIXERS.clone() }
}
