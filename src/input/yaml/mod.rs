//! YAML as people and models write it.

mod ambiguity;
mod flow;
mod lex;
mod repair;
mod tree;

use super::error::Result;
use super::limits;
use super::node::Node;

pub use lex::opens_text;

/// The text's documents, less the empty ones.
pub fn parse(text: &str) -> Result<Vec<Node<'static>>> {
    tree::build(&repair::repair(text)?)
}

/// The documents of YAML that a program wrote, which needs no repair.
pub fn parse_strict(text: &str) -> Result<Vec<Node<'static>>> {
    if text.bytes().filter(|byte| matches!(byte, b'\n' | b',')).count() > limits::MAX_YAML_VALUES {
        return Err(limits::too_many_values());
    }
    tree::build(text)
}
