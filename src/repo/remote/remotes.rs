//! Remotes: where they are, what they hold, and pushing to them. Nothing here forces or moves a local branch.

use anyhow::{Result, bail};
use url::Url;

use super::address::Address;
use crate::repo::config::GitConfig;
use crate::repo::hooks::Hooks;
use crate::repo::id::{Id, parse_id};
use crate::repo::plumbing::Plumbing;
use crate::repo::refs::{Refs, looks_like_id};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Remote {
    /// What to pass to git: the remote's name, or a URL if a branch's settings give one instead.
    pub name: String,
    pub address: Address,
}

/// What a local branch follows.
pub struct Upstream {
    pub remote: Remote,
    /// The full name of the ref on the remote.
    pub name: String,
}

pub struct Remotes<'a> {
    repo: &'a Plumbing,
}

impl<'a> Remotes<'a> {
    pub(in crate::repo) fn new(repo: &'a Plumbing) -> Self {
        Self { repo }
    }

    pub fn names(&self) -> Result<Vec<String>> {
        Ok(self.repo.git(["remote"]).text()?.lines().map(str::to_owned).collect())
    }

    /// The remotes that are on the network, `origin` first.
    pub fn on_network(&self) -> Result<Vec<Remote>> {
        let mut names = self.names()?;
        names.sort_by_key(|name| name != "origin");
        names.iter().filter_map(|name| self.named(name).transpose()).collect()
    }

    pub fn upstream(&self, branch: &str) -> Result<Option<Upstream>> {
        let config = GitConfig::new(self.repo);
        let remote = config.value(&format!("branch.{branch}.remote"))?;
        let name = config.value(&format!("branch.{branch}.merge"))?;
        let (Some(remote), Some(name)) = (remote, name) else { return Ok(None) };
        // A URL with a password is not used, since it would show on git's command line.
        if Url::parse(&remote).is_ok_and(|url| url.password().is_some()) {
            return Ok(None);
        }
        Ok(self.named(&remote)?.map(|remote| Upstream { remote, name }))
    }

    /// Where the remote has the branch now.
    pub fn branch_tip(&self, remote: &Remote, branch: &str) -> Result<Option<Id>> {
        let wanted = format!("refs/heads/{branch}");
        let listed = self.repo.git(["ls-remote", "--", &remote.name, &wanted]).text()?;
        let tip = listed.lines().filter_map(|line| line.split_once('\t')).find(|(_, name)| *name == wanted);
        tip.map(|(id, _)| parse_id(id)).transpose()
    }

    /// The branch's tip on the remote, with its history brought in. No ref changes.
    pub fn fetch_branch(&self, remote: &Remote, branch: &str) -> Result<Option<Id>> {
        let Some(tip) = self.branch_tip(remote, branch)? else { return Ok(None) };
        if Refs::new(self.repo).commit_named(&tip.to_string())?.is_none() {
            self.fetch(remote, &format!("refs/heads/{branch}"))?;
        }
        Ok(Some(tip))
    }

    /// Like [`Refs::commit_with_id`], but asks the remote for one that is not here.
    pub fn fetch_commit(&self, remote: &Remote, hex: &str) -> Result<Option<Id>> {
        match Refs::new(self.repo).commit_with_id(hex)? {
            // A remote may refuse a commit that no branch holds any more.
            None if looks_like_id(hex) && self.fetch(remote, hex).is_ok() => Refs::new(self.repo).commit_named(hex),
            found => Ok(found),
        }
    }

    /// Fails unless the remote would accept our login for a push. Nothing is pushed.
    pub fn check_push(&self, remote: &Remote, commit: Id, branch: &str) -> Result<()> {
        self.push_with(&["--dry-run"], &remote.name, [(Some(commit), branch)])
    }

    /// Moves the remote's branch forward to `commit`, or fails.
    pub fn push(&self, remote: &Remote, commit: Id, branch: &str) -> Result<()> {
        self.push_with(&[], &remote.name, [(Some(commit), branch)])
    }

    /// Creates each branch at its commit, in one push.
    pub fn push_new_branches(&self, remote: &str, branches: &[(String, Id)]) -> Result<()> {
        self.push_with(&[], remote, branches.iter().map(|(name, commit)| (Some(*commit), name.as_str())))
    }

    /// Deletes those of the branches that the remote has, and returns how many that is.
    pub fn delete_branches(&self, remote: &str, branches: &[String]) -> Result<usize> {
        let listing = self.repo.git(["ls-remote", "--heads", "--", remote]).args(branches).text()?;
        let is_there = |name: &&String| listing.lines().any(|line| line.ends_with(&format!("\trefs/heads/{name}")));
        let doomed: Vec<&String> = branches.iter().filter(is_there).collect();
        if !doomed.is_empty() {
            self.push_with(&[], remote, doomed.iter().map(|name| (None, name.as_str())))?;
        }
        Ok(doomed.len())
    }

    /// Runs the user's pre-push hook apart from `git push`, so that it and the tests that it starts get no forge token.
    pub fn run_pre_push_hook(&self, remote: &Remote, branch: &str, old: Id, new: Id) -> Result<()> {
        let Some(hook) = Hooks::new(self.repo).find("pre-push")? else { return Ok(()) };
        self.repo.objects.publish(new)?;
        let url = self.repo.git(["remote", "get-url", "--push", "--", &remote.name]).answer()?;
        let input = tempfile::NamedTempFile::new()?;
        std::fs::write(&input, format!("{new} {new} refs/heads/{branch} {old}\n"))?;
        let command = hook.command_reading(input.path())?.args([&remote.name, url.as_ref().unwrap_or(&remote.name)]);
        let output = command.dir(&self.repo.root).capture()?;
        if !output.status.success() {
            bail!("the pre-push hook refused\n{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
        }
        Ok(())
    }

    fn named(&self, name: &str) -> Result<Option<Remote>> {
        // `url.<base>.insteadOf` may turn a short name into the real address, or the real address into
        // a local mirror. So the URL is tried both as git rewrites it and as it is written.
        let rewritten = self.repo.git(["ls-remote", "--get-url", "--", name]).answer()?;
        let written = GitConfig::new(self.repo).value(&format!("remote.{name}.url"))?;
        let address = [rewritten, written].iter().flatten().find_map(|url| Address::parse(url));
        Ok(address.map(|address| Remote { name: name.to_owned(), address }))
    }

    fn fetch(&self, remote: &Remote, what: &str) -> Result<()> {
        self.repo
            .git(["fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-auto-gc"])
            .args(["--no-recurse-submodules", "--refmap=", "--", &remote.name, what])
            .run()
    }

    /// Each move is a commit and a branch. With no commit, the branch is deleted.
    fn push_with<'b>(
        &self,
        flags: &[&str],
        remote: &str,
        moves: impl IntoIterator<Item = (Option<Id>, &'b str)>,
    ) -> Result<()> {
        let mut refspecs = Vec::new();
        for (commit, branch) in moves {
            // A push also moves the remote-tracking branch.
            commit.map(|commit| self.repo.objects.publish(commit)).transpose()?;
            let source = commit.map(|commit| commit.to_string()).unwrap_or_default();
            refspecs.push(format!("{source}:refs/heads/{branch}"));
        }
        let push = self.repo.git(["push", "--quiet", "--no-follow-tags", "--recurse-submodules=no"]);
        push.args(flags).args(["--", remote]).args(refspecs).run()
    }
}
