//! Tells the findings that the fixes have caused, such as a line that is now too long, from those that were there.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;

use crate::edit::Text;
use crate::model::text::{count, list};
use crate::model::{Deferral, Finding};
use crate::pipeline::Run;
use crate::repo::{Id, Repo};

#[derive(Default)]
pub struct Introduced {
    first: Option<Reported>,
    latest: Option<Reported>,
}

/// What the linters reported in one pass.
struct Reported {
    tree: Id,
    /// By file and rule.
    spots: BTreeMap<(String, String), BTreeSet<Spot>>,
}

/// Tells the findings of one rule in one file apart. Some linters report a shared file more than once.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Spot {
    line: Option<usize>,
    offset: Option<usize>,
    why: Option<String>,
}

impl Introduced {
    pub fn start_pass(&mut self, tree: Id) {
        let earlier = self.latest.replace(Reported { tree, spots: BTreeMap::new() });
        if self.first.is_none() {
            self.first = earlier;
        }
    }

    pub fn add<'f>(&mut self, findings: impl Iterator<Item = &'f Finding>) {
        let Some(Reported { spots, .. }) = &mut self.latest else { return };
        for Finding { file, rule, line, offset, why, .. } in findings {
            if let (Some(file), Some(rule)) = (file, rule) {
                let spot = Spot { line: line.map(|lines| lines.first), offset: *offset, why: why.clone() };
                spots.entry((file.clone(), rule.clone())).or_default().insert(spot);
            }
        }
    }

    /// Marks the new findings among those that the run leaves, and says whether there are any.
    pub fn name_in(&self, run: &mut Run<'_>) -> Result<bool> {
        let new = self.new_findings(run.context().repo)?;
        let mut reasons = Vec::new();
        for item in run.items() {
            if let Finding { file: Some(file), rule: Some(rule), line: Some(line), .. } = &item.finding
                && let Some(reason) = item.deferral()
                && new.contains(&(file, line.first, rule))
            {
                reasons.push((item.id, Deferral::Introduced(Box::new(reason.clone()))));
            }
        }
        for (id, reason) in reasons {
            run.defer(id, reason);
        }
        if !new.is_empty() {
            let places = new.iter().map(|(file, line, rule)| format!("{file}:{line} ({rule})"));
            run.note(format!("the fixes leave {}: {}", count(new.len(), "new finding"), list(places)));
        }
        Ok(!new.is_empty())
    }

    /// The file, the line and the rule of each. A rule has new findings in a file if it has more than at first.
    fn new_findings(&self, repo: &Repo) -> Result<BTreeSet<(&str, usize, &str)>> {
        let mut new = BTreeSet::new();
        let (Some(first), Some(latest)) = (&self.first, &self.latest) else { return Ok(new) };
        for (key @ (file, rule), now) in &latest.spots {
            let then = first.spots.get(key);
            let more = now.len().saturating_sub(then.map_or(0, BTreeSet::len));
            if more == 0 {
                continue;
            }
            // A file that was renamed has no earlier findings to compare with.
            let (Some(old), Some(current)) =
                (repo.objects().file(first.tree, file)?, repo.objects().file(latest.tree, file)?)
            else {
                continue;
            };
            let (old, current) = (Text::new(old), Text::new(current));
            let known: HashSet<&[u8]> = then.into_iter().flatten().map(|spot| code(&old, spot.line_in(&old))).collect();
            let mut lines: Vec<usize> = now.iter().map(|spot| spot.line_in(&current)).collect();
            // The new ones are those on code that had none.
            lines.sort_by_key(|&line| known.contains(code(&current, line)));
            new.extend(lines.into_iter().take(more).map(|line| (file.as_str(), line, rule.as_str())));
        }
        Ok(new)
    }
}

impl Spot {
    fn line_in(&self, text: &Text) -> usize {
        self.line.unwrap_or_else(|| text.line_at(self.offset.unwrap_or(0).min(text.bytes().len())))
    }
}

fn code(text: &Text, line: usize) -> &[u8] {
    text.bytes()[text.line_start(line)..text.line_start(line.saturating_add(1))].trim_ascii()
}
