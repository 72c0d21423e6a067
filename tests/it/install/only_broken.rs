//! The hooks block only what is really broken, and only what a push adds.

use super::with_remote;
use crate::support::{Ran, Repo, needs};

fn hooked(files: &[(&str, &str)]) -> Repo {
    let repo = with_remote(Repo::new(files));
    repo.git(&["push", "-q", "origin", "main", "work"]);
    repo.fix(&["hooks", "install", "pre-push", "pre-commit"]).exits(0);
    repo
}

fn commit(repo: &Repo, path: &str, content: impl AsRef<[u8]>) -> Ran {
    repo.write(path, content);
    repo.git(&["add", "-A"]);
    repo.run("git", &["commit", "-qm", "Add a file"])
}

fn push(repo: &Repo) -> Ran {
    repo.run("git", &["push", "-q", "--force", "origin", "work"])
}

/// Pushes these files to main, past the hooks.
fn main_gains(repo: &Repo, files: &[(&str, &str)]) {
    repo.git(&["switch", "-q", "main"]);
    repo.commit(files);
    repo.sh("git push -q --no-verify origin main; git switch -q work").exits(0);
}

#[test]
fn files_that_only_look_broken_pass() {
    needs!("node");
    let repo = hooked(&[("a.txt", "a\n")]);
    for (path, content) in [
        ("chart/templates/service.yaml", "{{- if .Values.on }}\nname: {{ .Release.Name }}-web\n{{- end }}\n"),
        ("src/App.js", "export const App = () => <div className=\"a\">hello</div>;\n"),
        ("src/typed.js", "// @flow\nfunction f(a: number): number { return a; }\n"),
        ("docs/merging.md", "A conflict:\n\n```\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n```\n"),
    ] {
        commit(&repo, path, content).exits(0);
    }
    push(&repo).exits(0);
    commit(&repo, "src/less.js", "const a = < 1;\n").exits(1).says("SYNTAX_FAIL");
}

#[test]
fn jsx_in_a_js_file_is_checked_by_the_projects_compiler() {
    let Some(packages) = crate::support::package("node-runners/node_modules") else { return };
    let repo = hooked(&[(".gitignore", "node_modules\n")]);
    std::os::unix::fs::symlink(packages, repo.dir.join("node_modules")).unwrap();
    commit(&repo, "App.js", "export const App = () => <a>hello</a>;\n").exits(0);
    commit(&repo, "App.js", "export const App = () => <a>hello</b>;\n").exits(1).says("App.js:1:");
}

#[test]
fn a_file_under_a_filter_is_read_as_its_author_wrote_it() {
    let repo = hooked(&[(".gitattributes", "*.json filter=hide\n")]);
    repo.git(&["config", "filter.hide.clean", "base64"]);
    commit(&repo, "one-way.json", "{\"a\": 1}\n").exits(0);
    repo.git(&["config", "filter.hide.smudge", "base64 -d"]);
    commit(&repo, "both-ways.json", "{\"a\": 1}\n").exits(0);
    push(&repo).exits(0);
    commit(&repo, "both-ways.json", "{\"a\": }\n").exits(1).says("SYNTAX_FAIL");
}

#[test]
fn a_source_file_saved_as_utf16_fails() {
    let wide = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let repo = hooked(&[("a.py", "a = 1\n")]);
    commit(&repo, "a.yaml", wide("a: 1\n")).exits(0);
    commit(&repo, "a.py", wide("a = 1\n")).exits(1).says("a.py is saved as UTF-16");
    repo.fix(&["verify", "--staged", "--no-test"]).exits(1).says("SYNTAX_FAIL");
}

#[test]
fn what_the_remote_has_is_not_judged() {
    for catch_up in ["git rebase -q main", "git merge -q --no-edit main"] {
        let repo = hooked(&[("a.json", "1\n")]);
        commit(&repo, "a.json", "2\n").exits(0);
        push(&repo).exits(0);
        main_gains(&repo, &[("fixtures/broken.json", "{")]);
        repo.sh(catch_up).exits(0);
        push(&repo).exits(0);
        repo.commit(&[("mine.json", "{")]);
        push(&repo).exits(1).says("mine.json");
    }
}

#[test]
fn markers_that_a_merge_leaves_are_the_pushs_own() {
    let repo = hooked(&[("a.txt", "1\n")]);
    commit(&repo, "a.txt", "2\n").exits(0);
    push(&repo).exits(0);
    main_gains(&repo, &[("a.txt", "3\n")]);
    repo.run("git", &["merge", "main"]).exits(1);
    repo.commit(&[]);
    push(&repo).exits(1).says("adds conflict markers to a.txt");
}

#[test]
fn concluding_a_merge_does_not_judge_the_other_side() {
    let repo = hooked(&[("a.txt", "1\n")]);
    commit(&repo, "a.txt", "2\n").exits(0);
    main_gains(&repo, &[("a.txt", "3\n"), ("fixtures/broken.json", "{")]);
    repo.run("git", &["merge", "main"]).exits(1);
    repo.sh("git commit -qam Merge").exits(1).says("adds conflict markers to a.txt");
    commit(&repo, "a.txt", "4\n").exits(0);
}

#[test]
fn tests_that_fail_without_the_push_do_not_block_it() {
    let tap = "echo 1..2; for name in a b; do grep -q good $name || { printf 'not '; red=1; }; echo ok $name; done; exit $red";
    let repo = hooked(&[(".gitfix", "[fix]\ntest = sh test.sh\n"), ("test.sh", tap), ("a", "good\n"), ("b", "bad\n")]);
    commit(&repo, "a", "still good\n").exits(0);
    push(&repo).exits(0).says("1 test failed before");
    commit(&repo, "a", "bad\n").exits(0);
    push(&repo).exits(1).says("new failures: a");

    repo.git(&["push", "-q", "--no-verify", "origin", "work"]);
    commit(&repo, "a", "still bad\n").exits(0);
    push(&repo).exits(1).says("red without this change too");
}

#[test]
fn a_push_says_when_tests_did_not_run() {
    let repo = hooked(&[("a.txt", "1\n")]);
    assert_eq!(commit(&repo, "a.txt", "2\n").exits(0).stderr, "");
    push(&repo).exits(0).says("tests not run: no test suite found");

    let manifest = r#"{"scripts": {"test": "jest"}, "devDependencies": {"jest": "1"}}"#;
    repo.commit(&[(".gitfix", "[fix \"suite.root\"]\ncommand = true\n"), ("web/package.json", manifest)]);
    push(&repo).exits(0).says("some tests could not run: in web/:");
}
