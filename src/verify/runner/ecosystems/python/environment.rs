//! Finds the interpreter that has a project's dependencies.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::os::Cmd;
use crate::verify::runner::command::quote;
use crate::verify::runner::directory::Directory;
use crate::verify::sandbox::project_venv;

/// Prints those of its arguments that can be imported.
const PROBE: &str = "import importlib.util as u, sys; print(*filter(u.find_spec, sys.argv[1:]))";
const MODULES: [&str; 4] = ["pytest", "django", "mypy", "pyright"];

pub struct Environment {
    /// The shell word that starts the interpreter from the suite's directory.
    pub python: String,
    /// Shell lines that activate it.
    pub prelude: String,
    /// Set for one that is neither in the checkout nor active.
    pub outside_prefix: Option<PathBuf>,
    modules: Vec<String>,
}

impl Environment {
    /// The project's own environment, else the active one.
    pub fn of(dir: &Directory) -> Option<Self> {
        in_checkout(dir).or_else(|| elsewhere(dir)).or_else(|| Self::on_path(dir).next())
    }

    pub fn on_path(dir: &Directory) -> impl Iterator<Item = Self> {
        ["python3", "python"].into_iter().filter_map(|name| Self::probe(Path::new(name), name, sources_first(dir)))
    }

    pub fn has(&self, module: &str) -> bool {
        self.modules.iter().any(|found| found == module)
    }

    fn probe(interpreter: &Path, word: &str, prelude: String) -> Option<Self> {
        let output = Cmd::new(interpreter).args(["-c", PROBE]).args(MODULES).dir("/").capture().ok()?;
        let modules = String::from_utf8_lossy(&output.stdout).split_whitespace().map(str::to_owned).collect();
        output.status.success().then(|| Self { python: quote(word), prelude, outside_prefix: None, modules })
    }
}

pub fn has_its_own(dir: &Directory) -> bool {
    project_venv(&dir.on_disk()).is_some() || dir.first_of(&["poetry.lock", "uv.lock", "environment.yml"]).is_some()
}

/// A virtual environment here or further up, as venv, uv and `poetry config virtualenvs.in-project` make it.
/// A fork has a stand-in for it at the same path, which is active in the suite's directory.
fn in_checkout(dir: &Directory) -> Option<Environment> {
    dir.upwards().iter().enumerate().find_map(|(levels, holder)| {
        let venv = format!("{}{}", "../".repeat(levels), project_venv(&holder.on_disk())?);
        let python = format!("{venv}/bin/python");
        Environment::probe(&dir.on_disk().join(&python), &python, sources_first(dir))
    })
}

/// An environment that a tool keeps for the project. The tool would not find it from a fork, so it is run directly.
fn elsewhere(dir: &Directory) -> Option<Environment> {
    let prefix =
        dir.upwards().iter().find_map(|dir| of_uv(dir).or_else(|| of_poetry(dir)).or_else(|| of_conda(dir)))?;
    let (bin, python) = (prefix.join("bin"), prefix.join("bin/python"));
    let activate = format!("export PATH={}:\"$PATH\"\n", quote(bin.to_str()?));
    let environment = Environment::probe(&python, python.to_str()?, activate + &sources_first(dir))?;
    Some(Environment { outside_prefix: Some(prefix), ..environment })
}

fn of_uv(dir: &Directory) -> Option<PathBuf> {
    env::var_os("UV_PROJECT_ENVIRONMENT").filter(|_| dir.has("uv.lock")).map(|path| dir.on_disk().join(path))
}

fn of_poetry(dir: &Directory) -> Option<PathBuf> {
    if !dir.has("poetry.lock") && !dir.read("pyproject.toml").ok()?.contains("[tool.poetry") {
        return None;
    }
    let output = Cmd::new("poetry").args(["env", "info", "--path"]).dir(dir.on_disk()).capture().ok()?;
    let path = String::from_utf8_lossy(&output.stdout).trim().to_owned();
    (output.status.success() && !path.is_empty()).then(|| path.into())
}

/// One in the project's directory, or the one that `environment.yml` names.
fn of_conda(dir: &Directory) -> Option<PathBuf> {
    let is_conda = |prefix: &PathBuf| prefix.join("conda-meta").is_dir();
    let local = [".conda", "env", ".env", ".pixi/envs/default"].map(|name| dir.on_disk().join(name));
    if let Some(prefix) = local.into_iter().find(is_conda) {
        return Some(prefix);
    }
    let file = dir.read(dir.first_of(&["environment.yml", "environment.yaml"])?).ok()?;
    let name = file.lines().find_map(|line| line.strip_prefix("name:"))?.split('#').next()?;
    let name = name.trim().trim_matches(['"', '\'']);
    // conda, mamba and micromamba all list their environments here.
    let known = fs::read_to_string(env::home_dir()?.join(".conda/environments.txt")).ok()?;
    known.lines().map(PathBuf::from).filter(|prefix| prefix.ends_with(name)).find(is_conda)
}

/// Makes a project below the root import the fork's sources, and not an install that leads to the user's.
/// The fork itself sees to a project at the root.
fn sources_first(dir: &Directory) -> String {
    if dir.path.is_none() {
        return String::new();
    }
    let has_src_layout = dir.files().any(|file| file.starts_with("src/")) && !dir.has("src/__init__.py");
    format!("export PYTHONPATH=\"${{PYTHONPATH:+$PYTHONPATH:}}$PWD{}\"\n", if has_src_layout { "/src" } else { "" })
}
