//! Has the fixer, as reproducer, write a test that fails because of the reported bug.

use anyhow::Result;

use super::inquiry::{Attempt, Inquiry};
use super::job::Job;
use crate::fixer::reply::{ReproducerReply, read_reproducer};
use crate::fixer::rules::{self, Changed, is_test_file};
use crate::model::halt::NoProof;
use crate::model::text::{digest, one_line};
use crate::model::{Brief, Finding, ModelTier};
use crate::pipeline::Draft;
use crate::repo::{Id, Repo};
use crate::verify::log;
use crate::workflow::drive::read::failure;
use crate::workflow::drive::shared::{Origin, Ran, Reproduction, Services, TestFile, source_of_secret};

const ROUNDS: [ModelTier; 2] = [ModelTier::Standard, ModelTier::Strong];

pub enum Written {
    /// The test, and the run in which it failed.
    Fails(Reproduction, Ran),
    /// The fixer says what is missing, or its earlier test passes now.
    Declined,
    /// No round gave a test that shows the bug.
    Nothing,
}

/// `place` names `commit`. What does not work is added to `inquiry`.
pub fn write(services: Services<'_>, job: &Job, commit: Id, place: &str, inquiry: &mut Inquiry) -> Result<Written> {
    let Services { repo, consent, narrator, forks, ledger, .. } = services;
    let Some(text) = job.discussion(services)?.for_reproducer(services)? else { return Ok(Written::Nothing) };
    let origin = Origin { issue: job.issue.number, text: digest([&text]) };
    let mut earlier: Vec<String> =
        inquiry.attempts.iter().map(|own| format!("{}\nThis {}.", own.command, own.result.on(place))).collect();
    let mut note = |command: &str, result: NoProof| {
        narrator.say(format!("the fixer's test {}", result.on(place)));
        inquiry.attempts.push(Attempt { command: command.to_owned(), is_by_fixer: true, place: place.into(), result });
    };

    if let Some(kept) = ledger.record(&job.name).proof
        && kept.origin.as_ref() == Some(&origin)
        && kept.is_whole(repo)
        && kept.fits(repo, repo.objects().tree_of(commit)?)?
    {
        let ran = forks.reproduce(&kept, commit)?;
        if ran.passed {
            note(&kept.command, NoProof::Passes);
            return Ok(Written::Declined);
        }
        if failure::could_not_run(&ran.output, &text).is_none() {
            return Ok(Written::Fails(kept, ran));
        }
    }

    let finding = task(job, text.clone());
    for (round, tier) in (1..).zip(ROUNDS) {
        let draft = forks.reproducer(commit, &finding).call(round, tier, &earlier)?;
        let reply = read_reproducer(&draft.answer.text);
        let fault = fault(services, &draft, &reply)?;
        if fault.is_none() && !reply.notes.is_empty() {
            inquiry.notes = Some((reply.notes.clone(), origin.text.clone()));
        }
        if let Some(fault) = fault {
            narrator.say(format!("no test from the fixer: {}", fault.lines().next().unwrap_or_default()));
            earlier.push(fault);
            continue;
        }
        let Some(check) = &reply.check else { return Ok(Written::Declined) };

        let diff = repo.trees().diff(draft.before, draft.after)?;
        consent.require(&format!("run the fixer's test for {}", job.name), &format!("Check: {check}\n\n{diff}"))?;
        let files = TestFile::between(repo, draft.before, draft.after)?;
        let reproduction = Reproduction { files, origin: Some(origin.clone()), ..Reproduction::of_command(check) };
        let ran = forks.reproduce(&reproduction, commit)?;
        let Some(result) = judge(&ran, &text, reply.symptom.as_deref()) else {
            narrator.say(format!("reproduction: {}", one_line(check)));
            return Ok(Written::Fails(reproduction, ran));
        };
        note(check, result);
        earlier.push(format!("Check: {check}\n{diff}\nThis {}:\n{}", result.on(place), log::tail(&ran.output)));
    }
    Ok(Written::Nothing)
}

/// The finding has no summary from the issue, whose title may be a stranger's.
pub fn task(job: &Job, text: String) -> Finding {
    Finding {
        id: Some(format!("issue-{}-reproduction", job.issue.number)),
        summary: format!("reproduce {}", job.name),
        brief: Brief { context: Some(text), ..Brief::default() },
        ..Finding::default()
    }
}

/// The rule that the fixer has broken, in words for its next round.
fn fault(services: Services<'_>, draft: &Draft, reply: &ReproducerReply) -> Result<Option<String>> {
    let Services { repo, settings, .. } = services;
    if let Some(trouble) = &draft.answer.trouble {
        return Ok(Some(trouble.clone()));
    }
    let Some(check) = &reply.check else {
        let says_what_is_missing = draft.before == draft.after && !reply.notes.is_empty();
        return Ok((!says_what_is_missing).then(|| "the reply has no `Check:` line".to_owned()));
    };
    if let Some(fault) = change_beyond_tests(repo, draft, check)? {
        return Ok(Some(fault));
    }
    let published = format!("{check}\n{}", repo.trees().diff(draft.before, draft.after)?);
    Ok(source_of_secret(repo, settings, &published)?.map(|source| format!("the test holds a value from {source}")))
}

/// A reproducer may add tests, their data and a script that its check names, and add to tests. It may not touch other files, or weaken a test.
fn change_beyond_tests(repo: &Repo, draft: &Draft, check: &str) -> Result<Option<String>> {
    for path in repo.trees().changed_paths(draft.before, draft.after)? {
        let name = path.to_string();
        let (before, after) = (repo.objects().file(draft.before, &name)?, repo.objects().file(draft.after, &name)?);
        let may_be_new = name.split('/').any(|part| part == "testdata") || check.contains(path.name());
        let is_hidden = name.starts_with('.');
        if after.is_none() || is_hidden || !(is_test_file(&path) || (before.is_none() && may_be_new)) {
            return Ok(Some(format!("it changed {path}, and may only write a test")));
        }
        let change = Changed { path: &path, before: before.as_deref(), after: after.as_deref() };
        if let Some(fault) = rules::fault(&Finding::default(), &[change], None) {
            return Ok(Some(fault));
        }
    }
    Ok(None)
}

/// Why this run of the fixer's test does not show the bug, or `None` if it does.
fn judge(ran: &Ran, text: &str, symptom: Option<&str>) -> Option<NoProof> {
    if ran.passed {
        return Some(NoProof::Passes);
    }
    // The report may only say that it crashes, and then the fixer names the error.
    let reported = format!("{text}\nThe symptom is {}", symptom.unwrap_or_default());
    let is_other = failure::raises_another(&ran.output, &reported);
    failure::could_not_run(&ran.output, &reported).or(is_other.then_some(NoProof::OtherFailure))
}
