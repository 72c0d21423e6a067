//! Fits other people's words into a message: their case, their length, their lines, and what a forge would act on.

use crate::forge::text::for_commit;

/// The longest line that commitlint's conventional preset allows.
pub const LINE_LIMIT: usize = 100;
pub const WRAP_WIDTH: usize = 72;
/// Stands for words that are left out.
pub const GAP: &str = "…";
/// A zero-width space, which breaks up what would act and does not show.
const BREAK: char = '\u{200b}';
/// In a subject that is too long, a piece of code that is longer than this goes first.
const LONG_CODE: usize = 40;
/// What CI services take, in a commit's message, for an order not to run.
const SKIP_MARKS: [&str; 9] =
    ["[skip ", "[skip-", "[ci skip", "[ci-skip", "[no ci", "[actions skip", "[azp skip", "no_ci***", "skip-checks:"];
/// What release tools take for the start of a major version's notes.
const BREAKING_MARKS: [&str; 2] = ["breaking change:", "breaking-change:"];

/// As commitlint counts, which is in UTF-16 units.
pub fn width(text: &str) -> usize {
    text.encode_utf16().count()
}

/// The text with nothing that closes an issue, mentions somebody, skips CI or announces a release.
pub fn inert(text: &str) -> String {
    let text = for_commit(text);
    let lower = text.to_ascii_lowercase();
    let marks: Vec<&str> = SKIP_MARKS.into_iter().chain(BREAKING_MARKS).filter(|mark| lower.contains(mark)).collect();
    let mut out = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        out.push(c);
        let is_mention = c == '@'
            && !text[..at].ends_with(char::is_alphanumeric)
            && text[at + 1..].starts_with(char::is_alphanumeric);
        if is_mention || marks.iter().any(|mark| lower[at..].starts_with(mark)) {
            out.push(BREAK);
        }
    }
    out
}

/// The text without what wrapping and [`inert`] may have added.
pub fn bare(text: &str) -> String {
    text.chars().filter(|&c| !c.is_whitespace() && c != BREAK).collect()
}

/// Each word as a shell needs it.
pub fn quoted(words: &[String]) -> Vec<String> {
    words.iter().map(|word| shlex::try_quote(word).map_or_else(|_| word.clone(), Into::into)).collect()
}

/// A word for a shell, in which empty quotes break up what [`inert`] would.
pub fn quoted_inert(word: &str) -> String {
    let parts: Vec<String> = inert(word).split(BREAK).map(str::to_owned).collect();
    quoted(&parts).join("''")
}

pub fn without_full_stop(text: &str) -> &str {
    let bare = text.trim_end_matches(['.', ' ']);
    if bare.is_empty() { GAP } else { bare }
}

/// An ordinary first word gets a small letter. A name such as `SQL` or `HttpClient` keeps its case, in backticks.
pub fn in_lower_case(text: &str) -> String {
    let Some(first) = text.chars().next().filter(|c| !c.is_lowercase() && !c.to_lowercase().eq([*c])) else {
        return text.to_owned();
    };
    let end = text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
    let (word, rest) = text.split_at(end);
    let tail = &text[first.len_utf8()..];
    let is_code = rest.starts_with('(') || rest.strip_prefix(['.', ':']).is_some_and(|it| it.starts_with(|c| c != ' '));
    if !is_code && word.chars().skip(1).all(char::is_lowercase) {
        return first.to_lowercase().chain(tail.chars()).collect();
    }
    let whole = words(text).first().map_or(word, |whole| whole.trim_end_matches([',', ':', ';', '.']));
    let name = if is_code && !whole.contains('`') { whole } else { word };
    format!("`{name}`{}", &text[name.len()..])
}

pub fn capitalised(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}

/// Splits one line at its spaces, but not inside code: what is in backticks or quotes, or the arguments of a call.
pub fn words(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut start = 0;
    // What ends each piece of code that is open.
    let mut closers = Vec::new();
    for (at, c) in text.char_indices() {
        let (follows_word, rest) = (text[..at].ends_with(char::is_alphanumeric), &text[at + c.len_utf8()..]);
        match (c, closers.last()) {
            (_, Some(&closer)) if closer == c => drop(closers.pop()),
            (_, Some('`' | '\'' | '"')) => {}
            ('`', _) if rest.contains('`') => closers.push('`'),
            ('\'' | '"', _) if !follows_word && rest.contains(c) => closers.push(c),
            ('(', open) if (follows_word || open.is_some()) && rest.contains(')') => closers.push(')'),
            (' ', None) => {
                words.push(&text[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    words.push(&text[start..]);
    words.retain(|word| !word.is_empty());
    words
}

/// The start of a line that is wider than `room`: whole sentences if they say enough, else whole words.
pub fn shortened(text: &str, room: usize) -> String {
    let text = &text[..text.floor_char_boundary(100 * LINE_LIMIT)];
    let is_long_code = |word: &str| width(word) > LONG_CODE && word.contains(['`', '\'', '"', '(']);
    let mut kept = String::new();
    let mut sentences = 0;
    for word in words(text).into_iter().map(|word| if is_long_code(word) { GAP } else { word }) {
        if width(&kept) + width(word) + width(GAP) > room {
            if sentences > room / 4 {
                return without_full_stop(&kept[..sentences]).to_owned();
            }
            if kept.is_empty() {
                // Some scripts have no spaces.
                kept = pieces(word, room - width(GAP)).swap_remove(0);
            }
            return kept.trim_end_matches([' ', ',', ':', ';', '.', '…']).to_owned() + GAP;
        }
        kept.push_str(word);
        kept.push(' ');
        if word.ends_with('.') && !matches!(word, "e.g." | "i.e.") {
            sentences = kept.len();
        }
    }
    without_full_stop(&kept).to_owned()
}

/// One line of other people's words as an inert, wrapped paragraph.
pub fn paragraph(text: &str) -> String {
    let text = inert(text);
    let mut lines = Vec::<String>::new();
    for word in text.split(' ').filter(|word| !word.is_empty()) {
        // commitlint lets a link be as long as it is.
        let is_link = word.contains("http://") || word.contains("https://");
        for piece in if is_link { vec![word.to_owned()] } else { pieces(word, LINE_LIMIT - 1) } {
            let is_awkward = is_awkward_at_line_start(&piece);
            let limit = if is_awkward { LINE_LIMIT } else { WRAP_WIDTH };
            match lines.last_mut() {
                Some(line) if width(line) + 1 + width(&piece) <= limit => *line += &format!(" {piece}"),
                _ if is_awkward => lines.push(format!("{BREAK}{piece}")),
                _ => lines.push(piece),
            }
        }
    }
    lines.join("\n")
}

/// Whether git would take a line that starts so for a comment, a trailer or the start of a patch.
fn is_awkward_at_line_start(word: &str) -> bool {
    let is_key = word.strip_suffix(':').is_some_and(|key| key.chars().all(|c| c.is_alphanumeric() || c == '-'));
    is_key || word.starts_with('#') || word.starts_with("---") || word == "diff" || word.starts_with("BREAKING")
}

/// At least one piece, each at most `most` wide.
fn pieces(word: &str, most: usize) -> Vec<String> {
    if width(word) <= most {
        return vec![word.to_owned()];
    }
    let mut pieces = Vec::new();
    let mut piece = String::new();
    for c in word.chars() {
        if width(&piece) + c.len_utf16() > most {
            pieces.push(std::mem::take(&mut piece));
        }
        piece.push(c);
    }
    pieces.push(piece);
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_keeps_its_case() {
        for (text, wanted) in [
            ("Use it", "use it"),
            ("Élan, again", "élan, again"),
            ("SQL injection", "`SQL` injection"),
            ("Path.open(a, b) leaks", "`Path.open(a, b)` leaks"),
            ("`X` is unused", "`X` is unused"),
            ("中文", "中文"),
        ] {
            assert_eq!(in_lower_case(text), wanted);
        }
    }

    #[test]
    fn a_cut_is_never_inside_code() {
        assert_eq!(shortened("use `a or b` and not `c or d`", 26), "use `a or b` and not…");
        assert_eq!(shortened("don't call open(a, b) here", 19), "don't call…");
        assert_eq!(shortened("it leaks badly. Close it when done", 26), "it leaks badly");
    }

    #[test]
    fn breaks_only_what_would_act() {
        let broken = inert("Closes #1, @ann, a@b.test [Skip CI] x[0]").replace(BREAK, "|");
        assert_eq!(broken, "C|loses #1, @|ann, a@b.test [|Skip CI] x[0]");
    }

    #[test]
    fn no_wrapped_line_is_a_comment_or_a_trailer() {
        let text = format!("{} {} {}", "word ".repeat(14), "# Signed-off-by: ".repeat(20), "x".repeat(300));
        let wrapped = paragraph(&text);
        assert!(wrapped.lines().all(|line| width(line) <= LINE_LIMIT && !line.starts_with(['#', 'S'])), "{wrapped}");
        assert_eq!(bare(&wrapped), bare(&text));
    }
}
