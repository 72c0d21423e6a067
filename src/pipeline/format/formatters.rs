//! The formatters that are known by name.

/// Files that say how a project is built and checked.
pub const PROJECT_FILES: [&str; 17] = [
    "pyproject.toml",
    "ruff.toml",
    ".ruff.toml",
    "setup.cfg",
    "tox.ini",
    "noxfile.py",
    "package.json",
    "Makefile",
    "justfile",
    "Justfile",
    "lefthook.yml",
    ".pre-commit-config.yaml",
    ".gitlab-ci.yml",
    "scripts/check",
    "scripts/lint",
    "scripts/lint.sh",
    "scripts/format.sh",
];

pub struct Known {
    /// Also the name of its program.
    pub name: &'static str,
    /// The files to format in place follow these.
    pub arguments: &'static [&'static str],
    pub extensions: &'static [&'static str],
    /// A directory that has one of these uses it.
    pub own_files: &'static [&'static str],
    /// So does one with such text in its [`PROJECT_FILES`], or in a GitHub workflow.
    pub signs: &'static [&'static str],
}

/// Where two are used on a file, the later one has the last word.
pub static KNOWN: [Known; 7] = [
    Known {
        name: "black",
        arguments: &["--quiet"],
        extensions: &["py", "pyi"],
        own_files: &[],
        signs: &["[tool.black", "id: black\n", "psf/black@", "black --check", "black --diff", "black ."],
    },
    Known {
        name: "ruff",
        arguments: &["format", "--no-cache", "--force-exclude"],
        extensions: &["py", "pyi"],
        own_files: &[],
        signs: &["[tool.ruff.format", "\n[format]", "\nformat.", "ruff-format", "ruff format", r#""ruff", "format""#],
    },
    Known {
        name: "prettier",
        arguments: &["--write", "--ignore-unknown"],
        extensions: &[
            "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte", "astro", "html", "css", "scss",
            "less", "json", "jsonc", "json5", "yaml", "yml", "md", "mdx", "graphql",
        ],
        own_files: &[
            ".prettierrc",
            ".prettierrc.json",
            ".prettierrc.json5",
            ".prettierrc.yaml",
            ".prettierrc.yml",
            ".prettierrc.toml",
            ".prettierrc.js",
            ".prettierrc.cjs",
            ".prettierrc.mjs",
            ".prettierrc.ts",
            "prettier.config.js",
            "prettier.config.cjs",
            "prettier.config.mjs",
            "prettier.config.ts",
        ],
        signs: &[r#""prettier":"#, "id: prettier\n", "prettier --check"],
    },
    Known {
        name: "biome",
        arguments: &["format", "--write", "--no-errors-on-unmatched"],
        extensions: &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "css", "json", "jsonc", "graphql"],
        own_files: &["biome.json", "biome.jsonc"],
        signs: &[],
    },
    Known {
        name: RUSTFMT,
        arguments: &[],
        extensions: &["rs"],
        own_files: &["Cargo.toml", "rustfmt.toml", ".rustfmt.toml"],
        signs: &[],
    },
    Known { name: "gofmt", arguments: &["-w"], extensions: &["go"], own_files: &["go.mod"], signs: &[] },
    Known {
        name: "clang-format",
        arguments: &["-i"],
        extensions: &["c", "h", "cc", "hh", "cpp", "hpp", "cxx", "hxx", "m", "mm", "cu"],
        own_files: &[".clang-format", "_clang-format"],
        signs: &[],
    },
];

pub const RUSTFMT: &str = "rustfmt";

#[derive(Clone, Copy)]
pub enum Formatter<'a> {
    Known(&'static Known),
    /// A shell command from `fix.formatter`.
    Command(&'a str),
}

impl<'a> Formatter<'a> {
    pub fn from_setting(value: &'a str) -> Self {
        let name = if value == "ruff format" { "ruff" } else { value };
        KNOWN.iter().find(|known| known.name == name).map_or(Self::Command(value), Self::Known)
    }

    pub fn name(self) -> &'a str {
        match self {
            Self::Known(known) => known.name,
            Self::Command(_) => "fix.formatter",
        }
    }

    /// Whether the formatter may read its settings, or its own code, from a file with this name and content.
    /// Such a file is not formatted, since a fix to it would then decide how the others are.
    pub fn is_configured_by(self, file_name: &str, content: &[u8]) -> bool {
        if file_name == "package.json" {
            let package = serde_json::from_slice::<serde_json::Value>(content);
            return package.is_ok_and(|package| package.get("prettier").is_some());
        }
        match self {
            Self::Known(known) => known.own_files.contains(&file_name),
            Self::Command(command) => {
                file_name.starts_with('.')
                    || command.split([' ', '/', '=', '\'', '"']).any(|word| word == file_name)
                    || PROJECT_FILES.contains(&file_name)
                    || KNOWN.iter().any(|known| known.own_files.contains(&file_name))
            }
        }
    }
}
