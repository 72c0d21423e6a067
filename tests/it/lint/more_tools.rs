//! The linters beyond the primary four, each run for real and compared with its own fixer.

use super::packages::ends_like_its_own_fixer;
use super::{lint, verdicts};
use crate::support::{Repo, needs};

const SCRIPT: &str =
    "export const s = \"é😀\"; let n = 100;\n\ndebugger;\nexport const u = 1;\nexport const t = n == 2;\n";

#[test]
fn biome() {
    needs!("biome");
    let repo = Repo::new(&[("biome.json", "{}"), ("a.js", SCRIPT), ("b/é.js", &SCRIPT.replace('\n', "\r\n"))]);
    ends_like_its_own_fixer(&repo, &[], "biome lint --write");
    ends_like_its_own_fixer(&repo, &["--unsafe"], "biome lint --write --unsafe");

    let ran = lint(&repo, &["biome", "--no-test", "--", "a.js"]).exits(0).says("unsafe fix; pass --unsafe");
    assert_eq!(verdicts(&ran), ["a.js:1 VERIFIED", "a.js:3 DEFERRED", "a.js:5 DEFERRED"]);
    assert!(repo.subjects()[0].starts_with("refactor(useConst): this let declares"), "{:?}", repo.subjects());
}

#[test]
fn one_hunk_of_a_fixers_change_is_dropped_or_left_out_alone() {
    needs!("biome");
    let script = "let a = 1;\n\nlet b = 2;\n\nif (!!a) b.c();\n\nlet c = !!a ? 1 : 2;\n\nc.d();\n";
    let repo = Repo::new(&[("biome.json", "{}"), ("a.js", script)]);
    lint(&repo, &["--test", "grep -q 'let b' a.js", "--skip", "*BooleanCast"]).exits(1);
    assert_eq!(repo.read("a.js"), script.replace("let a", "const a"));
}

#[test]
fn oxlint() {
    needs!("oxlint");
    let config = r#"{"rules": {"prefer-const": "error", "eqeqeq": "error"}}"#;
    let repo = Repo::new(&[(".oxlintrc.json", config), ("a.js", SCRIPT)]);
    ends_like_its_own_fixer(&repo, &[], "oxlint --fix");
    ends_like_its_own_fixer(&repo, &["--unsafe"], "oxlint --fix --fix-suggestions --fix-dangerously");
}

#[test]
fn xo() {
    needs!("xo");
    let package = "{\"name\": \"a\", \"type\": \"module\", \"xo\": {}}\n";
    let repo = Repo::new(&[("package.json", package), (".gitignore", "node_modules\n"), ("a.js", SCRIPT)]);
    ends_like_its_own_fixer(&repo, &[], "xo --fix");
}

#[test]
fn stylelint() {
    needs!("stylelint");
    let config =
        r#"{"rules": {"color-hex-length": "short", "length-zero-no-unit": true, "property-no-unknown": true}}"#;
    let sheet = "a {\n  content: \"é😀\"; color: #FFFFFF;\n  foo: 1;\n  margin: 0px;\n}\n";
    let files =
        [(".stylelintrc.json", config), (".stylelintignore", "old\n"), ("a [1].css", sheet), ("old/b.css", sheet)];
    let repo = Repo::new(&files);
    ends_like_its_own_fixer(&repo, &[], "stylelint --fix '**/*.css'");
    let ran = lint(&repo, &["--no-test"]).exits(0).gives(&["VERIFIED", "VERIFIED", "DEFERRED"]);
    assert_eq!(ran.column("rule"), ["color-hex-length", "length-zero-no-unit", "property-no-unknown"]);
}

#[test]
fn rubocop() {
    needs!("rubocop");
    let code = "def empty( list )\n  puts \"é😀\"\n  if list\n    puts 1\n  end\n  return list.size == 0\nend\n";
    let repo = Repo::new(&[(".rubocop.yml", "AllCops:\n  NewCops: disable\n"), ("a.rb", code)]);
    ends_like_its_own_fixer(&repo, &[], "rubocop -a");
    ends_like_its_own_fixer(&repo, &["--unsafe"], "rubocop -A");
}

#[test]
fn go_vet_and_golangci_lint() {
    let code = "package a\n\n// F does not recieve.\nfunc F(x int) int {\n\tx = x\n\treturn x\n}\n";
    let config = "version: '2'\nlinters: {default: none, enable: [misspell]}\n";
    let files = [(".golangci.yml", config), ("m/go.mod", "module a\n\ngo 1.21\n"), ("m/a.go", code)];
    let Some(repo) = Repo::new(&files).with_recent_go() else { return };
    // A cache that the user's own run has filled must not lead the fixer to the user's files.
    repo.sh("cd m; golangci-lint run").exits(1);
    let ran = lint(&repo, &["--no-test", "--dry-run"]).exits(0).says("golangci-lint in m, go-vet in m");
    assert_eq!(
        (verdicts(&ran), repo.status()),
        (vec!["m/a.go:3 VERIFIED".into(), "m/a.go:5 VERIFIED".into()], "".into())
    );
    ends_like_its_own_fixer(&repo, &["golangci-lint"], "cd m; golangci-lint run --fix");
    ends_like_its_own_fixer(&repo, &["go-vet"], "cd m; go vet -fix");
}

#[test]
fn clang_tidy() {
    needs!("clang-tidy");
    let config =
        "Checks: '-*,modernize-use-nullptr,readability-braces-around-statements'\nHeaderFilterRegex: include/\n";
    let source =
        |name| format!("#include <a.h>\n#include <made.h>\nint *{name}() {{\n  if (ONE) return 0;\n  return p;\n}}\n");
    let repo = Repo::new(&[
        (".clang-tidy", config),
        (".gitignore", "build\n"),
        ("include/a.h", "/* é😀 */ static int *p = 0;\n"),
        ("a.cpp", &source("a")),
        ("b.cpp", &source("b")),
        ("unbuilt.cpp", "int *q = 0;\n"),
    ]);
    let root = repo.dir.display();
    let database = serde_json::json!([
        {"directory": format!("{root}/build"), "file": format!("{root}/a.cpp"),
         "command": format!("c++ -I{root}/include -I {root}/build -c {root}/a.cpp")},
        {"directory": format!("{root}/build"), "file": "../b.cpp", "arguments": ["c++", "-I../include", "-I.", "-c", "../b.cpp"]},
    ]);
    repo.write("build/compile_commands.json", database.to_string());
    repo.write("build/made.h", "#define ONE 1\n");
    ends_like_its_own_fixer(&repo, &[], "clang-tidy -p build --fix a.cpp; clang-tidy -p build --fix b.cpp");
}

#[test]
fn typos() {
    needs!("typos");
    let files =
        [("_typos.toml", "[default.extend-words]\nteh = 'teh'\n"), ("d/recieve.txt", "é😀 recieve teh\nwich\n")];
    ends_like_its_own_fixer(&Repo::new(&files), &[], "typos -w");
}

#[test]
fn codespell() {
    needs!("codespell");
    let config = "[codespell]\nskip = old\nignore-words-list = teh\n";
    let text = "é😀 recieve recieve teh\n\nburing\n\nSeperate\n";
    let repo = Repo::new(&[("setup.cfg", config), ("a.txt", text), ("old/b.txt", text)]);
    ends_like_its_own_fixer(&repo, &[], "codespell -w");
    let ran = lint(&repo, &["--no-test"]).exits(0);
    assert_eq!(verdicts(&ran), ["a.txt:1 VERIFIED", "a.txt:3 DEFERRED", "a.txt:5 VERIFIED"]);
}
