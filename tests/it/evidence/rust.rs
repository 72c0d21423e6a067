//! Rust, statement by statement.

use super::*;

const MANIFEST: &str =
    "[package]\nname = \"shapes\"\nversion = \"0.1.0\"\nedition = \"2021\"\n[features]\nextra = []\n";

const SHAPES: &str = r#"#![no_std]
#![deny(warnings, rust_2018_idioms, unused_results)]

#[cfg(feature = "extra")]
mod extra;

/// Old words.
pub const LIMIT: i32 = 10;

pub const fn twice(n: i32) -> i32 {
    n * 2
}

pub fn classify(n: i32) -> i32 {
    let n = n + 0;
    #[cfg(feature = "extra")]
    let n = n + 11;
    if n < 0 {
        return -1;
    } else if n == 13 {
        return 13;
    }
    match n {
        12 => 120,
        _ => 130,
    }
}

pub fn fallback(n: Option<i32>) -> i32 {
    n.unwrap_or_else(|| 14)
}

pub fn is_small(n: i32) -> bool {
    debug_assert!(Some(n).map_or(true, |n| n != 17));
    matches!(n, 1 | 18)
}

#[cfg(feature = "extra")]
pub fn featured() -> i32 {
    15
}

#[test]
fn all() {
    assert!(classify(12) > fallback(Some(1)) && is_small(1));
}
"#;

#[test]
fn a_part_of_a_statement_under_a_cfg_and_a_place_behind_a_return_are_not_executed() {
    let source = r#"macro_rules! when { (#[$c:meta] { $($i:item)* }) => { $(#[$c] $i)* } }
when! { #[cfg(feature = "extra")] { pub fn featured() -> i32 { 15 } } }
pub struct Point { pub x: i32, #[cfg(feature = "extra")] pub y: i32 }

pub fn origin() -> Point {
    Point {
        x: 0,
        #[cfg(feature = "extra")]
        y: 16,
    }
}

pub fn show(n: i32) {
    match n {
        0 => return,
        _ => println!("some"),
    }
    println!("shown");
}

#[test]
fn all() {
    show(origin().x);
}
"#;
    let cases = [
        ("src/lib.rs", "{ 15 }", "{ undefined }", UNKNOWN),
        ("src/lib.rs", "y: 16", "y: undefined", UNKNOWN),
        ("src/lib.rs", "    println!(\"shown\");\n", "", LOADED),
    ];
    check(&Repo::new(&[("Cargo.toml", MANIFEST), ("src/lib.rs", source)]), &[], &cases);
}

#[test]
fn each_kind_of_statement_is_traced_and_code_under_an_unused_feature_is_not_run() {
    let files = [("Cargo.toml", MANIFEST), ("src/lib.rs", SHAPES), ("src/extra.rs", "pub fn f() -> i32 { 16 }\n")];
    let repo = Repo::new(&files);
    let cases = [
        ("Old words.", "New words.", NO_CODE),
        ("i32 = 10", "i32 = 20", LOADED),
        ("n * 2", "2 * n", LOADED),
        ("    let n = n + 0;\n", "", EXECUTED),
        ("n + 11", "n + undefined", NOT_EXECUTED),
        ("return -1", "return -2", NOT_EXECUTED),
        ("n == 13", "13 == n", EXECUTED),
        ("=> 120", "=> 121", EXECUTED),
        ("=> 130", "=> 131", NOT_EXECUTED),
        ("|| 14", "|| 24", NOT_EXECUTED),
        ("n != 17", "n != 27", LOADED),
        ("1 | 18", "1 | 2 | 3", EXECUTED),
        ("    15\n", "    undefined\n", NOT_EXECUTED),
    ];
    let mut cases = cases.map(|(old, new, expected)| ("src/lib.rs", old, new, expected)).to_vec();
    cases.push(("src/extra.rs", "16", "undefined", NOT_LOADED));
    check(&repo, &[], &cases);
}
