//! Which linters run, and in which parts of a monorepo.

use super::{lint, verdicts};
use crate::support::{Repo, needs};

const SCRIPT: &str = "let a = 1;\na.b();\n";

#[test]
fn each_part_is_linted_with_its_own_configuration() {
    needs!("biome", "codespell");
    let repo = Repo::new(&[
        (".codespellrc", "[codespell]\n"),
        ("a.js", SCRIPT),
        ("a.txt", "recieve\n\nseperate\n"),
        ("docs/.codespellrc", "[codespell]\nignore-words-list = recieve\n"),
        ("docs/a.txt", "recieve\n\nseperate\n"),
        ("web/biome.json", "{}"),
        ("web/a.js", SCRIPT),
        ("test/fixtures/biome.json", "{}"),
        ("test/fixtures/a.js", SCRIPT),
    ]);
    let ran =
        lint(&repo, &["--no-test", "-n"]).exits(0).says("linted with biome in web, codespell, codespell in docs,");
    assert_eq!(
        verdicts(&ran),
        ["a.txt:1 VERIFIED", "a.txt:3 VERIFIED", "docs/a.txt:3 VERIFIED", "web/a.js:1 VERIFIED"]
    );
    assert_eq!(verdicts(&lint(&repo, &["biome", "--no-test", "-n"]).exits(0)), ["web/a.js:1 VERIFIED"]);
    assert_eq!(verdicts(&lint(&repo.at("docs"), &["--no-test"]).exits(0)), ["docs/a.txt:3 VERIFIED"]);
}

#[test]
fn arguments_go_to_the_primary_linter_or_else_the_only_one() {
    needs!("ruff", "typos");
    let repo = Repo::new(&[("typos.toml", ""), ("a.txt", "recieve\n"), ("b.txt", "recieve\n")]);
    assert_eq!(verdicts(&lint(&repo, &["--", "a.txt"]).exits(0)), ["a.txt:1 VERIFIED"]);
    repo.commit(&[("a.py", "import os\n")]);
    assert_eq!(verdicts(&lint(&repo, &["--", "--select=F401"]).exits(0)), ["a.py:1 VERIFIED"]);
}

#[test]
fn a_detected_linter_that_cannot_run_does_not_stop_the_others() {
    needs!("ruff", "typos");
    let repo = Repo::new(&[("typos.toml", "nonsense = 1\n")]);
    lint(&repo, &[]).exits(3).says("nonsense");
    repo.commit(&[("a.py", "import os\n")]);
    lint(&repo, &["ruff", "typos"]).exits(3).says("nonsense");
    lint(&repo, &[]).exits(0).says("skipped, and git fix lint typos shows why").gives(&["VERIFIED"]);
}
