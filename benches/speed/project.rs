//! A generated repository, and one-line fixes for it.

use std::ffi::OsString;
use std::fmt::Write as _;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

#[derive(Clone, Copy)]
pub struct Shape {
    pub files: usize,
    /// How many of them get fixes, evenly spread.
    pub fixed_files: usize,
    /// Each file has this many functions, and each of those in a fixed file gets a fix.
    pub functions: usize,
    pub extension: &'static str,
}

pub struct Fix {
    pub file: usize,
    pub function: usize,
    pub path: String,
    pub line: usize,
    pub rule: Option<String>,
    pub old: String,
    pub new: String,
}

impl Shape {
    fn path(self, file: usize) -> String {
        format!("pkg{:03}/m{file:05}.{}", file / 100, self.extension)
    }

    fn header(self) -> &'static str {
        if self.extension == "go" { "package sums\n\n" } else { "" }
    }

    /// The needless cast that a fix drops.
    fn cast(self, number: usize) -> String {
        format!("{}({number})", if self.extension == "js" { "Number" } else { "int" })
    }

    /// A file with its first `fixed` functions fixed. Each takes three lines.
    pub fn content(self, file: usize, fixed: usize) -> String {
        let function = |number: usize| {
            let name = format!("f{file}_{number}");
            let value = format!("x + {}", if number < fixed { number.to_string() } else { self.cast(number) });
            match self.extension {
                "py" => format!("def {name}(x):\n    return {value}\n\n"),
                "js" => format!("exports.{name} = function (x) {{\n    return {value};\n}};\n"),
                "go" => format!("func {name}(x int) int {{\n\treturn {value}\n}}\n"),
                "rs" => format!("fn {name}(x: i32) -> i32 {{\n    {value}\n}}\n"),
                _ => format!("{name}:\n  value: {value}\n\n"),
            }
        };
        self.header().to_owned() + &(0..self.functions).map(function).collect::<String>()
    }

    pub fn fixes(self) -> Vec<Fix> {
        let files = (0..self.files).step_by(self.files / self.fixed_files);
        let fix = |file: usize, function: usize| {
            let line = self.header().lines().count() + function * 3 + 2;
            Fix {
                file,
                function,
                path: self.path(file),
                line,
                rule: None,
                old: self.cast(function),
                new: function.to_string(),
            }
        };
        files.flat_map(|file| (0..self.functions).map(move |function| fix(file, function))).collect()
    }

    pub fn fixed_paths(self) -> Vec<String> {
        self.fixes().into_iter().filter(|fix| fix.function == 0).map(|fix| fix.path).collect()
    }

    /// The fixes as input for `git fast-import`, onto the branch `imported`.
    pub fn stream(self) -> Result<String> {
        let mut stream = String::from("reset refs/heads/imported\nfrom refs/heads/work^0\n");
        for fix in self.fixes() {
            let (message, content) = (fix.message(), self.content(fix.file, fix.function + 1));
            writeln!(stream, "commit refs/heads/imported\ncommitter Bench <bench@example.com> 1700000000 +0000")?;
            writeln!(stream, "data {}\n{message}", message.len())?;
            writeln!(stream, "M 100644 inline {}\ndata {}\n{content}", fix.path, content.len())?;
        }
        Ok(stream)
    }
}

impl Fix {
    fn message(&self) -> String {
        let (path, line) = (&self.path, self.line);
        format!("fix: drop a cast\n\nAddresses the reviewer's finding at {path}:{line}.\n\nFix-Finding: {path}{line}\n")
    }
}

pub fn findings(fixes: &[Fix]) -> String {
    let finding = |Fix { path, line, rule, old, new, .. }: &Fix| json!({"file": path, "line": line, "rule": rule, "summary": "drop a cast", "old": old, "new": new});
    json!(fixes.iter().map(finding).collect::<Vec<_>>()).to_string()
}

/// Has our binary first, and python3 itself: a version manager's shim takes longer to start than the interpreter.
fn search_path() -> Result<OsString> {
    let python = Command::new("python3").args(["-c", "import sys; print(sys.executable, end='')"]).output()?.stdout;
    let first = [env!("CARGO_BIN_EXE_git-fix"), str::from_utf8(&python)?];
    let first = first.into_iter().filter_map(|program| Path::new(program).parent()).map(PathBuf::from);
    Ok(std::env::join_paths(first.chain(std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())))?)
}

/// `repo` on the branch `work`, and beside it a home and `findings.json`.
pub struct Project {
    home: TempDir,
    path: OsString,
}

impl Project {
    pub fn new(shape: Shape) -> Result<Self> {
        let project = Self { home: TempDir::new()?, path: search_path()? };
        project.write(".gitconfig", "[user]\nname = Bench\nemail = bench@example.com\n[gc]\nauto = 0\n")?;
        project.write("findings.json", &findings(&shape.fixes()))?;
        for file in 0..shape.files {
            project.write(&format!("repo/{}", shape.path(file)), &shape.content(file, 0))?;
        }
        project.sh("git init -qb main && git add . && git commit -qm start && git gc -q && git switch -qc work")?;
        project.settle()?;
        Ok(project)
    }

    /// Takes the branch back to its start, and forgets every run and every object that it made.
    pub fn rewind(&self) -> Result<()> {
        self.sh("git reset -q --hard main && git update-ref -d refs/heads/imported && rm -rf .git/fix .git/ORIG_HEAD
                 git reflog expire --expire=now --all && git gc -q --prune=now")?;
        self.settle()
    }

    /// Git reads a file again as long as it is not older than the index.
    pub fn settle(&self) -> Result<()> {
        self.sh("sleep 1.1 && git status -s && sync").map(drop)
    }

    pub fn write(&self, path: &str, content: &str) -> Result<()> {
        let path = self.home.path().join(path);
        fs::create_dir_all(path.parent().context("no parent")?)?;
        Ok(fs::write(path, content)?)
    }

    pub fn sh(&self, script: &str) -> Result<String> {
        let mut command = Command::new("sh");
        command.args(["-ec", script]).current_dir(self.home.path().join("repo")).env_clear();
        let output =
            command.env("PATH", &self.path).env("HOME", self.home.path()).env("GIT_CONFIG_NOSYSTEM", "1").output()?;
        let (said, errors) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        ensure!(output.status.success(), "`{script}` failed:\n{said}{errors}");
        Ok(said.trim().to_owned())
    }

    /// The report of the last `git fix`.
    pub fn report(&self) -> Result<Value> {
        Ok(serde_json::from_slice(&fs::read(self.home.path().join("report.json"))?)?)
    }

    pub fn seconds(&self, script: &str) -> Result<f64> {
        let start = Instant::now();
        self.sh(script)?;
        Ok(start.elapsed().as_secs_f64())
    }

    /// Times a script from the start state, and checks that it landed every fix of `shape` as a commit.
    pub fn landing(&self, shape: Shape, script: &str) -> Result<f64> {
        self.rewind()?;
        let (seconds, fixes) = (self.seconds(script)?, shape.fixes());
        ensure!(self.sh("git rev-list --count main..")? == fixes.len().to_string(), "`{script}` missed commits");
        ensure!(self.sh("git status -suno")?.is_empty(), "`{script}` left changes");
        for fix in fixes.iter().filter(|fix| fix.function == 0) {
            let content = fs::read_to_string(self.home.path().join("repo").join(&fix.path))?;
            ensure!(content == shape.content(fix.file, shape.functions), "`{script}` did not fix {}", fix.path);
        }
        Ok(seconds)
    }
}
