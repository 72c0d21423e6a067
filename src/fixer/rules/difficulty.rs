//! Which findings are hard enough for the strong model.

use super::changed::is_same_file;
use super::words::{any_in, has_phrase, is_in, words};
use crate::model::{Finding, Severity};

pub fn needs_strong_model(finding: &Finding) -> bool {
    const ARCHITECTURAL: &str = "architecture architectural architecturally redesign rearchitect restructure \
                                 restructuring decouple layering";
    const WIDE: [&str; 14] = [
        "across files",
        "across modules",
        "across the codebase",
        "multiple files",
        "several files",
        "multi file",
        "cross file",
        "cross cutting",
        "all callers",
        "every caller",
        "all call sites",
        "every call site",
        "new module",
        "separate module",
    ];
    let hint = finding.hint.as_deref().unwrap_or_default();
    let is_far_reaching = || {
        let words = words(hint);
        any_in(&words, ARCHITECTURAL)
            || WIDE.iter().any(|phrase| has_phrase(&words, phrase))
            || spans_files(finding, hint)
    };
    match finding.severity {
        Severity::MustFix => true,
        Severity::Consider | Severity::Nit => false,
        _ if finding.tags.iter().any(|tag| words(tag) == ["needs", "opus"]) => true,
        severity => severity == Severity::ShouldFix && is_far_reaching(),
    }
}

/// Whether the hint and the finding name two files between them.
fn spans_files(finding: &Finding, hint: &str) -> bool {
    const EXTENSIONS: &str =
        "py js jsx mjs cjs ts tsx rs go java kt rb php c cc cpp h hpp cs swift sh sql vue toml yaml yml md";
    let tokens = hint.split(|c: char| !c.is_alphanumeric() && !matches!(c, '.' | '/' | '_' | '-' | '('));
    let named = tokens.map(|token| token.trim_matches(['.', '('])).filter(|token| {
        !token.eq_ignore_ascii_case("node.js")
            && token.rsplit_once('.').is_some_and(|(stem, extension)| {
                is_in(extension, EXTENSIONS) || stem.contains('/') && extension.chars().all(char::is_alphabetic)
            })
    });
    let all: Vec<&str> = finding.file.as_deref().into_iter().chain(named).collect();
    all.iter().any(|name| !is_same_file(all[0], name))
}
