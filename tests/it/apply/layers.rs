//! Imports run one way: only to lower layers, and never in a circle between sibling files.

mod circles;
mod imports;

use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};
use tempfile::TempDir;

use crate::support::PROJECT;

const LAYERS: &[&[&str]] = &[
    &["os"],
    &["model"],
    &["input", "edit", "repo"],
    &["config"],
    &["verify", "fixer", "forge", "audit", "hooks"],
    &["pipeline"],
    &["workflow"],
    &["cli"],
];

fn layer(module: &str) -> usize {
    LAYERS.iter().position(|layer| layer.contains(&module)).unwrap_or_else(|| panic!("`{module}` is in no layer"))
}

pub fn sources(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| sources(entry.unwrap().path())).collect(),
        Err(_) => path.extension().is_some_and(|extension| extension == "rs").then_some(path).into_iter().collect(),
    }
}

/// The first name of each path that starts with `crate::`.
fn imports(code: TokenStream) -> Vec<String> {
    let tokens: Vec<TokenTree> = code.into_iter().collect();
    let mut found = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        match (token, tokens.get(at + 3)) {
            (TokenTree::Group(group), _) => found.extend(imports(group.stream())),
            (TokenTree::Ident(name), Some(TokenTree::Ident(module))) if name == "crate" => {
                found.push(module.to_string())
            }
            (TokenTree::Ident(name), Some(TokenTree::Group(several))) if name == "crate" => {
                let inner: Vec<String> = several.stream().into_iter().map(|token| token.to_string()).collect();
                found.extend(inner.split(|token| token == ",").filter_map(|path| path.first().cloned()));
            }
            _ => {}
        }
    }
    found
}

#[test]
fn modules_import_only_from_lower_layers() {
    assert_eq!(
        imports("use crate::{a::{x, y}, b}; pub(crate) fn f() { crate::c::g() }".parse().unwrap()),
        ["a", "b", "c"]
    );
    let (root, mut wrong) = (Path::new(PROJECT).join("src"), Vec::new());
    for file in sources(root.clone()) {
        let inside = file.strip_prefix(&root).unwrap();
        let module = inside.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        if matches!(module, "lib" | "main") {
            continue;
        }
        let used = imports(fs::read_to_string(&file).unwrap().parse().unwrap());
        let upward = used.into_iter().filter(|used| used != module && layer(used) >= layer(module));
        wrong.extend(upward.map(|used| format!("{} imports {used}", inside.display())));
    }
    assert_eq!(wrong, [""; 0]);
}

/// Each import circle in a crate, with the imports that make it.
fn circles_in(src: &Path) -> String {
    circles::circles(&imports::imports(src)).iter().map(ToString::to_string).collect()
}

fn circles_among(files: &[(&str, &str)]) -> String {
    let src = TempDir::new().unwrap();
    for (name, code) in files {
        let path = src.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, code).unwrap();
    }
    circles_in(src.path())
}

#[test]
fn sibling_files_import_in_no_circle() {
    let found = circles_in(&Path::new(PROJECT).join("src"));
    assert!(found.is_empty(), "\n{found}");
}

#[test]
fn a_circle_is_found_through_re_exports_subfolders_and_inline_paths() {
    let found = circles_among(&[
        ("lib.rs", "mod top;"),
        ("top/mod.rs", "//! Docs.\nmod a; mod b; mod c; mod outsider; pub(crate) use a::A as Renamed;"),
        ("top/a.rs", "use super::{b::{self}}; pub struct A(b::B);"),
        ("top/b.rs", "pub struct B; fn f() { crate::top::c::deep::g() }"),
        ("top/c/mod.rs", "pub mod deep;"),
        ("top/c/deep.rs", "use super::super::Renamed; pub fn g() {}"),
        ("top/outsider.rs", "use super::a::A;"),
    ]);
    assert_eq!(found, "circle in src/top: a, b, c\n  a -> b (B, super::b)\n  b -> c (g)\n  c -> a (A)\n");
}

#[test]
fn a_parent_with_code_of_its_own_counts_as_a_file() {
    for parent in ["top/mod.rs", "top.rs"] {
        let found = circles_among(&[
            ("lib.rs", "mod top;"),
            (parent, "mod child; struct Shared; fn f() { child::g() }"),
            ("top/child.rs", "use super::Shared; pub fn g() {}"),
        ]);
        assert_eq!(found, "circle in src/top: child, mod.rs\n  child -> mod.rs (Shared)\n  mod.rs -> child (g)\n");
    }
}

#[test]
fn re_exports_visibility_inline_modules_and_tests_make_no_circle() {
    let found = circles_among(&[
        ("lib.rs", "mod top;"),
        ("top/mod.rs", "mod a; mod b; #[cfg(test)] mod tests; pub use a::A; pub use b::B;"),
        ("top/a.rs", "use anyhow::anyhow; use super::B; pub struct A;"),
        ("top/b.rs", "pub(in crate::top) struct B; mod inner { use super::A; } #[cfg(test)] use super::a::A;"),
    ]);
    assert_eq!(found, "");
}
