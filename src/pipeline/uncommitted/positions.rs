//! A file with unstaged edits has two versions, and a finding does not say which one its lines count in.

use std::collections::HashMap;

use anyhow::Result;

use crate::edit::{Carrier, Text, locate};
use crate::model::{Deferral, Op, RepoPath, Verdict};
use crate::pipeline::item::Item;
use crate::pipeline::sources::Sources;
use crate::repo::{OnDisk, Repo};

/// Defers each item that names a file which only the disk has, or a place that differs between the two versions.
pub fn defer_unclear(repo: &Repo, sources: &Sources, items: &mut [Item]) -> Result<()> {
    // The user's files that are unlike the snapshot's.
    let mut on_disk = HashMap::<RepoPath, Option<Text>>::new();
    for path in items.iter().flat_map(Item::paths) {
        if !on_disk.contains_key(path) {
            let text = match repo.disk().read(path)? {
                OnDisk::File { content, .. } => Some(Text::new(content)),
                OnDisk::Absent | OnDisk::Other => None,
            };
            on_disk.insert(path.clone(), text.filter(|text| sources.bytes(path) != Some(text.bytes())));
        }
    }
    let mut carriers = HashMap::new();
    for (path, text) in &on_disk {
        if let (Some(text), Some(file)) = (text, sources.file(path)) {
            carriers.insert(path, (Carrier::new(file.text.clone(), text), text));
        }
    }

    for item in items {
        let is_only_on_disk = |path: &&RepoPath| sources.file(path).is_none() && on_disk[*path].is_some();
        let is_unclear = |path: &RepoPath, op: &Op| {
            let has_two_readings = op.is_positional() && item.finding.at.is_none();
            has_two_readings && carriers.get(path).is_some_and(|(carrier, text)| !readings_agree(carrier, text, op))
        };
        let unclear = item
            .finding
            .fix
            .edits()
            .iter()
            .find_map(|edit| item.path(&edit.file).ok().filter(|path| is_unclear(path, &edit.op)).cloned());
        let reason = match (unclear, item.paths().find(is_only_on_disk)) {
            (Some(path), _) => Deferral::TwoVersionsOnDisk(path),
            (None, Some(path)) if matches!(item.verdict(), Some(Verdict::Stale(_))) => {
                Deferral::NotInIndex(path.clone())
            }
            _ => continue,
        };
        item.read_at_start = false;
        if !matches!(item.verdict(), Some(Verdict::Deferred(_) | Verdict::AlreadyThere)) {
            item.close(reason);
        }
    }
    Ok(())
}

/// Whether the edit means the same lines in the snapshot's file and in the one on disk.
fn readings_agree(carrier: &Carrier<'_>, on_disk: &Text, op: &Op) -> bool {
    let in_snapshot = locate(carrier.then(), op).ok();
    let carried: Option<Vec<_>> =
        in_snapshot.and_then(|splices| splices.iter().map(|splice| carrier.carry(splice, 0)).collect());
    carried.is_some() && carried == locate(on_disk, op).ok()
}
