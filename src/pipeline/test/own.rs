//! The findings' own checks. A `verify_cmd` may be red on the base, so a search starts from the fixes that own it.

use std::collections::BTreeMap;

use anyhow::Result;

use super::finder::{CulpritFinder, SearchScope};
use super::query::{Query, Regression};
use super::under_test::Group;
use crate::pipeline::item::ItemId;
use crate::verify::{Check, Job, Testbed, Trust};

/// When more fixes than this share a `verify_cmd`, it is first run without them: red there too, it guides no search.
const MOST_TO_TRY_BLINDLY: usize = 16;

impl<T: Testbed> CulpritFinder<'_, T> {
    /// Runs each distinct `verify_cmd` once, and adds the culprits of those that fail.
    pub fn run_own_checks(&mut self) -> Result<()> {
        let members = self.under_test.groups().concat();
        let mut owners_of = BTreeMap::<&str, Vec<ItemId>>::new();
        for &id in &members {
            if let Some(command) = &self.under_test.items[id].finding.verify_cmd {
                owners_of.entry(command).or_default().push(id);
            }
        }
        for (command, owners) in owners_of {
            // A check that has lost one of its fixes is run again on the next stack.
            let blamed = self.culprits.iter().flat_map(|culprit| &culprit.group);
            if blamed.chain(self.deferred.iter().map(|(id, _)| id)).any(|id| owners.contains(id)) {
                continue;
            }
            let check = Check::Own(command.to_owned());
            if let Some(whole) = self.judge.run_check(&check, self.under_test.stack.tree, "verify_cmd")? {
                self.searching(|finder| finder.blame_for_own(&check, &owners, whole))?;
            }
        }
        Ok(())
    }

    fn blame_for_own(&mut self, check: &Check, owners: &[ItemId], whole: Regression) -> Result<()> {
        let first = self.culprits.len();
        let query = Query::whole(check, self.under_test.tree(&[])?);
        let (own, others): (Vec<Group>, Vec<Group>) = self
            .under_test
            .groups_to_search()?
            .into_iter()
            .partition(|group| group.iter().any(|id| owners.contains(id)));
        let kept = own.concat();
        let on_their_own = if others.is_empty() { Some(whole.clone()) } else { self.own_failure(check, &kept)? };
        let heading = match on_their_own {
            None => {
                self.search(&SearchScope { kept: &kept, ..SearchScope::new(&query, &others) }, whole)?;
                breaks_check_of(&self.under_test.items[owners[0]].finding_id, check)
            }
            Some(failure) => {
                let is_hopeless =
                    own.len() == 1 || (own.len() > MOST_TO_TRY_BLINDLY && self.own_failure(check, &[])?.is_some());
                if is_hopeless {
                    self.blame([owners.to_vec()], &failure);
                } else {
                    self.search(&SearchScope::new(&query, &own), failure)?;
                }
                format!("verify_cmd failed: {}", check.command())
            }
        };
        // The search met no failure that came back, so the check gives two results on one tree.
        if self.culprits.len() == first {
            self.judge.note_flaky(check, &[]);
            let again = Job { trust: Trust::Nothing, ..query.job(self.under_test.stack.tree, "verify_cmd") };
            match self.judge.ask(&query, again)? {
                Some(failure) => self.blame([owners.to_vec()], &failure),
                None => self.defer_unexplained(owners, check),
            }
        }
        self.head(first, &heading);
        Ok(())
    }

    fn own_failure(&mut self, check: &Check, members: &[ItemId]) -> Result<Option<Regression>> {
        self.judge.run_check(check, self.under_test.tree(members)?, "verify_cmd")
    }
}

pub fn breaks_check_of(owner: &str, check: &Check) -> String {
    format!("breaks the verify_cmd of {owner}: {}", check.command())
}
