//! A reply as lines of prose and blocks of code, and the marks that models put around a word.
//!
//! Fences are not read by CommonMark's rules, which models break: they nest fences of one length, and write diffs
//! with no fence at all.

#[derive(Debug, Clone, Copy)]
pub enum Block<'a> {
    Line(&'a str),
    /// A fence, or a bare unified diff, whose `info` is then `diff`.
    Code {
        info: &'a str,
        body: &'a str,
        indent: usize,
    },
}

impl Block<'_> {
    /// Whether this fence may hold part of the reply, as opposed to code or echoed data.
    pub fn may_be_prose(&self) -> bool {
        matches!(self, Self::Code { info, .. } if is_prose(info))
    }
}

fn is_prose(info: &str) -> bool {
    matches!(&*info.to_ascii_lowercase(), "" | "markdown" | "md" | "text" | "txt" | "plaintext" | "yaml" | "yml")
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// The marks of a fence line, and the first word after them.
fn fence(line: &str) -> Option<(&str, &str)> {
    let line = line.trim();
    let mark = line.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let (marks, info) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (marks.len() >= 3 && !info.contains('`')).then(|| (marks, info.split_whitespace().next().unwrap_or("")))
}

pub fn starts_diff(text: &str) -> bool {
    text.starts_with("diff --git ")
        || text.starts_with("--- ") && text.lines().nth(1).is_some_and(|next| next.starts_with("+++ "))
}

pub fn split(text: &str) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    let mut rest = text;
    while let Some(line) = rest.split_inclusive('\n').next() {
        if starts_diff(rest) {
            let (body, after) = rest.split_at(diff_length(rest));
            blocks.push(Block::Code { info: "diff", body, indent: 0 });
            rest = after;
            continue;
        }
        rest = &rest[line.len()..];
        let Some((marks, info)) = fence(line) else {
            blocks.push(Block::Line(line.trim_end()));
            continue;
        };
        let (body, after) = fenced_body(rest, marks, info, indent(line));
        blocks.push(Block::Code { info, body, indent: indent(line) });
        rest = after;
    }
    blocks
}

/// Splits the text below an opening fence into the fence's body, and what follows its closing line.
fn fenced_body<'a>(text: &'a str, marks: &str, info: &str, opening_indent: usize) -> (&'a str, &'a str) {
    // In a diff, an indented fence is a line of context.
    let is_diff = starts_diff(text) || matches!(info, "diff" | "patch");
    let most_indent = if is_diff { opening_indent } else { opening_indent + 3 };
    let mut depth = 1;
    let mut length = 0;
    for line in text.split_inclusive('\n') {
        match fence(line).filter(|(own, _)| own.starts_with(marks) && indent(line) <= most_indent) {
            Some((_, "")) => depth -= 1,
            // Models nest fences of one length inside a fenced reply.
            Some(_) if is_prose(info) => depth += 1,
            _ => {}
        }
        if depth == 0 {
            return (&text[..length], &text[length + line.len()..]);
        }
        length += line.len();
    }
    (text, "")
}

/// How far a diff without a fence goes.
fn diff_length(text: &str) -> usize {
    const HEADERS: [&str; 9] = [
        "diff --git ",
        "index ",
        "new file ",
        "deleted file ",
        "old mode ",
        "new mode ",
        "similarity ",
        "rename ",
        "@@",
    ];
    let mut length = 0;
    // The end of the last line that is not blank.
    let mut end = 0;
    for line in text.split_inclusive('\n') {
        let is_blank = line.trim_end_matches(['\r', '\n']).is_empty();
        let belongs = line.starts_with([' ', '+', '-', '\\']) || HEADERS.iter().any(|header| line.starts_with(header));
        // An empty line may be context that lost its space; a bullet after one is prose.
        let is_bullet_after_gap = end < length && line.starts_with("- ") && !line.starts_with("-  ");
        if !is_blank && (!belongs || is_bullet_after_gap) {
            break;
        }
        length += line.len();
        if !is_blank {
            end = length;
        }
    }
    end
}

/// The text without emphasis, quotes or backticks around it.
pub fn bare(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '*' | '`' | '"' | '\''))
}

/// A line from its first word on: no heading marks, bullet, number, emphasis or emoji. Nothing for a quotation.
fn from_first_word(line: &str) -> &str {
    if line.trim_start().starts_with(['>', '"', '\'', '“']) {
        return "";
    }
    line.trim_start_matches(|c: char| !c.is_alphabetic() && c != '<')
}

/// Splits `**Root cause:** text` into `root_cause` and `text`. A line with no colon is all name.
pub fn label(line: &str) -> (String, &str) {
    let line = from_first_word(line);
    let (name, value) = line.split_once(':').unwrap_or((line, ""));
    let name = name.trim_end_matches(|c: char| !c.is_alphanumeric()).to_lowercase().replace([' ', '-'], "_");
    (name.replace('\\', ""), value.strip_prefix("**").or(value.strip_prefix("__")).unwrap_or(value).trim())
}

/// Which of `verdicts` the line states, and what it says after that. A sentence that only mentions one states none.
pub fn verdict<'a>(line: &'a str, verdicts: &[&'static str]) -> Option<(&'static str, &'a str)> {
    let (name, value) = label(line);
    let is_labelled = matches!(&*name, "verdict" | "final_verdict" | "status" | "result" | "decision");
    let text = if is_labelled {
        value.trim_start_matches(|c: char| !c.is_alphabetic() && c != '<')
    } else {
        from_first_word(line)
    };
    verdicts.iter().find_map(|&verdict| {
        let (start, rest) = text.split_at_checked(verdict.len())?;
        let is_same = start == verdict || (is_labelled || rest.is_empty()) && start.eq_ignore_ascii_case(verdict);
        let rest = rest.trim_start_matches(['*', '`', '_', '"', ']', ' ']);
        let goes_on = rest.starts_with(|c: char| c.is_alphanumeric() || matches!(c, '/' | '|' | '?' | '='));
        (is_same && !goes_on).then(|| (verdict, rest.trim_start_matches([':', '.', ',', '-', '–', '—', '*', ' '])))
    })
}

/// The blocks as text again.
pub fn join(blocks: &[Block<'_>]) -> String {
    let pieces = blocks.iter().map(|block| match block {
        Block::Line(line) => format!("{line}\n"),
        Block::Code { body, .. } => body.replace("\r\n", "\n"),
    });
    pieces.collect::<String>().trim().to_owned()
}

/// Whether the text is blank, a placeholder that was not filled in, or a way to say "nothing".
pub fn is_nothing(text: &str) -> bool {
    let text = bare(text.trim_start_matches(['-', ' '])).trim_matches(['(', ')', '_', '.']).to_lowercase();
    is_placeholder(&text)
        || matches!(&*text, "" | "none" | "n/a" | "nothing" | "null" | "[]" | "none found" | "no divergences")
}

/// Whether the text is a placeholder from the prompt's form for a reply, such as `<one line>`.
pub fn is_placeholder(text: &str) -> bool {
    text.starts_with('<') && text.ends_with('>') && text.contains(' ')
}
