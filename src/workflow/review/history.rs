//! What the branch's history says about comments: where their lines are now, and which fixes are in.

use anyhow::Result;

use crate::edit::{Carrier, Splice, Text};
use crate::model::LineSpan;
use crate::pipeline::message;
use crate::repo::{FixCommit, Id, Repo};

pub fn text_at(repo: &Repo, commit: Id, path: &str) -> Result<Option<Text>> {
    Ok(repo.objects().file(repo.objects().tree_of(commit)?, path)?.map(Text::new))
}

/// Where lines of the commit `from` are in the commit `to`. `None` if they have changed.
pub fn carry(repo: &Repo, path: &str, lines: LineSpan, from: Id, to: Id) -> Result<Option<LineSpan>> {
    let (Some(then), Some(now)) = (text_at(repo, from, path)?, text_at(repo, to, path)?) else { return Ok(None) };
    let Some(range) = then.range_of(lines) else { return Ok(None) };
    let carried = Carrier::new(then, &now).carry(&Splice::new(range, Vec::new()), 0);
    Ok(carried.map(|splice| now.lines_of(&splice.range())))
}

/// The commits up to a tip that fix findings, oldest first.
pub struct FixCommits {
    pub tip: Id,
    pub all: Vec<FixCommit>,
}

impl FixCommits {
    pub fn read(repo: &Repo, tip: Id) -> Result<Self> {
        Ok(Self { tip, all: repo.history().fix_commits(tip)? })
    }

    /// The newest fix for the finding with this id, unless it was reverted.
    pub fn find(&self, repo: &Repo, id: &str) -> Result<Option<Id>> {
        self.find_where(repo, id, |_| true)
    }

    /// Like [`Self::find`], among the commits whose message `fits`.
    pub fn find_where(&self, repo: &Repo, id: &str, fits: impl Fn(&str) -> bool) -> Result<Option<Id>> {
        let is_it =
            |fix: &&FixCommit| message::finding_ids(&fix.message).any(|found| found == id) && fits(&fix.message);
        let Some(fix) = self.all.iter().rfind(is_it) else { return Ok(None) };
        let undoing = format!("This reverts commit {}", fix.id);
        let later = repo.history().commits_beyond(fix.id, self.tip)?;
        let is_reverted = later.iter().any(|(_, message)| message.contains(&undoing));
        Ok(if is_reverted { None } else { Some(fix.id) })
    }
}
