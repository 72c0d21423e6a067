//! Rewrites loose YAML as strict YAML, in one pass and line for line, by quoting every unquoted value.
//!
//! Block scalars and quoted strings keep their content. Code that can be read in two ways is an error.

use std::collections::HashSet;

use super::ambiguity::{HOLDS_HASH, ambiguous};
use super::flow;
use super::lex::{self, BLANKS};
use crate::input::error::{Error, Result, excerpt};
use crate::input::keys::{self, ValueKind};
use crate::input::limits::{self, MAX_DEPTH, MAX_FINDINGS, MAX_YAML_VALUES};

pub fn repair(text: &str) -> Result<String> {
    let mut repair = Repair { text, aliased: aliased(text), ..Repair::default() };
    while repair.offset < text.len() {
        repair.next_line()?;
        repair.copy(repair.line().len() + 1);
    }
    Ok(repair.out)
}

/// The names that appear as a whole value `*name`. Any other `&name` in a text is code.
fn aliased(text: &str) -> HashSet<&str> {
    let names = text.split('*').skip(1).filter_map(|after| {
        let name = lex::name(after);
        let ends = matches!(
            after[name.len()..].trim_start_matches(BLANKS).as_bytes(),
            [] | [b'\n' | b',' | b']' | b'}' | b'#', ..]
        );
        (ends && !name.is_empty()).then_some(name)
    });
    names.take(MAX_YAML_VALUES).collect()
}

/// Where a value is expected: after a key or after a list's dash.
#[derive(Clone, Copy, Default)]
struct Slot<'a> {
    key: &'a str,
    kind: ValueKind,
    /// The least indentation of a line that belongs to the value.
    least_indent: usize,
}

#[derive(Default)]
struct Repair<'a> {
    text: &'a str,
    /// How much of the text has been written to `out`.
    offset: usize,
    out: String,
    /// A slot whose line has ended with no value, so that the value may start on the next.
    open: Option<Slot<'a>>,
    aliased: HashSet<&'a str>,
    anchors: HashSet<&'a str>,
    /// The column and length of each list that is being read.
    lists: Vec<(usize, usize)>,
    values: usize,
}

impl<'a> Repair<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    /// What is left of the current line.
    fn line(&self) -> &'a str {
        lex::first_line(self.rest())
    }

    fn lines_below(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.rest().split('\n').skip(1)
    }

    /// Writes the next `len` bytes out unchanged.
    fn copy(&mut self, len: usize) {
        let copied = self.rest().get(..len).unwrap_or(self.rest());
        self.out.push_str(copied);
        self.offset += copied.len();
    }

    fn copy_blanks(&mut self) {
        self.copy(self.rest().bytes().take_while(|b| matches!(b, b' ' | b'\t')).count());
    }

    /// Puts the error on the current line.
    fn here(&self, error: Error) -> Error {
        error.at_offset(self.text, self.offset)
    }

    /// Reads a line, and those that its value runs on to. The end of the last is left to copy.
    fn next_line(&mut self) -> Result<()> {
        let start = self.offset;
        let line = self.line();
        let (indent, rest) = lex::indented(line);
        let open = self.open.filter(|slot| indent >= slot.least_indent);
        if lex::is_blank_or_comment(rest) {
            return match open {
                Some(slot) if slot.kind == ValueKind::Code && !rest.trim_ascii().is_empty() => {
                    Err(self.here(ambiguous(slot.key, HOLDS_HASH)))
                }
                _ => Ok(()),
            };
        }
        self.open = None;
        if line.starts_with('%') {
            return Ok(());
        }
        if lex::is_document_marker(line) {
            self.lists.clear();
            self.copy(3);
            return self.value(Slot::default());
        }
        if rest.starts_with('\t') {
            return Err(self.here(Error::new("invalid YAML: a tab in the indentation", "indent with spaces")));
        }
        self.copy(indent);
        let mut slot = open.unwrap_or(Slot { least_indent: indent, ..Slot::default() });
        if slot.kind == ValueKind::Prose && !lex::is_item(rest) && !lex::has_known_key(rest) {
            return self.value(slot);
        }
        // Closes the lists that this line is no longer in.
        while self.lists.pop_if(|(column, _)| *column > indent || *column == indent && !lex::is_item(rest)).is_some() {}
        let mut is_item = false;
        while lex::is_item(&line[self.offset - start..]) {
            self.count_item(self.offset - start)?;
            slot = Slot { least_indent: self.offset - start + 1, ..Slot::default() };
            is_item = true;
            self.copy(1);
            self.copy_blanks();
        }
        let column = self.offset - start;
        self.copy_anchor_and_tag(slot);
        match lex::key(self.line()) {
            Some((key, value)) if !(is_item && self.is_sentence(key, value, slot)) => {
                self.copy(self.line().len() - value.len());
                self.value(Slot { key, kind: ValueKind::of(key), least_indent: column + 1 })
            }
            Some(_) => self.unquoted(Slot { kind: ValueKind::Prose, ..slot }),
            None => self.value(slot),
        }
    }

    fn count_item(&mut self, column: usize) -> Result<()> {
        let depth = self.lists.len();
        match self.lists.last_mut() {
            Some((at, len)) if *at == column && *len == MAX_FINDINGS => return Err(limits::too_many()),
            Some((at, len)) if *at == column => *len += 1,
            _ if depth == MAX_DEPTH => return Err(self.here(limits::too_deep())),
            _ => self.lists.push((column, 1)),
        }
        let starts_a_list = self.lists.len() > depth;
        self.count_values(usize::from(starts_a_list))
    }

    fn count_values(&mut self, more: usize) -> Result<()> {
        self.values += more;
        if self.values > MAX_YAML_VALUES { Err(limits::too_many_values()) } else { Ok(()) }
    }

    /// Whether a list item such as `- a.py:3: too long` is text, not the first key of a map.
    fn is_sentence(&self, key: &str, value: &str, slot: Slot) -> bool {
        if keys::field(key).is_some() || key == "<<" || value.trim_ascii_start().starts_with(['|', '>', '&', '[', '{'])
        {
            return false;
        }
        let below = self.lines_below().find(|line| !lex::is_blank_or_comment(line)).map(lex::indented);
        !below.is_some_and(|(indent, rest)| {
            indent >= slot.least_indent && (lex::is_item(rest) || lex::key(rest).is_some())
        })
    }

    /// Copies an anchor and a tag, but not code that looks like one: `&mut x`, `!ready`.
    fn copy_anchor_and_tag(&mut self, slot: Slot) {
        // A value may have one of each, in either order.
        for _ in 0..2 {
            self.copy_blanks();
            if !self.rest().starts_with(['&', '!']) {
                return;
            }
            let (word, after) = self.line().split_once(BLANKS).unwrap_or((self.line(), ""));
            let is_text = slot.kind != ValueKind::Data;
            let is_in_use = |name| {
                lex::is_block_header(after.trim_ascii_start())
                    || !lex::is_blank_or_comment(after) && self.aliased.contains(name)
            };
            match word.strip_prefix('&') {
                Some(name) if is_text && !is_in_use(name) => return,
                Some(name) => {
                    self.anchors.insert(name);
                }
                None if is_text && word != "!!str" => return,
                None => {}
            }
            self.copy(word.len());
        }
        self.copy_blanks();
    }

    fn value(&mut self, slot: Slot<'a>) -> Result<()> {
        self.count_values(1)?;
        self.copy_anchor_and_tag(slot);
        let line = self.line();
        match line.as_bytes().first() {
            Some(b'#') if slot.kind == ValueKind::Code => Err(self.here(ambiguous(slot.key, HOLDS_HASH))),
            Some(b'#') if lex::comment_start(line, slot.kind) != Some(0) && !takes_no_number(slot.key) => {
                self.unquoted(slot)
            }
            None | Some(b'#') => {
                self.open = Some(slot);
                Ok(())
            }
            Some(b'|' | b'>') if lex::is_block_header(line) => self.block_scalar(slot),
            Some(b'"' | b'\'') => self.quoted(slot),
            Some(b'[' | b'{') => self.bracketed(slot),
            Some(b'*') => {
                let name = lex::name(&line[1..]);
                let is_known = slot.kind == ValueKind::Data || self.anchors.contains(name);
                if is_known
                    && lex::is_blank_or_comment(&line[1 + name.len()..])
                    && !name.is_empty()
                    && !name.starts_with('.')
                {
                    return Ok(());
                }
                self.unquoted(slot)
            }
            Some(_) => self.unquoted(slot),
        }
    }

    /// Copies a `|` or `>` block.
    fn block_scalar(&mut self, slot: Slot) -> Result<()> {
        let header = self.line();
        let belongs = |line: &&str| {
            let (indent, rest) = lex::indented(line);
            rest.is_empty() || indent >= slot.least_indent && !lex::is_document_marker(line)
        };
        let len: usize = self.lines_below().take_while(belongs).map(|line| line.len() + 1).sum();
        let is_empty = self.rest()[header.len()..][..len].trim_ascii().is_empty();
        let is_operator =
            !header.contains(['+', '-']) && (header.starts_with('>') || keys::field(slot.key) == Some("old"));
        if slot.kind == ValueKind::Code && is_empty && is_operator {
            return Err(self.here(ambiguous(slot.key, "is an operator, which YAML takes for an empty block")));
        }
        self.copy(header.len() + len);
        Ok(())
    }

    /// A value that only starts with a quote, as in `"a" is wrong`, is taken for unquoted text.
    fn quoted(&mut self, slot: Slot) -> Result<()> {
        let line = self.line();
        if let Some(len) = lex::quoted_len(line) {
            if lex::is_blank_or_comment(&line[len..]) {
                return Ok(());
            }
            if slot.kind == ValueKind::Code && line.trim_ascii_end().ends_with(&line[..1]) {
                return Err(self.here(ambiguous(slot.key, "has quotes inside quotes")));
            }
            return self.unquoted(slot);
        }
        let rest = self.rest();
        let is_outside = |line| {
            let (indent, rest) = lex::indented(line);
            indent < slot.least_indent && lex::has_known_key(rest)
        };
        let len = lex::quoted_len(rest)
            .filter(|&len| {
                lex::is_blank_or_comment(lex::first_line(&rest[len..])) && !rest[..len].lines().skip(1).any(is_outside)
            })
            .ok_or_else(|| self.here(Error::new("invalid YAML: a quote is never closed", "close the quote")))?;
        self.copy_indented(len, slot);
        Ok(())
    }

    /// A value that only starts with a bracket, as in `[x] is wrong`, is taken for unquoted text.
    fn bracketed(&mut self, slot: Slot) -> Result<()> {
        let (line, rest) = (self.line(), self.rest());
        let scan = |text| flow::scan(text, &self.aliased).map_err(|error| self.counted_from_here(error));
        let mut flow = scan(line)?;
        match flow.len {
            Some(len) if slot.kind == ValueKind::Prose || !lex::is_blank_or_comment(&line[len..]) => {
                return self.unquoted(slot);
            }
            Some(_) => {}
            None => flow = scan(rest)?,
        }
        if let Some(ambiguity) = flow.ambiguity {
            return Err(self.counted_from_here(ambiguity));
        }
        let len = flow.len.ok_or_else(|| {
            self.here(Error::new("invalid YAML: a bracket is never closed", "close the bracket, or quote the value"))
        })?;
        self.count_values(flow.values)?;
        self.anchors.extend(flow.anchors);
        self.copy_indented(len, slot);
        Ok(())
    }

    /// Places an error whose line counts from the current one.
    fn counted_from_here(&self, error: Error) -> Error {
        error.moved_down(self.text[..self.offset].matches('\n').count())
    }

    /// Copies a quoted or bracketed value, whose lines strict YAML wants indented past the key.
    fn copy_indented(&mut self, len: usize, slot: Slot) {
        // Bounds how much each line can grow.
        const MOST_ADDED: usize = 32;
        for (n, line) in self.rest()[..len].split_inclusive('\n').enumerate() {
            if n > 0 {
                let missing = slot.least_indent.min(MOST_ADDED).saturating_sub(lex::indented(line).0);
                self.out.extend(std::iter::repeat_n(' ', missing));
            }
            self.copy(line.len());
        }
    }

    /// Writes an unquoted value, with the lines that continue it, in single quotes.
    fn unquoted(&mut self, slot: Slot) -> Result<()> {
        let start = self.offset;
        let end = self.unquoted_end(slot)?;
        let value = &self.text[start..end];
        let needs_quotes =
            || !lex::can_start_plain(value) || value.contains(": ") || value.contains(":\n") || value.ends_with(':');
        if slot.kind == ValueKind::Code && value.contains('\n') && needs_quotes() {
            return Err(self.here(ambiguous(slot.key, "runs over several lines, which YAML would join")));
        }
        if matches!(value, "null" | "~") {
            return Ok(());
        }
        self.out.push('\'');
        self.out.push_str(&value.replace('\'', "''"));
        self.out.push('\'');
        self.offset = end;
        Ok(())
    }

    /// Where an unquoted value ends, not counting a comment after it.
    fn unquoted_end(&self, slot: Slot) -> Result<usize> {
        let mut end = self.offset;
        let mut next = self.offset;
        for line in self.rest().split('\n') {
            let start = next;
            next += line.len() + 1;
            if start > self.offset {
                let (indent, rest) = lex::indented(line);
                if rest.trim_ascii().is_empty() {
                    continue;
                }
                if indent < slot.least_indent || lex::is_document_marker(line) {
                    break;
                }
                if let Some(key) = lex::word_key(rest).filter(|key| slot.least_indent > 0 && keys::field(key).is_some())
                {
                    let message = format!("invalid YAML: `{}` is indented as part of the value above", excerpt(key));
                    return Err(Error::new(message, "line it up with the other keys").at_offset(self.text, start));
                }
            }
            let text_start = start + line.len() - line.trim_ascii_start().len();
            let line = line.trim_ascii_start();
            let comment = lex::comment_start(line, slot.kind);
            let kept = line[..comment.unwrap_or(line.len())].trim_ascii_end();
            if !kept.is_empty() {
                end = text_start + kept.len();
            }
            match comment {
                Some(_) if slot.kind == ValueKind::Code => {
                    return Err(ambiguous(slot.key, HOLDS_HASH).at_offset(self.text, start));
                }
                Some(_) => break,
                None => {}
            }
        }
        Ok(end)
    }
}

/// Whether `#12` straight after this key is a comment. After `pr` or `id`, or in prose, it is the value.
fn takes_no_number(key: &str) -> bool {
    ValueKind::of(key) == ValueKind::Data && !matches!(keys::field(key), Some("pr" | "id")) && !key.is_empty()
}
