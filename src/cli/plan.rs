//! `git fix plan`

use std::path::PathBuf;

use clap::ValueEnum;

use super::exit::Failure;
use super::options::{FixerArgs, LandingArgs, ReportArgs};
use super::render::Output;
use super::screen::Screen;
use super::{CommandResult, load_settings, open_repo};
use crate::model::Halt;
use crate::pipeline::Context;
use crate::workflow::plan::{self, Choices, Dirty, Plan};

/// Work through a folder of fix instructions
///
/// Each Markdown instruction, such as M1-guard-empty-input.md, goes through a fixer, a reviewer and
/// the tiers, and becomes one commit. One that spells its change out as Before and After needs no
/// fixer. When an item fails three times the run stops, the items that passed land, and the same
/// command resumes after them; --keep-going goes on instead.
#[derive(clap::Args)]
#[command(after_long_help = "Examples:
  # Run the newest plan under docs/combs/plans
  git fix plan --fixer claude
  # Run some items of one folder, in this order
  git fix plan docs/combs/plans/round-2 --order C1,H1-H3,M2
  # Give three small items one pass, and keep uncommitted work out of the commits
  git fix plan --fixer codex --combine L1-L3 --dirty=stash")]
pub struct Args {
    /// The folder of instructions [default: the newest under docs/combs/plans]
    #[arg(value_hint = clap::ValueHint::DirPath)]
    folder: Option<PathBuf>,

    #[command(flatten)]
    items: ItemArgs,

    #[command(flatten)]
    fixing: FixerArgs,

    #[command(flatten)]
    landing: LandingArgs,

    #[command(flatten)]
    output: ReportArgs,
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Items")]
struct ItemArgs {
    /// Run only these items, in this order, as in C1,H1-H3,M2
    #[arg(long, value_name = "CODES")]
    order: Vec<String>,

    /// Leave these items out
    #[arg(long, value_name = "CODES")]
    skip: Vec<String>,

    /// Give these items one pass and one commit; repeat it for another group
    #[arg(long, value_name = "CODES")]
    combine: Vec<String>,

    /// Use the model for trivial work on these items
    #[arg(long, value_name = "CODES")]
    trivial: Vec<String>,

    /// Use the model for standard work on these items
    #[arg(long, value_name = "CODES")]
    standard: Vec<String>,

    /// Review no item; the tiers alone judge
    #[arg(long, conflicts_with = "reviewer")]
    no_review: bool,

    /// What to do about uncommitted changes, instead of asking
    #[arg(long, value_enum, value_name = "WHAT")]
    dirty: Option<DirtyArg>,
}

#[derive(Clone, Copy, ValueEnum)]
enum DirtyArg {
    /// Commit them first
    Commit,
    /// Stash them while the commits land, and restore them
    Stash,
    /// Build on them, and leave the fixes uncommitted too
    NoCommits,
    /// Refuse to start
    Abort,
}

pub fn run_folder(folder: PathBuf, landing: LandingArgs, fixing: FixerArgs, output: ReportArgs) -> CommandResult {
    run(Args { folder: Some(folder), items: ItemArgs::default(), fixing, landing, output })
}

pub fn run(args: Args) -> CommandResult {
    let repo = open_repo()?;
    let settings = load_settings(&repo)?;
    let screen = Screen::new();
    let ItemArgs { order, skip, combine, trivial, standard, no_review, dirty } = args.items;
    let mut options = args.fixing.resolve(&settings, args.landing.resolve(&repo, screen.has_terminal())?)?;
    let fixer = options.fixing.fixer.clone().filter(|fixer| !fixer.is_editor());
    options.fixing.reviewer = options.fixing.reviewer.or(fixer).filter(|_| !no_review);
    let output = Output::new(&repo, args.output)?;
    let dirty = dirty.map(|dirty| match dirty {
        DirtyArg::Commit => Dirty::Commit,
        DirtyArg::Stash => Dirty::Stash,
        DirtyArg::NoCommits => Dirty::NoCommits,
        DirtyArg::Abort => Dirty::Abort,
    });

    let context = Context { repo: &repo, settings: &settings, options: &options, ui: &screen };
    let choices = Choices { order, skip, combine, trivial, standard };
    let plan = Plan::read(context, args.folder.as_deref(), &choices).map_err(Halt::from);
    let report = plan::run(context, plan.map_err(Failure::bad_input)?, dirty);
    screen.clear();
    output.show(&report)
}
