//! Finds the project's test command in a committed tree.

use std::path::Path;

use anyhow::Result;

use super::sandbox::project_venv;
use crate::model::RepoPath;
use crate::os::Cmd;
use crate::repo::{Id, Repo};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Detection {
    Found(String),
    None(NoTestCommand),
}

/// Why a project has no test command that can be run.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum NoTestCommand {
    #[error("no test suite found; name one with --test or fix.test")]
    NoSuite,
    #[error("package.json has only npm's \"no test specified\" stub")]
    NpmStub,
    #[error("found `{command}`, but {program} is not installed")]
    NotInstalled { command: String, program: &'static str },
}

impl Detection {
    pub fn command(self) -> Option<String> {
        match self {
            Self::Found(command) => Some(command),
            Self::None(_) => None,
        }
    }
}

/// Tries package.json, a Makefile, Cargo, pytest and Go, in that order.
pub fn test_command(repo: &Repo, tree: Id) -> Result<Detection> {
    let read = |name: &str| -> Result<Option<String>> {
        Ok(repo.objects().file(tree, name)?.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
    };
    let has = |name: &str| {
        RepoPath::new(name).is_some_and(|path| repo.objects().entry(tree, &path).is_ok_and(|found| found.is_some()))
    };
    let mut reason = NoTestCommand::NoSuite;

    let manifest =
        read("package.json")?.and_then(|text| serde_json::from_str(text.trim_start_matches('\u{feff}')).ok());
    let manifest: serde_json::Value = manifest.unwrap_or_default();
    match manifest["scripts"]["test"].as_str().filter(|script| !script.trim().is_empty()) {
        Some(script) if script.contains("no test specified") => reason = NoTestCommand::NpmStub,
        Some(script) => {
            let declared = manifest["packageManager"].as_str().and_then(|value| value.split('@').next());
            let manager = package_manager(declared, has);
            // Outside CI, react-scripts watches for changes and never ends.
            let once = if script.contains("react-scripts test") { "CI=true " } else { "" };
            // `bun test` is bun's own runner, not the package's script.
            let arguments = if manager == "bun" { "run test" } else { "test" };
            return Ok(if_installed(manager, format!("{once}{manager} {arguments}")));
        }
        None => {}
    }
    if let Some(makefile) = ["GNUmakefile", "makefile", "Makefile"].into_iter().find(|name| has(name))
        && read(makefile)?.is_some_and(|text| text.lines().any(is_test_rule))
    {
        return Ok(if_installed("make", "make test".into()));
    }
    if has("Cargo.toml") {
        return Ok(if_installed("cargo", "cargo test --workspace".into()));
    }
    let mut configured = has("pytest.ini") || has("conftest.py");
    for (file, section) in [("pyproject.toml", "[tool.pytest"), ("setup.cfg", "[tool:pytest]"), ("tox.ini", "[pytest]")]
    {
        configured |= read(file)?.is_some_and(|text| text.contains(section));
    }
    let is_pytest_file =
        |name: &str| name.ends_with("_test.py") || (name.starts_with("test_") && name.ends_with(".py"));
    if configured || repo.trees().files_in(tree)?.iter().any(|path| is_pytest_file(path.name())) {
        return Ok(pytest(repo.root()));
    }
    if has("go.mod") {
        return Ok(if_installed("go", "go test ./...".into()));
    }
    Ok(Detection::None(reason))
}

fn package_manager(declared: Option<&str>, has: impl Fn(&str) -> bool) -> &'static str {
    let by_lock_file = [
        ("pnpm", "pnpm-lock.yaml"),
        ("yarn", "yarn.lock"),
        ("bun", "bun.lock"),
        ("bun", "bun.lockb"),
        ("npm", "package-lock.json"),
    ];
    let named = by_lock_file.iter().find(|(name, _)| declared == Some(name));
    named.or_else(|| by_lock_file.iter().find(|(_, file)| has(file))).map_or("npm", |(name, _)| name)
}

/// `test:` or `check test: deps`, but neither `test := x` nor `.PHONY: test`.
fn is_test_rule(line: &str) -> bool {
    line.split_once(':').is_some_and(|(targets, rest)| {
        !line.starts_with('\t')
            && !targets.contains(['=', '#'])
            && !rest.trim_start_matches(':').starts_with('=')
            && targets.split_whitespace().any(|target| target == "test")
    })
}

fn if_installed(program: &'static str, command: String) -> Detection {
    match which::which(program) {
        Ok(_) => Detection::Found(command),
        Err(_) => Detection::None(NoTestCommand::NotInstalled { command, program }),
    }
}

fn pytest(root: &Path) -> Detection {
    let imports_pytest = |python: &Path| {
        let probe =
            Cmd::new(python).args(["-c", "import importlib.util as u, sys; sys.exit(not u.find_spec('pytest'))"]);
        probe.dir("/").capture().is_ok_and(|output| output.status.success())
    };
    if let Some(venv) = project_venv(root).filter(|venv| imports_pytest(&root.join(venv).join("bin/python"))) {
        return Detection::Found(format!("{venv}/bin/python -m pytest"));
    }
    // `-m` puts the project's root on the path, as most suites expect.
    match ["python3", "python"].into_iter().find(|python| imports_pytest(Path::new(python))) {
        Some(python) => Detection::Found(format!("{python} -m pytest")),
        None => if_installed("pytest", "pytest".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::is_test_rule;

    #[test]
    fn knows_a_test_rule() {
        for rule in ["test:", "test: build", "check test:: x", "test : a"] {
            assert!(is_test_rule(rule), "{rule}");
        }
        for other in [".PHONY: test", "test := 1", "test ::= 1", "tests:", "\ttest:", "# test:", "x = test: y"] {
            assert!(!is_test_rule(other), "{other}");
        }
    }
}
