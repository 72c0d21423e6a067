//! A module imports only from lower layers.

use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};

use crate::support::PROJECT;

const LAYERS: &[&[&str]] = &[
    &["model", "os"],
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

fn sources(path: PathBuf) -> Vec<PathBuf> {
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
