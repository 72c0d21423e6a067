//! What it costs to find the bad fixes.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::project::{Fix, Project, Shape, findings};
use crate::table::{at_most, row, time};

const MODULES: Shape = Shape { files: 100, fixed_files: 100, functions: 10, extension: "py" };
const BAD: [usize; 3] = [137, 512, 868];
const APPLY: &str = "git fix apply --yes --format json ../findings.json >../report.json 2>../progress || [ $? = 1 ]";

fn with_bad_fixes(shape: Shape, fault: &str) -> Vec<Fix> {
    let mut fixes = shape.fixes();
    for at in BAD {
        fixes[at].new += fault;
    }
    fixes
}

/// Runs `git fix`, and checks that exactly the bad fixes were dropped. Returns the time and the report.
fn search(project: &Project, fixes: &[Fix]) -> Result<(f64, Value)> {
    project.write("findings.json", &findings(fixes))?;
    project.rewind()?;
    let seconds = project.seconds(APPLY)?;
    let report = project.report()?;
    let failed = report["findings"].as_array().into_iter().flatten().filter(|it| it["status"] == "FALLBACK_FAIL");
    let failed: Vec<Value> = failed.map(|it| json!([it["file"], it["line"]])).collect();
    ensure!(failed == BAD.map(|at| json!([fixes[at].path, fixes[at].line])), "wrong fixes dropped: {failed:?}");
    ensure!(project.sh("git rev-list --count main..")? == "997", "good fixes dropped");
    Ok((seconds, report))
}

/// A test for each module, which takes `seconds` and leaves a line in `~/executed`.
fn with_tests(shape: Shape, seconds: f64) -> Result<Project> {
    let project = Project::new(shape)?;
    for file in 0..shape.files {
        let calls = |call: &dyn Fn(usize) -> String| (0..shape.functions).map(call).collect::<String>();
        let (name, text) = match shape.extension {
            "py" => {
                let checks = calls(&|n| format!("    assert m{file:05}.f{file}_{n}(0) == {n}\n"));
                let start =
                    format!("    time.sleep({seconds})\n    open(os.path.expanduser('~/executed'), 'a').write('\\n')");
                let imports = format!("import os, time\nimport m{file:05}");
                (format!("test_{file}.py"), format!("{imports}\n\ndef test_sums():\n{start}\n{checks}"))
            }
            "js" => {
                let checks = calls(&|n| format!("  expect(m.f{file}_{n}(0)).toBe({n});\n"));
                let start = "  require('fs').appendFileSync(process.env.HOME + '/executed', '\\n');";
                let imports = format!("const m = require('./m{file:05}');");
                (format!("sums{file}.test.js"), format!("{imports}\ntest('sums', () => {{\n{start}\n{checks}}});\n"))
            }
            _ => {
                let checks = calls(&|n| format!("\tif f{file}_{n}(0) != {n} {{\n\t\tt.Fatal()\n\t}}\n"));
                let start = "\tf, _ := os.OpenFile(os.Getenv(\"HOME\")+\"/executed\", os.O_APPEND|os.O_WRONLY, 0)\n\tf.WriteString(\"\\n\")";
                let imports = "package sums\nimport \"os\"\nimport \"testing\"";
                (
                    format!("sums{file}_test.go"),
                    format!("{imports}\nfunc TestSums{file}(t *testing.T) {{\n{start}\n{checks}}}\n"),
                )
            }
        };
        project.write(&format!("repo/pkg000/{name}"), &text)?;
    }
    let (manifest, text) = match shape.extension {
        "py" => ("pytest.ini", "[pytest]\n"),
        "js" => ("package.json", r#"{"scripts": {"test": "jest"}}"#),
        _ => ("go.mod", "module sums\n\ngo 1.22\n"),
    };
    project.write(&format!("repo/{manifest}"), text)?;
    project.write("executed", "")?;
    project.sh("git add . && git commit -qm tests && git branch -f main")?;
    Ok(project)
}

pub fn named_tests() -> Result<()> {
    for (runner, extension) in [("pytest", "py"), ("jest", "js"), ("go", "go")] {
        let shape = Shape { extension, ..MODULES };
        let project = with_tests(shape, 0.0)?;
        search(&project, &with_bad_fixes(shape, " + 1"))?;
        let suites = project.sh("wc -l <~/executed")?.parse::<f64>()? / shape.files as f64;
        let measure = format!("3 bad fixes among 1,000 in 100 modules, under {runner}: tests executed");
        row([&measure, &format!("{suites:.1} suites"), "", "", "at most 6"], Some(suites <= 6.0))?;
    }
    Ok(())
}

pub fn slow_suite() -> Result<()> {
    const SUITE: &str = "python3 -B -m pytest -q -p no:cacheprovider >../output";
    let project = with_tests(MODULES, 0.3)?;
    let one_run = project.seconds(SUITE)?;
    let mut fixes = with_bad_fixes(MODULES, " + 1");
    let (ours, _) = search(&project, &fixes)?;
    at_most("The same with a 30-second pytest suite, against one run of it", [ours, one_run], 6.0)?;

    // Each time, the fixes that are left are committed untested, and the first bad commit is sought.
    let mut bisecting = 0.0;
    for at in BAD {
        project.write("findings.json", &findings(&fixes))?;
        project.rewind()?;
        project.sh("git fix apply --yes --no-test ../findings.json")?;
        bisecting += project.seconds(&format!("git bisect start HEAD main && git bisect run sh -c '{SUITE}'"))?;
        let culprit = project.sh("git diff --name-only bisect/bad^! && git bisect reset >/dev/null")?;
        ensure!(culprit == fixes[at].path, "git bisect found {culprit}");
        fixes[at].new = fixes[at].function.to_string();
    }
    let result = format!("{:.1}× faster", bisecting / ours);
    row(["The same, against `git bisect run` for each culprit", &time(ours), &time(bisecting), &result, "none"], None)
}

/// A script that stops at the first wrong sum, and prints no test's name.
fn with_plain_suite(shape: Shape, redirection: &str) -> Result<Project> {
    let project = Project::new(shape)?;
    let checks = "    names = {}
    exec(compile(open(path).read(), path, 'exec'), names)
    for name, function in names.items():
        assert name[0] != 'f' or function(0) == int(name.split('_')[1]), f'wrong sum in {path}'";
    project.write("suite.py", &format!("for path in {:?}:\n{checks}\n", shape.fixed_paths()))?;
    project.sh(&format!("git config fix.test 'python3 ~/suite.py {redirection}'"))?;
    Ok(project)
}

fn runs_row(measure: &str, report: &Value, most: u64) -> Result<()> {
    let runs = report["test_runs"].as_u64().unwrap_or(u64::MAX);
    row([measure, &format!("{runs} runs"), "", "", &format!("at most {most}")], Some(runs <= most))
}

pub fn unnamed_tests() -> Result<()> {
    for (how, fault, redirection) in [
        ("prints nothing", " + 1", "2>/dev/null"),
        ("names the first bad file", " + 1", ""),
        ("names the first bad line", " + y", ""),
    ] {
        let (_, report) = search(&with_plain_suite(MODULES, redirection)?, &with_bad_fixes(MODULES, fault))?;
        runs_row(&format!("3 bad fixes among 1,000; the suite names no tests, and {how}"), &report, 45)?;
    }
    Ok(())
}

pub fn bad_rule() -> Result<()> {
    let shape = Shape { functions: 3, ..MODULES };
    let project = with_plain_suite(shape, "2>/dev/null")?;
    let mut fixes = shape.fixes();
    for fix in &mut fixes {
        fix.rule = Some(format!("R{}", fix.function));
        if fix.function == 1 {
            fix.new += " + 1";
        }
    }
    project.write("findings.json", &findings(&fixes))?;
    project.sh(APPLY)?;
    ensure!(project.sh("git rev-list --count main.. && python3 ~/suite.py")? == "200", "wrong fixes dropped");
    runs_row("One rule bad in 100 of 300 fixes; the suite prints nothing", &project.report()?, 40)
}
