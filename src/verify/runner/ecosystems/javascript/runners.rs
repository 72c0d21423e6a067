//! Gets results from jest, vitest, mocha, ava, `node --test` and `bun test`.
//!
//! A runner may lie deep in a package's scripts, where no argument reaches it. So node is told to load `preload.cjs`
//! first, which adds the arguments in the runner's own process, and the script runs as it is written.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::json;

use crate::verify::runner::command::{SimpleCommand, quote};
use crate::verify::runner::interface::{FinishedRun, Runner, RunnerKind, SCRATCH_VARIABLE};
use crate::verify::runner::output::reports::{self, FILE_SEPARATOR};
use crate::verify::runner::output::{self, junit};
use crate::verify::runner::results::Tally;
use crate::verify::runner::steps::Step;

const BUN_REPORT: &str = "bun.xml";
/// More names than this could pass the system's limit on a command's length.
const MAX_CHOSEN: usize = 500;

pub fn kind_of(text: &str) -> RunnerKind {
    let Some(command) = SimpleCommand::parse(text) else { return RunnerKind::Unknown };
    let runs = |names| command.find(names).is_some();
    if runs(&["jest"]) || command.find_subcommand("react-scripts", "test").is_some() {
        RunnerKind::Jest
    } else if runs(&["vitest"]) {
        RunnerKind::Vitest
    } else if runs(&["mocha", "_mocha"]) {
        RunnerKind::Mocha
    } else if runs(&["ava"]) {
        RunnerKind::Ava
    } else if runs(&["node", "tsx"]) && command.has("--test") {
        RunnerKind::NodeTest
    } else if command.find_subcommand("bun", "test").is_some() {
        RunnerKind::BunTest
    } else {
        RunnerKind::Unknown
    }
}

/// The runner's name in `preload.cjs`, for those that are packages.
fn package_name(kind: RunnerKind) -> Option<&'static str> {
    match kind {
        RunnerKind::Jest => Some("jest"),
        RunnerKind::Vitest => Some("vitest"),
        RunnerKind::Mocha => Some("mocha"),
        RunnerKind::Ava => Some("ava"),
        _ => None,
    }
}

pub fn is_installed_as_package(kind: RunnerKind) -> bool {
    package_name(kind).is_some_and(|name| which::which(name).is_err())
}

/// Whether it runs a script in each package of a workspace, and replays no cached output as turbo and nx do.
fn visits_workspaces(text: &str) -> bool {
    SimpleCommand::parse(text).is_some_and(|command| {
        ["npm", "pnpm", "yarn"].contains(&command.program(command.start()))
            && ["-r", "--recursive", "--filter", "-ws", "--workspaces", "workspaces"]
                .iter()
                .any(|word| command.has(word))
    })
}

/// A step as it must be for `preload.cjs` to reach its runner and for that to end, if it is not so already.
pub fn adapted(step: &Step) -> Option<String> {
    let kind = kind_of(&step.text);
    let watches_itself = matches!(kind, RunnerKind::NodeTest | RunnerKind::BunTest);
    let words = step.text.split(' ').filter(|word| !(watches_itself && *word == "--watch"));
    let keeps_options = kind == RunnerKind::Unknown || step.text.contains("$NODE_OPTIONS");
    let with_ours = |word: &str| match word.strip_prefix("NODE_OPTIONS=") {
        Some(value) if !keeps_options => format!("NODE_OPTIONS=\"$NODE_OPTIONS \"{value}"),
        _ => word.to_owned(),
    };
    Some(words.map(with_ours).collect::<Vec<_>>().join(" ")).filter(|text| *text != step.text)
}

/// The runners that a command comes to.
pub struct Node {
    /// One for each step that starts a runner.
    kinds: Vec<RunnerKind>,
    visits_workspaces: bool,
    /// Whether a step chooses its reporter, which cannot be joined by another from outside.
    has_own_reporter: bool,
    /// What must stand before arguments for them to reach `bun test`. `None` if they cannot.
    way_to_bun: Option<&'static str>,
}

impl Node {
    pub fn new(steps: &[Step]) -> Self {
        let leaves: Vec<&str> = steps.iter().flat_map(Step::leaves).map(|leaf| leaf.text.as_str()).collect();
        let kinds: Vec<_> =
            leaves.iter().map(|text| kind_of(text)).filter(|kind| *kind != RunnerKind::Unknown).collect();
        let is_bun = |step: &Step| kind_of(&step.text) == RunnerKind::BunTest && !step.text.contains("--reporter");
        let way_to_bun = match steps.last() {
            Some(last) if is_bun(last) => Some(""),
            Some(last) if last.inner.last().is_some_and(is_bun) => {
                Some(if last.text.starts_with("npm") { " --" } else { "" })
            }
            _ => None,
        };
        Self {
            way_to_bun: way_to_bun.filter(|_| kinds.len() == 1),
            kinds,
            visits_workspaces: leaves.iter().any(|text| visits_workspaces(text)),
            has_own_reporter: leaves.iter().any(|text| text.contains("--test-reporter")),
        }
    }

    fn bun_script(step: &str, way: &str, only: Option<&[String]>) -> String {
        let files: BTreeSet<&str> =
            only.unwrap_or_default().iter().filter_map(|name| name.split(FILE_SEPARATOR).next()).collect();
        let files: String = files.iter().map(|file| format!(" {}", quote(&format!("./{file}")))).collect();
        format!("{step}{way} --reporter=junit --reporter-outfile=\"${SCRATCH_VARIABLE}/{BUN_REPORT}\"{files}")
    }
}

impl Runner for Node {
    fn kind(&self) -> RunnerKind {
        self.kinds.first().copied().unwrap_or(RunnerKind::Unknown)
    }

    fn script(&self, step: &str, scratch: &Path, only: Option<&[String]>) -> Result<Option<String>> {
        if only.is_some_and(|names| names.len() > MAX_CHOSEN || self.kinds.len() != 1 || self.visits_workspaces) {
            return Ok(None);
        }
        if let Some(way) = self.way_to_bun {
            return Ok(Some(Self::bun_script(step, way, only)));
        }
        let mut packages: Vec<&str> = self.kinds.iter().copied().filter_map(package_name).collect();
        if self.visits_workspaces {
            packages.extend(["jest", "vitest", "mocha"]);
        }
        let reports_node_test = self.kinds.contains(&RunnerKind::NodeTest) && !self.has_own_reporter;
        if packages.is_empty() && !reports_node_test {
            return Ok(only.is_none().then(|| step.to_owned()));
        }

        fs::write(scratch.join("request.json"), json!({"runners": packages, "only": only}).to_string())?;
        fs::write(scratch.join("preload.cjs"), include_str!("preload.cjs"))?;
        fs::write(scratch.join("mocha-reporter.cjs"), include_str!("mocha-reporter.cjs"))?;
        fs::write(scratch.join("node-reporter.cjs"), include_str!("node-reporter.cjs"))?;
        let mut options = format!(r#"--require \"${SCRATCH_VARIABLE}/preload.cjs\""#);
        if reports_node_test {
            options += " --test-reporter=spec --test-reporter-destination=stdout";
            options += &format!(r#" --test-reporter=\"${SCRATCH_VARIABLE}/node-reporter.cjs\""#);
            options += " --test-reporter-destination=stdout";
        }
        Ok(Some(format!("export NODE_OPTIONS=\"${{NODE_OPTIONS:+$NODE_OPTIONS }}{options}\"\n{step}")))
    }

    fn read(&self, run: &FinishedRun) -> Tally {
        if self.way_to_bun.is_some() {
            let mut tally = Tally::default();
            let xml = fs::read_to_string(run.scratch.join(BUN_REPORT)).unwrap_or_default();
            junit::read(&xml, &mut tally, |case| {
                let parts = ["file", "classname", "name"].into_iter().filter_map(|key| case.attribute(key));
                parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(FILE_SEPARATOR)
            });
            // A file that cannot be loaded is missing from the report.
            if run.output.contains("# Unhandled error") {
                tally.stop_early();
            }
            return tally;
        }
        if self.kinds == [RunnerKind::Ava] {
            return output::read_with(&[output::tap::read], run.output);
        }
        let mut tally = reports::read_all(run, self.kinds.len());
        // The first red package may end the visit.
        if self.visits_workspaces && !run.has_passed {
            tally.stop_early();
        }
        tally
    }
}
