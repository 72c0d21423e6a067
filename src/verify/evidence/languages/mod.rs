//! The languages whose statements can be traced.

mod go;
mod grammar;
mod javascript;
mod python;
mod rust;

pub use grammar::{Call, Grammar, Site, children, indent_at, line_at, lineage, text_before, text_from};

use crate::model::RepoPath;
use crate::verify::syntax::Language;

pub fn grammar_of(path: &RepoPath, content: &[u8]) -> Option<&'static dyn Grammar> {
    Some(match Language::of(path, content) {
        Language::Python => &python::Python,
        Language::TypeScript if !path.extension().ends_with('x') => &javascript::JavaScript { has_jsx: false },
        Language::JavaScript | Language::TypeScript => &javascript::JavaScript { has_jsx: true },
        Language::Rust => &rust::Rust,
        _ if path.extension() == "go" => &go::Go,
        _ => return None,
    })
}
