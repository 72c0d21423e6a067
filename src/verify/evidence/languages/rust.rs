//! Rust. Nothing runs when a file is loaded, so the compiler's reading it tells that.

use std::iter::successors;

use tree_sitter::{Language, Node};

use super::grammar::{Call, Grammar, Site, children, has_parent, holds, is_field, lineage};
use crate::verify::evidence::probe::{CALL, Probe};

pub struct Rust;

impl Grammar for Rust {
    fn language(&self) -> Language {
        tree_sitter_rust::LANGUAGE.into()
    }

    fn is_comment(&self, node: Node<'_>, _: &[u8]) -> bool {
        matches!(node.kind(), "line_comment" | "block_comment")
    }

    fn is_statement(&self, node: Node<'_>) -> bool {
        let is_other = node.is_extra() || matches!(node.kind(), "label" | "inner_attribute_item");
        node.is_named() && !is_other && has_parent(node, &["block"]) && !is_constant(node)
    }

    fn site(&self, node: Node<'_>, text: &[u8]) -> Option<Site> {
        let body = match node.kind() {
            "closure_expression" | "function_item" => node.child_by_field_name("body"),
            "match_arm" => node.child_by_field_name("value"),
            "if_expression" if has_parent(node, &["else_clause"]) => Some(node),
            _ => None,
        };
        match body {
            Some(body) if is_constant(body) => is_conditional(node, text).then_some(Site::Conditional),
            Some(body) if body.kind() == "block" => Some(self.entry(body)),
            Some(body) => Some(Site::Probe(Probe::around(body.byte_range(), format!("{{{CALL};"), "}"))),
            // The probe of a statement shares its condition.
            None if self.is_statement(node) => None,
            None => is_conditional(node, text).then_some(Site::Conditional),
        }
    }

    /// The probe goes in front of the statement's attributes, and is compiled only if the statement is.
    fn before(&self, statement: Node<'_>, text: &[u8]) -> Site {
        let attributes = attributes_of(statement);
        let conditions = attributes.iter().filter(|attribute| is_cfg(**attribute, text));
        let conditions: String = conditions.map(|it| String::from_utf8_lossy(&text[it.byte_range()])).collect();
        let first = attributes.last().unwrap_or(&statement);
        Site::Probe(Probe::at(first.start_byte(), format!("{conditions}{CALL};")))
    }

    fn gap_before(&self, statement: Node<'_>, _: &[u8]) -> Site {
        let first = attributes_of(statement).pop().unwrap_or(statement);
        Site::Probe(Probe::at(first.start_byte(), format!("{CALL};")))
    }

    fn after(&self, statement: Node<'_>, text: &[u8]) -> Site {
        let has_no_value = |value: Node<'_>| match value.kind() {
            "if_expression" => value.child_by_field_name("alternative").is_none(),
            kind => matches!(kind, "for_expression" | "while_expression"),
        };
        if text[statement.byte_range()].ends_with(b";") || statement.child(0).is_some_and(has_no_value) {
            return Site::Probe(Probe::after(statement.byte_range(), format!("{CALL};")));
        }
        // It may give the block its value, so nothing can follow it.
        let in_front = self.before(statement, text);
        if holds(statement, text, &["return", "break", "continue", "?"]) { in_front.into_approach() } else { in_front }
    }

    fn entry(&self, block: Node<'_>) -> Site {
        let opening = children(block).into_iter().rfind(|child| matches!(child.kind(), "{" | "inner_attribute_item"));
        match opening {
            Some(opening) if !is_constant(block) => Site::Probe(Probe::at(opening.end_byte(), format!("{CALL};"))),
            _ => Site::Declaration,
        }
    }

    /// A macro's arguments are plain tokens. With a block or a closure among them, not all need run.
    fn is_opaque(&self, node: Node<'_>, text: &[u8]) -> bool {
        match node.kind() {
            "token_tree" => children(node).into_iter().any(|token| opens_branch(token, text)),
            "macro_definition" => true,
            _ => is_const_fn(node),
        }
    }

    fn has_inline_tests(&self) -> bool {
        true
    }

    fn is_test(&self, node: Node<'_>, text: &[u8]) -> bool {
        attributes_of(node).into_iter().any(|it| holds(it, text, &["#[test]", "::test", "cfg(test)", "cfg(all(test"]))
    }

    fn loading(&self, _: Node<'_>, _: &[u8]) -> Option<Probe> {
        None
    }

    /// It names `std` itself, for `no_std` crates. The attribute keeps a lint from calling that unidiomatic.
    fn call(&self, call: &Call<'_>) -> String {
        format!(
            "{{#[doc(hidden)] extern crate std as git_fix_std; \
            static GIT_FIX_SEEN: git_fix_std::sync::Once = git_fix_std::sync::Once::new(); \
            GIT_FIX_SEEN.call_once(|| {{let _made = git_fix_std::fs::create_dir({});}})}}",
            call.mark
        )
    }
}

/// The attributes of an item or a statement, last first. They are its siblings, and `node` may be one of them.
fn attributes_of(node: Node<'_>) -> Vec<Node<'_>> {
    let leads_up = |node: &Node<'_>| node.kind() == "attribute_item" || node.is_extra();
    let owner = successors(Some(node), Node::next_sibling).find(|node| !leads_up(node)).unwrap_or(node);
    let earlier = successors(owner.prev_sibling(), Node::prev_sibling).take_while(leads_up);
    earlier.filter(|node| !node.is_extra()).collect()
}

/// Whether a token among a macro's arguments starts a block, a closure, an arm, or a line of alternatives.
fn opens_branch(token: Node<'_>, text: &[u8]) -> bool {
    match token.kind() {
        "{" | "=>" => true,
        "|" | "||" => token.prev_sibling().is_some_and(|earlier| {
            let starts_closure = !earlier.is_named() || &text[earlier.byte_range()] == b"move";
            starts_closure || earlier.end_position().row < token.start_position().row
        }),
        _ => false,
    }
}

fn is_cfg(attribute: Node<'_>, text: &[u8]) -> bool {
    holds(attribute, text, &["[cfg("])
}

/// Whether a `cfg` may leave the node out of a build for tests.
fn is_conditional(node: Node<'_>, text: &[u8]) -> bool {
    let of_kind = |kind: &str| children(node).into_iter().filter(|child| child.kind() == kind).collect();
    let mut attributes = attributes_of(node);
    attributes.extend(match node.kind() {
        "source_file" | "declaration_list" => of_kind("inner_attribute_item"),
        "field_initializer" | "shorthand_field_initializer" => of_kind("attribute_item"),
        // As in `cfg_if!`, whose conditions are plain tokens.
        "macro_invocation" => of_kind("token_tree"),
        _ => Vec::new(),
    });
    attributes.into_iter().any(|attribute| is_cfg(attribute, text) && !holds(attribute, text, &["[cfg(test)]"]))
}

fn is_const_fn(node: Node<'_>) -> bool {
    let has_const = |modifiers: Node<'_>| children(modifiers).iter().any(|word| word.kind() == "const");
    node.kind() == "function_item"
        && children(node).into_iter().any(|child| child.kind() == "function_modifiers" && has_const(child))
}

/// Whether the compiler may evaluate the node, which a probe would forbid.
fn is_constant(node: Node<'_>) -> bool {
    for holder in lineage(node) {
        match holder.kind() {
            "const_block" | "const_item" | "enum_variant" | "static_item" | "type_arguments" => return true,
            _ if is_field(holder, "length") => return true,
            "closure_expression" if holder != node => return false,
            "function_item" if holder != node => return is_const_fn(holder),
            _ => {}
        }
    }
    false
}
