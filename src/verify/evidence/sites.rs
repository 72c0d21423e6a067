//! From the places where a fix changed code to the statements that must run.

use std::cell::RefCell;
use std::collections::HashMap;

use tree_sitter::Node;

use super::history::Spot;
use super::languages::{Site, children, indent_at, line_at, lineage};
use super::source::Parsed;

#[derive(Clone)]
pub struct Located {
    pub site: Site,
    /// False if reaching the site does not mean that the changed code runs.
    pub is_exact: bool,
}

pub struct Locator<'a> {
    parsed: &'a Parsed,
    text: &'a [u8],
    /// By the node's id. Without it, every token of a long new file would climb the whole tree.
    known: RefCell<HashMap<usize, Located>>,
}

impl<'a> Locator<'a> {
    pub fn new(parsed: &'a Parsed, text: &'a [u8]) -> Self {
        Self { parsed, text, known: RefCell::default() }
    }

    pub fn locate(&self, spot: &Spot) -> Vec<Located> {
        let tokens = self.parsed.leaves(self.text, spot.range.clone()).tokens;
        // A deletion has no tokens, nor has code that a later fix deleted.
        if spot.deleted_indent.is_some() || tokens.is_empty() {
            return vec![self.gap(spot.range.start, spot.deleted_indent)];
        }
        tokens.into_iter().map(|token| self.holding(token)).collect()
    }

    /// The site of the innermost thing around `node` that runs as a whole.
    fn holding(&self, node: Node<'a>) -> Located {
        let grammar = self.parsed.grammar;
        let mut known = self.known.borrow_mut();
        let mut climbed = Vec::new();
        let found = lineage(node).find_map(|holder| {
            if let Some(located) = known.get(&holder.id()) {
                return Some(located.clone());
            }
            climbed.push(holder);
            let in_front = || grammar.is_statement(holder).then(|| grammar.before(holder, self.text));
            Some(self.checked(holder, grammar.site(holder, self.text).or_else(in_front)?))
        });
        let mut located = found.unwrap_or_else(|| self.checked(self.parsed.tree.root_node(), Site::Declaration));
        for holder in climbed.into_iter().rev() {
            located.is_exact &= !grammar.is_opaque(holder, self.text);
            known.insert(holder.id(), located.clone());
        }
        located
    }

    /// The site of the place where code was deleted.
    fn gap(&self, at: usize, indent: Option<usize>) -> Located {
        let grammar = self.parsed.grammar;
        let (previous, next) = (self.token_before(at), self.token_after(at));
        let statements = |token: Option<Node<'a>>| {
            token.into_iter().flat_map(lineage).filter(move |node| grammar.is_statement(*node))
        };
        let following = statements(next).filter(|statement| statement.start_byte() >= at).last();
        let ended: Vec<Node<'a>> =
            statements(previous).filter(|it| next.is_none_or(|next| it.end_byte() <= next.start_byte())).collect();
        let is_level = |statement: &Node<'a>| Some(indent_at(self.text, statement.start_byte()).len()) == indent;
        let before = |statement: Node<'a>| self.checked(statement, grammar.gap_before(statement, self.text));
        let after = |statement: Node<'a>| self.checked(statement, grammar.after(statement, self.text));

        if let Some(statement) = following.filter(is_level) {
            return before(statement);
        }
        if let Some(statement) = ended.iter().copied().rfind(is_level) {
            return after(statement);
        }
        match (previous, following, ended.last()) {
            // The only statement of a `case` is gone.
            (Some(colon), _, _) if colon.kind() == ":" && following.is_none() => self.holding(colon),
            (_, Some(statement), _) => before(statement),
            (_, _, Some(&statement)) if next.is_none_or(|next| next.kind() == "}") => after(statement),
            (Some(previous), ..) => match next.and_then(|next| lineage(next).find(|it| it.start_byte() < at)) {
                Some(block) if previous.kind() == "{" && block.kind().ends_with("block") => {
                    self.checked(block, grammar.entry(block))
                }
                Some(holder) => self.holding(holder),
                None => self.holding(self.parsed.tree.root_node()),
            },
            (None, ..) => self.holding(self.parsed.tree.root_node()),
        }
    }

    fn token_before(&self, mut end: usize) -> Option<Node<'a>> {
        while end > 0 {
            let start = line_at(self.text, end - 1).start;
            if let Some(token) = self.parsed.leaves(self.text, start..end).tokens.pop() {
                return Some(token);
            }
            end = start;
        }
        None
    }

    fn token_after(&self, mut start: usize) -> Option<Node<'a>> {
        while start < self.text.len() {
            let end = line_at(self.text, start).end + 1;
            if let Some(token) = self.parsed.leaves(self.text, start..end).tokens.first() {
                return Some(*token);
            }
            start = end;
        }
        None
    }

    /// Refuses a site near syntax that the grammar does not know, where a probe could break the file.
    fn checked(&self, node: Node<'a>, site: Site) -> Located {
        let is_broken = |node: Node<'a>| node.is_error() || node.is_missing();
        let has_broken_child = |node: Node<'a>| node.has_error() && children(node).into_iter().any(is_broken);
        let is_unparsed = lineage(node).any(is_broken) || lineage(node).take(2).any(has_broken_child);
        Located { site: if is_unparsed { Site::Unparsed } else { site }, is_exact: true }
    }
}
