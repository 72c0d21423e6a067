//! What a push sends, read from the input of git's pre-push hook.

use std::collections::HashSet;

use anyhow::{Context, Result};

use super::verify::Subject;
use crate::repo::{Id, Repo};

pub struct Pushed {
    pub subject: Subject,
    /// The local branch that it comes from, if it does.
    pub branch: Option<String>,
}

/// Each pushed tip, once. Deletions, notes and tags of anything but a commit have nothing to verify.
pub fn from_input(repo: &Repo, remote: Option<&str>, input: &str) -> Result<Vec<Pushed>> {
    let mut all = Vec::<Pushed>::new();
    for line in input.lines().filter(|line| !line.trim().is_empty()) {
        // The local ref is free text, and may hold spaces.
        let fields: Option<[&str; 4]> = line.rsplitn(4, ' ').collect::<Vec<_>>().try_into().ok();
        let [theirs, target, ours, source] =
            fields.with_context(|| format!("`{line}` is not a line of git's pre-push input"))?;
        if target.starts_with("refs/notes/") {
            continue;
        }
        let is_new = |pushed: &Pushed| {
            all.iter()
                .all(|other| (other.subject.before, other.subject.head) != (pushed.subject.before, pushed.subject.head))
        };
        let name = target.trim_start_matches("refs/heads/").trim_start_matches("refs/");
        let pushed = tip(repo, remote, source, ours, Some(theirs), name)?.filter(is_new);
        all.extend(pushed);
    }
    Ok(all)
}

/// The push of `ours`, from the ref `source`, over `theirs`.
pub fn tip(
    repo: &Repo,
    remote: Option<&str>,
    source: &str,
    ours: &str,
    theirs: Option<&str>,
    name: &str,
) -> Result<Option<Pushed>> {
    let known = |id: &str| if id.bytes().all(|digit| digit == b'0') { Ok(None) } else { repo.refs().commit_named(id) };
    let Some(head) = known(ours)? else { return Ok(None) };
    let base = match theirs.map(known).transpose()?.flatten() {
        Some(theirs) => repo.history().merge_base(head, &[theirs])?,
        None => last_shared(repo, head, remote)?,
    };
    let before = base.map_or(Ok(repo.objects().empty_tree()), |base| repo.objects().tree_of(base))?;
    let branch = if source == "HEAD" {
        repo.refs().current_branch()?
    } else {
        source.strip_prefix("refs/heads/").map(str::to_owned)
    };
    let subject =
        Subject { name: name.to_owned(), before, after: repo.objects().tree_of(head)?, head, each: Vec::new() };
    Ok(Some(Pushed { subject, branch }))
}

/// The latest commit under `head` that the remote is known to have. A remote given by its address may be any.
fn last_shared(repo: &Repo, head: Id, remote: Option<&str>) -> Result<Option<Id>> {
    let theirs = match remote {
        Some(name) if !name.contains([':', '/']) => format!("--remotes={name}"),
        _ => "--remotes".to_owned(),
    };
    let new = repo.history().commits(&[head.to_string(), "--not".to_owned(), theirs])?;
    if new.is_empty() {
        return Ok(Some(head));
    }
    let all: HashSet<&Id> = new.iter().collect();
    // The commits that the remote has, and that new ones are made on.
    let mut edge = Vec::new();
    for &commit in &new {
        edge.extend(repo.history().read_commit(commit)?.parents.into_iter().filter(|parent| !all.contains(parent)));
    }
    repo.history().merge_base(head, &edge)
}
