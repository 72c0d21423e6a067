//! `git fix verify`

use std::path::PathBuf;

use super::exit::Failure;
use super::options::{ReportArgs, TestArgs, files_under, range};
use super::render::Output;
use super::screen::Screen;
use super::{CommandResult, load_settings, open_repo};
use crate::config::Settings;
use crate::model::halt::RunHalt;
use crate::model::text::{list, short};
use crate::pipeline::{Context, Options, fork_point};
use crate::repo::Repo;
use crate::workflow::verify::{Caller, Subject, verify};

/// Check changes that exist already
///
/// Looks for added conflict markers and placeholders, checks the syntax of each changed file, and
/// runs the tests in a fork. By default the change is the branch's commits since its base. Exits 1 if a
/// check fails.
#[derive(clap::Args)]
#[command(after_long_help = "Examples:
  # The branch against its base
  git fix verify
  # What is about to be committed, without the tests
  git fix verify --staged --no-test
  # Which commit broke it?
  git fix verify --range main..HEAD --each")]
pub struct Args {
    /// Check these files as they are on disk
    #[arg(value_name = "PATH", conflicts_with_all = ["staged", "range", "each"])]
    paths: Vec<PathBuf>,

    /// Check what is staged
    #[arg(long, conflicts_with_all = ["range", "each"])]
    staged: bool,

    /// Check the commits of this range
    #[arg(long, value_name = "A..B")]
    range: Option<String>,

    /// Check every commit, and name the first bad one
    #[arg(long)]
    each: bool,

    #[command(flatten)]
    tests: TestArgs,

    #[command(flatten)]
    output: ReportArgs,
}

pub fn run(args: Args) -> CommandResult {
    let repo = open_repo()?;
    let settings = load_settings(&repo)?;
    let subject = match (args.staged, args.paths.as_slice()) {
        (true, _) => staged(&repo)?,
        (false, []) => commits(&repo, &settings, args.range.as_deref(), args.each)?,
        (false, paths) => on_disk(&repo, &settings, paths)?,
    };
    let (output, screen) = (Output::new(&repo, args.output)?, Screen::new());
    let options = Options { tests: args.tests.resolve(false), ..Options::default() };
    let context = Context { repo: &repo, settings: &settings, options: &options, ui: &screen };
    let mut report = verify(context, Caller::Command("verify"), &subject);
    if !args.staged && args.paths.is_empty() && args.range.is_none() && !repo.worktree().uncommitted_paths()?.is_empty()
    {
        report.notes.push("uncommitted changes were not checked; name their paths, or pass --staged".to_owned());
    }
    screen.clear();
    output.show(&report)
}

pub fn staged(repo: &Repo) -> Result<Subject, Failure> {
    let head = repo.commits().head_or_empty()?;
    let (before, after) = (repo.objects().tree_of(head)?, repo.staging().staged_tree()?);
    Ok(Subject { name: "the staged content".to_owned(), before, after, head, each: Vec::new() })
}

fn commits(repo: &Repo, settings: &Settings, named: Option<&str>, each: bool) -> Result<Subject, Failure> {
    let (base, head) = match named {
        Some(text) => {
            range(repo, text)?.ok_or_else(|| Failure::usage(format!("`{text}` is not a range"), "write it as A..B"))?
        }
        None => {
            let head = repo.commits().head_or_empty()?;
            let unknown = || Failure::bad_input(RunHalt::NoBase { has_range_flag: true }.into());
            (fork_point(repo, settings, None, head)?.ok_or_else(unknown)?, head)
        }
    };
    // On the base branch itself, the change is what has not been pushed.
    let upstream =
        (named.is_none() && base == head).then(|| repo.refs().commit_named("@{upstream}")).transpose()?.flatten();
    let base = repo.history().merge_base(head, upstream.as_slice())?.unwrap_or(base);
    Ok(Subject {
        name: format!("{}..{}", short(&base.to_string()), short(&head.to_string())),
        before: repo.objects().tree_of(base)?,
        after: repo.objects().tree_of(head)?,
        head,
        each: if each { repo.history().commits(&[format!("{base}..{head}")])? } else { Vec::new() },
    })
}

/// HEAD with the named files from disk, against the same with those files as the base has them.
fn on_disk(repo: &Repo, settings: &Settings, paths: &[PathBuf]) -> Result<Subject, Failure> {
    let head = repo.commits().head_or_empty()?;
    let files = files_under(repo, paths, head)?;
    let after = repo.staging().tree_with_files(head, &files)?;
    let base = repo.objects().tree_of(fork_point(repo, settings, None, head)?.unwrap_or(head))?;
    let names_files = paths.iter().all(|path| !path.is_dir());
    let mut earlier = Vec::new();
    for file in files {
        let (old, new) = (repo.objects().entry(base, &file)?, repo.objects().entry(after, &file)?);
        // A file that was asked for by name is checked even if it has not changed.
        earlier.push((file, old.filter(|_| old != new || !names_files)));
    }
    let (name, before) = (list(paths.iter().map(|path| path.display())), repo.objects().edit_tree(after, &earlier)?);
    Ok(Subject { name, before, after, head, each: Vec::new() })
}
