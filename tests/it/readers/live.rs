//! Each real tool's reports against its own fixer, on files with an emoji, a tab, a BOM and CRLF.

use super::apply;
use crate::support::{Repo, needs};

/// `files` as they are, and `twin` once more with a byte order mark and CRLF, under the name `windows`.
fn project(files: &[(&str, &str)], twin: &str, windows: &str) -> Repo {
    let content = files.iter().find(|(name, _)| *name == twin).unwrap().1;
    let content = format!("\u{feff}{}", content.replace('\n', "\r\n"));
    Repo::new(&[files, &[(windows, &content)]].concat())
}

/// Runs the tool's own fixer, then applies each command's report with the flags beside it.
#[track_caller]
fn agrees(repo: &Repo, files: &[&str], fixer: &str, reports: &[(&str, &[&str])]) {
    let contents = || files.iter().map(|file| repo.read(file)).collect::<Vec<_>>();
    let before = contents();
    let own = repo.sh(fixer);
    let mut wanted = contents();
    for (before, wanted) in before.iter().zip(&mut wanted) {
        assert_ne!(before, wanted, "{own:?}");
        // Some fixers leave LF in a CRLF file.
        if before.contains("\r\n") {
            *wanted = wanted.replace("\r\n", "\n").replace('\n', "\r\n");
        }
    }
    for (command, flags) in reports {
        repo.sh("git reset -q --hard main && rm -rf .git/fix").exits(0);
        let report = repo.sh(command);
        let ran = apply(repo, &report.stdout, flags).exits(0);
        assert_eq!(contents(), wanted, "{command}\n{report:?}\n{ran:?}");
    }
    repo.git(&["reset", "-q", "--hard", "main"]);
}

const PYTHON: &str = "s = \"😀é\"; t = f\"a\"\nimport os, sys\nif s:\n\tu = \"😀\"; v = not s in t\nw = s == None\n";
const RUFF: &str = "ruff check -q --no-cache --isolated --select F401,F541,E711,E713";

#[test]
fn ruff() {
    needs!("ruff");
    let (repo, files) = (project(&[("a.py", PYTHON)], "a.py", "é b.py"), ["a.py", "é b.py"]);
    let [json, lines, sarif, rdjson] =
        ["json", "json-lines", "sarif", "rdjson"].map(|name| format!("{RUFF} --output-format {name}"));
    let diff = format!("{RUFF} --diff");
    agrees(&repo, &files, &format!("{RUFF} --fix"), &[(&json, &[]), (&lines, &[]), (&diff, &[])]);
    let all = ["--unsafe"].as_slice();
    agrees(&repo, &files, &format!("{RUFF} --fix --unsafe-fixes"), &[(&json, all), (&sarif, all), (&rdjson, all)]);
    for command in [sarif, rdjson] {
        let ran = apply(&repo, repo.sh(&command).stdout, &[]).exits(0).gives(&["DEFERRED"; 10]);
        ran.says("does not say which fixes are safe").says("--output-format json keeps that");
    }
    let ran = apply(&repo, repo.sh(&format!("{RUFF} --output-format concise")).stdout, &[]).gives(&["DEFERRED"; 10]);
    assert!(ran.column("rule").contains(&"E713".into()));
    apply(&repo, repo.sh(&format!("{RUFF} --output-format full")).stdout, &[]).exits(2).says("--output-format json");
}

#[test]
fn a_notebook_is_deferred_in_every_format() {
    needs!("ruff");
    let cell =
        r#"{"cell_type": "code", "execution_count": null, "metadata": {}, "outputs": [], "source": ["x = f'a'"]}"#;
    let notebook = format!("{{\n\"cells\": [{cell}],\n\"metadata\": {{}}, \"nbformat\": 4, \"nbformat_minor\": 4}}\n");
    let repo = Repo::new(&[("a.ipynb", &notebook)]);
    for flag in ["--output-format json", "--output-format sarif", "--output-format rdjson", "--diff"] {
        let report = repo.sh(&format!("{RUFF} {flag}")).stdout;
        apply(&repo, report, &["--unsafe"]).exits(0).gives(&["DEFERRED"]).says("notebook cell");
    }
}

fn eslint_config(rules: &str) -> String {
    format!("export default [{{ files: ['*.js'], rules: {{ {rules} }} }}];\n")
}

#[test]
fn eslint() {
    needs!("eslint");
    let config = eslint_config("'no-var': 2, quotes: 2, semi: 2, eqeqeq: 2, 'unicode-bom': 2");
    let code = "var a = \"😀é\"; var b = 'x'\nif (a == b) {\n\tf(\"😀\", 'y')\n}\n";
    let repo = project(&[("eslint.config.mjs", &config), ("a.js", code)], "a.js", "b.js");
    let reports: [(_, &[_]); 2] =
        [("eslint -f json", &[]), ("eslint -f json-with-metadata", &["--input-format", "eslint"])];
    agrees(&repo, &["a.js", "b.js"], "eslint --fix", &reports);

    let formatter = "$(dirname \"$(command -v eslint)\")/../@microsoft/eslint-formatter-sarif/sarif.js";
    if crate::support::is_there("eslint's SARIF formatter", repo.sh(&format!("test -e {formatter}")).code == 0) {
        let report = repo.sh(&format!("eslint -f {formatter} a.js")).stdout;
        apply(&repo, report, &[]).exits(0).gives(&["DEFERRED"; 7]).says("--format json has them");
    }

    let report = repo.sh("eslint -f json a.js").stdout;
    apply(&repo, &report, &["--unsafe"]).exits(0).gives(&["VERIFIED"; 7]);
    assert!(repo.read("a.js").contains("a === b"));
    repo.sh("git reset -q --hard main && rm -rf .git/fix").exits(0);
    repo.commit(&[("a.js", &code.replace("var a", "let a"))]);
    apply(&repo, &report, &["--unsafe"]).exits(0).gives(&["STALE"; 7]).says("changed since it was linted");
}

#[test]
fn eslint_fixes_that_touch_wait_when_together_they_would_garble() {
    needs!("eslint");
    let config = eslint_config(
        "curly: 2, semi: 2, 'eol-last': 2, 'comma-dangle': [2, 'always'], 'array-bracket-spacing': [2, 'always']",
    );
    let repo = Repo::new(&[("eslint.config.mjs", &config), ("a.js", "if (a) f()\nx = [ 1];\ng()")]);
    repo.sh("eslint --fix a.js");
    let wanted = repo.read("a.js");
    repo.git(&["checkout", "a.js"]);
    apply(&repo, repo.sh("eslint -f json a.js").stdout, &[]).exits(0).says("DEFERRED");
    apply(&repo, repo.sh("eslint -f json a.js").stdout, &[]).exits(0).gives(&["VERIFIED"; 3]);
    assert_eq!(repo.read("a.js"), wanted);

    repo.commit(&[("a.js", "var (\n")]);
    apply(&repo, repo.sh("eslint -f json a.js").stdout, &[])
        .gives(&["DEFERRED"])
        .says("eslint failed")
        .says("Parsing error");
}

#[test]
fn shellcheck() {
    needs!("shellcheck");
    let script = "echo \"😀é\" $1\n\techo \"😀\"\t$2 `ls $3`\ncd $3\necho $4$5\n";
    let repo = project(&[("a.sh", script)], "a.sh", "b.sh");
    let [json1, json, diff] = ["json1", "json", "diff"].map(|name| format!("shellcheck -s sh -f {name} a.sh b.sh"));
    agrees(&repo, &["a.sh", "b.sh"], &format!("{diff} | git apply"), &[(&json1, &[]), (&json, &[]), (&diff, &[])]);
    apply(&repo, repo.sh(&json1).stdout, &[]).exits(0);
    assert!(repo.read("a.sh").ends_with("\ncd \"$3\" || exit\necho \"$4\"\"$5\"\n"));
}

#[test]
fn clippy() {
    needs!("cargo", "cargo-clippy");
    let code = "use std::fmt;\npub fn f(v: &Vec<u8>) -> usize {\n\tlet s = \"😀é\"; let x = 1;\n\tif v.len() > 1 {\n\t\tif s.len() > 2 {\n\t\t\tprintln!(\"😀\");\n\t\t}\n\t}\n\treturn s.len() + v.len();\n}\n";
    let files = [
        (".gitignore", "target\nCargo.lock\n"),
        ("rust/Cargo.toml", "[workspace]\nmembers = ['m']\nresolver = '2'\n"),
        ("rust/m/Cargo.toml", "[package]\nname = 'm'\nversion = '0.1.0'\nedition = '2021'\n"),
        ("rust/m/src/lib.rs", "pub mod a;\npub mod b;\n"),
        ("rust/m/src/a.rs", code),
    ];
    let repo = project(&files, "rust/m/src/a.rs", "rust/m/src/b.rs");
    let clippy = "cargo clippy --offline --all-targets --manifest-path rust/m/Cargo.toml -- -A clippy::len_zero";
    let json = clippy.replace(" -- ", " --message-format json -- ");
    let direct = "clippy-driver --edition 2021 --crate-type lib --emit metadata --out-dir rust/target \
                  --error-format json rust/m/src/lib.rs 2>&1";
    let reports: [(_, &[_]); 3] = [(&*json, &[]), (&format!("{json} 2>&1"), &[]), (direct, &[])];
    agrees(&repo, &["rust/m/src/a.rs", "rust/m/src/b.rs"], &clippy.replace(" -- ", " --fix -- "), &reports);

    // The library and its tests report the same five findings in each file.
    let report = repo.sh(&json).stdout;
    repo.sh("rm -rf .git/fix");
    repo.commit(&[("rust/m/src/a.rs", &format!(" {code}"))]);
    let ran = apply(&repo, report, &["--unsafe"]).exits(0);
    ran.gives(&[["STALE"; 5], ["VERIFIED"; 5]].concat());
}

#[test]
fn clang_tidy() {
    needs!("clang-tidy");
    let code = "/* 😀é */ int *p = 0;\nint f(int a) {\n\tif (a) if (a > 1) return 1;\n\treturn 0;\n}\n";
    let repo = project(&[("a.cpp", code)], "a.cpp", "b.cpp");
    let tidy = "clang-tidy -checks=-*,modernize-use-nullptr,readability-braces-around-statements,readability-redundant-member-init";
    let export =
        |files: &str| format!("{tidy} --export-fixes=../fixes.yaml {files} -- >/dev/null || :; cat ../fixes.yaml");
    agrees(&repo, &["a.cpp", "b.cpp"], &format!("{tidy} --fix a.cpp b.cpp --"), &[(&export("a.cpp b.cpp"), &[])]);

    repo.commit(&[
        ("c.cpp", "struct S { S(); };\nstruct T { S s; T() : s() {} };\n"),
        ("d.cpp", "int *p = 0;\nint x = y;\n"),
    ]);
    apply(&repo, repo.sh(&export("c.cpp")).stdout, &["--unsafe"]).gives(&["DEFERRED"]).says("stray comma or colon");
    apply(&repo, repo.sh(&export("d.cpp")).stdout, &[]).gives(&["DEFERRED"; 2]).says("compile errors");
}

#[test]
fn semgrep() {
    needs!("semgrep");
    let rule = |id: &str, pattern: &str, fix: &str| {
        format!(
            "- {{id: {id}, pattern: '{pattern}', fix: \"{fix}\", message: m, languages: [python], severity: INFO}}\n"
        )
    };
    let rules =
        format!("rules:\n{}{}", rule("old", "old($...X)", "new($...X)"), rule("two", "two($X)", "a($X)\\nb($X)"));
    let code = "x = \"😀é\"; old(1); old(2)\nif x:\n\ty = old(3,\n\t  4) + 1\ntwo(1)\nold(9)  # nosemgrep\n";
    let repo = project(&[("rules.yml", &rules), ("a.py", code)], "a.py", "b.py");
    let scan = "semgrep scan -q --metrics=off --disable-version-check --config rules.yml a.py b.py";
    let (json, sarif) = (format!("{scan} --json"), format!("{scan} --sarif --autofix --dryrun"));
    agrees(&repo, &["a.py", "b.py"], &format!("{scan} --autofix"), &[(&json, &[]), (&sarif, &[])]);
}

#[test]
fn clang_tidy_findings_have_lines_and_commit_in_their_order() {
    needs!("clang-tidy");
    let pointers: String = (1..=6).map(|n| format!("int *p{n} = 0;\n")).collect();
    let repo = Repo::new(&[("a.cpp", &format!("{pointers}int a[1];\n"))]);
    let checks = "-checks=-*,modernize-use-nullptr,modernize-avoid-c-arrays";
    let yaml = repo.sh(&format!("clang-tidy {checks} --export-fixes=../f.yaml a.cpp -- >&2; cat ../f.yaml")).stdout;
    let fenced = format!("CI says:\n\n```yaml\n{yaml}```\n");
    for (report, flags) in [(&yaml, &[][..]), (&fenced, &[]), (&fenced, &["--input-format", "clang-tidy"])] {
        repo.sh("git reset -q --hard main && rm -rf .git/fix").exits(0);
        assert_eq!(apply(&repo, report, flags).exits(0).column("line"), [1, 2, 3, 4, 5, 6, 7]);
        assert!(repo.git(&["show", "HEAD~5"]).contains("+int *p1") && repo.git(&["show"]).contains("+int *p6"));
    }
}

#[test]
fn biome() {
    needs!("biome");
    let code = "export const s = \"éé😀\"; export const n = 100;\ndebugger;\nexport const t = \"😀\" == n;\n";
    let (repo, files) = (project(&[("a.js", code)], "a.js", "b.js"), ["a.js", "b.js"]);
    let report = "biome lint --reporter=rdjson || true";
    agrees(&repo, &files, "biome lint --write --unsafe", &[(report, &["--unsafe"])]);
    apply(&repo, repo.sh(report).stdout, &[]).exits(0).gives(&["DEFERRED"; 4]).says("git fix lint biome");
}

#[test]
fn typos() {
    needs!("typos");
    let repo = Repo::new(&[("a.txt", "one recieve\nit is wich\n")]);
    let ran = apply(&repo, repo.sh("typos --format sarif || true").stdout, &[]).exits(0);
    ran.gives(&["VERIFIED", "DEFERRED"]).says("`recieve` should be `receive`").says("several alternatives");
    assert_eq!(repo.read("a.txt"), "one receive\nit is wich\n");
    let ran = apply(&repo, repo.sh("typos --format json || true").stdout, &[]).exits(0);
    ran.gives(&["DEFERRED"]).says("`wich` should be `which` or `witch`").says("several alternatives");

    let repo = project(&[("a.txt", "teh 😀é\trecieve\nteh teh\n"), ("binary", "\0teh")], "a.txt", "b.txt");
    agrees(&repo, &["a.txt", "b.txt"], "typos -w", &[("typos --format json || true", &[])]);
}

#[test]
fn ast_grep() {
    needs!("ast-grep");
    let rule = "id: no-old\nlanguage: python\nmessage: m\nrule: {pattern: old($A)}\nfix: new($A)\n";
    let code = "x = \"😀é\"; old(1); old(2)\nif x:\n\ty = old(\n\t  4) + 1\n";
    let repo = project(&[("rule.yml", rule), ("a.py", code)], "a.py", "b.py");
    let (run, scan) = ("ast-grep run -l python -p 'old($A)' -r 'new($A)' .", "ast-grep scan -r rule.yml .");
    let reports = [format!("{run} --json"), format!("{run} --json=stream"), format!("{scan} --json=compact")];
    agrees(&repo, &["a.py", "b.py"], &format!("{run} -U"), &reports.each_ref().map(|report| (&**report, &[][..])));

    let report = repo.sh(&reports[2]).stdout;
    repo.sh("rm -rf .git/fix");
    repo.commit(&[("a.py", &format!("#\n{code}"))]);
    let ran = apply(&repo, report, &[]).exits(0).gives(&[["STALE"; 3], ["VERIFIED"; 3]].concat());
    assert_eq!(ran.column("rule"), ["no-old"; 6]);
}

#[test]
fn go_vet() {
    let code = "package a\n\nimport \"fmt\"\n\nfunc F(x int) string {\n\treturn fmt.Sprint(\"😀é\") + string(x)\n}\n";
    let Some(repo) = Repo::new(&[("go.mod", "module a\n\ngo 1.21\n"), ("a.go", code)]).with_recent_go() else { return };
    // Older versions wrote the report to standard error, under the package's name.
    let reports: [(_, &[_]); 2] = [("go vet -json", &[]), ("echo '# a'; go vet -json; echo '# b'; echo {}", &[])];
    agrees(&repo, &["a.go"], "go vet -fix", &reports);
    apply(&repo, "# a\n{}\n", &[]).exits(0).gives(&[]);
    let failed = "# a\nvet: a.go:1:1: undefined: x\n";
    repo.run_with_input("git", &["fix", "apply", "--input-format", "go-vet"], failed).exits(2).says("undefined: x");
}
