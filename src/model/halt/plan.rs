//! Why `git fix plan` stops.

use std::path::PathBuf;

use super::wording::Wording;
use crate::model::encoding::NotText;
use crate::model::text::{count, list};

const ABOUT_UNCOMMITTED: &str = "commit or stash them, or pass --dirty=commit, --dirty=stash or --dirty=no-commits";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum PlanHalt {
    // Reading the folder.
    NoPlansPath,
    NoPlanUnder { dir: PathBuf },
    UnreadableFolder { folder: PathBuf, cause: String },
    NoInstructions { folder: PathBuf, revise_documents: usize, ignored: Vec<String> },
    DuplicateCode { code: String, first_stem: String, second_file: String },
    EmptyInstruction { file: String },
    NotASmallFile { path: PathBuf, most_mib: u64 },
    NotText { path: PathBuf, error: NotText },

    // Settings and flags.
    BadCombConfig { file: PathBuf, error: CombConfigError },
    NoReviewer { code: String },
    BadCodeList { flag: &'static str, error: CodeListError, known: Vec<String> },
    BothTrivialAndStandard { code: String },
    BranchWithoutCommits,

    // Running.
    UncommittedChanges { paths: Vec<String> },
    ItemTouchesUncommitted { code: String, file: String },
    OrderDeclined,
    ItemFailed { name: String, attempts: usize },
}

/// What is wrong in a `comb.config.json`.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum CombConfigError {
    #[error("bad JSON: {0}")]
    BadJson(String),
    #[error("the file's value must be an object")]
    RootNotAnObject,
    #[error("{key} must be an object")]
    NotAnObject { key: String },
    #[error("{key} must be a string, not {found}")]
    NotAString { key: String, found: String },
    #[error("{key} must be true or false, not {found}")]
    NotABoolean { key: String, found: String },
}

/// What is wrong in a list of item codes such as `C1,H1-H3`.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum CodeListError {
    #[error("`{0}` is not a code or a range such as H1-H3")]
    NotACode(String),
    #[error("the folder has no {0}")]
    NotInFolder(String),
    #[error("the list is empty")]
    Empty,
}

impl PlanHalt {
    pub(super) fn wording(&self) -> Wording {
        match self {
            Self::NoPlansPath => Wording::new("comb.config.json removes paths.plans", "name the folder"),
            Self::NoPlanUnder { dir } => Wording::new(
                format!("no plan under {}", dir.display()),
                "name the folder, or set paths.plans in .claude/comb.config.json",
            ),
            Self::UnreadableFolder { folder, cause } => Wording::new(
                format!("cannot read the folder {}: {cause}", folder.display()),
                "name a folder of instructions; `git fix apply FILE` reads a plan that is one file",
            ),
            Self::NoInstructions { folder, revise_documents, ignored } => {
                let found = match revise_documents {
                    0 | 1 => "no instructions".to_owned(),
                    several => count(*several, "revise document"),
                };
                let others = if ignored.is_empty() { String::new() } else { format!("; ignored {}", list(ignored)) };
                Wording::new(
                    format!("{found} in {}{others}", folder.display()),
                    "a plan is files such as M1-guard-empty-input.md, or exactly one revise-<stem>.md",
                )
            }
            Self::DuplicateCode { code, first_stem, second_file } => Wording::new(
                format!("{first_stem}.md and {second_file} both have the code {code}"),
                "give one of them another number",
            ),
            Self::EmptyInstruction { file } => {
                Wording::new(format!("{file} is empty"), "write the instruction, or remove the file")
            }
            Self::NotASmallFile { path, most_mib } => Wording::new(
                format!("{} is not a text file of at most {most_mib} MiB", path.display()),
                "shorten it, or move it away",
            ),
            Self::NotText { path, error } => {
                Wording::new(format!("{}:{}: {error}", path.display(), error.line), NotText::NEXT)
            }
            Self::BadCombConfig { file, error } => {
                Wording::new(format!("{}: {error}", file.display()), "correct the file, or remove it")
            }
            Self::NoReviewer { code } => Wording::new(
                format!("no reviewer for {code}: comb.config.json removes test-auditor and code-reviewer"),
                "restore one of them under agents, or pass --no-review",
            ),
            Self::BadCodeList { flag, error, known } => {
                Wording::new(format!("--{flag}: {error}"), format!("the codes are {}", known.join(", ")))
            }
            Self::BothTrivialAndStandard { code } => {
                Wording::new(format!("{code} is in both --trivial and --standard"), "name it in one of them")
            }
            Self::BranchWithoutCommits => Wording::new(
                "without commits there is nothing to land on --branch",
                "drop --branch, or switch to that branch first",
            ),
            Self::UncommittedChanges { paths } => {
                Wording::new(format!("uncommitted changes in {}", list(paths)), ABOUT_UNCOMMITTED)
            }
            Self::ItemTouchesUncommitted { code, file } => {
                Wording::new(format!("uncommitted changes in {file}, which {code} touches"), ABOUT_UNCOMMITTED)
            }
            Self::OrderDeclined => Wording::new("declined, nothing landed", "choose the items with --order or --skip"),
            Self::ItemFailed { name, attempts } => Wording::new(
                format!("{name} failed after {}", count(*attempts, "attempt")),
                format!("correct its instruction or pass --skip {name}, then run the command again to resume"),
            ),
        }
    }
}
