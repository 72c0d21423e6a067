//! The steps of a test command, and what each is for.

use super::command::{SimpleCommand, split_chain};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Lint,
    Types,
    Build,
    /// The tests, or something that they may need.
    Other,
}

const LINTERS: &[&str] = &[
    "actionlint",
    "biome",
    "black",
    "clang-format",
    "clang-tidy",
    "codespell",
    "cppcheck",
    "cspell",
    "dprint",
    "eslint",
    "flake8",
    "gofmt",
    "golangci-lint",
    "hadolint",
    "isort",
    "jscs",
    "jshint",
    "knip",
    "luacheck",
    "markdownlint",
    "markdownlint-cli2",
    "oxfmt",
    "oxlint",
    "phpcs",
    "phpstan",
    "pre-commit",
    "prettier",
    "pycodestyle",
    "pyflakes",
    "pylint",
    "remark",
    "rubocop",
    "ruff",
    "rustfmt",
    "semistandard",
    "shellcheck",
    "shfmt",
    "standard",
    "standardrb",
    "staticcheck",
    "stylelint",
    "ts-standard",
    "tslint",
    "typos",
    "xo",
    "yamllint",
];
const TYPE_CHECKERS: &[&str] = &["basedpyright", "mypy", "pyright", "svelte-check", "tsd", "tstyche"];
const COMPILERS: &[&str] = &["tsc", "tsgo", "vue-tsc"];
const BUNDLERS: &[&str] = &["babel", "esbuild", "microbundle", "rollup", "tsdown", "tsup", "unbuild", "webpack"];

/// The programs that lint or check types, and run no code.
pub fn checkers() -> impl Iterator<Item = &'static str> {
    LINTERS.iter().chain(TYPE_CHECKERS).copied()
}

impl Role {
    fn of_command(text: &str) -> Self {
        let Some(command) = SimpleCommand::parse(text) else { return Self::Other };
        let runs = |programs| command.find(programs).is_some();
        let runs_subcommand = |program, subcommand| command.find_subcommand(program, subcommand).is_some();
        if runs(LINTERS)
            || runs_subcommand("cargo", "clippy")
            || runs_subcommand("cargo", "fmt")
            || runs_subcommand("go", "vet")
        {
            Self::Lint
        } else if runs(TYPE_CHECKERS) || (runs(COMPILERS) && command.has("--noEmit")) {
            Self::Types
        } else if runs(COMPILERS) || runs(BUNDLERS) {
            Self::Build
        } else {
            Self::Other
        }
    }

    /// What a script or a make target is for, going by a name such as `test:lint`.
    pub fn of_name(name: &str) -> Self {
        let name = name.to_ascii_lowercase();
        let has = |wanted: &[&str]| name.split([':', '-', '_']).any(|word| wanted.contains(&word));
        if has(&["typecheck", "mypy", "pyright"]) || name.contains("type-check") {
            Self::Types
        } else if has(&["lint", "eslint", "prettier", "fmt", "flake8", "ruff", "clippy"]) || name == "format" {
            Self::Lint
        } else if has(&["build", "compile"]) && !has(&["test"]) {
            Self::Build
        } else {
            Self::Other
        }
    }
}

/// A command, or a call of a script that has steps of its own.
#[derive(Debug, Clone)]
pub struct Step {
    pub text: String,
    pub role: Role,
    pub inner: Vec<Step>,
}

impl Step {
    pub fn chain(script: &str) -> Vec<Self> {
        let step = |text: &str| Self { text: text.to_owned(), role: Role::of_command(text), inner: Vec::new() };
        split_chain(script).into_iter().map(step).collect()
    }

    /// The commands that it runs in the end.
    pub fn leaves(&self) -> Vec<&Self> {
        if self.inner.is_empty() { vec![self] } else { self.inner.iter().flat_map(Self::leaves).collect() }
    }
}

/// The steps that have one of these roles. A script is taken apart only if some of its steps must go.
pub fn keep(steps: &[Step], roles: &[Role]) -> Vec<Step> {
    let mut kept = Vec::new();
    for step in steps {
        if step.leaves().iter().all(|leaf| roles.contains(&leaf.role)) {
            kept.push(step.clone());
        } else {
            kept.extend(keep(&step.inner, roles));
        }
    }
    kept
}

/// One shell command that runs the steps in order, and stops at the first that fails.
pub fn join<'a>(steps: impl IntoIterator<Item = &'a str>) -> String {
    let steps: Vec<&str> = steps.into_iter().collect();
    if let [only] = steps[..] {
        return only.to_owned();
    }
    let grouped = |text: &str| match SimpleCommand::parse(text) {
        Some(_) => text.to_owned(),
        // In a subshell, these would not reach the later steps.
        None if [". ", "source ", "cd ", "export "].iter().any(|start| text.starts_with(start)) => {
            format!("{{ {text}\n}}")
        }
        None => format!("({text})"),
    };
    steps.into_iter().map(grouped).collect::<Vec<_>>().join(" && ")
}
