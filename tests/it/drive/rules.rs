//! Nothing is merged that the forge would refuse an ordinary member.

use super::*;
use crate::review::forges::{Queue, StandIn};
use crate::support::wait_until;

fn proposed<S: Server>(site: &Site<S>) -> u64 {
    site.push(&[("c.txt", "c\n")]);
    site.forge.propose(OWNER, "work", "")
}

fn waits_for_its_review<S: Server>(site: &Site<S>, target: &str) {
    let pull = proposed(site);
    drive(&site.repo, target, &[]).exits(3).says("is not merged: main requires an approving review");
    assert_eq!(merged(site), [false]);
    site.forge.judge(pull, true, "Fine.");
}

/// Returns the pull request's head, and the base that it now lacks.
fn fall_behind<S: Server>(site: &Site<S>) -> (String, String) {
    (site.tip("work"), site.push_elsewhere("main", &[("b.txt", "moved on\n")]))
}

fn is_updated_and_merged<S: Server>(site: &Site<S>, target: &str, (head, base): (String, String)) {
    drive(&site.repo, target, &[]).exits(0).says("must be up to date with main").says("push: 1 commit");
    assert_eq!((on_main(&site.repo, "c.txt"), merged(site)), ("c".into(), vec![true]));
    assert_eq!(site.repo.git(&["log", "-1", "--format=%P", "origin/work"]), format!("{head} {base}"));
}

#[test]
fn on_gitea_the_administrator_needs_a_review_and_an_updated_branch_too() {
    let Some(site) = gitea() else { return };
    let rule =
        json!({"rule_name": "main", "enable_push": true, "required_approvals": 1, "block_on_outdated_branch": true});
    site.forge.call(OWNER, "POST", "branch_protections", rule);
    waits_for_its_review(&site, "1");
    let commits = fall_behind(&site);
    // Gitea learns of it a moment later. A merge of another head is refused either way, and tells why.
    wait_until("Gitea knows that the branch is behind", || {
        let merge = json!({"Do": "merge", "head_commit_id": commits.1});
        site.forge.try_call(OWNER, "POST", "pulls/1/merge", merge).unwrap_err().contains("behind the base")
    });
    is_updated_and_merged(&site, "1", commits);
}

#[test]
fn on_gitea_an_approval_counts_only_from_those_whom_the_rule_names() {
    let Some(site) = gitea() else { return };
    let rule = json!({"rule_name": "main", "required_approvals": 1, "enable_approvals_whitelist": true,
                      "approvals_whitelist_username": [OWNER]});
    site.forge.call(OWNER, "POST", "branch_protections", rule);
    site.forge.judge(proposed(&site), true, "Fine.");
    drive(&site.repo, 1, &[]).exits(3).says("main requires an approving review");
    assert_eq!(merged(&site), [false]);
}

fn heeds_the_rules(site: &Site<StandIn>, target: &str, other_rule: &str) {
    {
        let rules = &mut site.forge.world().rules;
        (rules.needs_approval, rules.needs_update, rules.has_other_rule) = (true, true, true);
    }
    waits_for_its_review(site, target);
    drive(&site.repo, target, &[]).exits(3).says(other_rule);
    assert_eq!(site.writes(), 0);
    site.forge.world().rules.has_other_rule = false;
    is_updated_and_merged(site, target, fall_behind(site));
}

#[test]
fn on_github_an_administrator_is_held_to_the_rules() {
    Site::github(&BASE).inspect(|site| heeds_the_rules(site, "1", "a rule of main blocks it"));
}

#[test]
fn on_gitlab_the_rule_is_named() {
    Site::gitlab(&BASE).inspect(|site| heeds_the_rules(site, "!1", "a rule of main blocks it: title_regex"));
}

#[test]
fn a_workflow_that_awaits_approval_is_waited_for() {
    let Some(site) = Site::github(&BASE) else { return };
    let pull = proposed(&site);
    site.repo.git(&["config", "fix.checksTimeout", "1"]);
    site.forge.world().rules.is_ci_held = true;
    drive(&site.repo, pull, &[]).exits(3).says("timed out waiting for somebody to approve CI");
    assert_eq!(merged(&site), [false]);
}

#[test]
fn the_token_of_actions_is_told_that_it_starts_no_checks() {
    let Some(site) = Site::github(&BASE) else { return };
    site.push(&[("c.txt", "c\n")]);
    site.forge.world().me = Some("github-actions[bot]");
    let pull = site.forge.propose("github-actions[bot]", "work", "");
    drive(&site.repo, pull, &[]).exits(0).says("what github-actions[bot] pushes starts no checks");
}

#[test]
fn a_stacked_pull_request_names_those_below_it() {
    let Some(site) = Site::github(&BASE) else { return };
    let pull = proposed(&site);
    site.forge.world().rules.stack = vec![7, 8, pull, 9];
    drive(&site.repo, pull, &[]).exits(3).says("its merge would take #7, #8 along");
    assert_eq!(site.writes(), 0);
}

fn goes_through_the_queue(site: &Site<StandIn>, target: &str) {
    proposed(site);
    site.forge.world().rules.queue = Some(Queue::Drops);
    drive(&site.repo, target, &[]).exits(1).says("the merge queue has dropped it");
    assert_eq!((site.writes(), merged(site)), (1, vec![false]));
    site.forge.world().rules.queue = Some(Queue::Merges);
    drive(&site.repo, target, &[]).exits(0);
    assert_eq!((site.writes(), on_main(&site.repo, "c.txt")), (2, "c".into()));
}

#[test]
fn a_merge_queue_on_github() {
    Site::github(&BASE).inspect(|site| goes_through_the_queue(site, "1"));
}

#[test]
fn a_merge_train_on_gitlab() {
    Site::gitlab(&BASE).inspect(|site| goes_through_the_queue(site, "!1"));
}

#[test]
fn on_bitbucket_a_draft_and_a_queued_one_are_open() {
    let site = Site::bitbucket(&BASE);
    site.push(&[("c.txt", "c\n")]);
    let pull = site.forge.open_pull("work", true);
    drive(&site.repo, pull, &[]).exits(3).says("it is a draft");
    site.forge.world().pulls[0].is_draft = false;
    site.forge.world().rules.queue = Some(Queue::Merges);
    drive(&site.repo, pull, &[]).exits(0);
    assert_eq!((site.writes(), merged(&site)), (1, vec![true]));
}

#[test]
fn on_bitbucket_an_access_token_is_told_which_token_is_needed() {
    let site = Site::bitbucket(&BASE);
    site.push(&[("c.txt", "c\n")]);
    let pull = site.forge.open_pull("work", true);
    site.forge.world().me = None;
    drive(&site.repo, pull, &[]).exits(3).says("an API token that has the scope read:user:bitbucket");
    site.repo.fix(&[&["review"], &AUTO[..]].concat()).exits(3).says("read:user:bitbucket");
    site.repo.fix(&["review"]).exits(0);
}

#[test]
fn on_gitlab_a_manual_job_and_a_missing_right_are_named_at_once() {
    let Some(site) = Site::gitlab(&BASE) else { return };
    proposed(&site);
    site.forge.world().rules.is_ci_held = true;
    drive(&site.repo, "!1", &[]).exits(3).says("deploy waits for a manual job");
    site.forge.world().has_ci = true;
    drive(&site.repo, "!1", &[]).exits(3).says("pipeline waits for a manual job");
    {
        let rules = &mut site.forge.world().rules;
        (rules.is_ci_held, rules.is_restricted) = (false, true);
    }
    drive(&site.repo, "!1", &[]).exits(3).says("you may not merge into main");
    assert_eq!((site.writes(), merged(&site)), (1, vec![false]));
}
