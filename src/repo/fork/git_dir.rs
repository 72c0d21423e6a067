//! The git directory of a numbered fork. It borrows the user's objects, and has copies of the rest.
//!
//! It is written anew for each trial, so that what one does with git cannot change the next one's result.
//! Its refs are always plain files, which can be written without starting git.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::usage::ForkHead;
use super::{git_config, tool_files};
use crate::os::{bytes_of, path_from_bytes};
use crate::repo::files::{paths_in, remove};
use crate::repo::id::{Id, parse_id};
use crate::repo::objects::as_alternate;
use crate::repo::plumbing::Plumbing;

/// The starts of the names of refs that hold the state of the user's work, and no history.
const PRIVATE_REFS: [&str; 5] = ["refs/stash", "refs/git-fix/", "refs/bisect/", "refs/worktree/", "refs/rewritten/"];

/// The index as the last checkout left it. Commands in the fork get a copy, in which they may tell git to overlook
/// a file, as `update-index --skip-worktree` does.
const CHECKOUT_INDEX: &str = "index.checkout";

pub struct OwnGitDir {
    pub path: PathBuf,
    /// Read at the first trial.
    refs: OnceCell<UsersRefs>,
}

#[derive(Default)]
struct UsersRefs {
    /// The lines of a `packed-refs` file.
    packed: Vec<u8>,
    /// Each name with its target.
    symbolic: Vec<(Vec<u8>, Vec<u8>)>,
    /// The branch that is checked out, and its tip.
    current: Option<(Vec<u8>, Id)>,
}

impl UsersRefs {
    fn read(repo: &Plumbing) -> Result<Self> {
        let listing =
            repo.git(["for-each-ref", "--format=%(HEAD)%00%(objectname)%00%(refname)%00%(symref)"]).bytes()?;
        let mut refs = Self::default();
        for line in listing.split(|&byte| byte == b'\n') {
            let [mark, id, name, target] = line.split(|&byte| byte == 0).collect::<Vec<_>>()[..] else { continue };
            if PRIVATE_REFS.iter().any(|start| name.starts_with(start.as_bytes())) {
                continue;
            }
            if mark == b"*" {
                refs.current = Some((name.to_vec(), parse_id(&String::from_utf8_lossy(id))?));
            }
            if target.is_empty() {
                refs.packed.extend([id, b" ", name, b"\n"].concat());
            } else {
                refs.symbolic.push((name.to_vec(), target.to_vec()));
            }
        }
        Ok(refs)
    }
}

impl OwnGitDir {
    pub fn new(path: PathBuf) -> Self {
        Self { path, refs: OnceCell::new() }
    }

    /// Makes this the git directory of `work_tree`, with HEAD at `commit`. The index and the files are not updated.
    pub fn renew(&self, repo: &Plumbing, work_tree: &Path, head: &ForkHead, commit: Id) -> Result<()> {
        let refs = match self.refs.get() {
            Some(refs) => refs,
            None => {
                let refs = UsersRefs::read(repo)?;
                self.refs.get_or_init(|| refs)
            }
        };
        let branch = match (head, &refs.current) {
            (ForkHead::Branch(name), _) => Some(format!("refs/heads/{name}").into_bytes()),
            (ForkHead::AsInCheckout, Some((name, tip))) if repo.objects.bases_of(commit)? == [*tip] => {
                Some(name.clone())
            }
            _ => None,
        };
        self.clear()?;
        tool_files::copy_to_own(&repo.common_dir, &self.path)?;
        if repo.git_dir != repo.common_dir {
            tool_files::copy_to_own(&repo.git_dir, &self.path)?;
        }
        let stores = &repo.objects.stores;
        let alternates = [as_alternate(stores.trials_dir()?), as_alternate(&stores.users_dir), Vec::new()];
        self.write(b"objects/info/alternates", &alternates.join(&b'\n'))?;
        self.write(b"config", &git_config::for_fork(&repo.config, stores.hash))?;
        self.write_refs(refs, branch.as_deref(), commit)?;

        // A file, as in a linked worktree, so that a search through the fork's files finds nothing of git's.
        let pointer = work_tree.join(".git");
        let content = [b"gitdir: ", bytes_of(&self.path), b"\n"].concat();
        if fs::read(&pointer).ok().as_ref() != Some(&content) {
            remove(&pointer)?;
            fs::create_dir_all(work_tree)?;
            fs::write(&pointer, content).with_context(|| format!("cannot write {}", pointer.display()))?;
        }
        Ok(())
    }

    pub fn checkout_index(&self) -> PathBuf {
        self.path.join(CHECKOUT_INDEX)
    }

    /// Gives the fork's commands their index, once a checkout has written its own.
    pub fn copy_index(&self) -> Result<()> {
        let index = self.path.join("index");
        fs::copy(self.checkout_index(), &index).map(drop).with_context(|| format!("cannot write {}", index.display()))
    }

    /// Removes all but what saves time: the checkout's index, and what the fork of a partial clone has fetched.
    fn clear(&self) -> Result<()> {
        let packs = paths_in(&self.path.join("objects/pack"));
        let keeps_objects = packs.iter().any(|file| file.extension().is_some_and(|extension| extension == "promisor"));
        for path in paths_in(&self.path) {
            let is_kept = path.ends_with(CHECKOUT_INDEX) || (keeps_objects && path.ends_with("objects"));
            if !is_kept {
                remove(&path)?;
            }
        }
        Ok(())
    }

    fn write_refs(&self, refs: &UsersRefs, branch: Option<&[u8]>, commit: Id) -> Result<()> {
        fs::create_dir_all(self.path.join("refs/heads"))?;
        self.write(b"packed-refs", &refs.packed)?;
        let pointing_to = |target: &[u8]| [b"ref: ", target, b"\n"].concat();
        for (name, target) in &refs.symbolic {
            self.write(name, &pointing_to(target))?;
        }
        let commit = format!("{commit}\n");
        let Some(branch) = branch else { return self.write(b"HEAD", commit.as_bytes()) };
        self.write(branch, commit.as_bytes())?;
        self.write(b"HEAD", &pointing_to(branch))
    }

    fn write(&self, name: &[u8], content: &[u8]) -> Result<()> {
        let path = self.path.join(path_from_bytes(name));
        let written = fs::create_dir_all(path.parent().unwrap_or(&self.path)).and_then(|()| fs::write(&path, content));
        written.with_context(|| format!("cannot write {}", path.display()))
    }
}
