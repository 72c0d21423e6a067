//! Where the user's programs look for man pages, completions and skills.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::cli::manual::completion::{self, FISH_BRIDGE, Shell};
use crate::cli::manual::pages;
use crate::os::{self, Cmd};

pub struct Places {
    home: PathBuf,
    data: PathBuf,
    config: PathBuf,
}

impl Places {
    pub fn find() -> Result<Self> {
        let home = std::env::home_dir().filter(|dir| dir.is_absolute()).context("no home directory; set HOME")?;
        let data = dir_from_env("XDG_DATA_HOME").unwrap_or_else(|| home.join(".local/share"));
        let config = dir_from_env("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config"));
        Ok(Self { home, data, config })
    }

    pub fn installed_list(&self) -> PathBuf {
        self.data.join("git-fix/installed.json")
    }

    /// man looks in `../share/man` of each directory on `PATH`, so pages beside the binary need no setting.
    pub fn man_dir(&self) -> PathBuf {
        let prefix = || {
            let binary = which::which("git-fix").ok()?;
            let prefix = binary.parent().filter(|dir| dir.ends_with("bin"))?.parent()?;
            let is_users = os::is_owned_by_user(prefix) && os::can_write(prefix);
            // `/` and `/usr` belong to the system's package manager, even when root runs setup.
            (is_users && prefix != Path::new("/") && prefix != Path::new("/usr")).then(|| prefix.join("share"))
        };
        prefix().unwrap_or_else(|| self.data.clone()).join("man")
    }

    pub fn zsh_dir(&self) -> PathBuf {
        self.data.join("zsh/site-functions")
    }

    /// The path and the content of each man page and completion script.
    pub fn manual(&self, cli: &clap::Command) -> Vec<(PathBuf, String)> {
        let man = self.man_dir();
        let pages = pages::all(cli).into_iter().map(|(name, source)| {
            let section = name.rsplit('.').next().unwrap_or_default();
            (man.join(format!("man{section}")).join(name), source)
        });
        let bash = std::env::var_os("BASH_COMPLETION_USER_DIR")
            .and_then(|dirs| std::env::split_paths(&dirs).find(|dir| dir.is_absolute()))
            .unwrap_or_else(|| self.data.join("bash-completion"));
        let scripts = [
            (bash.join("completions/git-fix"), completion::script(cli, Shell::Bash)),
            (self.zsh_dir().join("_git-fix"), completion::script(cli, Shell::Zsh)),
            (self.config.join("fish/completions/git-fix.fish"), completion::script(cli, Shell::Fish)),
            (self.config.join("fish/conf.d/git-fix.fish"), FISH_BRIDGE.to_owned()),
        ];
        pages.chain(scripts).collect()
    }

    pub fn skills(&self) -> Vec<(PathBuf, String)> {
        let skill = |(variable, default)| {
            let dir = dir_from_env(variable).unwrap_or_else(|| self.home.join::<&str>(default));
            (dir.join("skills/git-fix/SKILL.md"), include_str!("../../../skill/SKILL.md").to_owned())
        };
        [("CLAUDE_CONFIG_DIR", ".claude"), ("CODEX_HOME", ".codex")].map(skill).into()
    }
}

fn dir_from_env(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).map(PathBuf::from).filter(|dir| dir.is_absolute())
}

/// The page that `git fix --help` would show.
pub fn man_page() -> Option<PathBuf> {
    let output = Cmd::new("man").args(["-w", "git-fix"]).capture().ok().filter(|output| output.status.success())?;
    // On a minimised Ubuntu, `man` is a stub that prints advice and exits 0, so check that the page exists.
    String::from_utf8_lossy(&output.stdout).lines().next().map(PathBuf::from).filter(|page| page.is_file())
}
