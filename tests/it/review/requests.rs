//! All that a review asks for is a finding, and a reply claims only what is done.

use serde_json::json;

use super::forges::{OWNER, REVIEWER, STRANGER, Server, Site};
use super::{AUTO, BASE, auto, draft, lines, review};
use crate::support::Repo;

const HALF_SPELLED_OUT: &str = "```suggestion\ntwo\n```\n\nAlso add a test for zero.";

/// Sets a fixer that writes `test_zero.txt`, and keeps its prompt.
fn set_fixer(repo: &Repo) {
    let fixer = repo.outside("fixer");
    repo.script(&fixer, &format!("cat >'{}'; echo zero >test_zero.txt", repo.outside("prompt").display()));
    repo.git(&["config", "fix.fixer", fixer.to_str().unwrap()]);
}

#[test]
fn a_comment_that_is_half_done_is_answered_so_and_stays_open() {
    let Some(site) = Site::gitea(&BASE) else { return };
    let (repo, pull) = (&site.repo, draft(&site));
    site.remark(pull, REVIEWER, "a.txt", 2, HALF_SPELLED_OUT);
    let report = review(repo, &[]).exits(0).gives(&["VERIFIED", "DEFERRED"]).json();
    let half = format!("Done in {}: apply the suggested change.", &repo.head()[..7]);
    assert_eq!(report["suggested_thread_replies"][0]["reply"], format!("{half} Still open: Also add a test for zero."));
    assert_eq!(repo.git(&["log", "-1", "--format=%s"]), "fix(a): apply the suggested change");
    for _ in 0..2 {
        assert_eq!(auto(repo).exits(0).gives(&["STALE", "DEFERRED"]).json()["ready_to_merge"], false);
        let replies = site.replies(pull);
        assert!(
            matches!(&replies[..], [only] if only.body.starts_with(&half) && !only.body.contains("fixed")),
            "{replies:?}"
        );
    }

    set_fixer(repo);
    assert_eq!(auto(repo).exits(0).gives(&["STALE", "VERIFIED"]).json()["ready_to_merge"], true);
    assert!(repo.has("test_zero.txt") && repo.read(repo.outside("prompt")).contains("Do only the rest:\nAlso add"));
    assert!(site.replies(pull).iter().any(|reply| reply.body.contains("Also add a test for zero. fixed in")));
    auto(repo).exits(0).gives(&[]);
}

#[test]
fn text_before_a_suggestion_explains_it_unless_a_fixer_can_do_more() {
    let Some(site) = Site::gitea(&BASE) else { return };
    let (repo, pull) = (&site.repo, draft(&site));
    site.remark(pull, REVIEWER, "a.txt", 2, "Spell it out. Also add a test.\n```suggestion\ntwo\n```\nThanks!");
    review(repo, &["--dry-run"]).exits(0).gives(&["VERIFIED"]);
    set_fixer(repo);
    auto(repo).exits(0).gives(&["VERIFIED", "VERIFIED"]);
    assert!(repo.has("test_zero.txt") && site.replies(pull).len() == 1);
}

#[test]
fn drive_answers_a_comment_that_is_half_done_in_the_same_way() {
    let Some(site) = Site::gitea(&BASE) else { return };
    let (repo, pull) = (&site.repo, draft(&site));
    repo.git(&["config", "fix.checksGrace", "10ms"]);
    site.remark(pull, REVIEWER, "a.txt", 2, HALF_SPELLED_OUT);
    for code in [1, 3] {
        repo.fix(&[&["drive", "1"], &AUTO[..]].concat()).exits(code).says("it is a draft");
        let replies = site.replies(pull);
        assert!(matches!(&replies[..], [only] if only.body.contains("Still open: Also add a test")), "{replies:?}");
    }
}

#[test]
fn a_reviews_body_is_read_until_its_author_approves() {
    let Some(site) = Site::gitea(&BASE) else { return };
    let (repo, pull) = (&site.repo, draft(&site));
    let body = "The parser never sees an empty file. Please cover that.\n\n\
                - `a.txt:3`: the number should be a word\n\n  ```suggestion\n  three\n  ```\n";
    let made = json!({"event": "COMMENT", "body": body, "commit_id": repo.head()});
    site.forge.call(REVIEWER, "POST", &format!("pulls/{pull}/reviews"), made);
    site.push(&[("a.txt", &format!("new first line\n{}", lines()))]);

    let ran = auto(repo).exits(0).gives(&["VERIFIED", "DEFERRED"]);
    assert!(ran.column("summary")[1].as_str().unwrap().starts_with("The parser never sees"), "{}", ran.stdout);
    assert_eq!(ran.json()["ready_to_merge"], false);
    assert!(repo.read("a.txt").contains("line 2\nthree\nline 4\n"));
    assert!(matches!(&site.forge.answers(pull)[..], [only] if only.contains("Still open: The parser")));

    site.forge.judge(pull, true, "Nice work, this reads much better.");
    assert_eq!(auto(repo).exits(0).gives(&[]).json()["ready_to_merge"], true);
}

fn takes_requests_from_the_conversation<S: Server>(site: &Site<S>) {
    let (repo, pull) = (&site.repo, draft(site));
    site.forge.talk(REVIEWER, pull, "Could you add a test for zero?");
    site.forge.talk(REVIEWER, pull, "Thanks, looks good!");
    site.forge.talk(REVIEWER, pull, "We hit this in production on Monday.");
    let ran = auto(repo).exits(0).gives(&["DEFERRED"]).says(r#"not read as requests: \"reviewer: We hit this"#);
    assert_eq!((&ran.json()["ready_to_merge"], site.forge.answers(pull).len()), (&json!(false), 0));

    set_fixer(repo);
    site.forge.talk(STRANGER, pull, "Please mention zebras.");
    auto(repo).exits(0).gives(&["DEFERRED", "VERIFIED"]).says("stranger has no write access");
    let answers = site.forge.answers(pull);
    assert!(matches!(&answers[..], [only] if only.contains("add a test for zero?. fixed in")), "{answers:?}");
    assert!(repo.has("test_zero.txt") && !repo.read(repo.outside("prompt")).contains("zebras"));
    auto(repo).exits(0).gives(&["DEFERRED"]);
    site.forge.talk(OWNER, pull, "Rebased, please take a look.");
    auto(repo).exits(0).gives(&["DEFERRED"]);
}

#[test]
fn the_conversation_on_gitea() {
    Site::gitea(&BASE).inspect(takes_requests_from_the_conversation);
}

#[test]
fn the_conversation_on_github() {
    let Some(site) = Site::github(&BASE) else { return };
    takes_requests_from_the_conversation(&site);
    site.forge.judge(1, false, "The cache is never cleared.");
    let summaries = review(&site.repo, &["--fixer="]).exits(0).column("summary");
    assert!(summaries.contains(&json!("The cache is never cleared.")), "{summaries:?}");
}

#[test]
fn the_conversation_on_gitlab() {
    Site::gitlab(&BASE).inspect(takes_requests_from_the_conversation);
}

#[test]
fn the_conversation_on_bitbucket() {
    takes_requests_from_the_conversation(&Site::bitbucket(&BASE));
}

#[test]
fn nothing_that_is_left_undone_counts_as_ready() {
    let Some(site) = Site::gitea(&BASE) else { return };
    let (repo, pull) = (&site.repo, draft(&site));
    site.remark(pull, REVIEWER, "a.txt", 2, "```suggestion\ntwo\n```");
    site.forge.talk(REVIEWER, pull, "This breaks the Windows build.");
    assert_eq!(auto(repo).exits(0).gives(&["VERIFIED"]).json()["ready_to_merge"], false);

    let body = "The retry loop never ends on a 500.\n\n- `a.txt:3`: a typo\n\n\
                - `a.txt:1`: too short\n  Before:\n  ```\n  one\n  ```\n  After:\n  ```\n  first of all\n  ```\n";
    let made = json!({"event": "REQUEST_CHANGES", "body": body, "commit_id": repo.head()});
    site.forge.call(REVIEWER, "POST", &format!("pulls/{pull}/reviews"), made);
    let exported = repo.fix(&["review", "--export"]).exits(0);
    exported.says("a typo").says("The retry loop never ends").says("first of all").says("  new: ");
}
