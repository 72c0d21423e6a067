//! Keeps linters and type checkers out of the run for evidence.
//!
//! Their reading a file does not test it, and they would object to the probes.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::os;
use crate::verify::runner::checkers;

/// Cargo starts these programs for its subcommands.
const CARGO_LINTERS: [(&str, &str); 2] = [("fmt", "cargo-fmt"), ("clippy", "cargo-clippy")];

/// A script or Makefile that is larger is not searched.
const MOST_BYTES: u64 = 1 << 20;

/// `script`, where each linter that it calls by name passes without doing anything. The calls are looked for in the
/// script, and in the Makefile and shell scripts in `dir` that it runs. A linter that only a test calls stays.
pub fn without_linters(script: &str, dir: &Path, scratch: &Path) -> Result<String> {
    let mut texts = vec![script.to_owned()];
    for word in words(script) {
        let names: &[&str] = if word == "make" { &["GNUmakefile", "makefile", "Makefile"] } else { &[word] };
        let files = names.iter().map(|name| dir.join(name));
        let small = files.filter(|file| file.metadata().is_ok_and(|it| it.is_file() && it.len() <= MOST_BYTES));
        let is_shell = |text: &String| word == "make" || word.ends_with(".sh") || text.starts_with("#!");
        texts.extend(small.filter_map(|file| fs::read_to_string(file).ok()).filter(is_shell));
    }
    let is_called = |name: &str| texts.iter().any(|text| words(text).any(|word| word == name));
    let names = checkers().map(|linter| (linter, linter)).chain(CARGO_LINTERS);
    let called: Vec<&str> = names.filter(|(name, _)| is_called(name)).map(|(_, program)| program).collect();
    if called.is_empty() {
        return Ok(script.to_owned());
    }
    let bin = scratch.join("bin");
    fs::create_dir_all(&bin)?;
    for linter in called {
        fs::write(bin.join(linter), "#!/bin/sh\n")?;
        fs::set_permissions(bin.join(linter), os::executable_permissions())?;
    }
    Ok(format!("PATH={}:$PATH\n{script}", shlex::try_quote(&bin.to_string_lossy())?))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !(c.is_alphanumeric() || "_-./".contains(c))).filter(|word| !word.is_empty())
}
