//! Pull request mode, on a real Gitea and through the real `gh` and `glab`.

mod action;
mod bots;
mod faults;
mod flow;
pub mod forges;
mod gates;
mod logins;
mod packets;
mod requests;
mod threads;

use forges::{Gitea, REVIEWER, Server, Site};

use crate::support::{Ran, Repo};

const AUTO: [&str; 2] = ["--mode=auto", "--i-understand-the-risk"];
const BASE: [(&str, &str); 2] =
    [("base.txt", "base\n"), (".gitfix", "[fix]\ntest = ! grep -q broken a.txt\ncanary = off\n")];

/// Twenty lines: `line 1` and so on.
fn lines() -> String {
    (1..=20).map(|line| format!("line {line}\n")).collect()
}

/// Opens a draft that adds `a.txt`.
fn draft<S: Server>(site: &Site<S>) -> u64 {
    site.push(&[("a.txt", &lines())]);
    site.forge.open_pull("work", true)
}

/// The reviewer suggests new text for a line of `a.txt`.
fn suggest<S: Server>(site: &Site<S>, pull: u64, line: usize, text: &str) {
    site.remark(pull, REVIEWER, "a.txt", line, &format!("say {text}\n\n```suggestion\n{text}\n```"));
}

/// A draft on Gitea with a suggestion for line 2.
fn suggested() -> Option<(Site<Gitea>, u64)> {
    let site = Site::gitea(&BASE)?;
    let pull = draft(&site);
    suggest(&site, pull, 2, "two");
    Some((site, pull))
}

fn review(repo: &Repo, args: &[&str]) -> Ran {
    repo.fix(&[&["review", "--format", "json"], args].concat())
}

fn auto(repo: &Repo) -> Ran {
    review(repo, &AUTO)
}

fn replied_lines<S: Server>(site: &Site<S>, pull: u64) -> Vec<usize> {
    site.replies(pull).iter().map(|reply| reply.line).collect()
}
