use serde_json::{Value, json};

use super::with_only;
use crate::support::{Repo, list, swap};

fn doctor(repo: &Repo, code: i32) -> Value {
    repo.fix(&["doctor", "--format", "json"]).exits(code).json()
}

/// `fields` of each row whose `key` is `name`.
fn rows(list: &Value, key: &str, name: &str, fields: [&str; 2]) -> Value {
    let named = list.as_array().unwrap().iter().filter(|row| row[key] == name);
    named.map(|row| json!(fields.map(|field| &row[field]))).collect()
}

#[test]
fn shows_each_setting_and_its_origin() {
    let repo = Repo::new(&[(".gitfix", "[fix]\ntest = true\ncanary = no\ncopy = a\nfixer = claude\n")]);
    repo.git(&["config", "--global", "fix.canary", "yes"]);
    repo.git(&["config", "--global", "fix.copy", "b"]);
    repo.git(&["config", "--global", "alias.fix", "commit --amend"]);
    let found = doctor(&repo, 0);
    let global = repo.home().join(".gitconfig");
    for (key, expected) in [
        ("fix.test", json!([["true", ".gitfix"]])),
        ("fix.canary", json!([["yes", global]])),
        ("fix.copy", json!([["a", ".gitfix"], ["b", global]])),
        ("fix.fixer", json!([[null, "default"]])),
    ] {
        assert_eq!(rows(&found["settings"], "key", key, ["value", "origin"]), expected);
    }
    assert_eq!(found["shadowed_alias"]["value"], "commit --amend");
    repo.fix(&["doctor"]).exits(0).says("true  (.gitfix)").says(".gitfix cannot set fix.fixer").says("alias.fix");

    let outside = doctor(&repo.at("../home"), 0);
    assert_eq!(rows(&outside["settings"], "key", "fix.copy", ["value", "origin"]), json!([["b", global]]));
    assert_eq!((&outside["repository"], &outside["shadowed_alias"]), (&Value::Null, &found["shadowed_alias"]));
}

#[test]
fn shows_what_is_detected() {
    crate::support::needs!("make");
    let repo = Repo::new(&[("Makefile", "test:\n\t@grep -q word a.txt\n"), ("a.txt", "one word\n")]);
    repo.fix(&["hooks", "install"]).exits(0);
    let found = doctor(&repo, 0);
    assert_eq!((&found["base"], &found["test"]["command"]), (&json!("main"), &json!("make test")));
    assert_eq!((&found["hooks"][0]["state"], &found["forks"]["bytes"]), (&json!("installed"), &json!(0)));
    repo.apply(list(&[swap("a.txt", "one", "a")]), &[]).exits(0);
    assert!(doctor(&repo, 0)["forks"]["bytes"].as_u64().unwrap() > 0);
}

#[test]
fn lists_each_suite_and_those_that_cannot_run() {
    crate::support::needs!("npm");
    let repo = Repo::new(&[
        (".gitfix", "[fix]\ntypeCheck = ./types\n[fix \"suite.api\"]\ndir = api/\ncommand = ./check\n"),
        ("lib/package.json", r#"{"scripts": {"test": "node --test"}}"#),
        ("web/package.json", r#"{"scripts": {"test": "jest"}, "devDependencies": {"jest": "1"}}"#),
    ]);
    let found = doctor(&repo, 0);
    let expected = json!([
        {"name": "api", "kind": "tests", "dir": "api", "command": "./check", "detected": false},
        {"name": "lib/javascript", "kind": "tests", "dir": "lib", "command": "npm test", "detected": true},
        {"name": "types", "kind": "type_check", "dir": ".", "command": "./types", "detected": false},
    ]);
    assert_eq!(found["suites"], expected);
    assert_eq!(found["test"]["command"], "(cd api && ./check) && (cd lib && npm test)");
    repo.fix(&["doctor"]).exits(0).says("npm test  (detected, in lib/)").says("some tests cannot run: in web/:");
    repo.git(&["config", "fix.suite.api.dir", "../elsewhere"]);
    repo.fix(&["doctor"]).exits(1).says("is not a directory inside the repository");
}

#[test]
fn names_missing_checkers_and_runs_none_of_the_projects() {
    let repo = Repo::new(&[(".gitfix", "[fix \"checker.c\"]\ncommand = \": >ran\"\n")]);
    let found = doctor(&with_only(&repo, &["git", "git-fix", "bash"]), 0);
    for (extension, expected) in
        [("sh", json!([true, null])), ("rb", json!([false, "ruby not found"])), ("c", json!([true, ": >ran"]))]
    {
        assert_eq!(rows(&found["checkers"], "extension", extension, ["available", "detail"])[0], expected);
    }
    assert!(!repo.has("ran"));
}

#[test]
fn a_bad_setting_does_not_hide_the_rest() {
    let repo = Repo::unborn(&[]);
    repo.fix(&["doctor"]).exits(0).says("no commit");
    repo.git(&["config", "fix.testTimeout", "soon"]);
    repo.fix(&["doctor"]).exits(1).says("bad fix.testTimeout").says("pre-push");
}
