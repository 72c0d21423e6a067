//! On real packages, the same tree as the linter's own fixer.

use super::lint;
use crate::support::{Repo, needs, package};

#[track_caller]
pub fn ends_like_its_own_fixer(repo: &Repo, args: &[&str], own: &str) {
    let start = repo.head();
    repo.sh(&format!("{own} || [ $? -lt 100 ]")).exits(0);
    let expected = repo.commit(&[]);
    assert_ne!(repo.git(&["diff", &start, &expected]), "");
    repo.git(&["reset", "-q", "--hard", &start]);
    lint(repo, &[&["--no-test", "--no-formatter"], args].concat()).exits(0);
    assert_eq!(repo.git(&["diff", &expected, "HEAD"]), "", "{own}");
    repo.git(&["reset", "-q", "--hard", &start]);
}

#[test]
fn toolz_ends_as_under_ruff() {
    needs!("ruff");
    let Some(sources) = package("toolz-0.12.1") else { return };
    let repo = Repo::of_package(&sources);
    ends_like_its_own_fixer(&repo, &["ruff"], "ruff check -n --fix");
    ends_like_its_own_fixer(&repo, &["ruff", "--unsafe"], "ruff check -n --fix --unsafe-fixes");
}

#[test]
fn minimist_ends_as_under_eslint() {
    needs!("eslint");
    let Some(sources) = package("minimist-1.2.8") else { return };
    let repo = Repo::of_package(&sources);
    let rules = ["no-var", "prefer-const", "prefer-arrow-callback", "object-shorthand", "prefer-template", "curly"];
    let rules = rules.map(|rule| format!("'{rule}': 'error'")).join(", ");
    let config = format!("module.exports = [{{languageOptions: {{sourceType: 'commonjs'}}, rules: {{{rules}}}}}];\n");
    repo.commit(&[("eslint.config.js", &config)]);
    ends_like_its_own_fixer(&repo, &["eslint"], "eslint --fix .");
}

#[test]
fn minimist_ends_as_under_biome() {
    needs!("biome");
    let Some(sources) = package("minimist-1.2.8") else { return };
    let repo = Repo::of_package(&sources);
    repo.commit(&[("biome.json", "{}")]);
    ends_like_its_own_fixer(&repo, &["biome"], "biome lint --write");
    ends_like_its_own_fixer(&repo, &["biome", "--unsafe"], "biome lint --write --unsafe");
}
