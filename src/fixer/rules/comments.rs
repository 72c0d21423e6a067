//! Added comments that talk about the review instead of the code.

use super::changed::{File, added};
use super::words::{any_in, has_phrase, is_in, texts, words};
use crate::model::Finding;
use crate::model::text::{one_line, truncate};

const REVIEW: &str = "review reviewer reviewers feedback";
/// Words that are skipped, so that "per the code review" reads as "per review".
const FILLER: &str = "the a this that code pr mr pull request s";
const ASKED: &str = "requested suggested recommended flagged noted raised pointed asked wanted";

pub fn about_the_review(finding: &Finding, file: &File<'_>) -> Option<String> {
    let markers = markers(&file.path.extension());
    let comments = |text| str::lines(text).filter_map(|line| comment(line, markers));
    // In a program that handles reviews, these are ordinary words.
    let known = words(&format!("{} {}", file.path, file.before));
    // Six letters are enough to match "review" with "reviewer" and "reviews".
    let is_topic = |word: &str| known.iter().any(|known| known.starts_with(word.get(..6).unwrap_or(word)));
    let found = added(comments(&file.before), comments(&file.after)).into_iter().find(|comment| {
        let is_asked_for = texts(finding).any(|text| text.contains(comment));
        !is_asked_for
            && (cites_finding(finding, comment)
                || comment.split([',', ';', '(', ':']).any(|part| talks_of_review(part, &is_topic)))
    })?;
    Some(format!("added a comment about the review to {}: {}", file.path, truncate(&one_line(found), 120)))
}

/// What starts a comment in a file with this extension.
fn markers(extension: &str) -> &'static [&'static str] {
    match extension {
        "md" | "markdown" | "rst" | "txt" | "adoc" | "html" | "xml" | "svg" => &["<!--"],
        "json" | "csv" | "tsv" | "lock" | "patch" | "diff" | "snap" => &[],
        "py" | "pyi" => &["#", "\"\"\""],
        "sql" | "lua" | "hs" | "elm" => &["--", "/*"],
        "el" | "lisp" | "clj" | "scm" | "ini" => &[";", "#"],
        "tex" | "erl" => &["%"],
        _ => &["//", "/*", "#", "<!--"],
    }
}

/// The comment on this line, not counting marks inside a string.
fn comment<'a>(line: &'a str, markers: &[&str]) -> Option<&'a str> {
    if let Some(rest) = line.trim_start().strip_prefix("* ").filter(|_| markers.contains(&"/*")) {
        return Some(rest.trim());
    }
    let mut quote = None;
    let mut is_escaped = false;
    for (at, c) in line.char_indices() {
        let rest = &line[at..];
        match quote {
            _ if is_escaped => is_escaped = false,
            _ if c == '\\' => is_escaped = true,
            Some(open) if open == c => quote = None,
            Some(_) => {}
            None => {
                if let Some(text) = markers.iter().find_map(|marker| rest.strip_prefix(marker)) {
                    return Some(text.trim());
                }
                // A quote that is not closed on its line is an apostrophe or a lifetime.
                if matches!(c, '"' | '\'' | '`') && rest[1..].contains(c) {
                    quote = Some(c);
                }
            }
        }
    }
    None
}

/// Whether the comment says "finding" and its id.
fn cites_finding(finding: &Finding, comment: &str) -> bool {
    finding.id.as_ref().is_some_and(|id| has_phrase(&words(comment), &words(&format!("finding {id}")).join(" ")))
}

/// Whether the clause has a phrase such as "as per review" or "reviewer asked". A phrase that only likely means the
/// review does not count if `is_topic` says that the file already used the word.
fn talks_of_review(clause: &str, is_topic: &dyn Fn(&str) -> bool) -> bool {
    let words: Vec<String> = words(clause).into_iter().filter(|word| !is_in(word, FILLER)).collect();
    words.iter().enumerate().filter(|(_, word)| is_in(word, REVIEW)).any(|(at, word)| {
        // The word that many steps ahead of this one.
        let word_before = |steps: usize| at.checked_sub(steps).map_or("", |at| words[at].as_str());
        let next = words.get(at + 1).map_or("", String::as_str);
        let is_remark = is_in(next, "feedback comment comments finding findings suggestion request nit");
        // "Feedback loop" and "review queue" are things of their own.
        let stands_alone = next.is_empty() || is_remark || word != "feedback" && is_in(next, "to we use by from on of");
        let follows_change = word_before(2).is_empty() || word_before(2) == "as" || word_before(2).ends_with("ed");
        let is_certain = word_before(1) == "per" && (is_remark || word_before(2) == "as")
            || word_before(3) == "as" && is_in(word_before(2), ASKED) && is_in(word_before(1), "by in during")
            || is_in(word_before(1), "addressed addresses addressing address") && stands_alone;
        let is_likely = is_in(word_before(1), "per after following") && follows_change && stands_alone
            || is_in(word_before(2), ASKED) && is_in(word_before(1), "by in during")
            || is_in(word_before(2), "response based according due") && is_in(word_before(1), "to on") && stands_alone
            || word != "feedback" && (is_remark || is_in(next, ASKED))
            || word == "review" && any_in(&words, "fix fixed fixes") && is_in(word_before(1), "from for");
        is_certain || is_likely && !is_topic(word)
    })
}
