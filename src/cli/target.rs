//! The flags that send the fixes somewhere other than into new commits.

use super::exit::Failure;
use super::print;
use crate::hooks::{Hook, HookFile};
use crate::model::HookOwner;
use crate::pipeline::{Options, Snapshot, Target};
use crate::repo::Repo;

/// The flags that shape new commits.
const ABOUT_COMMITS: [&str; 4] = ["branch", "group", "fixup", "test_each"];

#[derive(clap::Args)]
#[command(next_help_heading = "Uncommitted work and stacks")]
pub struct TargetArgs {
    /// Fix what is staged, in the index and the files; unstaged edits are kept
    #[arg(long, conflicts_with_all = ABOUT_COMMITS, conflicts_with_all = ["no_commit", "amend", "signoff"])]
    staged: bool,

    /// Fix the files as they are on disk, and neither stage nor commit
    #[arg(long, conflicts_with_all = ABOUT_COMMITS, conflicts_with_all = ["amend", "signoff"])]
    no_commit: bool,

    /// Fold the fixes into HEAD; works under git rebase --exec
    #[arg(long, conflicts_with_all = ABOUT_COMMITS)]
    amend: bool,
}

impl TargetArgs {
    /// The flag that was given, if any.
    pub fn flag(&self) -> Option<&'static str> {
        let flags = [(self.staged, "--staged"), (self.no_commit, "--no-commit"), (self.amend, "--amend")];
        flags.into_iter().find_map(|(is_given, name)| is_given.then_some(name))
    }

    /// Adds these flags to `options`.
    pub fn resolve(&self, repo: &Repo, options: Options) -> Result<Options, Failure> {
        if self.staged {
            let (options, why_not) = for_staged(repo, options)?;
            if let Some(reason) = why_not {
                print::note(reason);
            }
            Ok(options)
        } else if self.no_commit {
            Ok(Options { target: Target::Uncommitted(Snapshot::of_files(repo)?), ..options })
        } else if self.amend {
            Ok(Options { target: Target::Amend, ..options })
        } else {
            Ok(options)
        }
    }
}

/// The options for a run on what is staged. Inside a commit that may only report, and the text then says why.
pub fn for_staged(repo: &Repo, options: Options) -> anyhow::Result<(Options, Option<&'static str>)> {
    let mut snapshot = Snapshot::of_index(repo)?;
    // The pre-commit tool has set the unstaged edits aside as a patch. Where that no longer applies, it takes the
    // files back to the index and applies it again, which fails if the index has fixes too.
    if std::env::var_os("PRE_COMMIT").is_some() {
        snapshot.stages = false;
    }
    let why_not = if repo.staging().is_index_temporary() {
        Some("git commits from a temporary index here, so the fixes are only shown; `git add` first to have them made")
    } else if repo.staging().is_in_commit_hook()
        && matches!(HookFile::of(repo, Hook::PreCommit)?.owner, Some(HookOwner::Lefthook | HookOwner::Overcommit))
    {
        Some("the hook manager may have set your unstaged edits aside, so the fixes are only shown")
    } else {
        None
    };
    let dry_run = options.dry_run || why_not.is_some();
    Ok((Options { target: Target::Uncommitted(snapshot), dry_run, ..options }, why_not))
}
