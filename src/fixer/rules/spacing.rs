//! A change that only moves white space.

use super::changed::File;
use super::words::{any_in, is_in, texts, words};
use crate::model::{Category, Finding};

/// Says so if nothing but white space has changed, and the finding is not about that.
pub fn alone(finding: &Finding, files: &[File<'_>]) -> Option<String> {
    const ABOUT: &str = "whitespace space spaces spacing blank newline newlines indent indented indentation dedent tab \
        tabs trailing format formatted formatting formatter wrap wrapped align aligned alignment crlf eol";
    let names_layout = |text: &str| {
        let said = words(text);
        any_in(&said, ABOUT) || any_in(&said, "line lines") && any_in(&said, "long length empty break ending endings")
    };
    let is_about_it =
        finding.category == Category::Style || texts(finding).chain(finding.rule.as_deref()).any(names_layout);
    // With equal text, it is the file's mode that has changed.
    let is_spacing = |file: &File<'_>| {
        !file.is_new
            && !file.is_deleted
            && file.before != file.after
            && meaning(file, &file.before) == meaning(file, &file.after)
    };
    (!is_about_it && files.iter().all(is_spacing)).then(|| "changed only white space, which fixes nothing".to_owned())
}

/// The lines of `text`, less the white space that makes no difference in this kind of file.
fn meaning(file: &File<'_>, text: &str) -> Vec<String> {
    let extension = file.path.extension();
    let indents =
        is_in(&extension, "py pyi yaml yml mk hs nim coffee pug sass md rst") || file.path.name() == "Makefile";
    // In a shell, `a= b` is not `a=b`.
    let every_gap_counts = is_in(&extension, "sh bash zsh md rst txt") || extension.is_empty();
    let is_word = |c: char| every_gap_counts || c.is_alphanumeric() || c == '_';
    let squeezed = |line: &str| {
        let mut kept = if indents { line[..line.len() - line.trim_start().len()].to_owned() } else { String::new() };
        let (mut quote, mut after_gap) = (None, false);
        for c in line.trim().chars() {
            if c.is_whitespace() && quote.is_none() {
                after_gap = true;
                continue;
            }
            if after_gap && is_word(c) && kept.ends_with(is_word) {
                kept.push(' ');
            }
            if matches!(c, '"' | '\'' | '`') && quote.is_none_or(|open| open == c) {
                quote = quote.xor(Some(c));
            }
            after_gap = false;
            kept.push(c);
        }
        kept
    };
    text.lines().filter(|line| !line.trim().is_empty()).map(squeezed).collect()
}
