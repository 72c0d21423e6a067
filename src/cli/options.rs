//! Flags that several commands share, and what they resolve to.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::ValueEnum;

use super::exit::Failure;
use crate::config::{self, Settings};
use crate::fixer::Agent;
use crate::model::RepoPath;
use crate::pipeline::{Fixing, Grouping, Mode, OnFailure, Options, RedBase, Selection, TestOptions, Workers};
use crate::repo::{Id, Repo};

#[derive(clap::Args)]
#[command(next_help_heading = "Tests")]
pub struct TestArgs {
    /// Test with this shell command instead of fix.test or the detected one
    #[arg(long, value_name = "CMD", value_parser = not_blank)]
    test: Option<String>,

    /// Run no tests, and no finding's verify_cmd
    #[arg(long, conflicts_with_all = ["test", "require_test"])]
    no_test: bool,

    /// Take only fixes that the tests run, or that change no code
    #[arg(long)]
    require_test: bool,

    /// Run the tests even on a tree that has passed them, and reuse no fixer's earlier work
    #[arg(long)]
    no_cache: bool,

    /// Go on if the suite is red before any fix, as long as no other test fails
    #[arg(long, conflicts_with = "no_test")]
    allow_red_base: bool,
}

impl TestArgs {
    pub fn resolve(&self, each_commit: bool) -> TestOptions {
        TestOptions {
            command: self.test.clone(),
            skip: self.no_test,
            required: self.require_test,
            each_commit,
            skip_cache: self.no_cache,
            red_base: if self.allow_red_base { RedBase::Compare } else { RedBase::Halts },
            ..TestOptions::default()
        }
    }
}

/// A blank command would pass whatever the code does.
fn not_blank(value: &str) -> Result<String, &'static str> {
    if value.trim().is_empty() {
        Err("the command is empty; to run no tests, pass --no-test")
    } else {
        Ok(value.to_owned())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum ModeArg {
    /// Show the commits and the diff, and ask once before landing
    Ack,
    /// Ask about each finding: fix, defer, follow-up or skip
    Approve,
    /// Ask nothing, and log each commit in .claude/auto-mode.log
    Auto,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Landing")]
pub struct LandingArgs {
    /// What to ask before commits land
    #[arg(long, value_enum, default_value = "ack")]
    mode: ModeArg,

    /// Land without asking
    #[arg(short, long)]
    yes: bool,

    /// Allow --mode=auto
    #[arg(long)]
    i_understand_the_risk: bool,

    /// Verify and show the diff, but change no branch or file
    #[arg(short = 'n', long)]
    dry_run: bool,

    /// Create this branch, land on it and switch to it
    #[arg(short, long, value_name = "NAME")]
    branch: Option<String>,

    /// Land the rest even if a must_fix or should_fix finding fails
    #[arg(long)]
    keep_going: bool,

    /// Land nothing if any fix fails
    #[arg(long, conflicts_with = "keep_going")]
    atomic: bool,

    /// Skip the pre-commit and commit-msg hooks
    #[arg(long)]
    no_verify: bool,

    /// Leave the fixed files unformatted
    #[arg(long)]
    no_formatter: bool,

    /// Add a Signed-off-by trailer to each commit
    #[arg(short, long)]
    signoff: bool,

    #[command(flatten)]
    tests: TestArgs,

    /// Test every commit, not only the last
    #[arg(long, conflicts_with = "no_test")]
    test_each: bool,

    /// Test on the project's CI, by pushing temporary branches to its forge; asks first
    #[arg(long, conflicts_with_all = ["no_test", "test"])]
    test_on_ci: bool,

    /// Search for the bad fixes in this many forks at once, if the suite can run beside itself [default: 1; on CI, 8]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=64))]
    jobs: Option<u8>,

    /// Stop searching after this time, such as 90s or 20m, and land what is proven
    #[arg(long, value_name = "TIME", value_parser = time)]
    max_time: Option<Duration>,
}

fn time(value: &str) -> Result<Duration, String> {
    config::duration(Some(value)).map_err(|wanted| format!("expected {wanted}"))
}

impl LandingArgs {
    pub fn resolve(&self, repo: &Repo, has_terminal: bool) -> Result<Options, Failure> {
        Ok(Options {
            mode: match self.mode {
                ModeArg::Ack => Mode::Ack,
                ModeArg::Approve => Mode::Approve,
                ModeArg::Auto => Mode::Auto,
            },
            confirm: self.mode == ModeArg::Ack && has_terminal && !self.yes,
            accepts_risk: self.i_understand_the_risk,
            dry_run: self.dry_run,
            on_failure: match (self.keep_going, self.atomic) {
                (true, _) => OnFailure::KeepGoing,
                (_, true) => OnFailure::Halt,
                _ => OnFailure::HaltIfRequired,
            },
            branch: new_branch(repo, self.branch.as_deref())?,
            skip_hooks: self.no_verify,
            tests: TestOptions {
                on_ci: self.test_on_ci,
                jobs: self.jobs.unwrap_or(if self.test_on_ci { 8 } else { 1 }).into(),
                deadline: self.max_time.and_then(|time| Instant::now().checked_add(time)),
                ..self.tests.resolve(self.test_each)
            },
            skip_formatter: self.no_formatter,
            signoff: self.signoff,
            // Approve mode asks about a finding before the fixer has made its change.
            fixing: Fixing { confirm: self.mode == ModeArg::Approve && has_terminal && !self.yes, ..Fixing::default() },
            ..Options::default()
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum GroupArg {
    Finding,
    Rule,
    File,
    All,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Choosing and grouping")]
pub struct ControlArgs {
    /// Also try the fixes that a linter does not call safe
    #[arg(long = "unsafe")]
    allow_unsafe: bool,

    /// Take an unsafe fix only if the tests execute it, and none that changes a test
    #[arg(long, conflicts_with_all = ["allow_unsafe", "test_on_ci"])]
    unsafe_if_tested: bool,

    /// Take only findings with these rules or ids; * matches anything
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    only: Vec<String>,

    /// Leave out findings with these rules or ids; * matches anything
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    skip: Vec<String>,

    /// Take only findings in files that match this pathspec
    #[arg(long, value_name = "PATHSPEC", value_hint = clap::ValueHint::AnyPath)]
    path: Vec<String>,

    /// Take only findings on lines that this branch changed
    #[arg(long)]
    changed: bool,

    /// Make one commit for each finding, rule or file, or one for all [default: finding; for lint, rule; for run or a diff, all]
    #[arg(long, value_enum, value_name = "BY")]
    group: Option<GroupArg>,

    /// Make each fix a fixup! for the branch's commit that last touched its lines
    #[arg(long)]
    pub fixup: bool,
}

impl ControlArgs {
    /// Whether the user has said how to group the commits.
    pub fn sets_grouping(&self) -> bool {
        self.group.is_some() || self.fixup
    }

    /// Each flag, and whether it is on the command line.
    pub fn given(&self) -> Vec<(&'static str, bool)> {
        vec![
            ("--unsafe", self.allow_unsafe),
            ("--unsafe-if-tested", self.unsafe_if_tested),
            ("--only", !self.only.is_empty()),
            ("--skip", !self.skip.is_empty()),
            ("--path", !self.path.is_empty()),
            ("--changed", self.changed),
            ("--group", self.group.is_some()),
            ("--fixup", self.fixup),
        ]
    }

    /// Adds these flags to `options`.
    pub fn resolve(self, options: Options) -> Options {
        Options {
            allow_unsafe: self.allow_unsafe || self.unsafe_if_tested,
            unsafe_if_tested: self.unsafe_if_tested,
            selection: Selection {
                only: self.only,
                skip: self.skip,
                pathspecs: self.path,
                changed_lines: self.changed,
                retried: None,
            },
            grouping: self.group.map_or(options.grouping, |group| match group {
                GroupArg::Finding => Grouping::Finding,
                GroupArg::Rule => Grouping::Rule,
                GroupArg::File => Grouping::File,
                GroupArg::All => Grouping::All,
            }),
            fixup: self.fixup,
            ..options
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Fixers")]
pub struct FixerArgs {
    /// Who fixes findings with no exact edit: claude, codex, gemini, opencode, aider, editor, or a shell command
    #[arg(long, value_name = "NAME|CMD")]
    fixer: Option<String>,

    /// Who must pass each of the fixer's changes: a preset, or a shell command
    #[arg(long, value_name = "NAME|CMD")]
    reviewer: Option<String>,

    /// What the fixer should pay most attention to
    #[arg(long, value_name = "TEXT")]
    focus: Option<String>,

    /// Run at most N fixers at once; 0 for no cap [default: 8; for plan, 3]
    #[arg(long, value_name = "N")]
    max_parallel: Option<usize>,

    /// Use one worker, which sees every earlier fix
    #[arg(long, conflicts_with = "max_parallel")]
    no_parallel: bool,

    /// Print the prompts that the fixer would get, and change nothing
    #[arg(long)]
    show_prompt: bool,
}

impl FixerArgs {
    /// Adds these flags, or else the settings, to `options`. An empty name turns a setting off.
    pub fn resolve(self, settings: &Settings, options: Options) -> Result<Options, Failure> {
        let agent = |flag: &Option<String>, setting: &Option<String>| {
            flag.as_ref().or(setting.as_ref()).filter(|name| !name.trim().is_empty()).map(|name| Agent::new(name))
        };
        let reviewer = agent(&self.reviewer, &settings.reviewer);
        if reviewer.as_ref().is_some_and(Agent::is_editor) {
            return Err(Failure::usage(
                "the editor cannot be a reviewer",
                "use --mode=ack to see the diff before it lands",
            ));
        }
        let fixing = Fixing {
            fixer: agent(&self.fixer, &settings.fixer),
            takes_linters: self.fixer.is_some(),
            reviewer,
            focus: self.focus,
            workers: match self.max_parallel {
                _ if self.no_parallel => Workers::One,
                Some(most) => Workers::AtMost(if most == 0 { usize::MAX } else { most }),
                None => options.fixing.workers,
            },
            show_prompt: self.show_prompt,
            ..options.fixing
        };
        Ok(Options { dry_run: options.dry_run || self.show_prompt, fixing, ..options })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Yaml,
    Json,
    Markdown,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct ReportArgs {
    /// The report's format [default: text]
    #[arg(long, value_enum)]
    pub format: Option<Format>,

    /// Also save the report; without --format, a name ending in .json, .yaml or .md picks the file's format
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,

    /// List every finding in the text report
    #[arg(short, long)]
    pub verbose: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum PlainFormat {
    Text,
    Json,
}

pub fn commit_named(repo: &Repo, revision: &str) -> Result<Id, Failure> {
    let unknown = || Failure::usage(format!("`{revision}` is not a commit"), "name a branch, a tag or a commit id");
    repo.refs().commit_named(revision)?.ok_or_else(unknown)
}

/// The two ends of `A..B` or `A...B`, as the commit to start from and the tip; `None` if this is no range.
pub fn range(repo: &Repo, text: &str) -> Result<Option<(Id, Id)>, Failure> {
    let Some((from, to)) = text.split_once("...").or_else(|| text.split_once("..")) else { return Ok(None) };
    let end = |name: &str| commit_named(repo, if name.is_empty() { "HEAD" } else { name });
    let (from, to) = (end(from)?, end(to)?);
    let unrelated = || Failure::usage(format!("the ends of `{text}` share no commit"), "name a range on one history");
    Ok(Some((repo.history().merge_base(to, &[from])?.ok_or_else(unrelated)?, to)))
}

/// The files under `paths`, each of which must name some.
pub fn files_under(repo: &Repo, paths: &[PathBuf], head: Id) -> Result<Vec<RepoPath>, Failure> {
    repo.worktree().files_under(paths, head).map_err(|error| {
        let cause = error.to_string();
        let cause = cause.lines().next().unwrap_or_default().rsplit(": ").next().unwrap_or_default();
        Failure::usage(cause.replace("pathspec", "path"), "name files of this repository that are not ignored")
    })
}

pub fn new_branch(repo: &Repo, name: Option<&str>) -> Result<Option<String>, Failure> {
    match name {
        Some(name) if !repo.refs().is_branch_name(name)? => {
            Err(Failure::usage(format!("`{name}` is not a valid branch name"), "see `git help check-ref-format`"))
        }
        name => Ok(name.map(str::to_owned)),
    }
}
