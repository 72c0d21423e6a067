//! TypeScript and JSX, by the project's own compiler. Only syntax errors count.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use super::node;
use super::problem::{self, Problem};
use super::result::SyntaxResult;
use super::scratch::ScratchFile;
use super::timeout::TIMEOUT;
use super::worker::Worker;
use crate::model::RepoPath;
use crate::os::Cmd;

#[derive(Default)]
pub struct TypeScript {
    /// By the directory of the `typescript` package: a monorepo may hold several.
    workers: BTreeMap<PathBuf, Worker>,
}

impl TypeScript {
    pub fn check(&mut self, root: &Path, path: &RepoPath, content: &[u8]) -> SyntaxResult {
        let Some(tsc) = find_tsc(root, path) else {
            return SyntaxResult::Skipped("tsc not found".into());
        };
        if let Some(package) = package_of(&tsc) {
            let start = |package: &PathBuf| node::worker("tsc", root, include_str!("typescript.js"), Some(package));
            let worker = self.workers.entry(package).or_insert_with_key(start);
            if worker.is_available() {
                return worker.check(&path.extension(), path, content);
            }
        }
        run_tsc(&tsc, root, path, content).unwrap_or_else(|error| SyntaxResult::Skipped(error.to_string()))
    }
}

fn find_tsc(root: &Path, path: &RepoPath) -> Option<PathBuf> {
    let mut local = path.as_path().ancestors().skip(1).map(|dir| root.join(dir).join("node_modules/.bin/tsc"));
    local.find(|tsc| tsc.is_file()).or_else(|| which::which("tsc").ok())
}

/// npm links `tsc` into the package; pnpm writes a script in `.bin`, beside it.
fn package_of(tsc: &Path) -> Option<PathBuf> {
    let real = tsc.canonicalize().ok()?;
    let above = real.parent()?.parent()?;
    let is_compiler = |dir: &PathBuf| dir.join("package.json").is_file() && dir.join("lib/tsc.js").is_file();
    [above.to_owned(), above.join("typescript")].into_iter().find(is_compiler)?.canonicalize().ok()
}

/// Starts tsc for this one file, which is slow, where its API cannot be loaded.
/// `--listFilesOnly` stops it after parsing.
fn run_tsc(tsc: &Path, root: &Path, path: &RepoPath, content: &[u8]) -> Result<SyntaxResult> {
    let name = format!("state.{}", path.extension());
    let scratch = ScratchFile::new(&name, content)?;
    let options = json!({
        "allowJs": true, "experimentalDecorators": true, "jsx": "preserve", "target": "esnext",
        "noEmit": true, "noLib": true, "noResolve": true, "types": [],
    });
    let project = scratch.add("tsconfig.json", json!({"files": [name], "compilerOptions": options}).to_string())?;
    let command = Cmd::new(tsc).args(["--listFilesOnly", "--pretty", "false", "-p"]).arg(project);
    let run = scratch.run("tsc", command.envs(node::ENV).dir(root), TIMEOUT)?;
    let problems: Vec<Problem> = run.output.lines().filter_map(|line| read_problem(line, &name)).collect();
    Ok(if run.code != 0 && problems.is_empty() {
        run.skip_as_broken("tsc")
    } else {
        problem::to_result(path, &problems)
    })
}

/// Reads `<name>(<line>,<column>): <message>`.
fn read_problem(line: &str, name: &str) -> Option<Problem> {
    let (place, message) = line.split_once(&format!("{name}("))?.1.split_once("): ")?;
    let (line, column) = place.split_once(',')?;
    Some(Problem { line: line.parse().ok()?, column: column.parse().ok()?, message: message.into() })
}

#[cfg(test)]
mod tests {
    use super::super::testing::{Expect, Expect::*, Project, missing};
    use super::*;

    const CASES: &[(&str, &str, Expect)] = &[
        ("a.ts", "\u{feff}import { a } from 'missing';\nlet b: number = 'text';\n", Pass),
        ("d/a.ts", "let a = 1;\nlet b: = 2;\n", Fail("d/a.ts:2:8: error TS1110: Type expected.")),
        ("a.ts", "let a = <number>b; class C { m(@d e) {} }", Pass),
        ("a.d.ts", "export const a: number;\nexport function f(): void;\n", Pass),
        ("a.d.ts", "export const a: ;", Fail("a.d.ts:1:17:")),
        ("a.mts", "await import.meta.a;", Pass),
        ("a.cts", "import a = require('a');\nexport = a;\n", Pass),
        ("a.tsx", "const a = <b c={1 as number} />;", Pass),
        ("a.tsx", "const a = <b></c>;", Fail("a.tsx:1:")),
        ("a.jsx", "export const a = <b />;", Pass),
        ("a.jsx", "let a: number;", Fail("a.jsx:1:8: error TS8010")),
    ];

    /// The `tsc` programs listed in `GIT_FIX_TEST_TSC` (separated as in `PATH`), else the one on `PATH`.
    fn compilers() -> Vec<PathBuf> {
        let found: Vec<PathBuf> = match std::env::var_os("GIT_FIX_TEST_TSC") {
            Some(list) => std::env::split_paths(&list).collect(),
            None => which::which("tsc").into_iter().collect(),
        };
        if found.is_empty() {
            missing("tsc");
        }
        found
    }

    #[test]
    fn the_worker_reports_only_syntax() {
        for tsc in compilers() {
            let mut project = Project::new();
            std::fs::create_dir_all(project.root().join("node_modules/.bin")).unwrap();
            crate::os::symlink(&tsc, project.root().join("node_modules/.bin/tsc")).unwrap();
            project.expect(CASES);
            let mut workers = project.checkers.typescript.workers.values_mut();
            assert!(workers.next().is_some_and(Worker::is_available), "no worker for {tsc:?}");
        }
    }

    #[test]
    fn the_command_reports_only_syntax() {
        for tsc in compilers() {
            let mut project = Project::new();
            project.write("tsconfig.json", "not even JSON");
            project.write_program("node_modules/.bin/tsc", &format!("exec '{}' \"$@\"", tsc.display()));
            project.expect(CASES);
            assert_eq!(project.entries(), ["node_modules", "tsconfig.json"]);
        }
    }

    #[test]
    fn the_nearest_compiler_is_used_and_a_broken_one_skips() {
        let mut project = Project::new();
        project.write_program("node_modules/.bin/tsc", "echo outer; exit 1");
        project.write_program("app/node_modules/.bin/tsc", "echo inner; exit 1");
        project.write("app/node_modules/typescript/package.json", "{}");
        project.write("app/node_modules/typescript/lib/tsc.js", "");
        project.expect(&[
            ("lib/a.ts", "", Skipped("tsc failed: outer")),
            ("app/src/a.ts", "", Skipped("tsc failed: inner")),
        ]);
    }
}
