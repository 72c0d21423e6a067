//! The script of `action.yml`, against the real Gitea.

use serde_json::Value;

use super::forges::{Gitea, OWNER, Server, Site};
use crate::support::{PROJECT, Ran, needs};

const FILES: &[(&str, &str)] = &[
    ("a.py", "import os\n"),
    ("b.py", "import sys\n"),
    ("ruff.toml", "lint.select = ['F401']\n"),
    (".gitfix", "[fix]\ntest = \"! env | grep -i token && grep -q sys b.py\"\n"),
];

/// A job on a fresh checkout of `main`, with no login but the token.
fn job(site: &Site<Gitea>, run: &str, options: &str) -> Ran {
    site.repo.sh("git switch -q main; git branch -qD fixes; git config --global --unset credential.helper");
    let variables = [
        ("GITHUB_SERVER_URL", site.forge.url()),
        ("GITHUB_API_URL", &format!("{}/api/v1", site.forge.url())),
        ("GITHUB_REPOSITORY", &site.forge.path),
        ("GITHUB_OUTPUT", "../output"),
        ("INPUT_TOKEN", site.forge.token(OWNER)),
        ("INPUT_BRANCH", "fixes"),
        ("INPUT_TITLE", "Apply \"verified\" fixes"),
        ("INPUT_RUN", run),
        ("INPUT_OPTIONS", options),
    ];
    let repo = variables.iter().fold(site.repo.clone(), |repo, (name, value)| repo.with_env(name, value));
    repo.run(&format!("{PROJECT}/packaging/action"), &[])
}

#[test]
fn the_action_proposes_the_fixes_that_pass_and_replaces_only_its_own() {
    needs!("ruff", "curl", "jq");
    let Some(site) = Site::gitea(FILES) else { return };
    job(&site, "", "").exits(0);
    let proposal = site.forge.proposals().remove(0);
    assert!(proposal.branch == "fixes" && proposal.body.contains("b.py"), "{proposal:?}");
    assert_eq!(site.repo.git(&["diff", "--name-only", "main", &site.tip("fixes")]), "a.py");
    assert!(site.repo.read("../output").trim().ends_with(&format!("/pulls/{}", proposal.number)));

    job(&site, "echo 'import re' >a.py", "-m 'refactor: use $re'").exits(0);
    assert_eq!(site.repo.git(&["log", "--format=%s", &format!("main..{}", site.tip("fixes"))]), "refactor: use $re");
    assert_eq!(site.forge.proposals().len(), 1);
    let pull = site.forge.call(OWNER, "GET", &format!("pulls/{}", proposal.number), Value::Null);
    assert_eq!(pull["title"], "Apply \"verified\" fixes");

    let address = site.forge.url().replace("://", &format!("://{OWNER}:{}@", site.forge.token(OWNER)));
    let person = site.repo.with_env("GIT_COMMITTER_EMAIL", "person@example.com");
    let theirs = person.commit(&[("a.py", "import re\nimport json\n")]);
    person.git(&["push", "-q", &format!("{address}/{}.git", site.forge.path), "fixes"]);
    job(&site, "", "").exits(1).says("somebody else has committed");
    assert_eq!(site.tip("fixes"), theirs);
    job(&site, "true", "").exits(0).says("nothing to propose");
}
