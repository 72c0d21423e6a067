//! Which suites a project's files and settings call for.

use super::project::{Project, write};
use crate::config::{Settings, SuiteSetting};
use crate::model::RepoPath;
use crate::verify::runner::Suite;
use crate::verify::runner::interface::RunnerKind;
use crate::verify::syntax::testing::has;

const SCRIPT: &str = r#"{"scripts": {"test": "node --test"}}"#;
const UNITTEST: &str = "import unittest\nclass Case(unittest.TestCase): pass\n";

fn suites(files: &[(&str, &str)], settings: &Settings) -> Vec<Suite> {
    Project::new(files.iter().copied()).checks(settings, None).suites
}

#[track_caller]
fn assert_found(files: &[(&str, &str)], names: &[&str]) {
    assert_eq!(suites(files, &Settings::default()).iter().map(|suite| &suite.name).collect::<Vec<_>>(), names);
}

#[test]
fn finds_each_project_once() {
    if !["npm", "python3", "go", "make"].into_iter().all(has) {
        return;
    }
    assert_found(&[("package.json", SCRIPT), ("tests/tests.py", UNITTEST)], &["javascript", "python"]);
    assert_found(
        &[("web/package.json", SCRIPT), ("api/pyproject.toml", ""), ("api/tests.py", UNITTEST)],
        &["web/javascript", "api/python"],
    );
    assert_found(&[("go.mod", ""), ("cli/go.mod", ""), ("cli/a_test.go", ""), ("tools/go.mod", "")], &["go", "cli/go"]);
    assert_found(&[("Cargo.toml", "[workspace]"), ("a/Cargo.toml", "")], &["cargo"]);
    assert_found(&[("a/Cargo.toml", ""), ("b/Cargo.toml", "")], &["a/cargo", "b/cargo"]);
    let workspace = r#"{"workspaces": ["a"], "scripts": {"test": "npm test --workspaces"}}"#;
    assert_found(&[("package.json", workspace), ("a/package.json", SCRIPT)], &["javascript"]);
    assert_found(&[("package.json", r#"{"workspaces": ["a"]}"#), ("a/package.json", SCRIPT)], &["a/javascript"]);
    assert_found(&[("Makefile", "test:\n\tcd web && npm test\n"), ("web/package.json", SCRIPT)], &["make"]);
    let both = [("package.json", workspace), ("a/package.json", SCRIPT), ("site/package.json", SCRIPT)];
    assert_found(&both, &["javascript", "site/javascript"]);
    let pnpm = ("pnpm-workspace.yaml", "packages:\n  - '*'\n  - '!site'\n");
    assert_found(&[&both[..], &[pnpm, ("package-lock.json", "")]].concat(), &["javascript", "site/javascript"]);
    let makefile = ("Makefile", "test:\n\tcd api && go test\n");
    let api = [("package.json", SCRIPT), makefile, ("api/go.mod", ""), ("api/a_test.go", "")];
    assert_found(&api, &["javascript", "api/go"]);
    assert_found(&[("examples/a/package.json", SCRIPT), ("tests/fixtures/package.json", SCRIPT)], &[]);
}

#[test]
fn a_suite_is_spared_only_the_other_languages_of_a_project_beside_it() {
    if !has("npm") || !has("python3") {
        return;
    }
    let files = [("web/package.json", SCRIPT), ("api/pyproject.toml", ""), ("api/tests.py", UNITTEST)];
    let suites = suites(&files, &Settings::default());
    for (file, expected) in [
        ("api/a.py", [false, true]),
        ("web/a.ts", [true, false]),
        ("api/schema.json", [true, true]),
        ("shared/a.py", [true, true]),
        ("web/build.py", [true, true]),
    ] {
        assert_eq!([0, 1].map(|index| suites[index].may_depend_on(&RepoPath::new(file).unwrap())), expected, "{file}");
    }
}

#[test]
fn settings_add_replace_and_turn_off_suites() {
    if !has("npm") {
        return;
    }
    let files = [("a/package.json", SCRIPT), ("b/package.json", SCRIPT), ("c/package.json", SCRIPT)];
    let setting =
        |command: Option<&str>, dir: &str| SuiteSetting { command: command.map(Into::into), dir: RepoPath::new(dir) };
    let named = [
        ("first", setting(Some("./check"), "a")),
        ("second", setting(None, "b")),
        ("c/javascript", setting(Some(""), "")),
    ];
    let settings = Settings {
        suites: named.map(|(name, setting)| (name.to_owned(), setting)).into(),
        lint_check: Some("./lint".to_owned()),
        ..Settings::default()
    };
    assert_eq!(format!("{:?}", suites(&files, &settings)), "[first (./check), second (npm test), lint (./lint)]");
    let for_one_run = Project::new(files).checks(&settings, Some("true")).suites;
    assert_eq!(format!("{for_one_run:?}"), "[test (true), lint (./lint)]");
}

#[test]
fn takes_a_test_script_apart() {
    if !has("npm") {
        return;
    }
    let commands = |scripts: &str| {
        let found = suites(&[("package.json", &format!(r#"{{"scripts": {{{scripts}}}}}"#))], &Settings::default());
        let command = |suite: Option<Suite>| suite.map(|suite| suite.command).unwrap_or_default();
        [command(found[0].without_linters()), command(found[0].tests_alone()), command(found.get(1).cloned())]
    };
    assert_eq!(commands(r#""test": "node --test""#), ["", "", ""]);
    assert_eq!(commands(r#""test": "xo && node t.js && tsd""#), ["node t.js", "node t.js", "tsd"]);
    assert_eq!(
        commands(r#""pretest": "npm run lint", "lint": "./style.sh", "test": "tsc && node t.js""#),
        ["tsc && node t.js", "node t.js", ""]
    );
    assert_eq!(
        commands(
            r#""test": "run-s typecheck test:*", "typecheck": "tsc --noEmit", "test:lint": "eslint .", "test:unit": "node t.js""#
        ),
        ["npm run test:unit", "npm run test:unit", "npm run typecheck"]
    );
    assert_eq!(commands(r#""test": "node t.js", "types": "tsc --noEmit""#), ["", "", "npm run types"]);
    assert_eq!(commands(r#""test": "node t.js", "types": "tsc --declaration""#), ["", "", ""]);
    assert_eq!(commands(r#""test": "npm test""#), ["", "", ""]);
}

#[test]
fn tsc_checks_a_package_that_has_no_script_for_it() {
    if !has("npm") {
        return;
    }
    for (config, command) in [("{}", "tsc --noEmit"), (r#"{"files": [], "references": []}"#, "tsc --build --force")] {
        let project = Project::new([("package.json", "{}"), ("tsconfig.json", config)]);
        assert_eq!(project.checks(&Settings::default(), None).suites, []);
        write(&project.root, "node_modules/.bin/tsc", "");
        assert_eq!(project.checks(&Settings::default(), None).suites[0].command, command);
    }
}

#[test]
fn says_which_tests_cannot_run() {
    if !has("npm") {
        return;
    }
    let manifest = r#"{"scripts": {"test": "jest"}, "devDependencies": {"jest": "1"}}"#;
    let project = Project::new([("web/package.json", manifest)]);
    let checks = project.checks(&Settings::default(), None);
    assert_eq!(checks.why_none(), "in web/: found `npm test`, but its packages are missing; run `npm install`");
    write(&project.root, "web/node_modules/.bin/jest", "");
    assert_eq!(project.checks(&Settings::default(), None).suites[0].runner(), RunnerKind::Jest);
}

#[test]
fn a_command_that_is_not_understood_runs_as_it_is() {
    let project = Project::new([]);
    for command in ["pytest | tee log", "./test.sh", "pytest a || pytest b", "PYTHONPATH=lib pytest", "tox -e 'a b'"] {
        let suite = project.checks(&Settings::default(), Some(command)).suites.remove(0);
        assert_eq!(suite.invocation(project.outside.path(), None).unwrap().unwrap().script, command);
        assert!(suite.invocation(project.outside.path(), Some(&["a".to_owned()])).unwrap().is_none());
    }
}
