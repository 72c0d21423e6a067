//! Makes commits. Nothing here moves a ref.

use anyhow::{Context, Result, anyhow};
use gix::objs::Kind;

use crate::model::halt::RepoHalt;
use crate::os;
use crate::repo::config::GitConfig;
use crate::repo::id::Id;
use crate::repo::plumbing::Plumbing;
use crate::repo::refs::Refs;

/// Makes commits in the user's name. The identity and the time are read once, and are the same in each.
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
        Ok(Committer {
            repo: self.repo,
            author: self.identity("GIT_AUTHOR_IDENT")?,
            committer: self.identity("GIT_COMMITTER_IDENT")?,
            signs: self.signs()?,
        })
    }

    fn signs(&self) -> Result<bool> {
        let is_set = self.repo.config.value("commit.gpgsign").is_some();
        Ok(is_set && GitConfig::new(self.repo).flag("commit.gpgSign", false)?)
    }

    /// Whether the user is the author of every commit in `base..tip`.
    pub fn are_all_own(&self, base: Id, tip: Id) -> Result<bool> {
        let own = String::from_utf8_lossy(&self.identity("GIT_AUTHOR_IDENT").unwrap_or_default()).to_lowercase();
        let authors = self.repo.git_reading_trials([
            "rev-list",
            "--no-commit-header",
            "--format=<%ae>",
            &format!("{base}..{tip}"),
            "--",
        ])?;
        Ok(authors.text()?.to_lowercase().lines().all(|address| own.contains(address)))
    }

    fn identity(&self, variable: &str) -> Result<Vec<u8>> {
        match self.repo.git(["var", variable]).bytes() {
            Ok(line) => Ok(line.trim_ascii_end().to_vec()),
            Err(error) => {
                // Git's last line is the cause. The lines before it are advice.
                let cause = error.to_string().lines().last().unwrap_or_default().to_owned();
                Err(RepoHalt::UnknownIdentity { cause }.into())
            }
        }
    }

    /// A commit that is never landed, and exists so that a fork can check `tree` out. It is `parent` if that has the tree.
    pub fn scratch_commit(&self, tree: Id, parent: Id) -> Result<Id> {
        if self.repo.objects.tree_of(parent)? == tree {
            return Ok(parent);
        }
        self.commit_as_tool(tree, Some(parent))
    }

    /// Puts what `tree` has beyond `parent` in the user's store, so that the user's index may point to it.
    pub(in crate::repo) fn publish_tree(&self, tree: Id, parent: Id) -> Result<()> {
        self.repo.objects.publish(self.scratch_commit(tree, parent)?)
    }

    /// Gives `new` the notes of `old`, as far as `notes.rewriteRef` asks for that of an amended commit.
    pub fn copy_notes(&self, old: Id, new: Id) -> Result<()> {
        self.repo.git(["notes", "copy", "--for-rewrite=amend"]).input(format!("{old} {new}\n")).run()
    }

    /// HEAD, or before the first commit an empty one that stands in for it.
    pub fn head_or_empty(&self) -> Result<Id> {
        if let Some(head) = Refs::new(self.repo).commit_named("HEAD")? {
            return Ok(head);
        }
        let empty_tree = self.repo.objects.write(Kind::Tree, Vec::new())?;
        self.commit_as_tool(empty_tree, None)
    }

    /// A merge commit in the user's name, signed if `commit.gpgSign` says so.
    pub fn commit_merge(&self, tree: Id, [ours, theirs]: [Id; 2], message: &str) -> Result<Id> {
        let sign = self.signs()?.then_some("-S");
        let git = self.repo.git_making_trials(["-c", "i18n.commitEncoding=UTF-8", "commit-tree"])?.args(sign);
        let git = git.args(["-p", &ours.to_string(), "-p", &theirs.to_string(), &tree.to_string()]);
        let merge =
            self.repo.objects.adopt(Kind::Commit, git.input(message).id().context("cannot commit the merge")?)?;
        self.repo.objects.publish(merge)?;
        Ok(merge)
    }

    fn commit_as_tool(&self, tree: Id, parent: Option<Id>) -> Result<Id> {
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
    /// `Name <address>`, as a sign-off has it.
    pub fn name_and_address(&self) -> String {
        let line = String::from_utf8_lossy(&self.committer);
        line[..line.rfind('>').map_or(line.len(), |at| at + 1)].to_owned()
    }

    /// Signs the commit if `commit.gpgSign` says so. `author` is a whole author line, by default the user's.
    pub fn commit(&self, tree: Id, parent: Option<Id>, author: Option<&[u8]>, message: &str) -> Result<Id> {
        let author = author.unwrap_or(&self.author);
        if !self.signs {
            return Commits::new(self.repo).write_commit(tree, parent, author, &self.committer, message);
        }
        let who = gix::actor::SignatureRef::from_bytes(author).map_err(|error| anyhow!("bad author: {error}"))?;
        let identity = [
            ("GIT_AUTHOR_NAME", Some(os::path_from_bytes(who.name).into())),
            ("GIT_AUTHOR_EMAIL", Some(os::path_from_bytes(who.email).into())),
            ("GIT_AUTHOR_DATE", Some(format!("@{}", who.time).into())),
        ];
        let sign = self.repo.git_making_trials(["-c", "i18n.commitEncoding=UTF-8", "commit-tree", "-S"])?;
        let sign = sign.args(parent.into_iter().flat_map(|parent| ["-p".to_owned(), parent.to_string()]));
        let sign = sign.args([tree.to_string()]).with(|cmd| cmd.envs(&identity));
        let signed = sign.input(message).id().map_err(|error| RepoHalt::CannotSign { cause: error.to_string() })?;
        self.repo.objects.adopt(Kind::Commit, signed)
    }
}
