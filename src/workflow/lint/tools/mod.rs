//! The linters that are known by name. To add one, write a file here that has a `TOOL`, and list it in [`TOOLS`].

mod biome;
mod clang_tidy;
mod clippy;
mod codespell;
mod eslint;
mod go_vet;
mod golangci_lint;
mod oxlint;
mod remark;
mod rubocop;
mod ruff;
pub mod shellcheck;
mod stylelint;
mod tool;
mod typos;
mod xo;

pub use tool::{Fixes, OwnFixer, Parts, Request, Sources, Stream, Tool};

/// In the order in which they run.
pub static TOOLS: &[Tool] = &[
    ruff::TOOL,
    eslint::TOOL,
    clippy::TOOL,
    shellcheck::TOOL,
    biome::TOOL,
    oxlint::TOOL,
    xo::TOOL,
    stylelint::TOOL,
    golangci_lint::TOOL,
    go_vet::TOOL,
    rubocop::TOOL,
    clang_tidy::TOOL,
    typos::TOOL,
    codespell::TOOL,
];

/// Where one of these is detected for the current directory, it gets the arguments that name no linter, and its
/// failure halts the run. Scripts rely on both, so that detecting more linters must change neither.
pub const PRIMARY: [&str; 4] = [ruff::TOOL.name, eslint::TOOL.name, clippy::TOOL.name, shellcheck::TOOL.name];
