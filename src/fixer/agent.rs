//! One call of a fixer or a reviewer.

use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use super::preset::{Preset, presets_on_path};
use super::{describe, editor};
use crate::model::halt::FixerHalt;
use crate::model::text::{one_line, printable, truncate};
use crate::model::{Finding, Halt, ModelTier};
use crate::os::{self, Cmd, Exit};

#[derive(Debug, Clone)]
pub struct Agent {
    name: String,
    kind: Kind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Preset(Preset),
    Editor,
    Command,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Fixer,
    Reviewer,
}

pub struct Call<'a> {
    pub role: Role,
    pub specialty: Option<&'a str>,
    pub prompt: &'a str,
    pub finding_id: &'a str,
    pub finding: &'a Finding,
    /// The files to work on, from the fork's root; the finding's own comes first.
    pub files: &'a [String],
    pub model: Option<&'a str>,
    pub round: usize,
    /// A person at the editor is not held to it.
    pub timeout: Duration,
    /// What `git var GIT_EDITOR` prints.
    pub editor: &'a str,
    /// An empty directory outside the fork, which is left as the log of this call.
    pub scratch: &'a Path,
    /// Sets the fork as the command's directory, and its environment.
    pub enter: &'a dyn Fn(Cmd) -> Cmd,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Answer {
    /// The final text.
    pub text: String,
    /// Why the call did not end well. The first line says it in short.
    pub trouble: Option<String>,
}

impl Agent {
    /// A preset's name, `editor`, or a shell command.
    pub fn new(name: &str) -> Self {
        let name = name.trim();
        let other = if name == "editor" { Kind::Editor } else { Kind::Command };
        Self { name: name.to_owned(), kind: Preset::named(name).map_or(other, Kind::Preset) }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn is_preset(&self) -> bool {
        matches!(self.kind, Kind::Preset(_))
    }

    pub fn is_editor(&self) -> bool {
        self.kind == Kind::Editor
    }

    pub fn default_model(&self, tier: ModelTier) -> Option<&str> {
        (self.kind == Kind::Preset(Preset::Claude)).then_some(match tier {
            ModelTier::Standard => "sonnet",
            ModelTier::Strong => "opus",
        })
    }

    /// A shell command is only checked when it is one bare word, which is how a misspelt preset looks.
    pub fn check_installed(&self) -> Result<(), Halt> {
        let name = self.name.clone();
        match self.kind {
            Kind::Preset(preset) if which::which(&name).is_err() => {
                Err(FixerHalt::PresetNotInstalled { name, install_command: preset.install_command() }.into())
            }
            Kind::Editor if os::open_terminal().is_err() => Err(FixerHalt::EditorNeedsTerminal.into()),
            Kind::Command if self.is_unknown_word() => {
                Err(FixerHalt::UnknownProgram { name, installed_presets: presets_on_path() }.into())
            }
            _ => Ok(()),
        }
    }

    /// Explains a failed command that names a script which is here, but not in `fork`.
    pub fn check_reachable(&self, fork: &Path) -> Result<(), Halt> {
        let words = shlex::split(&self.name).filter(|_| self.kind == Kind::Command).unwrap_or_default();
        match words.iter().take(2).find(|word| Path::new(word).is_file() && !fork.join(word).exists()) {
            Some(script) => Err(FixerHalt::ScriptNotInFork { script: script.clone() }.into()),
            None => Ok(()),
        }
    }

    fn is_unknown_word(&self) -> bool {
        let lookup = || Cmd::shell("command -v -- \"$1\"").arg(&self.name).capture();
        self.name.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_'))
            && lookup().is_ok_and(|found| !found.status.success())
    }

    pub fn call(&self, call: &Call<'_>) -> Result<Answer> {
        call.keep("finding.json", &format!("{:#}\n", describe::json(call.finding_id, call.finding)))?;
        call.keep("prompt.md", call.prompt)?;
        let command = match self.kind {
            Kind::Editor => return editor::open(call),
            Kind::Preset(preset) => preset.command(call),
            Kind::Command => Cmd::shell(&self.name),
        };
        let create = |name: &str| {
            let path = call.scratch.join(name);
            File::create(&path).with_context(|| format!("cannot write {}", path.display()))
        };
        let exit = call.prepare(command).input(call.prompt).supervise_apart(
            &create("stdout")?,
            &create("stderr")?,
            call.timeout,
        )?;
        let (stdout, stderr) = (call.kept("stdout"), call.kept("stderr"));
        let answer = match self.kind {
            Kind::Preset(preset) => preset.finish(call, &stdout, &stderr)?,
            _ => Answer { text: stdout.clone(), trouble: None },
        };
        let ending = match exit {
            Exit::Code(0) => None,
            Exit::Code(code) => Some(format!("exited with {code}")),
            Exit::Signal => Some("was killed by a signal".to_owned()),
            Exit::TimedOut => Some(format!("timed out after {} s (fix.fixerTimeout)", call.timeout.as_secs())),
        };
        let unechoed = |text: &str| text.replace(call.prompt.trim(), "");
        let causes: Vec<String> = ending.into_iter().chain(answer.trouble).collect();
        let trouble = (!causes.is_empty()).then(|| {
            let summary = truncate(&one_line(&causes.join("; ")), 400);
            let said = if answer.text.trim().is_empty() { &stdout } else { &answer.text };
            let all = format!("{} {summary}\n{}{}", call.role.name(), tail(&stderr), tail(&unechoed(said)));
            all.trim_end().to_owned()
        });
        Ok(Answer { text: unechoed(&answer.text), trouble })
    }
}

impl Role {
    fn name(self) -> &'static str {
        match self {
            Self::Fixer => "fixer",
            Self::Reviewer => "reviewer",
        }
    }
}

impl Call<'_> {
    pub(super) fn prepare(&self, command: Cmd) -> Cmd {
        (self.enter)(command)
            .env("GIT_FIX_FINDING", self.scratch.join("finding.json"))
            .env("GIT_FIX_ROLE", self.role.name())
            .env("GIT_FIX_SPECIALTY", self.specialty.unwrap_or_default())
            .env("GIT_FIX_MODEL", self.model.unwrap_or_default())
            .env("GIT_FIX_ROUND", self.round.to_string())
    }

    pub(super) fn keep(&self, name: &str, content: &str) -> Result<()> {
        let path = self.scratch.join(name);
        fs::write(&path, content).with_context(|| format!("cannot write {}", path.display()))
    }

    /// What a program left in the scratch directory, if anything.
    pub(super) fn kept(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.scratch.join(name)).unwrap_or_default()).into_owned()
    }
}

fn tail(output: &str) -> String {
    let last: Vec<&str> = output.lines().rev().filter(|line| !line.trim().is_empty()).take(9).collect();
    last.iter().rev().map(|line| printable(&truncate(line, 300)) + "\n").collect()
}
