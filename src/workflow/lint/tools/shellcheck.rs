//! shellcheck, which does not look for files itself and so is given the shell scripts.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::Result;

use super::tool::{Arguments, Fixes, Request, Sources, Tool, arguments};
use crate::input::linters;
use crate::model::RepoPath;

pub const TOOL: Tool = Tool {
    sources: Sources::Taken,
    takes_file: Some(is_shell_script),
    ..Tool::new("shellcheck", is_configured_by, calls, Fixes::InReport(linters::shellcheck::FORMAT))
};

fn is_configured_by(file_name: &str, _content: &dyn Fn() -> String) -> bool {
    matches!(file_name, ".shellcheckrc" | "shellcheckrc")
}

fn calls(request: &Request<'_>) -> Result<Vec<Arguments>> {
    let options = arguments(&["--format=json1"], request.extra);
    Ok(if names_files(request.extra) { vec![options] } else { request.calls_on_files(&options) })
}

/// Whether shellcheck's arguments hold more than options and their values.
pub fn names_files(args: &[String]) -> bool {
    const SHORT_WITH_VALUE: [char; 8] = ['e', 'f', 'i', 'o', 'P', 's', 'S', 'W'];
    const LONG_WITH_VALUE: [&str; 10] = [
        "enable",
        "exclude",
        "extended-analysis",
        "format",
        "include",
        "rcfile",
        "severity",
        "shell",
        "source-path",
        "wiki-link-count",
    ];
    let mut args = args.iter();
    while let Some(arg) = args.next() {
        let takes_the_next = match (arg.strip_prefix("--"), arg.strip_prefix('-')) {
            (Some(name), _) => LONG_WITH_VALUE.contains(&name),
            (None, Some(letters)) => letters.find(SHORT_WITH_VALUE).is_some_and(|at| at + 1 == letters.len()),
            (None, None) => return true,
        };
        if takes_the_next {
            args.next();
        }
    }
    false
}

/// Whether shellcheck knows the file's language, by its first line or else by its name.
fn is_shell_script(root: &Path, path: &RepoPath) -> bool {
    const SHELLS: [&str; 5] = ["sh", "bash", "dash", "ksh", "bats"];
    let extension = path.extension();
    let file = root.join(path.as_path());
    let has_shell_name = SHELLS.contains(&extension.as_str());
    if !has_shell_name && !extension.is_empty() {
        return false;
    }
    let mut start = Vec::new();
    if !file.is_file() || File::open(file).and_then(|file| file.take(200).read_to_end(&mut start)).is_err() {
        return has_shell_name;
    }
    let start = String::from_utf8_lossy(&start);
    let Some(shebang) = start.lines().next().and_then(|line| line.strip_prefix("#!")) else { return has_shell_name };
    let mut names = shebang.split_whitespace().filter_map(|word| word.rsplit('/').next());
    names.find(|name| *name != "env" && !name.starts_with('-')).is_some_and(|name| SHELLS.contains(&name))
}
