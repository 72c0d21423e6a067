//! Whether a comment asks for something, or only thanks or reports. It goes by English words.

use super::markdown::parts;
use crate::forge::Comment;
use crate::input::prose::{Standing, asks_for_more, is_among, says, words};

/// Review bots, under the names that they have where a forge does not mark them with `[bot]`.
const BOTS: &str = "coderabbit coderabbitai copilot copilot-pull-request-reviewer gemini-code-assist \
    chatgpt-codex-connector greptile greptile-apps";
/// A comment made only of these words is a courtesy.
const COURTESIES: &str = "thanks thank thx ty you a lot much very so for the fix fixing quick that this it s is lgtm \
    looks look good great nice perfect fine to me now ok okay done fixed resolved agreed agree will do wdyt what \
    think cheers yes yep sure ack 1 makes sense catch work all just some few couple of small minor left see my \
    inline comments comment nits suggestions below";
const PRAISE: &[&str] =
    &["lgtm", "looks good", "looks great", "nice work", "great work", "well done", "thanks", "thank you"];
const RESERVATIONS: &[&str] =
    &["but", "however", "still", "except", "unfortunately", "not yet", "not fully", "remains"];
/// Words that report a fault without asking for anything.
const COMPLAINTS: &[&str] = &[
    "breaks",
    "broke",
    "broken",
    "crashes",
    "does not",
    "doesn t",
    "fails",
    "failing",
    "hangs",
    "leaks",
    "panics",
    "regression",
    "won t",
    "wrong",
];
const REQUESTS: &[&str] = &[
    "please",
    "could you",
    "can you",
    "would you",
    "could we",
    "can we",
    "should",
    "shouldn t",
    "must",
    "needs",
    "need to",
    "has to",
    "consider",
    "is missing",
    "are missing",
    "let s",
    "i d like",
    "i d prefer",
    "also applies",
];
/// A sentence with one of these asks for no change, whatever else it has.
const NO_REQUESTS: &[&str] = &[
    "please review",
    "you review",
    "take a look",
    "another look",
    "have a look",
    "let me know",
    "should be fine",
    "should be good",
    "should be fixed",
    "should be ready",
    "should work",
    "should pass",
    "should fix",
    "should now",
];

pub fn is_by_bot(comment: &Comment) -> bool {
    let login = comment.author.login.to_lowercase();
    let mut hidden = comment.body.lines().filter(|line| line.trim_start().starts_with("<!--"));
    login.ends_with("[bot]") || is_among(&login, BOTS) || hidden.any(|line| line.contains("auto-generated"))
}

pub fn is_courtesy(paragraph: &str) -> bool {
    let unaddressed: Vec<&str> = paragraph.split(' ').filter(|word| !word.starts_with('@')).collect();
    words(&unaddressed.join(" ")).iter().all(|word| is_among(word, COURTESIES))
}

pub fn asks_for_change(paragraph: &str) -> bool {
    // Such a line is a command for a bot.
    if paragraph.starts_with('/') || (paragraph.starts_with('@') && paragraph.split(' ').count() <= 3) {
        return false;
    }
    let mut sentences = paragraph.split_inclusive(['!', '?']).flat_map(|part| part.split(". "));
    sentences.any(|sentence| {
        !says(sentence, NO_REQUESTS) && (says(sentence, REQUESTS) || asks_for_more(sentence, Standing::AfterLastBlock))
    })
}

fn wants_more(paragraph: &str) -> bool {
    asks_for_change(paragraph) || says(paragraph, RESERVATIONS) || says(paragraph, COMPLAINTS)
}

/// Whether a person's comment says no more than thanks or praise.
pub fn is_content(comment: &Comment) -> bool {
    let parts = parts(&comment.body);
    let has_code = comment.body.contains("```");
    let is_praise = parts.paragraphs().any(|paragraph| says(paragraph, PRAISE)) && !parts.paragraphs().any(wants_more);
    !has_code && (is_praise || parts.paragraphs().all(is_courtesy))
}

/// Whether a comment that answers another leaves nothing to do. A bot answers at length, and seldom for more.
pub fn is_closing_word(comment: &Comment) -> bool {
    let parts = parts(&comment.body);
    if !parts.suggestions.is_empty() {
        return false;
    }
    if is_by_bot(comment) {
        return !parts.paragraphs().any(|paragraph| {
            says(paragraph, RESERVATIONS) || says(paragraph, &["please"]) && asks_for_change(paragraph)
        });
    }
    !comment.body.contains("```") && parts.paragraphs().all(is_courtesy)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thanks_hide_no_complaint() {
        assert!(wants_more("Thanks! This breaks the build on ARM."));
        assert!(!wants_more("Thanks! This reads much better."));
    }

    #[test]
    fn tells_a_request_from_other_talk() {
        for (text, wanted) in [
            ("Add a test for zero.", true),
            ("Nice! Could you document the flag?", true),
            ("This needs a changelog entry", true),
            ("Rebased. It should work now, please take a look.", false),
            ("I will add a test tomorrow.", false),
            ("@coderabbitai please review", false),
            ("/gemini review", false),
        ] {
            assert_eq!(asks_for_change(text), wanted, "{text}");
        }
    }
}
