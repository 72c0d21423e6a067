//! Hooks, man pages, completions, `setup` and `doctor`.

mod completion;
mod doctor;
mod hooks;
mod manual;
mod only_broken;
mod push;
mod setup;

use std::path::Path;

use crate::support::{BINARY, Repo};

/// A repository whose user has run `cargo install`, so that `setup` writes nowhere but in that home.
fn after_cargo_install() -> Repo {
    with_binary_in(Repo::new(&[]), ".cargo/bin")
}

fn with_binary_in(repo: Repo, dir: &str) -> Repo {
    let bin = repo.home().join(dir);
    std::fs::create_dir_all(&bin).unwrap();
    std::os::unix::fs::symlink(BINARY, bin.join("git-fix")).unwrap();
    first_on_path(&repo, &bin)
}

fn first_on_path(repo: &Repo, dir: &Path) -> Repo {
    let inherited = std::env::var_os("PATH").unwrap();
    repo.with_env(
        "PATH",
        std::env::join_paths([dir.to_owned()].into_iter().chain(std::env::split_paths(&inherited))).unwrap(),
    )
}

/// A `PATH` with these programs and no other.
fn with_only(repo: &Repo, programs: &[&str]) -> Repo {
    let bin = repo.outside("only");
    std::fs::create_dir(&bin).unwrap();
    for name in programs {
        let program = if *name == "git-fix" { BINARY.into() } else { which::which(name).unwrap() };
        std::os::unix::fs::symlink(program, bin.join(name)).unwrap();
    }
    repo.with_env("PATH", bin)
}

fn with_remote(repo: Repo) -> Repo {
    repo.sh("git init -q --bare ../remote.git; git remote add origin \"$PWD/../remote.git\"").exits(0);
    repo
}
