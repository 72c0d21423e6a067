//! Turns the edits that a finding states into one change of today's files.

use super::replay::Replay;
use crate::edit::{Atom, Change, Miss, Splice, Text, in_escaped_backticks, indent};
use crate::input::{is_rewording, may_be_advice};
use crate::model::deferral::{Ambiguity, Hazard};
use crate::model::halt::RunHalt;
use crate::model::text::{is_binary, to_lf};
use crate::model::{Category, Deferral, Edit, Failure, Finding, Op, RepoPath, Severity, Verdict};
use crate::pipeline::item::{Item, Stop};
use crate::pipeline::sources::{File, Sources};

type Atoms = Vec<(RepoPath, Atom)>;

/// The change holds all of the finding's edits. If one has no place, the finding gets a verdict instead.
pub fn change_of(item: &Item, sources: &Sources, replay: &mut Replay<'_>) -> Result<Change, Stop> {
    let edits = item.finding.fix.edits();
    let mut atoms = Atoms::new();
    let mut already_there = 0;
    for edit in edits {
        match place(item, edit, sources, replay) {
            Ok(placed) => atoms.extend(placed),
            Err(Stop::Verdict(Verdict::AlreadyThere)) => already_there += 1,
            // The fix has landed and a part of it is still there, so the rest was changed on purpose.
            Err(Stop::Verdict(_)) if replay.has_landed(item) && already_there > 0 => already_there += 1,
            Err(stop) => return Err(stop),
        }
    }
    let changes_nothing = atoms.iter().all(|(path, atom)| is_no_change(sources, path, atom));
    if changes_nothing || (already_there > 0 && replay.has_landed(item)) {
        return Err(Verdict::AlreadyThere.into());
    }
    if already_there > 0 {
        let total = edits.len();
        let evidence = format!("{already_there} of its {total} edits already there, the rest not; finish it by hand");
        return Err(Verdict::Stale(evidence).into());
    }
    let change = Change::new(atoms).map_err(|path| {
        Failure::reread(format!("its own edits overlap in {path}; each must match the file as it is now"))
    })?;
    if item.finding.severity == Severity::Nit && !is_one_line(&change, sources) {
        return Err(Deferral::LongNit.into());
    }
    Ok(change)
}

fn is_no_change(sources: &Sources, path: &RepoPath, atom: &Atom) -> bool {
    let (Atom::Splice(splice), Some(bytes)) = (atom, sources.bytes(path)) else { return false };
    bytes[splice.range()] == splice.text
}

pub fn no_such_file(path: &RepoPath) -> Verdict {
    Verdict::Stale(format!("{path} does not exist"))
}

fn place(item: &Item, edit: &Edit, sources: &Sources, replay: &mut Replay<'_>) -> Result<Atoms, Stop> {
    let path = item.path(&edit.file)?;
    let only = |atom: Atom| Ok(vec![(path.clone(), atom)]);
    let stale = |evidence: String| Err(Verdict::Stale(evidence).into());
    let Some(file) = sources.file(path) else {
        return match &edit.op {
            Op::Create { content, executable } => {
                only(Atom::Create { content: content.clone().into(), executable: *executable })
            }
            Op::CreateBytes { content, executable } => {
                only(Atom::Create { content: content.clone(), executable: *executable })
            }
            Op::Delete { .. } => Err(Verdict::AlreadyThere.into()),
            _ if replay.has_landed(item) && has_been_renamed(item, edit, sources) => Err(Verdict::AlreadyThere.into()),
            _ => Err(no_such_file(path).into()),
        };
    };
    match &edit.op {
        Op::Create { content, .. } if holds(file, content) || replay.has_landed(item) => {
            Err(Verdict::AlreadyThere.into())
        }
        Op::Create { content, .. } if file.text.bytes().is_empty() => {
            only(Atom::Splice(Splice::new(0..0, content.clone().into())))
        }
        Op::Create { .. } | Op::CreateBytes { .. } => stale(format!("{path} already exists, with other content")),
        Op::Delete { content: Some(content) } if !holds(file, content) => {
            stale(format!("{path} is not what the patch deletes"))
        }
        Op::Delete { .. } => only(Atom::Delete),
        Op::Rename { to } => {
            let to = item.path(to)?;
            if sources.file(to).is_some() {
                return stale(format!("{to} already exists"));
            }
            Ok(vec![(path.clone(), Atom::MoveTo(to.clone())), (to.clone(), Atom::MovedFrom(path.clone()))])
        }
        Op::SetExecutable(wanted) if file.executable == *wanted => Ok(Vec::new()),
        Op::SetExecutable(wanted) => only(Atom::Executable(*wanted)),
        op => {
            let fit_all = |splices: Vec<Splice>| -> Result<Vec<Splice>, Miss> {
                splices.into_iter().map(|splice| fit(&item.finding, op, &file.text, splice)).collect()
            };
            let splices = replay.place(item, path, &file.text, op)?.and_then(fit_all).map_err(|miss| match miss {
                Miss::AlreadyThere => Stop::from(Verdict::AlreadyThere),
                // A reviewer may have abridged the code, so this does not show that the finding is out of date.
                Miss::Gone(_) if item.finding.is_informal && !op.is_positional() => {
                    Verdict::Deferred(Deferral::Ambiguous(Ambiguity::QuoteNotFound)).into()
                }
                Miss::Gone(evidence) => Verdict::Stale(evidence).into(),
                Miss::Unclear(reason) => Verdict::Deferred(reason).into(),
                Miss::TooLarge => anyhow::Error::from(RunHalt::ReplaceAllTooLarge(path.clone())).into(),
            })?;
            if let Some(hazard) = splices.iter().find_map(|splice| hazard(&item.finding, op, &file.text, splice)) {
                return Err(Deferral::Hazard(hazard).into());
            }
            Ok(splices.into_iter().map(|splice| (path.clone(), Atom::Splice(splice))).collect())
        }
    }
}

/// Makes up for what writing an edit by hand does to it. A linter's edit, and one in a forge's comment, is exact.
fn fit(finding: &Finding, op: &Op, text: &Text, splice: Splice) -> Result<Splice, Miss> {
    match op {
        Op::Lines { new, .. } if !finding.from_linter => {
            let old = String::from_utf8_lossy(&text.bytes()[splice.range()]);
            // The splice leaves out the lines that stay as they are.
            let keeps_lines = new.lines().count() > splice.text.split_inclusive(|&byte| byte == b'\n').count();
            let is_edit =
                is_rewording(&old, new) || keeps_lines && !may_be_advice(&String::from_utf8_lossy(&splice.text));
            if finding.may_be_advice && !is_edit {
                return Err(Ambiguity::MayBeAdvice.into());
            }
            indent::check_neighbours(text, &splice)?;
            if keeps_lines || finding.comment_id.is_some() { Ok(splice) } else { indent::fit_suggestion(text, splice) }
        }
        Op::Replace { old, .. } if finding.is_informal && old.lines().count() == 1 => {
            Ok(indent::fit_block(text, splice))
        }
        _ => Ok(splice),
    }
}

fn holds(file: &File, content: &str) -> bool {
    to_lf(file.text.bytes()) == to_lf(content.as_bytes())
}

/// Whether the finding also renames the file of `edit`, and the new name exists.
fn has_been_renamed(item: &Item, edit: &Edit, sources: &Sources) -> bool {
    let new_name = item.finding.fix.edits().iter().find_map(|other| match &other.op {
        Op::Rename { to } if other.file == edit.file => item.path(to).ok(),
        _ => None,
    });
    new_name.is_some_and(|path| sources.file(path).is_some())
}

/// Why an edit that has a place would still damage the file.
fn hazard(finding: &Finding, op: &Op, text: &Text, splice: &Splice) -> Option<Hazard> {
    if matches!(op, Op::Rewrite { .. }) {
        return None;
    }
    if op.is_positional() && is_binary(text.bytes()) {
        return Some(Hazard::Binary);
    }
    let is_utf8 = |bytes: &[u8]| std::str::from_utf8(bytes).is_ok();
    if !splice.text.is_ascii() && is_utf8(&splice.text) && !is_utf8(text.bytes()) {
        return Some(Hazard::NotUtf8);
    }
    let is_shellcheck = finding.reviewer.as_deref().is_some_and(|tool| tool.eq_ignore_ascii_case("shellcheck"));
    if finding.from_linter && is_shellcheck && in_escaped_backticks(text.bytes(), splice.start) {
        return Some(Hazard::EscapedBackticks);
    }
    // `remove the unused import` cannot mean all of `from os import path, sep`, unless the hint says "line".
    let deletes_lines = matches!(op, Op::Lines { new, .. } if new.is_empty());
    if finding.category == Category::UnusedImport && deletes_lines {
        let names_lines = finding.hint.as_ref().is_none_or(|hint| hint.to_ascii_lowercase().contains("line"));
        let removed = text.bytes()[splice.range()].trim_ascii();
        if !names_lines && removed.strip_suffix(b",").unwrap_or(removed).contains(&b',') {
            return Some(Hazard::SeveralImports);
        }
    }
    None
}

/// Whether the change replaces, adds or removes one line at most.
pub fn is_one_line(change: &Change, sources: &Sources) -> bool {
    let mut lines = Vec::new();
    for (path, atom) in change.atoms() {
        let (Atom::Splice(splice), Some(file)) = (atom, sources.file(path)) else { return false };
        let span = file.text.lines_of(&splice.range());
        let is_at_line_edge =
            |at: usize| at == file.text.line_start(span.first) || at == file.text.line_start(span.last + 1);
        let whole_lines = is_at_line_edge(splice.start) && is_at_line_edge(splice.end);
        let inner = if whole_lines { splice.text.strip_suffix(b"\n").unwrap_or(&splice.text) } else { &splice.text };
        if inner.contains(&b'\n') {
            return false;
        }
        lines.extend([(path, span.first), (path, span.last)]);
    }
    lines.dedup();
    lines.len() == 1
}
