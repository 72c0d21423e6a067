//! What `git format-patch` and `git log -p` put in front of each commit's diff.

use percent_encoding::percent_decode_str;

use crate::input::limits::MAX_NAME_BYTES;

pub fn starts_commit(line: &str) -> bool {
    let id = line.strip_prefix("From ").or_else(|| line.strip_prefix("commit "));
    id.is_some_and(|id| matches!(id.bytes().take_while(u8::is_ascii_hexdigit).count(), 40 | 64))
}

#[derive(Default)]
pub struct Mail {
    pub subject: Option<String>,
    /// `Name <address>`
    pub author: Option<String>,
}

impl Mail {
    pub fn read(lines: &[&str]) -> Self {
        if !lines.first().is_some_and(|line| line.starts_with("From ") && starts_commit(line)) {
            return Self::default();
        }
        let headers = &lines[..lines.iter().take_while(|line| !line.trim().is_empty()).count()];
        let subject = header(headers, "Subject:").map(|subject| {
            let tagged = subject.strip_prefix('[').and_then(|rest| rest.split_once("] "));
            tagged.filter(|(tag, _)| tag.contains("PATCH")).map_or(&*subject, |(_, rest)| rest).to_owned()
        });
        Self { subject, author: header(headers, "From:").map(|author| author.replace('"', "")) }
    }
}

/// The header's value, unfolded, with the encoded words that git writes decoded.
fn header(lines: &[&str], name: &str) -> Option<String> {
    let first = lines.iter().position(|line| line.starts_with(name))?;
    let folded = lines[first + 1..].iter().copied().take_while(|line| line.starts_with([' ', '\t']));
    let mut value = String::new();
    let mut was_encoded = false;
    for word in [&lines[first][name.len()..]].into_iter().chain(folded).flat_map(str::split_whitespace) {
        let encoded = word.strip_prefix("=?UTF-8?q?").and_then(|word| word.strip_suffix("?="));
        // The space between two encoded words is not part of the text.
        let continues_encoded = was_encoded && encoded.is_some();
        if !value.is_empty() && !continues_encoded {
            value.push(' ');
        }
        // `=C3` in a mail means what `%C3` does in an address.
        match encoded.map(|text| text.replace('%', "%25").replace('=', "%").replace('_', " ")) {
            Some(text) => value.push_str(&percent_decode_str(&text).decode_utf8_lossy()),
            None => value.push_str(word),
        }
        was_encoded = encoded.is_some();
    }
    (1..=MAX_NAME_BYTES).contains(&value.len()).then_some(value)
}
