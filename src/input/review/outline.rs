//! Decides which parts of a review are findings.

use std::collections::HashSet;

use super::blocks::{Block, Kind};
use super::finding::{Candidate, Inherited, Placing};
use super::parts::{self, Part, Shape};
use super::places;
use super::title::{Role, Title};
use crate::input::error::excerpt;
use crate::input::names::Meaning;
use crate::input::prose::{is_among, says, words};
use crate::model::text::list;
use crate::model::{Batch, Finding};

/// Parts that nest deeper than this are not taken apart.
const MOST_DEPTH: usize = 12;
/// What a review may say that it has none of.
const FINDINGS: &str = "issues findings problems concerns blockers";

/// What the parts around a part say about it.
#[derive(Clone, Default)]
struct Scope {
    inherited: Inherited,
    /// Whatever is listed here is a finding, even with no place.
    lists_findings: bool,
    is_recap: bool,
    depth: usize,
}

struct Found {
    finding: Finding,
    /// Its first and last lines in the input.
    lines: (usize, usize),
    placing: Placing,
    /// It may repeat a finding that is written out elsewhere.
    is_brief: bool,
    is_recap: bool,
}

pub fn read(blocks: &[Block]) -> Batch {
    let mut found = visit(&Part::untitled(Shape::Section { level: 0 }, blocks), &Scope::default());
    drop_repeats(&mut found);
    let notes = unread(blocks, &found).into_iter().chain(unclosed(blocks)).collect();
    Batch { findings: found.into_iter().map(|found| found.finding).collect(), notes, ..Batch::default() }
}

fn visit(part: &Part<'_>, outer: &Scope) -> Vec<Found> {
    let title = Title::read(&part.title, outer.inherited.file.is_some());
    let is_section = matches!(part.shape, Shape::Section { .. });
    let candidate = Candidate::new(part, &title, &outer.inherited);
    // `Missing summary` is a finding like any other, if it has a place.
    let is_plain_section = is_section && candidate.placing() < Placing::Stated;
    let is_done = part.title.starts_with(['[', '~']);
    if title.role == Role::Aside && (is_plain_section || is_done || !part.body.is_empty() && part.shape == Shape::Item)
    {
        return Vec::new();
    }
    let scope = Scope {
        inherited: candidate.bequest(),
        lists_findings: outer.lists_findings || title.role == Role::List,
        is_recap: title.role != Role::List && (outer.is_recap || title.role == Role::Recap && is_plain_section),
        depth: outer.depth + 1,
    };
    let may_hold_findings = is_section || title.role == Role::List && part.shape == Shape::Item;
    if may_hold_findings && scope.depth < MOST_DEPTH {
        let inner = findings_within(part, &title, &candidate, &scope);
        if !inner.is_empty() {
            return inner;
        }
    }
    if !is_finding(part, &title, &candidate, outer) {
        return Vec::new();
    }
    let placing = candidate.placing();
    let (lines, is_recap) = (part.lines, scope.is_recap);
    let is_brief = is_recap || part.shape == Shape::Row;
    candidate.finding().map(|finding| Found { finding, lines, placing, is_brief, is_recap }).into_iter().collect()
}

/// The findings that the part groups. There are none if it is one finding, whose lists and subsections explain it.
fn findings_within(part: &Part<'_>, title: &Title, candidate: &Candidate<'_>, scope: &Scope) -> Vec<Found> {
    let visit_all = |parts: &[Part<'_>]| parts.iter().flat_map(|part| visit(part, scope)).collect::<Vec<Found>>();
    let (intro, sections) = parts::sections(&part.body);
    let is_list = title.role != Role::Other || part.shape == Shape::Section { level: 0 };
    let is_top = matches!(part.shape, Shape::Section { level: 0 | 1 });
    let is_described = candidate.placing() == Placing::Stated || candidate.is_labelled() || title.severity.is_some();
    let has_real_sections = sections.iter().any(Part::is_real_section);

    let records = parts::records(intro);
    let is_record = |part: &Part<'_>| part.body.iter().filter(|block| !block.fields.is_empty()).count() > 1;
    let has_records = records.len() > 1 && records.iter().all(is_record);
    if has_records && (is_list || is_top || !is_described || records.iter().all(has_own_text)) {
        return visit_all(&records).into_iter().chain(visit_all(&sections)).collect();
    }
    let may_be_group = is_list || has_real_sections || is_top && lists_lines(intro);
    if is_described && !may_be_group {
        return Vec::new();
    }
    let in_sections = visit_all(&sections);
    let is_one_record = is_list && candidate.is_labelled() && !records.is_empty() && in_sections.is_empty();
    if is_one_record {
        return Vec::new();
    }
    let mut found = visit_all(&parts::entries(intro));
    let count = |found: &[Found], least| found.iter().filter(|found| found.placing >= least).count();
    let is_group = if is_list {
        true
    } else if is_described && !is_top {
        count(&in_sections, Placing::Stated) > 0
    } else if has_real_sections || is_top {
        !in_sections.is_empty() || count(&found, Placing::Mentioned) > 0
    } else {
        count(&found, Placing::Stated) + count(&in_sections, Placing::Stated) > usize::from(title.is_numbered)
    };
    if !is_group {
        return Vec::new();
    }
    if has_real_sections {
        // Ahead of the sections stand the date, the scope and the like.
        found.retain(|found| found.finding.line.is_some() || title.role == Role::List);
    }
    found.extend(in_sections);
    found
}

fn has_own_text(part: &Part<'_>) -> bool {
    part.body.iter().any(|block| matches!(block.label(), Some(Meaning::Title | Meaning::Text)))
}

/// Whether list items start with lines, as under a title that names their one file.
fn lists_lines(blocks: &[Block]) -> bool {
    blocks.iter().any(|block| {
        block.kind == Kind::Item && block.fields.is_empty() && places::leading_lines(&block.text).is_some()
    })
}

fn is_finding(part: &Part<'_>, title: &Title, candidate: &Candidate<'_>, outer: &Scope) -> bool {
    let first_words = part.body.iter().find(|block| block.has_words()).map_or("", |block| &block.text);
    let opening = if title.role == Role::List || title.text.is_empty() { first_words } else { &title.text };
    let opening = opening.trim_start_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    let says_none = matches!(opening.trim_end_matches(|c: char| !c.is_alphanumeric()), "none" | "n/a" | "nothing")
        || opening.starts_with("none ") && says(&opening, &["found", "identified", "noted"])
        || opening.starts_with("no ") && words(&opening).iter().take(4).any(|word| is_among(word, FINDINGS));
    if says_none && !says(&opening, &["but", "however", "except", "though"]) && candidate.placing() < Placing::Stated {
        return false;
    }
    let is_done = |block: &Block| block.kind == Kind::Item && block.text.to_lowercase().starts_with("[x]");
    if part.shape != Shape::Item && part.body.iter().any(is_done) && candidate.placing() < Placing::Stated {
        return false;
    }
    match candidate.placing() {
        Placing::Stated => true,
        // A page that only mentions a line somewhere is not thereby one finding.
        _ if matches!(part.shape, Shape::Section { level: 0 | 1 }) => candidate.is_labelled(),
        Placing::Mentioned => true,
        Placing::Unplaced if title.is_numbered && part.is_real_section() && candidate.mentions_a_file() => true,
        Placing::Unplaced => outer.lists_findings || title.severity.is_some() || candidate.is_labelled(),
    }
}

/// Drops what a summary or a table says again, and what is printed twice.
fn drop_repeats(found: &mut Vec<Found>) {
    let place = |finding: &Finding| {
        let name = finding.file.as_ref()?.rsplit('/').next()?.to_owned();
        Some((name, finding.line?.first))
    };
    let in_full = || found.iter().filter(|found| !found.is_brief).map(|found| &found.finding);
    let places: HashSet<_> = in_full().filter_map(place).collect();
    let ids: HashSet<String> = in_full().filter_map(|finding| finding.id.clone()).collect();
    let has_others = found.iter().any(|found| !found.is_recap);
    let mut seen = HashSet::new();
    found.retain(|Found { finding, is_brief, is_recap, placing, .. }| {
        let is_repeat = place(finding).is_some_and(|place| places.contains(&place))
            || finding.id.as_ref().is_some_and(|id| ids.contains(id));
        let is_remark = *is_recap && (finding.line.is_none() || has_others && *placing < Placing::Stated);
        let identity = (finding.file.clone(), finding.line.map(|line| line.first), finding.summary.clone());
        let is_dropped = is_remark || *is_brief && is_repeat;
        !is_dropped && seen.insert((identity, finding.why.clone(), format!("{:?}", finding.fix)))
    });
}

/// A note on the sections that gave no finding, and on other lines that name a place.
fn unread(blocks: &[Block], found: &[Found]) -> Option<String> {
    let mut passed_over = Vec::new();
    let mut spans: Vec<(usize, usize)> = found.iter().map(|found| found.lines).collect();
    spans.sort_unstable();
    let is_read =
        |line: usize| spans[..spans.partition_point(|span| span.0 <= line)].last().is_some_and(|span| line <= span.1);
    for section in blocks.chunk_by(|_, next| !matches!(next.kind, Kind::Heading(_))) {
        let unread: Vec<&Block> = section.iter().filter(|block| block.has_words() && !is_read(block.line)).collect();
        let has_finding = section.iter().any(|block| is_read(block.line));
        match unread.as_slice() {
            [heading, _, ..] if matches!(heading.kind, Kind::Heading(2..)) && !has_finding => {
                passed_over.push(format!("\"{}\" (line {})", excerpt(heading.text.trim_matches('*')), heading.line));
            }
            _ => {
                let names_a_line = |block: &&&Block| places::find(&block.text).iter().any(|place| place.line.is_some());
                let is_listed = |block: &&&Block| block.kind == Kind::Item && block.fields.is_empty();
                let lines = unread.iter().filter(|block| names_a_line(block) || is_listed(block));
                passed_over.extend(lines.map(|block| format!("line {}", block.line)));
            }
        }
    }
    (!passed_over.is_empty() && !found.is_empty())
        .then(|| format!("not read as findings: {}; --export shows what was read", list(passed_over)))
}

fn unclosed(blocks: &[Block]) -> Option<String> {
    let fence = blocks.iter().find(|block| matches!(block.kind, Kind::Fence { is_closed: false, .. }))?;
    Some(format!("the fence on line {} is never closed, so no finding after it is read", fence.line))
}
