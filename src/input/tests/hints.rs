use super::*;
use crate::model::{Hunk, HunkLine};

fn hinted(label: &str, line: &str, hint: &str) -> Fix {
    let key = if label == "nit" { "severity" } else { "category" };
    one(&serde_json::json!({"file": "a.py", "line": line, "summary": "s", key: label, "fix_hint": hint}).to_string())
        .fix
}

fn token(old: &str, new: &str) -> Fix {
    in_a(Op::Token { old: old.into(), new: new.into(), lines: span(3, 3) })
}

#[test]
fn a_hint_is_an_edit_only_when_it_is_exact() {
    let lines = |new: &str| in_a(Op::Lines { lines: span(3, 3), new: new.into() });
    let hunk = Hunk { start: Some(3), lines: vec![HunkLine::Remove("a\n".into()), HunkLine::Add("b\n".into())] };
    for (label, hint, fix) in [
        ("other", "Try:\n```suggestion\n  x\n```\nThanks", lines("  x\n")),
        ("other", "```suggestion\n```", lines("")),
        ("other", "````suggestion\n```\n````", lines("```\n")),
        ("other", "```suggestion\nx", Fix::Prose),
        ("other", "```suggestion:-1+0\nx\n```", Fix::Prose),
        ("other", "```suggestion\nx\n```\n```diff\n-a\n+b\n```", Fix::Prose),
        ("other", "```diff\n-a\n+b\n```", in_a(Op::Hunk(hunk))),
        ("other", "```diff\n+b\n```", Fix::Prose),
        ("other", "```python\nx\n```", Fix::Prose),
        ("other", "Replace `a` with `b c`.", token("a", "b c")),
        ("other", "`a->b` → `a.b`", token("a->b", "a.b")),
        ("other", "`a` => `b`", token("a", "b")),
        ("other", "replace `a` with `b` and retry", Fix::Prose),
        ("other", "None → 401", Fix::Prose),
        ("typo", "teh -> the.", token("teh", "the")),
        ("typo", "alot → a lot", token("alot", "a lot")),
        ("typo", "\"could of\" → \"could have\"", token("could of", "could have")),
        ("style", "replace var with let", token("var", "let")),
        ("style", "replace x with something better", Fix::Prose),
        ("nit", "a → b → c", Fix::Prose),
        ("unused-import", "Remove the unused import", lines("")),
        ("unused-import", "remove it", lines("")),
        ("unused-import", "remove unused import os", Fix::Prose),
        ("unused-import", "remove `sep`", Fix::Prose),
        ("dead-code", "delete the dead code.", lines("")),
        ("dead-code", "remove this line", lines("")),
        ("dead-code", "delete line 4", Fix::Prose),
        ("dead-code", "remove the dead branch", Fix::Prose),
        ("other", "remove this line", Fix::Prose),
    ] {
        assert_eq!(hinted(label, "3", hint), fix, "{hint}");
    }
    assert_eq!(
        hinted("dead-code", "3-5", "delete lines 3-5"),
        in_a(Op::Lines { lines: span(3, 5), new: String::new() })
    );
    assert_eq!(hinted("dead-code", "3-5", "remove this line"), Fix::Prose);
    assert_eq!(hinted("other", "0", "`a` → `b`"), Fix::Prose);
}

/// A CommonMark parser would read several of these differently.
#[test]
fn awkward_fences_are_read_as_their_writer_meant_them() {
    let lines = |new: &str| in_a(Op::Lines { lines: span(3, 3), new: new.into() });
    for (hint, fix) in [
        ("Try:\n    ```suggestion\n    x\n    ```", lines("x\n")),
        ("<details>\n```suggestion\nx\n```\n</details>", lines("x\n")),
        ("```suggestion\n- a\n  ```\n  x\n  ```\n```", lines("- a\n  ```\n  x\n  ```\n")),
        ("```suggestion\r\nx\r\n```\r\n", lines("x\r\n")),
        ("> ```suggestion\n> x\n> ```", Fix::Prose),
        ("Try ```suggestion x``` here", Fix::Prose),
    ] {
        assert_eq!(hinted("other", "3", hint), fix, "{hint}");
    }
}

#[test]
fn the_rest_of_the_finding_bears_on_a_hint() {
    for (text, fix) in [
        (&*nits("- file: a.py:3\n  summary: typo: teh → the"), token("teh", "the")),
        ("file: a.py:3\ncategory: typo\nsummary: teh → the", Fix::Prose),
        ("file: a.py:3\ncategory: dead-code\nsummary: unused parameter\nfix_hint: remove it", Fix::Prose),
        ("file: a.py\nold: x\nnew: y\nfix_hint: \"```diff\\n-a\\n+b\\n```\"", in_a(replace("x", "y"))),
    ] {
        assert_eq!(one(text).fix, fix, "{text}");
    }
}
