//! Splits a diff into a section for each file, and turns a section into edits.

use super::hunk::{self, NEXT};
use super::names::{self, Names};
use crate::input::error::{Error, Result, excerpt};
use crate::input::limits::{self, MAX_FINDINGS, MAX_NAME_BYTES};
use crate::input::location::Location;
use crate::model::deferral::Unusable;
use crate::model::{Deferral, Edit, Fix, Hunk, HunkLine, Op};

/// The fix that a finding's `patch` states. Hunks without a file header belong to `at`.
/// An error's line is a line of the diff.
pub fn parse(text: &str, at: &Location) -> Result<Fix> {
    limits::check_lines(text)?;
    let lines = split_lines(text);
    let mut edits = Vec::new();
    for section in sections(&lines)? {
        if let Some(what) = section.unsupported {
            return Ok(Fix::Withheld(Deferral::Unusable(what)));
        }
        let line = section.line;
        edits.extend(section.edits(at).map_err(|error| error.on_line(line))?);
    }
    if edits.is_empty() { Err(Error::new("it changes nothing", NEXT)) } else { Ok(Fix::Edits(edits)) }
}

/// If every line ends in CRLF, that is how the diff was saved. If only some do, the CR belongs to the changed file.
pub fn split_lines(text: &str) -> Vec<&str> {
    let all_crlf = text.matches('\n').count() == text.matches("\r\n").count();
    if all_crlf { text.lines().collect() } else { text.split_terminator('\n').collect() }
}

/// What a diff says about one file.
#[derive(Default)]
pub struct Section<'a> {
    /// The line of the diff on which it starts.
    pub line: usize,
    pub names: Names<'a>,
    created: bool,
    deleted: bool,
    executable: Option<bool>,
    /// What it does that cannot be made into edits.
    pub unsupported: Option<Unusable>,
    hunks: Vec<Hunk>,
}

pub fn sections<'a>(lines: &[&'a str]) -> Result<Vec<Section<'a>>> {
    let mut done = Vec::new();
    let mut section = Section { line: 1, ..Section::default() };
    // A commit message may stand in front of the first file header.
    let first_header =
        (0..lines.len()).find(|&n| lines[n].starts_with("diff --git ") || hunk::is_file_header(&lines[n..]));
    let has_hunk_before = |header: &usize| lines[..*header].iter().any(|line| line.starts_with("@@"));
    let mut n = first_header.filter(|header| !has_hunk_before(header)).unwrap_or(0);
    // A diff that is written by hand may lack its `@@` line, at the start or straight after a file header.
    let mut expects_body = !lines.first().is_some_and(|line| line.starts_with("diff ")) && n == 0;
    while let Some(rest @ [line, ..]) = lines.get(n..) {
        if done.len() > MAX_FINDINGS {
            return Err(limits::too_many());
        }
        let fresh = Section { line: n + 1, ..Section::default() };
        let mut taken = 1;
        if line.starts_with("diff ") {
            done.push(std::mem::replace(&mut section, fresh));
            section.names.git = line.strip_prefix("diff --git ");
            expects_body = false;
        } else if section.unsupported.is_some() {
            // Skips its content, which need not be a diff: a binary patch is not.
        } else if let [old, new, ..] = rest
            && hunk::is_file_header(rest)
        {
            if section.names.sides.is_some() || !section.hunks.is_empty() {
                done.push(std::mem::replace(&mut section, fresh));
            }
            section.names.sides = Some((&old[4..], &new[4..]));
            taken = 2;
            expects_body = true;
        } else if line.starts_with("@@@") {
            return Err(Error::new("a combined diff of a merge", NEXT).on_line(n + 1));
        } else if line.starts_with("@@") || expects_body && line.starts_with([' ', '+', '-']) {
            let (hunk, len) = hunk::read(rest).map_err(|error| error.on_line(n + 1))?;
            section.hunks.extend(hunk);
            taken = len;
            expects_body = false;
        } else if hunk::is_signature(rest) {
            taken = 2;
        } else if line.starts_with(['+', '-']) {
            return Err(Error::new(format!("a change outside any hunk: {}", excerpt(line)), NEXT).on_line(n + 1));
        } else {
            section.read_header_line(line.trim_end());
            expects_body &= line.trim().is_empty();
        }
        n += taken;
    }
    done.push(section);
    Ok(done)
}

impl<'a> Section<'a> {
    /// Takes in one of git's extended header lines. Any other line is commentary.
    fn read_header_line(&mut self, line: &'a str) {
        let mode = line.rsplit(' ').next().unwrap_or("");
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| line.starts_with(prefix));
        if starts(&["index ", "old mode ", "new mode ", "new file mode ", "deleted file mode "]) {
            match mode {
                "120000" => self.unsupported = Some(Unusable::PatchOfLink),
                "160000" => self.unsupported = Some(Unusable::PatchOfSubmodule),
                _ if starts(&["new "]) => self.executable = Some(mode.ends_with("755")),
                _ => {}
            }
            self.created |= starts(&["new file"]);
            self.deleted |= starts(&["deleted file"]);
        } else if starts(&["Binary files ", "GIT binary patch"]) {
            self.unsupported = Some(Unusable::PatchOfBinary);
        } else if starts(&["copy from ", "copy to "]) {
            self.unsupported = Some(Unusable::PatchCopies);
        } else if let Some(from) = line.strip_prefix("rename from ") {
            self.names.rename_from = Some(from);
        } else if let Some(to) = line.strip_prefix("rename to ") {
            self.names.rename_to = Some(to);
        }
    }

    pub fn edits(self, at: &Location) -> Result<Vec<Edit>> {
        let (has_no_old_side, has_no_new_side) = self.names.absent_sides();
        let created = self.created || has_no_old_side;
        let deleted = self.deleted || has_no_new_side;
        let renamed_to = self.names.rename_to.map(names::unquote).transpose()?;
        if self.hunks.is_empty() && !created && !deleted && self.executable.is_none() && renamed_to.is_none() {
            return Ok(Vec::new());
        }
        let file = self.names.path(at.file.as_deref())?;
        if file.len() > MAX_NAME_BYTES {
            return Err(limits::too_long("a path"));
        }
        let mut ops = Vec::new();
        if created {
            let content =
                whole_content(&self.hunks, |line| if let HunkLine::Add(text) = line { Some(text) } else { None })?;
            ops.push(Op::Create { content, executable: self.executable == Some(true) });
        } else if deleted {
            let content =
                whole_content(&self.hunks, |line| if let HunkLine::Remove(text) = line { Some(text) } else { None })?;
            ops.push(Op::Delete { content: (!self.hunks.is_empty()).then_some(content) });
        } else {
            let is_cited_file = at.file.as_ref().is_none_or(|cited| *cited == file);
            let cited = if is_cited_file { at.line } else { None };
            for mut hunk in self.hunks {
                if hunk.start.is_none() && hunk::only_adds(&hunk.lines) {
                    return Err(Error::new("added lines with no context to place them", NEXT));
                }
                hunk.start = hunk.start.or(cited.map(|lines| lines.first));
                ops.push(Op::Hunk(hunk));
            }
            ops.extend(self.executable.map(Op::SetExecutable));
            ops.extend(renamed_to.map(|to| Op::Rename { to }));
        }
        Ok(ops.into_iter().map(|op| Edit { file: file.clone(), op }).collect())
    }
}

/// The content of a new or a deleted file, all of whose lines must be on one side.
fn whole_content(hunks: &[Hunk], side: fn(&HunkLine) -> Option<&String>) -> Result<String> {
    let lines = hunks.iter().flat_map(|hunk| &hunk.lines).map(|line| side(line).map(String::as_str));
    lines.collect::<Option<_>>().ok_or_else(|| Error::new("a new or deleted file has lines of the other side", NEXT))
}
