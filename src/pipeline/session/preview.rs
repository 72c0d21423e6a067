//! What the user is shown with the question whether to land.

use std::collections::HashSet;

use anyhow::Result;

use super::begin::Session;
use crate::model::text::{count, list};
use crate::model::{Status, Support, Tier};
use crate::pipeline::agents;
use crate::pipeline::item::{Item, ItemId};
use crate::pipeline::ui::{Droppable, Preview};
use crate::repo::Id;

impl Session<'_, '_> {
    pub(super) fn preview<'s>(&'s self, branch: Option<&'s str>, commits: &[Id], tree: Id) -> Result<Preview<'s>> {
        let repo = self.context.repo;
        Ok(Preview {
            placement: self.run.result.placement,
            branch,
            fixes: self.planned_items().count(),
            commits: commits.iter().zip(&self.plan).map(|(id, planned)| (id.to_string(), planned.subject())).collect(),
            diff: repo.trees().diff(self.start, tree)?,
            summary: self.summary(),
            droppable: self.droppable(),
            pager: repo.git_config().pager()?,
        })
    }

    fn summary(&self) -> Vec<String> {
        let items = self.run.items();
        let places = |is_meant: &dyn Fn(&Item) -> bool| -> Vec<String> {
            items.iter().filter(|item| is_meant(item)).map(Item::location).collect()
        };
        let tests = self.judge.summary();
        let mut lines = [vec![tests.describe()], tests.describe_suites(), tests.warnings()].concat();
        lines.extend(Support::headline(items.iter().filter_map(|item| item.verdict()?.support())));
        let is_untested = |item: &Item| {
            item.verdict()
                .is_some_and(|verdict| verdict.status() == Status::Verified && verdict.tier() != Some(Tier::Tests))
        };
        let is_in_doubt = |item: &Item| item.verdict().and_then(|it| it.support()?.evidence.doubt()).is_some();
        let untested = places(&|item| is_untested(item) && !is_in_doubt(item));
        if !untested.is_empty() {
            lines.push(format!("no test ran {}: {}", count(untested.len(), "fix"), list(untested)));
        }
        let doubtful = places(&|item| is_untested(item) && is_in_doubt(item));
        if !doubtful.is_empty() {
            lines.push(format!("no evidence that a test ran {}: {}", count(doubtful.len(), "fix"), list(doubtful)));
        }
        let failed = places(&Item::has_failed);
        if !failed.is_empty() {
            lines.push(format!("dropped {}: {}", count(failed.len(), "failed fix"), list(failed)));
        }
        let is_open = |item: &Item| item.deferral().is_some_and(|reason| !reason.is_settled());
        let required = places(&|item| item.is_open_and_required() && !item.has_failed() && item.verdict().is_some());
        if !required.is_empty() {
            lines.push(format!("required and still open: {}", list(required)));
        }
        let others = places(&|item| is_open(item) && !item.is_open_and_required());
        if !others.is_empty() {
            lines.push(format!("{} still open: {}", count(others.len(), "finding"), list(others)));
        }
        lines.extend(self.run.warnings.iter().cloned().chain(agents::deletions(items)));
        lines
    }

    /// None, if a commit was made elsewhere and so cannot be built again.
    fn droppable(&self) -> Vec<Droppable> {
        let known: HashSet<ItemId> = self.rounds.iter().flat_map(|round| &round.changes).map(|(id, _)| *id).collect();
        let fixes =
            self.plan.iter().zip(1..).flat_map(|(planned, commit)| planned.items.iter().map(move |&id| (id, commit)));
        let droppable = |(id, commit)| {
            let item: &Item = &self.run.items()[id];
            let names = [item.finding.rule.clone(), item.finding.file.clone()].into_iter().flatten();
            let names = names.chain([item.finding_id.clone(), item.location()]).collect();
            known.contains(&id).then_some(Droppable { id, commit, names })
        };
        fixes.map(droppable).collect::<Option<_>>().unwrap_or_default()
    }
}
