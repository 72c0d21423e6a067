//! Finds the files that a line of an instruction names.

use std::collections::BTreeSet;

use super::markdown::{prose, says, spans, unbulleted};

const UNTOUCHED: &[&str] =
    &["no change", "no changes", "no edit", "unchanged", "not modified", "not changed", "read only", "reference only"];

/// The repository's files.
pub struct RepoFiles {
    root: String,
    files: BTreeSet<String>,
}

/// The files that an instruction says it will change.
#[derive(Default)]
pub struct NamedFiles {
    pub files: Vec<String>,
    /// It also names a directory or a pattern.
    pub is_vague: bool,
}

impl NamedFiles {
    pub fn add(&mut self, files: impl IntoIterator<Item = String>) {
        for file in files {
            if !self.files.contains(&file) {
                self.files.push(file);
            }
        }
    }
}

impl RepoFiles {
    pub fn new(root: &str, files: impl IntoIterator<Item = String>) -> Self {
        Self { root: format!("{root}/"), files: files.into_iter().collect() }
    }

    /// One line of the `File(s)` field, where whatever looks like a path is one.
    pub fn read_listing(&self, line: &str, named: &mut NamedFiles) {
        let line = unbulleted(line);
        let words = candidates(&without_remarks(line));
        if words.len() == 1 && is_untouched(line) {
            return;
        }
        let is_new = says(&prose(line), &["new", "create"]);
        for word in words.iter().flat_map(|word| expanded(word)).map(|word| self.to_path(&word)) {
            if self.is_vague(&word) {
                named.is_vague = true;
            } else if is_new && looks_like_file(&word) {
                named.add([word]);
            } else if let Some(file) = self.resolve(&word, &[]) {
                named.add([file]);
            } else if looks_like_file(&word) {
                named.add([word]);
            }
        }
    }

    /// One line under `Where`. With `leading_only`, a file counts only when it starts its sentence.
    pub fn read_place(&self, line: &str, leading_only: bool, named: &mut NamedFiles) {
        for sentence in unbulleted(line).split(". ").filter(|sentence| !is_untouched(sentence)) {
            let sentence = without_remarks(sentence);
            let start = sentence.trim_start_matches(['`', '*', '|', ' ']);
            for word in candidates(&sentence).iter().filter(|word| !leading_only || start.starts_with(*word)) {
                let word = self.to_path(word);
                named.is_vague |= !leading_only && word.contains('/') && self.is_vague(&word);
                let file = self.resolve(&word, &named.files);
                named.add(file);
            }
        }
    }

    /// The files that prose names. One of `own` may go by the end of its path.
    pub fn mentioned(&self, text: &str, own: &[String]) -> Vec<String> {
        let mut named = NamedFiles::default();
        named.add(candidates(text).iter().filter_map(|word| self.resolve(&self.to_path(word), own)));
        named.files
    }

    /// The path in a heading such as ``New file: `path` ``.
    pub fn new_file(&self, text: &str, own: &[String]) -> Option<String> {
        let words: Vec<String> = candidates(&without_remarks(text)).iter().map(|word| self.to_path(word)).collect();
        let listed = words.iter().find_map(|word| ending_in(own, word));
        let quoted = spans(text).into_iter().find(|(_, is_code)| *is_code).map(|(code, _)| self.to_path(code));
        listed.or_else(|| words.into_iter().find(|word| looks_like_file(word))).or(quoted)
    }

    /// The file that a word stands for: one of the instruction's `own`, one in the repository, or a new one.
    fn resolve(&self, word: &str, own: &[String]) -> Option<String> {
        if own.iter().any(|file| file == word) {
            return Some(word.to_owned());
        }
        if !looks_like_file(word) {
            return self.files.get(word).cloned();
        }
        ending_in(own, word)
            .or_else(|| self.files.get(word).cloned())
            .or_else(|| ending_in(&self.files, word))
            .or_else(|| word.contains('/').then(|| word.to_owned()))
    }

    /// Whether the word is a directory or a pattern.
    fn is_vague(&self, word: &str) -> bool {
        let dir = format!("{}/", word.trim_end_matches('/'));
        let is_dir = self.files.range(dir.clone()..).next().is_some_and(|file| file.starts_with(&dir));
        let is_pattern = word.contains(['*', '{', '…']) || word.ends_with('/');
        !self.files.contains(word) && word.len() > 1 && (is_dir || is_pattern)
    }

    /// The word as a path from the repository's root, without line numbers.
    fn to_path(&self, word: &str) -> String {
        let word = word.replace("\\_", "_").replace('\\', "/");
        let word = word.strip_prefix(&self.root).unwrap_or(&word).trim_start_matches("./");
        if self.files.contains(word) || word.contains("://") {
            return word.to_owned();
        }
        let word = word.split([':', '#']).next().unwrap_or_default();
        word.split(" (").next().unwrap_or_default().trim().to_owned()
    }
}

/// Whether the text says that a file stays as it is. "The rest is unchanged" does not.
fn is_untouched(text: &str) -> bool {
    says(&prose(text), UNTOUCHED) && !says(text, &["rest", "other", "otherwise", "else", "behaviour", "behavior"])
}

/// `{a,b}.py` as `a.py` and `b.py`. A second pair of braces stays, as a pattern.
fn expanded(word: &str) -> Vec<String> {
    let parts = word.split_once('{').and_then(|(start, rest)| Some((start, rest.split_once('}')?)));
    match parts {
        Some((start, (names, end))) if names.contains(',') => {
            names.split(',').map(|name| format!("{start}{}{end}", name.trim())).collect()
        }
        _ => vec![word.to_owned()],
    }
}

/// The one file that is `word` or ends in it.
fn ending_in<'a>(files: impl IntoIterator<Item = &'a String>, word: &str) -> Option<String> {
    let ends_in = |file: &&String| file.strip_suffix(word).is_some_and(|dir| dir.is_empty() || dir.ends_with('/'));
    let mut found = files.into_iter().filter(ends_in);
    match (found.next(), found.next()) {
        (Some(only), None) => Some(only.clone()),
        _ => None,
    }
}

pub fn looks_like_file(word: &str) -> bool {
    let name = word.rsplit('/').next().unwrap_or_default();
    let has_extension = name.rsplit_once('.').is_some_and(|(_, extension)| {
        extension.starts_with(char::is_alphabetic) && extension.chars().all(char::is_alphanumeric)
    });
    has_extension
        && !matches!(word, "e.g" | "i.e")
        && !word.contains(|c: char| c.is_whitespace() || ":<>=\"'|*".contains(c))
}

/// Each code span, and each word outside them that could be a path.
fn candidates(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    for (piece, is_code) in spans(text) {
        if is_code && piece.contains('{') {
            found.push(piece.to_owned());
            continue;
        }
        if is_code {
            found.extend(piece.split(", ").map(str::to_owned));
            continue;
        }
        for word in piece.split(|c: char| c.is_whitespace() || ",;|".contains(c)) {
            let word = word.split_once("](").map_or(word, |(link, _)| link.trim_start_matches('['));
            let word = word.trim_start_matches("**").trim_start_matches(['(', '"', '\'', '“']);
            let word = word.trim_end_matches(['.', ':', ')', '"', '\'', '”']).trim_end_matches("**");
            // `Makefile` is a file, and `test` is only a word.
            if word.contains(['.', '/']) || word.starts_with(char::is_uppercase) {
                found.push(word.to_owned());
            }
        }
    }
    found
}

/// Drops what is in brackets or after a dash. A bracket inside a path, as in `app/(shop)/page.ts`, stays.
fn without_remarks(line: &str) -> String {
    let mut kept = String::new();
    let mut depth = 0_usize;
    let mut in_code = false;
    let mut last = ' ';
    for (at, c) in line.char_indices() {
        let is_link = c == '[' && line[at..].contains("](");
        let opens = matches!(c, '(' | '[') && !is_link && (depth > 0 || last.is_whitespace() || last == '`');
        let is_dash = [" — ", " – ", " - ", " -- "].iter().any(|dash| line[at..].starts_with(dash));
        match c {
            _ if in_code || c == '`' => {
                if depth == 0 {
                    kept.push(c);
                }
            }
            _ if opens => depth += 1,
            ')' | ']' if depth > 0 => depth -= 1,
            _ if depth > 0 => {}
            _ if is_dash && !last.is_ascii_digit() && kept.contains(['.', '/', '`']) => break,
            _ => kept.push(c),
        }
        if c == '`' {
            in_code = !in_code;
        }
        last = c;
    }
    kept
}
