//! Finds the project's test command in a committed tree.

use std::path::Path;

use anyhow::Result;

use super::sandbox::project_venv;
use crate::model::RepoPath;
use crate::os::Cmd;
use crate::repo::{Id, Repo};

/// The command, or why there is none to run.
pub fn test_command(repo: &Repo, tree: Id) -> Result<Result<String, String>> {
    let read = |name: &str| -> Result<Option<String>> {
        Ok(repo.objects().file(tree, name)?.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
    };
    let has = |name: &str| {
        RepoPath::new(name).is_some_and(|path| repo.objects().entry(tree, &path).is_ok_and(|found| found.is_some()))
    };
    let mut none = "no test suite found; name one with --test or fix.test";

    let manifest =
        read("package.json")?.and_then(|text| serde_json::from_str(text.trim_start_matches('\u{feff}')).ok());
    let manifest: serde_json::Value = manifest.unwrap_or_default();
    match manifest["scripts"]["test"].as_str().filter(|script| !script.trim().is_empty()) {
        Some(script) if script.contains("no test specified") => {
            none = "package.json has only npm's \"no test specified\" stub"
        }
        Some(script) => {
            let declared = manifest["packageManager"].as_str().and_then(|value| value.split('@').next());
            let manager = package_manager(declared, has);
            // Without this it watches for changes and never ends.
            let once = if script.contains("react-scripts test") { "CI=true " } else { "" };
            return Ok(installed(
                manager,
                format!("{once}{manager} {}", if manager == "bun" { "run test" } else { "test" }),
            ));
        }
        None => {}
    }
    if let Some(makefile) = ["GNUmakefile", "makefile", "Makefile"].into_iter().find(|name| has(name))
        && read(makefile)?.is_some_and(|text| text.lines().any(is_test_rule))
    {
        return Ok(installed("make", "make test".into()));
    }
    if has("Cargo.toml") {
        return Ok(installed("cargo", "cargo test --workspace".into()));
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
        return Ok(installed("go", "go test ./...".into()));
    }
    Ok(Err(none.into()))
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

fn installed(program: &str, command: String) -> Result<String, String> {
    which::which(program)
        .map(|_| command.clone())
        .map_err(|_| format!("found `{command}`, but {program} is not installed"))
}

fn pytest(root: &Path) -> Result<String, String> {
    let imports_pytest = |python: &Path| {
        let probe =
            Cmd::new(python).args(["-c", "import importlib.util as u, sys; sys.exit(not u.find_spec('pytest'))"]);
        probe.dir("/").capture().is_ok_and(|output| output.status.success())
    };
    if let Some(venv) = project_venv(root).filter(|venv| imports_pytest(&root.join(venv).join("bin/python"))) {
        return Ok(format!("{venv}/bin/python -m pytest"));
    }
    // `-m` puts the project's root on the path, as most suites expect.
    match ["python3", "python"].into_iter().find(|python| imports_pytest(Path::new(python))) {
        Some(python) => Ok(format!("{python} -m pytest")),
        None => installed("pytest", "pytest".into()),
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
