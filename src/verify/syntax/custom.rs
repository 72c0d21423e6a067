//! The user's own checker for an extension: `fix.checker.<ext>.command`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::result::SyntaxResult;
use super::scratch::{CheckerOutput, ScratchFile};
use crate::model::RepoPath;
use crate::os::Cmd;

pub fn check(root: &Path, command: &str, path: &RepoPath, content: &[u8], timeout: Duration) -> SyntaxResult {
    let name = format!("checker for .{} files", path.extension());
    if command.trim().is_empty() {
        return SyntaxResult::Skipped(format!("{name} is turned off"));
    }
    let script = Script::new(command);
    let run = || -> Result<SyntaxResult> {
        let scratch = ScratchFile::new(script.file_name(path), content)?;
        let run = scratch.run(&name, Cmd::shell(&script.text).arg(scratch.file()).input(content).dir(root), timeout)?;
        let output = scratch.with_repo_path(&run.output, path);
        Ok(match run.code {
            0 => SyntaxResult::Pass,
            // The shell could not run the command.
            126 | 127 => CheckerOutput { output, ..run }.skip_as_broken(&name),
            code if output.is_empty() => SyntaxResult::Fail(format!("{path}: checker exited with code {code}")),
            _ if output.contains(&path.to_string()) => SyntaxResult::Fail(output),
            _ => SyntaxResult::Fail(format!("{path}: {output}")),
        })
    };
    run().unwrap_or_else(|error| SyntaxResult::Skipped(error.to_string()))
}

/// A command that takes the file as `$1`, so that the shell never reads a name as code.
struct Script {
    text: String,
    /// The path lands inside a longer quoted string, which may be code for another interpreter.
    embeds_path: bool,
}

impl Script {
    fn new(command: &str) -> Self {
        let mut script = Self { text: String::new(), embeds_path: false };
        let mut has_placeholder = false;
        let mut quote = None;
        let mut rest = command.trim();
        loop {
            if let Some((after, parameter)) = placeholder(rest, quote) {
                script.text.push_str(parameter);
                if quote.is_some() {
                    script.embeds_path = true;
                }
                has_placeholder = true;
                rest = after;
                continue;
            }
            let mut chars = rest.chars();
            let Some(c) = chars.next() else { break };
            script.text.push(c);
            match (c, quote) {
                ('\'' | '"', None) => quote = Some(c),
                _ if quote == Some(c) => quote = None,
                ('\\', None | Some('"')) => script.text.extend(chars.next()),
                // `${file}` is a shell variable, not the placeholder.
                ('$', _) if chars.as_str().starts_with('{') => script.text.extend(chars.next()),
                _ => {}
            }
            rest = chars.as_str();
        }
        if !has_placeholder {
            script.text.push_str(r#" "$1""#);
        }
        script
    }

    /// The file's own name, less its special characters where another interpreter may read it.
    fn file_name(&self, path: &RepoPath) -> PathBuf {
        let name = path.as_path().file_name().unwrap_or_default();
        if !self.embeds_path {
            return name.into();
        }
        name.to_string_lossy().replace(|c: char| !c.is_alphanumeric() && !"._-".contains(c), "_").into()
    }
}

/// If `text` starts with a placeholder: what follows it, and how to write `$1` within `quote`.
///
/// Inside a longer quoted string `{}` is left alone, as it means something in most languages.
fn placeholder(text: &str, quote: Option<char>) -> Option<(&str, &'static str)> {
    let (forms, parameter): (&[&str], _) = match quote {
        None => (&["{file}", "{}", "'{file}'", "'{}'", r#""{file}""#, r#""{}""#], r#""$1""#),
        Some('"') => (&["{file}"], "${1}"),
        Some(_) => (&["{file}"], r#"'"$1"'"#),
    };
    Some((forms.iter().find_map(|form| text.strip_prefix(form))?, parameter))
}

#[cfg(test)]
mod tests {
    use super::super::testing::{Expect::*, Project, path};
    use super::*;

    #[test]
    fn any_name_reaches_the_command_whole() {
        for command in [
            "grep -q good",
            "grep -q good {file} </dev/null",
            "grep -q good {}",
            "grep -q good \"{file}\" && true",
            "grep -q good '{file}'\n",
            "test \"$(cat {file})\" = good",
            "sh -c 'grep -q good {file}'",
            "file=good; : '{} '; grep -q ${file}",
            "grep -q good; exit; :",
        ] {
            let mut project = Project::with_checker("x", command);
            for name in ["a.x", "d/-a b.X", "it's \"$(touch ran)\" `touch ran`;*.x"] {
                project.expect(&[(name, "good", Pass), (name, "bad", Fail(name))]);
            }
            assert!(project.entries().is_empty(), "{command}");
        }
    }

    #[test]
    fn outcomes() {
        for (command, expected) in [
            ("./check", Fail("d/a b.json:3: no")),
            ("test \"$(basename \"$1\")\" = 'a b.json' #", Pass),
            ("echo \"../..$1:1: no\"; false", Fail("d/a b.json:1: no")),
            ("echo no; false", Fail("d/a b.json: no")),
            ("false", Fail("d/a b.json: checker exited with code 1")),
            ("./missing", Skipped("checker for .json files failed: ")),
            (" ", Skipped("checker for .json files is turned off")),
        ] {
            let mut project = Project::with_checker("json", command);
            project.write_program("check", "echo \"$1:3: no\" >&2; exit 2");
            project.expect(&[("d/a b.json", "not JSON", expected)]);
        }
    }

    #[test]
    fn a_hung_checker_skips() {
        let outcome = check(Project::new().root(), "sleep 60; :", &path("a.x"), b"", Duration::from_millis(100));
        assert_eq!(outcome, SyntaxResult::Skipped("checker for .x files timed out".into()));
    }
}
