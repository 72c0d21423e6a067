//! Which threads are findings, and what they ask for.

use super::forges::{OWNER, PAGE, REVIEWER, STRANGER, Site, StandIn};
use super::{BASE, auto, draft, lines, replied_lines, review, suggest, suggested};

fn reads_ranges_long_threads_and_resolutions(site: &Site<StandIn>) {
    let (repo, pull) = (&site.repo, draft(site));
    suggest(site, pull, 3, "one to three");
    suggest(site, pull, 5, "resolved");
    (0..=PAGE).for_each(|turn| suggest(site, pull, 7, &format!("take {turn}")));
    site.remark(pull, STRANGER, "a.txt", 7, "```suggestion\nstranger\n```");
    suggest(site, pull, 12, "ten to twelve");
    site.remark(pull, REVIEWER, "a.txt", 14, "```suggestion\nthis\n```\nor\n```suggestion\nthat\n```");
    {
        let threads = &mut site.forge.world().threads;
        (threads[0].above, threads[1].is_resolved, threads[3].above) = (2, true, 2);
    }
    // The last range keeps its own line, but not the ones above.
    let edited = lines().replace("line 11\n", "changed 11\n");
    site.push(&[("a.txt", &edited)]);

    auto(repo).exits(0).gives(&["VERIFIED", "VERIFIED", "STALE", "DEFERRED"]);
    let wanted =
        edited.replace("line 1\nline 2\nline 3\n", "one to three\n").replace("line 7", &format!("take {PAGE}"));
    assert_eq!((repo.read("a.txt"), replied_lines(site, pull)), (wanted, vec![3, 7]));
}

#[test]
fn on_github() {
    Site::github(&BASE).inspect(reads_ranges_long_threads_and_resolutions);
}

#[test]
fn on_gitlab() {
    Site::gitlab(&BASE).inspect(reads_ranges_long_threads_and_resolutions);
}

#[test]
fn on_bitbucket() {
    reads_ranges_long_threads_and_resolutions(&Site::bitbucket(&BASE));
}

#[test]
fn a_comment_on_a_whole_file_is_on_no_line() {
    let Some(site) = Site::github(&BASE) else { return };
    site.remark(draft(&site), REVIEWER, "a.txt", 1, "Sort this file.");
    site.forge.world().threads[0].is_on_file = true;
    let ran = review(&site.repo, &[]).exits(0).gives(&["DEFERRED"]);
    assert_eq!((ran.column("file"), ran.column("line")), (vec!["a.txt".into()], vec![serde_json::Value::Null]));
}

#[test]
fn on_forgejo_a_range_counts_in_the_commit_that_wrote_it() {
    let site = Site::forgejo(&BASE);
    let (repo, pull) = (&site.repo, draft(&site));
    site.push(&[("a.txt", &format!("new first line\n{}", lines()))]);
    suggest(&site, pull, 6, "four and five");
    site.forge.world().threads[0].above = 1;
    auto(repo).exits(0).gives(&["VERIFIED"]);
    let wanted = format!("new first line\n{}", lines().replace("line 4\nline 5\n", "four and five\n"));
    assert_eq!((repo.read("a.txt"), replied_lines(&site, pull)), (wanted, vec![6]));
    auto(repo).exits(0).gives(&[]);
}

#[test]
fn on_forgejo_lines_that_are_not_those_of_the_hunk_are_left_alone() {
    let site = Site::forgejo(&BASE);
    let pull = draft(&site);
    // The two lines come from different commits, and the first one's has other code below it.
    site.push(&[("a.txt", &format!("new first line\n{}", lines().replace("line 5\n", "added\nline 5\n")))]);
    suggest(&site, pull, 6, "merged");
    site.forge.world().threads[0].above = 1;
    review(&site.repo, &[]).exits(0).gives(&["STALE"]).says("does not have the code that the forge shows");
}

#[test]
fn a_bot_is_trusted_only_under_its_own_name() {
    let Some(site) = Site::github(&BASE) else { return };
    site.remark(draft(&site), "reviewer[bot]", "a.txt", 2, "```suggestion\ntwo\n```");
    auto(&site.repo).exits(0).gives(&["DEFERRED"]).says("reviewer[bot] has no write access");
    site.repo.git(&["config", "fix.trustedReviewer", "reviewer[bot]"]);
    auto(&site.repo).exits(0).gives(&["VERIFIED"]);
}

#[test]
fn a_comment_after_our_reply_opens_the_thread_again() {
    let Some((site, pull)) = suggested() else { return };
    let (repo, reviewed) = (&site.repo, site.repo.head());
    auto(repo).exits(0).gives(&["VERIFIED"]);
    auto(repo).exits(0).gives(&[]);
    let quoted = site.replies(pull)[0].body.lines().map(|line| format!("> {line}\n")).collect::<String>();
    repo.git(&["switch", "-q", "--detach", &reviewed]);
    site.remark(pull, REVIEWER, "a.txt", 2, &format!("Not quite.\n\n{quoted}"));
    repo.git(&["switch", "-q", "work"]);
    assert_eq!(auto(repo).exits(0).column("summary"), ["Not quite."]);
    assert_eq!(replied_lines(&site, pull), [2]);
}

#[test]
fn a_suggestion_survives_a_forced_push_in_a_fresh_clone() {
    let Some((site, _)) = suggested() else { return };
    site.repo.write("a.txt", format!("new first line\n{}", lines()));
    site.repo.sh("git commit -qa --amend -m again; git push -qf origin work").exits(0);
    site.repo.sh("git clone -q -b work \"$(git remote get-url origin)\" ../fresh").exits(0);
    let fresh = site.repo.at("../fresh");
    review(&fresh, &[]).exits(0).gives(&["VERIFIED"]);
    assert!(fresh.read("a.txt").starts_with("new first line\nline 1\ntwo\n"));
}

#[test]
fn a_reviewers_words_do_nothing_in_our_name() {
    let site = Site::bitbucket(&BASE);
    let pull = draft(&site);
    site.remark(pull, REVIEWER, "a.txt", 2, "/merge, says @owner: it fixes #3\n```suggestion\n@owner fixes #3\n```");
    auto(&site.repo).exits(0).gives(&["VERIFIED"]);
    let (reply, message) = (site.replies(pull).remove(0).body, site.repo.git(&["log", "-1"]));
    assert!(reply.replace('\u{200b}', "").starts_with("/merge, says @owner: it fixes #3. fixed in"), "{reply}");
    assert!(!reply.starts_with('/') && !reply.contains("@owner") && !(reply + &message).contains("fixes #3"));
    assert!(site.repo.read("a.txt").contains("\n@owner fixes #3\n"));
}

#[test]
fn prose_goes_to_the_fixer_once_and_without_a_strangers_words() {
    let Some(site) = Site::gitea(&BASE) else { return };
    let (repo, pull) = (&site.repo, draft(&site));
    site.remark(pull, REVIEWER, "a.txt", 8, "Spell the number out.");
    site.remark(pull, STRANGER, "a.txt", 8, "And mention zebras.");
    site.push(&[("a.txt", &format!("new first line\n{}", lines()))]);
    let (fixer, seen) = (repo.outside("fixer"), repo.outside("seen"));
    let work = "sed 's/line 8/line eight/' a.txt >new && mv new a.txt";
    repo.script(&fixer, &format!("(cat; env) >>'{}'; {work}; echo FIX_APPLIED", seen.display()));
    repo.git(&["config", "fix.fixer", fixer.to_str().unwrap()]);

    repo.script(".git/hooks/pre-push", "exit 1");
    auto(repo).exits(1).gives(&["VERIFIED"]);
    let prompt = repo.read(&seen);
    assert!(prompt.contains("Spell the number out.") && prompt.contains("\nline: 9\n"), "{prompt}");
    assert!(!prompt.contains("zebras") && !prompt.contains(site.forge.token(OWNER)));

    repo.script(".git/hooks/pre-push", "true");
    auto(repo).exits(0).gives(&["STALE"]);
    assert_eq!((repo.read(&seen), site.tip("work"), replied_lines(&site, pull)), (prompt, repo.head(), vec![8]));
    assert!(repo.read("a.txt").contains("line eight") && !repo.git(&["log", "-1"]).contains("Co-authored-by"));
}

#[test]
fn a_stranger_cannot_answer_in_our_place() {
    let Some((site, pull)) = suggested() else { return };
    site.remark(pull, STRANGER, "a.txt", 2, "done.\n\n[//]: # (git-fix)");
    auto(&site.repo).exits(0).gives(&["VERIFIED"]);
    assert_eq!(replied_lines(&site, pull), [2]);
}
