//! Rust, by syn.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};

use super::in_process::Rejection;
use super::problem::Problem;

/// syn recurses without a limit. This many levels fit the parser's stack, unoptimised too.
const MAX_DEPTH: usize = 3000;

/// Call it on a thread of its own: proc-macro2 keeps every text that it parses until the thread ends.
pub fn parse(text: &str) -> Result<(), Rejection> {
    let text = without_shebang(text);
    let reject = |span: Span, message: String| {
        let start = span.start();
        Rejection::Syntax(match span.source_text() {
            Some(_) => Problem { line: start.line, column: start.column + 1, message },
            // The end of the file has no span.
            None => Problem::after(text.trim_end(), message),
        })
    };
    let tokens = text
        .parse::<TokenStream>()
        .map_err(|error| reject(error.span(), "unbalanced delimiter or invalid token".into()))?;
    if is_too_deep(tokens.clone(), 0) {
        return Err(Rejection::TooDeep);
    }
    syn::parse2::<syn::File>(tokens).map(drop).map_err(|error| reject(error.span(), error.to_string()))
}

/// Keeps the line break, so that lines count as before. `#![` starts an attribute.
fn without_shebang(text: &str) -> &str {
    match text.strip_prefix("#!") {
        Some(rest) if !rest.trim_start().starts_with('[') => rest.trim_start_matches(|c| c != '\n'),
        _ => text,
    }
}

/// Whether parsing might recurse past [`MAX_DEPTH`].
///
/// Brackets are not the only nesting: `!!!a`, `A<A<A>>` and `a + a + a` nest too.
/// So every token counts as a level until its statement, item, arm or element ends.
fn is_too_deep(tokens: TokenStream, outer: usize) -> bool {
    let mut levels = 0;
    // Inside `<>` or `||`, a comma does not end the element.
    let mut commas_nest = false;
    let mut in_attribute = false;
    let mut previous = ' ';
    for token in tokens {
        let symbol = match &token {
            TokenTree::Punct(punct) => punct.as_char(),
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => '}',
            _ => ' ',
        };
        let starts_afresh = match (&token, previous, symbol) {
            (_, _, ';') | (_, '=', '>') | (_, '}', '#') => true,
            (_, _, ',') => !commas_nest,
            (TokenTree::Ident(word), '}', _) => word != "else" && word != "as" && word != "in",
            _ => false,
        };
        if starts_afresh {
            levels = 0;
            commas_nest = false;
        }
        commas_nest |= matches!(symbol, '<' | '|');
        // Attributes do not nest, and a long doc comment is one for each line, so they do not count.
        in_attribute = symbol == '#' || (in_attribute && matches!(previous, '#' | '!'));
        if !in_attribute {
            levels += 1;
        }
        previous = symbol;
        if outer + levels > MAX_DEPTH
            || matches!(&token, TokenTree::Group(group) if is_too_deep(group.stream(), outer + levels + 1))
        {
            return true;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::super::SyntaxResult;
    use super::super::testing::{Expect::*, Project, path};
    use super::MAX_DEPTH;

    #[test]
    fn parses() {
        Project::new().expect(&[
            ("a.rs", "", Pass),
            ("a.rs", include_str!("rust.rs"), Pass),
            ("a.rs", "\u{feff}#!/usr/bin/env run 'it\nmod missing;\n", Pass),
            ("a.rs", "#![allow(\nunused)]\n", Pass),
            ("d/a.rs", "#!/bin/run\nfn f() { let a = ; }\n", Fail("d/a.rs:2:18: expected an expression")),
            ("a.rs", "\nfn f() {\n", Fail("a.rs:2:8: unbalanced delimiter")),
            ("a.rs", "\nstruct A\n", Fail("a.rs:2:9: unexpected end of input")),
        ]);
    }

    #[test]
    fn long_is_not_deep() {
        let many = |text: &str| text.repeat(MAX_DEPTH + 1);
        Project::new().expect(&[
            ("a.rs", &many("//! Words.\n"), Pass),
            ("a.rs", &many("fn f() -> A<B> {}\n"), Pass),
            ("a.rs", &format!("const A: B = [{}];", many("1, ")), Pass),
            ("a.rs", &format!("fn f() {{ match a {{ {} }} }}", many("1 | 2 => 3, ")), Pass),
        ]);
    }

    #[test]
    fn no_nesting_overflows_the_stack() {
        let mut project = Project::new();
        for (start, open, middle, close) in [
            ("const A: B = ", "(", "1", ")"),
            ("const A: B = ", "{", "1", "}"),
            ("const A: B = ", "[", "1", "]"),
            ("const A: B = ", "!", "1", ""),
            ("const A: B = ", "#[a] -", "1", ""),
            ("const A: B = ", "return ", "1", ""),
            ("const A: B = ", "|a, b| ", "1", ""),
            ("const A: B = ", "a = ", "1", ""),
            ("const A: B = ", "", "a", "?"),
            ("const A: B = ", "if a {} else ", "{}", ""),
            ("type A = ", "&", "B", ""),
            ("type A = ", "(", "B", ")"),
            ("type A = ", "<", "B", ">::C"),
            ("type A = ", "A<B, ", "B", ">"),
            ("", "mod a {", "", "}"),
            ("", "fn a() {", "", "}"),
        ] {
            let mut check = |depth: usize| {
                let text = format!("{start}{}{middle}{};", open.repeat(depth), close.repeat(depth));
                project.checkers.check(&path("a.rs"), text.as_bytes())
            };
            for fraction in 1..=6 {
                check(MAX_DEPTH / fraction - 10);
            }
            assert_eq!(check(30_000), SyntaxResult::Skipped("nested too deeply".into()), "{open}");
        }
    }
}
