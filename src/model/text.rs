//! Small text helpers that keep other people's text harmless and short.

use sha2::{Digest, Sha256};

/// Whether a terminal would act on this character instead of showing it.
fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Spells out control characters, apart from newlines and tabs.
pub fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        if is_active(c) && c != '\n' && c != '\t' {
            out.extend(c.escape_default());
        } else {
            out.push(c);
        }
    }
    out
}

/// The same JSON with an escape for each active character that JSON allows bare, such as U+009B.
pub fn inert_json(json: String) -> String {
    let is_bare = |c: char| c >= '\x7f' && is_active(c);
    if !json.contains(is_bare) {
        return json;
    }
    json.chars().map(|c| if is_bare(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() }).collect()
}

/// A Markdown fence that no run of backticks in the text can end.
pub fn fence_for(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(longest.max(2) + 1)
}

/// Joins the text into one printable line.
pub fn one_line(text: &str) -> String {
    let lines = text.split(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}']);
    let parts: Vec<&str> = lines.map(str::trim).filter(|line| !line.is_empty()).collect();
    printable(&parts.join(" "))
}

/// Cuts the text to `most` characters, marking the cut.
pub fn truncate(text: &str, most: usize) -> String {
    if text.chars().nth(most).is_none() {
        return text.to_owned();
    }
    let kept: String = text.chars().take(most.saturating_sub(1)).collect();
    format!("{}…", kept.trim_end())
}

/// By git's rule: a zero among the first 8,000 bytes.
pub fn is_binary(bytes: &[u8]) -> bool {
    memchr::memchr(0, &bytes[..bytes.len().min(8000)]).is_some()
}

/// The bytes with every CRLF as LF.
pub fn to_lf(bytes: &[u8]) -> Vec<u8> {
    let (mut out, mut from) = (Vec::with_capacity(bytes.len()), 0);
    for at in memchr::memmem::find_iter(bytes, b"\r\n") {
        out.extend_from_slice(&bytes[from..at]);
        from = at + 1;
    }
    out.extend_from_slice(&bytes[from..]);
    out
}

/// "1 commit", "2 commits".
pub fn count(n: usize, noun: &str) -> String {
    match n {
        1 => format!("1 {noun}"),
        _ if noun.ends_with('x') => format!("{n} {noun}es"),
        _ => format!("{n} {noun}s"),
    }
}

/// Names the first few items and counts the rest.
pub fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 5;
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_at_checked(SHOWN) {
        Some((shown, rest)) if !rest.is_empty() => format!("{} and {} more", shown.join(", "), rest.len()),
        _ => items.join(", "),
    }
}

/// The abbreviation of a commit id that messages use.
pub fn short(id: &str) -> &str {
    id.get(..7).unwrap_or(id)
}

/// 32 hex digits that identify a sequence of byte strings.
pub fn digest<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part);
    }
    let mut first = [0; 16];
    first.copy_from_slice(&hasher.finalize()[..16]);
    format!("{:032x}", u128::from_be_bytes(first))
}

/// A user's command with its `{files}`, quoted or not, standing for the shell's arguments.
pub fn with_file_arguments(command: &str) -> String {
    command.replace("\"{files}\"", "{files}").replace("'{files}'", "{files}").replace("{files}", "\"$@\"")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_sequences_and_line_breaks_become_text() {
        assert_eq!(one_line("a\x1b[2J\n\nFix-Finding: x\r"), "a\\u{1b}[2J Fix-Finding: x");
        assert_eq!(printable("a\r\n\tb\rc"), "a\n\tb\\rc");
    }

    #[test]
    fn truncation_counts_characters() {
        assert_eq!(truncate("äöü", 3), "äöü");
        assert_eq!(truncate("äöüß", 3), "äö…");
    }
}
