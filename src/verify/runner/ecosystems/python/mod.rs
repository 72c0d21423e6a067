//! Python: pytest, unittest and Django, and the type checkers mypy and pyright.

mod environment;
mod runners;

use std::sync::Arc;

use anyhow::Result;
use environment::Environment;
use runners::{Pytest, Unittest};

use super::ecosystem::{Ecosystem, Found, WEB_SOURCES, suite};
use crate::verify::runner::command::quote;
use crate::verify::runner::directory::Directory;
use crate::verify::runner::interface::Runner;
use crate::verify::runner::suite::Suite;

pub const ECOSYSTEM: Ecosystem = Ecosystem {
    name: "python",
    manifests: &["pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "manage.py", "requirements.txt"],
    unrelated: WEB_SOURCES,
    tests,
    type_checks,
    runner_of: runners::of_command,
};

/// How many test files are read to tell their style.
const FILES_SAMPLED: usize = 200;

fn tests(dir: &Directory) -> Result<Found> {
    let is_configured = is_pytest_configured(dir)?;
    let files = test_files(dir);
    if (!is_configured && files.is_empty()) || is_tested_from_above(dir)? {
        return Ok(Found::Nothing);
    }
    let environment = Environment::of(dir);
    let run = |environment: &Environment, arguments: &str, runner: Arc<dyn Runner>| {
        let suite = suite(dir, &format!("{} {arguments}", environment.python), runner);
        Found::Suite(Box::new(Suite {
            prelude: environment.prelude.clone(),
            outside_prefix: environment.outside_prefix.clone(),
            ..suite
        }))
    };
    if !is_configured && let Some(script) = own_script(dir)? {
        let needs_django = dir.read(script)?.contains("django");
        let arguments = if script == "manage.py" { "manage.py test --noinput" } else { script };
        return Ok(match &environment {
            Some(found) if !needs_django || dir.has_setup || found.has("django") => {
                run(found, arguments, Arc::new(Unittest))
            }
            _ => missing(dir, "Django"),
        });
    }

    let suits_pytest = is_configured || files.iter().any(|file| is_pytest_file(file));
    // `-m` puts the project's root on the path, as most suites expect.
    if let Some(found) = environment.as_ref().filter(|found| suits_pytest && found.has("pytest")) {
        return Ok(run(found, "-m pytest", Arc::new(Pytest)));
    }
    if !is_configured && are_unittest_files(dir, &files)? {
        return Ok(match &environment {
            Some(found) => run(found, &unittest_arguments(dir, &files), Arc::new(Unittest)),
            None => missing(dir, "Python"),
        });
    }
    if !suits_pytest {
        return Ok(Found::Nothing);
    }
    Ok(match Environment::on_path(dir).find(|found| found.has("pytest")) {
        Some(found) => run(&found, "-m pytest", Arc::new(Pytest)),
        None if which::which("pytest").is_ok() => Found::Suite(Box::new(suite(dir, "pytest", Arc::new(Pytest)))),
        None => missing(dir, "pytest"),
    })
}

fn missing(dir: &Directory, what: &str) -> Found {
    let installers =
        [("uv.lock", "uv sync"), ("poetry.lock", "poetry install"), ("environment.yml", "conda env create")];
    let advice = match installers.iter().find(|(file, _)| dir.has(file)) {
        Some((_, command)) => format!("run `{command}`"),
        None => "install it, or activate the project's environment".to_owned(),
    };
    Found::CannotRun(format!("found Python tests, but {what} is not installed; {advice}"))
}

fn has_section(dir: &Directory, sections: &[(&str, &str)]) -> Result<bool> {
    for (file, section) in sections {
        if dir.read(file)?.lines().any(|line| line.trim_start().starts_with(section)) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn is_pytest_configured(dir: &Directory) -> Result<bool> {
    let sections = [("pyproject.toml", "[tool.pytest"), ("setup.cfg", "[tool:pytest]"), ("tox.ini", "[pytest]")];
    let files = ["pytest.ini", ".pytest.ini", "pytest.toml", "conftest.py", "tests/conftest.py"];
    Ok(dir.first_of(&files).is_some() || has_section(dir, &sections)?)
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn is_pytest_file(path: &str) -> bool {
    path.ends_with("_test.py") || (file_name(path).starts_with("test_") && path.ends_with(".py"))
}

/// The files that pytest or unittest would collect. Where `dir` is no project, those of projects in it are left out.
fn test_files<'a>(dir: &Directory<'a>) -> Vec<&'a str> {
    let is_test = |path: &&str| is_pytest_file(path) || (file_name(path).starts_with("test") && path.ends_with(".py"));
    let is_project = dir.first_of(ECOSYSTEM.manifests).is_some();
    let is_in_other_project = |path: &str| {
        let has_manifest = |folder: &str| ECOSYSTEM.manifests.iter().any(|name| dir.has(&format!("{folder}/{name}")));
        let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        folders.any(|folder| has_manifest(folder) && !file_name(folder).starts_with("test"))
    };
    dir.files().filter(is_test).filter(|path| is_project || !is_in_other_project(path)).collect()
}

/// Whether a project further up collects these tests too, and in the same environment.
fn is_tested_from_above(dir: &Directory) -> Result<bool> {
    if environment::has_its_own(dir) || is_pytest_configured(dir)? || dir.has("manage.py") {
        return Ok(false);
    }
    for parent in dir.parents() {
        if is_pytest_configured(&parent)? || !test_files(&parent).is_empty() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The script through which a Django project runs its tests.
fn own_script(dir: &Directory) -> Result<Option<&'static str>> {
    let is_django = dir.read("manage.py")?.contains("django");
    Ok(dir.first_of(&["runtests.py", "tests/runtests.py"]).or(is_django.then_some("manage.py")))
}

/// Whether unittest would find all the tests in these files.
fn are_unittest_files(dir: &Directory, files: &[&str]) -> Result<bool> {
    let mut uses_unittest = false;
    for file in files.iter().take(FILES_SAMPLED) {
        let text = dir.read(file)?;
        let needs_pytest = |line: &str| ["import pytest", "from pytest "].iter().any(|start| line.starts_with(start));
        let is_test_function = |line: &str| line.starts_with("def test_") && !line.starts_with("def test_suite(");
        if text.lines().any(|line| needs_pytest(line) || is_test_function(line)) {
            return Ok(false);
        }
        uses_unittest |= text.contains("TestCase");
    }
    Ok(uses_unittest)
}

/// Discovery enters only packages, so it must start in a plain directory that holds the tests.
fn unittest_arguments(dir: &Directory, files: &[&str]) -> String {
    let mut options = String::new();
    let top_folders = || files.iter().filter_map(|file| Some(file.split_once('/')?.0));
    let usual = top_folders().find(|folder| ["tests", "test"].contains(folder));
    let is_found_from_top =
        |file: &&str| file.split_once('/').is_none_or(|(top, _)| dir.has(&format!("{top}/__init__.py")));
    let start = usual.or_else(|| top_folders().next().filter(|_| !files.iter().any(is_found_from_top)));
    if let Some(folder) = start.filter(|folder| !dir.has(&format!("{folder}/__init__.py"))) {
        options += &format!(" -s {}", quote(folder));
    }
    if files.iter().any(|file| !file_name(file).starts_with("test")) {
        options += " -p '*test*.py'";
    }
    if options.is_empty() { "-m unittest".to_owned() } else { format!("-m unittest discover{options}") }
}

/// Each checker that is both configured and installed.
fn type_checks(dir: &Directory) -> Result<Vec<Suite>> {
    let has_mypy = dir.first_of(&["mypy.ini", ".mypy.ini"]).is_some()
        || has_section(dir, &[("pyproject.toml", "[tool.mypy]"), ("setup.cfg", "[mypy]")])?;
    let has_pyright = dir.has("pyrightconfig.json") || has_section(dir, &[("pyproject.toml", "[tool.pyright]")])?;
    if !has_mypy && !has_pyright {
        return Ok(Vec::new());
    }
    let Some(environment) = Environment::of(dir) else { return Ok(Vec::new()) };
    let mut found = Vec::new();
    for (name, is_configured) in [("mypy", has_mypy), ("pyright", has_pyright)] {
        let program = match name {
            _ if !is_configured => continue,
            _ if environment.has(name) => format!("{} -m {name}", environment.python),
            _ if which::which(name).is_ok() => name.to_owned(),
            _ => continue,
        };
        let command = if name == "mypy" { program + &mypy_targets(dir)? } else { program };
        let prelude = environment.prelude.clone();
        found.push(Suite {
            name: name.to_owned(),
            dir: dir.path.clone(),
            prelude,
            outside_prefix: environment.outside_prefix.clone(),
            ..Suite::plain(&command)
        });
    }
    Ok(found)
}

/// The arguments that tell mypy what to check, unless its configuration does.
fn mypy_targets(dir: &Directory) -> Result<String> {
    let toml = dir.read("pyproject.toml")?.parse::<toml::Table>().unwrap_or_default();
    let in_toml = |key: &&str| toml.get("tool").and_then(|tool| tool.get("mypy")?.get(key)).is_some();
    let ini = dir.read("mypy.ini")?
        + &dir.read(".mypy.ini")?
        + dir.read("setup.cfg")?.split("[mypy]").nth(1).unwrap_or_default();
    let in_ini = |key: &&str| ini.lines().any(|line| line.split('=').next().map(str::trim) == Some(key));
    if ["files", "packages", "modules"].iter().any(|key| in_toml(key) || in_ini(key)) {
        return Ok(String::new());
    }
    if dir.files().any(|file| file.starts_with("src/") && file.ends_with(".py")) {
        return Ok(" src".to_owned());
    }
    let packages = dir.files().filter_map(|file| file.strip_suffix("/__init__.py"));
    let own = packages.filter(|package| !package.contains('/') && !package.starts_with("test"));
    let targets: String = own.map(|package| format!(" {}", quote(package))).collect();
    Ok(if targets.is_empty() { " .".to_owned() } else { targets })
}
