//! The variables that make a command in a fork use the fork's code.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::deleted;
use super::venv::project_venv;
use crate::model::RepoPath;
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
    /// The directories that Python imports the project from, relative to `root`.
    python_roots: Vec<PathBuf>,
}

impl Environment {
    pub fn new(root: &Path, venvs: &[RepoPath]) -> Self {
        let is_python =
            |dir: &Path| ["pyproject.toml", "setup.py", "setup.cfg"].iter().any(|name| dir.join(name).exists());
        let children = std::fs::read_dir(root).into_iter().flatten().flatten();
        let mut python_roots = Vec::new();
        if is_python(root)
            || !venvs.is_empty()
            || env::var_os("VIRTUAL_ENV").is_some()
            || children.into_iter().any(|child| is_python(&child.path()))
        {
            let interpreters =
                venvs.iter().map(|venv| root.join(venv.as_path()).join("bin/python")).chain([PathBuf::from("python3")]);
            for output in
                interpreters.filter_map(|python| Cmd::new(python).args(["-c", IMPORT_ROOTS]).dir("/").capture().ok())
            {
                let inside = output
                    .stdout
                    .split(|&b| b == 0)
                    .filter_map(|path| os::path_from_bytes(path).strip_prefix(root).ok());
                let is_installed = |path: &&Path| {
                    path.components().any(|part| part.as_os_str() == "site-packages")
                        || path.to_string_lossy().contains("lib/python")
                };
                python_roots.extend(inside.filter(|path| !is_installed(path)).map(Path::to_owned));
            }
        }
        // With the project's own sources on PYTHONPATH, they also win over a copy that pip installed from the checkout.
        if is_python(root) {
            let has_src_layout = root.join("src").is_dir() && !root.join("src/__init__.py").exists();
            python_roots.push(PathBuf::from(if has_src_layout { "src" } else { "" }));
        }
        Self { root: root.to_owned(), python_roots }
    }

    pub fn imports_from_checkout(&self) -> bool {
        !self.python_roots.is_empty()
    }

    /// The variables to set for a command in `fork`. `None` removes one.
    pub fn for_fork(&self, fork: &Path, scratch: &Path) -> Vec<(&'static str, Option<OsString>)> {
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
        let active = env::var_os("VIRTUAL_ENV").map(|venv| into_fork(venv.into()));
        let own = if active.is_some() { None } else { project_venv(&self.root).map(|name| fork.join(name)) };
        let target =
            if fork.join("Cargo.toml").exists() { fork.join(CARGO_TARGET) } else { scratch.join(CARGO_TARGET) };
        let guard = if self.imports_from_checkout() { deleted::guard(scratch) } else { None };
        let guard = guard.as_deref().and_then(Path::parent).map(Path::to_owned);
        let python_roots = self.python_roots.iter().map(|dir| fork.join(dir));
        vec![
            ("PATH", search_path("PATH", own.iter().map(|venv| venv.join("bin")).collect())),
            ("VIRTUAL_ENV", active.or(own).map(Into::into)),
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
}
