//! Languages that are checked by one run of an installed program: shells, Go, Ruby and PHP.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::result::SyntaxResult;
use super::scratch::{CheckerOutput, ScratchFile};
use super::timeout::TIMEOUT;
use crate::model::RepoPath;
use crate::os::Cmd;

/// Removes the variables that load other code, change the grammar or translate messages.
const ENV: &[(&str, Option<OsString>)] = &[
    ("BASH_ENV", None),
    ("BASHOPTS", None),
    ("ENV", None),
    ("LANGUAGE", None),
    ("LC_ALL", None),
    ("POSIXLY_CORRECT", None),
    ("RUBYLIB", None),
    ("RUBYOPT", None),
    ("SHELLOPTS", None),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Program {
    Bash,
    Sh,
    Dash,
    Ksh,
    Zsh,
    Gofmt,
    Ruby,
    Php,
}

impl Program {
    /// The name, and the arguments that precede the file.
    fn command(self) -> (&'static str, &'static [&'static str]) {
        match self {
            // `-n` does not run the `shopt` that makes extended patterns valid.
            Self::Bash => ("bash", &["-O", "extglob", "-n"]),
            Self::Sh => ("sh", &["-n"]),
            Self::Dash => ("dash", &["-n"]),
            Self::Ksh => ("ksh", &["-n"]),
            Self::Zsh => ("zsh", &["-f", "-n"]),
            Self::Gofmt => ("gofmt", &["-e", "-l"]),
            Self::Ruby => ("ruby", &["--disable-gems", "-W0", "-c"]),
            // `-n` reads no php.ini, which could preload code.
            Self::Php => ("php", &["-n", "-d", "display_errors=1", "-d", "log_errors=0", "-l"]),
        }
    }

    /// Removes the options from a Ruby shebang. Ruby obeys them even under `-c`, and `-r` would run code.
    fn without_shebang_options(self, content: &[u8]) -> Cow<'_, [u8]> {
        if self != Self::Ruby || !content.starts_with(b"#!") {
            return content.into();
        }
        let end = content.iter().position(|&b| b == b'\n').unwrap_or(content.len());
        [b"#!ruby", &content[end..]].concat().into()
    }
}

/// Where each program is, once looked up.
#[derive(Default)]
pub struct Programs(BTreeMap<Program, Option<PathBuf>>);

impl Programs {
    pub fn check(&mut self, root: &Path, program: Program, path: &RepoPath, content: &[u8]) -> SyntaxResult {
        let (name, _) = program.command();
        match self.0.entry(program).or_insert_with(|| which::which(name).ok()) {
            Some(executable) => run(root, program, executable, path, content)
                .unwrap_or_else(|error| SyntaxResult::Skipped(error.to_string())),
            None => SyntaxResult::Skipped(format!("{name} not found")),
        }
    }
}

fn run(root: &Path, program: Program, executable: &Path, path: &RepoPath, content: &[u8]) -> Result<SyntaxResult> {
    let (name, args) = program.command();
    let scratch = ScratchFile::new("state", &program.without_shebang_options(content))?;
    let file = scratch.file().to_string_lossy();
    // Version managers choose the program by the directory.
    let command = Cmd::new(executable).args(args).arg(scratch.file()).envs(ENV).env("LC_MESSAGES", "C").dir(root);
    let run = scratch.run(name, command, TIMEOUT)?;
    let names_file = run.output.contains(&*file);
    let passed = match program {
        // bash exits 0 after a here-document without an end, and after some errors in `[[ ]]`.
        Program::Bash => run.code == 0 && !names_file,
        // zsh exits 1, silently, when the last command is negated.
        Program::Zsh => run.code == 0 || (run.code == 1 && run.output.is_empty()),
        _ => run.code == 0,
    };
    if passed {
        return Ok(SyntaxResult::Pass);
    }
    let lines = run.output.lines().filter(|line| !line.starts_with("Errors parsing "));
    let lines: Vec<String> = lines.map(|line| locate(line, &file).unwrap_or_else(|| line.to_owned())).collect();
    let output = scratch.with_repo_path(&lines.join("\n"), path);
    Ok(if names_file { SyntaxResult::Fail(output) } else { CheckerOutput { output, ..run }.skip_as_broken(name) })
}

/// Brings a message to the form `file:line: words`.
fn locate(message: &str, file: &str) -> Option<String> {
    let (before, after) = message.split_once(file)?;
    // php: `words in file on line 1`
    if let Some(line) = after.strip_prefix(" on line ") {
        return Some(format!("{file}:{line}: {}", before.strip_suffix(" in ")?));
    }
    // bash: `file: line 1: words`; dash: `file: 1: words`; ruby: `ruby: file:1: words`
    let located = [": line ", ": ", ":"].into_iter().find_map(|separator| after.strip_prefix(separator))?;
    located.starts_with(|c: char| c.is_ascii_digit()).then(|| format!("{file}:{located}"))
}

#[cfg(test)]
mod tests {
    use super::super::testing::{Expect, Expect::*, Project, has};

    fn expect(program: &str, cases: &[(&str, &str, Expect)]) {
        if has(program) {
            let mut project = Project::new();
            project.write("load.rb", "File.write('ran', '')");
            project.expect(cases);
            assert_eq!(project.entries(), ["load.rb"], "checked code ran");
        }
    }

    #[test]
    fn bash() {
        let cases = [
            ("a.sh", "a=(1 2)\ntouch ran $(touch ran)\n", Pass),
            ("a.bash", "shopt -s extglob\nrm !(keep)\n", Pass),
            ("d/-a b.sh", "true\nif true; then\nfi\n", Fail("d/-a b.sh:3: syntax error")),
            ("a.sh", "true\n[[ a b ]]\n", Fail("a.sh:2:")),
            ("a.sh", "cat <<END\ntext\n", Fail("a.sh:2: warning: here-document")),
            ("hook", "#!/usr/bin/env -S bash -e\n)\n", Fail("hook:2:")),
            ("a.bats", "@test 'a' {\n}\n", Skipped("no checker for bats scripts")),
        ];
        expect("bash", &cases);
    }

    #[test]
    fn sh() {
        expect("sh", &[("a.sh", "#!/bin/sh\ntouch ran\n", Pass), ("a", "#!/bin/sh\ndone\n", Fail("a:2:"))]);
    }

    #[test]
    fn dash() {
        expect(
            "dash",
            &[("a.sh", "#!/bin/dash\ntouch ran\n", Pass), ("a.sh", "#!/bin/dash\na=(1)\n", Fail("a.sh:2:"))],
        );
    }

    #[test]
    fn ksh() {
        expect("ksh", &[("a.ksh", "a=`touch ran`\n", Pass), ("a.ksh", "true\ndone\n", Fail("a.ksh"))]);
    }

    #[test]
    fn zsh() {
        let cases = [
            ("a.sh", "#!/bin/zsh\nfor a (1 2) touch ran $(touch ran) *(.)\n", Pass),
            ("a.zsh", "! true\n", Pass),
            ("a.zsh", "true\ndone\n", Fail("a.zsh:2: parse error")),
        ];
        expect("zsh", &cases);
    }

    #[test]
    fn go() {
        let cases = [
            ("a.go", "package a\nfunc  f( ) { missing() }\n", Pass),
            ("d/a.go", "package a\nvar a = )\n", Fail("d/a.go:2:9:")),
            ("a.go", "func f() {}\n", Fail("a.go:1:1: expected 'package'")),
        ];
        expect("gofmt", &cases);
    }

    #[test]
    fn ruby() {
        let cases = [
            ("a.rb", "BEGIN { File.write('ran', '') }\nrequire 'missing'\n", Pass),
            ("a.rb", "#!/usr/bin/ruby -r./load\nputs 1\n", Pass),
            ("a.rb", "#!/usr/bin/env rake\nputs 1\n", Pass),
            ("d/a.rb", "puts 1\nend\n", Fail("d/a.rb:2:")),
        ];
        expect("ruby", &cases);
    }

    #[test]
    fn php() {
        let cases = [
            ("a.php", "<p><?php touch('ran'); ?>", Pass),
            ("d/a.php", "<?php\n$a = ;\n", Fail("d/a.php:2: Parse error: syntax error")),
        ];
        expect("php", &cases);
    }
}
