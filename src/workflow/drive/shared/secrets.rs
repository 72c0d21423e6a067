//! The values that an agent can see in its fork, and that must not reach the forge.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::config::Settings;
use crate::repo::Repo;

/// Parts of a name that say that its value is a secret.
const SECRET_NAMES: [&str; 9] = ["TOKEN", "SECRET", "PASS", "PWD", "KEY", "CREDENTIAL", "PRIVATE", "COOKIE", "AUTH"];
const SHORTEST_NAMED: usize = 6;
const SHORTEST_UNNAMED: usize = 20;
/// Secrets are kept in small files near the top, and an ignored directory may hold a whole build.
const LARGEST_FILE: u64 = 64 << 10;
const MOST_FILES: usize = 2000;
const NOT_SEARCHED: [&str; 5] = ["node_modules", ".venv", "venv", "target", ".clud"];

/// Where `text` has taken a secret-like value from, if it has: a variable's name or a file's path.
pub fn source_of_secret(repo: &Repo, settings: &Settings, text: &str) -> Result<Option<String>> {
    for (name, value) in std::env::vars_os() {
        let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
        if secrets_in(&name, &value).iter().any(|secret| text.contains(secret)) {
            return Ok(Some(format!("${name}")));
        }
    }
    for file in copied_files(repo, settings)? {
        let Ok(content) = fs::read_to_string(&file) else { continue };
        let mut secrets = content.lines().flat_map(|line| {
            let (name, value) = line.split_once(['=', ':']).unwrap_or_default();
            secrets_in(name, value).into_iter().chain(secrets_in("", line))
        });
        if secrets.any(|secret| text.contains(secret)) {
            return Ok(Some(file.strip_prefix(repo.root()).unwrap_or(&file).display().to_string()));
        }
    }
    Ok(None)
}

/// The small files that a fork gets from the checkout although git does not have them, nearest the top first.
fn copied_files(repo: &Repo, settings: &Settings) -> Result<Vec<PathBuf>> {
    let named = settings.copy.iter().cloned().chain(repo.worktree().ignored_paths()?);
    let mut paths: Vec<PathBuf> = named.map(|path| repo.root().join(path.as_path())).collect();
    let mut next = 0;
    while next < paths.len() && paths.len() < MOST_FILES {
        let path = &paths[next];
        let is_searched = !NOT_SEARCHED.iter().any(|name| path.ends_with(name));
        if is_searched && let Ok(children) = fs::read_dir(path) {
            paths.extend(children.flatten().take(MOST_FILES).map(|child| child.path()));
        }
        next += 1;
    }
    paths.retain(|path| path.metadata().is_ok_and(|file| file.is_file() && file.len() <= LARGEST_FILE));
    Ok(paths)
}

/// The parts of a value that look secret: by the name that it has, as a URL's password, or as a random string.
fn secrets_in<'v>(name: &str, value: &'v str) -> Vec<&'v str> {
    let value = value.split(" #").next().unwrap_or(value).trim().trim_matches(['"', '\'', ',']);
    if Path::new(value).is_absolute() && Path::new(value).exists() {
        return Vec::new();
    }
    let name = name.to_uppercase().replace("AUTHOR_", "");
    let mut secrets = Vec::new();
    if value.len() >= SHORTEST_NAMED && SECRET_NAMES.iter().any(|part| name.contains(part)) {
        secrets.push(value);
    }
    if let Some((_, rest)) = value.split_once("://")
        && let Some((login, _)) = rest.split_once('@')
        && let Some((_, password)) = login.split_once(':')
        && password.len() >= SHORTEST_NAMED
    {
        secrets.push(password);
    }
    let is_random = |word: &&str| {
        let digits = word.chars().filter(char::is_ascii_digit).count();
        word.len() >= SHORTEST_UNNAMED && digits >= 3 && digits < word.len()
    };
    secrets.extend(value.split(|c: char| !c.is_ascii_alphanumeric()).filter(is_random));
    secrets
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_secret_by_its_name_or_its_looks() {
        for (name, value, wanted) in [
            ("export db_password", " \"correct horse\" # the old one", vec!["correct horse"]),
            ("DATABASE_URL", "postgres://app:hunter22@db/app", vec!["hunter22"]),
            ("STRIPE", "sk_4eC39HqLyjWDarjtT1zdp7dc", vec!["4eC39HqLyjWDarjtT1zdp7dc"]),
            ("GIT_AUTHOR_NAME", "Some Body", vec![]),
            ("PWD", "/", vec![]),
            ("USE_TOKEN", "true", vec![]),
            ("MODE", "development", vec![]),
        ] {
            assert_eq!(secrets_in(name, value), wanted, "{name}");
        }
    }
}
