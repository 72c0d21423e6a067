//! Finds a linter or a formatter as the project would run it.

use std::path::{Path, PathBuf};

/// The project's own install, from `dir` up to the root of each checkout in turn, or else the one on `PATH`.
pub fn find_program(name: &str, checkouts: &[&Path], dir: &Path) -> Option<PathBuf> {
    for root in checkouts {
        for dir in dir.ancestors() {
            for bin in [".venv/bin", "venv/bin", "node_modules/.bin"] {
                if let Ok(program) = which::which(root.join(dir).join(bin).join(name)) {
                    return Some(program);
                }
            }
        }
    }
    which::which(name).ok()
}
