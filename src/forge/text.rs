//! Keeps other people's words from mentioning somebody, closing an issue or running a command on a forge.
//!
//! A zero-width space breaks up whatever would act, so the text looks the same to a reader.

use crate::model::text::{fence_for, one_line};

const BREAK: char = '\u{200b}';
/// The starts of the keywords that close an issue, and of `reopens`, which Gitea also acts on.
const CLOSING_STEMS: [&str; 5] = ["clos", "fix", "resolv", "implement", "reopen"];

/// One line for a comment, which mentions nobody, closes nothing, runs no command and opens no HTML.
pub fn inert(text: &str) -> String {
    let line = for_commit(&one_line(text));
    let mut out = String::new();
    // At the start of a line, `/` would run a command, and other signs would be Markdown.
    if !line.starts_with(char::is_alphanumeric) {
        out.push(BREAK);
    }
    let mut chars = line.chars().peekable();
    while let Some(c) = chars.next() {
        out.push(c);
        // `@` mentions, `<` opens HTML, and `&` could spell either as an entity.
        if matches!(c, '@' | '<' | '&') && chars.peek().is_some_and(|next| !next.is_whitespace()) {
            out.push(BREAK);
        }
    }
    out
}

/// Like [`inert`], and it refers to no issue either.
pub fn unlinked(text: &str) -> String {
    inert(text).replace('#', &format!("#{BREAK}")).replace("://", &format!(":{BREAK}//"))
}

/// Breaks up only mentions.
pub fn without_mentions(text: &str) -> String {
    text.replace('@', &format!("@{BREAK}"))
}

/// The text as it was before anything here broke it up.
pub fn restored(text: &str) -> String {
    text.replace(BREAK, "")
}

/// The text as a block of code that it cannot end, with no line that could pass for a slash command.
pub fn code_block(language: &str, text: &str) -> String {
    let fence = fence_for(text);
    let lines = text.trim_end().lines().map(|line| format!("{}{line}\n", if line.starts_with('/') { " " } else { "" }));
    format!("{fence}{language}\n{}{fence}", lines.collect::<String>())
}

/// The text for a commit's message, where `fixes #12` would close an issue at the merge.
pub fn for_commit(text: &str) -> String {
    if !has_reference(text) {
        return text.to_owned();
    }
    let words: Vec<&str> = text.split_inclusive(char::is_whitespace).collect();
    let mut out = String::with_capacity(text.len());
    for (at, word) in words.iter().enumerate() {
        // What a keyword would act on is in the same word, or in the next that is no filler.
        let mut later = words[at + 1..].iter().map(|word| word.trim()).filter(|word| !word.is_empty());
        let object = later.find(|word| !["issue", "issues", ":"].contains(&word.to_lowercase().as_str()));
        if let Some(start) = closing_stem(word)
            && (has_reference(word) || object.is_some_and(has_reference))
        {
            out.push_str(&word[..=start]);
            out.push(BREAK);
            out.push_str(&word[start + 1..]);
        } else {
            out.push_str(word);
        }
    }
    out
}

/// Where in the word a closing keyword starts.
fn closing_stem(word: &str) -> Option<usize> {
    let lower = word.to_ascii_lowercase();
    let starts = CLOSING_STEMS.iter().flat_map(|stem| lower.match_indices(stem)).map(|(start, _)| start);
    starts.filter(|&start| !lower[..start].ends_with(char::is_alphanumeric)).max()
}

fn has_reference(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    ["#", "!", "gh-", "/issues/", "/work_items/", "/pull/", "/pulls/"]
        .iter()
        .flat_map(|mark| lower.match_indices(mark))
        .any(|(at, mark)| lower[at + mark.len()..].starts_with(|c: char| c.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_stays_inside_its_block() {
        assert_eq!(code_block("sh", "/close\n```\n@all\n"), "````sh\n /close\n```\n@all\n````");
        assert_eq!(restored(&unlinked("see #1, https://h.test/a")), "see #1, https://h.test/a");
    }

    #[test]
    fn breaks_only_what_would_act() {
        for (text, wanted) in [
            ("ask @ann, a @ b", "ask @|ann, a @ b"),
            ("/merge\n/close", "|/merge /close"),
            ("a <!-- &#64;b", "a <|!-- &|#64;b"),
            ("Fixes: #1, closes  issue a/b#2", "F|ixes: #1, c|loses  issue a/b#2"),
            ("(resolves https://h.test/a/b/issues/3)", "|(r|esolves https://h.test/a/b/issues/3)"),
            ("fix: #1 reopens #2", "f|ix: #1 r|eopens #2"),
            ("fix the prefix #4; see #5", "fix the prefix #4; see #5"),
        ] {
            assert_eq!(inert(text).replace(BREAK, "|"), wanted);
        }
        assert_eq!(for_commit("use @cache\n\nfix\n#1").replace(BREAK, "|"), "use @cache\n\nf|ix\n#1");
    }
}
