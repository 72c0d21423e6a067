//! Finds the fixes that cannot be made in the user's files, because of edits that the snapshot lacks.

use anyhow::Result;

use super::files::{Merged, with_change};
use crate::edit::Text;
use crate::model::RepoPath;
use crate::pipeline::inspect::{Edits, FileChange, Inspector};
use crate::pipeline::item::{Item, ItemId};
use crate::repo::{Id, OnDisk, Repo};

pub struct Collisions<'a> {
    pub repo: &'a Repo,
    pub inspector: &'a mut Inspector,
    /// The snapshot's tree.
    pub start: Id,
}

impl Collisions<'_> {
    /// Those of `members` that collide, each with the file. `whole` is the tree with all of them, and `tree_with`
    /// gives the tree with some.
    pub fn find(
        &mut self,
        items: &[Item],
        members: &[ItemId],
        whole: Id,
        mut tree_with: impl FnMut(&[ItemId]) -> Result<Id>,
    ) -> Result<Vec<(ItemId, RepoPath)>> {
        let mut found = Vec::new();
        for path in self.repo.trees().changed_paths(self.start, whole)? {
            if self.fits(&path, whole)? {
                continue;
            }
            let mut on_path = members.to_vec();
            on_path.retain(|&id| items[id].written_paths().any(|written| *written == path));
            // A formatter may spread a fix over more lines than its edit has, so each batch is judged by its tree.
            let (mut accepted, mut batches) = (Vec::new(), vec![on_path.as_slice()]);
            while let Some(batch) = batches.pop() {
                if self.fits(&path, tree_with(&[&accepted, batch].concat())?)? {
                    accepted.extend(batch);
                } else if batch.len() > 1 {
                    let (first, second) = batch.split_at(batch.len() / 2);
                    batches.extend([second, first]);
                } else {
                    found.extend(batch.iter().map(|&id| (id, path.clone())));
                }
            }
        }
        Ok(found)
    }

    /// Whether the user's file can take what `tree` has at `path`, and still parses with it.
    fn fits(&mut self, path: &RepoPath, tree: Id) -> Result<bool> {
        let objects = self.repo.objects();
        if objects.entry(self.start, path)? == objects.entry(tree, path)? {
            return Ok(true);
        }
        let Some(merged) = with_change(self.repo, path, self.start, tree)? else { return Ok(false) };
        let Merged {
            now: OnDisk::File { content: now, .. },
            next: OnDisk::File { content: next, .. },
            is_edited: true,
        } = merged
        else {
            return Ok(true);
        };
        let blob = objects.write_blob(next.clone())?;
        let (now, next) = (Text::new(now), Text::new(next));
        // The fix itself has been re-read already, so only the syntax is checked here.
        let before = Some((path, now.bytes()));
        let file = FileChange { path, content: next.bytes(), blob, before, edits: Edits::Binary };
        Ok(self.inspector.inspect(&[file]).is_ok())
    }
}
