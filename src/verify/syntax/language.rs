//! Which checker a file needs, by its name and its shebang.

use super::programs::Program;
use crate::model::RepoPath;
use crate::model::text;

#[derive(Debug, PartialEq, Eq)]
pub enum Language {
    Python,
    JavaScript,
    TypeScript,
    Json,
    JsonWithComments,
    Yaml,
    Toml,
    Rust,
    Program(Program),
    /// No checker. The text completes "no checker for", as in `.md files`.
    Unknown(String),
}

impl Language {
    pub fn of(path: &RepoPath, content: &[u8]) -> Self {
        let extension = path.extension();
        // The extension of a shell script says less than its shebang: bash rejects valid zsh.
        let script = |default: &str| Self::run_by(interpreter(content).as_deref().unwrap_or(default));
        match extension.as_str() {
            "py" | "pyi" | "pyw" => Self::Python,
            "js" | "mjs" | "cjs" => Self::JavaScript,
            // Node rejects JSX.
            "ts" | "mts" | "cts" | "tsx" | "jsx" => Self::TypeScript,
            "jsonc" | "code-workspace" | "code-snippets" => Self::JsonWithComments,
            "json" if allows_comments(path) => Self::JsonWithComments,
            "json" => Self::Json,
            "yaml" | "yml" => Self::Yaml,
            "toml" => Self::Toml,
            "rs" => Self::Rust,
            "go" => Self::Program(Program::Gofmt),
            "rb" | "rake" | "gemspec" => Self::Program(Program::Ruby),
            "php" => Self::Program(Program::Php),
            "sh" | "bash" => script("bash"),
            "zsh" | "ksh" => script(&extension),
            "bats" => Self::run_by("bats"),
            _ if matches!(path.name(), "Gemfile" | "Rakefile") => Self::Program(Program::Ruby),
            _ => match interpreter(content) {
                Some(name) => Self::run_by(&name),
                None if extension.is_empty() => Self::Unknown("files without an extension".into()),
                None => Self::Unknown(format!(".{} files", text::one_line(&extension))),
            },
        }
    }

    fn run_by(interpreter: &str) -> Self {
        match interpreter.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
            "python" | "pypy" => Self::Python,
            "node" | "nodejs" => Self::JavaScript,
            "bash" => Self::Program(Program::Bash),
            "sh" => Self::Program(Program::Sh),
            "dash" => Self::Program(Program::Dash),
            "ksh" => Self::Program(Program::Ksh),
            "zsh" => Self::Program(Program::Zsh),
            "ruby" => Self::Program(Program::Ruby),
            "php" => Self::Program(Program::Php),
            _ => Self::Unknown(format!("{} scripts", text::truncate(&text::one_line(interpreter), 40))),
        }
    }
}

/// Whether the file's language cannot be read from UTF-16. `text` is the file, decoded.
pub fn needs_utf8(path: &RepoPath, text: &[u8]) -> bool {
    matches!(
        Language::of(path, text),
        Language::Python | Language::JavaScript | Language::Toml | Language::Rust | Language::Program(_)
    )
}

/// Whether the program that owns this `.json` file takes comments and trailing commas.
fn allows_comments(path: &RepoPath) -> bool {
    const PREFIXES: &[&str] = &["tsconfig", "jsconfig", "devcontainer", "eslintrc", "babelrc", "oxlintrc"];
    const NAMES: &[&str] = &[
        "api-extractor.json",
        "babel.config.json",
        "cspell.json",
        "deno.json",
        "language-configuration.json",
        "markdownlint.json",
        "nx.json",
        "pyrightconfig.json",
        "rush.json",
        "tsdoc.json",
        "tslint.json",
        "turbo.json",
        "typedoc.json",
    ];
    let name = path.name().trim_start_matches('.');
    NAMES.contains(&name)
        || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || name.ends_with(".tsconfig.json")
        || path.components().any(|part| matches!(part, b".vscode" | b".devcontainer" | b".zed"))
}

/// The name of the program that the shebang asks for, seen through `env`.
fn interpreter(content: &[u8]) -> Option<String> {
    let content = content.strip_prefix("\u{feff}".as_bytes()).unwrap_or(content);
    let line = String::from_utf8_lossy(content.strip_prefix(b"#!")?.split(|&b| b == b'\n').next()?);
    let base_name = |word: &str| word.trim_matches(['"', '\'']).rsplit('/').next().map(str::to_owned);
    let mut words = line.split_whitespace();
    let program = base_name(words.next()?)?;
    if program != "env" {
        return Some(program);
    }
    while let Some(word) = words.next() {
        match word.strip_prefix("--split-string=").or_else(|| word.strip_prefix("-S")).unwrap_or(word) {
            "-u" | "--unset" | "-C" | "--chdir" | "-P" => drop(words.next()),
            word if word.is_empty() || word.starts_with('-') || word.contains('=') => {}
            word => return base_name(word),
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::super::testing::path;
    use super::*;

    #[test]
    fn goes_by_the_extension_then_the_shebang() {
        let unknown = |files: &str| Language::Unknown(files.into());
        for (name, content, language) in [
            ("a.PY", "#!/bin/sh", Language::Python),
            ("bin/tool", "#!/usr/bin/python3.11 -u\r\n", Language::Python),
            ("tool.cgi", "#! /usr/bin/env node", Language::JavaScript),
            ("a.jsx", "", Language::TypeScript),
            ("a.sh", "", Language::Program(Program::Bash)),
            ("a.sh", "#!/bin/sh -e", Language::Program(Program::Sh)),
            ("a.sh", "#!/usr/bin/env zsh", Language::Program(Program::Zsh)),
            ("a", "#!/usr/bin/env -S -u X A=/b bash -eu", Language::Program(Program::Bash)),
            ("a", "#!/usr/bin/env -Sbash -e", Language::Program(Program::Bash)),
            ("a.ksh", "", Language::Program(Program::Ksh)),
            ("Gemfile", "", Language::Program(Program::Ruby)),
            ("a.sh", "#!/usr/bin/env bats", unknown("bats scripts")),
            ("a.bats", "#!/bin/bash", unknown("bats scripts")),
            ("a.sh", "#!/usr/bin/fish", unknown("fish scripts")),
            ("README.md", "# a", unknown(".md files")),
            ("Makefile", "#!", unknown("files without an extension")),
        ] {
            assert_eq!(Language::of(&path(name), content.as_bytes()), language, "{name} {content}");
        }
    }
}
