//! `git fix fork`

use anyhow::Result;
use serde_json::{Value, json};

use super::exit::{Exit, Failure};
use super::options::{PlainFormat, commit_named};
use super::screen::Silent;
use super::{CommandResult, load_settings, open_repo, print, render};
use crate::audit::Recorder;
use crate::model::halt::{SetupHalt, UnsavedWork};
use crate::model::text::{count, one_line};
use crate::os;
use crate::repo::{NamedFork, Repo};
use crate::verify::Tester;
use crate::workflow::pick;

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
    if !is_plain || name.len() > 100 {
        return Err("use up to 100 letters, digits, dots, dashes and underscores");
    }
    Ok(name.to_owned())
}

pub fn run(args: Args) -> CommandResult {
    let repo = open_repo()?;
    let reply = match (&args.name, &args.remove) {
        (Some(name), _) => create(&repo, name, args.from.as_deref().unwrap_or("HEAD"))?,
        (_, Some(name)) => remove(&repo, name, args.force)?,
        _ if args.prune => prune(&repo, args.force)?,
        _ => list(&repo)?,
    };
    match args.format {
        PlainFormat::Json => print::data(&render::json(&reply.json)?),
        PlainFormat::Text => print::data(&reply.text),
    }
    Ok(Exit::Done)
}

/// What the command prints, in both formats. The text is bytes, because it may hold a path.
struct Reply {
    json: Value,
    text: Vec<u8>,
}

fn create(repo: &Repo, name: &str, from: &str) -> Result<Reply, Failure> {
    let settings = load_settings(repo)?;
    let from = commit_named(repo, from)?;
    let fork = repo.named_forks().create(name, from)?;
    let named = NamedFork { name: name.to_owned(), path: fork.path().to_owned(), from, head: Some(from) };
    let fill = || -> Result<()> {
        let run = Recorder::new(repo, &Silent);
        let mut tester = Tester::new(repo, &settings, &Silent, from, run.run()).using(fork);
        tester.must_prepare(repo.objects().tree_of(from)?)?;
        tester.fork()?.restore()?;
        for note in tester.notes().iter().chain(&repo.forks().take_notes()) {
            print::note(note);
        }
        Ok(())
    };
    if let Err(error) = fill() {
        repo.named_forks().remove(&named)?;
        return Err(error.into());
    }
    Ok(Reply { json: to_json(&named, &unsaved_work(repo, &named)?), text: [os::bytes_of(&named.path), b"\n"].concat() })
}

fn unsaved_work(repo: &Repo, fork: &NamedFork) -> Result<UnsavedWork> {
    Ok(UnsavedWork {
        uncommitted: repo.named_forks().uncommitted_in(fork)?,
        unpicked: pick::unpicked(repo, fork)?.iter().map(ToString::to_string).collect(),
        unfetched: repo.named_forks().unfetched_in(fork)?,
    })
}

fn to_json(fork: &NamedFork, work: &UnsavedWork) -> Value {
    json!({
        "name": fork.name,
        "path": fork.path.display().to_string(),
        "from": fork.from.to_string(),
        "head": fork.head.map(|head| head.to_string()),
        "uncommitted": work.uncommitted.iter().map(ToString::to_string).collect::<Vec<_>>(),
        "unpicked": work.unpicked,
        "unfetched": work.unfetched,
    })
}

fn list(repo: &Repo) -> Result<Reply> {
    let mut all = Vec::new();
    let mut text = String::new();
    for fork in repo.named_forks().list()? {
        let work = unsaved_work(repo, &fork)?;
        let held = if work.is_empty() { String::new() } else { format!("\t{}", one_line(&work.to_string())) };
        text += &format!("{}\t{}{held}\n", fork.name, one_line(&fork.path.display().to_string()));
        all.push(to_json(&fork, &work));
    }
    Ok(Reply { json: all.into(), text: text.into() })
}

fn remove(repo: &Repo, name: &str, force: bool) -> Result<Reply, Failure> {
    let unknown = || Failure::usage(format!("no fork named {name}"), "see `git fix fork --list`");
    let fork = repo.named_forks().list()?.into_iter().find(|fork| fork.name == name).ok_or_else(unknown)?;
    if !force {
        let work = unsaved_work(repo, &fork)?;
        if !work.is_empty() {
            let halt = SetupHalt::ForkHoldsWork { name: fork.name, path: fork.path, work };
            return Err(anyhow::Error::from(halt).into());
        }
    }
    repo.named_forks().remove(&fork)?;
    Ok(Reply { json: json!({"removed": [name]}), text: format!("removed {name}\n").into() })
}

/// What the fork holds that keeps it from being pruned.
fn reason_to_keep(repo: &Repo, fork: &NamedFork, force: bool) -> Result<Option<String>> {
    if !force {
        let work = unsaved_work(repo, fork)?;
        if !work.is_empty() {
            return Ok(Some(work.to_string()));
        }
    }
    Ok((fork.path == repo.root()).then(|| "the current directory".to_owned()))
}

fn prune(repo: &Repo, force: bool) -> Result<Reply> {
    let mut removed = Vec::new();
    let mut kept = Vec::new();
    let mut text = String::new();
    let idle = repo.forks().remove_idle()?;
    for fork in repo.named_forks().list()? {
        match reason_to_keep(repo, &fork, force)? {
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
    Ok(Reply { json: json!({"removed": removed, "kept": kept, "test_forks_removed": idle}), text: text.into() })
}
