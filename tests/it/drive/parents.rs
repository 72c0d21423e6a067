//! Parent issues.

use super::*;
use crate::review::forges::StandIn;

const BODY: &str = "Work:  \r\n\r\n* [ ] #1 good\r\n* [x] #2 vague\r\n* [ ] #3 closed\r\n\r\n`#9`, and this is #4\t";

/// The children are a good one, one that is not ready, and a closed one.
fn family() -> Option<(Site<Gitea>, u64)> {
    let site = gitea()?;
    bug(&site, "a.txt");
    site.forge.file_issue(OWNER, "Sums", "Something about them.");
    on(&site.repo, "issue-2-reproduction", "echo 'Missing: which sums?'");
    set_state(&site, bug(&site, "b.txt"), "closed");
    let parent = site.forge.file_issue(OWNER, "Plans", BODY);
    Some((site, parent))
}

fn has_ended_rightly(site: &Site<Gitea>) {
    let tickets = [1, 2, 3, 4].map(|number| site.forge.ticket(number));
    assert_eq!(
        tickets.each_ref().map(|it| (it.is_open, it.comments.len())),
        [(false, 1), (true, 1), (false, 0), (true, 0)]
    );
    assert_eq!(tickets[3].body, BODY.replace("[ ]", "[x]"));
    let fixes = calls(&site.repo).into_iter().filter(|id| id != "issue-2-reproduction");
    assert_eq!((merged(site), fixes.collect()), (vec![true], vec!["issue-1".to_owned()]));
    assert_eq!((on_main(&site.repo, "a.txt"), on_main(&site.repo, "b.txt")), ("right".into(), "wrong".into()));
    let ledger = ledger(site, 4);
    let row =
        |child: &Value| json!([child["issue"], child["status"], child["pull_requests"], child["evidence"].is_string()]);
    assert_eq!(
        Value::from_iter(ledger["children"].as_array().unwrap().iter().map(row)),
        json!([["#1", "closed", [5], true], ["#2", "blocked", [], false], ["#3", "skipped", [], false]])
    );
    assert_eq!((&ledger["version"], site.repo.status()), (&json!(1), String::new()));
}

#[test]
fn it_stays_open_while_a_child_is_blocked_and_closes_after_the_last() {
    let Some((site, parent)) = family() else { return };
    let planned = site.repo.fix(&["drive", "4", "-n"]).exits(0).says("#4 is a parent, by its checklist");
    planned.says("would have the fixer").says("would post an investigation report").says("would close #4 if");
    assert_eq!((site.forge.ticket(parent).body, site.repo.has(".clud")), (BODY.into(), false));

    let ran = drive(&site.repo, parent, &[]).exits(1);
    let lines: Vec<&str> = ran.stdout.lines().filter(|line| line.starts_with("[meta")).collect();
    let starts = [
        "[meta #4] child #1 -> CLOSED (validated by `grep -q right a.txt` on main at ",
        "[meta #4] child #2 -> skipped (blocked: not ready, see http",
        "[meta #4] child #3 -> skipped (already closed)",
    ];
    assert!(lines.len() == 3 && lines.iter().zip(starts).all(|(line, start)| line.starts_with(start)), "{lines:?}");
    assert_eq!(last_line(&ran), "#4 stays open: blocked by #2");
    has_ended_rightly(&site);

    let mended = json!({"body": format!("b is wrong. {}", described("grep -q right b.txt"))});
    site.forge.call(OWNER, "PATCH", "issues/2", mended);
    on(&site.repo, "issue-2", "echo right >b.txt");
    drive(&site.repo, parent, &[]).exits(0);
    let ticket = site.forge.ticket(parent);
    let rows = ["- #1: PR #5; validated by", "- #2: PR #6; validated by", "- #3: was closed already"];
    assert!(!ticket.is_open && rows.iter().all(|row| ticket.comments[0].contains(row)), "{ticket:?}");
}

#[test]
fn killed_after_each_write_it_goes_on_and_repeats_none() {
    let Some((site, parent)) = family() else { return };
    let (code, kills) = drive_with_kills(&site.repo, parent);
    assert!(code == 1 && kills >= 4, "exit {code} after {kills} kills");
    has_ended_rightly(&site);
}

#[test]
fn a_child_that_cannot_be_done_blocks_only_itself() {
    let Some(site) = gitea() else { return };
    let top = site.forge.file_issue(OWNER, "epic: all", "#4");
    let (hopeless, good) = (bug(&site, "a.txt"), bug(&site, "b.txt"));
    on(&site.repo, "issue-2", "echo other >a.txt");
    let Some(sibling) = gitea() else { return };
    set_state(&sibling, bug(&sibling, "a.txt"), "closed");
    bug(&sibling, "b.txt");
    let (path, url) = (&sibling.forge.path, format!("{}/{}/issues/{good}", site.forge.url(), site.forge.path));
    let name = path.split_once('/').unwrap().1;
    let body = format!("Part of #{top}\n\n| a | b |\n|-|-|\n| #{hopeless} | #99 |\n\n{name}#1, {path}#2 and {url}.");
    let parent = site.forge.file_issue(OWNER, "meta(app): some", &body);

    let ran = drive(&site.repo, parent, &[]).exits(1).says(&format!("guessed that {name}#1 means {path}#1"));
    let ran = ran.says("child #2 -> skipped (blocked: the fixer did not fix #2)").says("child #3 -> CLOSED");
    let ran = ran.says(&format!("child {path}#1 -> skipped (already closed)"));
    assert_eq!(last_line(&ran), format!("#4 stays open: blocked by #2, #99, {path}#2"));
    assert!(!ran.stdout.contains("child #1 ") && sibling.forge.ticket(2).comments.is_empty(), "{}", ran.stdout);
}

fn takes_the_forges_sub_issues(site: Site<StandIn>) {
    let site = with_fixer(site);
    let top = site.forge.file_issue(OWNER, "All", "");
    let (parent, child) = (site.forge.file_issue(OWNER, "Some", "As #1 says."), bug(&site, "a.txt"));
    site.forge.world().parents.extend([(parent, top), (child, parent)]);
    drive(&site.repo, parent, &[]).exits(0).says("a parent, by its sub-issues").says("child #3 -> CLOSED");
    assert_eq!([top, parent, child].map(|number| site.forge.ticket(number).is_open), [true, false, false]);
}

#[test]
fn sub_issues_on_github() {
    let Some(site) = Site::github(&BASE) else { return };
    takes_the_forges_sub_issues(site);
}

#[test]
fn sub_issues_on_gitlab() {
    let Some(site) = Site::gitlab(&BASE) else { return };
    takes_the_forges_sub_issues(site);
}
