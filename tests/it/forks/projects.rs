//! Projects whose tools depend on the git directory, or on where the checkout is.

use super::*;
use crate::support::package;

#[test]
fn an_unlocked_git_crypt_repository() {
    needs!("git-crypt");
    let repo = Repo::unborn(&[]);
    repo.sh("git-crypt init; echo '*.txt filter=git-crypt diff=git-crypt' >.gitattributes").exits(0);
    let repo = repo.started_with(&[("a.txt", "old\n"), ("b.txt", "secret\n")]);
    repo.git(&["config", "fix.test", &format!("grep -qx secret b.txt && {SUITE}")]);
    repo.apply(list(&[swap("a.txt", "old", "bad")]), &[]).exits(1).gives(&["FALLBACK_FAIL"]);
    for (findings, flags) in [(mend(), vec![]), (prose(), vec!["--fixer", &fixer(&repo, ":")])] {
        repo.apply(findings, &flags).exits(0).gives(&[OK]);
        assert!(repo.read("a.txt") == "new\n" && repo.git(&["cat-file", "blob", "HEAD:a.txt"]).contains("GITCRYPT"));
        repo.fix(&["undo"]).exits(0);
    }
    repo.sh("cd \"$(git fix fork one)\"; grep -x secret b.txt").exits(0);
}

#[test]
fn a_fixer_changes_a_file_under_git_lfs() {
    needs!("git-lfs");
    let repo = Repo::unborn(&[]);
    repo.sh("git lfs install; git lfs track '*.txt'").exits(0);
    let repo = repo.started_with(&[("a.txt", "old\n")]);
    repo.apply(prose(), &["--fixer", &fixer(&repo, "git checkout -q main"), "--test", SUITE]).exits(0).gives(&[OK]);
    repo.sh("grep -x new a.txt; git show HEAD:a.txt | grep oid; git lfs fsck").exits(0);
}

/// `repo` with the programs of an installed npm package on `PATH`.
fn with_tool(repo: Repo, installed: &str) -> Option<Repo> {
    let bin = package(installed)?.join("node_modules/.bin");
    Some(repo.with_env("PATH", format!("{}:{}", bin.display(), crate::support::PATH.display())))
}

/// A dry run in which the suite catches the bad fix of `a.txt`, and passes the good one of `b.txt`.
#[track_caller]
fn catches(repo: &Repo, suite: &str) {
    let fixes = list(&[swap("a.txt", "old", "bad"), swap("b.txt", "old", "new")]);
    repo.apply(fixes, &["--dry-run", "--test", suite]).exits(1).gives(&["FALLBACK_FAIL", OK]);
}

#[test]
fn yarn_with_plug_n_play_and_the_global_cache() {
    let Some(repo) = with_tool(project(), "yarn4") else { return };
    let repo = repo.with_env("YARN_ENABLE_TELEMETRY", "0").with_env("YARN_ENABLE_NETWORK", "0");
    // A package with a peer dependency gets a virtual path.
    for (name, more) in [("plain", json!({})), ("peered", json!({"peerDependencies": {"plain": "*"}}))] {
        let manifest = crate::support::with(json!({"name": name, "version": "1.0.0"}), more);
        repo.write("../package/package.json", manifest.to_string());
        repo.write(
            "../package/index.js",
            if name == "plain" { "exports.word = 'old'" } else { "module.exports = require('plain')" },
        );
        repo.sh(&format!("tar -czf {name}.tgz -C .. package")).exits(0);
    }
    let manifest = json!({"dependencies": {"plain": "file:plain.tgz", "peered": "file:peered.tgz"}});
    repo.write("package.json", manifest.to_string());
    repo.write(
        "test.js",
        "require('assert').equal(require('fs').readFileSync('a.txt', 'utf8').trim(), require('peered').word)",
    );
    repo.sh("echo '.pnp.*\n.yarn' >.gitignore; : >yarn.lock; yarn install; grep -q __virtual__/peered .pnp.cjs")
        .exits(0);
    repo.commit(&[]);
    catches(&repo, "yarn node test.js");
}

#[test]
fn yarn_starts_without_the_token_that_npmrc_names() {
    let Some(repo) = with_tool(project(), "node-runners") else { return };
    let manifest = json!({"scripts": {"test": format!("test -z \"$GITHUB_TOKEN\" && {SUITE}")}});
    repo.commit(&[
        (".npmrc", "//registry.invalid/:_authToken=${GITHUB_TOKEN}\n"),
        ("package.json", &manifest.to_string()),
    ]);
    repo.write("../home/.yarnrc", "disable-self-update-check true\n");
    catches(&repo.with_env("GITHUB_TOKEN", "secret"), "yarn --offline test");
}

/// A workspace whose one task depends on files that its cache does not know of.
fn workspace(tool: &str, settings: &str) -> Option<Repo> {
    let repo = with_tool(project(), tool)?;
    let root = json!({"name": "root", "packageManager": "npm@10.0.0", "workspaces": ["lib"]});
    let lib = json!({"name": "lib", "version": "1.0.0", "scripts": {"test": format!("cd .. && {SUITE}")}});
    repo.write("package.json", root.to_string());
    repo.write("lib/package.json", lib.to_string());
    repo.write(format!("{tool}.json"), settings);
    repo.write(".gitignore", ".turbo\n.nx\nnode_modules\n");
    repo.write("../home/.npmrc", "update-notifier=false\n");
    repo.sh("npm install --offline --no-audit --no-fund").exits(0);
    repo.commit(&[]);
    Some(repo)
}

/// Fills the cache with a pass, and checks that a run neither believes nor changes it.
fn ignores_cache(repo: &Repo, suite: &str, replayed: &str) {
    repo.sh(suite).exits(0);
    repo.sh(suite).exits(0).says(replayed);
    let files = || repo.sh("find . -name .git -prune -o -type f -printf '%p %T@\\n' | sort").stdout;
    let before = files();
    catches(repo, suite);
    assert_eq!(files(), before);
}

#[test]
fn turbos_cache_is_neither_believed_nor_written() {
    let Some(repo) = workspace("turbo", r#"{"tasks": {"test": {}}}"#) else { return };
    let repo = repo.with_env("TURBO_TELEMETRY_DISABLED", "1").with_env("TURBO_NO_UPDATE_NOTIFIER", "1");
    ignores_cache(&repo, "turbo run test", "cache hit");
    ignores_cache(&repo.with_env("TURBO_CACHE_DIR", repo.dir.join(".turbo/shared")), "turbo run test", "cache hit");
}

#[test]
fn nxs_cache_is_neither_believed_nor_written() {
    let settings = r#"{"targetDefaults": {"test": {"cache": true}}, "neverConnectToCloud": true, "analytics": false}"#;
    let Some(repo) = workspace("nx", settings) else { return };
    let modules = package("nx").unwrap().join("node_modules");
    repo.sh(&format!("ln -s '{}/nx' node_modules/nx", modules.display())).exits(0);
    let shared = repo.with_env("NX_DAEMON", "false").with_env("NX_CACHE_DIRECTORY", repo.dir.join(".nx/cache"));
    ignores_cache(&shared, "nx run lib:test", "from the cache");
}

#[test]
fn express_serves_no_file_from_under_a_dot_directory() {
    let Some(express) = package("express") else { return };
    let repo = project().with_env("NODE_PATH", express.join("node_modules"));
    let test = "const app = require('express')().get('/', (_, reply) => reply.sendFile(__dirname + '/a.txt'));
        const server = app.listen(0, '127.0.0.1', async () => {
            const reply = await fetch('http://127.0.0.1:' + server.address().port);
            process.exit(await reply.text() === 'old\\n' ? 0 : 1);
        });";
    repo.commit(&[("test.js", test)]);
    try_with(&repo, "node test.js").exits(3).says("fix.forkDir");
    repo.git(&["config", "fix.forkDir", "~/forks"]);
    catches(&repo, "node test.js");
}
