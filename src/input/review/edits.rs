//! The edit that a finding's code blocks state: a suggestion, a diff, or a Before with its After.
//!
//! Whatever is less than the whole change, or could be meant in another way, stays prose.

use super::blocks::{Block, Kind};
use super::parts::Part;
use super::places::{self, Place, is_same_file};
use crate::input::diff;
use crate::input::location::Location;
use crate::input::names::{self, Meaning};
use crate::input::prose::{Standing, asks_for_more, elides, says, words};
use crate::model::{Edit, Fix, Op};

/// `target` has a line only if that is certain. `stated` are all the places that the finding says it is about.
pub fn read(part: &Part<'_>, target: &Location, stated: &[Place]) -> Fix {
    let mut reader = Reader { target: target.clone(), stated, edits: Vec::new(), label: None, before: None, lead: "" };
    let mut last_edit = 0;
    for (at, block) in part.body.iter().enumerate() {
        let count = reader.edits.len();
        if reader.read(block).is_none() {
            return Fix::Prose;
        }
        if reader.edits.len() > count {
            last_edit = at;
        }
    }
    let edits = reader.edits;
    let covers = |place: &Place| edits.iter().any(|edit| is_same_file(&edit.file, &place.file));
    let is_whole = !edits.is_empty() && stated.iter().all(covers) && !wants_more(part, last_edit);
    let has_rival = edits.len() > 1 && edits.iter().any(|edit| matches!(edit.op, Op::Lines { .. }));
    if is_whole && !has_rival { Fix::Edits(edits) } else { Fix::Prose }
}

/// Whether the prose asks for more than the blocks, or offers a choice between them.
fn wants_more(part: &Part<'_>, last_edit: usize) -> bool {
    const CHOICES: &[&str] = &["alternatively", "option 1", "option 2", "option a", "option b", "something like"];
    let mut label = None;
    part.body.iter().enumerate().filter(|(_, block)| block.has_words()).any(|(at, block)| {
        label = block.label().or(label);
        let text = block.fields.first().map_or(&block.text, |(_, value)| value);
        let standing = if at > last_edit { Standing::AfterLastBlock } else { Standing::AheadOfBlock };
        let is_explanation = matches!(label, Some(Meaning::Reason | Meaning::Evidence));
        let is_choice = says(text, CHOICES) || words(text).first().is_some_and(|word| word == "or");
        is_choice || !is_explanation && asks_for_more(text, standing)
    })
}

/// Goes through the blocks in order. Its methods return `None` at code that is not plainly part of one edit.
struct Reader<'a> {
    /// The file that the text is about at this point.
    target: Location,
    stated: &'a [Place],
    edits: Vec<Edit>,
    /// The label that the next fence stands under.
    label: Option<Meaning>,
    /// A Before that waits for its After.
    before: Option<&'a str>,
    /// The latest line of prose.
    lead: &'a str,
}

impl<'a> Reader<'a> {
    fn read(&mut self, block: &'a Block) -> Option<()> {
        match &block.kind {
            Kind::Fence { is_closed: false, .. } => return None,
            Kind::Fence { language, .. } => return self.read_fence(language, &block.text),
            _ if !block.has_words() => return Some(()),
            _ => {}
        }
        self.lead = &block.text;
        self.label = match block.fields.last() {
            // `Fix: add this above it` does not say that the code below replaces the Before.
            Some((Meaning::Advice | Meaning::Before | Meaning::After, value)) if !value.is_empty() => None,
            Some((meaning, _)) => Some(*meaning),
            None => self.label.filter(|label| *label == Meaning::Evidence),
        };
        let leads_in = block.text.trim_end_matches('*').ends_with(':') || matches!(block.kind, Kind::Heading(_));
        if leads_in || block.label() == Some(Meaning::File) {
            self.follow_file(&places::find(&places::without_links(&block.text)));
        }
        Some(())
    }

    fn follow_file(&mut self, named: &[Place]) {
        let is_current = |place: &Place| self.target.file.as_ref().is_some_and(|file| is_same_file(file, &place.file));
        match named {
            [only] if !is_current(only) => {
                let own = self.stated.iter().find(|place| is_same_file(&place.file, &only.file)).unwrap_or(only);
                self.target = Location { file: Some(own.file.clone()), line: None };
            }
            [first, rest @ ..] if rest.iter().any(|place| !is_same_file(&first.file, &place.file)) => {
                self.target = Location::default();
            }
            _ => {}
        }
    }

    fn read_fence(&mut self, language: &str, code: &'a str) -> Option<()> {
        let label = self.label.take();
        let is_quotation = matches!(label, Some(Meaning::Evidence | Meaning::Before));
        match (language, label, self.before.take()) {
            ("suggestion", _, Some(before)) => self.read_pair(before, code, true),
            ("suggestion" | "suggestion:-0+0", ..) => {
                self.push(Op::Lines { lines: self.target.line?, new: code.to_owned() })
            }
            ("diff" | "patch", ..) if !is_quotation => self.read_diff(code),
            // Gemini leaves the language out.
            ("", Some(Meaning::Advice), None) if is_diff(code) => self.read_diff(code),
            (_, Some(Meaning::Before), None) if !code.trim().is_empty() => {
                self.before = Some(code);
                Some(())
            }
            (_, Some(Meaning::After | Meaning::Advice), Some(before)) => {
                let is_plain_pair = words(self.lead).first().is_some_and(|word| word == "after" || word == "with");
                self.read_pair(before, code, is_plain_pair)
            }
            (_, _, None) if let Some((before, after)) = split_by_comments(code) => self.read_pair(before, after, false),
            (_, None, None) if says(self.lead, &["new file"]) && !elides("", code) => {
                self.push(Op::Create { content: code.to_owned(), executable: false })
            }
            // Code that shows the fault comes first. Any later code may be another part of the change.
            (_, label, None) if self.edits.is_empty() && !matches!(label, Some(Meaning::After | Meaning::Advice)) => {
                (!says(self.lead, &["add", "insert", "create"])).then_some(())
            }
            ("sh" | "bash" | "shell" | "console", ..)
                if says(self.lead, &["verify", "check", "test", "verification"]) =>
            {
                Some(())
            }
            _ => None,
        }
    }

    fn read_diff(&mut self, code: &str) -> Option<()> {
        let added: Vec<&str> = code.lines().filter_map(|line| line.strip_prefix('+')).collect();
        let has_header = code.lines().any(|line| line.starts_with("+++ "));
        if !has_header && elides("", &added.join("\n")) {
            return None;
        }
        let Fix::Edits(edits) = diff::parse(code, &self.target).ok()? else { return None };
        self.edits.extend(edits);
        Some(())
    }

    /// Under looser labels than `Before` and `After`, the second block is often only the part that changes.
    fn read_pair(&mut self, before: &str, after: &str, is_plain_pair: bool) -> Option<()> {
        let (old_words, new_words) = (words(before), words(after));
        let kept = old_words.iter().filter(|word| new_words.contains(word)).count();
        let is_rewrite = kept * 2 >= old_words.len() && after.lines().count() >= before.lines().count();
        if elides("", before) || elides(before, after) || before == after || !(is_plain_pair || is_rewrite) {
            return None;
        }
        // The last line break belongs to the fence, unless the lines go altogether.
        let old = if after.is_empty() { before } else { before.trim_end_matches('\n') };
        let new = after.trim_end_matches('\n');
        self.push(Op::Replace { old: old.to_owned(), new: new.to_owned(), all: false, near: self.target.line })
    }

    fn push(&mut self, op: Op) -> Option<()> {
        self.edits.push(Edit { file: self.target.file.clone()?, op });
        Some(())
    }
}

fn is_diff(code: &str) -> bool {
    let has = |mark| code.lines().any(|line| line.starts_with(mark));
    has('-') && has('+') && code.lines().all(|line| line.is_empty() || line.starts_with(['-', '+', ' ']))
}

/// The two halves of a block that has `// Before` as its first line, and `// After` further down.
fn split_by_comments(code: &str) -> Option<(&str, &str)> {
    let label = |line: &str| names::meaning(line).filter(|_| line.trim_start().starts_with(['/', '#', '-']));
    let (first, rest) = code.split_once('\n')?;
    if label(first) != Some(Meaning::Before) {
        return None;
    }
    let mut start = 0;
    for line in rest.split_inclusive('\n') {
        if label(line) == Some(Meaning::After) {
            let (before, after) = (rest[..start].trim_end(), &rest[start + line.len()..]);
            let has_more_labels = after.lines().any(|line| label(line).is_some());
            return (!before.is_empty() && !after.trim().is_empty() && !has_more_labels).then_some((before, after));
        }
        start += line.len();
    }
    None
}
