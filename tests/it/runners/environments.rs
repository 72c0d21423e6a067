//! Python's tests run in the environment that has the project's dependencies, wherever its tool keeps that.

use super::{SOURCE, UNITTEST, assert_sorts_out, project};
use crate::support::{Repo, needs};

const PYPROJECT: &str = "[project]\nname = \"a\"\nversion = \"1\"\nrequires-python = \">=3.9\"\n";

fn python_project(more: &[(&str, &str)]) -> Repo {
    let tests = format!("import dependency\n{UNITTEST}");
    project(&[&[("a.py", SOURCE), ("tests.py", &tests)], more].concat())
}

/// Gives the environment a module that no other has.
fn add_dependency(repo: &Repo, python: &str) {
    let script = "import sysconfig; open(sysconfig.get_path('purelib') + '/dependency.py', 'w')";
    repo.sh(&format!("{python} -c \"{script}\"")).exits(0);
}

#[test]
fn uv_in_the_project_and_outside_it() {
    needs!("uv", "python3");
    for place in [".venv", "../environment"] {
        let repo = python_project(&[("pyproject.toml", PYPROJECT)]);
        let repo = repo.with_env("UV_PROJECT_ENVIRONMENT", repo.dir.join(place));
        repo.sh("uv sync --quiet --offline").exits(0);
        repo.commit(&[]);
        add_dependency(&repo, &format!("{place}/bin/python"));
        assert_sorts_out(&repo, "a.py");
    }
}

#[test]
fn poetry_in_its_cache() {
    needs!("poetry");
    let repo = python_project(&[("pyproject.toml", &format!("{PYPROJECT}[tool.poetry]\npackage-mode = false\n"))]);
    add_dependency(&repo.with_env("POETRY_VIRTUALENVS_OPTIONS_NO_PIP", "true"), "poetry run python");
    assert_sorts_out(&repo, "a.py");
}

/// A virtual environment with conda's marks stands in for one, since a real one is a large download.
#[test]
fn conda_by_the_name_in_environment_yml() {
    needs!("python3");
    let repo = python_project(&[("environment.yml", "name: science  # for the team\n")]);
    repo.sh("cd; python3 -m venv --without-pip envs/science; mkdir envs/science/conda-meta .conda").exits(0);
    repo.write("../home/.conda/environments.txt", format!("{}\n", repo.home().join("envs/science").display()));
    add_dependency(&repo, "../home/envs/science/bin/python");
    assert_sorts_out(&repo, "a.py");
}
