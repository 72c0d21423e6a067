//! Tells advice from code, since reviewers write both under `suggestion`.
//!
//! Text counts as code only if it shows signs of that. A wrong guess of advice defers a finding, while a wrong guess
//! of code would put a sentence into a program.

use std::collections::HashSet;

use strsim::osa_distance;

use super::prose::{is_among, words};

/// Words that open a line of code or a command.
const KEYWORDS: &str = "abstract alias and as assert async await break case cat catch cd class const continue declare \
    def default defer del do done echo elif else elsif end enum esac eval except exec exit export extends false fi \
    final finally fn for from func function global go if impl import in int interface is lambda let local mod module \
    mut namespace new nil none not null or package pass printf private protected pub public raise readonly require \
    rescue return select shift source static struct switch then throw true try type unless unset until using var void \
    while with yield";
/// Verbs that open a piece of advice.
const VERBS: &str = "add always avoid cache call change check close consider convert correct delete document don't \
    drop ensure escape extract fix guard handle implement initialize inline just keep log make maybe move never \
    please prefer quote refactor remove rename replace rewrite sanitize should simplify split swap update use \
    validate verify wrap write";
/// Words that sentences have, and code has only in its strings and comments.
const GLUE: &str = "the an should could would instead rather be here it this that to of than because before after \
    when please needs must so at on into are was its there";
/// Words that pass a verdict on a line, alone or with a word or two.
const VERDICTS: &str = "agreed confusing dead deprecated ditto duplicate duplicated incorrect lgtm necessary needed nit \
    obsolete ok outdated redundant required same typo unclear unnecessary unneeded unreachable unsafe unused used \
    useless wrong";

/// Whether a suggestion could be a sentence about the code.
pub fn may_be_advice(text: &str) -> bool {
    let mut lines = text.lines().filter(|line| !line.trim().is_empty());
    let Some(first) = lines.next() else { return false };
    let is_closing_remark = |line: &str| line.starts_with(char::is_uppercase) && line.ends_with('.');
    // An explanation under the code need not be a proper sentence. Indented text may be a docstring's.
    let has_glue = |line: &str| words(&without_strings_and_comments(line)).iter().any(|word| is_among(word, GLUE));
    let explains = |line: &str| line.starts_with(char::is_lowercase) && has_glue(line);
    is_sentence(first)
        || lines.next_back().is_some_and(|last| (is_closing_remark(last) || explains(last)) && is_sentence(last))
}

/// Whether `new` is `old` in other words, and no remark that merely quotes it.
pub fn is_rewording(old: &str, new: &str) -> bool {
    let (old_words, new_words) = (words(old), words(new));
    let known: HashSet<&String> = old_words.iter().collect();
    let is_added = |word: &&String| !known.contains(word);
    // A word with its spelling corrected is still shared.
    let is_new =
        |word: &&String| is_added(word) && !known.iter().any(|old| word.len() > 2 && osa_distance(old, word) == 1);
    let quotes_it = new.matches('`').count() > old.matches('`').count()
        || new.find(old.trim()).is_some_and(|at| new[..at].contains(char::is_alphabetic));
    let opens_with_request = new_words.first().filter(is_added).is_some_and(|word| is_among(word, VERBS));
    let adds_glue = new_words.iter().filter(is_added).any(|word| is_among(word, GLUE) || is_among(word, VERBS));
    let shares_most = new_words.iter().filter(is_new).count() * 2 < new_words.len();
    shares_most && !opens_with_request && (!adds_glue && !quotes_it || is_running_text(old))
}

/// Whether the line is from a document or a comment, where a sentence belongs.
fn is_running_text(old: &str) -> bool {
    may_be_advice(old.trim_start_matches(['#', '/', '*', ' ', '\t']))
}

fn is_sentence(line: &str) -> bool {
    let line = line.trim();
    let line = ["- ", "* ", "1. ", "1) ", "> ", "**"].iter().find_map(|mark| line.strip_prefix(mark)).unwrap_or(line);
    let bare = without_strings_and_comments(line);
    let tokens: Vec<&str> = bare.split_whitespace().collect();
    let Some(first) = tokens.first() else { return false };
    let is_in_other_script = bare.chars().any(|c| c.is_alphabetic() && c > '\u{24f}');
    let gives_example = tokens.iter().any(|token| matches!(token.trim_matches(['(', ',']), "e.g." | "i.e."));
    if line.starts_with('`') || is_in_other_script || gives_example || line.eq_ignore_ascii_case("n/a") {
        return true;
    }
    let said: Vec<Option<String>> = tokens.iter().map(|token| as_word(token)).collect();
    let is_free_word = |word: &Option<String>| word.as_ref().is_some_and(|word| !is_among(word, KEYWORDS));
    let has_glue = said.iter().enumerate().any(|(at, word)| {
        // `this` and `it` are names in some languages, and then an operator stands next to them.
        let is_beside_word = said[at.saturating_sub(1)..said.len().min(at + 2)].iter().flatten().count() > 1;
        word.as_ref().is_some_and(|word| is_among(word, GLUE)) && is_beside_word && !tokens[at].ends_with(';')
    });
    let is_statement = bare.trim_end().ends_with([';', '{', '}']);
    // Names between commas are a list, as in an import or a call.
    let is_phrase = |at: usize| {
        said[at..at + 3].iter().all(is_free_word) && !tokens[at..at + 2].iter().all(|token| token.ends_with(','))
    };
    if has_glue || !is_statement && (0..said.len().saturating_sub(2)).any(is_phrase) {
        return true;
    }
    if is_bare_verdict(&said) && !bare.contains([',', ';', ':']) {
        return true;
    }
    let ends_sentence = bare.trim_end().ends_with(['.', '?', '!']) && !bare.trim_end().ends_with("..");
    let Some(opening) = &said[0] else { return ends_sentence && tokens.len() > 1 };
    let Some(second) = tokens.get(1) else { return ends_sentence || is_among(opening, VERBS) };
    if second.starts_with(['=', '|', '{', '<', '&']) || second.ends_with('=') && second.len() <= 3 {
        return false;
    }
    let is_capitalised = first.starts_with(char::is_uppercase) && first.contains(char::is_lowercase);
    if ends_sentence || is_among(opening, VERBS) {
        // Rust, PHP and Perl import with `use`.
        return !(*first == "use"
            && is_statement
            && (tokens.len() == 2 || second.contains(['\\', ':']))
            && !bare.contains(['=', '(']));
    }
    if is_capitalised {
        // A declaration, as in `String name = …;`. No type's name ends as a verb does.
        let is_verb = ["ize", "ise", "ify"].iter().any(|ending| opening.ends_with(ending)) && opening.len() > 4;
        let declares = tokens.get(2) == Some(&"=") || bare.trim_end().ends_with('{');
        return is_verb || first.ends_with(':') || !(is_statement && declares);
    }
    let is_data = first.ends_with(':') && tokens.len() == 2;
    let is_command = second.starts_with(['-', '$', '"', '.', '/']) || !first.contains(char::is_lowercase);
    !(is_among(opening, KEYWORDS) || is_statement || is_data || is_command)
}

/// As in `Unused` or `not needed`, and unlike `return unused`.
fn is_bare_verdict(said: &[Option<String>]) -> bool {
    let Some(said) = said.iter().map(Option::as_deref).collect::<Option<Vec<&str>>>() else { return false };
    let opens_statement = said.first().is_some_and(|word| is_among(word, KEYWORDS) && !is_among(word, "not is none"));
    !opens_statement && said.iter().any(|word| is_among(word, VERDICTS))
}

/// The token in lower case, if it is only letters with perhaps a mark after them.
fn as_word(token: &str) -> Option<String> {
    let word = token.trim_end_matches([',', '.', ':', ';', '!', '?', '*']);
    let is_word = word.starts_with(char::is_alphabetic) && word.chars().all(|c| c.is_alphabetic() || c == '\'');
    is_word.then(|| word.to_lowercase())
}

/// The line with each string as `""`, and without a comment at its end.
fn without_strings_and_comments(line: &str) -> String {
    let mut bare = String::new();
    let mut rest = line;
    while let Some(c) = rest.chars().next() {
        let starts_word = bare.is_empty() || bare.ends_with(' ');
        if starts_word && ["#", "//", "/*", "-- ", "<!--", "\"\"\""].iter().any(|mark| rest.starts_with(mark)) {
            break;
        }
        rest = &rest[c.len_utf8()..];
        let is_apostrophe = c == '\'' && bare.ends_with(char::is_alphabetic);
        let string = if matches!(c, '"' | '\'') && !is_apostrophe { rest.split_once(c) } else { None };
        match string {
            Some((_, after)) => {
                bare.push_str("\"\"");
                rest = after;
            }
            None => bare.push(c),
        }
    }
    bare
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn advice_is_told_from_code() {
        for advice in [
            "Consider quoting the argument.",
            "Use const x = 1;",
            "validate input",
            "remove",
            "`x` is unused",
            "parse() should be awaited",
            "return early when the list is empty",
            "- Add a guard\n- Log it",
            "Fix: x = 1",
            "引数を引用符で囲んでください",
            "Bitte Argument prüfen",
            "x = 1\nThis avoids the crash.",
            "N/A",
            "Unused",
            "not needed",
            "is redundant",
            "timeout=30\nthis keeps the job from hanging",
        ] {
            assert!(may_be_advice(advice), "{advice}");
        }
        for code in [
            "",
            "pass",
            "del unused",
            "    required,",
            "required: true",
            "    return x",
            "echo \"the name is $1\"",
            "x = f(a)  # this should be the sum",
            "# Quote the argument.",
            "use std::io;",
            "from os import path",
            "from typing import Any, Dict, List",
            "for item in items:",
            "if a and not b:",
            "String name = user.name();",
            "public static void main(String[] args) {",
            "return this;",
            "rm -rf \"$dir\"",
            "timeout: 30",
            "RUN make",
            "check = True",
            "}",
        ] {
            assert!(!may_be_advice(code), "{code}");
        }
    }

    #[test]
    fn a_remark_that_quotes_its_line_is_no_rewording() {
        assert!(is_rewording("Run teh tests before a release.", "Run the tests before a release."));
        assert!(!is_rewording("import os", "Remove import os"));
        assert!(!is_rewording("path = os.path.join(a, b)", "os.path.join(a, b) instead"));
    }
}
