//! What every handle works with: the paths of one worktree, the git command and the objects.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::git::{CONFIG_VARIABLES, Git};
use super::objects::Objects;
use crate::model::text::digest;
use crate::os::{Cmd, bytes_of, path_from_bytes};

pub struct Plumbing {
    pub root: PathBuf,
    pub git_dir: PathBuf,
    /// The git directory that all worktrees of the repository share.
    pub common_dir: PathBuf,
    /// The current directory, from the root.
    pub prefix: PathBuf,
    pub objects: Objects,
}

impl Plumbing {
    /// The worktree that holds `dir`.
    pub fn at(dir: &Path) -> Result<Self> {
        Self::find(&dir.canonicalize().with_context(|| format!("cannot open {}", dir.display()))?, &[])
    }

    /// Finds the repository from `here`. Of the variables that point git elsewhere, only `variables` count.
    pub fn find(here: &Path, variables: &[&str]) -> Result<Self> {
        let rev_parse = |options: &[&str]| -> Result<Vec<u8>> {
            let git = Cmd::new("git").dir(here).inherit(CONFIG_VARIABLES).inherit(variables);
            let output = git.args(["rev-parse", "--path-format=absolute"]).args(options).capture()?;
            if !output.status.success() {
                bail!("{}", String::from_utf8_lossy(&output.stderr).trim().trim_start_matches("fatal: "));
            }
            Ok(output.stdout.strip_suffix(b"\n").unwrap_or(&output.stdout).to_owned())
        };
        let options = ["--show-toplevel", "--git-dir", "--git-common-dir", "--show-object-format"];
        let lines: Vec<Vec<u8>> = rev_parse(&options)?.split(|&b| b == b'\n').map(<[u8]>::to_vec).collect();
        let alone = |index: usize| rev_parse(&[options[index]]);
        let [root, git_dir, common_dir, format] = match <[Vec<u8>; 4]>::try_from(lines) {
            Ok(answers) => answers,
            // A path holds a newline, so the answers can only be told apart by asking for one at a time.
            Err(_) => [alone(0)?, alone(1)?, alone(2)?, alone(3)?],
        };
        let [root, git_dir, common_dir] = [root, git_dir, common_dir].map(|path| path_from_bytes(&path).to_owned());
        let prefix = here.strip_prefix(&root).map(Path::to_owned).unwrap_or_default();
        let objects = Objects::open(&root, &git_dir, &common_dir.join("objects"), &String::from_utf8_lossy(&format))?;
        Ok(Self { root, git_dir, common_dir, prefix, objects })
    }

    /// A function that opens this worktree again on another thread, with every object made so far.
    pub fn for_another_thread(&self) -> Result<impl FnOnce() -> Result<Self> + Send + use<>> {
        self.objects.flush()?;
        let [root, git_dir, common_dir, prefix] =
            [&self.root, &self.git_dir, &self.common_dir, &self.prefix].map(PathBuf::clone);
        let format = self.objects.empty_tree().kind().to_string();
        Ok(move || {
            let objects = Objects::open(&root, &git_dir, &common_dir.join("objects"), &format)?;
            Ok(Self { root, git_dir, common_dir, prefix, objects })
        })
    }

    /// Where the audit log, journals, test logs and cached passes are kept.
    pub fn state_dir(&self) -> PathBuf {
        self.common_dir.join("fix")
    }

    /// A file name that is this worktree's own, and stays the same when the repository is moved.
    pub fn worktree_key(&self) -> String {
        match self.git_dir.strip_prefix(&self.common_dir) {
            Ok(name) if name.as_os_str().is_empty() => "main".to_owned(),
            Ok(name) => digest([bytes_of(name)]),
            Err(_) => digest([bytes_of(&self.git_dir)]),
        }
    }

    /// The checkout that holds the repository itself, unless that is bare.
    pub fn main_worktree(&self) -> Option<&Path> {
        if self.common_dir.ends_with(".git") { self.common_dir.parent() } else { None }
    }

    pub fn git(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Git {
        Git::new(&self.root, &self.git_dir, args)
    }
}
