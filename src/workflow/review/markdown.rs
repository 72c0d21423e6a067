//! What a comment's Markdown holds.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use crate::forge::Comment;
use crate::model::LineSpan;

/// Ends each of our replies. It is a link definition, which no forge shows.
pub const SIGNATURE: &str = "[//]: # (git-fix)";

pub fn is_own_reply(comment: &Comment) -> bool {
    comment.body.trim_end().lines().next_back() == Some(SIGNATURE)
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Parts {
    /// As plain text, without what is quoted or inside `<details>`.
    pub paragraphs: Vec<String>,
    pub suggestions: Vec<Suggestion>,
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
    let mut parts = Parts::default();
    // The paragraph and the suggestion that are being read.
    let mut words = String::new();
    let mut block = None;
    let mut quote_depth = 0_usize;
    let mut details_depth = 0_usize;
    let mut in_code = false;
    let mut is_label = false;
    for (event, range) in Parser::new(&body).into_offset_iter() {
        match event {
            Event::Start(Tag::BlockQuote(_)) => quote_depth += 1,
            Event::End(TagEnd::BlockQuote(_)) => quote_depth = quote_depth.saturating_sub(1),
            _ if quote_depth > 0 => {}
            Event::Start(Tag::CodeBlock(kind)) => {
                in_code = true;
                if let CodeBlockKind::Fenced(info) = kind {
                    block = Suggestion::opened_by(&info);
                }
            }
            Event::End(TagEnd::CodeBlock) => {
                in_code = false;
                parts.suggestions.extend(block.take());
            }
            Event::Text(text) if in_code => {
                if let Some(block) = &mut block {
                    block.text.push_str(&text);
                }
            }
            Event::Html(html) => {
                details_depth = (details_depth + html.matches("<details").count())
                    .saturating_sub(html.matches("</details").count());
            }
            // Review bots begin with a label such as `_Potential issue_`, which would make a useless summary.
            Event::Start(Tag::Paragraph) => {
                is_label = body[range].trim().strip_prefix('_').is_some_and(|rest| rest.ends_with('_'))
            }
            Event::Text(text) | Event::InlineHtml(text) => words.push_str(&text),
            Event::Code(code) => words.push_str(&format!("`{code}`")),
            Event::SoftBreak | Event::HardBreak => words.push(' '),
            Event::End(TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::Item) => {
                let paragraph = std::mem::take(&mut words).trim().to_owned();
                if !std::mem::take(&mut is_label) && details_depth == 0 && !paragraph.is_empty() {
                    parts.paragraphs.push(paragraph);
                }
            }
            _ => {}
        }
    }
    parts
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
        assert_eq!(parts(body).paragraphs, ["Use `Vec<u8>` here.", "why"]);
    }
}
