//! Takes a heading, or the first line of a list item, apart.

use super::places::{self, Place};
use crate::input::names::{self, Meaning};
use crate::input::prose::{is_among, says, words};
use crate::model::{LineSpan, Severity};

/// What stands between the parts of a title.
const SEPARATORS: &[char] = &[' ', ':', '-', '–', '—', '|', '·', ',', '.', '：'];

/// What a list is called that holds nothing but problems.
const PROBLEM_NOUNS: &str = "issues findings problems bugs concerns vulnerabilities defects risks weaknesses warnings \
    errors nits nitpicks blockers gaps";
/// With those, severities and numbers, these make up the title of a list of findings.
const LIST_NOUNS: &str = "comments suggestions recommendations improvements improved fixes observations feedback \
    changes steps tasks";
const LIST_FILLERS: &str = "issue finding bug priority severity level risk found detailed key other additional open \
    remaining new potential required requested proposed recommended review full code quality security performance \
    style general specific inline actionable must should could fix address nice to have non before merge merging for \
    and or the of by in areas improvement immediately soon items item comment what be";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It heads a list of findings, as `Critical issues` does, or a path alone.
    List,
    /// It repeats findings that stand elsewhere.
    Recap,
    /// It holds no findings: praise, scope, or what is done already.
    Aside,
    Other,
}

#[derive(Debug)]
pub struct Title {
    /// What is left without the other parts.
    pub text: String,
    pub role: Role,
    pub id: Option<String>,
    pub is_numbered: bool,
    /// It ends in a tag such as `- FIXED`.
    pub is_done: bool,
    pub severity: Option<Severity>,
    pub places: Vec<Place>,
    /// A line with no file, as in `Line 12: …`.
    pub line: Option<LineSpan>,
}

impl Title {
    /// With `knows_file`, a leading `L12` is a line. Otherwise it is an id.
    pub fn read(written: &str, knows_file: bool) -> Self {
        let plain = without_tags(&places::without_links(written));
        let has_file_label =
            plain.split_once(": ").is_some_and(|(name, _)| names::meaning(name) == Some(Meaning::File));
        let mut places = places::find(&plain);
        if places.is_empty() && has_file_label {
            places = places::listed(&plain);
        }
        let mut title = Self {
            text: String::new(),
            role: Role::Other,
            id: None,
            is_numbered: false,
            is_done: false,
            severity: plain.chars().take(8).find_map(severity_of_colour),
            places,
            line: None,
        };
        let unplaced = without_outer_place(&plain, &title.places);
        let mut rest = unplaced.as_str();
        while let Some(shorter) = title.take_prefix(rest, knows_file && title.places.is_empty()) {
            rest = shorter;
        }
        while let Some(shorter) = title.take_suffix(rest) {
            rest = shorter;
        }
        title.text = rest.trim_start_matches(is_ornament).trim_matches(SEPARATORS).to_owned();
        title.role = title.role_of(written, &plain);
        if title.role == Role::List && title.places.is_empty() {
            title.severity = severity_in(&plain).or(title.severity);
        }
        title
    }

    /// Whether it heads problems, as `Testing gaps` does and `No security issues` does not.
    pub fn names_problems(&self) -> bool {
        let said = words(self.text.split(" (").next().unwrap_or_default());
        let is_problem = |word: &String| is_among(word, PROBLEM_NOUNS);
        let is_named = match self.role {
            Role::List => said.iter().any(is_problem),
            Role::Other => said.len() <= 5 && said.last().is_some_and(is_problem),
            Role::Recap | Role::Aside => false,
        };
        is_named && !says(&self.text, &["no", "non issues", "not", "previous", "prior"])
    }

    /// Takes a number, an id, a label, a severity or a line off the start.
    fn take_prefix<'a>(&mut self, text: &'a str, reads_lines: bool) -> Option<&'a str> {
        let text = text.trim_start_matches(|c: char| is_ornament(c) || matches!(c, ' ' | ':' | '–' | '—' | ')' | ']'));
        let text = text.strip_prefix("- ").or_else(|| text.strip_prefix(". ")).unwrap_or(text);
        if let Some((line, rest)) = places::leading_lines(text).filter(|_| reads_lines || text.starts_with("Line")) {
            self.line.get_or_insert(line);
            return Some(rest.trim_start_matches('`'));
        }
        let in_brackets = text.strip_prefix(['[', '(']).and_then(|inside| inside.split_once([']', ')']));
        let (word, rest) = in_brackets.or_else(|| text.split_once(' ')).unwrap_or((text, ""));
        let is_set_off = in_brackets.is_some() || word.ends_with(':') || rest.starts_with(['-', '–', '—', '|', '(']);
        let bare = word.trim_matches(['.', ':', ')', '#', '`']);
        let is_shouted = bare.len() > 1 && !bare.contains(char::is_lowercase);
        // After a number, `UTF-8` is the first word of the title.
        let may_be_bare_id = bare.contains('-') && !self.is_numbered;
        if let Some(severity) = severity_of_tag(bare).filter(|_| is_set_off || is_shouted) {
            self.severity = Some(severity);
        } else if is_number(bare) && (bare != word || bare.contains('.') || is_set_off) {
            self.is_numbered = true;
        } else if is_id(bare) && self.id.is_none() && (is_set_off || word.ends_with('.') || may_be_bare_id) {
            self.id = Some(bare.to_owned());
            self.is_numbered = true;
        } else if is_among(&bare.to_lowercase(), "issue finding bug vuln step task problem comment item fix")
            && rest.trim_start_matches('#').starts_with(|c: char| c.is_ascii_digit())
        {
            self.is_numbered = true;
            return Some(rest.trim_start_matches(|c: char| c == '#' || c == '.' || c.is_ascii_digit()));
        } else {
            let is_label = word.ends_with(':') && matches!(names::meaning(bare), Some(Meaning::File | Meaning::Text));
            let is_checkbox = in_brackets.is_some() && bare.trim().is_empty();
            return (is_label || is_checkbox).then_some(rest);
        }
        Some(rest)
    }

    /// Takes a severity, a line or a `FIXED`, in brackets or after a dash, off the end.
    fn take_suffix<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        let text = text.trim_end_matches(|c| c == ' ' || is_ornament(c));
        let in_brackets = text.strip_suffix([']', ')']).and_then(|inside| inside.rsplit_once(['[', '(']));
        let (rest, tag) = in_brackets.or_else(|| text.rsplit_once(" — ")).or_else(|| text.rsplit_once(" - "))?;
        match places::leading_lines(tag) {
            Some((line, "")) => self.line = Some(line),
            _ if is_done_tag(tag) => self.is_done = true,
            _ => self.severity = Some(severity_of_tag(tag)?),
        }
        Some(rest)
    }

    fn role_of(&self, written: &str, plain: &str) -> Role {
        const ASIDES: &[&str] = &[
            "strengths",
            "positive",
            "positives",
            "praise",
            "highlights",
            "done well",
            "works well",
            "working well",
            "s good",
            "looks good",
            "the good",
            "good practices",
            "files reviewed",
            "reviewed files",
            "files changed",
            "changed files",
            "table of contents",
            "walkthrough",
            "out of scope",
            "false positives",
            "优点",
            "良い点",
        ];
        const RECAPS: &str = "summary overview conclusion verdict assessment scope context background verification \
            statistics metrics checklist roadmap methodology references appendix";
        let is_done =
            written.starts_with("[x]") || written.starts_with("[X]") || written.starts_with("~~") || self.is_done;
        // A remark in brackets, as in `Critical (fix before the release)`, does not change what a title is.
        let said = words(self.text.split(" (").next().unwrap_or_default());
        let is_short = said.len() <= 5 && self.places.is_empty() && self.id.is_none();
        let is_noun = |word: &String| is_among(word, PROBLEM_NOUNS) || is_among(word, LIST_NOUNS);
        let fits_list = |word: &String| {
            is_noun(word) || is_among(word, LIST_FILLERS) || is_number(word) || severity_in(word).is_some()
        };
        let names_list = severity_in(plain).is_some() || said.iter().any(is_noun);
        let is_path_alone = said.is_empty() && self.places.first().is_some_and(|place| place.line.is_none());
        let ends_as_recap = said.last().is_some_and(|word| is_among(word, RECAPS))
            || says(plain, &["summary of", "next steps", "action items", "action plan", "test plan", "fix order"]);
        let ranks =
            is_short && !self.is_numbered && said.get(1).is_some_and(|word| word == "priority" || word == "severity");
        if is_done || is_short && says(plain, ASIDES) {
            Role::Aside
        } else if is_short && ends_as_recap && !says(plain, &["missing"]) {
            Role::Recap
        } else if ranks && names_list
            || is_path_alone && self.line.is_none()
            || self.places.is_empty() && names_list && said.iter().all(fits_list)
        {
            Role::List
        } else {
            Role::Other
        }
    }
}

/// The text without bold marks and HTML tags for them. `**High** text` keeps its tag apart, as `[High] text`.
fn without_tags(text: &str) -> String {
    let mut text = text.to_owned();
    for tag in ["<strong>", "</strong>", "<b>", "</b>"] {
        text = text.replace(tag, "**");
    }
    let text = text.replace("<code>", "`").replace("</code>", "`").replace("<br>", "");
    let mut plain = String::new();
    for (index, piece) in text.split("**").enumerate() {
        let is_bare_tag = index % 2 == 1 && !piece.contains(['[', '(']) && severity_of_tag(piece).is_some();
        // In code, the marks are an operator.
        if index > 0 && plain.matches('`').count() % 2 == 1 {
            plain.push_str("**");
        }
        plain.push_str(&if is_bare_tag { format!("[{piece}]") } else { piece.to_owned() });
    }
    plain
}

/// Cuts the first place out, unless it is part of a sentence.
fn without_outer_place(text: &str, places: &[Place]) -> String {
    let Some(place) = places.first() else { return text.to_owned() };
    let before = text[..place.range.start].trim_end_matches(['`', ' ', '@']);
    let after = text[place.range.end..].trim_start_matches(['`', ')', ']']);
    let is_set_off = !before.ends_with(char::is_alphanumeric);
    let lead = ["in", "at", "In"].iter().find_map(|word| before.strip_suffix(word));
    match lead {
        Some(lead) if after.trim().is_empty() && lead.ends_with(' ') => lead.to_owned(),
        Some("") => after.trim_start_matches(SEPARATORS).to_owned(),
        _ if is_set_off => {
            let before = before.trim_end_matches(['(', '[']).trim_end_matches([' ', '-', '–', '—']);
            format!("{before} {}", after.trim_start())
        }
        _ => text.to_owned(),
    }
}

/// An emoji, or a mark like it.
pub fn is_ornament(c: char) -> bool {
    matches!(c, '\u{2139}' | '\u{200d}' | '\u{2300}'..='\u{2bff}' | '\u{fe0f}' | '\u{1f000}'..)
}

/// `(fixed)` and `(done)` in lower case may as well describe the code.
fn is_done_tag(tag: &str) -> bool {
    is_among(tag.trim_matches(|c| c == ' ' || is_ornament(c)), "FIXED Fixed RESOLVED Resolved COMPLETED DONE")
}

fn is_number(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit()) && word.chars().all(|c| c.is_ascii_digit() || c == '.')
}

/// `C1`, `H-2` or `SEC-004`.
fn is_id(word: &str) -> bool {
    let digits = word.trim_start_matches(|c: char| c.is_ascii_uppercase());
    (1..=5).contains(&(word.len() - digits.len())) && is_number(digits.trim_start_matches('-'))
}

fn severity_of_colour(c: char) -> Option<Severity> {
    match c {
        '🔴' | '🟠' | '🚨' => Some(Severity::High),
        '🟡' => Some(Severity::Medium),
        '🔵' | '🟢' => Some(Severity::Low),
        _ => None,
    }
}

/// The severity of a tag that says nothing else, such as `HIGH`, `low priority` or `severity: major`.
fn severity_of_tag(tag: &str) -> Option<Severity> {
    let mut said = words(tag);
    said.retain(|word| !is_among(word, "severity priority risk badge"));
    names::severity(&said.concat())
}

/// Whether a line starts with a severity that is set off, as in `High: the limit is low`.
pub fn opens_with_severity(line: &str) -> bool {
    line.split_once(": ")
        .is_some_and(|(tag, _)| tag.len() < 24 && !says(tag, &["note", "suggestion"]) && severity_of_tag(tag).is_some())
}

/// The first severity that a text names.
pub fn severity_in(text: &str) -> Option<Severity> {
    let said = words(text);
    (0..said.len()).find_map(|at| {
        // `non-blocking` and `must fix` are one name each.
        (1..=3).rev().find_map(|length| {
            let name = said.get(at..at + length)?.concat();
            names::severity(&name).or_else(|| names::severity(name.strip_suffix('s')?))
        })
    })
}
