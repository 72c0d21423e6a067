//! Projects of each shape, with no settings. `src/verify/runner/tests` has a sample for each runner.

mod environments;
mod projects;
mod scripts;

use crate::support::{Ran, Repo, list, swap};

const SOURCE: &str = "good = 1\nfatal = 1\n";
const UNITTEST: &str =
    "import unittest, a\nclass Case(unittest.TestCase):\n    def test_a(self): self.assertEqual(a.fatal, 1)\n";

fn project(files: &[(&str, &str)]) -> Repo {
    let ignored = [(".gitignore", ".venv\nnode_modules\n__pycache__\n")];
    Repo::new(&[&ignored, files].concat()).with_env("npm_config_update_notifier", "false")
}

/// Applies a good fix and a bad one to a file that holds [`SOURCE`], and checks that the tests tell them apart.
#[track_caller]
fn assert_sorts_out(repo: &Repo, file: &str) -> Ran {
    let fixes = list(&[swap(file, "good = 1", "good = 2"), swap(file, "fatal = 1", "fatal = 2")]);
    let ran = repo.apply(fixes, &[]).exits(1);
    assert_eq!(repo.read(file), "good = 2\nfatal = 1\n", "{}", ran.stdout);
    assert_eq!(ran.json()["tests_status"], "green", "{}", ran.stdout);
    ran
}

/// One field of every suite in the report.
fn of_suites(ran: &Ran, field: &str) -> Vec<String> {
    let report = ran.json();
    report["suites"].as_array().unwrap().iter().map(|suite| suite[field].as_str().unwrap().to_owned()).collect()
}
