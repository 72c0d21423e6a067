//! A runner that is run whole, and whose results are in JUnit XML if anywhere.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::verify::runner::interface::{FinishedRun, Runner, SCRATCH_VARIABLE};
use crate::verify::runner::output::junit;
use crate::verify::runner::results::Tally;

const REPORT: &str = "junit.xml";
/// How far below the suite's directory a module's reports are looked for.
const MAX_MODULE_DEPTH: usize = 4;

pub enum Reporting {
    /// The arguments that, with a path after them, make it write a report there.
    OnRequest(&'static str),
    /// The directory in which each module gets its reports unasked.
    InModules(&'static str),
}

impl Runner for Reporting {
    fn script(&self, step: &str, _: &Path, only: Option<&[String]>) -> Result<Option<String>> {
        Ok(match self {
            _ if only.is_some() => None,
            Self::OnRequest(arguments) => Some(format!("{step} {arguments} \"${SCRATCH_VARIABLE}/{REPORT}\"")),
            Self::InModules(_) => Some(step.to_owned()),
        })
    }

    fn read(&self, run: &FinishedRun) -> Tally {
        match self {
            Self::OnRequest(_) => junit::read_new([run.scratch.join(REPORT)], run.scratch),
            Self::InModules(place) => {
                let mut tally = junit::read_new(reports_under(run.dir, place, MAX_MODULE_DEPTH), run.scratch);
                // A red module keeps those that need it from running.
                if !run.has_passed && has_submodules(run.dir) {
                    tally.stop_early();
                }
                tally
            }
        }
    }
}

fn children(dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn has_submodules(dir: &Path) -> bool {
    let is_module =
        |dir: PathBuf| ["pom.xml", "build.gradle", "build.gradle.kts"].iter().any(|name| dir.join(name).exists());
    children(dir).any(is_module)
}

fn reports_under(dir: &Path, place: &str, depth: usize) -> Vec<PathBuf> {
    let is_report = |file: &PathBuf| file.extension().is_some_and(|extension| extension == "xml");
    let mut found: Vec<_> = children(&dir.join(place)).filter(is_report).collect();
    for child in children(dir).filter(|child| depth > 0 && child.is_dir() && !child.is_symlink()) {
        if !["src", "node_modules", ".git"].iter().any(|name| child.ends_with(name)) {
            found.extend(reports_under(&child, place, depth - 1));
        }
    }
    found
}
