//! Reads one part of a review as a finding.

use super::blocks::{Block, Kind};
use super::edits;
use super::fields::{first_line, unlabelled, value, values};
use super::parts::{Part, Shape};
use super::places::{self, Place, is_same_file};
use super::title::{Role, Title, is_ornament, severity_in};
use crate::input::hint;
use crate::input::location::Location;
use crate::input::names::{self, Meaning};
use crate::input::prose::sentence_end;
use crate::model::text::one_line;
use crate::model::{Brief, Finding, Fix, LineSpan, Severity};

/// What a finding takes from the sections around it.
#[derive(Clone, Default)]
pub struct Inherited {
    pub file: Option<String>,
    pub severity: Option<Severity>,
    /// The file of a review that names just one.
    pub only_file: Option<String>,
}

/// How plainly a part says where it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Placing {
    /// It names no line, though it may mention a file.
    Unplaced,
    /// A line is named somewhere in its text.
    Mentioned,
    /// In its title, in a field, or at the start of its text.
    Stated,
}

/// A part that may be a finding.
pub struct Candidate<'a> {
    part: &'a Part<'a>,
    title: &'a Title,
    inherited: &'a Inherited,
    /// The places that it states.
    stated: Vec<Place>,
    /// The places anywhere in its prose.
    mentioned: Vec<Place>,
}

impl<'a> Candidate<'a> {
    pub fn new(part: &'a Part<'a>, title: &'a Title, inherited: &'a Inherited) -> Self {
        let prose = part.body.iter().filter(|block| block.has_words());
        let mentioned = prose.flat_map(|block| places::find(&places::without_links(&block.text))).collect();
        Self { part, title, inherited, stated: stated_places(part, title), mentioned }
    }

    pub fn placing(&self) -> Placing {
        let has_own_line = self.inherited.file.is_some() && self.own_line().is_some();
        if !self.stated.is_empty() || has_own_line {
            Placing::Stated
        } else if self.mentioned.iter().any(|place| place.line.is_some()) {
            Placing::Mentioned
        } else {
            Placing::Unplaced
        }
    }

    pub fn mentions_a_file(&self) -> bool {
        !self.mentioned.is_empty()
    }

    /// Whether it has the fields of a finding, such as `Problem:` or `Fix:`.
    pub fn is_labelled(&self) -> bool {
        let is_of_finding = |block: &Block| {
            matches!(block.label(), Some(Meaning::Text | Meaning::Advice | Meaning::Before | Meaning::Severity))
        };
        self.part.shape != Shape::Row && self.part.lead().iter().any(is_of_finding)
    }

    /// What the parts within it inherit.
    pub fn bequest(&self) -> Inherited {
        let file = match self.stated.as_slice() {
            [] => self.inherited.file.clone(),
            [only] => Some(only.file.clone()),
            _ => None,
        };
        Inherited { file, severity: self.title.severity.or(self.inherited.severity), ..self.inherited.clone() }
    }

    /// `None` if it says nothing but a place.
    pub fn finding(&self) -> Option<Finding> {
        let body = &*self.part.body;
        let Location { file, line } = self.location();
        let (summary, why) = self.summary_and_why()?;
        let severity = value(body, Meaning::Severity).and_then(|value| severity_in(&value));
        let source = [self.part.title.as_str()].into_iter().chain(body.iter().map(|block| block.source.as_str()));
        let mut finding = Finding {
            id: self.title.id.clone().or_else(|| first_line(body, Meaning::Id)),
            file,
            line,
            severity: severity.or(self.title.severity).or(self.inherited.severity).unwrap_or_default(),
            category: first_line(body, Meaning::Category).map(|name| names::category(&name)).unwrap_or_default(),
            rule: first_line(body, Meaning::Rule),
            summary,
            why,
            hint: value(body, Meaning::Advice),
            is_informal: true,
            brief: Brief { context: Some(source.collect::<Vec<_>>().join("\n").trim().to_owned()), ..Brief::default() },
            ..Finding::default()
        };
        // An edit that goes by its line needs that line to be the only one that the finding is about.
        let is_exact = self.placing() == Placing::Stated
            && self.stated.iter().all(|place| !place.is_partial && place.line.is_none_or(|own| Some(own) == line))
            && first_line(body, Meaning::Line).is_none_or(|lines| !lines.contains([',', '~', '+']));
        let target = Location { file: finding.file.clone(), line: line.filter(|_| is_exact) };
        finding.fix = edits::read(self.part, &target, &self.stated);
        if finding.fix == Fix::Prose && is_exact && !body.iter().any(Block::is_fence) {
            finding.fix = hint::edit(&finding);
        }
        if finding.file.is_none() {
            finding.file = finding.fix.edits().first().map(|edit| edit.file.clone());
        }
        if finding.line.is_none()
            && finding.fix == Fix::Prose
            && let Some((file, line)) = finding.file.as_deref().and_then(|file| self.place_in_passing(file))
        {
            (finding.file, finding.line) = (Some(file), Some(line));
        }
        Some(finding)
    }

    /// A place for a finding in `file` that states no line. It can guide a fixer, but is too loose for an edit.
    fn place_in_passing(&self, file: &str) -> Option<(String, LineSpan)> {
        let body = &*self.part.body;
        let is_only_file = self.title.places.iter().chain(&self.mentioned).all(|place| is_same_file(file, &place.file));
        let in_brackets = places::bracketed_lines(&self.part.title).filter(|_| is_only_file);
        let mut fences = body.iter().filter(|block| block.is_fence());
        if let Some(line) = in_brackets.or_else(|| fences.find_map(|fence| places::quoted_lines(&fence.source, file))) {
            return Some((file.to_owned(), line));
        }
        // A file in the middle of a title is its subject. The fault is where the text gives a line.
        let is_subject = self.title.text.contains(file) && first_line(body, Meaning::File).is_none();
        self.mentioned.iter().filter(|_| is_subject).find_map(|place| Some((place.file.clone(), place.line?)))
    }

    /// A line that is given apart from its file.
    fn own_line(&self) -> Option<LineSpan> {
        let lead = self.part.lead();
        let in_field = || {
            let text = first_line(lead, Meaning::Line)?;
            places::spaced_span(&text).or_else(|| places::leading_lines(&text)).map(|(line, _)| line)
        };
        let starts_line = || {
            let text = |block: &'a Block| block.field(Meaning::File).unwrap_or(&block.text);
            lead.iter().filter(|block| block.has_words()).find_map(|block| Some(places::leading_lines(text(block))?.0))
        };
        in_field().or(self.title.line).or_else(starts_line)
    }

    fn location(&self) -> Location {
        let with_line = |file: Option<&String>| {
            let is_it = |place: &&Place| file.is_none_or(|file| is_same_file(file, &place.file));
            self.stated.iter().chain(&self.mentioned).filter(is_it).find(|place| place.line.is_some())
        };
        let file = self.stated.first().map(|place| &place.file).or(self.inherited.file.as_ref());
        if let Some(file) = file {
            let line = self.stated.first().and_then(|place| place.line).or_else(|| self.own_line());
            let elsewhere = with_line(None).filter(|_| self.stated.is_empty() && line.is_none());
            if elsewhere.is_none_or(|place| is_same_file(file, &place.file)) {
                return Location { file: Some(file.clone()), line: line.or_else(|| with_line(Some(file))?.line) };
            }
        }
        match with_line(None).or(self.mentioned.first()) {
            Some(place) => Location { file: Some(place.file.clone()), line: place.line.or_else(|| self.own_line()) },
            None if self.inherited.only_file.is_some() && self.title.line.is_some() => {
                Location { file: self.inherited.only_file.clone(), line: self.title.line }
            }
            None => Location { file: places::bare_name(&self.part.title), line: None },
        }
    }

    fn summary_and_why(&self) -> Option<(String, Option<String>)> {
        let body = &*self.part.body;
        let description = value(body, Meaning::Text).or_else(|| unlabelled(body));
        let own_title = Some(self.title.text.clone()).filter(|text| !text.is_empty() && self.title.role != Role::List);
        let title = own_title.or_else(|| first_line(body, Meaning::Title));
        let (text, more) = match title {
            Some(title) => (title, description),
            None => (description.or_else(|| value(body, Meaning::Advice)).or_else(|| self.edit_alone())?, None),
        };
        // In `**Title**: more`, the bold words are the title.
        let bold = self.part.title.split("**").nth(1).map(|bold| Title::read(bold, false).text);
        let bold = bold.filter(|bold| bold.contains(' ') && text.starts_with(bold.as_str()));
        let text = text.replace("**", "");
        let end = bold.map(|bold| bold.len()).or_else(|| sentence_end(&text)).filter(|&end| text.is_char_boundary(end));
        let (summary, rest) = text.split_at(end.unwrap_or(text.len()));
        let rest = rest.trim_start_matches([' ', '.', ':', '-', '–', '—', '\n']);
        let why = [Some(rest.to_owned()), more, value(body, Meaning::Reason)];
        let why: Vec<String> = why.into_iter().flatten().filter(|text| !text.is_empty()).collect();
        let summary = one_line(summary.trim_start_matches(is_ornament).trim_end_matches(['.', ':']));
        summary.contains(char::is_alphanumeric).then(|| (summary, (!why.is_empty()).then(|| why.join("\n"))))
    }

    /// A summary for a part that has a place and code, and no words.
    fn edit_alone(&self) -> Option<String> {
        let has_content = self.part.body.iter().any(Block::is_fence) || self.part.shape == Shape::Record;
        has_content.then(|| "address the review's comment".to_owned())
    }
}

/// The places in the part's File field, else in its title, else at the start of its text.
fn stated_places(part: &Part<'_>, title: &Title) -> Vec<Place> {
    let is_described = title.role == Role::Other && !matches!(part.shape, Shape::Section { level: 0 | 1 });
    let has_sections = part.body.iter().any(|block| matches!(block.kind, Kind::Heading(..=6)));
    let lead = part.lead();
    // The field may come last, after a list, unless each item of that list has its own.
    let has_one_field = part.body.iter().filter(|block| block.field(Meaning::File).is_some()).count() == 1;
    let blocks = if is_described && !has_sections && has_one_field { &part.body } else { lead };
    let in_fields = values(blocks, Meaning::File).into_iter();
    let in_fields: Vec<Place> = in_fields.flat_map(|line| places::listed(&places::without_links(&line))).collect();
    if !in_fields.is_empty() {
        return in_fields;
    }
    let opening = lead.iter().find(|block| block.has_words()).filter(|block| block.fields.is_empty());
    let opening = opening.filter(|_| title.role == Role::Other && part.shape != Shape::Section { level: 0 });
    let text = opening.map(|block| places::without_links(&block.text)).unwrap_or_default();
    let at_start = places::find(&text).into_iter().next().filter(|place| {
        let ahead = text[..place.range.start].trim_matches(|c: char| !c.is_alphanumeric());
        matches!(ahead, "" | "In" | "At")
    });
    match at_start {
        Some(place) if title.places.iter().all(|place| place.line.is_none()) && place.line.is_some() => vec![place],
        Some(place) if title.places.is_empty() => vec![place],
        _ => {
            // Of `Fix `a.py` — b.py:3`, the place is the one with the line.
            let mut places = title.places.clone();
            if places.iter().any(|place| place.line.is_some()) {
                places.retain(|place| place.line.is_some());
            }
            places
        }
    }
}
