//! `git fix run-hook`, which the scripts in `hooks/` and hook managers call.

use std::io::{IsTerminal, Read};

use anyhow::Context as _;
use clap::ValueEnum;

use super::exit::{Exit, Failure};
use super::screen::Screen;
use super::{CommandResult, accept_settings, find_repo, lint_hook, print, render};
use crate::audit;
use crate::config::Settings;
use crate::fixer::rules::is_empty_subject;
use crate::model::halt::SetupHalt;
use crate::model::text::list;
use crate::model::{Halt, TestsStatus};
use crate::pipeline::{Context, Options, RedBase, TestOptions};
use crate::repo::Repo;
use crate::workflow::push::{self, Pushed};
use crate::workflow::verify::{Caller, Subject, verify};

#[derive(Clone, Copy, ValueEnum)]
enum Hook {
    PrePush,
    PreCommit,
    CommitMsg,
    Lint,
}

/// Do the work of a git hook
#[derive(clap::Args)]
pub struct Args {
    hook: Hook,

    /// The arguments that git gave the hook
    #[arg(allow_hyphen_values = true)]
    arguments: Vec<String>,
}

pub fn run(args: Args) -> CommandResult {
    let first = args.arguments.first().map(String::as_str);
    let (verb, outcome) = match args.hook {
        Hook::PrePush => ("push", pre_push(first)),
        Hook::PreCommit => ("commit", pre_commit()),
        Hook::Lint => ("commit", lint_hook::run()),
        Hook::CommitMsg => ("commit", commit_msg(first)),
    };
    if outcome.unwrap_or_else(Failure::report) == Exit::Done {
        return Ok(Exit::Done);
    }
    print::err(&print::halt(&Halt::from(SetupHalt::HookBlocked { verb }).wording()));
    Ok(Exit::NeedsAttention)
}

fn pre_push(remote: Option<&str>) -> CommandResult {
    let repo = find_repo()?;
    let all = pushed(&repo, remote)?;
    for branch in all.iter().filter_map(|pushed| pushed.branch.as_deref()) {
        if let open @ [_, ..] = audit::left_open(&repo, branch).as_slice() {
            print::warning(&format!("the last git fix run on {branch} left required findings open: {}", list(open)));
        }
    }
    let mut subjects: Vec<Subject> = all.into_iter().map(|pushed| pushed.subject).collect();
    subjects.retain(|subject| subject.before != subject.after);
    check(&repo, TestOptions { red_base: RedBase::Compare, ..TestOptions::default() }, &subjects)
}

/// The pre-commit tool keeps git's input to itself, and passes on its first line in variables.
fn pushed(repo: &Repo, remote: Option<&str>) -> anyhow::Result<Vec<Pushed>> {
    let variable = |name: &str| std::env::var(format!("PRE_COMMIT_{name}")).ok().filter(|value| !value.is_empty());
    let source = variable("LOCAL_BRANCH");
    if let Some(ours) = variable("TO_REF").or(source.clone()).filter(|_| remote.is_none()) {
        let (remote, source) = (variable("REMOTE_NAME"), source.unwrap_or_else(|| ours.clone()));
        let name = source.trim_start_matches("refs/heads/");
        return Ok(push::tip(repo, remote.as_deref(), &source, &ours, variable("FROM_REF").as_deref(), name)?
            .into_iter()
            .collect());
    }
    let mut input = Vec::new();
    if !std::io::stdin().is_terminal() {
        std::io::stdin().read_to_end(&mut input).context("cannot read the hook's input")?;
    }
    push::from_input(repo, remote, &String::from_utf8_lossy(&input))
}

fn pre_commit() -> CommandResult {
    let repo = find_repo()?;
    // A bad setting is reported by the check below.
    if Settings::load(&repo).is_ok_and(|settings| settings.lint_staged) && lint_hook::run()? != Exit::Done {
        return Ok(Exit::NeedsAttention);
    }
    let mut subject = super::verify::staged(&repo)?;
    // A commit that concludes a merge does not add what the other side has.
    if let Some(other) = repo.refs().commit_named("MERGE_HEAD")? {
        subject.before = push::merged_tree(&repo, &[subject.head, other])?;
    }
    check(&repo, TestOptions { skip: true, ..TestOptions::default() }, &[subject])
}

/// Says nothing of a change that passes every test.
fn check(repo: &Repo, tests: TestOptions, subjects: &[Subject]) -> CommandResult {
    let (screen, options) = (Screen::new(), Options { tests, ..Options::default() });
    for subject in subjects {
        let settings = accept_settings(Settings::at(repo, subject.head))?;
        let report =
            verify(Context { repo, settings: &settings, options: &options, ui: &screen }, Caller::Hook, subject);
        screen.clear();
        if report.halt.is_some() || report.needs_attention() {
            print::err(&render::as_text(&report));
            return Ok(Exit::NeedsAttention);
        }
        if !options.tests.skip {
            if report.tests.status != TestsStatus::Green {
                print::warning(&format!("{}: {}", subject.name, report.tests.describe()));
            }
            for line in report.tests.warnings() {
                print::warning(&line);
            }
        }
    }
    Ok(Exit::Done)
}

fn commit_msg(file: Option<&str>) -> CommandResult {
    let file = file.ok_or_else(|| Failure::usage("no message file given", "pass on the hook's arguments"))?;
    let message = std::fs::read(file).with_context(|| format!("cannot read {file}"))?;
    let message = String::from_utf8_lossy(&message);
    let subject = message.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
    match subject.filter(|subject| is_empty_subject(subject)) {
        Some(subject) => Err(Failure::usage(
            format!("the subject `{subject}` only says that feedback was addressed"),
            "say what changed, as in `fix(auth): reject expired tokens`",
        )),
        None => Ok(Exit::Done),
    }
}
