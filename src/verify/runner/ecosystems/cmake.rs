//! C and C++: a CMake build, and then ctest.

use std::sync::Arc;

use anyhow::Result;

use super::ecosystem::{Ecosystem, Found, WEB_SOURCES, no_type_checks, suite};
use super::reporting::Reporting;
use crate::verify::runner::directory::Directory;
use crate::verify::runner::interface::Runner;

const MANIFEST: &str = "CMakeLists.txt";

pub const ECOSYSTEM: Ecosystem = Ecosystem {
    name: "ctest",
    manifests: &[MANIFEST],
    unrelated: WEB_SOURCES,
    tests,
    type_checks: no_type_checks,
    runner_of: |command| command.find(&["ctest"]).filter(|_| !command.has("--output-junit")).map(|_| ctest()),
};

/// The user's own build directory is tied to its place, so a fork makes another.
const COMMAND: &str =
    "cmake -S . -B build/ctest && cmake --build build/ctest && ctest --test-dir build/ctest --output-on-failure";

fn ctest() -> Arc<dyn Runner> {
    Arc::new(Reporting::OnRequest("--output-junit"))
}

fn tests(dir: &Directory) -> Result<Found> {
    let text = dir.read(MANIFEST)?.to_ascii_lowercase().replace(' ', "");
    let has_tests = text.contains("enable_testing(") || text.contains("include(ctest)");
    if !has_tests || dir.parents().iter().any(|parent| parent.has(MANIFEST)) {
        return Ok(Found::Nothing);
    }
    Ok(Found::if_installed("cmake", suite(dir, COMMAND, ctest())))
}
