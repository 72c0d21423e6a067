//! One version of a file, which knows its code from its comments.

use std::ops::Range;

use tree_sitter::{InputEdit, Node, Parser, Point, Tree};

use super::languages::{Grammar, line_at, text_from};
use super::plain::Plain;
use crate::model::RepoPath;

pub struct Source {
    /// With LF for every line break.
    pub text: Vec<u8>,
    pub syntax: Syntax,
}

pub enum Syntax {
    Parsed(Parsed),
    Plain(Plain),
}

pub struct Parsed {
    pub grammar: &'static dyn Grammar,
    pub tree: Tree,
}

/// A line that has code.
pub struct CodeLine {
    pub range: Range<usize>,
    /// Without comments, and without white space at its end.
    pub code: Vec<u8>,
}

impl Source {
    pub fn new(path: &RepoPath, grammar: Option<&'static dyn Grammar>, text: Vec<u8>) -> Self {
        let parsed = grammar.and_then(|grammar| Parsed::new(grammar, &text, None));
        Self { syntax: parsed.map_or_else(|| Syntax::Plain(Plain::new(path, &text)), Syntax::Parsed), text }
    }

    /// The next version, in which `old` of this one has become `new`. Only that part is parsed again.
    pub fn edited(&self, path: &RepoPath, text: Vec<u8>, old: Range<usize>, new: Range<usize>) -> Self {
        let Syntax::Parsed(Parsed { grammar, tree }) = &self.syntax else { return Self::new(path, None, text) };
        let mut tree = tree.clone();
        tree.edit(&InputEdit {
            start_byte: old.start,
            old_end_byte: old.end,
            new_end_byte: new.end,
            start_position: point(&self.text, old.start),
            old_end_position: point(&self.text, old.end),
            new_end_position: point(&text, new.end),
        });
        match Parsed::new(*grammar, &text, Some(&tree)) {
            Some(parsed) => Self { text, syntax: Syntax::Parsed(parsed) },
            None => Self::new(path, None, text),
        }
    }

    /// Those of the whole lines in `range` that have code.
    pub fn code_lines(&self, range: Range<usize>) -> Vec<CodeLine> {
        let mut lines = Vec::new();
        let mut start = range.start;
        while start < range.end {
            let line = line_at(&self.text, start);
            start = line.end + 1;
            let code = match &self.syntax {
                Syntax::Parsed(parsed) => parsed.code_of(&self.text, line.clone()),
                Syntax::Plain(plain) => plain.code_of(&self.text, line.clone()),
            };
            if !code.is_empty() {
                lines.push(CodeLine { range: line, code });
            }
        }
        lines
    }

    /// Where the last byte of code in front of `offset` is.
    pub fn last_code_before(&self, offset: usize) -> Option<usize> {
        (0..offset.min(self.text.len())).rfind(|&at| !self.text[at].is_ascii_whitespace() && !self.is_in_comment(at))
    }

    /// Whether the first text from `offset` on is part of a comment.
    pub fn resumes_in_comment(&self, offset: usize) -> bool {
        text_from(&self.text, offset).is_some_and(|at| self.is_in_comment(at))
    }

    fn is_in_comment(&self, at: usize) -> bool {
        let Syntax::Parsed(parsed) = &self.syntax else { return false };
        !parsed.leaves(&self.text, at..at + 1).comments.is_empty()
    }
}

#[derive(Default)]
pub struct Leaves<'t> {
    pub tokens: Vec<Node<'t>>,
    pub comments: Vec<Node<'t>>,
}

impl Parsed {
    fn new(grammar: &'static dyn Grammar, text: &[u8], earlier: Option<&Tree>) -> Option<Self> {
        let mut parser = Parser::new();
        parser.set_language(&grammar.language()).ok()?;
        Some(Self { grammar, tree: parser.parse(text, earlier)? })
    }

    /// The tokens and comments that overlap `range`, in order. A loop, since a file may nest deeper than the stack.
    pub fn leaves(&self, text: &[u8], range: Range<usize>) -> Leaves<'_> {
        let mut leaves = Leaves::default();
        let mut cursor = self.tree.walk();
        loop {
            let node = cursor.node();
            if node.start_byte() >= range.end {
                return leaves;
            }
            if self.grammar.is_comment(node, text) {
                leaves.comments.push(node);
            } else if cursor.goto_first_child_for_byte(range.start).is_some() {
                continue;
            } else if node.end_byte() > range.start && !text[node.byte_range()].trim_ascii().is_empty() {
                leaves.tokens.push(node);
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return leaves;
                }
            }
        }
    }

    fn code_of(&self, text: &[u8], line: Range<usize>) -> Vec<u8> {
        let with_break = line.start..(line.end + 1).min(text.len());
        let mut code = Vec::new();
        let mut from = line.start;
        let comments = self.leaves(text, with_break.clone()).comments;
        for comment in &comments {
            code.extend_from_slice(&text[from..comment.start_byte().clamp(from, line.end)]);
            from = comment.end_byte().clamp(from, line.end);
        }
        code.extend_from_slice(&text[from..line.end]);
        let at_break = self.tree.root_node().descendant_for_byte_range(line.end, with_break.end);
        let breaks_in_comment = comments.last().is_some_and(|comment| comment.end_byte() > line.end);
        if !breaks_in_comment && at_break.is_some_and(|node| is_string(node.kind())) {
            code.push(b'\n');
            return code;
        }
        code.trim_ascii_end().to_vec()
    }
}

fn is_string(kind: &str) -> bool {
    kind.contains("string") && kind != "concatenated_string"
}

fn point(text: &[u8], offset: usize) -> Point {
    Point::new(memchr::memchr_iter(b'\n', &text[..offset]).count(), offset - line_at(text, offset).start)
}
