//! clang-tidy, for C and C++. It is given the committed sources, and the project's compilation database restated for
//! the fork.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::tool::{Arguments, Fixes, Request, Stream, Tool, arguments};
use crate::input::linters;
use crate::model::RepoPath;

pub const TOOL: Tool = Tool {
    takes_file: Some(is_source),
    stream: Stream::File,
    ..Tool::new("clang-tidy", is_configured_by, calls, Fixes::InReport(linters::clang_tidy::FORMAT))
};

const DATABASE: &str = "compile_commands.json";

/// An entry of the database, which has either `command` or `arguments`.
#[derive(Deserialize, Serialize)]
struct Compilation {
    directory: PathBuf,
    file: PathBuf,
    #[serde(default, skip_serializing)]
    command: String,
    #[serde(default)]
    arguments: Vec<String>,
}

fn is_configured_by(file_name: &str, _content: &dyn Fn() -> String) -> bool {
    file_name == ".clang-tidy"
}

fn is_source(_root: &Path, path: &RepoPath) -> bool {
    matches!(path.extension().as_str(), "c" | "cc" | "cpp" | "cxx" | "m" | "mm")
}

/// A call for each file, since one that does not compile makes every fix of its call unsafe.
fn calls(request: &Request<'_>) -> Result<Vec<Arguments>> {
    let mut options = arguments(&["--quiet", &format!("--export-fixes={}", request.report.display())], &[]);
    let mut files: Vec<&String> = request.files.iter().collect();
    if let Some(compilations) = read_database(request)? {
        fs::write(request.scratch.join(DATABASE), serde_json::to_vec(&compilations)?)?;
        options.push(format!("-p={}", request.scratch.display()));
        let built: HashSet<PathBuf> =
            compilations.iter().filter_map(|it| it.directory.join(&it.file).canonicalize().ok()).collect();
        let in_fork = |file: &String| request.fork.join(request.dir).join(file).canonicalize();
        files.retain(|file| in_fork(file).is_ok_and(|path| built.contains(&path)));
    }
    // What follows a further `--` is for the compiler.
    let own = request.extra.split(|argument| argument == "--").next().unwrap_or_default();
    if own.iter().any(|argument| !argument.starts_with('-')) {
        return Ok(vec![[&options, request.extra].concat()]);
    }
    Ok(files.into_iter().map(|file| [&options, std::slice::from_ref(file), request.extra].concat()).collect())
}

/// The database that `fix.setup` has made in the fork, or else the user's.
fn read_database(request: &Request<'_>) -> Result<Option<Vec<Compilation>>> {
    let Some(path) = [request.fork, request.checkout].into_iter().find_map(|root| find_database(root, request.dir))
    else {
        return Ok(None);
    };
    let mut compilations: Vec<Compilation> =
        serde_json::from_slice(&fs::read(&path)?).with_context(|| format!("cannot read {}", path.display()))?;
    for compilation in &mut compilations {
        if compilation.arguments.is_empty() {
            compilation.arguments = shlex::split(&compilation.command).unwrap_or_default();
        }
        move_to_fork(compilation, request)?;
    }
    Ok(Some(compilations))
}

fn find_database(root: &Path, dir: &Path) -> Option<PathBuf> {
    let places = dir.ancestors().flat_map(|dir| ["", "build", "builddir"].map(|build| root.join(dir).join(build)));
    places.map(|place| place.join(DATABASE)).find(|path| path.is_file())
}

fn move_to_fork(compilation: &mut Compilation, Request { checkout, fork, .. }: &Request<'_>) -> Result<()> {
    // Headers that the build has generated are only in the user's checkout, so that is searched last.
    let mut last_resorts = Vec::new();
    for (at, argument) in compilation.arguments.iter().enumerate() {
        let included = match argument.strip_prefix("-I").or_else(|| argument.strip_prefix("-isystem")) {
            Some("") => compilation.arguments.get(at + 1).map(String::as_str),
            attached => attached,
        };
        last_resorts.extend(included.map(|dir| format!("-idirafter{}", compilation.directory.join(dir).display())));
    }
    let (from, to) = (checkout.to_string_lossy(), fork.to_string_lossy());
    for argument in compilation.arguments.iter_mut().filter(|argument| !argument.contains(&*to)) {
        *argument = match argument.strip_suffix(&*from) {
            Some(option) => format!("{option}{to}"),
            None => argument.replace(&format!("{from}/"), &format!("{to}/")),
        };
    }
    let after_compiler = compilation.arguments.len().min(1);
    compilation.arguments.splice(after_compiler..after_compiler, last_resorts);
    for path in [&mut compilation.directory, &mut compilation.file] {
        if let Ok(inside) = path.strip_prefix(checkout)
            && !path.starts_with(fork)
        {
            *path = fork.join(inside);
        }
    }
    if compilation.directory.starts_with(fork) {
        fs::create_dir_all(&compilation.directory)?;
    }
    Ok(())
}
