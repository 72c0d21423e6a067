//! Each runner on its sample project in `tests/runners`: live, and on a recording that needs no tool.
//!
//! `GIT_FIX_BLESS=1 cargo test --lib samples` records them again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde::{Deserialize, Serialize};

use super::project::{Project, write};
use crate::config::Settings;
use crate::os::{self, Cmd};
use crate::verify::runner::{Results, Suite};
use crate::verify::syntax::testing::missing;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Sample {
    /// What is to be detected.
    command: String,
    /// Programs, or absolute paths.
    #[serde(default)]
    needs: Vec<String>,
    /// A name in the project, and the directory in `GIT_FIX_TEST_PACKAGES` that it leads to.
    link: Option<(String, String)>,
    can_choose: bool,
    passed: BTreeSet<String>,
    failed: BTreeSet<String>,
    skipped: BTreeSet<String>,
    files: BTreeMap<String, String>,
}

/// What a run left, with `/project` for its directory.
#[derive(Serialize, Deserialize)]
struct Recording {
    exit_code: Option<i32>,
    output: String,
    /// By their paths from the directory that holds both the project and the scratch directory.
    reports: BTreeMap<String, String>,
}

/// The directories in which a sample's runner may write reports.
const REPORT_DIRS: [&str; 3] = ["scratch", "project/target/surefire-reports", "project/build/test-results/test"];

fn file_of(name: &str, extension: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/runners/{name}.{extension}"))
}

fn packages() -> PathBuf {
    env::var_os("GIT_FIX_TEST_PACKAGES").unwrap_or_default().into()
}

fn load(name: &str) -> (Sample, Project) {
    let sample: Sample = toml::from_str(&fs::read_to_string(file_of(name, "toml")).unwrap()).unwrap();
    let project = Project::new(sample.files.iter().map(|(name, content)| (name.as_str(), content.as_str())));
    (sample, project)
}

fn new_scratch(project: &Project) -> PathBuf {
    let scratch = project.root.with_file_name("scratch");
    crate::repo::remove(&scratch).unwrap();
    fs::create_dir(&scratch).unwrap();
    scratch
}

/// `None` if the suite cannot run `only` those tests.
fn run(project: &Project, suite: &Suite, only: Option<&[String]>) -> Option<(Results, Recording)> {
    let scratch = new_scratch(project);
    let invocation = suite.invocation(&scratch, only).unwrap()?;
    let home = project.outside.path();
    let mut cmd = Cmd::shell(&format!("exec 2>&1\n{}", invocation.script)).dir(&project.root).env("HOME", home);
    cmd = cmd.env("GRADLE_USER_HOME", home).env("npm_config_update_notifier", "false");
    cmd = cmd.envs(&[("CI", None), ("CARGO_TARGET_DIR", None), ("XDG_CACHE_HOME", None)]);
    // Toolchain managers find their installs from the real home.
    for (name, dir) in [("RUSTUP_HOME", ".rustup"), ("PYENV_ROOT", ".pyenv")] {
        cmd = cmd.env(name, env::var_os(name).unwrap_or_else(|| env::home_dir().unwrap().join(dir).into()));
    }
    for (name, value) in invocation.env {
        cmd = cmd.env(name, value);
    }
    let ran = cmd.capture().unwrap();
    let output = anstream::adapter::strip_str(&String::from_utf8_lossy(&ran.stdout)).to_string();
    let results = suite.read(&scratch, &project.root, &output, ran.status.code()).results;
    let results = results.unwrap_or_else(|| panic!("no results in:\n{output}"));
    Some((results, record(project, ran.status.code(), &output)))
}

fn record(project: &Project, exit_code: Option<i32>, output: &str) -> Recording {
    let outside = project.root.parent().unwrap();
    let anywhere = |text: &str| {
        let places = [(outside.to_owned(), ""), (packages(), "/packages"), (env::home_dir().unwrap(), "/home")];
        let text = places.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from.to_str().unwrap(), to));
        // Maven lists the machine's properties, and the others name its host.
        let lines = text.lines().filter(|line| !line.contains("<property ")).map(|line| {
            let host = line.split_once("hostname=\"").and_then(|(_, rest)| rest.split_once('"'));
            host.map_or(line.to_owned(), |(host, _)| line.replace(&format!("hostname=\"{host}\""), "hostname=\"\""))
        });
        lines.collect::<Vec<_>>().join("\n")
    };
    let mut reports = BTreeMap::new();
    for dir in REPORT_DIRS {
        for file in fs::read_dir(outside.join(dir)).into_iter().flatten().flatten() {
            let name = file.file_name().into_string().unwrap();
            if name.starts_with("report-") || name.ends_with(".xml") {
                reports.insert(format!("{dir}/{name}"), anywhere(&fs::read_to_string(file.path()).unwrap()));
            }
        }
    }
    Recording { exit_code, output: anywhere(output), reports }
}

#[track_caller]
fn assert_as_expected(sample: &Sample, results: &Results, output: &str) {
    assert_eq!(
        (&results.passed, &results.failed, &results.skipped),
        (&sample.passed, &sample.failed, &sample.skipped),
        "{output}"
    );
    assert_eq!(results.passed_count, Some(1), "{output}");
    assert!(results.is_no_worse_than(results), "{results:?}");
}

fn live(name: &str) {
    let (sample, project) = load(name);
    let linked = sample.link.iter().map(|(_, dir)| packages().join(dir).display().to_string());
    let is_there = |tool: &String| which::which(tool).is_ok() || (tool.starts_with('/') && Path::new(tool).exists());
    if let Some(tool) = sample.needs.iter().cloned().chain(linked).find(|tool| !is_there(tool)) {
        return missing(&tool);
    }
    if let Some((link, dir)) = &sample.link {
        os::symlink(packages().join(dir), project.root.join(link)).unwrap();
    }
    let suites = project.checks(&Settings::default(), None).suites;
    assert_eq!(suites.iter().map(|suite| &suite.command).collect::<Vec<_>>(), [&sample.command]);

    let (results, recording) = run(&project, &suites[0], None).unwrap();
    assert_as_expected(&sample, &results, &recording.output);
    if env::var_os("GIT_FIX_BLESS").is_some() {
        fs::write(file_of(name, "recorded.json"), serde_json::to_string_pretty(&recording).unwrap() + "\n").unwrap();
    }
    let again = run(&project, &suites[0], Some(&Vec::from_iter(sample.failed.clone())));
    assert_eq!(again.is_some(), sample.can_choose);
    if let Some((results, recording)) = again {
        assert_eq!(results.failed, sample.failed, "{}", recording.output);
        // Where a name starts with its file, the whole file may run.
        assert!(results.passed.iter().all(|name| name.contains(" > ")), "{results:?}");
    }
}

/// The command is named here, so this also shows that it is recognised.
fn recorded(name: &str) {
    let (sample, project) = load(name);
    let recording: Recording = serde_json::from_slice(&fs::read(file_of(name, "recorded.json")).unwrap()).unwrap();
    let suite = project.checks(&Settings::default(), Some(&sample.command)).suites.remove(0);
    let scratch = new_scratch(&project);
    suite.invocation(&scratch, None).unwrap();
    for (path, content) in &recording.reports {
        write(project.root.parent().unwrap(), path, &content.replace("/project", project.root.to_str().unwrap()));
    }
    let results = suite.read(&scratch, &project.root, &recording.output, recording.exit_code).results;
    assert_as_expected(&sample, &results.unwrap(), &recording.output);
}

macro_rules! samples {
    ($($name:ident),+) => {$(
        mod $name {
            #[test]
            fn live() {
                super::live(stringify!($name));
            }

            #[test]
            fn recorded() {
                super::recorded(stringify!($name));
            }
        }
    )+};
}

samples!(pytest, unittest, django, runtests);
samples!(jest, vitest, mocha, ava, node, bun, tap);
samples!(cargo, go, ctest, maven, gradle, rspec, rake, phpunit);
