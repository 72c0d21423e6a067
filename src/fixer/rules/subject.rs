//! Commit subjects that say nothing about the change.

use super::words::{any_in, is_in, words};

/// Whether a commit's subject says only that feedback was addressed.
pub fn is_empty_subject(subject: &str) -> bool {
    const FEEDBACK: &str = "feedback review reviews reviewer reviewers comments comment findings finding nit nits \
                            suggestions suggestion remarks requested cr pr mr";
    const AMBIGUOUS: &str = "comments comment suggestions suggestion";
    const RESPONSE: &str = "address addressed addresses addressing resolve resolved respond responded response apply \
                            applied applying incorporate incorporated";
    const FILLER: &str = "fix fixed fixes fixing fixup update updated updates change changes changed made make per as \
                          from after based on of to in for by the a an all some more few minor small remaining latest \
                          further final code pull merge request round and s issues issue items with according";
    // A conventional prefix names a type and a scope, not the change.
    let is_prefix = |text: &str| !text.split('(').next().unwrap_or(text).contains(' ');
    let rest = subject.split_once(':').filter(|(prefix, _)| is_prefix(prefix)).map_or(subject, |(_, rest)| rest);
    let words = words(rest);
    let is_known =
        |word: &String| [FEEDBACK, RESPONSE, FILLER].iter().any(|set| is_in(word, set)) || word.parse::<u64>().is_ok();
    // "Fix comments" may well be about comments in the code.
    let is_feedback =
        words.iter().any(|word| is_in(word, FEEDBACK) && (!is_in(word, AMBIGUOUS) || any_in(&words, RESPONSE)));
    is_feedback && words.iter().all(is_known)
}
