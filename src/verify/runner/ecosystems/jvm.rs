//! Java and its neighbours: Maven and Gradle, through the project's wrapper if it has one.

use std::sync::Arc;

use anyhow::Result;

use super::ecosystem::{Ecosystem, Found, WEB_SOURCES, no_type_checks, suite};
use super::reporting::Reporting;
use crate::verify::runner::directory::Directory;
use crate::verify::runner::interface::Runner;

pub const MAVEN: Ecosystem = Ecosystem {
    name: "maven",
    manifests: &["pom.xml"],
    unrelated: WEB_SOURCES,
    tests: maven_tests,
    type_checks: no_type_checks,
    runner_of: |command| command.find(&["mvn", "mvnw"]).map(|_| maven()),
};

pub const GRADLE: Ecosystem = Ecosystem {
    name: "gradle",
    manifests: &["settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"],
    unrelated: WEB_SOURCES,
    tests: gradle_tests,
    type_checks: no_type_checks,
    runner_of: |command| command.find(&["gradle", "gradlew"]).map(|_| gradle()),
};

fn maven() -> Arc<dyn Runner> {
    Arc::new(Reporting::InModules("target/surefire-reports"))
}

fn gradle() -> Arc<dyn Runner> {
    Arc::new(Reporting::InModules("build/test-results/test"))
}

/// Whether this is the top of a build that has tests.
fn is_tested_build(dir: &Directory, manifests: &[&str]) -> bool {
    dir.first_of(manifests).is_some()
        && dir.parents().iter().all(|parent| parent.first_of(manifests).is_none())
        && dir.files().any(|file| file.split('/').any(|part| part == "test" || part.ends_with("Test")))
}

fn maven_tests(dir: &Directory) -> Result<Found> {
    if !is_tested_build(dir, MAVEN.manifests) {
        return Ok(Found::Nothing);
    }
    let (program, needed) = if dir.has("mvnw") { ("./mvnw", "java") } else { ("mvn", "mvn") };
    Ok(Found::if_installed(needed, suite(dir, &format!("{program} --batch-mode test"), maven())))
}

fn gradle_tests(dir: &Directory) -> Result<Found> {
    // Two builds of the same sources would run the same tests.
    if !is_tested_build(dir, GRADLE.manifests) || dir.has("pom.xml") {
        return Ok(Found::Nothing);
    }
    let (program, needed) = if dir.has("gradlew") { ("./gradlew", "java") } else { ("gradle", "gradle") };
    // A daemon would outlive the run, and without `cleanTest` a copy of the user's results could count as current.
    Ok(Found::if_installed(needed, suite(dir, &format!("{program} --no-daemon cleanTest test"), gradle())))
}
