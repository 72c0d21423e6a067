//! Everything that touches git: gix for objects, the git command for the rest.
//!
//! Refs, the index and worktrees always go through the command, which alone
//! knows reftable, sparse and partial clones.

mod checkout;
mod commit;
mod dirty;
mod fork;
mod git;
mod history;
mod hook;
mod journal;
mod landing;
mod ledger;
mod lock;
mod merge;
mod objects;
mod pack;
mod query;
mod recovery;
mod remote;
mod staging;
mod stash;
mod store;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
pub use checkout::{CheckedOut, Storage};
pub use commit::Original;
pub use fork::{DISCARDED_REF, Fork, Leftovers, NamedFork};
use git::Git;
pub use gix::ObjectId as Id;
pub use hook::HookRun;
pub use journal::{Fate, Move, Switch};
pub use lock::Lock;
pub use merge::Merged;
pub use objects::{Entry, Kind, Objects};
pub use query::{ConfigEntry, Head, PastCommit, user_config};
pub use recovery::Recovered;
pub use remote::{Address, Remote, Upstream};
pub use store::{remove, write_atomically};

use crate::model::text::digest;
use crate::os::Cmd;

/// One worktree of a repository.
pub struct Repo {
    root: PathBuf,
    git_dir: PathBuf,
    common_dir: PathBuf,
    /// The current directory, from the root.
    prefix: PathBuf,
    /// Fixers and tests run in this worktree itself, not in forks.
    in_place: Option<fork::Discards>,
    pub objects: Objects,
}

impl Repo {
    /// Finds the repository as git itself would from here.
    pub fn discover() -> Result<Self> {
        let here = std::env::current_dir().context("cannot read the current directory")?;
        Self::find(&here, &["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR"])
    }

    /// The worktree that holds `dir`.
    pub fn at(dir: &Path) -> Result<Self> {
        Self::find(&dir.canonicalize().with_context(|| format!("cannot open {}", dir.display()))?, &[])
    }

    /// Another handle, for another thread. It sees the objects that have been flushed.
    pub fn twin(&self) -> Result<impl FnOnce() -> Result<Self> + Send + use<>> {
        self.objects.flush()?;
        let [root, git_dir, common_dir, prefix] =
            [&self.root, &self.git_dir, &self.common_dir, &self.prefix].map(PathBuf::clone);
        let (format, in_place) = (self.objects.empty_tree().kind().to_string(), self.in_place.clone());
        Ok(move || {
            let objects = Objects::open(&root, &git_dir, &common_dir.join("objects"), &format)?;
            Ok(Self { root, git_dir, common_dir, prefix, in_place, objects })
        })
    }

    fn find(here: &Path, variables: &[&str]) -> Result<Self> {
        let ask = |questions: &[&str]| -> Result<Vec<u8>> {
            let git = Cmd::new("git").dir(here).inherit(git::CONFIG_VARIABLES).inherit(variables);
            let output = git.args(["rev-parse", "--path-format=absolute"]).args(questions).capture()?;
            if !output.status.success() {
                bail!("{}", String::from_utf8_lossy(&output.stderr).trim().trim_start_matches("fatal: "));
            }
            Ok(output.stdout.strip_suffix(b"\n").unwrap_or(&output.stdout).to_owned())
        };
        let questions = ["--show-toplevel", "--git-dir", "--git-common-dir", "--show-object-format"];
        let lines: Vec<Vec<u8>> = ask(&questions)?.split(|&b| b == b'\n').map(<[u8]>::to_vec).collect();
        let alone = |at: usize| ask(&questions[at..=at]);
        let answers = match <[Vec<u8>; 4]>::try_from(lines) {
            Ok(answers) => answers,
            // A path holds a newline.
            Err(_) => [alone(0)?, alone(1)?, alone(2)?, alone(3)?],
        };
        let [root, git_dir, common_dir, format] = answers.map(|answer| path_from(&answer).to_owned());
        let format = format.to_string_lossy();
        let prefix = here.strip_prefix(&root).map(Path::to_owned).unwrap_or_default();
        let objects = Objects::open(&root, &git_dir, &common_dir.join("objects"), &format)?;
        Ok(Self { root, git_dir, common_dir, prefix, in_place: None, objects })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn prefix(&self) -> &Path {
        &self.prefix
    }

    /// Where the audit log, journals, test logs and cached passes are kept.
    pub fn state_dir(&self) -> PathBuf {
        self.common_dir.join("fix")
    }

    /// Tells this worktree from the repository's others, also after a move.
    fn worktree_key(&self) -> String {
        match self.git_dir.strip_prefix(&self.common_dir) {
            Ok(name) if name.as_os_str().is_empty() => "main".to_owned(),
            name => digest([name.unwrap_or(&self.git_dir).as_os_str().as_bytes()]),
        }
    }

    /// Keeps one of the tool's own files out of `git status`.
    pub fn exclude(&self, pattern: &str) -> Result<()> {
        let path = self.common_dir.join("info/exclude");
        let mut content = std::fs::read(&path).unwrap_or_default();
        if content.split(|&b| b == b'\n').any(|line| line.trim_ascii() == pattern.as_bytes()) {
            return Ok(());
        }
        if !content.is_empty() && !content.ends_with(b"\n") {
            content.push(b'\n');
        }
        content.extend_from_slice(format!("{pattern}\n").as_bytes());
        write_atomically(&path.canonicalize().unwrap_or(path), &content)
    }

    /// The checkout that holds the repository itself, unless that is bare.
    pub fn main_worktree(&self) -> Option<&Path> {
        self.common_dir.parent().filter(|_| self.common_dir.ends_with(".git"))
    }

    fn git(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Git {
        Git::new(&self.root, &self.git_dir, args)
    }
}

fn path_from(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

pub fn parse_id(hex: &str) -> Result<Id> {
    Id::from_hex(hex.trim().as_bytes()).ok().with_context(|| format!("`{hex}` is not an object id"))
}
