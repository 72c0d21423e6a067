//! Notices fixes that undo each other, and stops them.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;

use crate::model::deferral::LintDeferral;
use crate::model::text::list;
use crate::model::{Deferral, Finding, Fix, RepoPath};
use crate::pipeline::{Item, Session};
use crate::repo::{Id, TreeEntry};

const UNDONE: Deferral = Deferral::Lint(LintDeferral::Undone);

#[derive(Default)]
pub struct Oscillations {
    /// What each file has been, with the first item of the pass that changed it from that.
    states: HashMap<RepoPath, Vec<(Option<TreeEntry>, usize)>>,
    /// By file and rule.
    stopped: HashSet<(Option<String>, Option<String>)>,
}

impl Oscillations {
    /// Looks at the pass that started from `before` with item `first`.
    pub fn watch(&mut self, session: &mut Session<'_, '_>, first: usize, before: Id) -> Result<()> {
        let repo = session.run.context().repo;
        let after = session.run.tree()?;
        let mut files = Vec::new();
        let mut rules = BTreeSet::new();
        for path in repo.trees().changed_paths(before, after)? {
            let states = self.states.entry(path.clone()).or_default();
            states.push((repo.objects().entry(before, &path)?, first));
            let now = repo.objects().entry(after, &path)?;
            // A file that is back at an earlier state has gone round in a circle since then.
            let Some(at) = states.iter().position(|(state, _)| *state == now) else { continue };
            let start = states[at].1;
            states.truncate(at);
            let changes_it = |item: &&Item| item.change().is_some_and(|change| change.paths().contains(&&path));
            for Item { finding, .. } in session.run.items()[start..].iter().filter(changes_it) {
                self.stopped.insert((finding.file.clone(), finding.rule.clone()));
                rules.insert(finding.rule.as_ref().unwrap_or(&finding.summary).clone());
            }
            session.take_back(start, &path, &UNDONE)?;
            files.push(path);
        }
        if !files.is_empty() {
            let (rules, files) = (list(rules), list(files));
            session.run.note(format!("stopped an oscillation: fixes of {rules} undo each other in {files}"));
        }
        Ok(())
    }

    pub fn withhold(&self, findings: &mut [Finding]) {
        for finding in findings {
            if self.stopped.contains(&(finding.file.clone(), finding.rule.clone())) {
                finding.fix = Fix::Withheld(UNDONE);
            }
        }
    }
}
