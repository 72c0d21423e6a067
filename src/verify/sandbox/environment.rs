//! The variables that make a command in a fork use the fork's code.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::deleted;
use super::venv::{nested_venv, project_venv};
use crate::model::RepoPath;
use crate::model::text::digest;
use crate::os::{self, Cmd};

/// Cargo's build directory, which each fork has for itself and keeps between runs.
/// Sharing the user's would give stale passes, and spoil the user's own build.
pub const CARGO_TARGET: &str = "target";

/// Prints where an interpreter imports from, editable installs included.
const IMPORT_ROOTS: &str = "
import os, sys
roots = [p for p in sys.path if p]
for name, module in list(sys.modules.items()):
    if name.startswith('__editable__'):
        for package, path in getattr(module, 'MAPPING', {}).items():
            for _ in package.split('.'):
                path = os.path.dirname(path)
            roots.append(path)
sys.stdout.buffer.write(b'\\0'.join(os.fsencode(os.path.realpath(p)) for p in roots))
";

pub struct Environment {
    root: PathBuf,
    /// Empty for a project without Python.
    interpreters: Vec<Interpreter>,
}

/// Where one Python imports from.
struct Interpreter {
    /// Its virtual environment, from the root. `None` for the `python3` on `PATH`.
    venv: Option<PathBuf>,
    /// The directories that it imports the project from, relative to the root.
    project_roots: Vec<PathBuf>,
    package_dirs: Vec<PathBuf>,
}

impl Interpreter {
    fn ask(root: &Path, venv: Option<&Path>) -> Option<Self> {
        let program = venv.map_or(PathBuf::from("python3"), |venv| root.join(venv).join("bin/python"));
        let output = Cmd::new(program).args(["-c", IMPORT_ROOTS]).dir("/").capture().ok()?;
        let mut interpreter =
            Self { venv: venv.map(Path::to_owned), project_roots: Vec::new(), package_dirs: Vec::new() };
        for path in output.stdout.split(|&b| b == 0).map(os::path_from_bytes) {
            if path.ends_with("site-packages") || path.ends_with("dist-packages") {
                interpreter.package_dirs.push(path.to_owned());
            } else if let Ok(inside) = path.strip_prefix(root)
                && !is_installed(inside)
            {
                interpreter.project_roots.push(inside.to_owned());
            }
        }
        Some(interpreter)
    }
}

fn is_installed(path: &Path) -> bool {
    path.components().any(|part| part.as_os_str() == "site-packages") || path.to_string_lossy().contains("lib/python")
}

fn is_python_project(dir: &Path) -> bool {
    ["pyproject.toml", "setup.py", "setup.cfg"].iter().any(|name| dir.join(name).exists())
}

impl Environment {
    pub fn new(root: &Path, venvs: &[RepoPath]) -> Self {
        let mut children = std::fs::read_dir(root).into_iter().flatten().flatten();
        let has_python = is_python_project(root)
            || !venvs.is_empty()
            || env::var_os("VIRTUAL_ENV").is_some()
            || children.any(|child| is_python_project(&child.path()));
        let mut interpreters = Vec::new();
        if has_python {
            let candidates = venvs.iter().map(|venv| Some(venv.as_path())).chain([None]);
            interpreters.extend(candidates.filter_map(|venv| Interpreter::ask(root, venv)));
        }
        Self { root: root.to_owned(), interpreters }
    }

    pub fn has_python(&self) -> bool {
        !self.interpreters.is_empty()
    }

    /// The `site-packages` directories of the project's environments and of the `python3` on `PATH`.
    pub fn package_dirs(&self) -> impl Iterator<Item = &PathBuf> {
        self.interpreters.iter().flat_map(|interpreter| &interpreter.package_dirs)
    }

    /// The variables to set for a command in the directory `dir` of `fork`. `None` removes one.
    pub fn for_fork(&self, fork: &Path, scratch: &Path, dir: &Path) -> Vec<(&'static str, Option<OsString>)> {
        // An entry that the fork lacks, such as a directory of untracked tools, stays as it is.
        let into_fork = |path: PathBuf| {
            path.strip_prefix(&self.root).map(|inside| fork.join(inside)).ok().filter(|to| to.exists()).unwrap_or(path)
        };
        let search_path = |name: &str, first: Vec<PathBuf>| {
            let inherited: Vec<PathBuf> =
                env::var_os(name).map(|value| env::split_paths(&value).map(into_fork).collect()).unwrap_or_default();
            env::join_paths(first.into_iter().chain(inherited))
                .ok()
                .or_else(|| env::var_os(name))
                .filter(|value| !value.is_empty())
        };
        // A subdirectory's own environment comes before the active one, and that before the root's.
        let nested = nested_venv(&self.root, dir);
        let active = env::var_os("VIRTUAL_ENV").map(|venv| into_fork(venv.into()));
        let to_activate = match (&nested, &active) {
            (Some(nested), _) => Some(fork.join(nested)),
            (None, Some(_)) => None,
            (None, None) => project_venv(&self.root).map(|name| fork.join(name)),
        };
        let guard = deleted::guard(scratch).as_deref().and_then(Path::parent).map(Path::to_owned);
        let python_roots = self.python_roots(dir, nested.as_deref()).into_iter().map(|root| fork.join(root));
        let target = cargo_target(fork, scratch, dir);
        vec![
            ("PATH", search_path("PATH", to_activate.iter().map(|venv| venv.join("bin")).collect())),
            ("VIRTUAL_ENV", to_activate.or(active).map(Into::into)),
            ("NODE_PATH", search_path("NODE_PATH", Vec::new())),
            ("PYTHONPATH", search_path("PYTHONPATH", guard.into_iter().chain(python_roots).collect())),
            // Python trusts a compiled file whose source has the same size and the same time in seconds, as two
            // trials can. So compiled files must be written inside the fork, where each reset removes them.
            ("PYTHONPYCACHEPREFIX", None),
            ("UV_PROJECT_ENVIRONMENT", None),
            ("CARGO_TARGET_DIR", Some(target.clone().into())),
            ("CARGO_BUILD_BUILD_DIR", Some(target.into())),
        ]
    }

    /// Where a command in `dir` imports the project from, relative to the root. With a `venv` of its own it
    /// gets only that one's directories, since two projects may each have a package of the same name.
    fn python_roots(&self, dir: &Path, venv: Option<&Path>) -> Vec<PathBuf> {
        let in_use = self.interpreters.iter().filter(|python| venv.is_none() || python.venv.as_deref() == venv);
        let mut roots: Vec<PathBuf> = in_use.flat_map(|python| python.project_roots.clone()).collect();
        // With the project's own sources on PYTHONPATH, they also win over a copy that pip installed from the checkout.
        if let Some(project) = dir.ancestors().find(|dir| is_python_project(&self.root.join(dir))) {
            let src = self.root.join(project).join("src");
            let has_src_layout = src.is_dir() && !src.join("__init__.py").exists();
            roots.push(if has_src_layout { project.join("src") } else { project.to_owned() });
        }
        roots.sort_by_key(|root| !root.starts_with(dir));
        roots
    }
}

/// The build directory for a command in `dir`. Each workspace has its own.
fn cargo_target(fork: &Path, scratch: &Path, dir: &Path) -> PathBuf {
    let root_is_crate = fork.join("Cargo.toml").exists();
    let is_root = dir.as_os_str().is_empty();
    if root_is_crate && (is_root || !fork.join(dir).join("Cargo.lock").exists()) {
        fork.join(CARGO_TARGET)
    } else if is_root {
        scratch.join(CARGO_TARGET)
    } else {
        scratch.join(format!("{CARGO_TARGET}-{}", digest([os::bytes_of(dir)])))
    }
}
