//! `git fix apply`

use std::path::{Path, PathBuf};

use super::exit::{Exit, Failure};
use super::inputs::{Inputs, read_again};
use super::options::{ControlArgs, FixerArgs, Format, LandingArgs, ReportArgs, commit_named};
use super::render::{self, Output};
use super::screen::Screen;
use super::target::TargetArgs;
use super::{CommandResult, load_settings, open_repo, print, show};
use crate::audit::reports::{SavedInputs, SavedRun};
use crate::model::{Batch, Header, Source};
use crate::pipeline::{Context, Grouping, Mode, Options};
use crate::repo::Repo;
use crate::workflow::export::{Exported, export};
use crate::workflow::{apply, cycle};

/// Turn findings into verified commits
///
/// Reads reviews in Markdown, JSON or YAML and linter reports, makes one commit for each finding that
/// has an exact edit or a fixer, and lands the ones that pass. A failing must_fix or should_fix finding halts
/// the run; any other failing fix is dropped. Uncommitted work is touched only with --staged or --no-commit.
#[derive(clap::Args)]
#[command(after_long_help = "Examples:
  # Apply a review, and look at the commits before they land
  git fix apply packet.yaml
  # Apply a linter's fixes on a new branch, without a question
  ruff check --no-fix --output-format json . | git fix apply --branch lint --yes
  # See what would land, and change nothing
  git fix apply --dry-run --format json findings.json
  # See how a review in Markdown is read
  git fix apply --export review.md
  # Give what the last run left open to a coding agent
  git fix apply --retry --fixer claude
  # Let a coding agent fix the findings that have no exact edit
  git fix apply --fixer claude packet.yaml")]
pub struct Args {
    /// Files of findings, - or a pipe for standard input, or a plan folder
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,

    /// Another way to name an input
    #[arg(long, value_name = "PATH")]
    findings: Vec<PathBuf>,

    /// Read findings from standard input
    #[arg(long)]
    findings_inline: bool,

    /// Read every input in this format, instead of detecting it
    #[arg(long, value_name = "NAME")]
    input_format: Option<super::inputs::InputFormat>,

    /// The commit that the findings were made on; their edits are carried through the changes since
    #[arg(long, value_name = "REV")]
    at: Option<String>,

    /// Where the repository was when the findings were made, as in CI
    #[arg(long, value_name = "DIR")]
    root: Option<String>,

    /// The pull request that the findings belong to
    #[arg(long, value_name = "PR")]
    pr: Option<String>,

    /// Run one round of a fix cycle in place, in a build's linked worktree
    #[arg(long, value_name = "PATH", value_hint = clap::ValueHint::DirPath, conflicts_with_all = ["branch", "pr", "staged", "no_commit", "amend"])]
    worktree: Option<PathBuf>,

    /// Take up the findings that failed or were deferred in an earlier run [default: the last]
    #[arg(long, value_name = "RUN", num_args = 0..=1, require_equals = true, conflicts_with_all =
        ["inputs", "findings", "findings_inline", "input_format", "at", "root", "worktree"])]
    retry: Option<Option<String>>,

    /// Print what was read as a finding list, to check or edit, and change nothing
    #[arg(long, conflicts_with_all = ["worktree", "pr", "report", "retry", "staged", "no_commit", "amend"])]
    export: bool,

    #[command(flatten)]
    control: ControlArgs,

    #[command(flatten)]
    fixing: FixerArgs,

    #[command(flatten)]
    landing: LandingArgs,

    #[command(flatten)]
    target: TargetArgs,

    #[command(flatten)]
    output: ReportArgs,
}

pub fn run(mut args: Args) -> CommandResult {
    if let [folder] = args.inputs.as_slice()
        && folder.is_dir()
    {
        args.refuse_flags_for_findings()?;
        return super::plan::run_folder(folder.clone(), args.landing, args.fixing, args.output);
    }
    let mut repo = args.worktree.as_deref().map_or_else(open_repo, open_worktree)?;
    let earlier = args.retry.as_ref().map(|run| show::saved_run(&repo, run.as_deref())).transpose()?;
    // A linter's paths start at the directory that the earlier run was in.
    if let Some(inputs) = earlier.as_ref().and_then(|earlier| earlier.inputs.as_ref()) {
        repo = Repo::at(&repo.root().join(&inputs.dir)).unwrap_or(repo);
    }
    let settings = load_settings(&repo)?;
    let screen = Screen::new();
    let sets_grouping = args.control.sets_grouping();
    let options =
        args.control.resolve(Options { root: args.root, ..args.landing.resolve(&repo, screen.has_terminal())? });
    let mut options = args.fixing.resolve(&settings, options)?;
    let format = args.output.format;
    let output = Output::new(&repo, args.output)?;
    output.must_spare(args.inputs.iter().chain(&args.findings))?;
    let at = args.at.map(|revision| commit_named(&repo, &revision)).transpose()?;

    // In `git fix apply 123 --findings=…`, the first argument is no file.
    let names_findings = !args.findings.is_empty() || args.findings_inline;
    let is_pr = |first: &PathBuf| names_findings && !first.exists() && first.to_str().is_some_and(looks_like_pr);
    let named = args.inputs.first().is_some_and(is_pr).then(|| args.inputs.remove(0).display().to_string());
    let pr = args.pr.or(named);
    let (mut batches, inputs) = match earlier {
        Some(earlier) => take_up(earlier, &mut options)?,
        None => {
            let paths = args.inputs.into_iter().chain(args.findings).chain(args.findings_inline.then(|| "-".into()));
            let inputs = Inputs::new(paths.collect(), args.input_format)?;
            if options.mode == Mode::Approve && inputs.uses_stdin() && !screen.has_terminal() {
                return Err(Failure::usage(
                    "without a terminal, approve mode reads its answers from standard input",
                    "give the findings as a file",
                ));
            }
            let (batches, files) = inputs.read()?;
            let (at, dir) = (at.map(|commit| commit.to_string()), repo.prefix().display().to_string());
            (batches, SavedInputs { files, format: inputs.format_name(), at, root: options.root.clone(), dir })
        }
    };
    if let Some(commit) = &inputs.at {
        batches.iter_mut().flat_map(|batch| &mut batch.findings).for_each(|finding| finding.at = Some(commit.clone()));
    }
    if !sets_grouping && apply::is_one_patch(&batches) {
        options.grouping = Grouping::All;
    }
    let is_pull_request = pr.is_some() || Header::merged(&batches).source == Source::Pr;
    if is_pull_request && let Some(flag) = args.target.flag() {
        let message = format!("{flag} cannot be used with a pull request's findings");
        return Err(Failure::usage(message, format!("leave out {flag}")));
    }
    let options = args.target.resolve(&repo, options)?;
    let context = Context { repo: &repo, settings: &settings, options: &options, ui: &screen };
    if args.export {
        return print_findings(context, batches, format);
    }
    let report = if args.worktree.is_some() {
        Ok(cycle::run(context, batches))
    } else if is_pull_request {
        super::review::apply_to_pull_request(context, pr.as_deref(), batches)
    } else {
        Ok(apply::apply(context, batches))
    };
    screen.clear();
    output.keeping(inputs).show(&report?)
}

/// The earlier run's findings. All are read again, since those that landed show how the lines have moved since.
fn take_up(earlier: SavedRun, options: &mut Options) -> Result<(Vec<Batch>, SavedInputs), Failure> {
    let run = earlier.report["run"].as_str().unwrap_or_default();
    let inputs = match earlier.inputs {
        Some(inputs) => inputs,
        None if earlier.open.is_empty() => SavedInputs::default(),
        None => {
            return Err(Failure::usage(
                format!("run {run} was not one of git fix apply, and has no input to take up"),
                "run its command again: lint, plan and review each find what is still open",
            ));
        }
    };
    options.root.clone_from(&inputs.root);
    options.selection.retried = Some(earlier.open.into_iter().collect());
    Ok((read_again(&inputs)?, inputs))
}

impl Args {
    /// A plan folder has no use for these, and ignoring one could land what the user meant to leave out.
    fn refuse_flags_for_findings(&self) -> Result<(), Failure> {
        let own = [
            ("--findings", !self.findings.is_empty() || self.findings_inline),
            ("--input-format", self.input_format.is_some()),
            ("--at", self.at.is_some()),
            ("--root", self.root.is_some()),
            ("--pr", self.pr.is_some()),
            ("--worktree", self.worktree.is_some()),
            ("--export", self.export),
        ];
        let given: Vec<&str> = self
            .control
            .given()
            .into_iter()
            .chain(own)
            .chain(self.target.flag().map(|flag| (flag, true)))
            .filter(|(_, is_given)| *is_given)
            .map(|(flag, _)| flag)
            .collect();
        if given.is_empty() {
            return Ok(());
        }
        Err(Failure::usage(
            format!("a plan folder does not take {}", given.join(", ")),
            "run `git fix plan FOLDER` in the worktree that is to get the commits; its --skip and --order choose items",
        ))
    }
}

fn print_findings(context: Context<'_>, batches: Vec<Batch>, format: Option<Format>) -> CommandResult {
    if matches!(format, Some(Format::Text | Format::Markdown)) {
        return Err(Failure::usage("a finding list is YAML or JSON", "pass --format yaml or --format json"));
    }
    let Exported { list, notes } = export(context, batches)?;
    notes.iter().for_each(|note| print::note(note));
    print::data(&match format {
        Some(Format::Json) => render::json(&list)?,
        _ => serde_yaml::to_string(&list).map_err(anyhow::Error::from)?.into_bytes(),
    });
    Ok(Exit::Done)
}

fn open_worktree(path: &Path) -> Result<Repo, Failure> {
    let next = "give --worktree the build's linked worktree; see `git worktree list`";
    let repo = Repo::at(path).map_err(|error| Failure::usage(format!("{error:#}"), next))?;
    Ok(repo.working_in_place())
}

/// A URL, or a number with or without a sign or a forge in front.
fn looks_like_pr(text: &str) -> bool {
    text.contains("://") || text.rsplit(['#', '!', ':']).next().is_some_and(|number| number.parse::<u64>().is_ok())
}
