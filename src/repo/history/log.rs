//! Reads commits and their ancestry. Nothing here writes.

use std::collections::HashSet;
use std::ops::Range;

use anyhow::{Result, anyhow};
use gix::objs::CommitRef;

use crate::model::RepoPath;
use crate::repo::id::{Id, parse_id};
use crate::repo::plumbing::Plumbing;

/// A commit as it is read from the repository.
pub struct StoredCommit {
    pub id: Id,
    pub tree: Id,
    pub parents: Vec<Id>,
    /// The whole author line.
    pub author: Vec<u8>,
    pub message: String,
}

/// A commit that an earlier run made for a finding.
pub struct FixCommit {
    pub id: Id,
    pub parent: Id,
    pub message: String,
}

pub struct History<'a> {
    repo: &'a Plumbing,
}

impl<'a> History<'a> {
    pub(in crate::repo) fn new(repo: &'a Plumbing) -> Self {
        Self { repo }
    }

    /// The latest commit that `tip` shares with any of `others`.
    pub fn merge_base(&self, tip: Id, others: &[Id]) -> Result<Option<Id>> {
        if others.is_empty() {
            return Ok(None);
        }
        let found = self
            .repo
            .git_reading_trials(["merge-base", &tip.to_string()])?
            .args(others.iter().map(Id::to_string))
            .answer()?;
        found.as_deref().map(parse_id).transpose()
    }

    /// Id and subject of each commit in `base..tip`, newest first.
    pub fn subjects(&self, base: Id, tip: Id) -> Result<Vec<(Id, String)>> {
        self.subjects_of(&["--no-merges", &format!("{base}..{tip}")])
    }

    /// Id and subject of each commit up to `tip` that none of the remote's tracking branches has, newest first.
    /// The branches below `ignored_prefix` do not count.
    pub fn not_on_remote(&self, tip: Id, remote: &str, ignored_prefix: &str) -> Result<Vec<(Id, String)>> {
        let ignored = format!("--exclude={remote}/{ignored_prefix}/*");
        self.subjects_of(&[&tip.to_string(), "--not", &ignored, &format!("--remotes={remote}")])
    }

    fn subjects_of(&self, selection: &[&str]) -> Result<Vec<(Id, String)>> {
        let format = ["rev-list", "--topo-order", "--no-commit-header", "--format=%H %s"];
        let log = self.repo.git_reading_trials(format)?.args(selection).args(["--"]).text()?;
        log.lines().filter_map(|line| line.split_once(' ')).map(|(id, text)| Ok((parse_id(id)?, text.into()))).collect()
    }

    /// For each line of `path` in `tip`, the commit since `base` that last touched it, other than `ignored`.
    pub fn blame(&self, base: Id, tip: Id, ignored: Option<Id>, path: &RepoPath) -> Result<Vec<Option<Id>>> {
        let blame =
            self.repo.git_reading_trials(["blame", "--incremental", "--no-textconv", "--no-ignore-revs-file"])?;
        let blame = blame.args(ignored.map(|commit| format!("--ignore-rev={commit}")));
        let output = blame.args([&format!("{base}..{tip}"), "--"]).args([path.as_path()]).text()?;
        let mut commit_of_line = Vec::new();
        let mut outside_range = HashSet::new();
        let mut current = None;
        for line in output.lines() {
            if let Some((commit, lines)) = blamed_lines(line) {
                if commit_of_line.len() < lines.end {
                    commit_of_line.resize(lines.end, None);
                }
                commit_of_line[lines].fill(Some(commit));
                current = Some(commit);
            } else if line == "boundary"
                && let Some(commit) = current
            {
                outside_range.insert(commit);
            }
        }
        Ok(commit_of_line.into_iter().map(|commit| commit.filter(|id| !outside_range.contains(id))).collect())
    }

    pub fn is_ancestor(&self, earlier: Id, later: Id) -> Result<bool> {
        Ok(self
            .repo
            .git_reading_trials(["merge-base", "--is-ancestor", &earlier.to_string(), &later.to_string()])?
            .answer()?
            .is_some())
    }

    /// Whether any remote-tracking branch holds `commit`.
    pub fn is_pushed(&self, commit: Id) -> Result<bool> {
        let holders = self.repo.git(["for-each-ref", "--count=1", "--contains", &commit.to_string(), "refs/remotes"]);
        Ok(!holders.text()?.is_empty())
    }

    /// The recent commits that have a `Fix-Finding` trailer, oldest first.
    pub fn fix_commits(&self, tip: Id) -> Result<Vec<FixCommit>> {
        let recent =
            self.repo.git_reading_trials(["rev-list", "--max-count=5000", "--no-merges", "--no-commit-header"])?;
        let log = recent.args(["--format=%H%x00%P%x00%B%x00", &tip.to_string(), "--"]).text()?;
        let parts: Vec<&str> = log.split('\0').collect();
        let mut commits = Vec::new();
        for &[id, parent, message] in parts.as_chunks().0.iter().rev() {
            if message.contains("\nFix-Finding: ")
                && let Ok(id) = parse_id(id)
                && let Ok(parent) = parse_id(parent)
            {
                commits.push(FixCommit { id, parent, message: message.to_owned() });
            }
        }
        Ok(commits)
    }

    /// The commits that `git rev-list` names for these arguments, parents first.
    pub fn commits(&self, revisions: &[String]) -> Result<Vec<Id>> {
        self.repo
            .git_reading_trials(["rev-list", "--reverse", "--topo-order"])?
            .args(revisions)
            .args(["--"])
            .text()?
            .lines()
            .map(parse_id)
            .collect()
    }

    /// The commits that `tip` has and `other` lacks, newest first, each with its message.
    pub fn commits_beyond(&self, other: Id, tip: Id) -> Result<Vec<(Id, String)>> {
        let range = format!("{other}..{tip}");
        let log = self.repo.git_reading_trials([
            "rev-list",
            "--topo-order",
            "--no-commit-header",
            "--format=%H%x00%B%x00",
            &range,
            "--",
        ])?;
        let log = log.text()?;
        let parts: Vec<&str> = log.split('\0').collect();
        parts.as_chunks().0.iter().map(|&[id, message]| Ok((parse_id(id)?, message.to_owned()))).collect()
    }

    pub fn read_commit(&self, id: Id) -> Result<StoredCommit> {
        let data = self.repo.objects.read(id)?;
        let commit =
            CommitRef::from_bytes(&data, id.kind()).map_err(|error| anyhow!("commit {id} is damaged: {error}"))?;
        let (author, message) = match commit.encoding {
            None => (commit.author.to_vec(), commit.message.to_string()),
            // Git converts a commit in another encoding to UTF-8.
            Some(_) => {
                let show = ["rev-list", "-1", "--no-commit-header", "--encoding=UTF-8", "--date=raw"];
                let text = self.repo.git(show).args(["--format=%an <%ae> %ad%n%B", &id.to_string()]).text()?;
                let (author, message) = text.split_once('\n').unwrap_or((&text, ""));
                (author.into(), format!("{message}\n"))
            }
        };
        Ok(StoredCommit { id, tree: commit.tree(), parents: commit.parents().collect(), author, message })
    }

    /// The tree of the commit's first parent, or the empty tree if it has none.
    pub fn tree_before(&self, commit: &StoredCommit) -> Result<Id> {
        match commit.parents.first() {
            Some(&parent) => self.repo.objects.tree_of(parent),
            None => Ok(self.repo.objects.empty_tree()),
        }
    }
}

/// Reads the line that starts an entry of `git blame --incremental`: a commit, and its lines counted from 0.
fn blamed_lines(header: &str) -> Option<(Id, Range<usize>)> {
    let words: Vec<&str> = header.split(' ').collect();
    let [commit, _line_in_commit, first_line, count] = words[..] else { return None };
    let start = first_line.parse::<usize>().ok()?.checked_sub(1)?;
    let count: usize = count.parse().ok()?;
    Some((parse_id(commit).ok()?, start..start + count))
}
