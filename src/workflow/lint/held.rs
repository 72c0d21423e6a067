//! Recognises, in a later pass, the findings that have had their turn.
//!
//! Neither a line nor an id will do, since the fixes in between change both. A finding is known by its file, its
//! rule and the bytes that it is about, which are followed through each pass's changes.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use anyhow::Result;
use similar::{Algorithm, DiffOp};
use wildmatch::WildMatch;

use crate::edit::{Splice, Text, locate};
use crate::model::{Finding, Fix, RepoPath, Status};
use crate::pipeline::{Mode, Run};
use crate::repo::{CheckedOut, Id, Repo};

const NOT_CLEARED: &str = "still reported after the fixer's change; fix it by hand";

#[derive(Default)]
pub struct Held {
    files: HashMap<Option<String>, File>,
}

struct File {
    /// The version that the places count in.
    text: Text,
    turns: Vec<Turn>,
}

struct Turn {
    /// Its item in the run.
    index: usize,
    place: Place,
}

struct Place {
    bytes: Range<usize>,
    /// What each of its edits writes.
    written: Vec<Vec<u8>>,
}

impl Held {
    /// Takes in the pass that started from `tree` with item `first`.
    pub fn remember(&mut self, run: &Run<'_>, first: usize, tree: Id) -> Result<()> {
        let policy = run.context.policy;
        let skipped: Vec<WildMatch> = policy.selection.skip.iter().map(|text| WildMatch::new(text)).collect();
        for (index, item) in run.items().iter().enumerate().skip(first) {
            let was_asked = policy.mode == Mode::Approve && item.verdict.is_some();
            let has_had_its_turn = if item.is_left_out {
                // The flags are applied to every pass, but by then the finding may have another id.
                skipped.iter().any(|pattern| pattern.matches(&item.id))
            } else {
                // One that waits for a rival has not, unless that took a call of the fixer.
                item.has_failed() || item.job.is_some() || (was_asked && !item.overlapped)
            };
            if !has_had_its_turn {
                continue;
            }
            let name = &item.finding.file;
            if !self.files.contains_key(name) {
                let text = read(run.context.repo, tree, name.as_deref())?;
                self.files.insert(name.clone(), File { text, turns: Vec::new() });
            }
            if let Some(file) = self.files.get_mut(name) {
                file.turns.push(Turn { index, place: Place::of(&item.finding, &file.text) });
            }
        }
        Ok(())
    }

    /// Takes the findings that have had their turn out of a new pass's, and returns the ids that stand for them.
    pub fn sift(&mut self, run: &mut Run<'_>, findings: &mut Vec<Finding>) -> Result<HashSet<String>> {
        let (tree, mut standing, mut known) = (run.tree()?, HashSet::new(), HashSet::new());
        for (name, file) in &mut self.files {
            file.follow(read(run.context.repo, tree, name.as_deref())?);
            let in_file = findings.iter().enumerate().filter(|(_, finding)| finding.file == *name);
            let places = in_file.map(|(at, finding)| (at, Place::of(finding, &file.text))).collect();
            for (index, at, place) in file.pair(run, findings, places) {
                let item = &run.items()[index];
                if item.verdict.is_none() {
                    findings[at].fix = Fix::Withheld(NOT_CLEARED.to_owned());
                } else {
                    standing.insert(item.id.clone());
                    known.insert(at);
                    run.move_finding(index, findings[at].line);
                }
                file.turns.push(Turn { index, place });
            }
        }
        let mut positions = 0..;
        findings.retain(|_| positions.next().is_some_and(|at| !known.contains(&at)));
        Ok(standing)
    }
}

impl File {
    /// Moves each place to the file's next version.
    fn follow(&mut self, next: Text) {
        let (old, new) = (lines(&self.text), lines(&next));
        let runs = similar::capture_diff_slices(Algorithm::Patience, &old, &new);
        for turn in &mut self.turns {
            let Range { start, end } = turn.place.bytes;
            let last = end.saturating_sub(1).max(start);
            let moved = |offset| moved(&runs, &self.text, &next, offset);
            turn.place.bytes = moved(start).start..moved(last).end;
        }
        self.text = next;
    }

    /// Gives up each turn, with the likeliest of the findings at `places` if one can be the same.
    fn pair(
        &mut self,
        run: &Run<'_>,
        findings: &[Finding],
        mut places: HashMap<usize, Place>,
    ) -> Vec<(usize, usize, Place)> {
        let words = |finding: &Finding| finding.summary.replace(|c: char| c.is_ascii_digit(), "");
        let mut pairs = Vec::new();
        for Turn { index, place: then } in self.turns.drain(..) {
            let item = &run.items()[index];
            // Another edit for the same finding may well parse, such as `pass` in place of a deletion.
            let is_edit_at_fault = item.verdict.as_ref().is_some_and(|verdict| verdict.status == Status::SyntaxFail);
            for (&at, now) in &places {
                let (finding, distance) = (&findings[at], then.bytes.start.abs_diff(now.bytes.start));
                let is_other_edit = now.written != then.written;
                if finding.rule == item.finding.rule
                    && then.bytes.start <= now.bytes.end
                    && now.bytes.start <= then.bytes.end
                    && (distance == 0 || words(finding) == words(&item.finding))
                    && !(is_edit_at_fault && is_other_edit && !now.written.is_empty())
                {
                    pairs.push((finding.summary != item.finding.summary, is_other_edit, distance, index, at));
                }
            }
        }
        pairs.sort_unstable();
        let (mut paired, mut found) = (HashSet::new(), Vec::new());
        for (.., index, at) in pairs {
            if !paired.contains(&index)
                && let Some(place) = places.remove(&at)
            {
                paired.insert(index);
                found.push((index, at, place));
            }
        }
        found
    }
}

impl Place {
    /// The edit that is nearest to the finding's line, since another may be an import that several share.
    fn of(finding: &Finding, text: &Text) -> Self {
        let own = finding.fix.edits().iter().filter(|edit| finding.file.as_ref() == Some(&edit.file));
        let splices: Vec<Splice> = own.filter_map(|edit| locate(text, &edit.op).ok()).flatten().collect();
        let line = finding.line.map_or(1, |lines| lines.first);
        let nearest = splices.iter().min_by_key(|splice| text.line_at(splice.start).abs_diff(line));
        let cited = || finding.line.and_then(|lines| text.range_of(lines)).unwrap_or(0..0);
        Self {
            bytes: nearest.map_or_else(cited, Splice::range),
            written: splices.into_iter().map(|splice| splice.text).collect(),
        }
    }
}

/// The bytes of `new` that the byte at `offset` of `old` has become, or is somewhere among.
fn moved(runs: &[DiffOp], old: &Text, new: &Text, offset: usize) -> Range<usize> {
    let line = old.line_at(offset) - 1;
    let Some(run) = runs.iter().find(|run| run.old_range().contains(&line)) else {
        return new.bytes().len()..new.bytes().len();
    };
    let (mut from, mut to) = (run.old_range(), run.new_range());
    if from.len() == to.len() {
        let same = to.start + line - from.start;
        (from, to) = (line..line + 1, same..same + 1);
    }
    let bytes = |text: &Text, lines: Range<usize>| text.line_start(lines.start + 1)..text.line_start(lines.end + 1);
    let (from, to) = (bytes(old, from), bytes(new, to));
    let (before, after) = (&old.bytes()[from.clone()], &new.bytes()[to.clone()]);
    let head = before.iter().zip(after).take_while(|(a, b)| a == b).count();
    let tail = before[head..].iter().rev().zip(after[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    match (offset.saturating_sub(from.start), from.end.saturating_sub(offset)) {
        (ahead, _) if ahead < head => to.start + ahead..to.start + ahead + 1,
        (_, behind) if behind <= tail => to.end - behind..to.end - behind + 1,
        _ => to.start + head..to.end - tail,
    }
}

fn lines(text: &Text) -> Vec<&[u8]> {
    (1..=text.line_count()).map(|n| &text.bytes()[text.line_start(n)..text.line_start(n + 1)]).collect()
}

/// A file as a fork has it; empty if there is none.
fn read(repo: &Repo, tree: Id, name: Option<&str>) -> Result<Text> {
    let is_file = |path: &RepoPath| matches!(repo.objects().entry(tree, path), Ok(Some(entry)) if entry.kind.is_file());
    let paths: Vec<RepoPath> = name.and_then(RepoPath::new).filter(is_file).into_iter().collect();
    Ok(Text::new(match repo.checkout().read_from_tree(tree, &paths)?.into_values().next() {
        Some(CheckedOut::Clean { content, .. }) => content,
        _ => Vec::new(),
    }))
}
