//! JavaScript and TypeScript, statement by statement, under each runner.

use serde_json::json;

use super::*;
use crate::support::{needs, package};

const SHAPES: &str = r#"'use strict';
// Old words.
const limit = 10

function classify(n) {
  if (n < 0) return 'below';
  else if (n === 12) n += 0;
  else if (n === 13) return 'thirteen';
  switch (n) {
    case 12:
      Math.abs(n);
      return 'dozen';
    default:
      Math.sign(n);
      return 'other';
  }
}

const unused = (n) => n + 14;

class Box {
  size = 15;
}

module.exports = { classify, limit, unused, Box, isStrict: (function () { return !this; })() };
"#;

const CASES: [Case<'static>; 11] = [
    ("shapes.js", "Old words.", "New words.", NO_CODE),
    ("shapes.js", "limit = 10", "limit = 20", EXECUTED),
    ("shapes.js", "'below'", "'under'", NOT_EXECUTED),
    ("shapes.js", "n += 0", "n -= 0", EXECUTED),
    ("shapes.js", "n === 13", "13 === n", NOT_EXECUTED),
    ("shapes.js", "      Math.abs(n);\n", "", EXECUTED),
    ("shapes.js", "      Math.sign(n);\n", "", NOT_EXECUTED),
    ("shapes.js", "n + 14", "n + 24", NOT_EXECUTED),
    ("shapes.js", "size = 15", "size = 25", NOT_EXECUTED),
    ("script.js", "'old'", "'new'", NOT_LOADED),
    ("test/shapes.test.js", "'wrong'", "'not right'", NOT_EXECUTED),
];

/// A project that has the runners installed, and whose `npm test` is `script`.
fn project(script: &str, files: &[(&str, &str)]) -> Option<Repo> {
    let runners = package("node-runners")?;
    let manifest = json!({"name": "shapes", "scripts": {"test": script}}).to_string();
    let repo = Repo::new(&[files, &[("package.json", &manifest), (".gitignore", "node_modules\ndist\n")]].concat());
    // Above the fork as well as the repository, so that it need not be copied.
    std::os::unix::fs::symlink(runners.join("node_modules"), repo.outside("node_modules")).unwrap();
    Some(repo)
}

fn traces_under(script: &str, preamble: &str) {
    needs!("node", "npm");
    let test = format!(
        "{preamble}\nconst shapes = require('../shapes');\n\nit('classifies', (t) => {{\n  \
        if (shapes.classify(12) !== 'dozen' || !shapes.isStrict) throw new Error('wrong');\n  \
        if (typeof t === 'function' && !t.skip) t();\n  else if (t && t.pass) t.pass();\n}});\n"
    );
    let files = [("shapes.js", SHAPES), ("script.js", "console.log('old');\n"), ("test/shapes.test.js", &test)];
    if let Some(repo) = project(script, &files) {
        check(&repo, &[], &CASES);
    }
}

#[test]
fn under_jest_with_fs_mocked_and_a_coverage_threshold() {
    traces_under(r#"jest --coverage --coverageThreshold '{"global": {"statements": 30}}'"#, "jest.mock('fs');");
}

#[test]
fn under_mocha() {
    traces_under("mocha", "");
}

#[test]
fn under_ava() {
    traces_under("ava", "const it = require('ava');");
}

#[test]
fn under_the_runner_of_node() {
    traces_under("node --test", "const { it } = require('node:test');");
}

#[test]
fn under_bun() {
    needs!("bun");
    traces_under("bun test", "const { it } = require('bun:test');");
}

const TYPED: &str = "export interface Size { width: number }\n\n\
    export function area(size: Size): number {\n  return size.width * 2;\n}\n\n\
    export const half = <T>(n: number, _: T): number => n / 3;\n";

#[test]
fn typescript_under_vitest() {
    needs!("node", "npm");
    let test = "import { expect, it } from 'vitest';\nimport { area } from './area';\n\n\
        it('doubles', () => expect(area({ width: 1 })).toBe(2));\n";
    let Some(repo) = project("vitest run", &[("area.ts", TYPED), ("area.test.ts", test)]) else { return };
    let cases = [
        ("area.ts", "{ width: number }", "{ readonly width: number }", LOADED),
        ("area.ts", "size.width * 2", "2 * size.width", EXECUTED),
        ("area.ts", "n / 3", "n / 2", NOT_EXECUTED),
    ];
    check(&repo, &[], &cases);
}

#[test]
fn an_else_that_is_removed_is_executed_if_its_branch_is() {
    needs!("node");
    let source = "exports.sign = (n) => {\n  if (n < 0) {\n    return -1;\n  } else {\n    return 1;\n  }\n};\n";
    let (old, new) = ("} else {\n    return 1;\n  }\n", "} \n    return 1;\n  \n");
    for (argument, expected) in [(5, EXECUTED), (-5, NOT_EXECUTED)] {
        let repo = Repo::new(&[("a.js", source), ("check.js", &format!("require('./a').sign({argument});\n"))]);
        check(&repo, &["--test", "node check.js"], &[("a.js", old, new, expected)]);
    }
}

#[test]
fn a_type_check_does_not_vouch_for_tests_of_a_stale_build() {
    needs!("node", "npm");
    let files = [
        ("src/area.ts", TYPED),
        ("tsconfig.json", r#"{"compilerOptions": {"outDir": "dist", "strict": true, "types": [], "lib": ["es5"]}}"#),
        ("check.js", "require('assert').equal(require('./dist/area').area({ width: 1 }), 2);\n"),
    ];
    for (script, expected) in [("tsc --noEmit && node check.js", NOT_LOADED), ("tsc && node check.js", EXECUTED)] {
        let Some(repo) = project(script, &files) else { return };
        repo.write("dist/area.js", "exports.area = (size) => size.width * 2;\n");
        check(&repo, &[], &[("src/area.ts", "size.width * 2", "2 * size.width", expected)]);
    }
}
