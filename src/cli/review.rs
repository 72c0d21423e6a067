//! `git fix review`, and pull request mode for `git fix apply`

use super::exit::{Exit, Failure};
use super::options::{ControlArgs, FixerArgs, Format, LandingArgs, ReportArgs};
use super::render::{self, Output};
use super::screen::Screen;
use super::{CommandResult, load_settings, open_repo, print};
use crate::forge::{Project, Subject, Target};
use crate::model::Batch;
use crate::pipeline::Context;
use crate::workflow::report::Report;
use crate::workflow::review;

/// Apply a pull request's review comments
///
/// Each unresolved review thread is a finding that stands alone. A suggestion is an exact edit,
/// carried from the commit that it was made on and credited to its author; other comments go to the
/// fixer, if there is one. Works with GitHub, GitLab, Gitea, Forgejo and Bitbucket Cloud.
///
/// Only --mode=auto writes to the forge: on a draft, it pushes without force and replies once on each
/// fixed thread. It takes comments only from people with write access and from fix.trustedReviewer.
#[derive(clap::Args)]
#[command(after_long_help = "Examples:
  # Apply the comments on this branch's pull request, and look before they land
  git fix review
  # Choose comment by comment
  git fix review 123 --mode=approve
  # Let a coding agent fix the comments that are no suggestions
  git fix review --fixer claude
  # Edit the comments as a finding list first
  git fix review --export > findings.yaml
  git fix apply findings.yaml
  # Fix, push and reply, unattended
  git fix review --mode=auto --i-understand-the-risk")]
pub struct Args {
    /// A URL or a number (12, #12, !12, gitlab:12) [default: the current branch's]
    #[arg(value_name = "PR")]
    pr: Option<String>,

    /// Print the threads as a finding list, in YAML or with --format json, and change nothing
    #[arg(long, conflicts_with_all = ["mode", "report", "branch", "only", "skip", "path", "changed"])]
    export: bool,

    #[command(flatten)]
    control: ControlArgs,

    #[command(flatten)]
    fixing: FixerArgs,

    #[command(flatten)]
    landing: LandingArgs,

    #[command(flatten)]
    output: ReportArgs,
}

pub fn run(args: Args) -> CommandResult {
    let repo = open_repo()?;
    let settings = load_settings(&repo)?;
    let screen = Screen::new();
    let options = args.control.resolve(args.landing.resolve(&repo, screen.has_terminal())?);
    let options = args.fixing.resolve(&settings, options)?;
    let context = Context { repo: &repo, settings: &settings, options: &options, ui: &screen };
    let target = args.pr.map(|text| parse_target(context, &text)).transpose()?;
    if args.export {
        return export(context, &screen, target.as_ref(), args.output.format);
    }
    let output = Output::new(&repo, args.output)?;
    let report = review::review(context, target.as_ref());
    screen.clear();
    output.show(&report)
}

pub fn apply_to_pull_request(context: Context<'_>, pr: Option<&str>, batches: Vec<Batch>) -> Result<Report, Failure> {
    let target = pr.map(|text| parse_target(context, text)).transpose()?;
    Ok(review::apply(context, target.as_ref(), batches))
}

fn parse_target(context: Context<'_>, text: &str) -> Result<Target, Failure> {
    let target: Target = text.parse().map_err(Failure::bad_input)?;
    if target.subject == Some(Subject::Issue) {
        return Err(Failure::usage("that URL is an issue's", "name a pull request, or use `git fix drive`"));
    }
    Project::check(&context.repo.remotes().on_network()?, context.settings, &target).map_err(Failure::bad_input)?;
    Ok(target)
}

fn export(context: Context<'_>, screen: &Screen, target: Option<&Target>, format: Option<Format>) -> CommandResult {
    if matches!(format, Some(Format::Text | Format::Markdown)) {
        return Err(Failure::usage("a finding list is YAML or JSON", "pass --format yaml or --format json"));
    }
    let list = review::export(context, target);
    screen.clear();
    let list = list?;
    for reason in &list.left_out {
        print::note(reason);
    }
    print::data(&match format {
        Some(Format::Json) => render::json(&list)?,
        _ => serde_yaml::to_string(&list).map_err(anyhow::Error::from)?.into_bytes(),
    });
    Ok(Exit::Done)
}
