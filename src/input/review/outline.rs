//! Decides which parts of a review are findings.

use std::collections::HashSet;

use super::blocks::{BOLD_LEVEL, Block, Kind};
use super::doubts::{self, Setting};
use super::finding::{Candidate, Inherited, Placing};
use super::notes::{self, Passage};
use super::parts::{self, Part, Shape};
use super::places;
use super::title::{Role, Title};
use crate::input::names::Meaning;
use crate::input::prose::{is_among, says, words};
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
    setting: Setting,
    /// The line of the title that heads the whole review.
    page_title: Option<usize>,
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
    is_section: bool,
    is_certain: bool,
}

pub fn read(blocks: &[Block]) -> Batch {
    let page_title = match parts::sections(blocks).1.as_slice() {
        [only] => Some(only.lines.0),
        _ => None,
    };
    let inherited = Inherited { only_file: only_file(blocks), ..Inherited::default() };
    let scope = Scope { inherited, page_title, ..Scope::default() };
    let mut found = visit(&Part::untitled(Shape::Section { level: 0 }, blocks), &scope);
    drop_repeats(&mut found);
    let first_line = found.iter().map(|found| found.lines.0).min().unwrap_or_default();
    let mut opening = blocks.iter().take_while(|block| block.line < first_line);
    if opening.any(|block| block.has_words() && doubts::calls_all_done(&block.text)) {
        for found in &mut found {
            found.is_certain = false;
        }
    }
    let spans = found.iter().map(|found| found.lines).collect();
    let notes = [notes::unread(blocks, spans), notes::uncertain(&uncertain(&found)), notes::unclosed(blocks)];
    let notes = notes.into_iter().flatten().collect();
    Batch { findings: found.into_iter().map(|found| found.finding).collect(), notes, ..Batch::default() }
}

fn only_file(blocks: &[Block]) -> Option<String> {
    let prose = blocks.iter().filter(|block| block.has_words());
    let mut named = prose.flat_map(|block| places::find(&places::without_links(&block.text)));
    let first = named.next()?.file;
    named.all(|place| place.file == first).then_some(first)
}

fn visit(part: &Part<'_>, outer: &Scope) -> Vec<Found> {
    let title = Title::read(&part.title, outer.inherited.file.is_some());
    let is_section = matches!(part.shape, Shape::Section { .. });
    let candidate = Candidate::new(part, &title, &outer.inherited);
    // `Missing summary` is a finding like any other, if it has a place.
    let is_plain_section = is_section && candidate.placing() < Placing::Stated;
    let is_done = part.title.starts_with(['[', '~']) || title.is_done;
    if title.role == Role::Aside && (is_plain_section || is_done || !part.body.is_empty() && part.shape == Shape::Item)
    {
        return Vec::new();
    }
    let is_page = part.shape == Shape::Section { level: 0 } || outer.page_title == Some(part.lines.0);
    // A page called `Review summary` repeats nothing, if the whole review stands below that title.
    let heads_sections = is_page && part.body.iter().any(|block| matches!(block.kind, Kind::Heading(..BOLD_LEVEL)));
    let opens_recap = title.role == Role::Recap && is_plain_section && !heads_sections;
    let scope = Scope {
        inherited: candidate.bequest(),
        lists_findings: outer.lists_findings || title.role == Role::List || !is_page && title.names_problems(),
        is_recap: title.role != Role::List && (outer.is_recap || opens_recap),
        setting: outer.setting.within(&title, is_page),
        page_title: outer.page_title,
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
    let Some(finding) = candidate.finding() else { return Vec::new() };
    let is_certain = doubts::is_certain(&finding, part, &title, &candidate, outer.setting);
    vec![Found { finding, lines, placing, is_brief, is_recap, is_section, is_certain }]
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
    let entries = parts::entries(intro);
    let mut found = visit_all(&entries);
    let count = |found: &[Found], least| found.iter().filter(|found| found.placing >= least).count();
    let opens_with_item = intro.iter().find(|block| block.has_words()).is_some_and(|block| block.kind == Kind::Item);
    let lists_problems = title.names_problems() && !title.is_numbered && !is_described && opens_with_item;
    let is_ranked = |entry: &&Part<'_>| Title::read(&entry.title, false).severity.is_some();
    let ranks_entries = !is_described && opens_with_item && entries.iter().filter(is_ranked).count() > 1;
    let is_group = if is_list || lists_problems || ranks_entries {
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
    // A section is not one finding just because those in it are done.
    let heads_done = |block: &Block| matches!(block.kind, Kind::Heading(_)) && Title::read(&block.text, false).is_done;
    if candidate.placing() < Placing::Stated && part.body.iter().any(heads_done) {
        return false;
    }
    match candidate.placing() {
        Placing::Stated => true,
        // A page that only mentions a line somewhere is not thereby one finding.
        _ if matches!(part.shape, Shape::Section { level: 0 | 1 }) => candidate.is_labelled(),
        Placing::Mentioned => true,
        Placing::Unplaced if title.is_numbered && part.is_real_section() && candidate.mentions_a_file() => true,
        Placing::Unplaced if part.shape == Shape::Item && candidate.mentions_a_file() => true,
        Placing::Unplaced => outer.lists_findings || title.severity.is_some() || candidate.is_labelled(),
    }
}

/// A finding's place, however much of its path is written.
fn place(finding: &Finding) -> Option<(String, usize)> {
    let name = finding.file.as_ref()?.rsplit('/').next()?.to_owned();
    Some((name, finding.line?.first))
}

/// The findings that may be none. An item at the place of a whole section may only repeat it.
fn uncertain(found: &[Found]) -> Vec<Passage<'_>> {
    let sections = found.iter().filter(|found| found.is_section);
    let places: HashSet<_> = sections.filter_map(|found| place(&found.finding)).collect();
    let may_repeat = |found: &Found| !found.is_section && place(&found.finding).is_some_and(|at| places.contains(&at));
    let doubtful = found.iter().filter(|found| !found.is_certain || may_repeat(found));
    doubtful.map(|found| Passage { words: &found.finding.summary, lines: (found.lines.0, found.lines.0) }).collect()
}

/// Drops what a summary or a table says again, and what is printed twice.
fn drop_repeats(found: &mut Vec<Found>) {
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
