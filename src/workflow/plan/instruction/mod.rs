//! Reads one instruction. Planners drift from their own template, so only the file's name is required.

mod checks;
mod markdown;
mod paths;
mod sections;
mod steps;
#[cfg(test)]
mod tests;
mod trivial;

use markdown::{Block, after_bullet, unbulleted};
pub use markdown::{field, says, words};
use paths::NamedFiles;
pub use paths::RepoFiles;
use sections::{HOW, field_lines, lines, section};
pub use steps::Step;

use super::code::{self, Code};
use crate::input::prose::is_among;
use crate::model::text::one_line;

#[derive(Debug, Clone)]
pub struct Instruction {
    pub code: Code,
    /// Its file's name, without `.md`.
    pub stem: String,
    pub text: String,
    pub title: String,
    /// The letter that decides its place in the order: that of its code, or for a group that of its severity.
    pub class: char,
    /// The files that it changes. Empty if it does not say exactly which.
    pub files: Vec<String>,
    /// The kind of reviewer that it asks for.
    pub specialty: String,
    /// For a group, the items whose work it does.
    pub consolidates: Vec<Code>,
    pub why: Option<String>,
    /// Commands that must pass once it is done.
    pub checks: Vec<String>,
    /// The whole change, when it is spelled out.
    pub steps: Option<Vec<Step>>,
    pub is_trivial: bool,
}

impl Instruction {
    pub fn read(code: Code, stem: &str, text: String, repo_files: &RepoFiles) -> Self {
        // A file with no LF at all ends its lines in CR.
        let text = if text.contains('\n') { text } else { text.replace('\r', "\n") };
        let blocks = markdown::blocks(&text);
        let value = |names: &[&str]| field_lines(&blocks, |name| names.contains(&name)).join(" ");
        let consolidates: Vec<Code> =
            words(&value(&["consolidates"])).iter().filter_map(|word| Code::parse(word)).collect();
        let mut named = named_files(&blocks, repo_files);
        let title = title(&blocks, code, stem);
        let is_for_fixer = named.is_vague || steps::renames_a_file(&title, repo_files);
        let steps = if is_for_fixer { None } else { steps::read(section(&blocks, HOW), &named.files, repo_files) };
        named.add(steps.iter().flatten().map(|step| step.file.clone()));
        let files = if named.is_vague { Vec::new() } else { named.files };
        let why = lines(section(&blocks, &["why"])).skip_while(|line| line.trim().is_empty());
        let why = why.take_while(|line| !line.trim().is_empty()).map(unbulleted).collect::<Vec<_>>().join(" ");
        Self {
            code,
            stem: stem.to_owned(),
            class: match code.letter() {
                Some('G') => class(&value(&["severity", "priority"]), &consolidates),
                letter => letter.unwrap_or('M'),
            },
            specialty: value(&["specialty", "speciality", "specialties"]),
            consolidates,
            why: (!why.is_empty()).then_some(why),
            checks: checks::read(&blocks),
            is_trivial: code != Code::Revise && trivial::is_trivial(&title, &files, steps.as_deref()),
            title,
            files,
            steps,
            text,
        }
    }

    /// For `revise-<name>.md`, the name.
    pub fn revised_name(&self) -> &str {
        self.stem.get("revise-".len()..).unwrap_or_default()
    }
}

/// From the first heading that starts with the code or is at the top level, or else from the file's name.
fn title(blocks: &[Block<'_>], code: Code, stem: &str) -> String {
    let is_mark = |c: char| c.is_whitespace() || "—–-:.|*[]".contains(c);
    let without_code = |text: &str| {
        let text = text.trim_start_matches(['*', '[']);
        let (first, rest) = text.split_at(text.find(is_mark).unwrap_or(text.len()));
        (Code::parse(first) == Some(code)).then(|| one_line(rest.trim_start_matches(is_mark).trim_end_matches("**")))
    };
    let stated = blocks.iter().find_map(|block| match block {
        Block::Heading(level, text) => without_code(text).or_else(|| (*level == 1).then(|| one_line(text))),
        _ => None,
    });
    let from_name = || without_code(&stem.replace(['-', '_'], " ")).filter(|slug| !slug.is_empty());
    stated.filter(|title| !title.is_empty()).or_else(from_name).unwrap_or_else(|| "apply the instruction".to_owned())
}

/// The files that the `File(s)` field, a `Files` section and the `Where` section name.
fn named_files(blocks: &[Block<'_>], repo_files: &RepoFiles) -> NamedFiles {
    let is_files = |name: &str| {
        const WORDS: &str = "file files s touched affected changed modified to change modify target";
        let names_files = name.split(' ').any(|word| matches!(word, "file" | "files"));
        // A revise document names the one file that it revises.
        names_files && name.split(' ').all(|word| is_among(word, WORDS))
            || matches!(name, "target spec" | "target doc" | "target document" | "target plan")
    };
    let mut named = NamedFiles::default();
    let listed =
        lines(section(blocks, &["files", "file s", "affected files"])).filter(|line| after_bullet(line).is_some());
    for line in field_lines(blocks, is_files).into_iter().chain(listed) {
        repo_files.read_listing(line, &mut named);
    }
    let has_field = !named.files.is_empty();
    for line in lines(section(blocks, &["where"])) {
        repo_files.read_place(line, has_field, &mut named);
    }
    named
}

/// A group that states no severity goes with the most pressing finding in it.
fn class(severity: &str, consolidates: &[Code]) -> char {
    let names = [("critical", 'C'), ("high", 'H'), ("medium", 'M'), ("low", 'L'), ("test", 'T'), ("deferred", 'D')];
    let stated = words(severity).into_iter().find_map(|word| names.iter().find(|(name, _)| word.starts_with(name)));
    let members = consolidates.iter().filter_map(|code| code.letter()).filter(|&letter| letter != 'G');
    stated.map(|&(_, letter)| letter).or_else(|| members.min_by_key(|&letter| code::rank(letter))).unwrap_or('M')
}
