//! HEAD, branches and the names of commits.

use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Result;

use super::id::{Id, parse_id};
use super::plumbing::Plumbing;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Head {
    /// `None` when detached.
    pub branch: Option<String>,
    /// `None` before the first commit.
    pub commit: Option<Id>,
}

pub struct Refs<'a> {
    repo: &'a Plumbing,
}

impl<'a> Refs<'a> {
    pub(super) fn new(repo: &'a Plumbing) -> Self {
        Self { repo }
    }

    pub fn head(&self) -> Result<Head> {
        Ok(Head { branch: self.current_branch()?, commit: self.commit_named("HEAD")? })
    }

    /// Before the first commit, this is the empty tree.
    pub fn head_tree(&self) -> Result<Id> {
        let objects = &self.repo.objects;
        self.commit_named("HEAD")?.map_or(Ok(objects.empty_tree()), |head| objects.tree_of(head))
    }

    pub fn current_branch(&self) -> Result<Option<String>> {
        let name = self.repo.git(["symbolic-ref", "-q", "HEAD"]).answer()?;
        Ok(name.map(|name| name.strip_prefix("refs/heads/").unwrap_or(&name).to_owned()))
    }

    pub fn commit_named(&self, revision: &str) -> Result<Option<Id>> {
        let found = self
            .repo
            .git(["rev-parse", "-q", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")])
            .answer()?;
        found.as_deref().map(parse_id).transpose()
    }

    pub fn branch_tip(&self, branch: &str) -> Result<Option<Id>> {
        self.commit_named(&format!("refs/heads/{branch}"))
    }

    pub fn is_branch_name(&self, name: &str) -> Result<bool> {
        let well_formed = self.repo.git(["check-ref-format", &format!("refs/heads/{name}")]).answer()?.is_some();
        Ok(well_formed && !name.starts_with('-') && name != "HEAD" && name != "@")
    }

    /// A branch that keeps git from creating `name`: one of that name, or for `a/b` one such as `a` or `a/b/c`.
    pub fn branch_in_the_way(&self, name: &str) -> Result<Option<String>> {
        let is_within = |inner: &str, outer: &str| inner.strip_prefix(outer).is_some_and(|rest| rest.starts_with('/'));
        let top = format!("refs/heads/{}", name.split('/').next().unwrap_or(name));
        let branches = self.repo.git(["for-each-ref", "--format=%(refname:strip=2)", &top]).text()?;
        let clashes = |branch: &&str| *branch == name || is_within(branch, name) || is_within(name, branch);
        Ok(branches.lines().find(clashes).map(str::to_owned))
    }

    /// The branch that `origin/HEAD` names.
    pub fn origin_head(&self) -> Result<Option<String>> {
        let target = self.repo.git(["symbolic-ref", "-q", "refs/remotes/origin/HEAD"]).answer()?;
        Ok(target.and_then(|name| name.strip_prefix("refs/remotes/origin/").map(str::to_owned)))
    }

    /// A commit by its id or the start of it. Any other name is `None`, so that a forge's answer cannot name a local ref.
    pub fn commit_with_id(&self, hex: &str) -> Result<Option<Id>> {
        if looks_like_id(hex) { self.commit_named(hex) } else { Ok(None) }
    }

    /// The commits that HEAD may have been on at `time`. There can be several, as the reflog counts whole seconds.
    pub fn heads_at(&self, time: SystemTime) -> Result<Vec<Id>> {
        let second = time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        let log = self.repo.git(["log", "-g", "--no-show-signature", "--date=unix", "--format=%H %gd", "HEAD", "--"]);
        let mut heads = Vec::new();
        for line in log.answer()?.unwrap_or_default().lines() {
            let Some((id, selector)) = line.split_once(" HEAD@{") else { continue };
            let Ok(moved) = selector.trim_end_matches('}').parse::<u64>() else { continue };
            if moved <= second {
                heads.push(parse_id(id)?);
            }
            if moved < second {
                break;
            }
        }
        Ok(heads)
    }

    pub(super) fn is_checked_out(&self, branch: &str) -> Result<bool> {
        let listing = self.repo.git(["worktree", "list", "--porcelain"]).text()?;
        Ok(listing.lines().any(|line| line.strip_prefix("branch refs/heads/") == Some(branch)))
    }

    pub(super) fn point_head(&self, branch: Option<&str>, commit: Id) -> Result<()> {
        match branch {
            Some(branch) => self
                .repo
                .git([
                    "symbolic-ref",
                    "-m",
                    &format!("git fix: switch to {branch}"),
                    "HEAD",
                    &format!("refs/heads/{branch}"),
                ])
                .run(),
            None => {
                self.repo.git(["update-ref", "--no-deref", "-m", "git fix: detach", "HEAD", &commit.to_string()]).run()
            }
        }
    }
}

pub fn looks_like_id(hex: &str) -> bool {
    hex.len() >= 7 && hex.bytes().all(|byte| byte.is_ascii_hexdigit())
}
