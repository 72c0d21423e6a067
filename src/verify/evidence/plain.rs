//! Comments and documentation in the files that no grammar reads. In doubt, a line is code.

use std::ops::Range;

use crate::model::RepoPath;

const COMPILED: &[&str] = &["c", "cc", "cpp", "cs", "cxx", "dart", "h", "hpp", "java", "kt", "scala", "swift", "zig"];

pub struct Plain {
    /// What starts a comment; `None` if every byte may matter.
    marker: Option<&'static str>,
    /// Where the first string of several lines may start. From there on, what looks like a comment may be text.
    certain_until: usize,
}

impl Plain {
    pub fn new(path: &RepoPath, text: &[u8]) -> Self {
        let (marker, openers): (_, &[&str]) = match path.extension().as_str() {
            "sh" | "bash" | "zsh" | "ksh" | "rb" | "rake" | "pl" | "pm" => (Some("#"), &["<<", "\\\n", "'\n", "\"\n"]),
            "toml" | "ex" | "exs" | "jl" => (Some("#"), &["\"\"\"", "'''"]),
            "yaml" | "yml" => (Some("#"), &[" |", " >"]),
            other if other == "php" || COMPILED.contains(&other) => {
                (Some("//"), &["\"\"\"", "'''", "R\"", "@\"", "<<<", "\\\n"])
            }
            "lua" | "hs" | "sql" => (Some("--"), &["[[", "$$"]),
            _ => (None, &[]),
        };
        let starts = openers.iter().filter_map(|opener| memchr::memmem::find(text, opener.as_bytes()));
        Self { marker, certain_until: starts.min().unwrap_or(text.len()) }
    }

    /// Empty for a blank line, and for one that is all comment.
    pub fn code_of(&self, text: &[u8], line: Range<usize>) -> Vec<u8> {
        let content = text[line.clone()].trim_ascii();
        let is_comment = |marker: &str| {
            let is_obeyed = content.starts_with(b"#!") || content.starts_with(b"# frozen_string_literal");
            content.is_empty() || (content.starts_with(marker.as_bytes()) && !is_obeyed)
        };
        if line.start <= self.certain_until && self.marker.is_some_and(is_comment) {
            return Vec::new();
        }
        text[line.start..(line.end + 1).min(text.len())].to_vec()
    }
}

pub fn is_documentation(path: &RepoPath) -> bool {
    const NAMES: &[&str] = &["AUTHORS", "CHANGELOG", "CHANGES", "CONTRIBUTING", "COPYING", "LICENSE", "NEWS", "README"];
    let is_named = NAMES.iter().any(|name| path.name().starts_with(name));
    match path.extension().as_str() {
        "md" | "markdown" | "rst" | "adoc" => true,
        "txt" if path.ancestors().any(|dir| matches!(dir.name(), "doc" | "docs")) => {
            !path.name().contains("requirements") && path.name() != "CMakeLists.txt"
        }
        "txt" | "" => is_named,
        _ => false,
    }
}

/// Whether a compiler reads the file, to which a blank line at its end means nothing.
pub fn is_compiled(path: &RepoPath) -> bool {
    COMPILED.contains(&path.extension().as_str())
}
