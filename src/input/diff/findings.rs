//! A diff as an input of its own: a finding for each hunk.

use crate::model::deferral::Unusable;
use std::borrow::Cow;
use std::collections::HashSet;

use super::hunk::{self, NEXT};
use super::mail::{self, Mail};
use super::section::{Section, sections, split_lines};
use crate::input::error::{Error, Result};
use crate::input::format::{Format, Reader};
use crate::input::limits::{self, MAX_FINDINGS};
use crate::input::location::Location;
use crate::input::{keys, normalize};
use crate::model::{Batch, Brief, Deferral, Edit, Finding, Fix, Hunk, HunkLine, LineSpan, Op, Origin};

pub const FORMAT: Format = Format { aliases: &["patch"], may_be_blank: true, ..Format::new("diff", Reader::Diff) };

/// Where in a text a diff starts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Found {
    /// Ahead of any Markdown fence, so the text is a diff.
    Bare,
    /// In or after a fence. The diff may only be an illustration, with the findings in another fence.
    AfterFence,
}

/// Removes colour codes and CR line endings only if the diff's own headers have them. Otherwise they are content.
fn normalized(text: &str) -> Cow<'_, str> {
    match text {
        _ if !text.contains('\n') => normalize::with_lf(text),
        _ if text.starts_with("\x1b[") => normalize::uncoloured(text),
        _ => text.into(),
    }
}

/// Whether the text has a diff's file header outside of any YAML value.
pub fn find(text: &str) -> Option<Found> {
    let text = normalized(text);
    if text.lines().next().is_some_and(mail::starts_commit) {
        return Some(Found::Bare);
    }
    let mut found = Found::Bare;
    // A file header takes three lines to recognise.
    let mut recent = ["", "", ""];
    for line in text.lines() {
        recent = [recent[1], recent[2], line];
        if line.starts_with("diff --git ") || line.starts_with("@@") && hunk::is_file_header(&recent) {
            return Some(found);
        }
        if keys::opens_entry(line) {
            return None;
        }
        if line.starts_with("```") || line.starts_with("~~~") {
            found = Found::AfterFence;
        }
    }
    None
}

pub fn read(text: &str) -> Result<Batch> {
    let text = normalized(text);
    let lines = split_lines(&text);
    if lines.iter().filter(|line| line.starts_with("@@")).count() > MAX_FINDINGS {
        return Err(limits::too_many());
    }
    let mut findings = Vec::new();
    let mut changed = HashSet::new();
    let mut lines_above = 0;
    for commit in lines.chunk_by(|_, next| !mail::starts_commit(next)) {
        let mail = Mail::read(commit);
        // A commit that changes nothing has only its message.
        let has_diff = commit.iter().any(|line| line.starts_with("diff ") || line.starts_with("@@"));
        let sections =
            if has_diff { sections(commit).map_err(|error| error.moved_down(lines_above))? } else { Vec::new() };
        for section in sections {
            let line = lines_above + section.line;
            findings.extend(of_section(section, &mail, &mut changed).map_err(|error| error.on_line(line))?);
        }
        lines_above += commit.len();
    }
    match findings.len() {
        0 => Err(Error::new("not a unified diff that changes anything", NEXT)),
        count if count > MAX_FINDINGS => Err(limits::too_many()),
        _ => Ok(Batch { findings, ..Batch::default() }),
    }
}

/// `changed` holds the files that earlier sections change.
fn of_section(section: Section, mail: &Mail, changed: &mut HashSet<String>) -> Result<Vec<Finding>> {
    // Git's paths start at the repository's root. Any other tool's start where it ran, as a linter's do.
    let from_linter = section.names.git.is_none();
    let finding = |file: Option<String>, line, summary: String, fix| Finding {
        file,
        line,
        summary: mail.subject.clone().unwrap_or(summary),
        co_author: mail.author.clone(),
        from_linter,
        fix,
        brief: Brief { origin: Origin::Patch { has_subject: mail.subject.is_some() }, ..Brief::default() },
        ..Finding::default()
    };
    if let Some(what) = section.unsupported {
        let fix = Fix::Withheld(Deferral::Unusable(what));
        return Ok(vec![finding(section.names.path(None).ok(), None, "apply patch".into(), fix)]);
    }
    let edits = section.edits(&Location::default())?;
    let is_repeat = edits.first().is_some_and(|edit| !changed.insert(edit.file.clone()));
    let of_edit = |edit: Edit| {
        let (line, summary) = match &edit.op {
            Op::Hunk(hunk) => {
                let lines = changed_lines(hunk);
                (lines, lines.map_or_else(|| "apply hunk".to_owned(), |lines| format!("apply hunk at line {lines}")))
            }
            _ => (None, edit.describe()),
        };
        let doubt = doubt(&edit, is_repeat);
        let file = Some(notebook(&edit.file).unwrap_or(&edit.file).to_owned());
        finding(
            file,
            line,
            summary,
            doubt.map_or(Fix::Edits(vec![edit]), |reason| Fix::Withheld(Deferral::Unusable(reason))),
        )
    };
    Ok(edits.into_iter().map(of_edit).collect())
}

/// ruff names each cell of a notebook as if it were a file.
fn notebook(name: &str) -> Option<&str> {
    name.rsplit_once(":cell ").map(|(file, _)| file).filter(|file| file.ends_with(".ipynb"))
}

/// Why a hunk must not be applied. `is_repeat` says that an earlier section has changed the same file.
fn doubt(edit: &Edit, is_repeat: bool) -> Option<Unusable> {
    let Op::Hunk(hunk) = &edit.op else { return None };
    let side = |is_new: bool| {
        hunk.lines.iter().filter_map(move |line| match line {
            HunkLine::Add(text) => is_new.then_some(text.replace("\r\n", "\n")),
            HunkLine::Remove(text) => (!is_new).then_some(text.replace("\r\n", "\n")),
            HunkLine::Keep(text) => Some(text.replace("\r\n", "\n")),
        })
    };
    if notebook(&edit.file).is_some() {
        Some(Unusable::PatchOfNotebook)
    } else if is_repeat && edit.op.is_positional() {
        Some(Unusable::PatchAfterPatch)
    } else if side(true).eq(side(false)) {
        Some(Unusable::PatchOfLineEndings)
    } else {
        None
    }
}

/// The lines of the old file that the hunk changes. A pure insertion counts for the line that follows it.
fn changed_lines(hunk: &Hunk) -> Option<LineSpan> {
    let mut number = hunk.start?;
    let mut span: Option<LineSpan> = None;
    let mut follows_removal = false;
    for line in &hunk.lines {
        let is_added = matches!(line, HunkLine::Add(_));
        if matches!(line, HunkLine::Remove(_)) || is_added && !follows_removal {
            span = Some(LineSpan { first: span.map_or(number, |span| span.first), last: number });
        }
        if !is_added {
            number += 1;
            follows_removal = matches!(line, HunkLine::Remove(_));
        }
    }
    span
}
