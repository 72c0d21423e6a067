//! Reads which file of a crate imports from which. Code under `#[cfg(test)]` is left out.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The names in a path such as `super::a::B`. A module is known by its path from the crate's root.
pub type Names = Vec<String>;

pub struct Import {
    pub from: Names,
    /// The module that defines the item, wherever it is re-exported.
    pub to: Names,
    pub item: String,
}

/// Every import from one file to another, in the crate whose `lib.rs` is in `src`.
pub fn imports(src: &Path) -> Vec<Import> {
    let mut modules = Modules::default();
    modules.load(src, Names::new());
    let mut imports = Vec::new();
    for (from, file) in &modules.files {
        for path in &file.paths {
            let Some(target) = modules.resolve(from, path) else { continue };
            // A file that only declares and re-exports is no part of a circle among its children.
            let only_passes_on = !file.has_code && target.module.starts_with(from);
            if target.module != *from && !only_passes_on {
                let item = target.item.unwrap_or_else(|| path.join("::"));
                imports.push(Import { from: from.clone(), to: target.module, item });
            }
        }
    }
    imports
}

#[derive(Default)]
struct Modules {
    files: BTreeMap<Names, File>,
}

/// Where a path leads: to a module, or to an item in it.
struct Target {
    module: Names,
    item: Option<String>,
}

impl Modules {
    fn load(&mut self, src: &Path, module: Names) {
        let folder = src.join(module.join("/"));
        let candidates = [folder.join("lib.rs"), folder.join("mod.rs"), folder.with_extension("rs")];
        let path = candidates.iter().find(|path| path.is_file()).unwrap_or_else(|| panic!("no file for {module:?}"));
        let code = fs::read_to_string(path).unwrap().parse();
        let mut file = File::default();
        file.scan(code.unwrap_or_else(|error| panic!("{}: {error}", path.display())), 0);
        for child in &file.children {
            self.load(src, child_of(&module, child));
        }
        self.files.insert(module, file);
    }

    /// Follows a path that is written in `start`. `None` if it leaves the crate.
    fn resolve(&self, start: &Names, path: &[String]) -> Option<Target> {
        let mut module = start.clone();
        for (position, name) in path.iter().enumerate() {
            let file = &self.files[&module];
            if name == "crate" {
                module.clear();
            } else if name == "super" {
                module.pop();
            } else if file.children.contains(name) {
                module.push(name.clone());
            } else if let Some(original) = file.aliases.get(name) {
                // `use anyhow::anyhow` would otherwise be followed for ever.
                if original[0] == *name {
                    return None;
                }
                return self.resolve(&module, &[original, &path[position + 1..]].concat());
            } else if name != "self" {
                return Some(Target { module, item: Some(name.clone()) });
            }
        }
        Some(Target { module, item: None })
    }
}

fn child_of(module: &Names, name: &str) -> Names {
    let mut child = module.clone();
    child.push(name.to_owned());
    child
}

#[derive(Default)]
struct File {
    /// The modules that it declares with `mod name;`.
    children: Vec<String>,
    /// Each name that a `use` brings in, with the path it stands for.
    aliases: BTreeMap<String, Names>,
    /// Every path, in a `use` or inline.
    paths: Vec<Names>,
    /// Whether it holds anything but `mod` and `use`.
    has_code: bool,
}

impl File {
    /// `depth` counts the inline modules around the code.
    fn scan(&mut self, code: TokenStream, depth: usize) {
        let tokens: Vec<TokenTree> = code.into_iter().collect();
        let mut rest = tokens.as_slice();
        while !rest.is_empty() {
            rest = match rest {
                [hash, TokenTree::Group(attribute), after @ ..] if is(hash, "#") => {
                    let is_for_tests = attribute.to_string().replace(' ', "") == "[cfg(test)]";
                    if is_for_tests { after_item(after) } else { after }
                }
                [hash, bang, _, after @ ..] if is(hash, "#") && is(bang, "!") => after,
                [word, TokenTree::Group(_), after @ ..] if is(word, "pub") => after,
                [word, name, end, after @ ..] if is(word, "mod") => {
                    match end {
                        TokenTree::Group(body) => self.scan(body.stream(), depth + 1),
                        _ => self.children.push(name.to_string()),
                    }
                    after
                }
                [word, TokenTree::Ident(_), ..] if is(word, "use") => {
                    let end = rest.iter().position(|token| is(token, ";")).unwrap_or(rest.len());
                    self.scan_use(&rest[1..end], Names::new(), depth);
                    &rest[end..]
                }
                [token, after @ ..] if is(token, "pub") || is(token, ";") => after,
                [TokenTree::Group(group), after @ ..] => {
                    self.scan(group.stream(), depth);
                    after
                }
                _ => {
                    self.has_code = true;
                    let (path, after) = split_path(rest);
                    if path.len() > 1 {
                        self.paths.push(seen_from_file(path, depth));
                    }
                    after
                }
            };
        }
    }

    /// Reads a tree such as `a::{self, b::C as D}`.
    fn scan_use(&mut self, tree: &[TokenTree], mut path: Names, depth: usize) {
        let mut alias = None;
        for (position, token) in tree.iter().enumerate() {
            match token {
                TokenTree::Group(group) => {
                    let inner: Vec<TokenTree> = group.stream().into_iter().collect();
                    for branch in inner.split(|token| is(token, ",")).filter(|branch| !branch.is_empty()) {
                        self.scan_use(branch, path.clone(), depth);
                    }
                    return;
                }
                TokenTree::Ident(word) if word == "as" => {
                    alias = tree.get(position + 1).map(TokenTree::to_string);
                    break;
                }
                TokenTree::Ident(name) if name != "self" => path.push(name.to_string()),
                _ => {}
            }
        }
        let path = seen_from_file(path, depth);
        let Some(last) = path.last() else { return };
        self.aliases.insert(alias.unwrap_or_else(|| last.clone()), path.clone());
        self.paths.push(path);
    }
}

fn is(token: &TokenTree, text: &str) -> bool {
    !matches!(token, TokenTree::Group(_)) && token.to_string() == text
}

/// What follows the first item, which ends at a `;` or with a block.
fn after_item(tokens: &[TokenTree]) -> &[TokenTree] {
    let end = tokens.iter().position(|token| match token {
        TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
        other => is(other, ";"),
    });
    end.map_or(&[], |end| &tokens[end + 1..])
}

/// The path that the tokens start with, and what follows it. Takes at least one token.
fn split_path(tokens: &[TokenTree]) -> (Names, &[TokenTree]) {
    let TokenTree::Ident(first) = &tokens[0] else { return (Names::new(), &tokens[1..]) };
    let mut path = vec![first.to_string()];
    let mut rest = &tokens[1..];
    while let [colon, second_colon, TokenTree::Ident(name), after @ ..] = rest
        && is(colon, ":")
        && is(second_colon, ":")
    {
        path.push(name.to_string());
        rest = after;
    }
    (path, rest)
}

/// Drops each `super` that only leaves an inline module.
fn seen_from_file(path: Names, depth: usize) -> Names {
    let inside_file = path.iter().take(depth).take_while(|name| *name == "super").count();
    path[inside_file..].to_vec()
}
