//! The JSON files that a run leaves in the scratch directory, one for each process that ran tests.

use std::fs;
use std::path::Path;

use serde::Deserialize;

use crate::verify::runner::interface::FinishedRun;
use crate::verify::runner::results::{Status, Tally};

/// What stands between a test's file and its title.
pub const FILE_SEPARATOR: &str = " > ";

#[derive(Deserialize)]
#[serde(untagged)]
enum Report {
    /// From the reporters that are written to the scratch directory.
    Own {
        tests: Vec<OwnTest>,
        finished: bool,
    },
    /// From jest and vitest.
    #[serde(rename_all = "camelCase")]
    Jest {
        test_results: Vec<JestFile>,
        num_total_tests: usize,
    },
    Rspec {
        examples: Vec<RspecExample>,
        summary: RspecSummary,
    },
}

#[derive(Deserialize)]
struct OwnTest {
    file: Option<String>,
    name: String,
    status: Status,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JestFile {
    name: String,
    status: Status,
    assertion_results: Vec<JestTest>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JestTest {
    full_name: String,
    status: Status,
}

#[derive(Deserialize)]
struct RspecExample {
    file_path: String,
    full_description: String,
    status: Status,
}

#[derive(Deserialize)]
struct RspecSummary {
    #[serde(default)]
    errors_outside_of_examples_count: usize,
}

/// Reads every `report-*.json`. Fewer than `expected` of them mean that a runner was never started.
pub fn read_all(run: &FinishedRun, expected: usize) -> Tally {
    let mut tally = Tally::default();
    // Runners give real paths, and a fork's directory may be behind a link.
    let dir = run.dir.canonicalize().unwrap_or_else(|_| run.dir.to_owned());
    let mut found = 0;
    for file in fs::read_dir(run.scratch).into_iter().flatten().flatten() {
        if file.file_name().to_string_lossy().starts_with("report-") {
            read(&fs::read(file.path()).unwrap_or_default(), &dir, &mut tally);
            found += 1;
        }
    }
    if found < expected {
        tally.stop_early();
    }
    tally
}

pub fn read(json: &[u8], dir: &Path, tally: &mut Tally) {
    let relative = |file: &str| Path::new(file).strip_prefix(dir).unwrap_or(Path::new(file)).display().to_string();
    let in_file = |file: &str, title: &str| format!("{}{FILE_SEPARATOR}{}", relative(file), title.trim());
    match serde_json::from_slice(json) {
        Ok(Report::Own { tests, finished }) => {
            for OwnTest { file, name, status } in tests {
                match file {
                    Some(file) if name.is_empty() => tally.add(&relative(&file), status),
                    Some(file) => tally.add(&in_file(&file, &name), status),
                    None => tally.add(&name, status),
                }
            }
            if !finished {
                tally.stop_early();
            }
        }
        Ok(Report::Jest { test_results, num_total_tests }) => {
            let mut seen = 0;
            for JestFile { name: file, status, assertion_results: tests } in test_results {
                // A file that cannot be loaded fails with no test to its name.
                if status == Status::Failed && tests.iter().all(|test| test.status != Status::Failed) {
                    tally.add(&relative(&file), Status::Failed);
                }
                seen += tests.len();
                for test in tests {
                    tally.add(&in_file(&file, &test.full_name), test.status);
                }
            }
            if seen < num_total_tests {
                tally.stop_early();
            }
        }
        Ok(Report::Rspec { examples, summary }) => {
            for RspecExample { file_path, full_description, status } in examples {
                tally.add(&in_file(file_path.trim_start_matches("./"), &full_description), status);
            }
            if summary.errors_outside_of_examples_count > 0 {
                tally.stop_early();
            }
        }
        // The file is made when the runner starts, and filled when it ends.
        Err(_) => tally.stop_early(),
    }
}
