//! A round of repairs on a pull request: its conflicts, red checks and review comments become findings.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;

use super::bench::{Work, task};
use super::decide::{MOST_ROUNDS, Remarks, Trouble};
use super::pull::{Head, Look, Watch};
use super::{Driver, blocked};
use crate::forge::CheckState;
use crate::forge::text::for_commit;
use crate::model::text::{list, one_line, truncate};
use crate::model::{Finding, Fix, ModelTier, RepoPath, Severity};
use crate::pipeline::report::{Commit, Reply};
use crate::pipeline::{Item, Policy, RedBase};
use crate::repo::Id;
use crate::workflow::review::{self, Ask, Fixes, OnForge, Trust};

/// How much of the end of a check's log a fixer gets.
const LOG_LINES: usize = 300;
const MARKERS: [&str; 2] = ["<<<<<<< ", ">>>>>>> "];

/// Where the review of a pull request stands.
#[derive(Default)]
pub struct Talk {
    new: Vec<Finding>,
    /// By the id of a comment in the thread.
    owed: Vec<(String, Reply)>,
    /// The places of the comments that get no fix.
    pub unfixed: Vec<String>,
    objectors: Vec<String>,
}

impl Talk {
    pub fn remarks(&self) -> Remarks {
        Remarks { has_new: !self.new.is_empty(), owes_reply: !self.owed.is_empty(), objectors: self.objectors.clone() }
    }
}

impl Driver<'_> {
    fn on(&self, look: &Look) -> OnForge<'_> {
        OnForge { project: self.project.clone(), forge: Rc::clone(&self.forge), pull: look.pull.clone() }
    }

    /// Read from the forge and the branch alone, so that a second run neither fixes nor answers anything twice.
    pub fn talk(&self, look: &Look, watch: &Watch) -> Result<Talk> {
        let (repo, number, mut talk) = (self.context.repo, look.pull.number, Talk::default());
        let trust = || self.is_auto().then(|| Trust::new(&*self.forge, self.context.settings, &self.me));
        let mut asks = review::read_threads(repo, &self.on(look), look.head, trust())?;
        for objection in self.forge.objections(number)? {
            talk.objectors.push(objection.author.login.clone());
            let words = one_line(&objection.body);
            if !words.is_empty() && trust().map_or(Ok(None), |mut trust| trust.doubt(&objection.author))?.is_none() {
                let id = format!("pr{number}-r{}", objection.id);
                let finding = Finding {
                    hint: Some(objection.body),
                    reviewer: Some(for_commit(&objection.author.name)),
                    severity: Severity::Medium,
                    ..task(id, for_commit(&truncate(&words, 72)), &[ModelTier::Standard])
                };
                asks.push(Ask { finding, verdict: None });
            }
        }
        let (fixes, has_fixer) = (Fixes::read(repo, look.head)?, self.context.policy.fixing.fixer.is_some());
        for Ask { finding, verdict } in asks {
            let item = Item { id: finding.id.clone().unwrap_or_default(), finding, ..Item::default() };
            let is_fixable = matches!(item.finding.fix, Fix::Edits(_)) || (item.finding.fix == Fix::Prose && has_fixer);
            match fixes.of(repo, &item.id, |_| true)? {
                Some(commit) => {
                    let comment = item.finding.comment_id.clone().filter(|id| !watch.answered.contains(id));
                    talk.owed.extend(comment.map(|id| (id, Reply::new(&item, commit))));
                }
                None if verdict.is_none() && is_fixable && !watch.tried.contains(&item.id) => {
                    talk.new.push(item.finding)
                }
                None => talk.unfixed.push(item.location()),
            }
        }
        Ok(talk)
    }

    pub fn reply(&self, look: &Look, talk: &Talk, watch: &mut Watch) -> Result<()> {
        let on = self.on(look);
        watch.answered.extend(talk.owed.iter().map(|(comment, _)| comment.clone()));
        if self.forge.has_pending_review(look.pull.number, &self.me)? {
            self.say(format!("no replies on {}: they would become part of your pending review", on.name()));
            return Ok(());
        }
        let (threads, mut owed) = (self.forge.threads(look.pull.number)?, BTreeMap::<usize, Vec<Reply>>::new());
        for (id, reply) in &talk.owed {
            if let Some(index) = threads.iter().position(|thread| thread.comments.iter().any(|it| it.id == *id)) {
                owed.entry(index).or_default().push(reply.clone());
            }
        }
        for (index, replies) in owed {
            let lines: Vec<String> = replies.iter().map(|it| format!("{}: {}", it.finding, it.reply)).collect();
            self.permit(&format!("reply on {}", on.name()), &lines.join("\n"))?;
            review::post(&on, &self.me, &threads[index], &replies)?;
            self.told.replies.borrow_mut().extend(replies);
            self.wrote("reply", format!("{} {}", on.name(), lines.join(" ")))?;
        }
        Ok(())
    }

    /// One round. If nothing passes, nothing is pushed, and the next turn finds the same trouble.
    pub fn mend(&self, look: &Look, trouble: Trouble, head: &Head, talk: Talk, watch: &mut Watch) -> Result<()> {
        let (number, name) = (look.pull.number, self.project.pull_name(look.pull.number));
        let is_out_of_reach = || {
            let message = format!("{name} is not merged: {}, and no remote has its branch", trouble.describe());
            blocked(message, "add its fork with `git remote add`")
        };
        let remote = look.source.as_ref().ok_or_else(is_out_of_reach)?;
        if look.pull.fork.is_none() && look.pull.branch == self.default_branch {
            let message =
                format!("{name} is not merged: {}, and it comes from {}", trouble.describe(), self.default_branch);
            return Err(blocked(message, "a repair would be pushed straight there, so mend it by hand"));
        }
        if trouble != Trouble::Comments {
            self.need_fixer(&format!("repair {name}: {}", trouble.describe()))?;
        }
        watch.rounds += 1;
        self.say(format!("{name}, round {} of {MOST_ROUNDS}: {}", watch.rounds, trouble.describe()));
        let repair = |what: &str, summary: String, output: String| {
            let tier = if watch.rounds == MOST_ROUNDS { ModelTier::Strong } else { ModelTier::Standard };
            let mut finding = task(format!("pr{number}-{what}"), for_commit(&one_line(&summary)), &[tier]);
            let earlier = watch.setback.iter().map(|why| format!("\n\nThe last round was discarded:\n{why}"));
            finding.brief.context = Some(
                [format!("{name}: {}\n\n{}", look.pull.title, look.pull.body)].into_iter().chain(earlier).collect(),
            );
            finding.brief.test_output = Some(output);
            finding
        };
        let work = match trouble {
            Trouble::Conflicts => self.resolve_conflicts(
                look,
                repair("conflicts", "resolve the merge conflicts".to_owned(), String::new()),
            )?,
            Trouble::Checks => {
                let (names, output) = self.red_checks(look)?;
                self.work(
                    look.head,
                    look.base,
                    vec![repair("checks", format!("make {names} pass"), output)],
                    may_be_red,
                )?
            }
            Trouble::Tiers => {
                let output = head.tiers.clone().and_then(Result::err).unwrap_or_default();
                self.on_merged(look, repair("tiers", "make the tests pass".to_owned(), output))?
            }
            Trouble::Reproduction => {
                let (command, output) = head.reproduction.clone().and_then(Result::err).unwrap_or_default();
                let finding = repair("reproduction", "make the reproduction pass".to_owned(), output);
                self.on_merged(look, Finding { verify_cmd: Some(command), ..finding })?
            }
            Trouble::Comments => {
                watch.tried.extend(talk.new.iter().filter_map(|finding| finding.id.clone()));
                self.work(look.head, look.base, talk.new, |_| {})?
            }
        };
        watch.setback = work.tip.is_none().then_some(work.failure);
        match work.tip {
            Some(tip) if !self.push((remote, &look.pull.branch), Some(look.head), look.head, tip, work.commits)? => {
                self.say(format!("{} has moved meanwhile, so the repair is not pushed", look.pull.branch));
            }
            Some(_) => {}
            None => self.say(format!("{name}, round {}: no repair passed", watch.rounds)),
        }
        Ok(())
    }

    /// Their names, and all that shows why. They get one finding, as they often have one cause.
    fn red_checks(&self, look: &Look) -> Result<(String, String)> {
        let red: Vec<_> = look.checks.iter().filter(|check| check.state == CheckState::Failed).collect();
        let mut output = String::new();
        for check in &red {
            // A log may have expired, and the fixer can do without.
            let log = self.forge.log_of(check).unwrap_or_else(|error| format!("no log: {error}"));
            let log = anstream::adapter::strip_str(&log).to_string();
            let lines: Vec<String> = log.lines().rev().take(LOG_LINES).map(|line| truncate(line, 1000)).collect();
            let end = lines.into_iter().rev().collect::<Vec<_>>().join("\n");
            output += &format!("The check {} failed: {}\n{end}\n", check.name, check.summary);
        }
        let local = self.tiers(look.head, look.base, look.merged.tree)?;
        output.extend(local.map(|failure| format!("In a local checkout:\n{failure}")));
        Ok((list(red.iter().map(|check| &check.name)), output))
    }

    /// Repairs the tree that was judged, so the base is brought in first if it adds anything.
    fn on_merged(&self, look: &Look, finding: Finding) -> Result<Work> {
        if self.context.repo.objects().tree_of(look.head)? == look.merged.tree {
            return self.work(look.head, look.base, vec![finding], may_be_red);
        }
        let (start, merge) = self.commit_merge(look, look.merged.tree)?;
        let mut work = self.work(start, look.base, vec![finding], may_be_red)?;
        work.commits.insert(0, merge);
        Ok(work)
    }

    /// A merge commit on top of the head, so that the push needs no force.
    fn commit_merge(&self, look: &Look, tree: Id) -> Result<(Id, Commit)> {
        let subject = for_commit(&format!("Merge {} into {}", look.pull.base, look.pull.branch));
        let commit = self.context.repo.commits().commit_merge(tree, [look.head, look.base], &format!("{subject}\n"))?;
        Ok((commit, Commit { sha: commit.to_string(), msg: subject }))
    }

    fn resolve_conflicts(&self, look: &Look, mut finding: Finding) -> Result<Work> {
        let (repo, Look { pull, merged, .. }) = (self.context.repo, look);
        let is_marked = |tree: Id, path: &RepoPath| -> Result<bool> {
            let file = repo.objects().entry(tree, path)?.filter(|entry| entry.kind.is_file());
            let bytes = file.map(|file| repo.objects().read(file.id)).transpose()?.unwrap_or_default();
            Ok(bytes.split(|&byte| byte == b'\n').any(|line| MARKERS.iter().any(|it| line.starts_with(it.as_bytes()))))
        };
        for path in &merged.conflicts {
            if !is_marked(merged.tree, path)? {
                let message = format!("{path} conflicts with {} as a whole file", pull.base);
                return Err(blocked(
                    message,
                    format!("merge {} into {} by hand, then run the command again", pull.base, pull.branch),
                ));
            }
        }
        let files = merged.conflicts.iter().map(ToString::to_string).collect::<Vec<_>>();
        finding.hint = Some(format!(
            "{} was merged in. Keep what both sides meant, and leave no marker in: {}",
            pull.base,
            files.join(", ")
        ));
        let quoted = shlex::try_join(files.iter().map(String::as_str))?;
        finding.verify_cmd = Some(format!("! grep -qs -e '^{}' -e '^{}' -- {quoted}", MARKERS[0], MARKERS[1]));
        // The pipeline's own commit would have one parent, so only its tree is taken.
        let mut work =
            self.work(repo.commits().scratch_commit(merged.tree, look.head)?, look.base, vec![finding], |policy| {
                may_be_red(policy);
                (policy.dry_run, policy.tests.skip_cache) = (true, true);
            })?;
        let Some(tree) = work.tip.take().map(|tip| repo.objects().tree_of(tip)).transpose()? else { return Ok(work) };
        // Under --no-test the pipeline has not looked.
        for path in &merged.conflicts {
            if is_marked(tree, path)? {
                return Ok(Work { failure: format!("{path} still has conflict markers"), ..Work::default() });
            }
        }
        let (tip, merge) = self.commit_merge(look, tree)?;
        Ok(Work { tip: Some(tip), commits: vec![merge], ..work })
    }
}

/// The suite may be red before a repair, and must not be after it.
fn may_be_red(policy: &mut Policy) {
    if policy.tests.red_base == RedBase::Halts {
        policy.tests.red_base = RedBase::Expected;
    }
}
