//! What a review's reader says about the parts that it is not sure of.

use super::*;

fn note(text: &str, start: &str) -> String {
    batch(text).notes.into_iter().find(|note| note.starts_with(start)).unwrap_or_default()
}

fn doubts(text: &str) -> String {
    note(text, "read as findings, but")
}

#[test]
fn what_may_be_praise_or_a_recap_is_named() {
    for (text, named) in [
        ("## Changes\n- Adds a badge\n", "\"Adds a badge\" (line 2)"),
        ("# R\n## Speed\n- `a.py:3` is cached\n## Bugs\n- `b.py:1` leaks\n", "\"is cached\" (line 3)"),
        ("# R\n## Stärken\n- `a.py:3` ist klar\n## Bugs\n- `b.py:1` leaks\n", "\"ist klar\" (line 3)"),
        ("# Review\n### a.py\n- Holds the constants\n", "\"Holds the constants\" (line 3)"),
        ("# Review findings\n## Bugs\n- `b.py:1` leaks\n## Score\nThree of ten.\n", "\"Score\" (line 4)"),
        ("## Issues\n- `a.py:3` Good use of a set\n- `b.py:1` leaks\n", "\"Good use of a set\" (line 2)"),
        ("# R\n## Layout\n### 🟢 Tidy grid (`a.py:3`)\nFine.\n## End\n", "\"Tidy grid\" (line 3)"),
        ("## Issues fixed\n### 1. Leak (`a.py:3`)\n**Problem:** It leaked.\n", "\"Leak\" (line 2)"),
        ("# R\nAll issues were fixed.\n## Bugs\n- `b.py:1` leaks\n", "\"leaks\" (line 4)"),
        ("## Bugs\n### Leak (`a.py:3`)\nIt grows.\n## Must fix\n- Stop it (`a.py:3`)\n", "\"Stop it\" (line 5)"),
        ("Speed, on the whole\n- `a.py:3` is cached\n\nBugs\n- `b.py:1` leaks\n", "\"is cached\" (line 2)"),
    ] {
        let note = doubts(text);
        assert!(note.ends_with(&format!(": {named}; check them in --export")), "{note} for\n{text}");
    }
}

#[test]
fn what_the_review_calls_a_problem_is_not_doubted() {
    for text in [
        reviews::HEADINGS,
        reviews::GEMINI,
        "# Review\n- `a.py:3` is slow\n",
        "# R\n## Testing gaps\n- `a.py` has no test\n## Speed\n- [HIGH] `b.py:1` is slow\n",
        "## Issues\n### 1. No rate limit\nAnybody can flood it.\n",
        "# R\nAll issues must be fixed.\n## Bugs\n- `b.py:1` leaks\n",
    ] {
        assert!(!batch(text).findings.is_empty(), "{text}");
        assert_eq!(doubts(text), "", "{text}");
    }
}

#[test]
fn a_finding_tagged_as_fixed_is_passed_over() {
    let text =
        "## High\n### 1. Leak - **FIXED**\n**File:** `a.py:3`\n## Low\n### 2. Width (fixed)\n**File:** `b.py:1`\n";
    assert_eq!(one(text).file.as_deref(), Some("b.py"));
    assert!(note(text, "not read").contains("\"1. Leak - FIXED\" (lines 2-3)"));
}

#[test]
fn a_remark_between_findings_is_named() {
    let text = "## Issues\nI found two.\n\n- `a.py:3` is slow\n\nThere are no tests either.\n\n- `b.py:1` leaks\n";
    assert_eq!(note(text, "not read"), "not read as findings: line 6; --export shows what was read");
}

#[test]
fn a_long_note_still_gives_every_line() {
    let review = |count| format!("## Changes\n{}", (0..count).map(|n| format!("- Adds {n}\n")).collect::<String>());
    assert!(doubts(&review(8)).contains("\"Adds 4\" (line 6), lines 7, 8, 9;"));
    assert!(doubts(&review(103)).contains("100, 101, and 3 more;"));
}
