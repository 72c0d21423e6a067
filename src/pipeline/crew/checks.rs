//! What a change must pass before it leaves its worker: the rules, syntax, the scoped tests and its reviews.

use anyhow::Result;

use super::harvest::Written;
use super::worker::{Ask, Tried, Try, Worker};
use crate::edit::Change;
use crate::fixer::reply::read_review;
use crate::fixer::rules::{self, Changed};
use crate::fixer::{Role, prompt};
use crate::model::{ModelTier, Review, Severity, Tier, Verdict};
use crate::os::Cmd;
use crate::pipeline::reread::whole_file_fault;
use crate::pipeline::triage;
use crate::repo::Id;
use crate::verify::log;
use crate::verify::syntax::SyntaxResult;

impl Worker<'_> {
    /// Returns the change with the tree that it gives.
    pub(super) fn vet_made(
        &mut self,
        this: &mut Try<'_>,
        change: Change,
        written: &Written,
        report: &str,
    ) -> Tried<(Change, Id)> {
        let after = match self.tree_after(this, &change) {
            Ok(tree) if tree != this.before => tree,
            Ok(_) => return Ok(Err(Verdict::verify_fail("no change: nothing that git stores differs"))),
            Err(error) => return Ok(Err(Verdict::verify_fail(format!("{error:#}")))),
        };
        if let Some(verdict) = self.read_back(this, written, after)? {
            return Ok(Err(verdict));
        }
        if this.item.finding.severity == Severity::Nit && !triage::is_one_line(&change, &self.sources) {
            return Ok(Err(triage::long_nit()));
        }
        if let Some(verdict) = self.scoped_test(written, after)? {
            return Ok(Err(verdict));
        }
        Ok(self.review(this, after, report)?.map_or(Ok((change, after)), Err))
    }

    /// The finding's own edit meets the tiers in the stack, like any other.
    pub(super) fn vet_exact(&mut self, this: &mut Try<'_>, change: Change) -> Tried<(Change, Id)> {
        (this.job.work.subject, this.job.work.diagnosis) = (None, None);
        let after = self.tree_after(this, &change)?;
        let refusal = self.review(this, after, "The instruction's own edit was applied as written.")?;
        Ok(refusal.map_or(Ok((change, after)), Err))
    }

    fn tree_after(&self, this: &Try<'_>, change: &Change) -> Result<Id> {
        let mut composition = this.earlier.clone();
        composition.add(usize::MAX, change);
        self.sources.tree_with(self.repo, &composition)
    }

    /// Tiers 1 and 2, and the rules for a fixer.
    fn read_back(&mut self, this: &Try<'_>, written: &Written, tree: Id) -> Result<Option<Verdict>> {
        let befores: Vec<_> = written.keys().map(|path| self.sources.render(this.earlier, path)).collect();
        let changes: Vec<Changed<'_>> = (written.iter().zip(&befores))
            .map(|((path, after), before)| Changed {
                path,
                before: before.as_ref().map(|file| file.content.as_slice()),
                after: after.as_ref().map(|(content, _)| content.as_slice()),
            })
            .collect();
        let reread =
            changes.iter().find_map(|file| whole_file_fault(file.path, file.before.unwrap_or_default(), file.after?));
        if let Some(fault) =
            reread.or_else(|| rules::fault(&this.item.finding, &changes, self.crew.test_command.as_deref()))
        {
            return Ok(Some(Verdict::verify_fail(fault)));
        }
        for Changed { path, before, after } in changes {
            let (Some(after), Some(entry)) = (after, self.repo.objects().entry(tree, path)?) else { continue };
            let before = || Ok(before.map(|content| (path.clone(), content.to_vec())));
            if let SyntaxResult::Fail(evidence) = self.syntax.judge(path, entry.id, after, before)? {
                return Ok(Some(Verdict::syntax_fail(evidence)));
            }
        }
        Ok(None)
    }

    fn scoped_test(&mut self, written: &Written, tree: Id) -> Result<Option<Verdict>> {
        let Some(command) = self.crew.settings.scoped_test.as_ref().filter(|_| !self.crew.policy.tests.skip) else {
            return Ok(None);
        };
        self.tester.must_prepare(tree)?;
        let files = written.iter().filter(|(_, file)| file.is_some()).map(|(path, _)| match path.as_bytes() {
            [b'-', ..] => std::path::Path::new(".").join(path.as_path()),
            _ => path.as_path().to_owned(),
        });
        let script = ["\"{files}\"", "'{files}'", "{files}"]
            .iter()
            .fold(command.clone(), |text, slot| text.replace(slot, "\"$@\""));
        let (path, file) = self.tester.new_log()?;
        if self.tester.in_fork(Cmd::shell(&script).args(files), &file)?.success() {
            return Ok(None);
        }
        let evidence = format!("fix.scopedTest failed\n{}", log::evidence(&log::read(&path)));
        Ok(Some(Verdict::tests_fail(Tier::Reread, evidence, path)))
    }

    /// Each reviewer gets a fresh checkout, so nothing that it edits is seen again.
    fn review(&mut self, this: &mut Try<'_>, tree: Id, report: &str) -> Result<Option<Verdict>> {
        this.job.work.reviews.clear();
        let Some(reviewer) = &self.crew.policy.fixing.reviewer else { return Ok(None) };
        let (item, usual) = (this.item, [Review::default()]);
        let reviews = match item.finding.brief.reviews.as_slice() {
            [] if this.job.tier().is_some() => &usual,
            given => given,
        };
        let diff = self.repo.trees().diff(this.before, tree)?;
        for review in reviews {
            self.tester.must_prepare(tree)?;
            let ask = Ask {
                role: Role::Reviewer,
                specialty: review.role.as_deref(),
                model: self.model(reviewer, ModelTier::Standard, review.model.as_deref()),
                prompt: prompt::for_reviewer(&item.id, &item.finding, review, report, &diff),
            };
            let answer = self.call(this, reviewer, &ask)?;
            if let Some(trouble) = answer.trouble {
                return Ok(Some(Verdict::verify_fail(trouble)));
            }
            let (judgement, work) = (read_review(&answer.text), &mut this.job.work);
            let news: Vec<String> =
                judgement.discovered.into_iter().filter(|line| !work.discovered.contains(line)).collect();
            work.discovered.extend(news);
            if !judgement.passed {
                return Ok(Some(Verdict::verify_fail(format!("refused by the reviewer: {}", judgement.reasons))));
            }
            work.reviews.push(judgement.reasons);
        }
        Ok(None)
    }
}
