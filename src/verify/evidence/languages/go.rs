//! Go. Each file gets its own helper, so that build tags and test packages need no thought.

use tree_sitter::{Language, Node};

use super::grammar::{Call, Grammar, Site, children, colon_end, has_parent, holds, is_field, lineage};
use crate::verify::evidence::probe::{CALL, Probe};

pub struct Go;

const FUNCTIONS: &[&str] = &["func_literal", "function_declaration", "method_declaration"];

/// Comments that the compiler or `go test` obeys.
const DIRECTIVES: &[&str] = &["//go:", "// +build", "//export ", "#include", "#cgo", "Output:", "output:"];

impl Grammar for Go {
    fn language(&self) -> Language {
        tree_sitter_go::LANGUAGE.into()
    }

    fn is_comment(&self, node: Node<'_>, text: &[u8]) -> bool {
        node.kind() == "comment" && !holds(node, text, DIRECTIVES)
    }

    fn is_statement(&self, node: Node<'_>) -> bool {
        node.is_named() && !node.is_extra() && has_parent(node, &["statement_list"])
    }

    fn site(&self, node: Node<'_>, _: &[u8]) -> Option<Site> {
        match node.kind() {
            kind if FUNCTIONS.contains(&kind) => Some(self.entry(node.child_by_field_name("body")?)),
            "communication_case" | "default_case" | "expression_case" | "type_case" => {
                Some(Site::Probe(Probe::at(colon_end(node)?, format!("{CALL};"))))
            }
            "if_statement" if is_field(node, "alternative") => {
                Some(Site::Probe(Probe::around(node.byte_range(), format!("{{{CALL};"), "}")))
            }
            _ => None,
        }
    }

    fn before(&self, statement: Node<'_>, _: &[u8]) -> Site {
        Site::Probe(Probe::at(statement.start_byte(), format!("{CALL};")))
    }

    fn after(&self, statement: Node<'_>, text: &[u8]) -> Site {
        let function = lineage(statement).find(|node| FUNCTIONS.contains(&node.kind()));
        let has_result = function.is_some_and(|function| function.child_by_field_name("result").is_some());
        // A call behind the statement that ends such a function would not compile.
        if statement.kind() == "fallthrough_statement" || (has_result && may_end_function(statement, text)) {
            return self.before(statement, text).into_approach();
        }
        Site::Probe(Probe::after(statement.byte_range(), format!(";{CALL}")))
    }

    fn entry(&self, block: Node<'_>) -> Site {
        Site::Probe(Probe::at(block.start_byte() + 1, format!("{CALL};")))
    }

    /// The imports share the first line, so that line numbers stay as they were.
    fn loading(&self, root: Node<'_>, text: &[u8]) -> Option<Probe> {
        let package = children(root).into_iter().find(|child| child.kind() == "package_clause")?;
        let imports = r#";import (gitFixOS "os"; gitFixAtomic "sync/atomic")"#;
        Some(Probe::around(package.end_byte()..text.len(), imports.to_owned(), &format!("\nfunc init() {{{CALL}}}\n")))
    }

    fn call(&self, call: &Call<'_>) -> String {
        format!("gitFixReach{}({}, {})", call.file, call.index, call.mark)
    }

    /// After the first call it neither allocates nor locks, which tests may measure.
    fn epilogue(&self, file: usize, probes: usize) -> String {
        format!(
            "var gitFixSeen{file} [{probes}]uint32
            func gitFixReach{file}(index int, mark string) {{
                if gitFixAtomic.SwapUint32(&gitFixSeen{file}[index], 1) == 0 {{ _ = gitFixOS.Mkdir(mark, 0700) }}
            }}\n"
        )
    }
}

fn may_end_function(statement: Node<'_>, text: &[u8]) -> bool {
    match statement.kind() {
        "expression_statement" => text[statement.byte_range()].starts_with(b"panic("),
        "if_statement" => statement.child_by_field_name("alternative").is_some(),
        "for_statement" => children(statement).iter().all(|child| child.kind() != "range_clause"),
        "block" | "goto_statement" | "labeled_statement" | "return_statement" | "select_statement" => true,
        kind => kind.ends_with("switch_statement"),
    }
}
