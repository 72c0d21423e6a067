//! Stands in for the texts that depend on where a scratch repository is.

use sha2::{Digest, Sha256};

use super::project::PLAN;
use crate::support::Repo;

/// Each placeholder, with its text in one scratch repository.
pub struct Placeholders(Vec<(&'static str, String)>);

impl Placeholders {
    pub fn of(repo: &Repo) -> Self {
        let root = repo.dir.to_str().unwrap();
        let scratch = repo.dir.parent().unwrap().to_str().unwrap();
        Self(vec![
            ("<scratch>", scratch.to_owned()),
            ("<forks-key>", digest(&[&format!("{root}/.git")])[..16].to_owned()),
            ("<plan-key>", digest(&[root, "work", PLAN])),
        ])
    }

    pub fn hide(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, (placeholder, real)| text.replace(real, placeholder))
    }

    pub fn fill(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, (placeholder, real)| text.replace(placeholder, real))
    }
}

/// How the release makes a file's name from paths. A binary that did it otherwise would not find those files.
fn digest(parts: &[&str]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hasher.finalize()[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}
