//! Tiers 1 and 2 for a change that somebody else has made, known as two trees.

use anyhow::Result;

use super::item::Item;
use super::reread::whole_file_fault;
use super::syntax::Syntax;
use crate::edit::Text;
use crate::model::{Finding, RepoPath, Verdict};
use crate::repo::{Id, Repo};
use crate::verify::syntax::SyntaxResult;

/// One item for each changed file. Those that fail have their verdict.
pub fn files(repo: &Repo, syntax: &mut Syntax, before: Id, after: Id) -> Result<Vec<Item>> {
    let (renames, mut items) = (repo.trees().renames(before, after)?, Vec::new());
    for path in repo.trees().changed_paths(before, after)? {
        let blob = |tree: Id, path: &RepoPath| -> Result<Option<Id>> {
            Ok(repo.objects().entry(tree, path)?.filter(|entry| entry.kind.is_file()).map(|entry| entry.id))
        };
        let read = |id: Id| -> Result<Vec<u8>> {
            let stored = repo.objects().read(id)?;
            let is_pointer = stored.starts_with(b"version https://git-lfs") || stored.starts_with(b"\0GITCRYPT");
            Ok(Text::new(if is_pointer { repo.checkout().as_checked_out(&path, id)? } else { stored }).bytes().to_vec())
        };
        let source = renames.get(&path).unwrap_or(&path);
        let (old, new) = (blob(before, source)?, blob(after, &path)?);
        let summary = if old.is_none() {
            "added"
        } else if new.is_none() {
            "deleted"
        } else {
            "changed"
        };
        let finding = Finding { file: Some(path.to_string()), summary: summary.to_owned(), ..Finding::default() };
        let mut item = Item { id: path.to_string(), finding, ..Item::default() };
        if let Some(new) = new {
            let (content, old) = (read(new)?, old.map(read).transpose()?);
            let is_text = !content[..content.len().min(8000)].contains(&0);
            let fault = is_text.then(|| whole_file_fault(&path, old.as_deref().unwrap_or_default(), &content));
            item.verdict = fault.flatten().map(Verdict::verify_fail);
            if item.verdict.is_none() {
                match syntax.judge(&path, new, &content, || Ok(old.map(|old| (source.clone(), old))))? {
                    SyntaxResult::Pass => {}
                    SyntaxResult::Skipped(reason) => item.unchecked = Some(reason),
                    SyntaxResult::Fail(evidence) => item.verdict = Some(Verdict::syntax_fail(evidence)),
                }
            }
        } else {
            item.unchecked = Some("no file to check".to_owned());
        }
        items.push(item);
    }
    Ok(items)
}

/// Gives `whole` the first failure among its files, or the reason why tier 2 says nothing of one.
pub fn as_one(repo: &Repo, syntax: &mut Syntax, before: Id, after: Id, whole: &mut Item) -> Result<()> {
    let files = files(repo, syntax, before, after)?;
    whole.finding.file = whole.finding.file.take().or_else(|| files.first()?.finding.file.clone());
    let written: Vec<&Item> = files.iter().filter(|file| file.finding.summary != "deleted").collect();
    whole.unchecked = match written.as_slice() {
        [] => Some("no file to check".to_owned()),
        files => files.iter().find_map(|file| file.unchecked.clone()),
    };
    whole.verdict = files.into_iter().find_map(|file| file.verdict);
    Ok(())
}
