//! JSON, strict or with comments and trailing commas.

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};
use serde::de::IgnoredAny;

use super::in_process::{Rejection, from_serde_error};

pub fn strict(text: &str) -> Result<(), Rejection> {
    parse(text.as_bytes())
}

pub fn with_comments(text: &str) -> Result<(), Rejection> {
    let plain = blank_extensions(text);
    // A settings file may hold nothing but comments.
    if plain.trim_ascii().is_empty() { Ok(()) } else { parse(&plain) }
}

/// `IgnoredAny` neither recurses nor converts numbers, so any depth and any size of number pass.
fn parse(bytes: &[u8]) -> Result<(), Rejection> {
    serde_json::from_slice::<IgnoredAny>(bytes)
        .map(drop)
        .map_err(|error| from_serde_error(error.line(), error.column(), &error))
}

/// Turns comments and trailing commas into spaces, which keeps every position.
///
/// Only jsonc-parser's scanner is used. Its parser limits the nesting, and lets control characters into strings.
fn blank_extensions(text: &str) -> Vec<u8> {
    let mut plain = text.as_bytes().to_vec();
    // The scanner stops at half of a surrogate pair, which JSON allows. Another escape keeps each token in its place.
    let scanned = text.replace("\\u", "\\n");
    let mut scanner = Scanner::new(&scanned, &ScannerOptions::default());
    let mut follows_value = false;
    let mut comma_after_value = None;
    // What the scanner cannot read stays as it is, for the strict parser to report.
    while let Ok(Some(token)) = scanner.scan() {
        if matches!(token, Token::CommentLine(_) | Token::CommentBlock(_)) {
            for byte in &mut plain[scanner.token_start()..scanner.token_end()] {
                if *byte != b'\n' {
                    *byte = b' ';
                }
            }
            continue;
        }
        if let Some(comma) = comma_after_value.take()
            && matches!(token, Token::CloseBrace | Token::CloseBracket)
        {
            plain[comma] = b' ';
        }
        if token == Token::Comma && follows_value {
            comma_after_value = Some(scanner.token_start());
        }
        follows_value = !matches!(token, Token::OpenBrace | Token::OpenBracket | Token::Comma | Token::Colon);
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::super::testing::{Expect::*, Project};

    #[test]
    fn is_strict_except_where_the_owner_is_not() {
        let loose = "// a\n{\"a\": [1, /* ä\n */ ], \"b\\\"//\": \"/*,]\",}\n";
        let deep = "[".repeat(100_000) + &"]".repeat(100_000);
        let mut project = Project::new();
        project.expect(&[
            ("a.json", "\u{feff}{\"a\": [1e999, 123456789012345678901234567890, \"\\ud800\"]}", Pass),
            ("a.json", &deep, Pass),
            ("d/a.json", "{\n\"a\": 1\n\"b\": 2}", Fail("d/a.json:3:1: expected `,` or `}`")),
            ("a.json", "[1,]", Fail("a.json:1:4:")),
            ("a.json", "{} {}", Fail("a.json:1:4:")),
            ("a.json", "", Fail("a.json:1")),
            ("package.json", loose, Fail("package.json:1:1:")),
            ("a.jsonc", loose, Pass),
            ("d/tsconfig.base.json", loose, Pass),
            (".vscode/settings.json", loose, Pass),
            (".eslintrc.json", loose, Pass),
            (".devcontainer.json", loose, Pass),
            ("a.jsonc", &deep, Pass),
            ("a.jsonc", "// nothing", Pass),
            ("a.jsonc", "[\"\\ud800\", /* half a pair */]", Pass),
            ("a.jsonc", "['a', 0x1]", Fail("a.jsonc:1:2:")),
            ("a.jsonc", "/*\n*/ [1 2]", Fail("a.jsonc:2:7:")),
            ("a.jsonc", "[,]", Fail("a.jsonc:1:2:")),
            ("a.jsonc", "[1,,]", Fail("a.jsonc:1:4:")),
            ("a.jsonc", "{a: 1}", Fail("a.jsonc:1:2:")),
            ("a.jsonc", "{} /*/", Fail("a.jsonc:1:4:")),
            ("a.jsonc", "\"\\", Fail("a.jsonc:1:")),
        ]);
        project.expect_bytes("a.json", b"[\n\"\xff\"]", &Fail("a.json:2:2: invalid UTF-8"));
        project.expect_bytes("a.json", &vec![b' '; 33 << 20], &Skipped("larger than 32 MiB"));
    }
}
