//! Gives each finding its paths and its id, and puts them in the fixed order: path, line, id.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;

use super::paths::{Reading, Resolver};
use crate::model::text::{digest, one_line};
use crate::model::{Batch, Finding, Fix, Op, Position, Range};
use crate::pipeline::item::{Input, Item};
use crate::pipeline::options::{Grouping, Options};
use crate::repo::{Id, Repo};

pub struct Intake {
    /// New, and not yet numbered.
    pub items: Vec<Item>,
    /// What the user should know about how the inputs were read.
    pub notes: Vec<String>,
}

/// `taken` are the finding ids that the run has already given out.
pub fn take_in(
    repo: &Repo,
    tree: Id,
    options: &Options,
    batches: Vec<Batch>,
    taken: &mut HashSet<String>,
) -> Result<Intake> {
    let mut items = Vec::new();
    let mut notes = Vec::new();
    for (index, batch) in batches.into_iter().enumerate() {
        notes.extend(batch.notes);
        let mut resolver = Resolver::new(repo, tree);
        notes.extend(resolver.find_root(options.root.as_deref(), &batch.findings)?);
        for finding in batch.findings {
            items.push(item(&mut resolver, Input { index, written: batch.written, set: 0 }, finding)?);
        }
    }
    put_in_order(&mut items, options.grouping);
    make_ids_unique(&mut items, taken);
    let fingerprints: BTreeSet<&str> = items.iter().map(|item| item.fingerprint.as_str()).collect();
    let set = u64::from_str_radix(&digest(fingerprints)[..16], 16)?;
    for item in &mut items {
        item.input.set = set;
    }
    Ok(Intake { items, notes })
}

/// Also drops repeats. The result does not depend on the order of the input.
fn put_in_order(items: &mut Vec<Item>, grouping: Grouping) {
    let place = |item: &Item| {
        let Finding { brief, rule, file, line, .. } = &item.finding;
        let rule = if grouping == Grouping::Rule { rule.clone() } else { None };
        (brief.order, rule, file.clone(), line.map(|line| line.first), offset(&item.finding), item.finding_id.clone())
    };
    items.sort_by_cached_key(place);
    let is_tie = |a: &Item, b: &Item| a.finding_id == b.finding_id && place(a) == place(b);
    for tied in items.chunk_by_mut(is_tie).filter(|tied| tied.len() > 1) {
        tied.sort_by_cached_key(|item| (item.finding.severity, format!("{:?}", item.finding)));
    }
    items.dedup_by(|a, b| a.finding == b.finding);
}

/// Two reviewers may both have an F1. The second becomes F1-2.
fn make_ids_unique(items: &mut [Item], taken: &mut HashSet<String>) {
    let mut last_suffix = HashMap::<String, usize>::new();
    for item in items {
        let given = item.finding_id.clone();
        while !taken.insert(item.finding_id.clone()) {
            let suffix = last_suffix.entry(given.clone()).or_insert(1);
            *suffix += 1;
            item.finding_id = format!("{given}-{suffix}");
        }
    }
}

/// Stands in for the line of a linter's finding, where that is known only once its file is read.
fn offset(finding: &Finding) -> Option<usize> {
    if finding.line.is_some() {
        return None;
    }
    let of_edit = finding.fix.edits().iter().find_map(|edit| match edit.op {
        Op::Range(Range { start: Position::Offset(offset), .. }) => Some(offset),
        _ => None,
    });
    finding.offset.or(of_edit)
}

fn item(resolver: &mut Resolver<'_>, input: Input, mut finding: Finding) -> Result<Item> {
    let from_here = finding.from_linter;
    let creates = finding.fix.edits().iter().any(|edit| matches!(edit.op, Op::Create { .. } | Op::Rename { .. }));
    let may_be_partial = finding.is_informal && !creates;
    let mut targets = Vec::new();
    let mut normalise = |file: &mut String, follow: bool| -> Result<()> {
        let target = resolver.resolve(file, Reading { from_here, follow, may_be_partial })?;
        if let Ok(path) = &target {
            *file = path.to_string();
        }
        if !targets.iter().any(|(name, _)| name == file) {
            targets.push((file.clone(), target));
        }
        Ok(())
    };
    if let Fix::Edits(edits) | Fix::Unsafe(edits) = &mut finding.fix {
        for edit in edits {
            normalise(&mut edit.file, !edit.op.is_on_whole_file())?;
            if let Op::Rename { to } = &mut edit.op {
                normalise(to, false)?;
            }
        }
    }
    if let Some(file) = &mut finding.file {
        normalise(file, true)?;
    }
    // With no edit, the hint is what tells two findings on one line apart.
    let hint = if finding.fix == Fix::Prose { finding.hint.as_ref() } else { None };
    let Finding { file, line, rule, summary, fix, .. } = &finding;
    let fingerprint = digest([serde_json::to_vec(&(file, line, rule, summary, fix, hint))?]);
    let given = finding.id.as_deref().map(one_line).filter(|id| !id.is_empty());
    let finding_id = given.unwrap_or_else(|| format!("f{}", &fingerprint[..11]));
    Ok(Item { finding, finding_id, fingerprint, input, targets, ..Item::default() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::LineSpan;

    fn item(id: &str, file: &str, line: usize) -> Item {
        let finding = Finding { file: Some(file.into()), line: Some(LineSpan::one(line)), ..Finding::default() };
        Item::new(id.into(), finding)
    }

    fn ids(items: &[Item]) -> Vec<&str> {
        items.iter().map(|item| item.finding_id.as_str()).collect()
    }

    #[test]
    fn orders_by_path_then_line_and_drops_repeats() {
        let mut items = vec![item("c", "b.py", 1), item("b", "a.py", 10), item("a", "a.py", 9), item("b", "a.py", 10)];
        put_in_order(&mut items, Grouping::Finding);
        assert_eq!(ids(&items), ["a", "b", "c"]);
    }

    #[test]
    fn an_id_that_is_taken_gets_the_next_free_suffix() {
        let mut items = vec![item("F1", "a.py", 1), item("F1", "a.py", 2), item("F2", "a.py", 3)];
        make_ids_unique(&mut items, &mut HashSet::from(["F1".to_owned(), "F1-2".to_owned()]));
        assert_eq!(ids(&items), ["F1-3", "F1-4", "F2"]);
    }
}
