//! `git fix pick`

use std::path::Path;

use super::exit::Failure;
use super::options::{ReportArgs, TestArgs, new_branch, range};
use super::render::Output;
use super::screen::Screen;
use super::{CommandResult, load_settings, open_repo, print};
use crate::model::text::{list, short};
use crate::pipeline::{Context, Options};
use crate::repo::{Id, NamedFork, Repo, StoredCommit};
use crate::workflow::pick;

/// Land commits that were made in forks
///
/// Cherry-picks onto the current branch in a fixed order, whatever the order of the arguments: by the
/// first path touched, then by commit id. A fork's own commits keep their sequence. The tests run once,
/// and all land or none. `git fix undo` takes it back.
#[derive(clap::Args)]
#[command(after_long_help = "Examples:
  # Land the work of three forks
  git fix pick auth cache docs
  # One commit and a range, without landing them
  git fix pick --dry-run 1a2b3c4 main..topic")]
pub struct Args {
    /// A fork's name or path, a commit, or a range A..B
    #[arg(value_name = "FORK-OR-REV", required = true)]
    sources: Vec<String>,

    /// Verify and show the diff, but change no branch or file
    #[arg(short = 'n', long)]
    dry_run: bool,

    /// Create this branch, land on it and switch to it
    #[arg(short, long, value_name = "NAME")]
    branch: Option<String>,

    /// Skip the pre-commit and commit-msg hooks
    #[arg(long)]
    no_verify: bool,

    /// Accepted for symmetry with apply; pick never asks
    #[arg(short, long)]
    yes: bool,

    #[command(flatten)]
    tests: TestArgs,

    #[command(flatten)]
    output: ReportArgs,
}

pub fn run(args: Args) -> CommandResult {
    let repo = open_repo()?;
    let (settings, output, screen) = (load_settings(&repo)?, Output::new(&repo, args.output)?, Screen::new());
    let forks = repo.named_forks().list()?;
    let sequence =
        |source: &String| commits_of(&repo, &forks, source)?.into_iter().map(|id| pickable(&repo, id)).collect();
    let sequences = args.sources.iter().map(sequence).collect::<Result<_, Failure>>()?;
    let options = Options {
        dry_run: args.dry_run,
        branch: new_branch(&repo, args.branch.as_deref())?,
        skip_hooks: args.no_verify,
        tests: args.tests.resolve(false),
        ..Options::default()
    };
    let report = pick::pick(Context { repo: &repo, settings: &settings, options: &options, ui: &screen }, sequences);
    screen.clear();
    output.show(&report)
}

fn commits_of(repo: &Repo, forks: &[NamedFork], source: &str) -> Result<Vec<Id>, Failure> {
    let path = Path::new(source).canonicalize().ok();
    if let Some(fork) = forks.iter().find(|fork| fork.name == source || Some(&fork.path) == path.as_ref()) {
        if let left @ [_, ..] = repo.named_forks().uncommitted_in(fork)?.as_slice() {
            print::warning(&format!("uncommitted changes in fork {} are not picked: {}", fork.name, list(left)));
        }
        for submodule in repo.named_forks().unfetched_in(fork)? {
            let next = fork.how_to_fetch(&submodule);
            print::warning(&format!("only fork {} has some commits of the submodule {submodule}; {next}", fork.name));
        }
        let gone = || Failure::usage(format!("fork {} is gone", fork.name), "remove it with `git fix fork --prune`");
        return Ok(repo.history().commits(&[format!("{}..{}", fork.from, fork.head.ok_or_else(gone)?)])?);
    }
    if let Some((base, tip)) = range(repo, source)? {
        return Ok(repo.history().commits(&[format!("{base}..{tip}")])?);
    }
    let unknown = || Failure::usage(format!("`{source}` is neither a fork nor a commit"), "see `git fix fork --list`");
    Ok(vec![repo.refs().commit_named(source)?.ok_or_else(unknown)?])
}

fn pickable(repo: &Repo, id: Id) -> Result<StoredCommit, Failure> {
    let commit = repo.history().read_commit(id)?;
    if commit.parents.len() > 1 {
        let message = format!("{} is a merge, which cannot be picked", short(&id.to_string()));
        return Err(Failure::usage(message, "name the commits that it merges"));
    }
    Ok(commit)
}
