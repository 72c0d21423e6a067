//! JavaScript and TypeScript. A probe is in the source, so it survives whatever transforms or bundles that.

use std::iter::successors;

use tree_sitter::{Language, Node};

use super::grammar::{Call, Grammar, Site, children, colon_end, has_parent, holds, is_field};
use crate::verify::evidence::probe::{CALL, Probe};

pub struct JavaScript {
    /// JSX and casts in angle brackets exclude each other.
    pub has_jsx: bool,
}

/// The body of a function of `key` and `mark`. It calls a function of `fs` that tests hardly ever spy on.
const REACH: &str = "''.trim[key]=1;\
    try{(process.getBuiltinModule?process.getBuiltinModule('fs'):process.mainModule.require('fs'))\
    .symlinkSync('.',mark)}catch(e){}";

/// Comments that compilers, bundlers or test runners obey.
const DIRECTIVES: &[&str] = &["@jsx", "-environment", "<reference ", "__PURE__", "webpackChunkName", "@vite-ignore"];

const FUNCTIONS: &[&str] = &[
    "arrow_function",
    "catch_clause",
    "function_declaration",
    "function_expression",
    "generator_function",
    "generator_function_declaration",
    "method_definition",
];

const LOOPS: &[&str] = &["do_statement", "for_in_statement", "for_statement", "while_statement", "with_statement"];

impl Grammar for JavaScript {
    fn language(&self) -> Language {
        match self.has_jsx {
            true => tree_sitter_typescript::LANGUAGE_TSX.into(),
            false => tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
        }
    }

    fn is_comment(&self, node: Node<'_>, text: &[u8]) -> bool {
        node.kind() == "comment" && !holds(node, text, DIRECTIVES)
    }

    fn is_statement(&self, node: Node<'_>) -> bool {
        let is_other = node.is_extra() || node.kind() == "hash_bang_line" || is_field(node, "value");
        node.is_named()
            && !is_other
            && has_parent(node, &["program", "statement_block", "switch_case", "switch_default"])
    }

    fn site(&self, node: Node<'_>, _: &[u8]) -> Option<Site> {
        if is_body_without_braces(node) {
            return Some(Site::Probe(Probe::around(node.byte_range(), format!("{{{CALL};"), "}")));
        }
        let in_expression = |value: Node<'_>| Site::Probe(Probe::around(value.byte_range(), format!("({CALL},"), ")"));
        match node.kind() {
            kind if FUNCTIONS.contains(&kind) => {
                let body = node.child_by_field_name("body")?;
                Some(if body.kind() == "statement_block" { self.entry(body) } else { in_expression(body) })
            }
            "public_field_definition" => node.child_by_field_name("value").map(in_expression),
            "switch_case" | "switch_default" => Some(Site::Probe(Probe::at(colon_end(node)?, format!("{CALL};")))),
            _ => None,
        }
    }

    fn before(&self, statement: Node<'_>, _: &[u8]) -> Site {
        if is_directive(statement) {
            return match statement.parent() {
                Some(block) if block.kind() == "statement_block" => self.entry(block),
                _ => Site::Loading,
            };
        }
        without_probe(statement).unwrap_or_else(|| Site::Probe(Probe::at(statement.start_byte(), format!("{CALL};"))))
    }

    fn after(&self, statement: Node<'_>, _: &[u8]) -> Site {
        without_probe(statement)
            .unwrap_or_else(|| Site::Probe(Probe::after(statement.byte_range(), format!(";{CALL};"))))
    }

    fn entry(&self, block: Node<'_>) -> Site {
        if is_ambient(block) {
            return Site::Declaration;
        }
        let last_directive = children(block).into_iter().rfind(|child| is_directive(*child));
        Site::Probe(match last_directive {
            Some(directive) => Probe::after(directive.byte_range(), format!(";{CALL};")),
            None => Probe::at(block.start_byte() + 1, format!("{CALL};")),
        })
    }

    fn loading(&self, root: Node<'_>, text: &[u8]) -> Option<Probe> {
        let may_follow =
            |node: &Node<'_>| self.is_statement(*node) && !is_directive(*node) && node.kind() != "import_statement";
        Some(match children(root).into_iter().find(may_follow) {
            Some(first) => Probe::at(first.start_byte(), format!("{CALL};")),
            None => Probe::at(text.len(), format!("\n;{CALL};\n")),
        })
    }

    /// It uses no name, so none can be shadowed or be out of scope in a `jest.mock` factory, and it passes a type
    /// check. It remembers that it has been reached on a function where no test looks.
    fn call(&self, call: &Call<'_>) -> String {
        let key = format!("\"gitFix{}_{}\"", call.file, call.index);
        format!(
            "/* istanbul ignore next -- @preserve */\
            {key} in \"\".trim||\"\".constructor.constructor(\"key\",\"mark\",\"{REACH}\")({key},{})",
            call.mark
        )
    }
}

/// The site of a statement beside which no probe is allowed, or would mean anything.
fn without_probe(statement: Node<'_>) -> Option<Site> {
    let kind = declared_kind(statement);
    let earlier = successors(statement.prev_sibling(), Node::prev_sibling).find(|node| !node.is_extra());
    let is_overload =
        kind == "function_signature" || earlier.is_some_and(|it| declared_kind(it) == "function_signature");
    let is_type = matches!(kind, "interface_declaration" | "type_alias_declaration");
    if is_overload || is_ambient(statement) || (is_type && has_parent(statement, &["program"])) {
        return Some(Site::Declaration);
    }
    (kind == "import_statement").then_some(Site::Loading)
}

/// The kind of a statement, seen through `export`.
fn declared_kind(statement: Node<'_>) -> &str {
    statement.child_by_field_name("declaration").unwrap_or(statement).kind()
}

fn is_ambient(node: Node<'_>) -> bool {
    super::grammar::lineage(node).any(|holder| declared_kind(holder) == "ambient_declaration")
}

/// `"use strict"` and its like, which count only at the very start.
fn is_directive(statement: Node<'_>) -> bool {
    let is_string = |node: Node<'_>| {
        node.kind() == "expression_statement" && node.named_child(0).is_some_and(|value| value.kind() == "string")
    };
    let may_precede =
        |node: Node<'_>| node.is_extra() || matches!(node.kind(), "{" | "hash_bang_line") || is_string(node);
    is_string(statement) && successors(statement.prev_sibling(), Node::prev_sibling).all(may_precede)
}

/// As in `if (a) b();`, and the second `if` of `else if`.
fn is_body_without_braces(node: Node<'_>) -> bool {
    let is_body = (has_parent(node, &["if_statement"]) && is_field(node, "consequence"))
        || (has_parent(node, LOOPS) && is_field(node, "body"))
        || (has_parent(node, &["else_clause"]) && node.is_named() && !node.is_extra());
    is_body && node.kind() != "statement_block"
}
