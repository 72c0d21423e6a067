//! Reviews by people and models, from their text to the fixed files.

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

use super::{apply, outcome};
use crate::support::{Repo, list, packet, swap, with};

const CLASS: &str = "class A:\n    def f(self, x):\n        y = x\n        return y\n";

fn suggest(line: usize, text: &str) -> Value {
    json!({"file": "a.txt", "line": line, "summary": "s", "suggestion": text})
}

fn prompt(repo: &Repo, input: impl ToString) -> String {
    repo.run_with_input("git", &["fix", "apply", "--show-prompt"], input.to_string()).exits(0).stdout
}

#[test]
fn advice_under_suggestion_is_a_hint() {
    let advice = suggest(2, "Consider quoting the argument.");
    let (file, ran) = outcome("set -e\necho $1\n", &advice, &[]);
    assert_eq!(file, "set -e\necho $1\n");
    ran.gives(&["DEFERRED"]).says("reads as advice; if it is the new text, put it in a ``` fence");
    let repo = Repo::new(&[("a.txt", "set -e\necho $1\n")]);
    assert!(prompt(&repo, &advice).contains("fix_hint: Consider quoting the argument."));
}

#[test]
fn a_suggestion_that_is_meant_as_text_stays_an_edit() {
    for (finding, expected) in [
        (suggest(1, "run(tests)"), "run(tests)\n"),
        (suggest(1, "Run the tests before a release."), "Run the tests before a release.\n"),
        (suggest(1, "```\nNever ship on a Friday.\n```"), "Never ship on a Friday.\n"),
        (with(suggest(1, "Never ship on a Friday."), json!({"comment_id": 7})), "Never ship on a Friday.\n"),
        (suggest(1, "replace `teh` with `the`"), "Run the tests before a release.\n"),
    ] {
        assert_eq!(outcome("Run teh tests before a release.\n", &finding, &[]).0, expected, "{finding}");
    }
}

#[test]
fn no_prose_becomes_code() {
    const CODE: [&str; 4] = ["total = add(a, b)", "    return parse(text)", "echo $name", "if (user) { save(user); }"];
    let openings = [
        "Consider using",
        "Use",
        "use",
        "Please add",
        "You should check",
        "It would be safer to call",
        "avoid",
        "Maybe wrap",
        "Rename",
        "Prefer",
        "I would drop",
        "This needs",
        "Don't call",
        "we could cache",
        "Guard",
        "better to inline",
        "Memoize",
        "Nit: simplify",
        "- Remove",
        "1. Validate",
        "Why not",
    ];
    let objects = ["{code}", "`{code}`", "the result", "a constant", "x == null", "\"$name\"", "os.path.join(a, b)"];
    let endings = ["", ".", " here", " instead.", " (see above)", "?", ";", ", e.g. f(x);", ":\n```\nf(x)\n```"];
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[18; 32]);
    let mut any = |choices: &[&'static str]| choices[random.random_range(0..choices.len())];
    let (mut content, mut findings, mut review) = (String::new(), Vec::new(), "## Findings\n".to_owned());
    for line in 1..=1500 {
        let code = any(&CODE);
        let advice = format!("{} {}{}", any(&openings), any(&objects).replace("{code}", code.trim()), any(&endings));
        content += &format!("{code}\n");
        findings.push(match any(&["suggestion", "suggestion", "fix_hint", "recommendation", "improved_code"]) {
            "improved_code" => json!({"path": "a.txt", "line": line, "existing_code": code, "improved_code": advice}),
            key => json!({"file": "a.txt", "line": line, "summary": "s", key: advice}),
        });
        findings[line - 1]["title"] = "t".into();
        review += &format!("### Wrong (`a.txt:{line}`)\n**{}:** {advice}\n\n", any(&["Fix", "Suggestion", "After"]));
    }
    for input in [list(&findings), review] {
        let (file, ran) = outcome(&content, input, &[]);
        let changed: Vec<&str> = file.lines().filter(|line| !CODE.contains(line)).collect();
        assert_eq!(changed, [""; 0]);
        ran.gives(&["DEFERRED"; 1500]);
    }
}

#[test]
fn an_end_line_is_part_of_the_place() {
    let finding = with(suggest(2, "x = 2\ny = 2"), json!({"end_line": 3}));
    assert_eq!(outcome("top\nx = 1\ny = 1\nend\n", finding, &[]).0, "top\nx = 2\ny = 2\nend\n");
}

#[test]
fn a_block_that_lost_its_indentation_gets_it_back() {
    let fixed = CLASS.replace("return y", "z = y\n        return z");
    for input in [
        "file: a.txt\nline: 4\nsuggestion: |\n  z = y\n  return z\n",
        "file: a.txt\nold: |\n  y = x\n  return y\nnew: |\n  y = x\n  z = y\n  return z\n",
        "## Name it (`a.txt`)\nBefore:\n```\nreturn y\n```\nAfter:\n```\nz = y\nreturn z\n```\n",
    ] {
        let repo = Repo::new(&[("a.txt", CLASS)]);
        apply(&repo, input, &[]).exits(0).gives(&["VERIFIED"]);
        apply(&repo, input, &[]).exits(0).gives(&["STALE"]);
        assert_eq!(repo.read("a.txt"), fixed, "{input}");
    }
}

#[test]
fn a_suggestion_that_repeats_the_line_above_is_deferred() {
    let (file, ran) = outcome(CLASS, suggest(4, "        y = x\n        return y + 1"), &[]);
    assert_eq!(file, CLASS);
    ran.gives(&["DEFERRED"]).says("repeats line 3");
}

#[test]
fn gitlabs_code_quality_keeps_each_place() {
    let issue = |line: usize| {
        let location = json!({"path": "a.txt", "lines": {"begin": line}});
        json!({"description": "too long", "check_name": "length", "fingerprint": line, "severity": "minor", "location": location})
    };
    let (_, ran) = outcome(CLASS, list(&[1, 2, 4].map(issue)), &[]);
    let ran = ran.gives(&["DEFERRED"; 3]);
    assert_eq!((ran.column("line"), &ran.column("rule")[0]), (vec![json!(1), json!(2), json!(4)], &json!("length")));
}

#[test]
fn every_field_reaches_the_fixer() {
    let finding = json!({"file": "a.txt", "line_start": 3, "message": "y is idle", "recommendation": "return x",
        "failure_scenario": "a reader stumbles", "blast_radius": {"callers": ["g", "h"]}});
    let prompt = prompt(&Repo::new(&[("a.txt", CLASS)]), json!([finding]));
    for part in ["line: 3", "summary: y is idle", "fix_hint: return x", "a reader stumbles", "callers: g\nh"] {
        assert!(prompt.contains(part), "no {part} in {prompt}");
    }
}

#[test]
fn a_review_may_give_only_the_end_of_a_path() {
    let repo = Repo::new(&[
        ("src/a.txt", "x = 1\n"),
        ("src/b.txt", "x = 1\n"),
        ("lib/b.txt", "x = 1\n"),
        ("c.txt", "x = 1\n"),
    ]);
    let item = |file: &str| format!("- `{file}:1` is too low\n  ```suggestion\n  x = 2\n  ```\n");
    let review = ["a.txt", "b.txt", "/no/such/checkout/c.txt"].map(item).concat();
    apply(&repo, review, &[]).exits(0).gives(&["DEFERRED", "VERIFIED", "VERIFIED"]).says("could be several files");
    assert_eq!(["src/a.txt", "src/b.txt", "c.txt"].map(|file| repo.read(file)), ["x = 2\n", "x = 1\n", "x = 2\n"]);
}

#[test]
fn code_that_a_review_misquotes_is_left_for_a_fixer() {
    let review = "## Idle (`a.txt:3`)\nBefore:\n```\ny = x; return y\n```\nAfter:\n```\nreturn x\n```\n";
    outcome(CLASS, review, &[]).1.gives(&["DEFERRED"]).says("the code that it quotes is not in the file");
    assert!(prompt(&Repo::new(&[("a.txt", CLASS)]), review).contains("y = x; return y"));
}

#[test]
fn an_export_changes_nothing_and_applies_like_its_input() {
    let at = |column: usize| json!({"row": 3, "column": column});
    let edit = json!({"content": "x + 1", "location": at(13), "end_location": at(14)});
    let ruff = json!([{"code": "X1", "filename": "a.txt", "message": "m", "location": at(13), "end_location": at(14),
        "fix": {"applicability": "safe", "edits": [edit]}}]);
    for input in [
        "## Name it (`a.txt`)\nBefore:\n```\nreturn y\n```\nAfter:\n```\nz = y\nreturn z\n```\n".to_owned(),
        "- `a.txt:1` is plain\n  ```suggestion\n  This is a class.\n  ```\n".to_owned(),
        "diff --git a/a.txt b/b.txt\nrename from a.txt\nrename to b.txt\n--- a/a.txt\n+++ b/b.txt\n@@ -1 +1 @@\n-class A:\n+class B:\n\
         diff --git a/n.txt b/n.txt\nnew file mode 100755\n--- /dev/null\n+++ b/n.txt\n@@ -0,0 +1 @@\n+new\n".to_owned(),
        packet(json!({"must_fix": [swap("a.txt", "class A", "class B")], "nit": ["a.txt:2 self → this"]})),
        ruff.to_string(),
    ] {
        let [direct, exported] = [(); 2].map(|()| Repo::new(&[("a.txt", CLASS)]));
        let start = direct.head();
        apply(&direct, &input, &[]).exits(0);
        let list = exported.run_with_input("git", &["fix", "apply", "--export"], &input).exits(0).stdout;
        assert_eq!((exported.head(), direct.head() == start), (start, false), "{input}");
        apply(&exported, &list, &[]).exits(0);
        let tree = |repo: &Repo| repo.git(&["rev-parse", "HEAD^{tree}"]);
        assert_eq!(tree(&exported), tree(&direct), "{list}");
    }
}

#[test]
fn a_packet_for_another_branch_gets_a_warning() {
    let repo = Repo::new(&[("a.txt", CLASS)]);
    let notes = |head: &str| {
        let input = packet(json!({"head": head, "consider": [swap("a.txt", "class A", "class B")]}));
        apply(&repo, input, &["--dry-run"]).exits(0).stdout
    };
    assert!(notes("feature/other").contains("the review is of feature/other"));
    assert!(!notes(&repo.git(&["branch", "--show-current"])).contains("the review is of"));
}
