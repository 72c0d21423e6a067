//! A fixer or a reviewer: a preset, the editor or a shell command, and how it is called.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result};

use super::call::{Answer, Call};
use super::hidden::Hidden;
use super::preset::{Preset, presets_on_path};
use super::{describe, editor};
use crate::model::halt::FixerHalt;
use crate::model::text::{one_line, printable, truncate};
use crate::model::{Halt, ModelTier};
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

impl Agent {
    /// A preset's name, `editor`, or a shell command.
    pub fn new(name: &str) -> Self {
        let name = name.trim();
        let kind = match Preset::named(name) {
            Some(preset) => Kind::Preset(preset),
            None if name == "editor" => Kind::Editor,
            None => Kind::Command,
        };
        Self { name: name.to_owned(), kind }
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

    /// How many bytes of output fit into its prompt. A preset's model has a window of 200,000 tokens or more, which
    /// must hold the rest of the prompt and the agent's work too.
    pub fn room_for_output(&self) -> usize {
        if self.is_preset() { 400_000 } else { usize::MAX }
    }

    pub fn default_model(&self, tier: ModelTier) -> Option<&str> {
        match (self.kind, tier) {
            (Kind::Preset(Preset::Claude), ModelTier::Standard) => Some("sonnet"),
            (Kind::Preset(Preset::Claude), ModelTier::Strong) => Some("opus"),
            _ => None,
        }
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

    /// After a command has failed, tells whether that is because its script is in the user's directory but not in
    /// `fork`. The script is the first word, or the second after an interpreter.
    pub fn check_reachable(&self, fork: &Path) -> Result<(), Halt> {
        if self.kind != Kind::Command {
            return Ok(());
        }
        let words = shlex::split(&self.name).unwrap_or_default();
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
        call.write_scratch("finding.json", &format!("{:#}\n", describe::json(call.finding_id, call.finding)))?;
        call.write_scratch("prompt.md", call.prompt)?;
        let command = match self.kind {
            Kind::Editor => return editor::open(call),
            Kind::Preset(preset) => preset.command(call),
            Kind::Command => Cmd::shell(&self.name),
        };
        let create = |name: &str| {
            let path = call.scratch.join(name);
            File::create(&path).with_context(|| format!("cannot write {}", path.display()))
        };
        let settings = match self.kind {
            Kind::Preset(preset) if !call.trusts_branch => preset.settings_without_a_switch(),
            _ => &[],
        };
        let _hidden = Hidden::hide(call.fork, settings.iter().copied().filter(|name| (call.is_committed)(name)))?;
        let exit = call.prepare(command).input(call.prompt).supervise_apart(
            &create("stdout")?,
            &create("stderr")?,
            call.timeout,
        )?;
        let (stdout, stderr) = (call.read_scratch("stdout"), call.read_scratch("stderr"));
        let answer = match self.kind {
            Kind::Preset(preset) => preset.read_answer(call, &stdout, &stderr)?,
            _ => Answer { text: stdout.clone(), trouble: None },
        };
        let ending = match exit {
            Exit::Code(0) => None,
            Exit::Code(code) => Some(format!("exited with {code}")),
            Exit::Signal => Some("was killed by a signal".to_owned()),
            Exit::TimedOut => Some(format!("timed out after {} s (fix.fixerTimeout)", call.timeout.as_secs())),
        };
        // An agent that prints its prompt back must not be taken to have answered with the examples in it.
        let without_prompt = |text: &str| text.replace(call.prompt.trim(), "");
        let causes: Vec<String> = ending.into_iter().chain(answer.trouble).collect();
        let trouble = (!causes.is_empty()).then(|| {
            let summary = truncate(&one_line(&causes.join("; ")), 400);
            let said = if answer.text.trim().is_empty() { &stdout } else { &answer.text };
            let all = format!("{} {summary}\n{}{}", call.role.name(), tail(&stderr), tail(&without_prompt(said)));
            all.trim_end().to_owned()
        });
        Ok(Answer { text: without_prompt(&answer.text), trouble })
    }
}

/// The last few lines that are not blank.
fn tail(output: &str) -> String {
    let last: Vec<&str> = output.lines().rev().filter(|line| !line.trim().is_empty()).take(9).collect();
    last.iter().rev().map(|line| printable(&truncate(line, 300)) + "\n").collect()
}
