//! The texts of a finding that come from a comment.

use super::markdown::SIGNATURE;
use crate::forge::text::for_commit;
use crate::forge::{Anchor, Comment, Thread};
use crate::input::prose::sentence_end;
use crate::model::text::{one_line, truncate};

const SUMMARY_WIDTH: usize = 72;
const WHY_WIDTH: usize = 500;

/// The first paragraph, or of a long one the first sentence.
pub fn summary_of(paragraphs: &[String]) -> String {
    let Some(first) = paragraphs.first() else { return "apply the suggested change".to_owned() };
    let end = if first.chars().count() > SUMMARY_WIDTH { sentence_end(first) } else { None };
    cut(&first[..end.unwrap_or(first.len())], SUMMARY_WIDTH)
}

/// `None` if the summary says it all.
pub fn why_of(paragraphs: &[String]) -> Option<String> {
    Some(cut(&paragraphs.join(" "), WHY_WIDTH)).filter(|why| !why.is_empty() && *why != summary_of(paragraphs))
}

fn cut(text: &str, width: usize) -> String {
    for_commit(&truncate(&one_line(text), width))
}

/// The value of the `Co-authored-by` trailer for a suggestion.
pub fn co_author(comment: &Comment) -> Option<String> {
    let plain = |text: &str| one_line(&text.replace(['<', '>'], ""));
    let (name, email) = (plain(&comment.author.name), plain(&comment.author.email));
    (!name.is_empty() && !email.is_empty()).then(|| format!("{} <{email}>", for_commit(&name)))
}

/// The thread's comments as a hint for a fixer.
pub fn hint_of(thread: &Thread) -> String {
    let words = |comment: &Comment| comment.body.replace("\r\n", "\n").replace(SIGNATURE, "").trim().to_owned();
    let text = match &thread.comments[..] {
        [only] => words(only),
        all => all.iter().map(|it| format!("{}:\n{}", it.author.name, words(it))).collect::<Vec<_>>().join("\n\n"),
    };
    match thread.anchor {
        Anchor::OldLine(line) => format!("On line {line} of the code before this pull request:\n{text}"),
        _ => text,
    }
}
