//! `git fix drive`: takes an issue or a pull request to merged, closed and validated.
//!
//! `machine` moves one issue from state to state, `pull` one pull request, and `parent` goes through children.
//! What to do next is for `decide` and `read`, which are pure. Every write to the forge passes `writes`.

mod bench;
mod closing;
mod decide;
mod expand;
mod fix;
mod ledger;
mod machine;
mod mend;
mod parent;
mod pull;
mod read;
mod target;
mod validate;
mod wording;
mod writes;

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use anyhow::Result;
use ledger::Ledger;
use read::references::Name;

use crate::audit::auto_mode;
use crate::forge::{self, Forge, Issues, Project, Target, User};
use crate::model::text::short;
use crate::model::{Halt, Header, Observer, Source};
use crate::pipeline::report::{Commit, Drive, Outcome, Reply};
use crate::pipeline::{self, Context, Mode, Policy, Report, Run};
use crate::repo::{Id, Lock};

pub struct Request {
    pub target: Target,
    /// Stands in for the one in the target's text.
    pub reproduction: Option<String>,
    pub is_parent: bool,
    pub is_reachable: bool,
}

/// The person who watches a run.
pub trait Desk {
    fn say(&self, line: &str);
    fn can_ask(&self) -> bool;
    fn agrees(&self, question: &str, shown: &str) -> Result<bool>;
}

/// How the work on one issue, or on the target, has ended.
#[derive(Debug)]
enum Ending {
    Closed {
        evidence: String,
    },
    /// A pull request that closes no issue.
    Merged(String),
    NotOpen(String),
    Investigated {
        url: String,
    },
    Empty {
        url: String,
    },
    Refused {
        reason: &'static str,
        url: String,
        halt: Halt,
    },
    /// A parent with children that are not closed.
    LeftOpen(String),
    Blocked(Halt),
    Planned,
}

/// An error that ends the work on one issue, and lets a parent go on with the others.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Blocked(Halt);

fn blocked(message: impl Into<String>, next: impl Into<String>) -> anyhow::Error {
    Blocked(Halt::new(message, next)).into()
}

/// Somebody has closed the issue while it was being worked on.
#[derive(Debug, thiserror::Error)]
#[error("{0} was closed meanwhile, nothing more to drive")]
struct Withdrawn(Name);

struct Driver<'a> {
    context: Context<'a>,
    request: &'a Request,
    desk: &'a dyn Desk,
    observer: &'a dyn Observer,
    run: &'a str,
    project: Project,
    forge: Rc<dyn Forge + 'a>,
    me: User,
    default_branch: String,
    can_push: bool,
    auto_log: Option<auto_mode::Log>,
    ledger: RefCell<Ledger>,
    /// The commands from issues that may run.
    admitted: RefCell<HashSet<String>>,
    /// How many pull requests each issue, with its slices, has had.
    used: RefCell<HashMap<u64, usize>>,
    told: &'a Told,
}

/// What the report will say, however the run ends.
#[derive(Default)]
struct Told {
    drive: RefCell<Drive>,
    url: RefCell<Option<String>>,
    pull: Cell<Option<u64>>,
    reports: RefCell<Vec<Report>>,
    /// Those that were pushed.
    commits: RefCell<Vec<Commit>>,
    has_pushed: Cell<bool>,
    replies: RefCell<Vec<Reply>>,
}

pub fn drive(context: Context<'_>, request: &Request, desk: &dyn Desk) -> Result<Report> {
    // Nothing here lands on the user's branch, so the run needs neither its lock nor its gates.
    let head = context.repo.commits().head_or_empty()?;
    let (policy, told) = (Policy { beside: Some(head), ..context.policy.clone() }, Told::default());
    let header = Header { source: Source::Pr, ..Header::default() };
    let mut report = pipeline::run(Context { policy: &policy, ..context }, "drive", header, |run| {
        let ending = Driver::new(run, request, desk, &told).and_then(|driver| driver.target());
        let (facts, mut drive) = (&mut run.facts, told.drive.take());
        (facts.header.url, facts.header.pr) = (told.url.take(), told.pull.get());
        (facts.pushed, facts.threads_replied) = (told.has_pushed.get(), told.replies.take());
        facts.commits = told.commits.take().into_iter().map(|commit| (commit.sha, commit.msg)).collect();
        let ending = ending.unwrap_or_else(|error| Ending::Blocked(halt_of(error)));
        (drive.outcome, facts.terminal, facts.ending) =
            (ending.outcome(), ending.terminal(), Some(ending.line(&drive)));
        facts.drive = Some(drive);
        match ending {
            Ending::Blocked(halt) | Ending::Refused { halt, .. } => Err(halt.into()),
            _ => Ok(()),
        }
    });
    told.reports.take().into_iter().for_each(|part| report.absorb(part));
    Ok(report)
}

fn halt_of(error: anyhow::Error) -> Halt {
    match error.downcast::<Blocked>() {
        Ok(Blocked(halt)) => halt,
        Err(error) => error.downcast::<forge::Error>().map_or_else(Halt::from, Halt::from),
    }
}

impl Ending {
    fn outcome(&self) -> Outcome {
        match self {
            Self::Closed { .. } | Self::Merged(_) => Outcome::Done,
            Self::NotOpen(_) => Outcome::NotOpen,
            Self::Investigated { .. } | Self::Empty { .. } => Outcome::Reported,
            Self::Refused { .. } => Outcome::Refused,
            Self::LeftOpen(_) => Outcome::LeftOpen,
            Self::Blocked(_) => Outcome::Halted,
            Self::Planned => Outcome::Planned,
        }
    }

    /// The line that other tools wait for.
    fn terminal(&self) -> Option<String> {
        let (kind, reason, url) = match self {
            Self::Investigated { url } => ("investigation-report-posted", "intake-failed", url),
            Self::Empty { url } => ("empty-children-report-posted", "parent-roadmap-unfiled", url),
            Self::Refused { reason, url, .. } => ("unreachable-scope-refused", *reason, url),
            _ => return None,
        };
        let url: String = url.chars().filter(|c| !c.is_whitespace() && !c.is_control() && *c != '>').collect();
        Some(format!("<clud-fix:terminal kind={kind} reason={reason} url={url}>"))
    }

    fn line(&self, drive: &Drive) -> String {
        match self {
            Self::Closed { evidence } => format!("closed, validated by {evidence}"),
            Self::Merged(line) | Self::NotOpen(line) | Self::LeftOpen(line) => line.clone(),
            Self::Investigated { .. } => "not ready to fix: the investigation report is the result".to_owned(),
            Self::Empty { .. } => "no open child: the report of its references is the result".to_owned(),
            Self::Refused { .. } => "refused".to_owned(),
            Self::Blocked(_) if drive.writes == 0 => "halted, nothing written to the forge".to_owned(),
            Self::Blocked(_) => "stopped; the next run goes on from here".to_owned(),
            Self::Planned => "dry run: nothing was run or written".to_owned(),
        }
    }
}

impl<'a> Driver<'a> {
    fn new(run: &'a Run<'a>, request: &'a Request, desk: &'a dyn Desk, told: &'a Told) -> Result<Self> {
        let context @ Context { repo, settings, policy, ui } = run.context;
        pipeline::auto_mode_allowed(repo, policy)?;
        let is_auto = policy.mode == Mode::Auto;
        if !is_auto && !policy.dry_run && !desk.can_ask() {
            let next = "run it in a terminal, or pass --dry-run, or --mode=auto --i-understand-the-risk";
            return Err(Halt::new("drive asks before each write to the forge, and there is no terminal", next).into());
        }
        ui.progress("asking the forge", None);
        let remotes = repo.remotes().on_network()?;
        let project = Project::at(Project::remote_of(&remotes, settings, &request.target)?, settings, &request.target)?;
        let forge = forge::connect(&project, ui)?;
        let (me, repository) = (forge.me()?, forge.repository()?);
        let default_branch = repository.default_branch.ok_or_else(|| {
            Halt::new(format!("{} has no default branch", project.path), "push one, then run the command again")
        })?;
        let mut driver = Self {
            context,
            request,
            desk,
            observer: run,
            run: &run.facts.run,
            project,
            forge,
            me,
            default_branch,
            can_push: repository.can_push == Some(true),
            auto_log: (is_auto && !policy.dry_run).then(|| auto_mode::Log::open(repo)).transpose()?,
            ledger: RefCell::default(),
            admitted: RefCell::default(),
            used: RefCell::default(),
            told,
        };
        if repository.can_push.is_none() {
            driver.can_push =
                repo.remotes().check_push(&driver.project.remote, driver.fresh_default()?, "git-fix/trial").is_ok();
        }
        Ok(driver)
    }

    fn issues(&self) -> Result<&dyn Issues> {
        let gone = || Halt::new("Bitbucket no longer has issues", "name a pull request: drive takes those there");
        Ok(self.forge.issues().ok_or_else(gone)?)
    }

    fn is_auto(&self) -> bool {
        self.context.policy.mode == Mode::Auto
    }

    fn is_dry(&self) -> bool {
        self.context.policy.dry_run
    }

    fn say(&self, line: impl Into<String>) {
        let line = line.into();
        self.desk.say(&line);
        self.told.drive.borrow_mut().steps.push(line);
    }

    fn fetch(&self, branch: &str) -> Result<Id> {
        let (repo, remote) = (self.context.repo, &self.project.remote);
        let gone = || blocked(format!("{} has no branch {branch}", remote.name), "check the remote");
        repo.remotes().fetch_branch(remote, branch)?.ok_or_else(gone)
    }

    /// `main at 1a2b3c4`.
    fn default_at(&self, commit: Id) -> String {
        format!("{} at {}", self.default_branch, short(&commit.to_string()))
    }

    fn fresh_default(&self) -> Result<Id> {
        self.fetch(&self.default_branch)
    }

    /// Keeps a second run from opening a second pull request. A dry run needs none.
    fn lock(&self, subject: &str) -> Result<Option<Lock>> {
        if self.is_dry() {
            return Ok(None);
        }
        let lock = self.context.repo.locks().try_lock_subject(&format!("{} {subject}", self.project.path))?;
        lock.map(Some).ok_or_else(|| blocked(format!("another run is driving {subject}"), "wait for it to end"))
    }
}
