//! Makes commits. Nothing here moves a ref.

use anyhow::{Context, Result, anyhow};
use gix::objs::Kind;

use crate::model::Halt;
use crate::os;
use crate::repo::config::GitConfig;
use crate::repo::id::Id;
use crate::repo::plumbing::Plumbing;
use crate::repo::refs::Refs;

/// The user's identity and the time, read once, so that a run's commits depend on nothing else.
pub struct Committer<'a> {
    repo: &'a Plumbing,
    author: Vec<u8>,
    committer: Vec<u8>,
    signs: bool,
}

pub struct Commits<'a> {
    repo: &'a Plumbing,
}

impl<'a> Commits<'a> {
    pub(in crate::repo) fn new(repo: &'a Plumbing) -> Self {
        Self { repo }
    }

    pub fn committer(&self) -> Result<Committer<'a>> {
        let identity = |name: &str| -> Result<Vec<u8>, Halt> {
            let unknown = |error: anyhow::Error| {
                let cause = error.to_string().lines().last().unwrap_or_default().to_owned();
                Halt::new("git does not know who you are", "set user.name and user.email with `git config`")
                    .showing(cause)
            };
            Ok(self.repo.git(["var", name]).bytes().map_err(unknown)?.trim_ascii_end().to_vec())
        };
        let (author, committer) = (identity("GIT_AUTHOR_IDENT")?, identity("GIT_COMMITTER_IDENT")?);
        Ok(Committer {
            repo: self.repo,
            author,
            committer,
            signs: GitConfig::new(self.repo).flag("commit.gpgSign", false)?,
        })
    }

    /// A commit that only lets a fork check `tree` out.
    pub fn scratch_commit(&self, tree: Id, parent: Id) -> Result<Id> {
        if self.repo.objects.tree_of(parent)? == tree {
            return Ok(parent);
        }
        self.unowned_commit(tree, Some(parent))
    }

    /// HEAD, or before the first commit an empty one that stands in for it.
    pub fn head_or_empty(&self) -> Result<Id> {
        let empty = || self.unowned_commit(self.repo.objects.write(Kind::Tree, Vec::new())?, None);
        Refs::new(self.repo).commit_named("HEAD")?.map_or_else(empty, Ok)
    }

    /// A merge commit in the user's name, signed if `commit.gpgSign` says so.
    pub fn commit_merge(&self, tree: Id, [ours, theirs]: [Id; 2], message: &str) -> Result<Id> {
        self.repo.objects.flush()?;
        let sign = GitConfig::new(self.repo).flag("commit.gpgSign", false)?.then_some("-S");
        let git = self.repo.git(["-c", "i18n.commitEncoding=UTF-8", "commit-tree"]).args(sign);
        let git = git.args(["-p", &ours.to_string(), "-p", &theirs.to_string(), &tree.to_string()]);
        git.input(message).id().context("cannot commit the merge")
    }

    fn unowned_commit(&self, tree: Id, parent: Option<Id>) -> Result<Id> {
        let who = format!("git-fix <git-fix@localhost> {} +0000", jiff::Timestamp::now().as_second());
        self.write_commit(tree, parent, who.as_bytes(), who.as_bytes(), "fixes under test\n")
    }

    pub(in crate::repo) fn write_commit(
        &self,
        tree: Id,
        parent: Option<Id>,
        author: &[u8],
        committer: &[u8],
        message: &str,
    ) -> Result<Id> {
        let parent = parent.map(|parent| format!("parent {parent}\n")).unwrap_or_default();
        let head = format!("tree {tree}\n{parent}author ");
        self.repo.objects.write(
            Kind::Commit,
            [head.as_bytes(), author, b"\ncommitter ", committer, b"\n\n", message.as_bytes()].concat(),
        )
    }
}

impl Committer<'_> {
    /// Signs the commit if `commit.gpgSign` says so. `author` is a whole author line, by default the user's.
    pub fn commit(&self, tree: Id, parent: Id, author: Option<&[u8]>, message: &str) -> Result<Id> {
        let author = author.unwrap_or(&self.author);
        if !self.signs {
            return Commits::new(self.repo).write_commit(tree, Some(parent), author, &self.committer, message);
        }
        self.repo.objects.flush()?;
        let who = gix::actor::SignatureRef::from_bytes(author).map_err(|error| anyhow!("bad author: {error}"))?;
        let identity = [
            ("GIT_AUTHOR_NAME", Some(os::path_from_bytes(who.name).into())),
            ("GIT_AUTHOR_EMAIL", Some(os::path_from_bytes(who.email).into())),
            ("GIT_AUTHOR_DATE", Some(format!("@{}", who.time).into())),
        ];
        let sign = self.repo.git(["-c", "i18n.commitEncoding=UTF-8", "commit-tree", "-S", "-p"]);
        let sign = sign.args([parent.to_string(), tree.to_string()]).with(|cmd| cmd.envs(&identity));
        sign.input(message).id().map_err(|error| {
            Halt::new("cannot sign the commits", "check user.signingKey and gpg.format, or turn commit.gpgSign off")
                .showing(error.to_string())
                .into()
        })
    }
}
