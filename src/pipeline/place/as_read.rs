//! Findings with their paths resolved and their edits placed, for a look at them without a run.

use std::collections::HashSet;

use anyhow::Result;

use super::edits::change_of;
use super::replay::Replay;
use super::shown::diff;
use crate::model::{Batch, Finding};
use crate::pipeline::context::Context;
use crate::pipeline::intake::take_in;
use crate::pipeline::item::Item;
use crate::pipeline::sources::Sources;

pub struct AsRead {
    /// Each with the diff that its edit makes, if that has a place in the committed files.
    pub findings: Vec<(Finding, Option<String>)>,
    pub notes: Vec<String>,
}

pub fn as_read(context: Context<'_>, batches: Vec<Batch>) -> Result<AsRead> {
    let Context { repo, options, .. } = context;
    let head = repo.refs().commit_named("HEAD")?;
    let tree = head.map_or(Ok(repo.objects().empty_tree()), |commit| repo.objects().tree_of(commit))?;
    let intake = take_in(repo, tree, options, batches, &mut HashSet::new())?;
    let mut sources = Sources::new(tree, None);
    sources.read(repo, intake.items.iter().flat_map(Item::paths))?;
    let mut replay = Replay::new(repo, &sources, head, &intake.items)?;
    let mut findings = Vec::new();
    for item in intake.items {
        let patch = change_of(&item, &sources, &mut replay).ok().map(|change| diff(&change, &sources));
        findings.push((item.finding, patch));
    }
    Ok(AsRead { findings, notes: intake.notes })
}
