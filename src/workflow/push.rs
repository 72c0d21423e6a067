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
    let theirs = theirs.map(known).transpose()?.flatten();
    let before = merged_tree(repo, &shared_commits(repo, head, theirs, remote)?)?;
    let branch = if source == "HEAD" {
        repo.refs().current_branch()?
    } else {
        source.strip_prefix("refs/heads/").map(str::to_owned)
    };
    let subject =
        Subject { name: name.to_owned(), before, after: repo.objects().tree_of(head)?, head, each: Vec::new() };
    Ok(Some(Pushed { subject, branch }))
}

/// The latest commits under `head` that the remote is known to have. A remote given by its address may be any.
fn shared_commits(repo: &Repo, head: Id, theirs: Option<Id>, remote: Option<&str>) -> Result<Vec<Id>> {
    let tracked = match remote {
        Some(name) if !name.contains([':', '/']) => format!("--remotes={name}"),
        _ => "--remotes".to_owned(),
    };
    let mut revisions = vec![head.to_string(), "--not".to_owned(), tracked];
    revisions.extend(theirs.map(|commit| commit.to_string()));
    let new = repo.history().commits(&revisions)?;
    if new.is_empty() {
        return Ok(vec![head]);
    }
    let mut seen: HashSet<Id> = new.iter().copied().collect();
    let mut shared = Vec::new();
    for &commit in &new {
        shared.extend(repo.history().read_commit(commit)?.parents.into_iter().filter(|parent| seen.insert(*parent)));
    }
    Ok(shared)
}

/// What the commits come to together, so that a merge of them adds nothing. Where they clash, the earlier one counts.
pub fn merged_tree(repo: &Repo, commits: &[Id]) -> Result<Id> {
    let Some((&first, rest)) = commits.split_first() else { return Ok(repo.objects().empty_tree()) };
    let mut tree = repo.objects().tree_of(first)?;
    for &commit in rest {
        // Git does not merge unrelated histories, such as a project that joins as a subtree.
        if repo.history().merge_base(first, &[commit])?.is_none() {
            continue;
        }
        let so_far = repo.commits().scratch_commit(tree, first)?;
        let merged = repo.trees().try_merge(so_far, commit)?;
        // Markers in this tree would excuse those that the push has left in.
        let mut earlier = Vec::new();
        for path in merged.conflicts {
            let entry = repo.objects().entry(tree, &path)?;
            earlier.push((path, entry));
        }
        tree = repo.objects().edit_tree(merged.tree, &earlier)?;
    }
    Ok(tree)
}
