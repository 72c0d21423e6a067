//! Why a fixer or a reviewer cannot be used.

use super::wording::Wording;
use crate::model::text::one_line;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FixerHalt {
    PresetNotInstalled {
        name: String,
        install_command: &'static str,
    },
    EditorNeedsTerminal,
    /// One bare word that names no program, which is how a misspelt preset looks.
    UnknownProgram {
        name: String,
        installed_presets: Vec<&'static str>,
    },
    ScriptNotInFork {
        script: String,
    },
}

impl FixerHalt {
    pub(super) fn wording(&self) -> Wording {
        match self {
            Self::PresetNotInstalled { name, install_command } => {
                Wording::new(not_on_path(name), format!("install it with `{install_command}`, or choose another"))
            }
            Self::EditorNeedsTerminal => {
                Wording::new("the editor needs a terminal", "run this in a terminal, or choose another fixer")
            }
            Self::UnknownProgram { name, installed_presets } => {
                let presets: String = installed_presets.iter().map(|preset| format!("{preset}, ")).collect();
                Wording::new(not_on_path(name), format!("choose {presets}editor or a shell command"))
            }
            Self::ScriptNotInFork { script } => Wording::new(
                format!("{script} is not in the fork, where fixers and reviewers run"),
                "name it by its absolute path, or commit it and name it from the repository's root",
            ),
        }
    }
}

fn not_on_path(name: &str) -> String {
    format!("{} is not on PATH", one_line(name))
}
