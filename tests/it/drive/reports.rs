//! Bug reports in the shapes that people write them, on a small Python project.

use super::*;
use crate::review::forges::{REVIEWER, STRANGER};

const SHOP: &str = r#"def mean(values): return sum(values) / len(values)
def slug(title): return title.replace(" ", "-")
def price(cart): return cart["price"]
def successor(n): return n + 2
def initials(name): return name[0]
def is_leap(year): return year % 4 == 0
def clamp(n): return min(n, 10)
def plural(n): return "items"
def tail(items): return items[-2]
def percent(n): return n * 10
"#;
const CLI: &str = "import sys, shop\nprint(getattr(shop, sys.argv[1])(int(sys.argv[2])))\n";
const SUITE: &str = "import unittest, shop\nclass Shop(unittest.TestCase):\n    \
                     def test_mean(self): self.assertEqual(shop.mean([2]), 2)\n";
const SETTINGS: &str = "[fix]\ntest = python3 -m unittest -q\ncanary = off\nchecksGrace = 10ms\n";
pub const INVESTIGATION: &str = "cat <<'END'\n## Tried\n- Read mean(); mean([1, 2]) is 1.5, as @reviewer would expect.\n\n\
    ## Likely cause\nshop.py:1 divides by the length.\n\n## Planned fix\nGuard the empty list; fixes #1.\n\n\
    ## Questions\n- Which list did you pass?\nEND";

pub fn shop() -> Option<Site<Gitea>> {
    crate::support::is_there("python3", which::which("python3").is_ok()).then_some(())?;
    let ignored = "__pycache__\n.env\n";
    gitea_with(&[
        ("shop.py", SHOP),
        ("cli.py", CLI),
        ("test_shop.py", SUITE),
        (".gitfix", SETTINGS),
        (".gitignore", ignored),
    ])
}

/// A reproducer's script, which writes a test of `claim`.
pub fn writes_test(issue: u64, claim: &str) -> String {
    format!(
        "[ \"$GIT_FIX_ROLE\" = reproducer ] || exit 9\n\
         cat >test_issue{issue}.py <<'END'\nimport unittest\nfrom shop import *\nclass Issue(unittest.TestCase):\n    \
         def test(self): self.assertTrue({claim})\nEND\n\
         echo 'Check: python3 -m unittest test_issue{issue}'"
    )
}

/// A fixer's script, which gives `function` a new result.
pub fn rewrites(function: &str, result: &str) -> String {
    format!("sed '/^def {function}(/s|return .*|return {result}|' shop.py >new && mv new shop.py")
}

struct Report {
    title: &'static str,
    body: &'static str,
    comment: Option<&'static str>,
    /// What the reproducer's test asserts. `None` where the report's own command must do.
    claim: Option<&'static str>,
    fix: (&'static str, &'static str),
}

const REPORTS: [Report; 10] = [
    Report {
        title: "[Bug]: mean of nothing",
        body: "### Is there an existing issue for this?\n\n- [x] I have searched\n\n### What happened?\n\nAn empty \
               basket takes the page down.\n\n### Steps to reproduce\n\n```python\nmean([])\n```\n\n### Version\n\n1.2\n\n\
               ### Anything else?\n\n_No response_",
        comment: None,
        claim: Some("mean([]) == 0"),
        fix: ("mean", "sum(values) / max(len(values), 1)"),
    },
    Report {
        title: "slug keeps capitals",
        body: "```\n>>> from shop import slug\n>>> slug('A b')\n'A-b'\n```\nURLs elsewhere are lower case.",
        comment: None,
        claim: Some("slug('A b') == 'a-b'"),
        fix: ("slug", "title.lower().replace(\" \", \"-\")"),
    },
    Report {
        title: "KeyError on checkout",
        body: "Traceback (most recent call last):\r\n  File \"/usr/lib/python3/runpy.py\", line 88, in _run_code\r\n  \
               File \"/home/me/.venv/lib/site-packages/shop.py\", line 3, in price\r\nKeyError: 'price'",
        comment: None,
        claim: Some("price({}) == 0"),
        fix: ("price", "cart.get(\"price\", 0)"),
    },
    Report {
        title: "Off by one",
        body: "```\n$ python3 cli.py successor 1\n3\n```\n\nIt should print 2.",
        comment: None,
        claim: None,
        fix: ("successor", "n + 1"),
    },
    Report {
        title: "Only one initial on the badge",
        body: "1. Sign up as Ada King\n2. Open the profile\n3. Look at the badge: A, not AK",
        comment: None,
        claim: Some("initials('Ada King') == 'AK'"),
        fix: ("initials", "\"\".join(word[0] for word in name.split())"),
    },
    Report {
        title: "1900 gilt als Schaltjahr",
        body: "Der Kalender zeigt einen 29. Februar 1900. Den gab es nie.\n\n    is_leap(1900)  # liefert True",
        comment: None,
        claim: Some("not is_leap(1900)"),
        fix: ("is_leap", "year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)"),
    },
    Report {
        title: "Negative stock",
        body: "We had -3 mugs yesterday.",
        comment: Some(
            "clamp has no floor.\n\nTo reproduce:\n\n```sh\npython3 -c 'import shop; assert shop.clamp(-3) == 0'\n```",
        ),
        claim: None,
        fix: ("clamp", "max(0, min(n, 10))"),
    },
    Report {
        title: "\"1 items\"",
        body: "## To reproduce\n\n```sh\n❯ python3 cli.py plural 1\nitems\n```",
        comment: None,
        claim: Some("plural(1) == 'item'"),
        fix: ("plural", "\"item\" if n == 1 else \"items\""),
    },
    Report {
        title: "tail skips the last",
        body: "**To Reproduce**\n\n```sh\ncd myproject\npython3 -c 'import shop; print(shop.tail([1, 2]))'\n```",
        comment: None,
        claim: Some("tail([1, 2]) == 2"),
        fix: ("tail", "items[-1]"),
    },
    Report {
        title: "percent is off",
        body: "## Reproduce\n\n```console\n$ python3 cli.py percent 1\n10\n```\n\nThat cannot be right for a whole.",
        comment: None,
        claim: Some("percent(1) == 100"),
        fix: ("percent", "n * 100"),
    },
];

fn end_merged_and_validated(reports: &[Report]) {
    let Some(site) = shop() else { return };
    let repo = &site.repo;
    for Report { title, body, comment, claim, fix } in reports {
        let issue = site.forge.file_issue(REVIEWER, title, body);
        comment.inspect(|text| site.forge.comment(OWNER, issue, text));
        let (reproducer, fixer) = (format!("issue-{issue}-reproduction"), format!("issue-{issue}"));
        claim.inspect(|claim| on(repo, &reproducer, &writes_test(issue, claim)));
        on(repo, &fixer, &rewrites(fix.0, fix.1));
        let earlier_calls = calls(repo).len();

        let ran = drive(repo, issue, &[]).exits(0).says("closed, validated by");
        assert_eq!(ran.stdout.matches("fails on main").count(), 1, "{}", ran.stdout);
        let wanted: Vec<String> = claim.map(|_| reproducer).into_iter().chain([fixer.clone()]).collect();
        assert_eq!(calls(repo)[earlier_calls..], wanted, "{title}");
        assert!(prompt(repo, &fixer).contains(comment.unwrap_or(body)), "{title}");
        assert!(on_main(repo, "shop.py").contains(fix.1), "{title}");
        let ticket = site.forge.ticket(issue);
        assert!(!ticket.is_open && ticket.comments.last().unwrap().starts_with("Validated"), "{ticket:?}");
        if let Some(claim) = claim {
            assert!(on_main(repo, &format!("test_issue{issue}.py")).contains(claim));
            assert!(ticket.comments.last().unwrap().contains(&format!("unittest test_issue{issue}\n")), "{ticket:?}");
        }
    }
    assert_eq!(merged(&site), vec![true; reports.len()]);
}

#[test]
fn a_form_a_python_session_a_traceback_a_shell_session_and_steps() {
    end_merged_and_validated(&REPORTS[..5]);
}

#[test]
fn german_a_comment_a_fancy_prompt_a_cd_and_a_session_that_expects_nothing() {
    end_merged_and_validated(&REPORTS[5..]);
}

#[test]
fn a_vague_report_is_investigated_once() {
    let Some(site) = shop() else { return };
    for (title, body) in [("Averages look off", "Sometimes they are weird."), ("doesn't work", "")] {
        let issue = site.forge.file_issue(REVIEWER, title, body);
        on(&site.repo, &format!("issue-{issue}-reproduction"), INVESTIGATION);
        drive(&site.repo, issue, &[]).exits(1).says("kind=investigation-report-posted");
        drive(&site.repo, issue, &[]).exits(1).says("already posted");
        let ticket = site.forge.ticket(issue);
        let [report] = &ticket.comments[..] else { panic!("{ticket:?}") };
        let parts = [
            "## What was tried\n\n- Read mean()",
            "## Likely cause\n\n- shop.py:1 divides",
            "## Planned fix\n\n- Guard the empty list",
            "## Open questions\n\n- Which list did you pass?",
        ];
        assert!(parts.iter().all(|part| report.contains(part)), "{report}");
        assert!(ticket.is_open && !report.contains("@reviewer") && !report.contains("fixes #1"), "{report}");
    }
    // An answer is new text, which gets a new try.
    site.forge.comment(REVIEWER, 1, "The empty one.");
    on(&site.repo, "issue-1-reproduction", &writes_test(1, "mean([]) == 0"));
    on(&site.repo, "issue-1", &rewrites("mean", "sum(values) / max(len(values), 1)"));
    drive(&site.repo, 1, &[]).exits(0);
    let prompt = prompt(&site.repo, "issue-1-reproduction");
    assert!(prompt.contains("Comment by reviewer:\n\nThe empty one.") && !prompt.contains("No pull request follows"));
}

#[test]
fn an_investigation_that_holds_a_secret_is_withheld() {
    let Some(site) = shop() else { return };
    let repo = site.repo.with_env("SHOP_API_KEY", "open-sesame");
    repo.write(".env", "MODE=development\nDATABASE_URL=postgres://shop:hunter22@db/shop\n");
    let issue = site.forge.file_issue(OWNER, "Averages look off", "");
    for (leak, source) in [("echo $SHOP_API_KEY", "$SHOP_API_KEY"), ("tail -n 1 .env", ".env")] {
        on(&repo, "issue-1-reproduction", &format!("{INVESTIGATION}\n{leak}"));
        drive(&repo, issue, &[]).exits(1).says(&format!("withheld: it holds a secret-like value from {source}"));
    }
    let comments = site.forge.ticket(issue).comments;
    assert!(matches!(&comments[..], [only] if only.contains("lacks a reproduction") && !only.contains("shop")));
    on(&repo, "issue-1-reproduction", &format!("{INVESTIGATION}\nhead -n 1 .env"));
    drive(&repo, issue, &[]).exits(1);
    assert!(site.forge.ticket(issue).comments[1].contains("MODE=development"));
}

#[test]
fn unattended_a_strangers_words_reach_no_reproducer() {
    let Some(site) = shop() else { return };
    let (repo, issue) = (&site.repo, site.forge.file_issue(STRANGER, "zebras", "More zebras."));
    site.forge.comment(STRANGER, issue, &described("echo zebras >$HOME/ran; false"));
    on(repo, "issue-1-reproduction", INVESTIGATION);
    drive(repo, issue, &[]).exits(1).says("nobody who is trusted has written on #1");
    assert!(calls(repo).is_empty());

    site.forge.comment(REVIEWER, issue, "Confirmed, it is mean().");
    drive(repo, issue, &[]).exits(1);
    let seen = prompt(repo, "issue-1-reproduction");
    assert!(seen.contains("it is mean()") && !seen.contains("zebras") && !repo.home().join("ran").exists(), "{seen}");

    repo.git(&["config", "fix.trustedReviewer", STRANGER]);
    repo.fix(&["drive", "1", "--show-prompt"]).exits(0).says("More zebras.");
}

#[test]
fn without_a_fixer_the_report_says_what_became_of_the_command() {
    let Some(site) = shop() else { return };
    for (block, status) in [
        ("❯ python3 cli.py successor 1", "It could not run on main at"),
        ("cd myproject\npython3 cli.py successor 1", "a file or directory is missing"),
        ("$ python3 cli.py successor 1\n3", "It prints the reported output on main"),
    ] {
        let issue = site.forge.file_issue(OWNER, "It is wrong", &described(block));
        let ran = drive(&site.repo, issue, &["--fixer="]).exits(1);
        let report = site.forge.ticket(issue).comments.remove(0);
        assert!(report.contains(status), "{report}");
        assert!(!ran.stdout.contains("fails on main") && !ran.stdout.contains("already passes"), "{}", ran.stdout);
    }
    // The keywords do not judge an issue for which the user has given the command.
    let issue = site.forge.file_issue(OWNER, REPORTS[2].title, REPORTS[2].body);
    let given = "--repro=python3 -c 'import shop; shop.price({})'";
    drive(&site.repo, issue, &["--fixer=", given]).exits(3).says("fails on main").says("no fixer to fix #4");
    drive(&site.repo, issue, &["--repro=python3 gone.py"]).exits(3).says("--repro could not run on main");
    assert!(calls(&site.repo).is_empty());
}
