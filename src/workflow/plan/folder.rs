//! Finds a plan's folder and reads what is in it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::code::Code;
use super::instruction::{Instruction, RepoFiles};
use crate::model::halt::PlanHalt;
use crate::model::text::{count, one_line};
use crate::model::{RepoPath, encoding};
use crate::os;
use crate::repo::Repo;

/// Far more than a prompt can carry.
const MOST_BYTES: u64 = 4 << 20;
/// The field that marks an instruction as a reviewer's discovery, followed by the item that was under review.
pub const DISCOVERED_DURING: &str = "**Discovered during:**";

pub struct Folder {
    pub path: PathBuf,
    /// Its path in the repository, or its name when it is elsewhere.
    pub name: String,
    /// What belongs to the plan in the repository, and so is never uncommitted work.
    pub own_paths: Vec<RepoPath>,
    pub instructions: Vec<Instruction>,
    /// The names in it that are not instructions.
    pub ignored: Vec<String>,
    pub repo_files: RepoFiles,
}

impl Folder {
    pub fn read(repo: &Repo, given: &Path) -> Result<Self> {
        let unreadable =
            |error: std::io::Error| PlanHalt::UnreadableFolder { folder: given.to_owned(), cause: error.to_string() };
        let path = given.canonicalize().map_err(unreadable)?;
        let names = names_in(&path).map_err(unreadable)?;
        let tracked =
            repo.refs().commit_named("HEAD")?.map(|head| repo.trees().files_in(head)).transpose()?.unwrap_or_default();
        let repo_files = RepoFiles::new(&repo.root().to_string_lossy(), tracked.iter().map(RepoPath::to_string));

        let mut instructions: Vec<Instruction> = Vec::new();
        let mut ignored = Vec::new();
        for name in names {
            let Some((code, stem)) = code_of(&name).filter(|_| !path.join(&name).is_dir()) else {
                ignored.push(name);
                continue;
            };
            if let Some(other) = instructions.iter().find(|other| other.code == code && code != Code::Revise) {
                let first_stem = other.stem.clone();
                return Err(PlanHalt::DuplicateCode { code: code.to_string(), first_stem, second_file: name }.into());
            }
            let text = read_text(&path.join(&name))?;
            if text.trim().is_empty() {
                return Err(PlanHalt::EmptyInstruction { file: name }.into());
            }
            instructions.push(Instruction::read(code, stem, text, &repo_files));
        }
        // A folder is either instructions for findings, or one revise document. What was discovered while that
        // document ran does not count as a finding here, or the document would be ignored on the next run.
        let mark = format!("{DISCOVERED_DURING} {}", Code::Revise);
        let is_revision = |item: &Instruction| item.code == Code::Revise;
        let has_findings = instructions.iter().any(|item| !is_revision(item) && !item.text.contains(&mark));
        let revisions = instructions.iter().filter(|item| is_revision(item)).count();
        if has_findings || revisions > 1 {
            ignored.extend(instructions.extract_if(.., |item| is_revision(item)).map(|item| item.stem + ".md"));
        }
        if instructions.is_empty() {
            return Err(
                PlanHalt::NoInstructions { folder: given.to_owned(), revise_documents: revisions, ignored }.into()
            );
        }

        let inside = path.strip_prefix(repo.root()).ok();
        let own = inside.and_then(|inside| RepoPath::new(os::bytes_of(inside)));
        let name = own
            .as_ref()
            .map_or_else(|| path.file_name().unwrap_or_default().display().to_string(), RepoPath::to_string);
        let own_paths = match own {
            // The folder is the repository's root, where only the instructions themselves belong to the plan.
            None if inside.is_some() => {
                instructions.iter().filter_map(|item| RepoPath::new(format!("{}.md", item.stem))).collect()
            }
            own => own.into_iter().collect(),
        };
        Ok(Self { path, name: one_line(&name), own_paths, instructions, ignored, repo_files })
    }

    pub fn get(&self, code: Code) -> Option<&Instruction> {
        self.instructions.iter().find(|item| item.code == code)
    }

    /// What kind of plan it is, for the line that introduces it.
    pub fn shape(&self) -> String {
        match self.get(Code::Revise) {
            Some(item) => format!("single revise document, {}.md", item.stem),
            None => format!("per-finding, {}", count(self.instructions.len(), "instruction")),
        }
    }
}

/// The folder of instructions under `plans` that was changed last, or else `plans` itself if it is one.
pub fn newest(plans: &Path) -> Result<PathBuf, PlanHalt> {
    let is_plan = |dir: &PathBuf| names_in(dir).is_ok_and(|names| names.iter().any(|name| code_of(name).is_some()));
    let folders = names_in(plans).unwrap_or_default().into_iter().map(|name| plans.join(name)).filter(is_plan);
    let newest = folders.max_by_key(|dir| (dir.metadata().and_then(|found| found.modified()).ok(), dir.clone()));
    newest
        .or_else(|| Some(plans.to_owned()).filter(is_plan))
        .ok_or_else(|| PlanHalt::NoPlanUnder { dir: plans.to_owned() })
}

/// The names in a directory, sorted, without the hidden ones.
pub fn names_in(dir: &Path) -> std::io::Result<Vec<String>> {
    let names = fs::read_dir(dir)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = names.collect::<std::io::Result<Vec<String>>>()?;
    names.retain(|name| !name.starts_with('.'));
    names.sort();
    Ok(names)
}

/// The code and the stem of an instruction's file.
fn code_of(name: &str) -> Option<(Code, &str)> {
    let (stem, _) = name.rsplit_once('.').filter(|(_, extension)| extension.eq_ignore_ascii_case("md"))?;
    let code = Code::parse(stem.split(['-', '_', ' ']).next()?)?;
    (code != Code::Revise || stem.len() > "revise-".len()).then_some((code, stem))
}

pub fn read_text(path: &Path) -> Result<String> {
    let unreadable = || format!("cannot read {}", path.display());
    let found = path.metadata().with_context(unreadable)?;
    if !found.is_file() || found.len() > MOST_BYTES {
        return Err(PlanHalt::NotASmallFile { path: path.to_owned(), most_mib: MOST_BYTES >> 20 }.into());
    }
    match encoding::decode(&fs::read(path).with_context(unreadable)?) {
        Ok(text) => Ok(text.into_owned()),
        Err(error) => Err(PlanHalt::NotText { path: path.to_owned(), error }.into()),
    }
}
