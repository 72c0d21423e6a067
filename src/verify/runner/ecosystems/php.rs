//! PHP: PHPUnit, from Composer's `vendor` or from `PATH`.

use std::sync::Arc;

use anyhow::Result;

use super::ecosystem::{Ecosystem, Found, WEB_SOURCES, no_type_checks, suite};
use super::reporting::Reporting;
use crate::verify::runner::directory::Directory;
use crate::verify::runner::interface::Runner;

pub const ECOSYSTEM: Ecosystem = Ecosystem {
    name: "phpunit",
    manifests: &["phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"],
    unrelated: WEB_SOURCES,
    tests,
    type_checks: no_type_checks,
    runner_of: |command| command.find(&["phpunit"]).filter(|_| !command.has("--log-junit")).map(|_| phpunit()),
};

const VENDORED: &str = "vendor/bin/phpunit";

fn phpunit() -> Arc<dyn Runner> {
    Arc::new(Reporting::OnRequest("--log-junit"))
}

fn tests(dir: &Directory) -> Result<Found> {
    if dir.first_of(ECOSYSTEM.manifests).is_none() {
        return Ok(Found::Nothing);
    }
    Ok(if dir.on_disk().join(VENDORED).exists() {
        Found::if_installed("php", suite(dir, VENDORED, phpunit()))
    } else {
        Found::if_installed("phpunit", suite(dir, "phpunit", phpunit()))
    })
}
