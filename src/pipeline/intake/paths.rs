//! Turns a path as a finding wrote it into a path of the repository, or refuses it.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::model::deferral::{BadPath, PathFault};
use crate::model::{Finding, RepoPath};
use crate::os;
use crate::repo::{EntryKind, Id, Repo};

const MOST_LINKS: usize = 40;

/// The path, or the reason why it must not be written.
pub type Resolved = Result<RepoPath, BadPath>;
type Walked = Result<RepoPath, PathFault>;

/// How a path is to be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Reading {
    /// A relative path starts at the current directory before it starts at the root.
    pub from_here: bool,
    /// A link at the end is followed to its file.
    pub follow: bool,
    /// A path that names nothing may be the end of one file's path, or be from another checkout.
    pub may_be_partial: bool,
}

pub struct Resolver<'a> {
    repo: &'a Repo,
    tree: Id,
    known: HashMap<(String, Reading), Resolved>,
    /// Where the root was when the input was written, ending in a slash.
    other_root: Option<String>,
    /// The committed files, once a partial path has needed them.
    files: Option<Vec<RepoPath>>,
}

impl<'a> Resolver<'a> {
    pub fn new(repo: &'a Repo, tree: Id) -> Self {
        Self { repo, tree, known: HashMap::new(), other_root: None, files: None }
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
        // For each leading part of the paths: how many of them name a committed file without it.
        let mut scores = HashMap::<&str, usize>::new();
        for path in &paths {
            for (slash, _) in path.match_indices('/') {
                let (prefix, rest) = path.split_at(slash + 1);
                if let Some(rest) = RepoPath::new(rest)
                    && self.repo.objects().entry(self.tree, &rest)?.is_some()
                {
                    *scores.entry(prefix).or_default() += 1;
                }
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
        let mut walked = self.first_that_exists(written, reading)?;
        let names_nothing = walked.as_ref().map_or_else(
            |fault| *fault == PathFault::Elsewhere && !Path::new(written).exists(),
            |path| !self.repo.root().join(path.as_path()).exists(),
        );
        if reading.may_be_partial && names_nothing {
            walked = self.completed(&written.replace('\\', "/"), reading)?.unwrap_or(walked);
        }
        let resolved = walked.map_err(|fault| BadPath { written: written.to_owned(), fault });
        self.known.insert(key, resolved.clone());
        Ok(resolved)
    }

    /// The one file that ends in a relative path, or the longest that an absolute path ends in.
    fn completed(&mut self, written: &str, reading: Reading) -> Result<Option<Walked>> {
        if self.files.is_none() {
            self.files = Some(self.repo.trees().files_in(self.tree)?.into_iter().collect());
        }
        let ends_in = |whole: &[u8], end: &[u8]| whole.strip_suffix(end).is_some_and(|dir| dir.ends_with(b"/"));
        let files = self.files.iter().flatten().map(|file| (file, os::bytes_of(file.as_path())));
        let found: Vec<&RepoPath> = if is_absolute(written) {
            let within = files.filter(|(_, file)| ends_in(written.as_bytes(), file));
            within.max_by_key(|(_, file)| file.len()).map(|(file, _)| file).into_iter().collect()
        } else {
            files.filter(|(_, file)| ends_in(file, plain(written).as_bytes())).map(|(file, _)| file).collect()
        };
        Ok(match found.as_slice() {
            [] => None,
            [only] => Some(self.walk(only.as_path(), reading.follow)?),
            _ => Some(Err(PathFault::SeveralFiles)),
        })
    }

    /// The first reading of `written` that names something, else the likeliest.
    fn first_that_exists(&self, written: &str, reading: Reading) -> Result<Walked> {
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
        Ok(likeliest.unwrap_or(Err(PathFault::Elsewhere)))
    }

    /// The paths from the root that `written` may mean, the likeliest first.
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

    /// The part of an absolute path below the root, which the path may reach through links.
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
    fn walk(&self, path: &Path, follow: bool) -> Result<Walked> {
        let outside = |links: usize| if links == 0 { PathFault::ClimbsOut } else { PathFault::LinksOut };
        let mut done = Vec::<Vec<u8>>::new();
        let mut rest = components(path);
        let mut links = 0;
        while let Some(part) = rest.pop_front() {
            if part == b".." {
                if done.pop().is_none() {
                    return Ok(Err(outside(links)));
                }
                continue;
            }
            if RepoPath::names_git_dir(&part) {
                return Ok(Err(PathFault::InGitDirectory));
            }
            done.push(part);
            let Some(so_far) = RepoPath::new(done.join(&b'/')) else { return Ok(Err(PathFault::Invalid)) };
            let Some(entry) = self.repo.objects().entry(self.tree, &so_far)? else { continue };
            match entry.kind {
                EntryKind::Submodule => return Ok(Err(PathFault::InSubmodule(so_far))),
                EntryKind::Link if links >= MOST_LINKS || (rest.is_empty() && !follow) => {
                    return Ok(Err(PathFault::Link));
                }
                EntryKind::Link => {
                    links += 1;
                    done.pop();
                    let stored = self.repo.objects().read(entry.id)?;
                    let mut target = os::path_from_bytes(&stored);
                    if target.is_absolute() {
                        let Ok(inside) = target.strip_prefix(self.repo.root()) else { return Ok(Err(outside(links))) };
                        target = inside;
                        done.clear();
                    }
                    rest = components(target).into_iter().chain(rest).collect();
                }
                EntryKind::Directory if rest.is_empty() => return Ok(Err(PathFault::Directory)),
                EntryKind::File | EntryKind::Executable if !rest.is_empty() => {
                    return Ok(Err(PathFault::BelowFile(so_far)));
                }
                _ => {}
            }
        }
        Ok(RepoPath::new(done.join(&b'/')).ok_or(PathFault::Directory))
    }
}

fn components(path: &Path) -> VecDeque<Vec<u8>> {
    let parts = os::bytes_of(path).split(|&byte| byte == b'/');
    parts.filter(|part| !matches!(*part, b"" | b".")).map(<[u8]>::to_vec).collect()
}

fn plain(path: &str) -> &str {
    path.trim_start_matches("./")
}

/// Also by the rules of Windows, where the input may have been written.
fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}
