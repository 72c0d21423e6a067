//! Recognises, in a later pass, the findings that an earlier pass has dealt with.
//!
//! Neither a line nor an id will do, since the fixes in between change both. A finding is known by its file, its
//! rule and the bytes that it is about, which are followed through each pass's changes.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use anyhow::Result;
use similar::{Algorithm, DiffOp};
use wildmatch::WildMatch;

use crate::edit::{Splice, Text, locate};
use crate::model::deferral::LintDeferral;
use crate::model::{Deferral, Finding, Fix, RepoPath, Tier};
use crate::pipeline::{Item, ItemId, Mode, Run};
use crate::repo::{CheckedOut, Id, Repo};

#[derive(Default)]
pub struct SeenFindings {
    files: HashMap<Option<String>, File>,
}

struct File {
    /// The version that the places count in.
    text: Text,
    seen: Vec<Seen>,
}

struct Seen {
    item: ItemId,
    place: Place,
}

struct Place {
    bytes: Range<usize>,
    /// What each of its edits writes.
    written: Vec<Vec<u8>>,
}

impl SeenFindings {
    /// Takes in the pass that started from `tree` with item `first`.
    pub fn remember(&mut self, run: &Run<'_>, first: usize, tree: Id) -> Result<()> {
        let options = run.context().options;
        let skipped: Vec<WildMatch> = options.selection.skip.iter().map(|text| WildMatch::new(text)).collect();
        let is_dealt_with = |item: &&Item| {
            if item.is_left_out() {
                // The flags apply to every pass anyway. But an id changes with the line, so --skip would miss it then.
                return skipped.iter().any(|pattern| pattern.matches(&item.finding_id));
            }
            // A fix that lost an overlap is tried again next pass, unless that would call the agent twice.
            let was_asked = options.mode == Mode::Approve && item.verdict().is_some();
            let is_untested = item.verdict().is_some_and(|verdict| verdict.evidence().is_some());
            item.has_failed() || is_untested || item.job.is_some() || (was_asked && !item.has_lost_overlap())
        };
        for item in run.items()[first..].iter().filter(is_dealt_with) {
            let name = &item.finding.file;
            if !self.files.contains_key(name) {
                let text = read(run.context().repo, tree, name.as_deref())?;
                self.files.insert(name.clone(), File { text, seen: Vec::new() });
            }
            if let Some(file) = self.files.get_mut(name) {
                file.seen.push(Seen { item: item.id, place: Place::of(&item.finding, &file.text) });
            }
        }
        Ok(())
    }

    /// Takes the findings that were dealt with out of a new pass's, and returns the items that stand for them.
    pub fn drop_repeats(&mut self, run: &mut Run<'_>, findings: &mut Vec<Finding>) -> Result<HashSet<ItemId>> {
        let tree = run.tree()?;
        let mut standing = HashSet::new();
        let mut repeats = HashSet::new();
        for (name, file) in &mut self.files {
            file.follow(read(run.context().repo, tree, name.as_deref())?);
            let in_file = findings.iter().enumerate().filter(|(_, finding)| finding.file == *name);
            let places = in_file.map(|(at, finding)| (at, Place::of(finding, &file.text))).collect();
            for (item, at, place) in file.pair(run, findings, places) {
                if run.items()[item].verdict().is_none() {
                    // A fixer's change has passed, and the linter is not satisfied.
                    findings[at].fix = Fix::Withheld(Deferral::Lint(LintDeferral::StillReported));
                } else {
                    standing.insert(item);
                    repeats.insert(at);
                    if let Some(lines) = findings[at].line {
                        run.move_finding(item, lines);
                    }
                }
                file.seen.push(Seen { item, place });
            }
        }
        let all = std::mem::take(findings).into_iter().enumerate();
        *findings = all.filter(|(at, _)| !repeats.contains(at)).map(|(_, finding)| finding).collect();
        Ok(standing)
    }
}

impl File {
    /// Moves each place to the file's next version.
    fn follow(&mut self, next: Text) {
        let (old, new) = (lines(&self.text), lines(&next));
        let runs = similar::capture_diff_slices(Algorithm::Patience, &old, &new);
        for seen in &mut self.seen {
            let Range { start, end } = seen.place.bytes;
            let last = end.saturating_sub(1).max(start);
            let moved = |offset| moved(&runs, &self.text, &next, offset);
            seen.place.bytes = moved(start).start..moved(last).end;
        }
        self.text = next;
    }

    /// Empties the list of what was seen, and pairs each with the likeliest of the new findings that can be the same.
    /// `places` and the result name a new finding by its index in `findings`.
    fn pair(
        &mut self,
        run: &Run<'_>,
        findings: &[Finding],
        mut places: HashMap<usize, Place>,
    ) -> Vec<(ItemId, usize, Place)> {
        let words = |finding: &Finding| finding.summary.replace(|c: char| c.is_ascii_digit(), "");
        let mut pairs = Vec::new();
        for Seen { item, place: then } in self.seen.drain(..) {
            let item = &run.items()[item];
            // Another edit for the same finding may well parse, such as `pass` in place of a deletion.
            let is_edit_at_fault = item.failure().is_some_and(|failure| failure.failed == Tier::Syntax);
            for (&at, now) in &places {
                let (finding, distance) = (&findings[at], then.bytes.start.abs_diff(now.bytes.start));
                let is_other_edit = now.written != then.written;
                if finding.rule == item.finding.rule
                    && then.bytes.start <= now.bytes.end
                    && now.bytes.start <= then.bytes.end
                    && (distance == 0 || words(finding) == words(&item.finding))
                    && !(is_edit_at_fault && is_other_edit && !now.written.is_empty())
                {
                    pairs.push((finding.summary != item.finding.summary, is_other_edit, distance, item.id, at));
                }
            }
        }
        // The likeliest first: the same words, the same edit, the least distance.
        pairs.sort_unstable();
        let (mut paired, mut found) = (HashSet::new(), Vec::new());
        for (.., item, at) in pairs {
            if !paired.contains(&item)
                && let Some(place) = places.remove(&at)
            {
                paired.insert(item);
                found.push((item, at, place));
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
