use super::*;
use crate::model::{Edit, Op};

const HEAD: &str = "## Diagnosis\nroot_cause: off by one\naffected_files: a.py, b/c.py\napproach: use <=\n\n";
const DIFF: &str = "--- a/a.md\n+++ b/a.md\n@@ -1,3 +1,3 @@\n ```\n OUT_OF_SCOPE\n-a\n+b\n";

fn decision(text: &str) -> Decision {
    read(text, false).unwrap_or_else(|error| panic!("{error}\n{text}")).decision
}

#[test]
fn a_verdict_is_read_however_it_is_dressed() {
    for text in [
        "OUT_OF_SCOPE\nneeds a migration",
        "**Verdict:** `OUT_OF_SCOPE` — needs a migration",
        "## Verdict\r\n\r\n**OUT_OF_SCOPE**\r\n\r\n## Follow-up\r\nneeds a migration\r\n",
        "Verdict:\n```\nOUT_OF_SCOPE\n```\nneeds a migration",
        "- status: out_of_scope: needs a migration",
        "Here it is:\n```markdown\n## Diagnosis\nroot_cause: needs a migration\n```sql\nx\n```\n❌ OUT_OF_SCOPE\n```",
        "OUT_OF_SCOPE\n\n**Follow-up:** needs a migration\n\nVerdict: OUT_OF_SCOPE",
    ] {
        assert_eq!(decision(text), Decision::OutOfScope { reason: "needs a migration".into() }, "{text}");
    }
}

#[test]
fn a_mention_or_a_quotation_is_no_verdict() {
    for text in [
        "",
        "formatted 1 file\nStatus: ok",
        "> OUT_OF_SCOPE",
        "OUT_OF_SCOPE would be wrong here.\nFIX_APPLIED",
        "The finding says:\n```\nOUT_OF_SCOPE\n```",
        "```\nVerdict: OUT_OF_SCOPE\n```\nVerdict: FIX_APPLIED",
        "```python\nOUT_OF_SCOPE\n```",
        "I saw\n\n    OUT_OF_SCOPE\n",
    ] {
        assert_eq!(decision(text), Decision::Applied { patch: None }, "{text}");
    }
}

#[test]
fn a_bad_reply_says_what_is_wrong() {
    for (text, needs_diagnosis, problem) in [
        ("FIX_APPLIED\nOUT_OF_SCOPE", false, "two verdicts"),
        ("Verdict: GAVE_UP", false, "unknown verdict `GAVE_UP`"),
        ("Verdict: FIX_APPLIED or OUT_OF_SCOPE", false, "unknown verdict"),
        ("FIX_REJECTED_TECHNICAL", false, "Technical Justification"),
        ("ORCHESTRATOR_APPLY_REQUIRED\n[]", false, "without a JSON list"),
        ("ORCHESTRATOR_APPLY_REQUIRED\n[{\"file_path\": \"a\", \"old_string\": \"b\"}]", false, "new_string"),
        ("FIX_APPLIED", true, "no `## Diagnosis`"),
        ("## Diagnosis\nroot_cause: x\napproach:\nFIX_APPLIED", true, "lacks affected_files, approach"),
    ] {
        let error = read(text, needs_diagnosis).unwrap_err();
        assert!(error.contains(problem), "{text}: {error}");
    }
}

#[test]
fn a_diagnosis_is_read_in_every_layout() {
    let files = vec!["a.py".into(), "b/c.py".into()];
    let expected = Diagnosis { root_cause: "off by one".into(), affected_files: files, approach: "use <=".into() };
    for text in [
        HEAD,
        "**Diagnosis**\n- **Root cause:** off by one\n- **Affected files**:\n  - `a.py:3` (the loop, mostly)\n  - ./b/c.py — a test\n- `approach`: use <=",
        "## Diagnosis\n```yaml\nroot_cause: \"off by one\"\naffected_files: [a.py, b/c.py]\napproach: >\n  use <=\n```",
        "## Diagnosis\n```json\n{\"root_cause\": \"off by one\", \"affected_files\": [\"a.py\", \"b/c.py\"], \"approach\": \"use <=\"}\n```",
        "## Diagnosis\n### Root Cause\n\noff by one\n\n### Affected Files\n1. [a.py](/x/a.py) and `b/c.py`.\n\n### Approach\nuse <=\n\nDone.",
    ] {
        assert_eq!(read(&format!("{text}\nFIX_APPLIED"), true).unwrap().diagnosis.as_ref(), Some(&expected), "{text}");
    }
}

#[test]
fn sections_go_with_their_names() {
    let text = format!(
        "{HEAD}**Subject:** `Bound the loop`\n\nFIX_REJECTED_TECHNICAL\n## Technical Justification\nIt is\nbounded.\n## Divergences\nNone."
    );
    let reply = read(&text, true).unwrap();
    assert_eq!(reply.decision, Decision::Rejected { justification: "It is\nbounded.".into() });
    assert_eq!((reply.subject.as_deref(), reply.divergences), (Some("Bound the loop"), None));
    assert_eq!(read("Divergences: also b.py", false).unwrap().divergences.as_deref(), Some("also b.py"));
}

#[test]
fn a_patch_comes_out_byte_for_byte() {
    let indented: String = format!("```diff\n{DIFF}```").lines().map(|line| format!("  {line}\n")).collect();
    let fenced = format!("FIX_APPLIED\n```diff\n{DIFF}```\n");
    for text in
        [&fenced, &fenced.replace('\n', "\r\n"), &indented, DIFF.trim_end(), &format!("{DIFF}\n- done\nFIX_APPLIED")]
    {
        assert_eq!(decision(text), Decision::Applied { patch: Some(DIFF.into()) }, "{text}");
    }
    let of_crlf_file = DIFF.replace("+b\n", "+b\r\n");
    assert_eq!(decision(&of_crlf_file), Decision::Applied { patch: Some(of_crlf_file.clone()) });
}

#[test]
fn edits_are_read_with_or_without_a_fence() {
    let one = r#"{"finding_ref": "F1", "file_path": "a.py", "old_string": "```", "new_string": ""}"#;
    let op = Op::Replace { old: "```".into(), new: String::new(), all: false, near: None };
    for list in [
        format!("```json\n[{one}]\n```"),
        format!("Edits [1]: [\n{one}\n] ok"),
        format!("```\n{{\"edits\": [{one}]}}\n```"),
    ] {
        let expected = Decision::ApplyRequired(vec![Edit { file: "a.py".into(), op: op.clone() }]);
        assert_eq!(decision(&format!("{HEAD}ORCHESTRATOR_APPLY_REQUIRED\n{list}")), expected, "{list}");
    }
}

#[test]
fn only_a_plain_pass_passes() {
    for text in [
        "PASS",
        "\r\n**PASS** — fine\r\n",
        "## Verdict: PASS",
        "```\nPASS\n```\nfine",
        "PASS\n> FAIL",
        "Pass",
        "Looks fine.\nPASS",
    ] {
        assert!(read_review(text).passed, "{text}");
    }
    for text in [
        "",
        "FAIL",
        "I would say FAIL.\nPASS",
        "It looks so.\nPASS, if the caller is mended",
        "PASS or FAIL",
        "PASS/FAIL",
        "PASSABLE",
        "> PASS",
        "PASS\n\nFAIL: no",
        "PASS?",
        "PASS: no",
        "PASS - not really, FAIL",
    ] {
        assert!(!read_review(text).passed, "{text}");
    }
}

#[test]
fn discoveries_are_apart_from_the_reasons() {
    let judged = read_review(
        "FAIL: half done\nb is left\n\n**DISCOVERED:**\n- a.py:3 leaks\n  a file\n2. b.py is slow\n\nThanks",
    );
    assert_eq!(judged.reasons, "half done\nb is left");
    assert_eq!(judged.discovered, ["a.py:3 leaks a file", "b.py is slow"]);
    assert_eq!(read_review("PASS\nDISCOVERED: c.py leaks").discovered, ["c.py leaks"]);
    assert!(read_review("PASS\n## DISCOVERED\n- None.").discovered.is_empty());
}

proptest::proptest! {
    #[test]
    fn no_text_makes_the_readers_panic(
        text in "(```|~~~|\r?\n|\n| |: |é|—|--- a\n\\+\\+\\+ b\n|[-\\[\\]{}(),*`\"<>]|\"file_path\"|## Diagnosis\n|affected_files: |PASS|DISCOVERED|OUT_OF_SCOPE|ORCHESTRATOR_APPLY_REQUIRED\n){0,40}"
    ) {
        proptest::prop_assert!(read(&text, true).is_err(), "no such text has a root cause");
        let _ = read(&text, false);
        proptest::prop_assert!(!read_review(&text).passed || text.contains("PASS"));
    }
}
