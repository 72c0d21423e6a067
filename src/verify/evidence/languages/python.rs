//! Python. Probes work in every version and in subprocesses, and leave `sys.settrace` to the coverage tools.

use tree_sitter::{Language, Node};

use super::grammar::{Call, Grammar, Site, children, has_parent, holds, indent_at};
use crate::verify::evidence::probe::{CALL, Probe};

pub struct Python;

/// Runs at the top of each file. The function is a builtin so that no module or class gains a name, and it takes
/// hold of `mkdir` before a test can mock that.
const SETUP: &str = r#"
import os
def reach(mark, seen=set(), mkdir=os.mkdir):
    if mark not in seen:
        seen.add(mark)
        try:
            mkdir(mark)
        except Exception:
            pass
__builtins__.setdefault("_git_fix_reach", reach)
"#;

impl Grammar for Python {
    fn language(&self) -> Language {
        tree_sitter_python::LANGUAGE.into()
    }

    fn is_comment(&self, node: Node<'_>, text: &[u8]) -> bool {
        match node.kind() {
            "comment" => node.start_position().row > 1 || !holds(node, text, &["#!", "coding:", "coding="]),
            _ => is_docstring(node),
        }
    }

    fn is_statement(&self, node: Node<'_>) -> bool {
        let is_other = node.is_extra() || node.kind() == "case_clause" || is_docstring(node);
        node.is_named() && !is_other && has_parent(node, &["module", "block"])
    }

    fn site(&self, node: Node<'_>, text: &[u8]) -> Option<Site> {
        let tested = match node.kind() {
            "elif_clause" => node.child_by_field_name("condition"),
            "except_clause" => exception_type(node),
            "case_clause" => None,
            _ => return None,
        };
        if let Some(tested) = tested {
            return Some(Site::Probe(Probe::around(tested.byte_range(), format!("({CALL} or ("), "))")));
        }
        let body = children(node).into_iter().find(|child| child.kind() == "block")?;
        let first = children(body).into_iter().find(|child| self.is_statement(*child))?;
        Some(self.before(first, text))
    }

    fn before(&self, statement: Node<'_>, text: &[u8]) -> Site {
        match statement.kind() {
            "future_import_statement" => Site::Loading,
            _ => Site::Probe(in_front(statement, text, CALL)),
        }
    }

    fn after(&self, statement: Node<'_>, text: &[u8]) -> Site {
        if statement.kind() == "future_import_statement" {
            return Site::Loading;
        }
        let separator = match is_compound(statement) {
            true => format!("\n{}", indent_at(text, statement.start_byte())),
            false => "; ".to_owned(),
        };
        Site::Probe(Probe::after(statement.byte_range(), separator + CALL))
    }

    /// Its only braces are those of dictionaries and sets.
    fn entry(&self, _: Node<'_>) -> Site {
        Site::Unparsed
    }

    fn loading(&self, root: Node<'_>, text: &[u8]) -> Option<Probe> {
        let code = format!("exec({SETUP:?}, {{}}); {CALL}");
        let may_follow = |node: &Node<'_>| self.is_statement(*node) && node.kind() != "future_import_statement";
        Some(match children(root).into_iter().find(may_follow) {
            Some(first) => in_front(first, text, &code),
            None => Probe::at(text.len(), format!("\n{code}\n")),
        })
    }

    fn call(&self, call: &Call<'_>) -> String {
        format!("_git_fix_reach({})", call.mark)
    }
}

/// Where it can, `code` shares the statement's line, so that line numbers and coverage stay as they were.
fn in_front(statement: Node<'_>, text: &[u8], code: &str) -> Probe {
    let start = statement.start_byte();
    match is_compound(statement) {
        true => Probe::at(start, format!("{code}  # pragma: no cover\n{}", indent_at(text, start))),
        false => Probe::at(start, format!("{code}; ")),
    }
}

fn is_compound(statement: Node<'_>) -> bool {
    statement.kind() == "decorated_definition" || children(statement).iter().any(|child| child.kind() == "block")
}

fn exception_type(clause: Node<'_>) -> Option<Node<'_>> {
    let value = clause.child_by_field_name("value")?;
    if value.kind() == "as_pattern" { value.named_child(0) } else { Some(value) }
}

fn is_docstring(node: Node<'_>) -> bool {
    let is_plain_string = |string: Node<'_>| match string.kind() {
        "string" => children(string).iter().all(|part| part.kind() != "interpolation"),
        kind => kind == "concatenated_string",
    };
    if node.kind() != "expression_statement" || node.child_count() != 1 || !node.child(0).is_some_and(is_plain_string) {
        return false;
    }
    let is_first = std::iter::successors(node.prev_sibling(), Node::prev_sibling).all(|earlier| earlier.is_extra());
    let can_have_one =
        |body: Node<'_>| body.kind() == "module" || has_parent(body, &["function_definition", "class_definition"]);
    is_first && node.parent().is_some_and(can_have_one)
}
