//! Matching on the words of a text, whatever their case and the marks between them.

use crate::model::Finding;

/// What a finding says in prose.
pub fn texts(finding: &Finding) -> impl Iterator<Item = &str> {
    [Some(&finding.summary), finding.why.as_ref(), finding.hint.as_ref()].into_iter().flatten().map(String::as_str)
}

/// In lower case.
pub fn words(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// `set` is a list of words with spaces between them.
pub fn is_in(word: &str, set: &str) -> bool {
    set.split_whitespace().any(|member| member == word)
}

pub fn any_in(words: &[String], set: &str) -> bool {
    words.iter().any(|word| is_in(word, set))
}

pub fn has_phrase(words: &[String], phrase: &str) -> bool {
    let phrase: Vec<&str> = phrase.split(' ').collect();
    words.windows(phrase.len()).any(|window| window == phrase)
}
