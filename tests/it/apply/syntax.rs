//! Tier 2.

use std::path::Path;

use serde_json::json;

use super::*;
use crate::support::{is_there, needs, with};

/// Each case is a name, a content with an `@`, and code for that place that parses and that does not.
#[track_caller]
fn tells_apart(repo: Repo, cases: &[(&str, &str, &str, &str)]) {
    let mut findings = Vec::new();
    for (name, content, sound, broken) in cases {
        for (dir, new) in [("sound", sound), ("broken", broken)] {
            repo.write(format!("{dir}/{name}"), content.replace('@', "77"));
            findings.push(swap(&format!("{dir}/{name}"), "77", new));
        }
    }
    let repo = repo.started_with(&[]);
    let ran = repo.apply(list(&findings), &["--no-test"]).exits(1);
    for (name, ..) in cases {
        let (sound, broken) = (entry(&ran, "file", &format!("sound/{name}")), format!("broken/{name}"));
        assert!(sound["status"] == OK && sound["tier_reached"] == 2, "{sound:#}");
        check(&entry(&ran, "file", &broken), "SYNTAX_FAIL", &broken);
    }
    assert_eq!(repo.git(&["status", "--porcelain", "--ignored"]), "");
}

#[test]
fn in_process_and_shell() {
    needs!("bash");
    let cases = [
        ("a.json", "{\"a\": @}\n", "1", "1,"),
        ("tsconfig.json", "// comment\n{\"a\": @}\n", "1,", "1 2"),
        ("a.yaml", "a: !tag 1\n---\nb: @\n", "[1]", "[1"),
        ("a.toml", "a = @\n", "1", "1\na = 2"),
        ("a.rs", "fn f() -> u8 { @ }\n", "absent()", "1 +"),
        ("a.sh", "echo @\n", "!(a|b)", "'a"),
        ("script", "#!/bin/sh\necho @\n", "1", "1; fi"),
    ];
    tells_apart(Repo::unborn(&[]), &cases);
}

#[test]
fn python() {
    needs!("python3");
    let repo = Repo::unborn(&[]);
    for module in ["py_compile.py", "ast.py", "json.py", "sitecustomize.py"] {
        repo.write(module, "open('ran', 'w')\n");
    }
    let cases = [
        ("a.py", "x = @\n", "open('ran', 'w')", "1\nreturn"),
        ("b.py", "if x:\n    y = @\n", "1\n    z = 2", "1\n  z = 2"),
        ("tool", "#!/usr/bin/env python3\nx = @\n", "1", "("),
    ];
    tells_apart(repo, &cases);
}

#[test]
fn javascript() {
    needs!("node");
    let cases = [
        ("module.js", "import a from 'a';\nexport const x = @;\n", "await a", "("),
        ("script.js", "module.exports = @;\n", "1; return", "{"),
        ("a.mjs", "const x = @;\n", "import.meta", "1; return"),
        ("a.cjs", "const x = @;\n", "require('absent')", "1; export {x}"),
    ];
    tells_apart(Repo::unborn(&[]), &cases);
}

#[test]
fn typescript_counts_only_syntax_errors() {
    let compilers = std::env::var_os("GIT_FIX_TEST_TSC").unwrap_or_default();
    for tsc in std::env::split_paths(&compilers).filter(|tsc| is_there("tsc", tsc.is_file())) {
        let dirs = tsc.parent().map(Path::to_owned).into_iter().chain(std::env::split_paths(&*crate::support::PATH));
        let repo = Repo::unborn(&[]).with_env("PATH", std::env::join_paths(dirs).unwrap());
        let typed = ("a.ts", "import a from 'absent';\nconst x: number = @;\n", "'text'", "(");
        tells_apart(repo, &[typed, ("a.jsx", "const x = <a>{@}</a>;\n", "<b />", "<b>")]);
    }
}

#[test]
fn installed_checkers() {
    let cases = [
        ("gofmt", ("a.go", "package a\n\nvar x = @\n", "absent( )", "(")),
        ("ruby", ("a.rb", "x = @\n", "1", "1 end")),
        ("php", ("a.php", "<?php\n$x = @;\n", "1", "(")),
        ("zsh", ("a.sh", "#!/bin/zsh\necho @\n", "*(.)", "1; fi")),
    ];
    for (_, case) in cases.iter().filter(|(tool, _)| is_there(tool, which::which(tool).is_ok())) {
        tells_apart(Repo::unborn(&[]), &[*case]);
    }
}

#[test]
fn a_configured_checker_adds_or_replaces() {
    let repo = Repo::unborn(&[]);
    repo.write(".gitfix", "[fix \"checker.ini\"]\ncommand = ! grep -Hn broken\n");
    repo.git(&["config", "fix.checker.json.command", "! grep -Hn broken {file}"]);
    tells_apart(repo, &[("a.ini", "@\n", "x", "broken"), ("a.json", "@\n", "{", "\"broken\"")]);
}

#[test]
fn the_projects_own_python_is_preferred() {
    needs!("python3");
    let repo = Repo::new(&[("a.py", "x = 1\n"), (".gitignore", ".venv\n")]);
    repo.script(".venv/bin/python", "touch \"$HOME/used\"; exec python3 \"$@\"");
    repo.apply(list(&[swap("a.py", "1", "(")]), &["--no-test"]).exits(1).gives(&["SYNTAX_FAIL"]);
    assert!(repo.has("../home/used"));
}

#[test]
fn the_file_is_checked_with_the_fixes_before_it() {
    needs!("python3");
    let repo = Repo::new(&[("a.py", "if x:\n    import os\n    import re\n")]);
    let delete =
        |line: usize, name: &str| with(swap("a.py", &format!("    import {name}\n"), ""), json!({"line": line}));
    repo.apply(list(&[delete(2, "os"), delete(3, "re")]), &[]).exits(1).gives(&[OK, "SYNTAX_FAIL"]);
    assert_eq!(repo.read("a.py"), "if x:\n    import re\n");
}

#[test]
fn what_cannot_be_checked_is_reported_and_not_passed() {
    let repo = Repo::new(&[("a.bats", "old\n"), ("b.json", "{ { old\n"), ("c.md", "old\n")]);
    let findings = saved(&repo, list(&["a.bats", "b.json", "c.md"].map(|name| swap(name, "old", "}("))));
    let ran = repo.fix(&["apply", &findings, "--format=json", "--dry-run"]).exits(0).gives(&[OK; 3]);
    assert_eq!(ran.column("tier_reached"), [1; 3]);
    let ran = repo.fix(&["apply", &findings]).exits(0).says("VERIFIED (re-read only)");
    ran.says("no checker for bats").says("b.json did not parse before").says("no checker for .md files");
}

#[test]
fn one_broken_state_among_many_is_found_wherever_it_is() {
    needs!("python3", "node");
    // States that share the pipe to the checker, and states that overflow it.
    for (name, padding) in [("a.py", 0), ("a.js", 0), ("a.py", 70_000), ("a.js", 70_000)] {
        let lines: String = (0..40).map(|n| format!("v{n} = 1\n")).collect();
        let repo = Repo::new(&[(name, &format!("{lines}w = '{}'\n", "w".repeat(padding)))]);
        for broken in [Some(0), Some(20), Some(39), None] {
            let new = |n| format!("v{n} = {}", if broken == Some(n) { "= 2" } else { "2" });
            let findings: Vec<_> =
                (0..40).map(|n| with(swap(name, &format!("v{n} = 1"), &new(n)), json!({"line": n + 1}))).collect();
            let report = repo.apply(list(&findings), &["--no-test", "--dry-run"]).json();
            let failed = report["findings"].as_array().unwrap().iter().filter(|found| found["tier_reached"] != 2);
            let failed: Vec<_> = failed.map(|found| json!([found["line"], found["status"]])).collect();
            assert_eq!(failed, Vec::from_iter(broken.map(|n| json!([n + 1, "SYNTAX_FAIL"]))), "{name} {padding}");
        }
    }
}

#[test]
fn fixes_that_parse_only_together_share_a_commit() {
    let source = "fn a()\n{\n    let x = (\n        1 +  2\n    );\n}\nconst B: u8 = 1;\n";
    let edits =
        [(1, "fn a()", "fn a() {"), (2, "{\n", ""), (3, "(", ""), (4, "+  2", "+ 2"), (5, ")", ""), (7, "1", "= 2")];
    let findings = list(&edits.map(|(line, old, new)| with(swap("a.rs", old, new), json!({"line": line}))));
    for (group, commits) in [("finding", 3), ("all", 1)] {
        let repo = Repo::new(&[("a.rs", source)]);
        repo.apply(&findings, &["--no-test", "--group", group]).exits(1).gives(&[OK, OK, OK, OK, OK, "SYNTAX_FAIL"]);
        assert_eq!(repo.read("a.rs"), "fn a() {\n    let x = \n        1 + 2\n    ;\n}\nconst B: u8 = 1;\n");
        assert_eq!(repo.subjects().len(), commits);
        repo.fix(&["verify", "--each", "--no-test"]).exits(0);
    }
}

#[test]
fn many_fixes_in_one_file_cost_few_checks_and_the_bad_ones_are_still_found() {
    let lines: String = (0..200).map(|n| format!("v{n} = old{}\n", " ".repeat(200))).collect();
    let repo = Repo::new(&[("a.conf", &lines)]);
    repo.git(&["config", "fix.checker.conf.command", "echo >>~/checks; ! grep bad {file}"]);
    let checks = |bad: &[usize], group: &str| {
        let fix = |n: usize| {
            with(swap("a.conf", "old", if bad.contains(&n) { "bad" } else { "new" }), json!({"line": n + 1}))
        };
        repo.write("../home/checks", "");
        let ran = repo.apply(list(&(0..200).map(fix).collect::<Vec<_>>()), &["--no-test", "-n", "--group", group]);
        let tiers = ran.column("tier_reached");
        assert_eq!((0..200).filter(|&n| tiers[n] != 2).collect::<Vec<_>>(), bad);
        assert_eq!(ran.json()["notes"].to_string().contains("not in each commit"), group == "finding");
        repo.read("../home/checks").len()
    };
    for group in ["finding", "all"] {
        assert_eq!(checks(&[], group), 1);
        assert!(checks(&[17, 150], group) < 50);
    }
}

#[test]
fn the_search_does_not_part_fixes_that_parse_only_together() {
    let source = "a = [\n1\n]\nb = [\n1\n]\nc = [\n1\n]\nd = [\n1\n]\ne = 'old'\n";
    let unwrap = |first: usize| [(first, "[\n", ""), (first + 2, "]", "")];
    let edits = [1, 4, 7, 10].into_iter().flat_map(unwrap).chain([(13, "old", "bad")]);
    let findings: Vec<_> =
        edits.map(|(line, old, new)| with(swap("a.toml", old, new), json!({"line": line}))).collect();
    let suite = "! grep bad a.toml && [ $(grep -c '[[]' a.toml) = $(grep -c ']' a.toml) ]";
    for flags in [&[][..], &["--test-each"]] {
        let repo = Repo::new(&[("a.toml", source)]);
        repo.apply(list(&findings), &[&["--group", "all", "--test", suite], flags].concat()).exits(1);
        assert_eq!(repo.read("a.toml"), "a = 1\n\nb = 1\n\nc = 1\n\nd = 1\n\ne = 'old'\n");
    }
}

#[test]
fn a_fix_that_parses_only_after_a_later_one_lands_after_it() {
    let repo = Repo::new(&[("a.toml", "a = 1\nb = 2\n")]);
    let renames = [swap("a.toml", "a =", "b ="), swap("a.toml", "b =", "c =")];
    repo.apply(list(&renames), &["--no-test"]).exits(0).gives(&[OK, OK]);
    assert_eq!(repo.read("a.toml"), "b = 1\nc = 2\n");
    repo.fix(&["verify", "--each", "--no-test"]).exits(0);
}
