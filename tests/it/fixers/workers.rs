//! Partitions, their models, and how their changes become one stack.

use super::*;
use crate::support::{packet, swap, with};

fn files(count: usize) -> (Repo, Vec<String>) {
    let names: Vec<String> = (0..count).map(|n| format!("f{n}.txt")).collect();
    (Repo::new(&names.iter().map(|name| (name.as_str(), THREE)).collect::<Vec<_>>()), names)
}

fn sorted(mut calls: Vec<String>) -> Vec<String> {
    calls.sort();
    calls
}

#[test]
fn six_files_give_the_same_commits_at_any_parallelism() {
    let heads = ["--max-parallel=1", "--max-parallel=2", "--max-parallel=0", "--yes", "--no-parallel"].map(|flag| {
        let (repo, names) = files(6);
        let mut findings: Vec<Value> =
            names.iter().flat_map(|name| [1, 2].map(|line| prose(&format!("{name}-{line}"), name, line))).collect();
        if flag == "--max-parallel=2" {
            findings.reverse();
        }
        let findings = packet(json!({"should_fix": findings, "consider": [swap("f3.txt", "bad 3", "exact 3")]}));
        let ran =
            repo.fixed_by("fix", &findings, &[flag, "--test", "! grep -vE '^(bad|good|exact) .$' *.txt"]).exits(0);
        assert_eq!(ran.gives(&["VERIFIED"; 13]).column("tier_reached"), vec![json!(3); 13]);
        assert_eq!((repo.subjects().len(), repo.read("f3.txt")), (13, "good 1\ngood 2\nexact 3\n".into()));
        assert_eq!(
            repo.subjects()[..3],
            ["fix(f0): line 1 is bad", "fix(f0): line 2 is bad", "fix(f1): line 1 is bad"]
        );
        repo.head()
    });
    assert!(heads.iter().all(|head| *head == heads[0]), "{heads:?}");
}

#[test]
fn as_many_workers_run_at_once_as_are_allowed() {
    for (flag, most) in [("--yes", 8), ("--max-parallel=2", 2), ("--max-parallel=0", 9), ("--no-parallel", 1)] {
        let (repo, names) = files(9);
        // Nobody leaves before that many have come, and each counts who is there with it.
        let body = format!(
            r#"mkdir -p $here/in; : >$here/in/$id; pwd >>$here/forks; tries=0
            until [ $(wc -l <$here/forks) -ge {most} ] || [ $((tries += 1)) -gt 1200 ]; do sleep 0.1; done
            ls $here/in | wc -l >>$here/counts; fix; rm $here/in/$id"#
        );
        let findings: Vec<Value> = names.iter().map(|name| prose(name, name, 1)).collect();
        repo.fixed_by(&body, &list(&findings), &[flag]).exits(0).gives(&["VERIFIED"; 9]);
        let peak = repo.noted("counts").split_whitespace().map(|count| count.parse::<usize>().unwrap()).max();
        assert_eq!(peak, Some(most), "{flag}");
        let forks: std::collections::HashSet<String> =
            repo.noted("forks").lines().take(most).map(str::to_owned).collect();
        assert_eq!(forks.len(), most, "{flag}");
    }
}

#[test]
fn a_worker_sees_its_own_earlier_fixes_and_with_no_parallel_all_of_them() {
    for (flag, last_saw) in [("--max-parallel=1", THREE), ("--no-parallel", "good 1\ngood 2\nbad 3\n")] {
        let repo = project();
        let findings = list(&[prose("F3", "b.txt", 1), prose("F2", "a.txt", 2), prose("F1", "a.txt", 1)]);
        repo.fixed_by("cp a.txt $here/$id-saw; fix", &findings, &[flag]).exits(0);
        assert_eq!(repo.calls("fixer"), ["F1 1", "F2 1", "F3 1"]);
        assert_eq!((repo.noted("F2-saw"), repo.noted("F3-saw")), ("good 1\nbad 2\nbad 3\n".into(), last_saw.into()));
    }
}

#[test]
fn a_later_finding_is_told_where_its_line_has_gone() {
    let repo = project();
    let body = r#"fix; [ $id = F2 ] || perl -pi -e 'print "new\nnew\n" if $. == 1' a.txt"#;
    repo.fixed_by(body, &list(&[prose("F1", "a.txt", 1), prose("F2", "a.txt", 3)]), &[]).exits(0);
    assert_eq!(repo.read("a.txt"), "new\nnew\ngood 1\nbad 2\ngood 3\n");
}

#[test]
fn a_nit_rides_along_with_its_files_worker() {
    let repo = project();
    let findings = packet(json!({"should_fix": [prose("F1", "a.txt", 1)], "nit": [prose("F2", "a.txt", 2)]}));
    repo.fixed_by("pwd >>$here/forks; fix", &findings, &[]).exits(0).gives(&["VERIFIED"; 2]);
    let forks = repo.noted("forks");
    assert!(forks.lines().all(|fork| Some(fork) == forks.lines().next()));
    holds(&repo.git(&["log", "--format=%b", "main.."]), &["Fix-Finding: F1", "Fix-Finding: F2"]);
}

#[test]
fn workers_may_share_a_file_until_they_truly_overlap() {
    let findings = list(&[prose("F1", "a.txt", 1), prose("F2", "b.txt", 2)]);
    let start = || Repo::new(&[("a.txt", THREE), ("b.txt", THREE), ("shared.txt", THREE)]);
    let repo = start();
    repo.fixed_by("fix; file=shared.txt; fix $id; diagnose", &findings, &[]).exits(0).gives(&["VERIFIED"; 2]);
    assert_eq!(repo.read("shared.txt"), "F1 1\nF2 2\nbad 3\n");

    let (repo, body) = (start(), r#"fix; perl -pi -e "s/3/$id 3/" shared.txt; diagnose shared.txt"#);
    repo.fixed_by(body, &findings, &["--test", "true"]).exits(0).gives(&["VERIFIED"; 2]);
    assert_eq!((repo.read("shared.txt"), repo.calls("fixer").len()), ("bad 1\nbad 2\nbad F1 F2 3\n".into(), 3));

    // Done again, the second fix still wipes out the first.
    let (repo, body) = (start(), r#"fix; perl -pi -e "s/.*3/$id/; s/F1/$id/" shared.txt; diagnose shared.txt"#);
    let report = repo.fixed_by(body, &findings, &[]).exits(3).json();
    holds(report["halt"].as_str().unwrap(), &["shared.txt"]);
    is_untouched(&repo);
}

#[test]
fn more_severe_findings_go_first_and_a_later_one_may_build_on_them() {
    let rated = |id, file, line, severity| with(prose(id, file, line), json!({"severity": severity}));
    let findings = [rated("A", "a.txt", 1, "LOW"), rated("B", "b.txt", 1, "LOW"), rated("C", "b.txt", 3, "HIGH")];
    let repo = project();
    let body = r#"perl -pi -e "s/3/$id 3/" $file"#;
    repo.fixed_by(body, &list(&findings), &["--max-parallel=1", "--test-each", "--test", "true"])
        .exits(0)
        .gives(&["VERIFIED"; 3]);
    assert_eq!(repo.calls("fixer"), ["C 1", "B 1", "A 1"]);
    assert_eq!(repo.read("b.txt"), "bad 1\nbad 2\nbad C B 3\n");
}

#[test]
fn each_partition_gets_its_model_and_no_parallel_picks_once() {
    let wide = with(prose("C", "f1.txt", 1), json!({"fix_hint": "move it into lib/util.py"}));
    let tagged = |id, file| with(prose(id, file, 1), json!({"tags": ["needs-opus"]}));
    let without_must_fix = json!({
        "should_fix": [wide, prose("D", "f2.txt", 1), tagged("E", "f3.txt")],
        "consider": [tagged("F", "f4.txt")],
        "nit": [prose("B", "f0.txt", 2)],
    });
    let all = with(without_must_fix.clone(), json!({"must_fix": [prose("A", "f0.txt", 1)]}));
    for (findings, flag, models) in [
        (&all, "--yes", "large large large small large small"),
        (&all, "--no-parallel", "large large large large large large"),
        (&without_must_fix, "--no-parallel", "small small small small small"),
    ] {
        let (repo, _) = files(5);
        repo.git(&["config", "fix.model.standard", "small"]);
        repo.git(&["config", "fix.model.strong", "large"]);
        repo.fixed_by("fix", &packet(findings.clone()), &[flag]).exits(0);
        let calls = sorted(repo.calls("fixer"));
        assert_eq!(calls.iter().map(|call| &call[4..]).collect::<Vec<_>>().join(" "), models, "{flag} {calls:?}");
    }
}

#[test]
fn the_claude_preset_defaults_to_sonnet_and_opus_and_must_give_a_diagnosis() {
    let repo = project();
    let body = r#"echo "$@" >>$here/arguments; fix; [ $round = 1 ] || text=$(diagnose | perl -pe 's/\n/\\n/')
        printf '{"type": "result", "result": "%sFIX_APPLIED"}\n' "$text""#;
    repo.agent("claude", body);
    let path = [repo.outside("agents").into_os_string(), crate::support::PATH.clone()].join(":".as_ref());
    let findings = packet(json!({"must_fix": [prose("F1", "a.txt", 1)], "nit": [prose("F2", "b.txt", 1)]}));
    repo.with_env("PATH", path).apply(findings, &["--fixer", "claude"]).exits(0).gives(&["VERIFIED"; 2]);
    assert_eq!(sorted(repo.calls("fixer")), ["F1 1 opus", "F1 2 opus", "F2 1 sonnet", "F2 2 sonnet"]);
    holds(&repo.noted("arguments"), &["--model=opus", "--model=sonnet"]);
    holds(&repo.noted("fixer-F1-2"), &["has no `## Diagnosis`"]);
}
