//! What every handle works with: the paths of one worktree, the git command and the objects.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::config_list::ConfigList;
use super::files::follow_shared_repository;
use super::git::{CONFIG_VARIABLES, Git};
use super::objects::{Objects, Stores};
use crate::model::text::digest;
use crate::os::{Cmd, bytes_of, path_from_bytes};

const STATE_DIR: &str = "fix";

pub struct Plumbing {
    pub root: PathBuf,
    pub git_dir: PathBuf,
    /// The git directory that all worktrees of the repository share.
    pub common_dir: PathBuf,
    /// The current directory, from the root.
    pub prefix: PathBuf,
    pub objects: Objects,
    pub config: Arc<ConfigList>,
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
        let config = Arc::new(ConfigList::read(Git::as_configured(&root, &git_dir, [""; 0]), &[])?);
        let state_dir = common_dir.join(STATE_DIR);
        follow_shared_repository(config.value("core.sharedrepository"), &state_dir);
        let format = String::from_utf8_lossy(&format);
        let stores = Stores::new(&root, &git_dir, common_dir.join("objects"), state_dir, &format)?;
        Ok(Self { root, git_dir, common_dir, prefix, objects: Objects::open(Arc::new(stores))?, config })
    }

    /// A function that opens this worktree again on another thread, with every object made so far.
    pub fn for_another_thread(&self) -> Result<impl FnOnce() -> Result<Self> + Send + use<>> {
        self.objects.flush()?;
        let [root, git_dir, common_dir, prefix] =
            [&self.root, &self.git_dir, &self.common_dir, &self.prefix].map(PathBuf::clone);
        let (stores, config) = (Arc::clone(&self.objects.stores), Arc::clone(&self.config));
        Ok(move || Ok(Self { root, git_dir, common_dir, prefix, objects: Objects::open(stores)?, config }))
    }

    /// Where the audit log, journals, test logs and cached passes are kept.
    pub fn state_dir(&self) -> PathBuf {
        self.common_dir.join(STATE_DIR)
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

    /// Git on the repository as the user has it. It sees no trial object, so nothing that it writes can depend on one.
    pub fn git(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Git {
        self.git_at(&self.root, &self.git_dir).args(args)
    }

    /// Git with no hooks on another checkout, and with no subcommand yet.
    pub fn git_at(&self, work_tree: &Path, git_dir: &Path) -> Git {
        self.config.without_hooks(Git::new(work_tree, git_dir, [""; 0]))
    }

    /// Git that can also read the trial objects. It is for commands that write no object, ref or index of the user's.
    pub fn git_reading_trials(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Git> {
        self.objects.flush()?;
        Ok(self.objects.stores.reading_trials(self.git(args)))
    }

    /// Like [`Self::git_reading_trials`], for a command whose new objects are trial objects too.
    pub fn git_making_trials(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Git> {
        self.objects.flush()?;
        self.objects.stores.making_trials(self.git(args))
    }
}
