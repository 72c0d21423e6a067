//! Finds the files and lines that a sentence names.

use std::ops::Range;

use crate::input::limits::MAX_NAME_BYTES;
use crate::input::prose::is_among;
use crate::model::LineSpan;

/// A name without a directory needs one of these to be a file: `os.path` and `example.com:80` are none.
const EXTENSIONS: &str = "adoc astro bash bat bzl c cc cfg cjs clj cmake conf cpp cs csproj css csv cts cu cxx dart el \
    elm erl ex exs fish fs gd go gradle graphql groovy h hcl hh hpp hs htm html ini ipynb java jl js json jsonc jsx kt \
    kts less lock lua m md mdx mjs mk ml mm mod mts nim nix php pl plist pm prisma properties proto ps1 py pyi qml r \
    rb rs rst sass scala scss sh sol sql svelte swift tex tf toml ts tsx txt vim vue xaml xml yaml yml zig zsh";
const FILE_NAMES: &str = "Makefile Dockerfile Gemfile Rakefile Jenkinsfile Justfile justfile Procfile LICENSE \
    .gitignore .gitattributes .dockerignore .editorconfig .env .env.example";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    pub file: String,
    pub line: Option<LineSpan>,
    /// More lines follow, as in `a.py:3, 9`, or the line is only approximate.
    pub is_partial: bool,
    /// Where it is written.
    pub range: Range<usize>,
}

/// The text with each link as its words, or as the place that it leads to.
pub fn without_links(text: &str) -> String {
    let mut plain = String::new();
    let mut rest = text;
    while let Some((ahead, tail)) = rest.split_once("](") {
        let Some((address, after)) = split_address(tail) else { break };
        let (before, words) = ahead.split_at(opening_bracket(ahead).unwrap_or(ahead.len()));
        let words = words.strip_prefix('[').unwrap_or(words);
        plain.push_str(before.trim_end_matches('!'));
        let named = find(&format!("`{}`", words.trim_matches('`'))).into_iter().next();
        match (named, linked(address)) {
            (Some(named), Some(target)) if named.line.is_none() || target.file.ends_with(&named.file) => {
                let line = named.line.or(target.line).map(|line| format!(":{line}")).unwrap_or_default();
                let is_rooted = address.contains("/blob/") || address.starts_with('/');
                plain.push_str(&format!("`{}{line}`", if is_rooted { target.file } else { named.file }));
            }
            (None, Some(Place { file, line: Some(line), .. })) => plain.push_str(&format!("{words} (`{file}:{line}`)")),
            _ => plain.push_str(words),
        }
        rest = after;
    }
    plain + rest
}

/// A link's address, and the text after its `)`. The address may have brackets of its own, as `app/(shop)/a.ts` has.
fn split_address(text: &str) -> Option<(&str, &str)> {
    let mut depth = 0_usize;
    for (at, c) in text.char_indices().take(MAX_NAME_BYTES).take_while(|(_, c)| !c.is_whitespace()) {
        match c {
            '(' => depth += 1,
            ')' if depth == 0 => return Some((&text[..at], &text[at + 1..])),
            ')' => depth -= 1,
            _ => {}
        }
    }
    text.split_once(')')
}

/// The `[` that a `]` at the end of `text` would close.
fn opening_bracket(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    for (at, c) in text.char_indices().rev() {
        match c {
            ']' => depth += 1,
            '[' if depth == 0 => return Some(at),
            '[' => depth -= 1,
            _ => {}
        }
    }
    None
}

/// The place that an address leads to: a path, or a file's page on a forge.
fn linked(address: &str) -> Option<Place> {
    let path = match address.split_once("/blob/") {
        Some((_, rest)) if address.contains("://") => rest.split_once('/')?.1,
        _ if address.contains("://") => address.strip_prefix("file://")?,
        _ => address,
    };
    let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy().replace("?plain=1", "");
    find(&format!("`{path}`")).into_iter().next()
}

/// Every place in a line of prose.
pub fn find(text: &str) -> Vec<Place> {
    scan(text, false)
}

/// Every place in a value that is known to name files, where a word need not look much like a path.
pub fn listed(text: &str) -> Vec<Place> {
    let found = scan(text, true);
    // A path with spaces can only be told by its backticks.
    let quoted = text.strip_prefix('`').and_then(|rest| rest.split_once('`')).map_or("", |(inside, _)| inside);
    match found.first() {
        Some(first) if first.range.start > 1 && first.range.start < quoted.len() && !quoted.contains([',', '(']) => {
            vec![Place { file: format!("{}{}", &text[1..first.range.start], first.file), ..first.clone() }]
        }
        _ => found,
    }
}

pub fn names_a_line(text: &str) -> bool {
    find(text).iter().any(|place| place.line.is_some())
}

/// The first name such as `cli_core.py` in plain prose. Products are named like that too, but mostly as `Node.js` is.
pub fn bare_name(text: &str) -> Option<String> {
    let is_file = |name: &String| {
        matches!(likeness(name), Likeness::Name) && (name.contains('_') || !name.to_lowercase().ends_with(".js"))
    };
    scan(text, true).into_iter().map(|place| place.file).find(is_file)
}

fn scan(text: &str, is_listing: bool) -> Vec<Place> {
    let is_gap = |c: char| c.is_whitespace() || "`\"'<>|*,;=—“”（）：，、。".contains(c);
    let mut places = Vec::new();
    let mut at = 0;
    while let Some(gap) = text[at..].find(|c| !is_gap(c)) {
        let start = at + gap;
        let end = text[start..].find(is_gap).map_or(text.len(), |length| start + length);
        at = end;
        let word = &text[start..end];
        if word.len() > MAX_NAME_BYTES {
            continue;
        }
        if word.contains("://") {
            let place = linked(word.trim_matches(['(', ')', '.'])).filter(|place| place.line.is_some());
            places.extend(place.map(|place| Place { range: start..end, ..place }));
            continue;
        }
        let path = path_in(word);
        let file = &word[path.clone()];
        let after_path = start + path.end;
        if matches!(likeness(file), Likeness::None) {
            continue;
        }
        let lines = lines_after(&text[after_path..]);
        let is_quoted = text[..start].ends_with('`');
        let is_alone = text.trim_matches(['`', '*', ' ']).len() == word.len();
        let is_file = match likeness(file) {
            // A path such as `/mnt/swap.img` is on some machine, not in the project.
            Likeness::Path => is_listing || lines.is_some() || !file.starts_with('/') || has_known_name(file),
            Likeness::Name => is_listing || is_quoted || is_alone || lines.is_some(),
            Likeness::Word => is_listing && (lines.is_some() || is_alone && (is_quoted || file.contains(['.', '/']))),
            Likeness::None => false,
        };
        if !is_file {
            continue;
        }
        let rest = lines.map_or(&text[after_path..], |(_, rest)| rest);
        let written_end = text.len() - rest.len();
        let has_more =
            rest.trim_start_matches('`').strip_prefix(',').is_some_and(|more| span(more.trim_start()).is_some());
        places.push(Place {
            file: file.replace("\\_", "_"),
            line: lines.map(|(lines, _)| lines),
            is_partial: has_more || rest.starts_with('+') || text[after_path..written_end].contains('~'),
            range: start + path.start..written_end,
        });
        at = at.max(written_end);
    }
    places
}

/// The part of a word that could be a path: without brackets around it, and without its line.
fn path_in(word: &str) -> Range<usize> {
    let has_drive = matches!(word.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic());
    let skipped = if has_drive { 2 } else { 0 };
    let path = &word[..word[skipped..].find([':', '#']).map_or(word.len(), |at| skipped + at)];
    let path = path.trim_end_matches(['.', ')', ']', '!', '?']);
    // In `[id].tsx` and `(shop)/page.ts` the bracket is part of the name.
    let is_unclosed = path.starts_with('(') && !path.contains(')') || path.starts_with('[') && !path.contains(']');
    usize::from(is_unclosed || path.starts_with('@'))..path.len()
}

enum Likeness {
    Path,
    /// A file's name, which in plain prose may be a product's, as `Node.js` is.
    Name,
    Word,
    None,
}

fn has_known_name(path: &str) -> bool {
    matches!(likeness(path.rsplit('/').next().unwrap_or(path)), Likeness::Name)
}

fn likeness(word: &str) -> Likeness {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    let extension = name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).map_or("", |(_, extension)| extension);
    let is_known = is_among(&extension.to_lowercase(), EXTENSIONS) || is_among(name, FILE_NAMES);
    let has_extension = extension.starts_with(char::is_lowercase) && extension.chars().all(char::is_alphanumeric);
    let has_directory = name.len() < word.len();
    if !name.contains(char::is_alphabetic) || word.contains(['{', '$']) || name.contains('(') {
        Likeness::None
    } else if has_directory && (is_known || has_extension && extension.len() <= 5) {
        Likeness::Path
    } else if is_known {
        Likeness::Name
    } else {
        Likeness::Word
    }
}

/// The lines that follow a path, as in `:12`, `#L12-L14` or ` (lines 3-5)`, and the text after them.
fn lines_after(text: &str) -> Option<(LineSpan, &str)> {
    if let Some(attached) = text.trim_start_matches('`').strip_prefix([':', '#'])
        && let Some((lines, rest)) = span(attached)
    {
        let after_column = rest.strip_prefix(':').and_then(number).map(|(_, rest)| rest);
        return Some((lines, after_column.unwrap_or(rest)));
    }
    // PR-Agent writes `a.py [3-5]`. One number in brackets is more likely a footnote.
    if let Some(inside) = text.strip_prefix(" [")
        && let Some((lines, rest)) = span(inside)
        && let Some(after) = rest.strip_prefix(']')
        && inside[..inside.len() - rest.len()].contains('-')
    {
        return Some((lines, after));
    }
    let text = text.trim_start_matches(['`', '*', ' ', ',', ':', '(', '[', '-', '–', '—']);
    leading_lines(["at ", "on ", "around ", "near "].iter().find_map(|word| text.strip_prefix(word)).unwrap_or(text))
}

/// `line 12`, `Lines 3 to 5` or `L12` at the start of a text, and what follows.
pub fn leading_lines(text: &str) -> Option<(LineSpan, &str)> {
    let text = text.trim_start_matches(['*', '`', '(', '[', '~']);
    let text = text.strip_prefix("Around ").unwrap_or(text);
    let Some(rest) = ["lines", "Lines", "line", "Line"].iter().find_map(|word| text.strip_prefix(word)) else {
        return span(text).filter(|_| text.starts_with('L'));
    };
    spaced_span(rest.trim_start_matches([' ', ':', '*', '`']))
}

/// The first lines that stand in brackets, as in `it throws (lines 8-9)`.
pub fn bracketed_lines(text: &str) -> Option<LineSpan> {
    text.split('(').skip(1).find_map(|inside| {
        let (lines, rest) = leading_lines(inside)?;
        // `(L2)` may as well be a cache.
        let is_spelled_out = inside.trim_start_matches('`').starts_with("line");
        (is_spelled_out && rest.trim_start_matches('`').starts_with(')')).then_some(lines)
    })
}

/// The lines of `file` that a fence says it quotes, as Cursor does with `3:9:a.py` for a language.
pub fn quoted_lines(fence: &str, file: &str) -> Option<LineSpan> {
    let (first, rest) = number(fence.lines().next()?.trim_start_matches([' ', '`']))?;
    let (last, rest) = number(rest.strip_prefix(':')?)?;
    (first <= last && is_same_file(rest.strip_prefix(':')?.trim(), file)).then_some(LineSpan { first, last })
}

/// Like [`span`], for a text that is known to be lines, where `3 - 5` is a range too.
pub fn spaced_span(text: &str) -> Option<(LineSpan, &str)> {
    let (lines, rest) = span(text)?;
    let end = [" to ", " - ", " – "].iter().find_map(|dash| number(rest.strip_prefix(dash)?));
    match end {
        Some((last, rest)) if last >= lines.first => Some((LineSpan { first: lines.first, last }, rest)),
        _ => Some((lines, rest)),
    }
}

fn span(text: &str) -> Option<(LineSpan, &str)> {
    let (first, rest) = number(text)?;
    let end = ["-", "–", ".."].iter().find_map(|dash| number(rest.strip_prefix(dash)?));
    let (last, rest) = end.filter(|(last, _)| *last >= first).unwrap_or((first, rest));
    Some((LineSpan { first, last }, rest))
}

fn number(text: &str) -> Option<(usize, &str)> {
    let text = text.trim_start_matches(['~', 'L']);
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let number: u32 = digits.parse().ok()?;
    (number > 0 && !rest.starts_with(|c: char| c.is_ascii_alphabetic())).then_some((number as usize, rest))
}

/// Whether one path is the other, or its end.
pub fn is_same_file(a: &str, b: &str) -> bool {
    a == b || a.ends_with(&format!("/{b}")) || b.ends_with(&format!("/{a}"))
}
