//! Markdown as a flat list of lines and blocks of code, each with the headings above it.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

/// People use a bold line, or a short one that ends in a colon, as a heading. Such a label ranks below `######`.
const LABEL_LEVEL: usize = 7;
/// The most words that a line may have, for a colon at its end to make it a heading.
const LONGEST_LABEL: usize = 5;

/// A line of prose, or a whole block of code.
#[derive(Debug, Clone, Default)]
pub struct Piece {
    /// The headings that it is under, outermost first, in the form that [`words`] gives.
    pub headings: Vec<String>,
    /// All of its text, spans of code included.
    pub text: String,
    /// The text in which a reference counts: no spans of code, and the URL of each link to an issue.
    pub prose: String,
    /// The info string, if this is a block of code.
    pub code: Option<String>,
    /// The checklist item that it is in.
    pub task: Option<Task>,
    pub is_heading: bool,
    pub is_quoted: bool,
}

/// The box of a checklist item.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Task {
    /// The byte offset, in the source, of the character between its brackets.
    pub at: usize,
    pub is_ticked: bool,
}

impl Piece {
    pub fn is_under(&self, phrases: &[&str]) -> bool {
        !self.is_heading && self.headings.iter().any(|heading| first_phrase(heading, phrases).is_some())
    }
}

/// The text's words in lower case, each with a space on both sides.
pub fn words(text: &str) -> String {
    let lower = text.to_lowercase().replace(['\'', '’'], "");
    let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.fold(" ".to_owned(), |all, word| all + word + " ")
}

/// The first of `phrases` that is among `words`. One that ends in `*` is the start of a word.
pub fn first_phrase<'p>(words: &str, phrases: &[&'p str]) -> Option<&'p str> {
    let pattern = |phrase: &str| phrase.strip_suffix('*').map_or(format!(" {phrase} "), |start| format!(" {start}"));
    phrases.iter().copied().find(|phrase| words.contains(&pattern(phrase)))
}

pub fn outline(source: &str) -> Vec<Piece> {
    let mut reader = Reader::default();
    for (event, range) in Parser::new_ext(source, Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS).into_offset_iter()
    {
        reader.take(event, range.start, &source[range]);
    }
    reader.end_line();
    reader.pieces
}

#[derive(Default)]
struct Reader {
    pieces: Vec<Piece>,
    line: Piece,
    headings: Vec<(usize, String)>,
    /// The list items that are open, outermost first, each with its box if it has one.
    items: Vec<Option<Task>>,
    quote_depth: usize,
    is_in_issue_link: bool,
    /// What ends the HTML comment or code that is open.
    hidden_until: Option<&'static str>,
    is_bold_line: bool,
}

impl Reader {
    fn take(&mut self, event: Event<'_>, at: usize, source: &str) {
        match event {
            Event::Text(text) => self.add(&text),
            Event::Code(code) => {
                self.line.text += &format!("`{code}`");
                self.line.prose += " ` ";
            }
            Event::Html(html) | Event::InlineHtml(html) => self.html(&html),
            Event::TaskListMarker(is_ticked) => {
                let task = source.find('[').map(|open| Task { at: at + open + 1, is_ticked });
                if let Some(item) = self.items.last_mut() {
                    *item = task;
                }
            }
            Event::Start(Tag::Link { dest_url, .. }) if crate::forge::Target::from_url(&dest_url).is_some() => {
                self.line.prose += &format!(" {dest_url} ");
                self.is_in_issue_link = true;
            }
            Event::End(TagEnd::Link) => self.is_in_issue_link = false,
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Link { .. } | Tag::Image { .. })
            | Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Image) => {}
            Event::End(TagEnd::Heading(level)) => self.end_heading(level as usize),
            Event::End(TagEnd::Paragraph) if self.is_label() => self.end_heading(LABEL_LEVEL),
            other => {
                self.end_line();
                self.is_bold_line = false;
                match other {
                    Event::Start(Tag::Paragraph) => {
                        let inner = source.trim().trim_end_matches(':').strip_prefix("**");
                        self.is_bold_line =
                            inner.and_then(|it| it.strip_suffix("**")).is_some_and(|it| !it.contains('*'));
                    }
                    Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                        self.line.code = Some(info.to_string())
                    }
                    Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => self.line.code = Some(String::new()),
                    Event::Start(Tag::Item) => self.items.push(None),
                    Event::End(TagEnd::Item) => {
                        self.items.pop();
                    }
                    Event::Start(Tag::BlockQuote(_)) => self.quote_depth += 1,
                    Event::End(TagEnd::BlockQuote(_)) => self.quote_depth = self.quote_depth.saturating_sub(1),
                    _ => {}
                }
            }
        }
    }

    fn add(&mut self, text: &str) {
        if self.hidden_until == Some("-->") {
            return;
        }
        self.line.text += text;
        if self.line.code.is_none() && !self.is_in_issue_link && self.hidden_until.is_none() {
            self.line.prose += text;
        }
    }

    /// Adds the text between the tags. That of a comment is dropped, and that of `<code>` or `<pre>` is no prose.
    fn html(&mut self, mut html: &str) {
        const HIDING: [(&str, &str); 3] = [("<!--", "-->"), ("<code", "</code>"), ("<pre", "</pre>")];
        loop {
            let (text, rest) = match self.hidden_until {
                Some(end) => html.split_once(end).map_or((html, None), |(text, rest)| (text, Some(rest))),
                None => html.find('<').map_or((html, None), |at| (&html[..at], Some(&html[at..]))),
            };
            self.add(text);
            let Some(rest) = rest else { return };
            html = rest;
            if self.hidden_until.take().is_none() {
                self.hidden_until = HIDING.iter().find(|(start, _)| rest.starts_with(start)).map(|(_, end)| *end);
                if self.hidden_until != Some("-->") {
                    html = rest.split_once('>').map_or("", |(_, after)| after);
                }
                self.line.prose.push(' ');
            }
        }
    }

    fn is_label(&self) -> bool {
        let text = self.line.text.trim();
        let is_short = text.split_whitespace().count() <= LONGEST_LABEL;
        self.items.is_empty() && (self.is_bold_line || (is_short && text.ends_with(':')))
    }

    fn end_heading(&mut self, level: usize) {
        if self.quote_depth == 0 {
            self.headings.retain(|(above, _)| *above < level);
            self.headings.push((level, words(&self.line.text)));
        }
        self.line.is_heading = true;
        self.end_line();
    }

    fn end_line(&mut self) {
        let line = std::mem::take(&mut self.line);
        if !line.text.trim().is_empty() {
            self.pieces.push(Piece {
                headings: self.headings.iter().map(|(_, heading)| heading.clone()).collect(),
                task: self.items.last().copied().flatten(),
                is_quoted: self.quote_depth > 0,
                ..line
            });
        }
    }
}
