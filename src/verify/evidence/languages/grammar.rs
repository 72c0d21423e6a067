//! What has to be known of a language to trace its statements.

use std::iter::successors;
use std::ops::Range;

use tree_sitter::{Language, Node};

use crate::verify::evidence::probe::Probe;

/// How to tell that a piece of code has run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Site {
    Probe(Probe),
    /// A probe on the way to the code. If it is not reached the code did not run, but the reverse is not proven.
    Approach(Probe),
    /// It runs when the file is loaded, as an import does.
    Loading,
    /// It never runs: a type, or the like.
    Declaration,
    /// A declaration that the compiler may leave out.
    Conditional,
    Unparsed,
}

impl Site {
    /// The same probe, for a place that the code may turn away from after reaching it.
    pub fn into_approach(self) -> Self {
        match self {
            Self::Probe(probe) => Self::Approach(probe),
            other => other,
        }
    }
}

/// What one probe's call needs to know.
pub struct Call<'a> {
    /// Numbers the file among those with probes.
    pub file: usize,
    pub index: usize,
    /// The path that the call is to create, as a string literal.
    pub mark: &'a str,
}

pub trait Grammar: Sync {
    fn language(&self) -> Language;

    /// Whether the node is only there for people to read.
    fn is_comment(&self, node: Node<'_>, text: &[u8]) -> bool;

    /// Whether the node is one in a list of statements.
    fn is_statement(&self, node: Node<'_>) -> bool;

    /// The site for a part of `node`, where that is not simply the front of the statement that holds it.
    fn site(&self, node: Node<'_>, text: &[u8]) -> Option<Site>;

    fn before(&self, statement: Node<'_>, text: &[u8]) -> Site;

    /// The place in front of a statement, which is reached even if the compiler leaves the statement out.
    fn gap_before(&self, statement: Node<'_>, text: &[u8]) -> Site {
        self.before(statement, text)
    }

    fn after(&self, statement: Node<'_>, text: &[u8]) -> Site;

    /// The start of a block in braces.
    fn entry(&self, block: Node<'_>) -> Site;

    /// Whether the node holds code of which only part may run, and in which no probe can go.
    fn is_opaque(&self, _node: Node<'_>, _text: &[u8]) -> bool {
        false
    }

    fn has_inline_tests(&self) -> bool {
        false
    }

    /// Whether the node is a test, or a module of tests, in a file that also holds other code.
    fn is_test(&self, _node: Node<'_>, _text: &[u8]) -> bool {
        false
    }

    /// The probe that is reached when the file is loaded. `None` if nothing runs then.
    fn loading(&self, root: Node<'_>, text: &[u8]) -> Option<Probe>;

    fn call(&self, call: &Call<'_>) -> String;

    /// What goes at the end of a file that has this many probes.
    fn epilogue(&self, _file: usize, _probes: usize) -> String {
        String::new()
    }
}

/// The node, then each node that holds it.
pub fn lineage(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    successors(Some(node), Node::parent)
}

pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).collect()
}

pub fn has_parent(node: Node<'_>, kinds: &[&str]) -> bool {
    node.parent().is_some_and(|parent| kinds.contains(&parent.kind()))
}

/// Whether the code at `offset` waits for a call, and so does not run merely because its file is loaded.
pub fn is_in_function(root: Node<'_>, offset: usize) -> bool {
    let is_function = |node: Node<'_>| ["func", "method", "lambda"].iter().any(|word| node.kind().contains(word));
    let mut holders = root.descendant_for_byte_range(offset, offset).into_iter().flat_map(lineage);
    holders.any(|node| node.start_byte() < offset && is_function(node))
}

pub fn is_field(node: Node<'_>, name: &str) -> bool {
    node.parent().and_then(|parent| parent.child_by_field_name(name)) == Some(node)
}

/// The end of the colon that ends a `case`.
pub fn colon_end(case: Node<'_>) -> Option<usize> {
    children(case).into_iter().find(|child| child.kind() == ":").map(|colon| colon.end_byte())
}

pub fn holds(node: Node<'_>, text: &[u8], words: &[&str]) -> bool {
    words.iter().any(|word| memchr::memmem::find(&text[node.byte_range()], word.as_bytes()).is_some())
}

/// The line that holds `offset`, without its line break.
pub fn line_at(text: &[u8], offset: usize) -> Range<usize> {
    let start = memchr::memrchr(b'\n', &text[..offset]).map_or(0, |at| at + 1);
    start..memchr::memchr(b'\n', &text[offset..]).map_or(text.len(), |at| offset + at)
}

/// The white space at the start of the line that holds `offset`.
pub fn indent_at(text: &[u8], offset: usize) -> String {
    let blanks = text[line_at(text, offset)].iter().take_while(|byte| matches!(byte, b' ' | b'\t'));
    blanks.map(|&byte| char::from(byte)).collect()
}

/// The last byte in front of `offset` that is no white space.
pub fn text_before(text: &[u8], offset: usize) -> Option<usize> {
    (0..offset).rfind(|&at| !text[at].is_ascii_whitespace())
}

/// The first byte from `offset` on that is no white space.
pub fn text_from(text: &[u8], offset: usize) -> Option<usize> {
    (offset..text.len()).find(|&at| !text[at].is_ascii_whitespace())
}
