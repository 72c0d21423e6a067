//! A package's scripts that check types or watch.

use std::os::unix::fs::symlink;

use super::{assert_sorts_out, project};
use crate::support::{list, needs, package, swap};

#[test]
fn a_fix_that_adds_a_type_error_fails() {
    needs!("npm");
    let Some(packages) = package("node-runners/node_modules") else { return };
    let repo = project(&[
        ("package.json", r#"{"scripts": {"typecheck": "tsc --noEmit", "test": "node a.js"}}"#),
        ("tsconfig.json", r#"{"files": ["a.js"], "compilerOptions": {"checkJs": true, "types": [], "lib": ["es5"]}}"#),
        ("a.js", "var count = 1;\ncount = 2;\n"),
    ]);
    std::fs::create_dir_all(repo.dir.join("node_modules/.bin")).unwrap();
    symlink(packages.join(".bin/tsc"), repo.dir.join("node_modules/.bin/tsc")).unwrap();
    let ran = repo.apply(list(&[swap("a.js", "count = 2", "count = 'two'")]), &[]);
    ran.exits(1).gives(&["FALLBACK_FAIL"]).says("TS2322");
}

#[test]
fn a_red_base_is_shown_with_the_build_that_its_tests_need() {
    needs!("npm", "ruff");
    let package = r#"{"scripts": {"pretest": "npm run build", "build": "touch built", "test": "sh check.sh"}}"#;
    let check = "if [ -e built ]; then echo the real failure; else echo not built; fi; exit 1\n";
    let repo = project(&[("package.json", package), ("check.sh", check), ("a.py", "import os\n")]);
    repo.fix(&["lint", "ruff"]).exits(3).says("the real failure");
}

#[test]
fn a_script_that_sets_nodes_options_and_watches_still_names_its_tests() {
    needs!("npm");
    let package = r#"{"scripts": {"test": "NODE_OPTIONS='--title=mine --no-warnings' node --test --watch"}}"#;
    let test = "require('./a.js');\nconst { equal } = require('assert');\n\
                require('node:test')('is one', () => { equal(fatal, 1); equal(process.title, 'mine'); });\n";
    let repo = project(&[("package.json", package), ("a.test.js", test), ("a.js", super::SOURCE)]);
    repo.git(&["config", "fix.testTimeout", "1m"]);
    let report = assert_sorts_out(&repo, "a.js").says("a.test.js > is one").json();
    assert_eq!(report["test_command"], "npm test");
}

#[test]
fn a_script_that_watches_outside_ci_runs_once() {
    needs!("npm");
    let script = "if (!process.env.CI) setInterval(() => {}, 1000);\n\
                  require('./a.js');\nprocess.exitCode = fatal - 1;\n";
    let package = r#"{"scripts": {"test": "node watch.js"}}"#;
    let repo = project(&[("package.json", package), ("watch.js", script), ("a.js", super::SOURCE)]);
    repo.git(&["config", "fix.testTimeout", "1m"]);
    assert_sorts_out(&repo, "a.js");
}
