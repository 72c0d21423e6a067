//! The four linters that are known by name.

use super::{lint, verdicts};
use crate::support::{Repo, needs};

const ESLINT: &str = "module.exports = [{rules: {'no-var': 'error', 'prefer-const': 'error'}}];\n";

#[test]
fn detects_each_linter_and_runs_them_together() {
    needs!("ruff", "eslint", "shellcheck");
    let repo = Repo::new(&[
        ("a.py", "print(f'1')\n"),
        ("eslint.config.js", ESLINT),
        ("a.js", "function f() { var x = 1; return x; }\n"),
        ("bin/run it", "#!/usr/bin/env bash\ncd $1\n"),
        ("other.sh", "#!/bin/zsh\ncd $1\n"),
    ]);
    lint(&repo, &["--no-test"]).exits(0).says("linted with ruff, eslint, shellcheck, 3 times");
    assert_eq!(
        ["a.py", "a.js", "bin/run it", "other.sh"].map(|name| repo.read(name)),
        [
            "print('1')\n",
            "function f() { const x = 1; return x; }\n",
            "#!/usr/bin/env bash\ncd \"$1\" || exit\n",
            "#!/bin/zsh\ncd $1\n"
        ]
    );
    assert_eq!(repo.git(&["status", "--porcelain", "--ignored"]), "");
}

#[test]
fn ruff_neither_edits_nor_caches_whatever_its_configuration_says() {
    needs!("ruff");
    let repo = Repo::new(&[("a.py", "import os\nif 1:\n    import re\n    import sys\n")]);
    let cache = repo.dir.join("cache");
    let config = format!("fix = true\nfix-only = true\ncache-dir = {cache:?}\nlint.select = ['F401']\n");
    repo.commit(&[("ruff.toml", &config)]);
    lint(&repo, &["ruff", "--", "--fix"]).exits(3).says("ruff changed a.py itself");
    // Deleting both imports does not parse; the next pass offers `pass` for the second.
    lint(&repo, &["--no-test"]).exits(0).gives(&["VERIFIED"; 3]);
    assert_eq!(repo.read("a.py"), "if 1:\n    pass\n");
    assert!(!cache.exists());

    repo.commit(&[("ruff.toml", "nonsense = 1\n")]);
    let ran = lint(&repo, &[]).exits(3).says("ruff failed: exit status 2").says("nonsense");
    assert!(!(ran.stdout + &ran.stderr).contains(".cache/git-fix"));
}

#[test]
fn in_a_subdirectory_it_lints_there_with_the_projects_own_install() {
    needs!("ruff");
    let unused = "import os\n";
    let repo = Repo::new(&[("a.py", unused), ("sub/a.py", unused), ("sub/b.py", unused), (".gitignore", ".venv\n")]);
    let used = repo.outside("used");
    repo.write(".venv/pyvenv.cfg", "");
    repo.script(".venv/bin/ruff", &format!("touch {used:?}; exec {:?} \"$@\"", which::which("ruff").unwrap()));
    assert_eq!(verdicts(&lint(&repo.at("sub"), &["--", "a.py"]).exits(0)), ["sub/a.py:1 VERIFIED"]);
    assert_eq!(verdicts(&lint(&repo.at("sub"), &[]).exits(0)), ["sub/b.py:1 VERIFIED"]);
    assert!(used.exists() && repo.read("a.py") == unused);
}

#[test]
fn offsets_hold_when_the_fork_has_other_line_endings() {
    needs!("eslint");
    for (attribute, ending) in [("eol=crlf", "\n"), ("eol=crlf", "\r\n"), ("text=auto", "\r\n")] {
        let source = "\u{feff}// 😀\nfunction f() {\n\tvar x = 1;\n\treturn x;\n}\n";
        let attributes = format!("a.js {attribute}\n");
        let files =
            [(".gitattributes", &*attributes), ("eslint.config.js", ESLINT), ("a.js", &source.replace('\n', ending))];
        let repo = Repo::new(&files);
        lint(&repo, &["eslint"]).exits(0).gives(&["VERIFIED"; 2]);
        assert_eq!(repo.git(&["show", "HEAD:a.js"]), source.replace("var", "const").trim_end());
    }
}

#[test]
fn clippy_fixes_a_workspace_member_with_denied_lints() {
    needs!("cargo", "cargo-clippy");
    let library = "#![deny(clippy::all)]\npub fn f(x: &[u8]) -> bool {\n    return x.len() == 0;\n}\n";
    let repo = Repo::new(&[
        ("Cargo.toml", "[workspace]\nmembers = ['m']\nresolver = '2'\n"),
        ("m/Cargo.toml", "[package]\nname = 'm'\nversion = '0.1.0'\nedition = '2021'\n"),
        ("m/src/lib.rs", library),
        // Many crates have benchmarks that build only on nightly.
        ("m/benches/b.rs", "#![feature(no_such_feature)]\n"),
    ]);
    let ran = lint(&repo.at("m/src"), &["--no-test", "--", "-W", "clippy::must_use_candidate"]).exits(0);
    assert!(ran.column("file").iter().all(|file| file == "m/src/lib.rs"), "{ran:?}");
    let fixed = repo.read("m/src/lib.rs");
    assert!(fixed.contains("#[must_use]") && fixed.contains("{\n    x.is_empty()\n}"), "{fixed}");
    assert_eq!(repo.git(&["status", "--porcelain", "--ignored"]), "");

    lint(&repo, &["--no-test", "--", "--all-targets"]).exits(3).says("clippy failed: exit status 101");
}

#[test]
fn positions_in_the_users_checkout_are_never_applied_to_the_fork() {
    needs!("ruff");
    let source = "import os\nx = 1\ny = 2\n";
    let repo = Repo::new(&[("a.py", source), ("b.py", source)]);
    std::os::unix::fs::symlink(&repo.dir, repo.outside("link")).unwrap();
    for path in [repo.dir.join("a.py"), repo.outside("link/a.py")] {
        repo.git(&["reset", "-q", "--hard", "main"]);
        let ran = lint(&repo, &["--", "--select=F401", "b.py", path.to_str().unwrap()]).exits(0);
        assert_eq!(verdicts(&ran.says("give it relative paths")), ["a.py:1 DEFERRED", "b.py:1 VERIFIED"]);
        assert_eq!(repo.read("a.py"), source);
    }
}

#[test]
fn configuration_that_the_fork_lacks_is_named() {
    needs!("ruff");
    let repo = Repo::new(&[("a.py", "x = 1\n")]);
    repo.write("pyproject.toml", "[project]\n");
    repo.write("ruff.toml", "lint.select = ['D']\n");
    lint(&repo, &[]).exits(0).says("linted without the uncommitted changes to ruff.toml").gives(&[]);
    repo.git(&["config", "fix.copy", "ruff.toml"]);
    assert!(!lint(&repo, &[]).exits(0).says("D100").stdout.contains("changes to ruff.toml"));
}

#[test]
fn shellcheck_lints_the_named_files_or_else_every_script() {
    needs!("shellcheck");
    let script = "#!/bin/sh\necho $1\n";
    let repo = Repo::new(&[("lib.inc", script)]);
    let found = |args: &[&str]| verdicts(&lint(&repo, &[&["shellcheck", "-n", "--"], args].concat()).exits(0));
    lint(&repo, &["shellcheck"]).exits(0).says("no shell script is committed here").gives(&[]);
    assert_eq!(found(&["lib.inc"]), ["lib.inc:2 VERIFIED"]);
    repo.commit(&[("bash", script), ("a.sh", script)]);
    assert_eq!(found(&["-sbash", "lib.inc"]), ["lib.inc:2 VERIFIED"]);
    for options in [["-xs", "bash"], ["--shell", "bash"], ["--shell=bash", "-x"]] {
        assert_eq!(found(&options), ["a.sh:2 VERIFIED", "bash:2 VERIFIED"]);
    }
}

#[test]
fn shellchecks_fixes_in_backticks_with_escapes_are_deferred() {
    needs!("shellcheck");
    let escaped = "#!/bin/sh\necho \"`echo \\$HOME $1`\"\necho \"`cd \\`dirname $0\\`; pwd`\"\n";
    let repo = Repo::new(&[("a.sh", &format!("{escaped}echo \"`echo a \\\n  long long $1`\" \"`echo $2`\"\n"))]);
    lint(&repo, &[]).exits(0).says("backticks that hold an escape");
    assert_eq!(repo.read("a.sh"), format!("{escaped}echo \"$(echo a \\\n  long long \"$1\")\" \"$(echo \"$2\")\"\n"));
}
