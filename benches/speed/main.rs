//! Measures `git fix` beside git itself, and prints the table of `docs/speed.md`.
//!
//! Usage: `cargo bench [-- CASE…]`. Needs python3 with pytest, node, jest, go and gitea.

mod on_ci;
mod project;
mod search;
mod table;

use std::io::Write;

use anyhow::{Result, ensure};
use project::{Project, Shape};
use serde_json::Value;
use table::{at_least, at_most, medians, row, time};

const THOUSAND: Shape = Shape { files: 2000, fixed_files: 100, functions: 10, extension: "py" };
const APPLY: &str = "git fix apply --no-test --yes --format json ../findings.json >../report.json";

type Case = fn() -> Result<()>;

const CASES: &[(&str, Case)] = &[
    ("import", import),
    ("am", am),
    ("loop", shell_loop),
    ("scale", scale),
    ("javascript", javascript),
    ("large-repository", large_repository),
    ("pre-push", pre_push),
    ("named-tests", search::named_tests),
    ("slow-suite", search::slow_suite),
    ("culprits", search::unnamed_tests),
    ("bad-rule", search::bad_rule),
    ("on-ci", on_ci::rounds),
    ("one-commit", one_commit),
    ("large-file", large_file),
];

fn main() -> Result<()> {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let names: Vec<&str> = CASES.iter().map(|case| case.0).collect();
    ensure!(wanted.iter().all(|name| names.contains(&name.as_str())), "the cases are {}", names.join(", "));
    writeln!(std::io::stdout(), "| Measure | `git fix` | Against | Result | Target | |\n|---|---|---|---|---|---|")?;
    CASES.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|it| it == name)).try_for_each(|it| it.1())
}

fn reached(project: &Project, tier: u8) -> Result<()> {
    let is_so = |findings: &Vec<Value>| findings.iter().all(|finding| finding["tier_reached"] == tier);
    ensure!(project.report()?["findings"].as_array().is_some_and(is_so), "not every fix reached tier {tier}");
    Ok(())
}

/// Times `git fix` on a shape, with the syntax of every commit checked.
fn apply(project: &Project, shape: Shape) -> Result<f64> {
    let seconds = project.landing(shape, APPLY)?;
    reached(project, 2).map(|()| seconds)
}

const IMPORT: &str = "git fast-import --quiet <../stream && git merge -q --ff-only imported";

fn with_stream(shape: Shape) -> Result<Project> {
    let project = Project::new(shape)?;
    project.write("stream", &shape.stream()?)?;
    Ok(project)
}

fn import() -> Result<()> {
    let project = with_stream(THOUSAND)?;
    let times = medians([&|| apply(&project, THOUSAND), &|| project.landing(THOUSAND, IMPORT)])?;
    at_most("1,000 findings, against `git fast-import` and a fast-forward", times, 1.4)
}

fn am() -> Result<()> {
    let project = with_stream(THOUSAND)?;
    project.sh(&format!("{IMPORT} && git format-patch --stdout main >../mbox"))?;
    let times = medians([&|| apply(&project, THOUSAND), &|| project.landing(THOUSAND, "git am -q ../mbox")])?;
    at_least("The same, against `git am`", times, 5.0)
}

fn shell_loop() -> Result<()> {
    let project = Project::new(THOUSAND)?;
    let edits =
        THOUSAND.fixes().into_iter().map(|fix| format!("{} {}s/{}/{}/\n", fix.path, fix.line, fix.old, fix.new));
    project.write("edits", &edits.collect::<String>())?;
    let script = "export PYTHONPYCACHEPREFIX=~/bytecode
        while read -r file edit; do
            sed -i \"$edit\" $file && python3 -m py_compile $file && git commit -qm 'fix: drop a cast' $file
        done <../edits";
    let [ours] = medians([&|| apply(&project, THOUSAND)])?;
    at_least(
        "The same, against a loop of edit, `py_compile` and commit",
        [ours, project.landing(THOUSAND, script)?],
        50.0,
    )
}

/// The peak resident size of the largest process.
fn megabytes(project: &Project, shape: Shape) -> Result<f64> {
    let peak = "import os, resource, sys
os.system(sys.argv[1])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)";
    project.landing(shape, &format!("python3 -c '{peak}' '{APPLY}' >../peak"))?;
    let unit = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
    Ok(project.sh("cat ../peak")?.parse::<f64>()? * unit / 1e6)
}

fn scale() -> Result<()> {
    let shape = Shape { fixed_files: 1000, ..THOUSAND };
    let (large, small) = (Project::new(shape)?, Project::new(THOUSAND)?);
    let times = medians([&|| apply(&large, shape), &|| apply(&small, THOUSAND)])?;
    at_most("10,000 findings in 1,000 files, against 1,000", times, 15.0)?;
    let peak = megabytes(&large, shape)?;
    row(["The same, peak memory", &format!("{peak:.0} MB"), "", "", "under 500 MB"], Some(peak < 500.0))
}

fn javascript() -> Result<()> {
    let shape = Shape { extension: "js", ..THOUSAND };
    let (javascript, python) = (Project::new(shape)?, Project::new(THOUSAND)?);
    let times = medians([&|| apply(&javascript, shape), &|| apply(&python, THOUSAND)])?;
    at_most("1,000 JavaScript findings, against the Python ones", times, 3.0)
}

/// Runs what the fixes change, which takes almost no time.
fn quick_suite(project: &Project, shape: Shape) -> Result<()> {
    let paths = shape.fixed_paths();
    let calls = "    names = {}
    exec(compile(open(path).read(), path, 'exec'), names)
    [function(0) for name, function in names.items() if name[0] == 'f']";
    project.write("suite.py", &format!("for path in {paths:?}:\n{calls}\n"))?;
    project.sh("git config fix.test 'python3 ~/suite.py'").map(drop)
}

fn large_repository() -> Result<()> {
    let shape = Shape { files: 100_000, fixed_files: 10, functions: 1, extension: "py" };
    let project = Project::new(shape)?;
    quick_suite(&project, shape)?;
    let with_tests = || {
        project.sh("git reset -q --hard main && rm -rf .git/fix")?;
        project.settle()?;
        let seconds = project.seconds(&APPLY.replace("--no-test", ""))?;
        reached(&project, 3)?;
        let runs = project.report()?["test_runs"].as_f64().unwrap_or_default();
        Ok(seconds - runs * project.seconds("python3 ~/suite.py")?)
    };
    with_tests()?;
    let status = || project.settle().and_then(|()| project.seconds("git status -s"));
    let measure = "10 findings in 100,000 files, with a warm fork and less the tests, against `git status`";
    at_most(measure, medians([&with_tests, &status])?, 5.0)
}

fn pre_push() -> Result<()> {
    let project = Project::new(THOUSAND)?;
    quick_suite(&project, THOUSAND)?;
    project.sh("git clone -q --bare . ../origin && git remote add origin ../origin && git fetch -q")?;
    project.sh(&format!("{} && git fix hooks install", APPLY.replace("--no-test", "")))?;
    project.sh("git push -q --no-verify origin work:objects")?;
    let push = |flag: &str| {
        project.sh("git push -q --no-verify --force origin main:work")?;
        project.seconds(&format!("git push -q {flag} origin work"))
    };
    // The first push is the one that counts, and it may leave something for the others.
    let first = push("")?;
    let [hooked, plain] = medians([&|| push(""), &|| push("--no-verify")])?;
    let hooked = hooked.max(first);
    let (measure, over) = ("Pushing those 1,000 commits, tested, against a push with no hook", hooked - plain);
    row([measure, &time(hooked), &time(plain), &format!("{} more", time(over)), "under 100 ms"], Some(over < 0.1))
}

const LARGE_FILE: Shape = Shape { files: 1, fixed_files: 1, functions: 5000, extension: "py" };

fn one_commit() -> Result<()> {
    for (language, extension) in [("Python", "py"), ("JavaScript", "js"), ("Rust", "rs"), ("YAML", "yaml")] {
        let [many, few] = [5000, 500].map(|functions| Project::new(Shape { functions, extension, ..LARGE_FILE }));
        let (many, few) = (many?, few?);
        let seconds = |project: &Project| {
            project.rewind()?;
            let seconds = project.seconds(&APPLY.replace("--yes", "--yes --group all"))?;
            reached(project, 2).map(|()| seconds)
        };
        let measure = format!("5,000 findings in one {language} file against 500, `--group all`");
        at_most(&measure, medians([&|| seconds(&many), &|| seconds(&few)])?, 15.0)?;
    }
    Ok(())
}

fn large_file() -> Result<()> {
    let project = with_stream(LARGE_FILE)?;
    let times = [apply(&project, LARGE_FILE)?, project.landing(LARGE_FILE, IMPORT)?];
    at_most("5,000 findings in one Python file, a commit each, against `git fast-import`", times, 3.0)
}
