//! The change that the `How` section spells out, if it spells out all of it.

use super::markdown::{Block, prose, says, unbulleted, words};
use super::paths::{RepoFiles, looks_like_file};
use crate::input::prose::{Standing, asks_for_more, elides};

/// One Before with its After, or one new file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Step {
    pub file: String,
    /// `None` for a new file.
    pub before: Option<String>,
    pub after: String,
}

/// What a line says that the next fence holds.
#[derive(Clone, PartialEq, Eq)]
enum Label {
    Before,
    After,
    NewFile(String),
}

/// `None` if any code in `how` is not plainly a Before, its After or a new file: half a change is never made.
pub fn read(how: &[Block<'_>], own: &[String], repo_files: &RepoFiles) -> Option<Vec<Step>> {
    let mut reader = Reader {
        own,
        repo_files,
        steps: Vec::new(),
        current_files: own.to_vec(),
        is_set_by_heading: false,
        label: None,
        before: None,
        last_heading: "",
        last_text: "",
    };
    for block in how {
        match block {
            Block::Line(line) if line.trim().is_empty() => {}
            Block::Line(text) => reader.read_text(text, false)?,
            Block::Heading(_, text) => reader.read_text(text, true)?,
            Block::Fence { is_closed: false, .. } => return None,
            Block::Fence { language, body, .. } => reader.read_fence(language, body)?,
        }
    }
    let Reader { steps, label, before, .. } = reader;
    let covers_every_file = own.iter().all(|file| steps.iter().any(|step| step.file == *file));
    let is_complete = before.is_none() && !matches!(label, Some(Label::NewFile(_)));
    (covers_every_file && is_complete && !steps.is_empty() && !wants_more(how, repo_files)).then_some(steps)
}

/// Whether the words around the blocks ask for a change that the blocks do not make.
fn wants_more(how: &[Block<'_>], repo_files: &RepoFiles) -> bool {
    let last_fence = how.iter().rposition(|block| matches!(block, Block::Fence { .. })).unwrap_or(0);
    // What follows such a heading is about checking the result, or about what to leave alone.
    let mut is_aside = false;
    how.iter().enumerate().any(|(at, block)| {
        let (Block::Line(text) | Block::Heading(_, text)) = block else { return false };
        if matches!(block, Block::Heading(..)) {
            is_aside = says(text, &["verify", "verification", "no change", "no changes", "unchanged"]);
        }
        let standing = if at > last_fence { Standing::AfterLastBlock } else { Standing::AheadOfBlock };
        !is_aside && (asks_for_more(unbulleted(text), standing) || renames_a_file(text, repo_files))
    })
}

/// As `s.ini` → `s.json` does, or "Rename `a.py` to `b.py`".
pub fn renames_a_file(text: &str, repo_files: &RepoFiles) -> bool {
    let is_rename = says(text, &["rename", "renamed", "move", "moved"]);
    let between = if is_rename { &["→", "->", "=>", " to "][..] } else { &["→", "->", "=>"] };
    between.iter().filter_map(|mark| text.split_once(mark)).any(|(ahead, after)| {
        let from = ahead.split_whitespace().next_back().unwrap_or_default();
        let to = after.split_whitespace().next().unwrap_or_default().trim_matches(['`', '*', '.', ':', ',', ')']);
        !repo_files.mentioned(from, &[]).is_empty() && looks_like_file(to)
    })
}

/// Goes through the section block by block. Its methods return `None` at a change that cannot be read.
struct Reader<'a> {
    /// The files that the instruction says it changes.
    own: &'a [String],
    repo_files: &'a RepoFiles,
    steps: Vec<Step>,
    /// The files that the text is about at this point.
    current_files: Vec<String>,
    /// Whether a heading named those files.
    is_set_by_heading: bool,
    /// A label that waits for its fence.
    label: Option<Label>,
    /// A Before that waits for its After.
    before: Option<String>,
    last_heading: &'a str,
    /// The latest heading or line.
    last_text: &'a str,
}

impl<'a> Reader<'a> {
    fn read_text(&mut self, text: &'a str, is_heading: bool) -> Option<()> {
        let stated = label(text, self.own, self.repo_files);
        self.follow_files(text, is_heading, stated.is_some());
        if stated.is_some() || is_heading {
            // In either case a label has gone by with no fence, so its code is somewhere that cannot be read.
            if self.label == Some(Label::Before) && stated == Some(Label::After) {
                return None;
            }
            let awaits_new_file = matches!(self.label, Some(Label::NewFile(_)));
            if awaits_new_file && self.label != stated && stated != Some(Label::After) {
                return None;
            }
            if !awaits_new_file {
                self.label = stated;
            }
        }
        if is_heading {
            self.last_heading = text;
        }
        self.last_text = text;
        Some(())
    }

    /// Updates which files the text is about.
    fn follow_files(&mut self, text: &str, is_heading: bool, is_label: bool) {
        let mut named = self.repo_files.mentioned(text, self.own);
        let names_own = named.iter().any(|file| self.own.contains(file));
        if names_own {
            named.retain(|file| self.own.contains(file));
        }
        // Under a heading that names a file, a remark on another one changes nothing.
        let leads_in = is_heading || is_label || introduces(text, &named);
        let is_remark = !leads_in && (self.is_set_by_heading || !names_own);
        if !named.is_empty() && self.before.is_none() && !is_remark {
            self.current_files = named;
            self.is_set_by_heading = is_heading;
        } else if is_heading && !is_label {
            self.is_set_by_heading = false;
        }
        if says(&prose(text), &["both files", "each file", "all files", "every file"]) && self.own.len() > 1 {
            self.current_files = self.own.to_vec();
        }
    }

    fn read_fence(&mut self, language: &str, body: &str) -> Option<()> {
        match (self.label.take(), self.before.take()) {
            (Some(Label::Before), None) if !body.trim().is_empty() => self.before = Some(body.to_owned()),
            (Some(Label::After), Some(before)) if !elides(&before, body) => {
                let [file] = self.current_files.as_slice() else { return None };
                self.steps.push(Step { file: file.clone(), before: Some(before), after: body.to_owned() });
            }
            (Some(Label::NewFile(file)), None) if !elides("", body) => {
                self.steps.push(Step { file, before: None, after: body.to_owned() });
            }
            (None, None) if is_no_edit(language, self.last_heading, self.last_text) => {}
            _ => return None,
        }
        Some(())
    }
}

fn label(text: &str, own: &[String], repo_files: &RepoFiles) -> Option<Label> {
    let text = unbulleted(text);
    let plain = prose(text).replace(['*', '_'], "").to_lowercase();
    let said = words(&plain);
    let is_short = said.len() <= 6;
    let is_new_file = says(&plain, &["new file"]) || plain.contains("(new)") || said == ["create"];
    if is_new_file && (is_short || plain.trim_end().ends_with(':')) {
        return repo_files.new_file(text, own).map(Label::NewFile);
    }
    // `After the loop, add:` is no label, nor is `Before / after`.
    let is_label = |word: &str| {
        let plain = plain.trim();
        let starts = plain.strip_prefix(word).is_some_and(|rest| {
            let rest = rest.trim_start();
            rest.is_empty() || rest.starts_with([':', '(', '—', '–', '-']) || rest.starts_with("lines ")
        });
        let rest = plain.strip_suffix(':').and_then(|rest| rest.strip_suffix(word)).map(str::trim_end);
        starts || rest.is_some_and(|rest| rest.is_empty() || rest.ends_with(['—', '–', '-', ',', '.', ':']))
    };
    if is_label("before") {
        Some(Label::Before)
    } else if is_label("after") {
        Some(Label::After)
    } else {
        None
    }
}

/// Whether a sentence leads in to a change of the file that it names.
fn introduces(text: &str, named: &[String]) -> bool {
    let text = unbulleted(text).trim_matches('*');
    let start = text.trim_start_matches('`');
    text.ends_with(':')
        || named.iter().any(|file| start.starts_with(file))
        || words(text)
            .first()
            .is_some_and(|word| matches!(&**word, "in" | "edit" | "update" | "change" | "file" | "then"))
}

/// Code that is shown for reference, or a command that checks the result.
fn is_no_edit(language: &str, heading: &str, lead: &str) -> bool {
    let is_command = matches!(language, "sh" | "bash" | "shell" | "console" | "text");
    let checks = |text: &str| says(text, &["verify", "verification", "check", "confirm", "run the tests"]);
    says(heading, &["no change", "no changes", "unchanged"]) || (is_command && (checks(lead) || checks(heading)))
}
