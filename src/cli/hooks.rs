//! `git fix hooks`

use std::path::Path;

use clap::{Subcommand, ValueEnum};
use serde_json::{Value, json};

use super::exit::Exit;
use super::options::PlainFormat;
use super::{CommandResult, find_repo, print, render};
use crate::hooks::{Hook, HookFile, HookState, owner};
use crate::model::halt::SetupHalt;
use crate::model::text::one_line;
use crate::repo::Repo;

const LINT_SETTING: &str = "fix.lintStaged";

/// Install, remove or show the git hooks
///
/// The hooks go where git looks for them, so core.hooksPath and linked worktrees work. A hook that
/// is already there is kept, runs first, and gets the same arguments and input.
#[derive(clap::Args)]
#[command(after_long_help = "Examples:
  # Verify every push
  git fix hooks install
  # Check commits too
  git fix hooks install pre-commit commit-msg
  # Put the linters' verified fixes in each commit
  git fix hooks install --lint
  # Put everything back as it was
  git fix hooks uninstall")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Install hooks
    ///
    /// Where husky, lefthook, pre-commit or overcommit manages a hook, or the hooks directory is
    /// tracked or shared between repositories, it changes nothing, prints the lines to add, and exits 3.
    Install {
        /// The hooks to install [default: pre-push]
        #[arg(value_name = "HOOK")]
        hooks: Vec<HookArg>,

        /// Install pre-commit too, and have it run `git fix lint --staged`
        #[arg(long)]
        lint: bool,

        /// Install into a managed, tracked or shared directory, and replace an edited shim
        #[arg(short, long)]
        force: bool,
    },
    /// Remove hooks, and restore those that were there before
    Uninstall {
        /// The hooks to remove [default: all]
        #[arg(value_name = "HOOK")]
        hooks: Vec<HookArg>,

        /// Remove an edited shim too
        #[arg(short, long)]
        force: bool,
    },
    /// Show which hooks are installed
    Status {
        /// The hooks to show [default: all]
        #[arg(value_name = "HOOK")]
        hooks: Vec<HookArg>,

        /// The output's format
        #[arg(long, value_enum, default_value = "text")]
        format: PlainFormat,
    },
}

#[derive(Clone, Copy, ValueEnum)]
enum HookArg {
    /// Verify the tip of each pushed ref: syntax, then the tests
    PrePush,
    /// Check the staged content for conflict markers, placeholders and syntax errors
    PreCommit,
    /// Refuse a subject that only says that feedback was addressed
    CommitMsg,
}

pub fn run(args: Args) -> CommandResult {
    let repo = find_repo()?;
    match args.action {
        Action::Install { mut hooks, lint, force } => {
            hooks.extend(lint.then_some(HookArg::PreCommit));
            install(&repo, &hook_files(&repo, &hooks, &[Hook::PrePush])?, lint, force)?;
        }
        Action::Uninstall { hooks, force } => uninstall(&repo, &hook_files(&repo, &hooks, &Hook::ALL)?, force)?,
        Action::Status { hooks, format } => {
            let hook_files = hook_files(&repo, &hooks, &Hook::ALL)?;
            match format {
                PlainFormat::Text => {
                    for hook_file in &hook_files {
                        print_status(hook_file, &describe(&repo, hook_file));
                    }
                }
                PlainFormat::Json => print::data(&render::json(&hook_files.iter().map(to_json).collect::<Vec<_>>())?),
            }
        }
    }
    Ok(Exit::Done)
}

fn hook_files(repo: &Repo, named: &[HookArg], default: &[Hook]) -> anyhow::Result<Vec<HookFile>> {
    let named = named.iter().map(|hook| match hook {
        HookArg::PrePush => Hook::PrePush,
        HookArg::PreCommit => Hook::PreCommit,
        HookArg::CommitMsg => Hook::CommitMsg,
    });
    let mut hooks: Vec<Hook> = named.collect();
    hooks.sort();
    hooks.dedup();
    let hooks = if hooks.is_empty() { default } else { &hooks };
    hooks.iter().map(|&hook| HookFile::of(repo, hook)).collect()
}

fn install(repo: &Repo, hook_files: &[HookFile], lint: bool, force: bool) -> anyhow::Result<()> {
    for hook_file in hook_files {
        hook_file.check_install(force)?;
    }
    let mut refusal = None;
    for hook_file in
        hook_files.iter().filter(|hook_file| !force && matches!(hook_file.state, HookState::Absent | HookState::Other))
    {
        let Some(owner) = hook_file.owner else { continue };
        for (file, lines) in owner::additions(owner, repo.root(), &hook_file.path, hook_file.hook) {
            print::out(&format!("# Add to {}:\n{lines}", display_path(repo, &file)));
        }
        refusal.get_or_insert(SetupHalt::HookHasOwner { hook: hook_file.hook.name(), owner });
    }
    if let Some(halt) = refusal {
        if lint {
            print::out(&format!("# Then run:\ngit config {LINT_SETTING} true\n"));
        }
        return Err(halt.into());
    }
    if lint {
        repo.git_config().set_locally(LINT_SETTING, Some("true"))?;
    }
    for hook_file in hook_files {
        let already = if hook_file.install()? { "" } else { "already " };
        print_status(hook_file, &format!("{already}{}", describe(repo, &HookFile::of(repo, hook_file.hook)?)));
    }
    Ok(())
}

fn uninstall(repo: &Repo, hook_files: &[HookFile], force: bool) -> anyhow::Result<()> {
    for hook_file in hook_files {
        hook_file.check_unmodified(force)?;
    }
    for hook_file in hook_files {
        if hook_file.hook == Hook::PreCommit {
            repo.git_config().set_locally(LINT_SETTING, None)?;
        }
        let status = match (hook_file.uninstall()?, &hook_file.kept) {
            (true, Some(_)) => "removed; the earlier hook is back".to_owned(),
            (true, None) => "removed".to_owned(),
            (false, _) if hook_file.state == HookState::Called => {
                format!("{}; remove the call there", describe(repo, hook_file))
            }
            (false, _) => describe(repo, hook_file),
        };
        print_status(hook_file, &status);
    }
    Ok(())
}

fn print_status(hook_file: &HookFile, text: &str) {
    print::out(&format!("{:<10}  {text}\n", hook_file.hook.name()));
}

pub fn describe(repo: &Repo, hook_file: &HookFile) -> String {
    let path = display_path(repo, &hook_file.path);
    let mut state = match (hook_file.state, hook_file.owner) {
        (HookState::Installed, _) => format!("installed as {path}"),
        (HookState::NotExecutable, _) => format!("not run: {path} is not executable"),
        (HookState::Modified, _) => format!("installed as {path}, edited or from another version"),
        (HookState::Called, Some(owner)) => {
            format!("called from {}", display_path(repo, &owner::config_file(owner, repo.root(), &hook_file.path)))
        }
        (HookState::Called, None) => format!("called from {path}"),
        (HookState::Other | HookState::Absent, Some(owner)) => format!("not installed; {}", owner.claim()),
        (HookState::Other, None) => format!("not installed; {path} is another hook"),
        (HookState::Absent, None) => "not installed".to_owned(),
    };
    if hook_file.hook == Hook::PreCommit
        && matches!(hook_file.state, HookState::Installed | HookState::Modified | HookState::Called)
        && repo.git_config().flag(LINT_SETTING, false).unwrap_or_default()
    {
        state += ", with `git fix lint --staged`";
    }
    match (&hook_file.kept, hook_file.state) {
        (None, _) => state,
        (Some(kept), HookState::Installed | HookState::Modified) => {
            format!("{state}; {} runs first", display_path(repo, kept))
        }
        (Some(kept), _) => format!("{state}; {} is kept but does not run", display_path(repo, kept)),
    }
}

pub fn to_json(hook_file: &HookFile) -> Value {
    json!({
        "hook": hook_file.hook.name(),
        "state": hook_file.state,
        "path": hook_file.path.to_string_lossy(),
        "kept": hook_file.kept.as_deref().map(Path::to_string_lossy),
        "owner": hook_file.owner.map(|owner| owner.name()),
    })
}

fn display_path(repo: &Repo, path: &Path) -> String {
    one_line(&path.strip_prefix(repo.root()).unwrap_or(path).to_string_lossy())
}
