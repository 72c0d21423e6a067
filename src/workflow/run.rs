//! `git fix run`: runs a command that rewrites files in a fork, and lands what passes of its changes.

use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result};

use super::report::Report;
use super::rewrite::{self, Baseline, Rewrite, Split};
use crate::model::deferral::LintDeferral;
use crate::model::halt::{CommandFailure, CommandHalt};
use crate::model::text::list;
use crate::model::{Batch, Brief, CommandLine, Deferral, Finding, Fix, Header, Observer, Origin};
use crate::os::{Cmd, Exit};
use crate::pipeline::{self, Context, Goal, Options, Purpose, Session};
use crate::verify::log;

/// Takes a directory and the command. The shell turns a program that cannot start into status 126 or 127.
const IN_DIRECTORY: &str = r#"cd "./$1" && shift && exec "$@""#;
const FIRST_ABNORMAL_STATUS: i32 = 126;

pub struct Request {
    /// The program and its arguments.
    pub words: Vec<OsString>,
    pub message: Option<String>,
    pub split: Split,
}

pub fn run(context: Context<'_>, request: &Request) -> Report {
    // With a stated root, relative paths start there, wherever the user is.
    let options = Options { root: Some(context.repo.root().display().to_string()), ..context.options.clone() };
    let goal = Goal { purpose: Purpose::FreshFindings, ..Goal::of("run") };
    let result = pipeline::run(Context { options: &options, ..context }, goal, |run| {
        let mut session = Session::begin(run, None)?;
        let findings = run_command(&mut session, request)?;
        session.run.add(vec![Batch { findings, ..Batch::default() }])?;
        session.fix()?;
        session.land()
    });
    Report::new(result, Header::default())
}

/// A finding for each change that the command makes to the run's tree.
fn run_command(session: &mut Session<'_, '_>, request: &Request) -> Result<Vec<Finding>> {
    let Context { repo, options, .. } = session.run.context();
    let command = Arc::new(CommandLine {
        words: request.words.iter().map(|word| word.to_string_lossy().into_owned()).collect(),
        dir: repo.prefix().to_string_lossy().into_owned(),
        message: request.message.clone(),
    });
    let (tree, program) = (session.run.tree()?, command.program());
    session.run.progress(&format!("running {program}"), None);
    let tester = session.tester();
    tester.must_prepare(tree)?;
    let fork = tester.fork()?.path().to_owned();
    if !fork.join(repo.prefix()).is_dir() {
        return Err(CommandHalt::NothingCommitted { dir: repo.prefix().to_owned() }.into());
    }
    let words = for_fork(&request.words, repo.root(), &fork, repo.prefix())?;
    let baseline = Baseline::of(tester.fork()?, tree)?;
    // A command such as `pre-commit run` asks git what is staged.
    if let Some(snapshot) = options.target.snapshot().filter(|snapshot| snapshot.is_of_index) {
        tester.fork()?.stage_against(snapshot.head)?;
    }
    let (log_path, log) = tester.new_log()?;
    let exit = tester.in_fork(Cmd::shell(IN_DIRECTORY).arg(repo.prefix()).args(words), &log)?;
    let failed = |failure| {
        let output = log::tail(&log::read(&log_path));
        Err(CommandHalt::Failed { program: program.to_owned(), failure, log: log_path.clone(), output }.into())
    };
    let status = match exit {
        Exit::TimedOut => return failed(CommandFailure::TimedOut),
        Exit::Signal => return failed(CommandFailure::Signal),
        Exit::Code(status @ FIRST_ABNORMAL_STATUS..) => return failed(CommandFailure::Abnormal(status)),
        Exit::Code(status) => status,
    };
    let after = baseline.snapshot_with_new_files(tester.fork()?)?;
    let rewrites = rewrite::between(repo, &fork, (baseline.tree, after), request.split)?;
    match (status, rewrites.is_empty()) {
        (0, false) => {}
        (0, true) => session.run.note(format!("{program} changed no file")),
        (_, true) => return failed(CommandFailure::NoChange(status)),
        (_, false) => session.run.note(format!(
            "{program} exited with status {status} after changing files, as many linters do; see {}",
            log_path.display()
        )),
    }
    if rewrites.is_empty() && tree == baseline.tree && options.target.snapshot().is_none() {
        let uncommitted = repo.uncommitted_work().paths(&session.run.context().settings.copy)?;
        if !uncommitted.is_empty() {
            let paths = list(uncommitted);
            session.run.note(format!(
                "it ran without the uncommitted changes to {paths}; --staged or --no-commit takes them in"
            ));
        }
    }
    Ok(rewrites.into_iter().map(|rewrite| finding(rewrite, &command, &baseline)).collect())
}

/// The command with each path into the user's checkout leading to the fork instead, so that no file of theirs is
/// written. That goes for a file that the fork lacks too.
fn for_fork(words: &[OsString], root: &Path, fork: &Path, dir: &Path) -> Result<Vec<OsString>> {
    let redirected = |path: &Path| Some(fork.join(in_checkout(path, root)?).into_os_string());
    let redirect = |word: &OsString| {
        let in_option = || {
            let (option, value) = word.to_str()?.split_once('=')?;
            let mut word = OsString::from(format!("{option}="));
            word.push(redirected(Path::new(value))?);
            Some(word)
        };
        redirected(Path::new(word)).or_else(in_option).unwrap_or_else(|| word.clone())
    };
    let mut redirected: Vec<OsString> = words.iter().map(redirect).collect();
    if let (Some(given), Some(program)) = (words.first(), redirected.first_mut())
        && given.to_string_lossy().contains('/')
        && !fork.join(dir).join(&*program).exists()
    {
        *program = bring_along(&root.join(dir).join(given), root, fork)?.into_os_string();
    }
    Ok(redirected)
}

/// An absolute path from the checkout's root, if it leads there. Its last parts need not exist.
fn in_checkout(path: &Path, root: &Path) -> Option<PathBuf> {
    // A link in the checkout, such as a virtual environment's `python`, is the checkout's wherever it leads.
    if let Ok(inside) = path.strip_prefix(root)
        && !inside.components().any(|part| part == Component::ParentDir)
    {
        return Some(inside.components().collect());
    }
    let existing = path.ancestors().find(|above| above.is_absolute() && above.exists())?;
    let real = existing.canonicalize().ok()?;
    let rest = path.strip_prefix(existing).ok()?;
    Some(real.strip_prefix(root).ok()?.iter().chain(rest).collect())
}

/// Copies a program that only the checkout has into the fork, since a script may work where it finds itself.
fn bring_along(program: &Path, root: &Path, fork: &Path) -> Result<PathBuf> {
    let Some(inside) = in_checkout(program, root).filter(|_| program.is_file()) else { return Ok(program.to_owned()) };
    let copy = fork.join(inside);
    if copy.symlink_metadata().is_err() {
        fs::create_dir_all(copy.parent().unwrap_or(fork))?;
        fs::copy(program, &copy).with_context(|| format!("cannot copy {} to the fork", program.display()))?;
    }
    Ok(copy)
}

fn finding(Rewrite { path, lines, mut fix }: Rewrite, command: &Arc<CommandLine>, baseline: &Baseline) -> Finding {
    let on_whole_file = fix.edits().iter().rfind(|edit| edit.op.is_on_whole_file());
    let summary = on_whole_file.map_or_else(|| format!("change {path}"), |edit| edit.describe());
    if baseline.changed_by_setup.contains(&path) {
        fix = Fix::Withheld(Deferral::Lint(LintDeferral::ChangedBySetup(path.clone())));
    }
    Finding {
        file: Some(path.to_string()),
        line: lines,
        summary,
        reviewer: Some(command.program().to_owned()),
        rule: Some(command.program().to_owned()),
        from_linter: true,
        fix,
        brief: Brief { origin: Origin::Command(Arc::clone(command)), ..Brief::default() },
        ..Finding::default()
    }
}
