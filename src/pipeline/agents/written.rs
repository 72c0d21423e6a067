//! The files as a fixer wants them, and the change that gets them there.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use super::workspace::{Task, Workspace};
use crate::edit::{self, Change, Miss, Text, Version, amend, locate};
use crate::model::{Deferral, Edit, Failure, Op, RepoPath};
use crate::pipeline::intake::{Reading, Resolved, Resolver};
use crate::pipeline::item::Stop;
use crate::pipeline::sources::Source;
use crate::repo::{EntryKind, Id};

/// `None` deletes the file.
pub type Written = BTreeMap<RepoPath, Option<NewFile>>;

/// In the form in which the file is checked out.
pub struct NewFile {
    pub content: Vec<u8>,
    pub executable: bool,
}

/// A path as a fixer wrote it, which may start with the fork's own.
pub fn resolve(workspace: &mut Workspace<'_>, task: &Task<'_>, file: &str) -> Result<Resolved> {
    let inside = Path::new(file).strip_prefix(workspace.tester.fork()?.path()).ok().and_then(Path::to_str);
    Resolver::new(workspace.repo, task.before)
        .resolve(inside.unwrap_or(file), Reading { from_here: false, follow: true, may_be_partial: false })
}

/// `paths` as `tree` has them.
pub fn in_tree(workspace: &mut Workspace<'_>, task: &Task<'_>, tree: Id, paths: &[RepoPath]) -> Result<Written, Stop> {
    let repo = workspace.repo;
    let mut written = Written::new();
    for path in paths {
        let entry_in = |tree: Id| -> Result<_> {
            Ok(repo.objects().entry(tree, path)?.filter(|entry| entry.kind != EntryKind::Directory))
        };
        let (old, new) = (entry_in(task.before)?, entry_in(tree)?);
        if old.iter().chain(&new).any(|entry| !entry.kind.is_file()) {
            return Err(Failure::reread(format!("changed {path}, which is a link or a submodule")).into());
        }
        let current = current(workspace, task, path)?;
        let Some(new) = new else {
            written.insert(path.clone(), None);
            continue;
        };
        // If the old file is stored just as it is checked out, git converts nothing here.
        let is_verbatim = match old {
            Some(old) => Some(repo.objects().read(old.id)?) == current,
            None => false,
        };
        let mut content =
            if is_verbatim { repo.objects().read(new.id)? } else { repo.checkout().as_checked_out(path, new.id)? };
        if workspace.sources.file(path).is_some() {
            content = Text::new(content).bytes().to_vec();
        }
        written.insert(path.clone(), Some(NewFile { content, executable: new.kind == EntryKind::Executable }));
    }
    Ok(written)
}

/// Makes the edits that a reply lists, one after the other.
pub fn by_edits(workspace: &mut Workspace<'_>, task: &Task<'_>, edits: &[Edit]) -> Result<Written, Stop> {
    let mut written = Written::new();
    for Edit { file, op } in edits {
        let failure = |cause: &str| Failure::reread(format!("the fixer's edit of {file} cannot be made: {cause}"));
        let path = resolve(workspace, task, file)?.map_err(|bad| failure(&bad.to_string()))?;
        let current = current(workspace, task, &path)?;
        let so_far = written.remove(&path).flatten().map(|file| file.content).or(current);
        let content = match (op, so_far.map(Text::new)) {
            (Op::Create { content, .. }, None) => content.clone().into_bytes(),
            (Op::Create { .. }, Some(_)) => return Err(failure("the file exists, and old_string is empty").into()),
            (_, None) => return Err(failure("there is no such file").into()),
            (_, Some(text)) => {
                let splices = locate(&text, op).map_err(|miss| match miss {
                    Miss::AlreadyThere => failure("it is already there"),
                    Miss::TooLarge => failure("it matches too often"),
                    Miss::Gone(cause) => failure(&cause),
                    Miss::Unclear(cause) => failure(&cause.to_string()),
                })?;
                edit::apply(text.bytes(), &splices)
            }
        };
        let entry = workspace.repo.objects().entry(task.before, &path)?;
        let executable = entry.is_some_and(|entry| entry.kind == EntryKind::Executable);
        written.insert(path, Some(NewFile { content, executable }));
    }
    Ok(written)
}

/// The file with the partition's earlier changes.
fn current(workspace: &mut Workspace<'_>, task: &Task<'_>, path: &RepoPath) -> Result<Option<Vec<u8>>, Stop> {
    // When working in place, the fixer's own edits must not be read as the original.
    workspace.tester.leave()?;
    workspace.sources.read(workspace.repo, [path].into_iter())?;
    if matches!(workspace.sources.get(path), Source::Uncommitted) {
        return Err(Deferral::Uncommitted(path.clone()).into());
    }
    Ok(workspace.sources.render(task.earlier, path).map(|file| file.content))
}

/// The change in terms of the original files, so that it composes with all others.
pub fn as_change(workspace: &Workspace<'_>, task: &Task<'_>, written: &Written) -> Result<Change, Stop> {
    let mut atoms = Vec::new();
    let mut replaces = Vec::new();
    for (path, wanted) in written {
        let original = workspace.sources.file(path);
        let original = original.map(|file| Version { content: file.text.bytes(), executable: file.executable });
        let wanted = wanted.as_ref().map(|file| Version { content: &file.content, executable: file.executable });
        let (added, taken) = amend(task.earlier, path, original, wanted);
        atoms.extend(added.into_iter().map(|atom| (path.clone(), atom)));
        replaces.extend(taken.into_iter().map(|atom| (path.clone(), atom)));
    }
    match Change::new(atoms).map(|change| change.replacing(replaces)) {
        Ok(change) if task.earlier.takes(&change) => Ok(change),
        _ => Err(Failure::reread("the change puts a file where a directory was, or the reverse").into()),
    }
}
