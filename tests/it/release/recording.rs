//! Runs the released binary that `GIT_FIX_RECORD_WITH` names, and keeps the recorded files.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{PATH, PROJECT, Repo};

/// Which `git fix` a scratch repository runs.
#[derive(Clone)]
pub enum Binary {
    Today,
    Released(PathBuf),
}

impl Binary {
    /// `None` unless this is a recording.
    pub fn released() -> Option<Self> {
        let path = std::env::var_os("GIT_FIX_RECORD_WITH")?;
        Some(Self::Released(fs::canonicalize(path).expect("GIT_FIX_RECORD_WITH names no file")))
    }

    pub fn used_in(&self, repo: &Repo) -> Repo {
        let Self::Released(binary) = self else { return repo.clone() };
        // In a folder called `bin`, `setup` would put the man pages beside it instead of in the home.
        let folder = repo.outside("released");
        fs::create_dir_all(&folder).unwrap();
        std::os::unix::fs::symlink(binary, folder.join("git-fix")).unwrap();
        repo.with_env("PATH", format!("{}:{}", folder.display(), PATH.display()))
    }
}

/// Runs `git fix`, and kills it after the first of its calls of git that leaves the shell `condition` true.
pub fn kill_when(repo: &Repo, condition: &str, arguments: &str) {
    let git = which::which("git").unwrap();
    let wrapper = format!(
        "'{}' \"$@\"; code=$?\ncd '{}'\nif {condition}; then kill -s KILL \"$VICTIM\"; fi 2>/dev/null\nexit $code",
        git.display(),
        repo.dir.display()
    );
    repo.script(repo.outside("killer/git"), &wrapper);
    let folder = repo.outside("killer");
    repo.sh(&format!("VICTIM=$$ PATH='{}':$PATH exec git-fix {arguments}", folder.display())).exits(-1);
}

fn path_of(name: &str) -> PathBuf {
    Path::new(PROJECT).join("tests/it/release").join(name)
}

pub fn save(name: &str, text: &str) {
    let path = path_of(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

pub fn load(name: &str) -> String {
    fs::read_to_string(path_of(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
}
