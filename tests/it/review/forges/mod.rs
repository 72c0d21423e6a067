//! A repository on a forge: a real Gitea, or a loopback stand-in for one of the others.
//!
//! Every forge has the same three people and pages its lists by [`PAGE`].

mod bitbucket;
mod forgejo;
mod gitea;
mod github;
mod gitlab;
mod stand_in;

use std::sync::Arc;

pub use gitea::Gitea;
pub use stand_in::{CI_LOG, Fault, Queue, StandIn};

use crate::support::{Repo, is_there};

/// Is logged in, and owns the repository.
pub const OWNER: &str = "owner";
/// Has write access.
pub const REVIEWER: &str = "reviewer";
/// May only read and comment.
pub const STRANGER: &str = "stranger";
pub const PEOPLE: [&str; 3] = [OWNER, REVIEWER, STRANGER];
pub const PAGE: usize = 5;

/// A comment on a line of a pull request.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Remark {
    pub by: String,
    pub path: String,
    pub line: usize,
    pub body: String,
}

/// What people do on a forge, and what they see there.
pub trait Server {
    /// From `branch`, which is pushed, to `main`.
    fn open_pull(&self, branch: &str, is_draft: bool) -> u64;
    fn close_pull(&self, pull: u64);
    /// Joins the thread at the same place and commit, if there is one.
    fn remark(&self, pull: u64, commit: &str, remark: &Remark);
    fn remarks(&self, pull: u64) -> Vec<Remark>;
    /// Writes in a pull request's conversation.
    fn talk(&self, by: &str, pull: u64, body: &str);
    /// What the logged-in user has written there.
    fn answers(&self, pull: u64) -> Vec<String>;
    fn file_issue(&self, by: &str, title: &str, body: &str) -> u64;
    fn ticket(&self, number: u64) -> Ticket;
    /// From `branch`, which is pushed, to `main`, with a description.
    fn propose(&self, by: &str, branch: &str, body: &str) -> u64;
    /// Oldest first.
    fn proposals(&self) -> Vec<Proposal>;
    /// The reviewer approves, or requests changes.
    fn judge(&self, pull: u64, approves: bool, body: &str);
}

/// An issue.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Ticket {
    pub by: String,
    pub title: String,
    pub body: String,
    pub is_open: bool,
    pub comments: Vec<String>,
}

/// A pull request.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Proposal {
    pub number: u64,
    pub branch: String,
    pub body: String,
    pub is_merged: bool,
}

/// A checkout on `work`, whose `origin` is on the forge and has `main`.
pub struct Site<S> {
    pub repo: Repo,
    pub forge: Arc<S>,
}

impl<S: Server> Site<S> {
    /// `repo` has its `origin` and its login.
    fn new(repo: Repo, forge: S) -> Self {
        let repo = repo.with_env("GIT_TERMINAL_PROMPT", "0");
        repo.git(&["push", "-q", "origin", "main"]);
        Self { repo, forge: Arc::new(forge) }
    }

    /// Commits the files on the current branch, and pushes it.
    pub fn push(&self, files: &[(&str, &str)]) -> String {
        let commit = self.repo.commit(files);
        self.repo.git(&["push", "-q", "origin", "HEAD"]);
        commit
    }

    /// Somebody else pushes to a branch.
    pub fn push_elsewhere(&self, branch: &str, files: &[(&str, &str)]) -> String {
        let other = self.repo.at(self.repo.outside("elsewhere"));
        if !other.dir.exists() {
            self.repo.git(&[
                "clone",
                "-q",
                &self.repo.git(&["config", "remote.origin.url"]),
                other.dir.to_str().unwrap(),
            ]);
        }
        other.git(&["pull", "-q", "--all"]);
        other.git(&["switch", "-q", branch]);
        Site { repo: other, forge: Arc::clone(&self.forge) }.push(files)
    }

    /// Where the forge has the branch.
    pub fn tip(&self, branch: &str) -> String {
        let line = self.repo.git(&["ls-remote", "origin", &format!("refs/heads/{branch}")]);
        line.split('\t').next().unwrap().to_owned()
    }

    /// Comments on a line as it is in HEAD.
    pub fn remark(&self, pull: u64, by: &str, path: &str, line: usize, body: &str) {
        let remark = Remark { by: by.into(), path: path.into(), line, body: body.into() };
        self.forge.remark(pull, &self.repo.head(), &remark);
    }

    /// What the logged-in user has said, by line.
    pub fn replies(&self, pull: u64) -> Vec<Remark> {
        let mut replies: Vec<_> = self.forge.remarks(pull).into_iter().filter(|remark| remark.by == OWNER).collect();
        replies.sort_by_key(|remark| (remark.path.clone(), remark.line));
        replies
    }
}

fn has_tools(tools: &[&str]) -> bool {
    tools.iter().all(|tool| is_there(tool, which::which(tool).is_ok()))
}
