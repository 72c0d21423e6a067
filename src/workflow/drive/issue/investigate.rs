//! The report that is posted on an issue that cannot be fixed yet. No command's output goes into it.

use anyhow::Result;

use super::inquiry::{Attempt, Inquiry};
use super::job::{Job, State};
use super::reproduce::{Unfixed, judge_stated};
use super::wording::{bullets, lack};
use crate::fixer::reply::Notes;
use crate::forge::text::{code_block, inert, unlinked};
use crate::model::text::truncate;
use crate::workflow::drive::ending::{Blocked, Ending};
use crate::workflow::drive::read::intake::Gap;
use crate::workflow::drive::shared::{Reproduction, Services, source_of_secret};

const MOST_LINES: usize = 30;
const LINE_WIDTH: usize = 600;

/// Comments on the issue, once for each set of gaps, or for each text that the fixer has read.
pub fn investigate(services: Services<'_>, job: &Job, mut inquiry: Inquiry) -> Result<State> {
    let Services { repo, settings, narrator, writer, .. } = services;
    if let Some((notes, _)) = &inquiry.notes
        && let Some(source) = source_of_secret(repo, settings, &notes.parts().join("\n"))?
    {
        narrator.say(format!("the fixer's investigation is withheld: it holds a secret-like value from {source}"));
        inquiry.notes = None;
    }
    let (status, command) = match inquiry.attempts.iter().find(|it| !it.is_by_fixer).or(inquiry.attempts.last()) {
        Some(attempt) => (status_of(attempt), Some(attempt.command.clone())),
        None if inquiry.notes.is_some() => ("There is none to run.".to_owned(), None),
        None => run_own_command(services, job)?,
    };
    let url = writer.comment_once(&job.issue, &key(&inquiry), &report(&inquiry, &status, command.as_deref()))?;
    Ok(State::Ended(Ending::Investigated { url }))
}

fn status_of(attempt: &Attempt) -> String {
    let subject = if attempt.is_by_fixer { "A test that the fixer wrote" } else { "It" };
    format!("{subject} {}.", attempt.result.on(&attempt.place))
}

/// For an issue that lacks something else: how its command fares on the default branch, and that command.
fn run_own_command(services: Services<'_>, job: &Job) -> Result<(String, Option<String>)> {
    let discussion = job.discussion(services)?;
    let Some((stated, post)) = discussion.commands().into_iter().next() else {
        return Ok(("There is none to run.".to_owned(), None));
    };
    let status = match services.consent.admit_command(&stated.command, &job.issue, &post.author) {
        Err(error) if error.is::<Blocked>() => "Not run: its author is not known to have write access.".to_owned(),
        Err(error) => return Err(error),
        Ok(()) => {
            let Unfixed { commit, place, .. } = Unfixed::fetch(services, None)?;
            let ran = services.forks.reproduce(&Reproduction::of_command(&stated.command), commit)?;
            match judge_stated(&stated, &ran, &discussion.whole_text()) {
                Some(result) => format!("It {}.", result.on(&place)),
                None => format!("It fails on {place}."),
            }
        }
    };
    Ok((status, Some(stated.command)))
}

/// Posted comments hold the key, so that of a set of gaps must not change.
fn key(inquiry: &Inquiry) -> String {
    match &inquiry.notes {
        Some((_, text)) => format!("investigation of {text}"),
        None => inquiry.gaps.iter().fold("investigation".to_owned(), |key, &gap| format!("{key} {}", lack(gap))),
    }
}

fn report(inquiry: &Inquiry, status: &str, command: Option<&str>) -> String {
    let evidence = inquiry.gaps.iter().map(|&gap| match gap {
        Gap::Scope(words) => format!("The issue lacks {}: it says \"{words}\".", lack(gap)),
        _ => format!("The issue lacks {}.", lack(gap)),
    });
    let nothing = Notes::default();
    let notes = inquiry.notes.as_ref().map_or(&nothing, |(notes, _)| notes);
    let no_plan = "None yet. Once the issue answers the questions below, `git fix drive` can see the reproduction \
                   fail, fix the cause, and prove the fix on the default branch.";
    let usual_questions = || bullets(inquiry.gaps.iter().map(|&gap| question(gap).to_owned()));
    let sections = [
        ("Evidence", Some(bullets(evidence))),
        ("What was tried", as_list(&notes.tried)),
        ("Reproduction status", Some(inert(status))),
        ("Likely cause", as_list(&notes.cause)),
        ("Planned fix", as_list(&notes.plan).or(Some(no_plan.to_owned()))),
        ("Validation command", Some(command.map_or("None yet.".to_owned(), |command| code_block("sh", command)))),
        ("Open questions", Some(as_list(&notes.questions).unwrap_or_else(usual_questions))),
    ];
    let mut text = "> This comment is the result of `git fix drive`. No pull request follows.".to_owned();
    if inquiry.notes.is_some() {
        text += "\n> An agent did the investigation, and nobody has checked it.";
    }
    for (heading, body) in sections {
        if let Some(body) = body {
            text += &format!("\n\n## {heading}\n\n{body}");
        }
    }
    text
}

fn question(gap: Gap) -> &'static str {
    match gap {
        Gap::Reproduction => "Which command fails while the bug exists? Put it in an `sh` block under `## Reproduce`.",
        Gap::Symptom => "What happens now? Say so under `## Symptom`.",
        Gap::Expectation => "What should happen? Say so under `## Expected`.",
        Gap::Scope(_) => "Where does the work end? Say so under `## Scope`, or split the issue.",
        Gap::Passes => "Is the bug gone, or does the command exit with 0 in spite of it?",
        Gap::Runs => "Which command shows the bug when it is run from the root of a fresh checkout?",
    }
}

/// An agent's lines as bullets that mention nobody and act on nothing.
fn as_list(text: &str) -> Option<String> {
    let lines = text.lines().map(|line| line.trim().trim_start_matches("- ").trim_start_matches("* "));
    let lines = lines.filter(|line| !line.is_empty()).take(MOST_LINES);
    Some(bullets(lines.map(|line| unlinked(&truncate(line, LINE_WIDTH))))).filter(|list| !list.is_empty())
}
