//! The languages whose statements can be traced.

mod go;
mod grammar;
mod javascript;
mod python;
mod rust;

pub use grammar::{Call, Grammar, Site, children, indent_at, is_in_function, line_at, lineage, text_before, text_from};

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_code_that_waits_for_a_call_from_code_that_runs_on_loading() {
        for (name, text) in [
            ("a.py", "class A:\n    outer = 1\n    def f(self):\n        inner = 1\n"),
            ("a.js", "outer();\nconst f = () => {\n  inner();\n};\n"),
            ("a.ts", "outer();\nclass A {\n  f() {\n    inner();\n  }\n}\n"),
            ("a.go", "package a\n\nvar outer = 1\n\nfunc (a A) f() {\n\tinner()\n}\n"),
            ("a.rs", "use outer;\n\nfn f() {\n    inner();\n}\n"),
        ] {
            let mut parser = tree_sitter::Parser::new();
            let grammar = grammar_of(&RepoPath::new(name).unwrap(), text.as_bytes()).unwrap();
            parser.set_language(&grammar.language()).unwrap();
            let tree = parser.parse(text, None).unwrap();
            let is_inside = |word| text.find(word).is_some_and(|at| is_in_function(tree.root_node(), at));
            assert_eq!(["outer", "def ", "inner"].map(is_inside), [false, false, true], "{name}");
        }
    }
}
