//! `git fix fork`

use anyhow::Result;
use serde_json::{Value, json};

use super::exit::{Exit, Failure};
use super::options::{PlainFormat, commit_named};
use super::screen::Silent;
use super::{Outcome, load_settings, open_repo, print, render};
use crate::audit::Recorder;
use crate::model::text::{count, list, one_line};
use crate::model::{Halt, RepoPath};
use crate::os;
use crate::pipeline::pick;
use crate::repo::{Id, NamedFork, Repo};
use crate::verify::Tester;

/// Make, list and remove forks to work in
///
/// A fork is a worktree outside the repository, on a detached HEAD, with your ignored files and
/// dependencies, so that the tests run there. Making one prints its path.
#[derive(clap::Args)]
#[command(after_long_help = "Examples:
  # Work in a fork, land the result, and clean up
  cd \"$(git fix fork auth)\"
  git fix commit --finding auth.py:42 --summary 'bound the replay window' auth.py
  cd - && git fix pick auth && git fix fork --remove auth")]
#[command(group = clap::ArgGroup::new("what").required(true).args(["name", "list", "remove", "prune"]))]
pub struct Args {
    /// The new fork's name
    #[arg(value_parser = plain_name)]
    name: Option<String>,

    /// The commit to start from [default: HEAD]
    #[arg(long, value_name = "REV", conflicts_with_all = ["list", "remove", "prune"])]
    from: Option<String>,

    /// List the forks, and the work that each holds
    #[arg(long)]
    list: bool,

    /// Remove this fork
    #[arg(long, value_name = "NAME")]
    remove: Option<String>,

    /// Remove every fork that holds no work, and the idle ones that tests use
    #[arg(long)]
    prune: bool,

    /// Remove even uncommitted or unpicked work
    #[arg(short, long, conflicts_with_all = ["name", "list"])]
    force: bool,

    /// The output's format
    #[arg(long, value_enum, default_value = "text")]
    format: PlainFormat,
}

fn plain_name(name: &str) -> Result<String, &'static str> {
    let is_plain =
        name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c)) && name.starts_with(char::is_alphanumeric);
    (is_plain && name.len() <= 100)
        .then(|| name.to_owned())
        .ok_or("use up to 100 letters, digits, dots, dashes and underscores")
}

pub fn run(args: Args) -> Outcome {
    let repo = open_repo()?;
    let (data, text) = match (&args.name, &args.remove) {
        (Some(name), _) => create(&repo, name, args.from.as_deref().unwrap_or("HEAD"))?,
        (_, Some(name)) => remove(&repo, name, args.force)?,
        _ if args.prune => prune(&repo, args.force)?,
        _ => show(&repo)?,
    };
    print::data(&if args.format == PlainFormat::Json { render::json(&data)? } else { text });
    Ok(Exit::Done)
}

/// The same answer as JSON and as text.
type Said = (Value, Vec<u8>);

fn create(repo: &Repo, name: &str, from: &str) -> Result<Said, Failure> {
    let (settings, from) = (load_settings(repo)?, commit_named(repo, from)?);
    let fork = repo.named_forks().create(name, from)?;
    let named = NamedFork { name: name.to_owned(), path: fork.path().to_owned(), from, head: Some(from) };
    let fill = || -> Result<()> {
        let run = Recorder::new(repo, &Silent);
        let mut tester = Tester::new(repo, &settings, &Silent, from, run.run(), false).using(fork);
        tester.must_prepare(repo.objects().tree_of(from)?)?;
        tester.notes().iter().for_each(|note| print::note(note));
        Ok(())
    };
    if let Err(error) = fill() {
        repo.named_forks().remove(&named)?;
        return Err(error.into());
    }
    Ok((describe(&named, &Work::of(repo, &named)?), [os::bytes_of(&named.path), b"\n"].concat()))
}

/// What a fork's removal would lose.
struct Work {
    uncommitted: Vec<RepoPath>,
    unpicked: Vec<Id>,
    unfetched: Vec<String>,
}

impl Work {
    fn of(repo: &Repo, fork: &NamedFork) -> Result<Self> {
        Ok(Self {
            uncommitted: repo.named_forks().uncommitted_in(fork)?,
            unpicked: pick::unpicked(repo, fork)?,
            unfetched: repo.named_forks().unfetched_in(fork)?,
        })
    }

    /// `None` if there is none.
    fn in_words(&self) -> Option<String> {
        let Self { uncommitted, unpicked, unfetched } = self;
        let changes = (!uncommitted.is_empty()).then(|| format!("uncommitted changes to {}", list(uncommitted)));
        let commits = (!unpicked.is_empty()).then(|| count(unpicked.len(), "unpicked commit"));
        let inner = (!unfetched.is_empty()).then(|| format!("unfetched commits in the submodule {}", list(unfetched)));
        commits.into_iter().chain(changes).chain(inner).reduce(|first, second| format!("{first} and {second}"))
    }
}

fn describe(fork: &NamedFork, work: &Work) -> Value {
    json!({
        "name": fork.name,
        "path": fork.path.display().to_string(),
        "from": fork.from.to_string(),
        "head": fork.head.map(|head| head.to_string()),
        "uncommitted": work.uncommitted.iter().map(ToString::to_string).collect::<Vec<_>>(),
        "unpicked": work.unpicked.iter().map(ToString::to_string).collect::<Vec<_>>(),
        "unfetched": work.unfetched,
    })
}

fn show(repo: &Repo) -> Result<Said> {
    let (mut all, mut text) = (Vec::new(), String::new());
    for fork in repo.named_forks().list()? {
        let work = Work::of(repo, &fork)?;
        let held = work.in_words().map(|held| format!("\t{}", one_line(&held))).unwrap_or_default();
        text += &format!("{}\t{}{held}\n", fork.name, one_line(&fork.path.display().to_string()));
        all.push(describe(&fork, &work));
    }
    Ok((all.into(), text.into()))
}

fn remove(repo: &Repo, name: &str, force: bool) -> Result<Said, Failure> {
    let unknown = || Failure::usage(format!("no fork named {name}"), "see `git fix fork --list`");
    let fork = repo.named_forks().list()?.into_iter().find(|fork| fork.name == name).ok_or_else(unknown)?;
    if !force
        && let work = Work::of(repo, &fork)?
        && let Some(held) = work.in_words()
    {
        let keep = match work.unfetched.first() {
            Some(submodule) => fork.how_to_fetch(submodule),
            None => format!("commit and pick it with `git fix pick {name}`"),
        };
        let next = format!("{keep}, or pass --force to drop it");
        return Err(anyhow::Error::from(Halt::new(format!("fork {name} holds {held}"), next)).into());
    }
    repo.named_forks().remove(&fork)?;
    Ok((json!({"removed": [name]}), format!("removed {name}\n").into()))
}

fn prune(repo: &Repo, force: bool) -> Result<Said> {
    let (mut removed, mut kept, mut text) = (Vec::new(), Vec::new(), String::new());
    let idle = repo.forks().remove_idle()?;
    for fork in repo.named_forks().list()? {
        let is_here = fork.path == repo.root();
        match if force { None } else { Work::of(repo, &fork)?.in_words() }
            .or(is_here.then(|| "the current directory".to_owned()))
        {
            Some(work) => {
                text += &format!("kept {}, which holds {}\n", fork.name, one_line(&work));
                kept.push(fork.name);
            }
            None => {
                repo.named_forks().remove(&fork)?;
                text += &format!("removed {}\n", fork.name);
                removed.push(fork.name);
            }
        }
    }
    text += &format!("removed {}\n", count(idle, "idle test fork"));
    Ok((json!({"removed": removed, "kept": kept, "test_forks_removed": idle}), text.into()))
}
