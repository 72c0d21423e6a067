//! The fork must test the fixes, with what the checkout has, and leave the checkout alone.

use serde_json::json;

use super::*;
use crate::support::{needs, with};

/// Applies a harmless and a fatal fix to `source`, which holds `good = 1` and `fatal = 1`.
#[track_caller]
fn catches(repo: &Repo, source: &str, flags: &[&str]) {
    let fix = |name: &str| {
        with(swap(source, &format!("{name} = 1"), &format!("{name} = 2")), serde_json::json!({"id": name}))
    };
    let before = state(repo);
    let ran = repo.apply(list(&[fix("fatal"), fix("good")]), &[&["--dry-run"], flags].concat());
    assert_eq!(ran.exits(1).gives(&["FALLBACK_FAIL", OK]).json()["tests_status"], "green");
    assert_eq!(state(repo), before);
}

const VALUES: &str = "good = 1\nfatal = 1\n";

/// A project whose package is at `source`, installed as editable in an ignored `.venv`.
fn editable(source: &str, setup: &str) -> Repo {
    let repo = Repo::new(&[
        (".gitignore", ".venv\n*.egg-info\n__pycache__\n"),
        ("pyproject.toml", &format!("[project]\nname = 'pkg'\nversion = '1'\n{setup}")),
        (source, VALUES),
        ("tests/test_pkg.py", "import pkg\n\ndef test():\n    assert pkg.fatal == 1\n"),
    ]);
    // pytest, pip and setuptools are borrowed from the machine, so that no index is needed.
    let install = r#"python3 -m venv --without-pip .venv
        python3 -c 'import pytest; print(pytest.__path__[0] + "/..")' >"$(echo .venv/lib/*/site-packages)/tools.pth"
        .venv/bin/python -m pip install -q --disable-pip-version-check --no-index --no-build-isolation -e .
        printf '#!%s\nimport sys, pytest\nsys.exit(pytest.console_main())\n' "$PWD/.venv/bin/python" >.venv/bin/pytest
        chmod +x .venv/bin/pytest"#;
    repo.sh(install).exits(0);
    repo
}

fn can_install() -> bool {
    let probe = std::process::Command::new("python3").args(["-c", "import setuptools, pip, pytest, wheel"]).output();
    crate::support::is_there("pip, pytest, setuptools or wheel", probe.is_ok_and(|output| output.status.success()))
}

#[test]
fn an_editable_install_with_a_src_layout() {
    needs!("make");
    if !can_install() {
        return;
    }
    let (source, repo) = ("src/pkg/__init__.py", editable("src/pkg/__init__.py", ""));
    catches(&repo, source, &[]);
    for recipe in [".venv/bin/pytest", ". .venv/bin/activate && PYTHONPATH=tests pytest"] {
        repo.commit(&[("Makefile", &format!("test:\n\t{recipe}\n"))]);
        catches(&repo, source, &[]);
    }
    let before = state(&repo);
    let reinstall = "python -m pip install -q --disable-pip-version-check --no-index --no-build-isolation -e .";
    repo.apply(list(&[swap(source, "good = 1", "good = 2")]), &["--dry-run", "--test", reinstall]).exits(0);
    assert_eq!(state(&repo), before);
}

#[test]
fn an_editable_install_whose_directory_has_another_name() {
    if can_install() {
        let setup = "[tool.setuptools]\npackages = ['pkg']\npackage-dir = {pkg = 'lib'}\n";
        catches(&editable("lib/__init__.py", setup), "lib/__init__.py", &[]);
    }
}

#[test]
fn a_deleted_module_is_not_found_in_the_checkout() {
    if !can_install() {
        return;
    }
    for (dir, setup) in [("src/pkg", ""), ("pkg", "[tool.setuptools]\npackages = ['pkg']\n")] {
        let repo = editable(&format!("{dir}/__init__.py"), setup);
        let files = [&format!("{dir}/used.py"), &format!("{dir}/unused.py"), "src/top.py"];
        let imports = if dir == "pkg" { "import pkg.used" } else { "import pkg.used, top" };
        repo.commit(&files.map(|file| (file, "x = 1\n")));
        repo.commit(&[("tests/test_imports.py", &format!("{imports}\n"))]);
        let delete = |file| json!({"file": file, "summary": "delete", "patch": format!("--- a/{file}\n+++ /dev/null\n@@ -1 +0,0 @@\n-x = 1\n")});
        let top = if dir == "pkg" { OK } else { "FALLBACK_FAIL" };
        let outside = repo.outside("venv");
        repo.sh("cp -a .venv ../venv").exits(0);
        // The stand-in with its own PYTHONPATH, and an environment that the fork knows nothing of.
        for test in ["PYTHONPATH= .venv/bin/pytest".to_owned(), format!("{}/bin/python -m pytest", outside.display())] {
            let ran = repo.apply(list(&files.map(delete)), &["--dry-run", "--test", &test]);
            ran.gives(&[OK, "FALLBACK_FAIL", top]);
        }
    }
}

#[test]
fn bytecode_of_another_state_is_never_used() {
    needs!("python3");
    let repo = Repo::new(&[(".gitignore", "__pycache__\n"), ("a.py", VALUES)]);
    // Every state has the same size, and now the same time.
    let suite = "touch -t 202001010000 a.py; python3 -c 'import a; assert a.fatal == 1'";
    repo.sh(suite).exits(0);
    catches(&repo, "a.py", &["--test", suite]);
    catches(&repo.with_env("PYTHONPYCACHEPREFIX", repo.outside("pyc")), "a.py", &["--test", suite, "--no-cache"]);
}

#[test]
fn an_npm_workspace() {
    needs!("npm");
    let repo = Repo::new(&[
        (".gitignore", "node_modules\npackage-lock.json\n"),
        ("package.json", r#"{"workspaces": ["packages/*"], "scripts": {"test": "node test.js"}}"#),
        ("packages/lib/package.json", r#"{"name": "lib", "version": "1.0.0"}"#),
        ("packages/lib/index.js", "exports.good = 1;\nexports.fatal = 1;\n"),
        (
            "test.js",
            "require('fs').rmSync(require.resolve('dep'));\nrequire('assert').equal(require('lib').fatal, 1);\n",
        ),
    ])
    .with_env("npm_config_update_notifier", "false");
    repo.run("npm", &["install", "--offline", "--no-audit", "--no-fund"]).exits(0);
    repo.write("node_modules/dep/index.js", "");
    catches(&repo, "packages/lib/index.js", &[]);
}

#[test]
fn cargo_builds_in_a_directory_of_its_own() {
    needs!("cargo");
    let repo = Repo::new(&[
        (".gitignore", "/target\nCargo.lock\n"),
        ("Cargo.toml", "[package]\nname = 'a'\nversion = '0.1.0'\nedition = '2021'\n[lib]\ndoctest = false\n"),
        ("src/lib.rs", "#[test]\nfn t() {\n    let _good = 1;\n    let fatal = 1;\n    assert_eq!(fatal, 1);\n}\n"),
    ]);
    let fixes = list(&[swap("src/lib.rs", "_good = 1", "_good = 2"), swap("src/lib.rs", "fatal = 1", "fatal = 2")]);
    let ran = repo.with_env("CARGO_TARGET_DIR", repo.outside("shared")).apply(fixes, &[]).exits(1);
    assert_eq!((text(&ran.json()["test_command"]), repo.subjects().len()), ("cargo test --workspace", 1));
    assert!(repo.read("src/lib.rs").contains("fatal = 1") && !repo.has("../shared") && !repo.has("target"));
}

#[test]
fn ignored_files_are_copied_afresh_for_each_run() {
    let repo = Repo::new(&[(".gitignore", ".env\ndata\n.cache\n"), ("a.txt", VALUES)]);
    repo.sh("echo KEY=1 >.env; mkdir data .cache; echo x >data/x; echo x >.cache/x").exits(0);
    let suite = "test -f .env || exit 0; rm .env data/x && mkdir left data/left .cache && grep 'fatal = 1' a.txt";
    catches(&repo, "a.txt", &["--test", suite]);
}

#[test]
fn built_files_are_not_taken_for_current() {
    needs!("make");
    let makefile = "test: out\n\tgrep 'fatal = 1' out\nout: a.txt\n\tcp a.txt out\n";
    let repo = Repo::new(&[(".gitignore", "out\n"), ("Makefile", makefile), ("a.txt", VALUES)]);
    repo.sh("make").exits(0);
    catches(&repo, "a.txt", &[]);
}

#[test]
fn copy_and_setup_give_the_fork_what_it_lacks() {
    let repo = Repo::new(&[(".gitignore", ".cache\n"), ("a.txt", VALUES)]);
    repo.write(".cache/model", "");
    repo.sh("git config fix.copy .cache; git config fix.setup 'cp a.txt built'").exits(0);
    catches(&repo, "a.txt", &["--test", "test -f .cache/model && cmp a.txt built && grep 'fatal = 1' built"]);
}

#[test]
fn submodules_are_filled() {
    let repo = Repo::new(&[("a.txt", VALUES)]);
    let add = "git init -q ../lib; cd ../lib; echo 'fatal = 1' >wanted; git add .; git commit -qm x; cd ../repo
        git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm lib; rm -rf ../lib";
    repo.sh(add).exits(0);
    catches(&repo, "a.txt", &["--test", "mkdir lib/left && grep -f lib/wanted a.txt"]);
}

#[test]
fn a_sparse_checkout_is_whole_in_the_fork_and_stays_sparse() {
    let repo = Repo::new(&[("in/a.txt", VALUES), ("out/wanted", "fatal = 1\n"), ("out/b.txt", "old\n")]);
    repo.git(&["sparse-checkout", "set", "--sparse-index", "in"]);
    catches(&repo, "in/a.txt", &["--test", "grep -f out/wanted in/a.txt"]);
    repo.apply(list(&[good("out/b")]), &["--test", "grep new out/b.txt"]).exits(0).gives(&[OK]);
    assert_eq!((repo.git(&["show", "HEAD:out/b.txt"]), repo.status()), ("new".into(), String::new()));
    assert!(!repo.has("out"));
}

#[test]
fn a_suite_sees_neither_gits_variables_nor_forge_tokens() {
    let repo = abc();
    let hooked =
        repo.with_env("GIT_DIR", repo.dir.join(".git")).with_env("GIT_INDEX_FILE", repo.dir.join(".git/index"));
    let suite = "test -z \"$GIT_DIR$GIT_INDEX_FILE$GH_TOKEN\" && test \"$MINE\" = 1 && git init -q --bare scratch";
    hooked.with_env("GH_TOKEN", "x").with_env("MINE", "1").apply(all_good(), &["--test", suite]).exits(0);
    assert_eq!((repo.git(&["config", "core.bare"]), repo.status()), ("false".into(), String::new()));
}

#[test]
fn the_fork_is_outside_is_reused_and_is_made_again_when_lost() {
    let repo = abc();
    let flags = ["--dry-run", "--no-cache", "--test", "pwd >>\"$HOME/places\""];
    for damage in [":", "rm \"$(head -1 ~/places)/.git\"", "rm -rf ~/.cache", "rm -rf .git/worktrees", ":"] {
        repo.apply(all_good(), &flags).exits(0);
        repo.sh(damage).exits(0);
    }
    let places = repo.read("../home/places");
    let first = places.lines().next().unwrap();
    assert!(first.starts_with(repo.home().join(".cache/git-fix").to_str().unwrap()), "{first}");
    assert!(places.lines().all(|place| place == first), "{places}");
}

#[test]
fn an_ignored_link_to_tracked_code_leads_to_the_forks() {
    let repo = Repo::new(&[(".gitignore", "/current\n/absolute\n"), ("src/a.txt", VALUES)]);
    repo.sh("ln -s src current; ln -s \"$PWD/src/a.txt\" absolute").exits(0);
    for file in ["current/a.txt", "absolute"] {
        catches(&repo, "src/a.txt", &["--test", &format!("grep 'fatal = 1' {file}")]);
    }
}

#[test]
fn a_read_only_directory_that_a_suite_leaves_is_cleared() {
    let repo = abc();
    let suite = format!("mkdir -p left/in && : >left/in/x && chmod 0 left/in && chmod 500 left && {SUITE}");
    let findings = saved(&repo, list(&[good("a"), bad("b")]));
    if let Some(ran) = unprivileged(&repo, &["apply", &findings, "--format=json", "--test", &suite]) {
        repo.sh("chmod -R u+rwx ~/.cache").exits(0);
        ran.exits(1).gives(&[OK, "FALLBACK_FAIL"]);
    }
}

#[test]
fn ignored_files_are_current_in_a_directory_where_a_fix_adds_one() {
    let repo = Repo::new(&[(".gitignore", ".env\n")]);
    let adds = list(&[json!({"file": "cfg/deep/example", "summary": "add", "old": "", "new": "x\n"})]);
    for value in ["first", "second one"] {
        repo.write("cfg/.env", value);
        repo.write("cfg/deep/.env", value);
        let test =
            format!("grep -q '{value}' cfg/.env && grep -q '{value}' cfg/deep/.env && grep -qx x cfg/deep/example");
        repo.apply(adds.clone(), &["--dry-run", "--test", &test]).exits(0).gives(&[OK]);
    }
}

#[test]
fn a_copied_directory_may_hold_tracked_files() {
    let repo = Repo::new(&[(".gitignore", "*.bin\n"), ("data/kept", "old\n"), ("data/gone", "x\n")]);
    repo.git(&["config", "fix.copy", "data"]);
    repo.sh("touch data/ignored.bin data/untracked");
    let deletes = "--- a/data/gone\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n";
    let findings =
        list(&[json!({"file": "data/gone", "summary": "drop", "patch": deletes}), swap("data/kept", "old", "new")]);
    let test = "cd data && [ -e ignored.bin ] && [ -e untracked ] && [ ! -e gone ] && grep -qx new kept";
    repo.apply(findings, &["--test", test]).exits(0).gives(&[OK, OK]);
}
