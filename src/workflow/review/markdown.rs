//! What a comment's Markdown holds.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use crate::forge::Comment;
use crate::model::LineSpan;

/// Ends a reply that says that a comment is fixed. It is a link definition, which no forge shows.
pub const SIGNATURE: &str = "[//]: # (git-fix)";
/// Starts the line that ends a reply to a comment that is done in part, and so stays open.
pub const PARTIAL_SIGNATURE: &str = "[//]: # (git-fix in part: ";
/// What review bots put below each comment.
const FOOTERS: [&str; 5] =
    ["Useful? React with", "Copilot uses AI", "Did we get this right?", "Was this helpful?", "Context Used:"];
/// What they put in front of the first sentence.
const TAGS: [&str; 7] = ["[nitpick]", "logic:", "style:", "syntax:", "suggestion:", "issue:", "Bug:"];
/// HTML that only lays text out. Any other tag may be code that lacks its backticks, as in `Vec<u8>`.
const LAYOUT: [&str; 12] = ["a", "b", "br", "div", "em", "i", "img", "p", "picture", "source", "span", "strong"];

pub fn last_line(comment: &Comment) -> &str {
    comment.body.trim_end().lines().next_back().unwrap_or_default()
}

/// Whether it is our reply that a comment is fixed.
pub fn is_own_reply(comment: &Comment) -> bool {
    last_line(comment) == SIGNATURE
}

/// Whether it is any reply of ours.
pub fn is_own_comment(comment: &Comment) -> bool {
    is_own_reply(comment) || last_line(comment).starts_with(PARTIAL_SIGNATURE)
}

/// The paragraphs are plain text, without what is quoted or folded away, and without a bot's labels and footers.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Parts {
    /// The paragraphs ahead of the last suggestion, or all of them if there is none.
    pub before: Vec<String>,
    pub suggestions: Vec<Suggestion>,
    pub after: Vec<String>,
}

impl Parts {
    pub fn paragraphs(&self) -> impl Iterator<Item = &str> {
        self.before.iter().chain(&self.after).map(String::as_str)
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Suggestion {
    /// From GitLab's `suggestion:-1+2`: how many lines above and below the comment's last line it also replaces.
    reach: Option<(usize, usize)>,
    pub text: String,
}

impl Suggestion {
    /// The lines that it replaces, in a comment on `anchor`.
    pub fn lines(&self, anchor: LineSpan) -> LineSpan {
        self.reach.map_or(anchor, |(above, below)| LineSpan {
            first: anchor.last.saturating_sub(above).max(1),
            last: anchor.last.saturating_add(below),
        })
    }

    /// Makes a block with no reach replace only the last of the lines that the comment is on.
    pub fn on_last_line(self) -> Self {
        Self { reach: self.reach.or(Some((0, 0))), ..self }
    }

    fn opened_by(info: &str) -> Option<Self> {
        let reach = match info.split_whitespace().next()?.strip_prefix("suggestion")? {
            "" => None,
            reach => {
                let (above, below) = reach.strip_prefix(":-")?.split_once('+')?;
                Some((above.parse().ok()?, below.parse().ok()?))
            }
        };
        Some(Self { reach, text: String::new() })
    }
}

pub fn parts(body: &str) -> Parts {
    let body = body.replace("\r\n", "\n");
    let mut reader = Reader::default();
    for (event, range) in Parser::new(&body).into_offset_iter() {
        reader.take(event, &body[range]);
    }
    reader.parts
}

#[derive(Default)]
struct Reader {
    parts: Parts,
    /// The paragraph and the suggestion that are being read.
    words: String,
    suggestion: Option<Suggestion>,
    is_label: bool,
    is_in_code: bool,
    quote_depth: usize,
    details_depth: usize,
    /// Counts the open images and small print, which hold badges and footers.
    aside_depth: usize,
}

impl Reader {
    fn take(&mut self, event: Event<'_>, source: &str) {
        match event {
            Event::Start(Tag::BlockQuote(_)) => self.quote_depth += 1,
            Event::End(TagEnd::BlockQuote(_)) => self.quote_depth = self.quote_depth.saturating_sub(1),
            _ if self.quote_depth > 0 => {}
            Event::Start(Tag::CodeBlock(kind)) => {
                self.end_paragraph();
                self.is_in_code = true;
                if let CodeBlockKind::Fenced(info) = kind {
                    self.suggestion = Suggestion::opened_by(&info);
                }
            }
            Event::End(TagEnd::CodeBlock) => {
                self.is_in_code = false;
                if let Some(suggestion) = self.suggestion.take() {
                    self.parts.suggestions.push(suggestion);
                    self.parts.before.append(&mut self.parts.after);
                }
            }
            Event::Text(text) if self.is_in_code => {
                if let Some(suggestion) = &mut self.suggestion {
                    suggestion.text.push_str(&text);
                }
            }
            Event::Start(Tag::HtmlBlock) => self.take_html_block(source),
            Event::InlineHtml(tag) => self.take_tag(&tag),
            Event::Start(Tag::Image { .. }) => self.aside_depth += 1,
            Event::End(TagEnd::Image) => self.aside_depth = self.aside_depth.saturating_sub(1),
            Event::Start(Tag::Paragraph) => self.is_label = is_label(source.trim()),
            Event::Text(text) if self.aside_depth == 0 => self.words.push_str(&text),
            Event::Code(code) if self.aside_depth == 0 => self.words.push_str(&format!("`{code}`")),
            Event::SoftBreak | Event::HardBreak => self.words.push(' '),
            Event::Start(Tag::List(_)) | Event::End(TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::Item) => {
                self.end_paragraph();
            }
            _ => {}
        }
    }

    fn take_html_block(&mut self, html: &str) {
        // Text right below a badge is part of the badge's block.
        if html.starts_with("<img") || html.starts_with("<a ") {
            let text: Vec<&str> = html.lines().filter(|line| !line.trim_start().starts_with('<')).collect();
            self.words = text.join(" ").replace("**", "");
            self.end_paragraph();
        }
        self.count_details(html);
    }

    fn count_details(&mut self, html: &str) {
        self.details_depth =
            (self.details_depth + html.matches("<details").count()).saturating_sub(html.matches("</details").count());
    }

    fn take_tag(&mut self, tag: &str) {
        let name = tag.trim_start_matches(['<', '/']).split([' ', '>', '/', '\n']).next().unwrap_or_default();
        match name {
            "sub" | "sup" if tag.starts_with("</") => self.aside_depth = self.aside_depth.saturating_sub(1),
            "sub" | "sup" => self.aside_depth += 1,
            "details" => {
                self.end_paragraph();
                self.count_details(tag);
            }
            _ if LAYOUT.contains(&name) || name.starts_with("!--") => {}
            _ => self.words.push_str(tag),
        }
    }

    fn end_paragraph(&mut self) {
        let words = std::mem::take(&mut self.words);
        let words = words.trim();
        let paragraph = TAGS.iter().find_map(|tag| words.strip_prefix(tag)).unwrap_or(words).trim();
        let is_boilerplate = std::mem::take(&mut self.is_label) || FOOTERS.iter().any(|it| paragraph.starts_with(it));
        self.aside_depth = 0;
        if is_boilerplate || self.details_depth > 0 || paragraph.is_empty() {
            return;
        }
        let has_suggestion = !self.parts.suggestions.is_empty();
        if has_suggestion { &mut self.parts.after } else { &mut self.parts.before }.push(paragraph.to_owned());
    }
}

/// Whether a paragraph is a row of labels, such as `_Potential issue_ | _Major_` or `**Low Severity**`.
fn is_label(source: &str) -> bool {
    let cells: Vec<&str> = source.split(['|', '·']).map(str::trim).collect();
    let is_within = |cell: &str, mark: &str| cell.strip_prefix(mark).is_some_and(|rest| rest.ends_with(mark));
    let is_severity = source.ends_with(" Severity**") && source.split(' ').count() == 2;
    cells.iter().all(|cell| is_within(cell, "_") || (is_within(cell, "**") && (cells.len() > 1 || is_severity)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_suggestions_as_a_forge_would() {
        for (body, wanted) in [
            ("```suggestion\r\n\tx\r\n```", vec![("4-5", "\tx\n")]),
            ("```suggestion\n```", vec![("4-5", "")]),
            ("```suggestion\n\n```", vec![("4-5", "\n")]),
            ("````suggestion\n```sh\n```\n````", vec![("4-5", "```sh\n```\n")]),
            ("- so:\n  ~~~suggestion:-9+2\n   x\n  ~~~", vec![("1-7", " x\n")]),
            ("<details>\n\n```suggestion\nx\n```\n\n</details>", vec![("4-5", "x\n")]),
            ("> ```suggestion\n> x\n> ```", vec![]),
            ("````md\n```suggestion\nx\n```\n````", vec![]),
            ("<!--\n```suggestion\nx\n```\n-->", vec![]),
            ("```suggestions\nx\n```", vec![]),
        ] {
            let found = parts(body).suggestions;
            let lines: Vec<_> = found.iter().map(|it| it.lines(LineSpan { first: 4, last: 5 }).to_string()).collect();
            let found: Vec<_> = lines.iter().zip(&found).map(|(lines, it)| (&**lines, &*it.text)).collect();
            assert_eq!(found, wanted, "{body}");
        }
    }

    #[test]
    fn keeps_the_words_that_say_what_is_wrong() {
        let body = "> old\n\n_Issue_ | _Major_\n\n**Use `Vec<u8>`\nhere.**\n\n<details>\n\nlog\n\n</details>\n\n- why";
        assert_eq!(parts(body).before, ["Use `Vec<u8>` here.", "why"]);
    }
}
