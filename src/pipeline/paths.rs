//! Turns a path as a finding wrote it into a path of the repository, or refuses it.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::model::{Finding, RepoPath};
use crate::repo::{EntryKind, Id, Repo};

const MOST_LINKS: usize = 40;

/// The path, or the reason why it must not be written.
type Resolved = Result<RepoPath, String>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Reading {
    /// A relative path starts at the current directory before it starts at the root.
    pub from_here: bool,
    /// A link at the end is followed to its file.
    pub follow: bool,
}

pub struct Resolver<'a> {
    repo: &'a Repo,
    tree: Id,
    known: HashMap<(String, Reading), Resolved>,
    /// Where the root was when the input was written, ending in a slash.
    other_root: Option<String>,
}

impl<'a> Resolver<'a> {
    pub fn new(repo: &'a Repo, tree: Id) -> Self {
        Self { repo, tree, known: HashMap::new(), other_root: None }
    }

    /// Takes the stated root, or else the one prefix under which a linter's paths are this repository's.
    /// Returns a note in the second case.
    pub fn find_root(&mut self, stated: Option<&str>, findings: &[Finding]) -> Result<Option<String>> {
        if let Some(root) = stated {
            self.other_root = Some(format!("{}/", plain(&root.replace('\\', "/")).trim_end_matches('/')));
            return Ok(None);
        }
        let written = findings.iter().filter(|finding| finding.from_linter).filter_map(|finding| finding.file.as_ref());
        let paths: BTreeSet<String> = written.map(|path| plain(&path.replace('\\', "/")).to_owned()).collect();
        let is_foreign = |path: &String| match is_absolute(path) {
            true => self.inside(Path::new(path)).is_none(),
            false => {
                [self.repo.prefix(), Path::new("")].iter().all(|dir| !self.repo.root().join(dir).join(path).exists())
            }
        };
        if !paths.iter().all(is_foreign) {
            return Ok(None);
        }
        let mut scores = HashMap::<&str, usize>::new();
        for (prefix, rest) in paths.iter().flat_map(|path| path.match_indices('/').map(|(at, _)| path.split_at(at + 1)))
        {
            if let Some(rest) = RepoPath::new(rest)
                && self.repo.objects().entry(self.tree, &rest)?.is_some()
            {
                *scores.entry(prefix).or_default() += 1;
            }
        }
        let mut scores: Vec<(usize, &str)> = scores.into_iter().map(|(prefix, found)| (found, prefix)).collect();
        scores.sort_unstable_by(|a, b| b.cmp(a));
        let [(best, prefix), rest @ ..] = scores.as_slice() else { return Ok(None) };
        // Most paths must be found: a report on another project may share a name or two.
        if best * 2 <= paths.len() || rest.first().is_some_and(|(next, _)| next == best) {
            return Ok(None);
        }
        // It could as well be a directory that has been deleted since.
        if !is_absolute(prefix) {
            return Ok(Some(format!("if {prefix} was the repository's root, pass --root {prefix}")));
        }
        self.other_root = Some((*prefix).to_owned());
        Ok(Some(format!("took {prefix} for the repository's root; --root names another")))
    }

    pub fn resolve(&mut self, written: &str, reading: Reading) -> Result<Resolved> {
        let key = (written.to_owned(), reading);
        if let Some(known) = self.known.get(&key) {
            return Ok(known.clone());
        }
        let resolved = self.first_that_exists(written, reading)?.map_err(|cause| format!("{written} {cause}"));
        self.known.insert(key, resolved.clone());
        Ok(resolved)
    }

    /// The first reading of `written` that names something, else the likeliest.
    fn first_that_exists(&self, written: &str, reading: Reading) -> Result<Resolved> {
        let slashed = written.replace('\\', "/");
        let mut likeliest = None;
        for spelling in [slashed.as_str(), written] {
            for from_root in self.readings_of(spelling, reading) {
                let resolved = self.walk(&from_root, reading.follow)?;
                if let Ok(path) = &resolved
                    && (self.repo.objects().entry(self.tree, path)?.is_some()
                        || self.repo.root().join(path.as_path()).exists())
                {
                    return Ok(resolved);
                }
                likeliest.get_or_insert(resolved);
            }
        }
        let remedy = "correct the path, or pass --root if it was written in another checkout";
        Ok(likeliest.unwrap_or_else(|| Err(format!("is outside the repository; {remedy}"))))
    }

    fn readings_of(&self, written: &str, reading: Reading) -> Vec<PathBuf> {
        let path = Path::new(written);
        if let Some(inside) = self.other_root.as_ref().and_then(|root| plain(written).strip_prefix(root)) {
            return vec![inside.into()];
        }
        if is_absolute(written) {
            return self.inside(path).into_iter().collect();
        }
        let (here, root) = (self.repo.prefix().join(path), path.to_owned());
        if (reading.from_here && self.other_root.is_none()) || written.starts_with("../") {
            vec![here, root]
        } else {
            vec![root, here]
        }
    }

    /// An absolute path from the root, which it may reach through links.
    fn inside(&self, path: &Path) -> Option<PathBuf> {
        let is_root = |dir: &&Path| {
            dir.canonicalize()
                .is_ok_and(|real| real == self.repo.root() || Some(real.as_path()) == self.repo.main_worktree())
        };
        let inside = path
            .strip_prefix(self.repo.root())
            .ok()
            .or_else(|| path.strip_prefix(path.ancestors().find(is_root)?).ok());
        inside.map(Path::to_owned)
    }

    /// Follows the committed links, so that a link never becomes a file.
    fn walk(&self, path: &Path, follow: bool) -> Result<Resolved> {
        let parts = |path: &Path| -> VecDeque<Vec<u8>> {
            path.as_os_str()
                .as_bytes()
                .split(|&b| b == b'/')
                .filter(|part| !matches!(*part, b"" | b"."))
                .map(<[u8]>::to_vec)
                .collect()
        };
        let outside = |links: usize| {
            Ok(Err(if links == 0 {
                "is outside the repository; correct the path"
            } else {
                "links out of the repository; fix it there"
            }
            .into()))
        };
        let (mut done, mut rest, mut links) = (Vec::<Vec<u8>>::new(), parts(path), 0);
        while let Some(part) = rest.pop_front() {
            if part == b".." {
                let Some(_) = done.pop() else { return outside(links) };
                continue;
            }
            if RepoPath::names_git_dir(&part) {
                return Ok(Err("is inside .git, which is never written".into()));
            }
            done.push(part);
            let Some(so_far) = RepoPath::new(done.join(&b'/')) else { return Ok(Err("is not a valid path".into())) };
            let Some(entry) = self.repo.objects().entry(self.tree, &so_far)? else { continue };
            match entry.kind {
                EntryKind::Submodule => return Ok(Err(format!("is in the submodule {so_far}; run git fix there"))),
                EntryKind::Link if links >= MOST_LINKS || (rest.is_empty() && !follow) => {
                    return Ok(Err("is a symbolic link; change it by hand".into()));
                }
                EntryKind::Link => {
                    links += 1;
                    done.pop();
                    let mut target = PathBuf::from(std::ffi::OsStr::from_bytes(&self.repo.objects().read(entry.id)?));
                    if target.is_absolute() {
                        let Ok(inside) = target.strip_prefix(self.repo.root()) else { return outside(links) };
                        (target, done) = (inside.to_owned(), Vec::new());
                    }
                    rest = parts(&target).into_iter().chain(rest).collect();
                }
                EntryKind::Directory if rest.is_empty() => return Ok(Err("is a directory; name a file".into())),
                EntryKind::File | EntryKind::Executable if !rest.is_empty() => {
                    return Ok(Err(format!("is below the file {so_far}; correct the path")));
                }
                _ => {}
            }
        }
        Ok(RepoPath::new(done.join(&b'/')).ok_or_else(|| "is a directory; name a file".into()))
    }
}

fn plain(path: &str) -> &str {
    path.trim_start_matches("./")
}

/// On any system.
fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}
