//! Unified diffs as real tools write them.

use super::{apply, outcome};
use crate::support::Repo;

#[test]
fn gits_diffs_give_the_same_tree_with_a_finding_per_hunk() {
    let long: String = (1..=30).map(|n| format!("{n}\n")).collect();
    let fenced = "```yaml\nfindings: []\n```\nx\n";
    let files =
        [("long", &*long), ("é b", "\u{feff}a\r\n\tb\rc"), ("gone", "gone\n"), ("moved", "same\n"), ("doc.md", fenced)];
    let repo = Repo::new(&files);
    repo.sh("rm gone && mv moved there && chmod +x long").exits(0);
    repo.commit(&[
        ("long", &long.replace("\n2\n", "\ntwo\n").replace("28\n", "")),
        ("é b", "\u{feff}😀\r\n\tb\rc"),
        ("new", "new\r\n"),
        ("doc.md", &fenced.replace('x', "y")),
    ]);
    let tree = repo.git(&["rev-parse", "HEAD^{tree}"]);
    let diffs = ["diff main", "diff -U0 main", "diff --no-prefix main", "show --color", "format-patch --stdout main"];
    for diff in diffs.map(|command| repo.sh(&format!("git {command}")).stdout) {
        repo.sh("git reset -q --hard main && rm -rf .git/fix").exits(0);
        apply(&repo, &diff, &[]).exits(0).gives(&["VERIFIED"; 8]);
        assert_eq!(repo.git(&["rev-parse", "HEAD^{tree}"]), tree, "{diff}");
    }
}

#[test]
fn diff_u_is_read_and_a_stale_hunk_costs_only_itself() {
    let long: String = (1..=30).map(|n| format!("{n}\n")).collect();
    let repo = Repo::new(&[("a.txt", &long)]);
    let diff =
        repo.sh("sed -e s/^2$/two/ -e s/^28$/x/ a.txt > a.txt.new; diff -u a.txt a.txt.new || rm a.txt.new").stdout;
    repo.commit(&[("a.txt", &long.replace("27", "changed"))]);
    let ran = apply(&repo, diff, &[]).exits(0).gives(&["VERIFIED", "STALE"]);
    assert_eq!(ran.column("line"), [2, 28]);
    assert!(repo.read("a.txt").starts_with("1\ntwo\n3\n"));
}

#[test]
fn a_series_of_mails_keeps_its_subjects() {
    let repo = Repo::new(&[("a", "a\n"), ("b", "b\n")]);
    let subject = "Décrire 100% of a change in a subject that is long enough to be folded in a mail";
    for (file, message) in [("a", subject), ("b", "Second\n\n- a bullet\n+ and another")] {
        repo.write(file, "new\n");
        repo.git(&["commit", "-qam", message]);
    }
    let series = repo.sh("git format-patch --stdout main && git reset -q --hard main").stdout;
    apply(&repo, series, &[]).exits(0).gives(&["VERIFIED"; 2]);
    assert_eq!(repo.subjects(), [format!("fix(a): {}", subject.to_lowercase()), "fix(b): second".into()]);
}

#[test]
fn what_a_hunk_cannot_say_is_deferred() {
    let header = "diff --git a/a.txt b/a.txt\n--- a/a.txt\n+++ b/a.txt\n";
    for (diff, statuses, said) in [
        (format!("{header}@@ -1 +1 @@\n-a\n+a\r\n"), ["DEFERRED"].as_slice(), "only line endings"),
        (format!("{header}@@ -0,0 +1 @@\n+x\n{header}@@ -1,0 +2 @@\n+y\n"), &["VERIFIED", "DEFERRED"], "one by one"),
        ("diff --git a/a.txt b/a.txt\nBinary files a/a.txt and b/a.txt differ\n".into(), &["DEFERRED"], "git apply"),
    ] {
        outcome("a\n", diff, &[]).1.gives(statuses).says(said);
    }
}
