//! A scratch repository with its own home, and the real binary on its `PATH`.

use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, LazyLock, Once};
use std::time::{Duration, Instant};

use serde_json::Value;
use signal_hook::consts::SIGINT;
use signal_hook::flag::register_conditional_default;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_git-fix");
pub const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

/// Ends the test unless each program is on `PATH`.
macro_rules! needs {
    ($($tool:expr),+) => {
        $(if !crate::support::is_there($tool, which::which($tool).is_ok()) {
            return;
        })+
    };
}
pub(crate) use needs;

/// Says that a test is skipped, or fails it where every tool should be installed.
pub fn is_there(what: &str, found: bool) -> bool {
    if !found {
        assert!(std::env::var_os("GIT_FIX_REQUIRE_TOOLS").is_none(), "{what} is missing");
        skip(&format!("{what} is missing"));
    }
    found
}

/// Says why the test is skipped. The harness would swallow `eprintln!`.
pub fn skip(reason: &str) {
    let line = format!("skipped {}: {reason}\n", std::thread::current().name().unwrap_or_default());
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}

/// A package's sources from the directory that `GIT_FIX_TEST_PACKAGES` names.
pub fn package(name: &str) -> Option<PathBuf> {
    let dir =
        std::env::var_os("GIT_FIX_TEST_PACKAGES").map(|dir| Path::new(&dir).join(name)).filter(|dir| dir.exists());
    is_there(name, dir.is_some());
    dir
}

/// `PATH` with the binary first.
pub static PATH: LazyLock<OsString> = LazyLock::new(|| {
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    std::env::join_paths(
        [Path::new(BINARY).parent().unwrap().to_owned()].into_iter().chain(std::env::split_paths(&inherited)),
    )
    .unwrap()
});

#[derive(Clone)]
pub struct Repo {
    scratch: Arc<TempDir>,
    /// Where commands run, and what paths start from.
    pub dir: PathBuf,
    env: Vec<(String, OsString)>,
}

impl Repo {
    /// An empty repository on `main`.
    pub fn unborn(init_flags: &[&str]) -> Self {
        let scratch = tempfile::Builder::new().prefix("git-fix-test").tempdir().unwrap();
        let dir = scratch.path().canonicalize().unwrap().join("repo");
        let repo = Self { scratch: Arc::new(scratch), dir, env: Vec::new() };
        fs::create_dir_all(&repo.dir).unwrap();
        fs::create_dir_all(repo.home()).unwrap();
        fs::write(repo.home().join(".gitconfig"), "[user]\nname = Test\nemail = test@example.com\n[gc]\nauto = 0\n")
            .unwrap();
        repo.git(&[&["init", "-q", "-b", "main"], init_flags].concat());
        repo
    }

    /// These files committed on `main`, with the branch `work` checked out.
    pub fn new(files: &[(&str, &str)]) -> Self {
        Self::unborn(&[]).started_with(files)
    }

    pub fn started_with(self, files: &[(&str, &str)]) -> Self {
        self.commit(files);
        self.git(&["switch", "-qc", "work"]);
        self
    }

    /// A copy of a package's sources, committed like [`Self::new`].
    pub fn of_package(sources: &Path) -> Self {
        let repo = Self::unborn(&[]);
        repo.run("cp", &["-R", &format!("{}/.", sources.display()), "."]).exits(0);
        repo.started_with(&[])
    }

    /// A path beside the repository.
    pub fn outside(&self, name: &str) -> PathBuf {
        self.scratch.path().canonicalize().unwrap().join(name)
    }

    pub fn home(&self) -> PathBuf {
        self.outside("home")
    }

    /// The same setting, seen from another directory.
    pub fn at(&self, dir: impl AsRef<Path>) -> Self {
        Self { dir: self.dir.join(dir), ..self.clone() }
    }

    pub fn with_env(&self, name: &str, value: impl Into<OsString>) -> Self {
        let mut repo = self.clone();
        repo.env.push((name.to_owned(), value.into()));
        repo
    }

    /// With the Go and the golangci-lint that `GIT_FIX_TEST_GO` leads to, and a build cache that the tests share.
    pub fn with_recent_go(&self) -> Option<Self> {
        let dir = std::env::var_os("GIT_FIX_TEST_GO").map(PathBuf::from).filter(|dir| dir.exists());
        is_there("a recent Go", dir.is_some());
        let dir = dir?;
        let path = std::env::join_paths([dir.join("bin")].into_iter().chain(std::env::split_paths(&*PATH))).unwrap();
        Some(self.with_env("PATH", path).with_env("GOCACHE", dir.join("cache")).with_env("GOTOOLCHAIN", "local"))
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.dir.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn script(&self, path: impl AsRef<Path>, body: &str) {
        self.write(&path, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(self.dir.join(path), fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn bytes(&self, path: impl AsRef<Path>) -> Vec<u8> {
        fs::read(self.dir.join(&path)).unwrap_or_else(|error| panic!("{}: {error}", path.as_ref().display()))
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        String::from_utf8(self.bytes(path)).unwrap()
    }

    pub fn has(&self, path: impl AsRef<Path>) -> bool {
        self.dir.join(path).symlink_metadata().is_ok()
    }

    /// Writes the files and commits everything.
    pub fn commit(&self, files: &[(&str, &str)]) -> String {
        files.iter().for_each(|(path, content)| self.write(path, content));
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "--no-verify", "-m", "work"]);
        self.head()
    }

    pub fn head(&self) -> String {
        self.git(&["rev-parse", "HEAD"])
    }

    pub fn status(&self) -> String {
        self.git(&["status", "--porcelain"])
    }

    /// The subjects of the commits since `main`, oldest first.
    pub fn subjects(&self) -> Vec<String> {
        self.git(&["log", "--reverse", "--format=%s", "main.."]).lines().map(str::to_owned).collect()
    }

    /// A command with a cleared environment and pinned dates.
    pub fn command(&self, program: &str, args: &[&str]) -> Command {
        // A suite that runs in the background ignores Ctrl-C, and so would its children. A handler is not inherited.
        static HANDLER: Once = Once::new();
        HANDLER.call_once(|| _ = register_conditional_default(SIGINT, Arc::new(true.into())).unwrap());
        let mut command = Command::new(program);
        command.args(args).current_dir(&self.dir).env_clear().env("PATH", &*PATH).env("HOME", self.home());
        command.env("GIT_CONFIG_NOSYSTEM", "1").env("LC_ALL", "C.UTF-8").env("CARGO_HOME", self.home().join(".cargo"));
        command.env("GIT_AUTHOR_DATE", "1700000000 +0000").env("GIT_COMMITTER_DATE", "1700000000 +0000");
        // Toolchain managers find their installs from the real home.
        for (name, dir) in [("RUSTUP_HOME", ".rustup"), ("PYENV_ROOT", ".pyenv")] {
            command.envs(
                std::env::var_os(name)
                    .or_else(|| Some(std::env::home_dir()?.join(dir).into()))
                    .map(|value| (name, value)),
            );
        }
        command.envs(self.env.iter().cloned());
        command
    }

    pub fn run_with_input(&self, program: &str, args: &[&str], input: impl AsRef<[u8]>) -> Ran {
        let mut child = self
            .command(program, args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut pipe, input) = (child.stdin.take().unwrap(), input.as_ref().to_vec());
        std::thread::spawn(move || pipe.write_all(&input));
        let output = child.wait_with_output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ran { code: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    pub fn run(&self, program: &str, args: &[&str]) -> Ran {
        self.run_with_input(program, args, "")
    }

    pub fn sh(&self, script: &str) -> Ran {
        self.run("sh", &["-ec", script])
    }

    pub fn git(&self, args: &[&str]) -> String {
        self.run("git", args).exits(0).stdout.trim_end().to_owned()
    }

    pub fn fix(&self, args: &[&str]) -> Ran {
        self.run("git", &[&["fix"], args].concat())
    }

    /// Pipes findings to `git fix apply --format json`.
    pub fn apply(&self, findings: impl AsRef<[u8]>, flags: &[&str]) -> Ran {
        self.run_with_input("git", &[&["fix", "apply", "--format", "json"], flags].concat(), findings)
    }
}

static REPORT_SCHEMA: LazyLock<(boon::Schemas, boon::SchemaIndex)> = LazyLock::new(|| {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    // The schema leaves room for later fields. Today's must all be in it.
    let text = include_str!("../../docs/schema/report.schema.json")
        .replace(r#""required": ["#, r#""additionalProperties": false, "required": ["#);
    compiler.add_resource("urn:report", serde_json::from_str(&text).unwrap()).unwrap();
    let index = compiler.compile("urn:report", &mut schemas).unwrap();
    (schemas, index)
});

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Either stream holds the text.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no `{text}` in:\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    /// Every report that a test reads is also held to the schema.
    #[track_caller]
    pub fn json(&self) -> Value {
        let value: Value = serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}:\n{}\n{}", self.stdout, self.stderr));
        if value.get("tests_status").is_some()
            && let Err(error) = REPORT_SCHEMA.0.validate(&value, REPORT_SCHEMA.1)
        {
            panic!("{error:#}");
        }
        value
    }

    /// Each finding's status, in the report's order.
    #[track_caller]
    pub fn gives(self, statuses: &[&str]) -> Self {
        assert_eq!(self.column("status"), statuses, "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// One field of every finding.
    #[track_caller]
    pub fn column(&self, field: &str) -> Vec<Value> {
        self.json()["findings"].as_array().unwrap().iter().map(|finding| finding[field].clone()).collect()
    }
}

/// A finding that replaces text.
pub fn swap(file: &str, old: &str, new: &str) -> Value {
    serde_json::json!({"file": file, "summary": format!("change {}", old.trim()), "old": old, "new": new})
}

/// `finding` with more fields.
pub fn with(mut finding: Value, more: Value) -> Value {
    finding.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    finding
}

pub fn list(findings: &[Value]) -> String {
    serde_json::to_string(findings).unwrap()
}

pub fn packet(sections: Value) -> String {
    with(
        serde_json::json!({"must_fix": [], "should_fix": [], "consider": [], "nit": [], "merge_blocking": false}),
        sections,
    )
    .to_string()
}

#[track_caller]
pub fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !is_so() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Whether git is 2.45 or later. An older one is supported, so it is not a missing tool.
pub fn has_reftable() -> bool {
    let has = Repo::unborn(&[]).run("git", &["init", "-q", "--ref-format=reftable", "../probe"]).code == 0;
    if !has {
        skip("reftable needs git 2.45");
    }
    has
}
