use super::*;

fn read(name: &str, text: &str) -> Instruction {
    let files = ["src/a.py", "src/b.py", "pkg/__init__.py", "app/(shop)/[id].tsx", "Makefile", "docs/my notes.md"];
    let known = RepoFiles::new("/repo", files.map(String::from));
    let code = Code::parse(name.split('-').next().unwrap()).unwrap();
    Instruction::read(code, name, text.replace("'''", "```"), &known)
}

#[test]
fn finds_the_files_however_they_are_listed() {
    for (text, want) in [
        ("**File(s):** src/a.py:1-5, src/b.py:4,12,19–21", "src/a.py src/b.py"),
        ("**Files**: `src/a.py` (lines 3–9, like `src/b.py`)\n**Specialty:** x.y\n---", "src/a.py"),
        (
            "**Files touched:**\n\n- `src/a.py` — calls `src/b.py`\n- `new.py` (new file)\n\nSee b.py.",
            "src/a.py new.py",
        ),
        ("- **Files affected:**\n  - a.py [top]\n  - `Makefile`\n- **Spec:** `src/b.py`", "src/a.py Makefile"),
        (
            "**Severity:** Low | **File:** pkg/__init__.py and app/(shop)/[id].tsx",
            "pkg/__init__.py app/(shop)/[id].tsx",
        ),
        (
            "Files: [src/a.py](../../src/a.py#L3), `docs/my notes.md`, /repo/src/b.py",
            "src/a.py docs/my notes.md src/b.py",
        ),
        ("**Files:**\n- `src/a.py`\n- `src/b.py` (no change)", "src/a.py"),
        ("## Where\nIn `src/a.py`, `os.path` is unused. `src/b.py` is **not** modified.", "src/a.py"),
        ("**File:** src/a.py\n## Where\n- `b.py:3`\n- the rule that `Makefile` has", "src/a.py src/b.py"),
        ("## Files\n- `src/b.py`\n## What\nFile: src/a.py", "src/b.py"),
        ("**Files:** `src/a.py`, `tests/*.py`", ""),
        ("**Files:** `src/a.py`, `pkg`", ""),
        ("**Files:** various", ""),
    ] {
        assert_eq!(read("M1-x", &format!("# M1 — x\n\n{text}\n")).files.join(" "), want, "{text}");
    }
}

#[test]
fn reads_a_change_only_when_all_of_it_is_spelled_out() {
    let pair = "**Before** (lines 1–2):\n\n'''py\nold\n'''\n\n**After:**\n\n'''py\nnew\n'''\n";
    let (a, both) = ("src/a.py", "src/a.py, src/b.py");
    for (files, how, want) in [
        (a, "PAIR", Some("src/a.py")),
        (a, "Before:\n'''\nold\n'''\nAfter:\n'''\nnew\n'''\nVerify with:\n'''sh\nmake\n'''", Some("src/a.py")),
        (a, "### Before — `f`\n'''\nold\n'''\n### After — `f`\n'''\nnew\n'''", Some("src/a.py")),
        (a, "1. **`a.py:3`** — before:\n   '''\n   old\n   '''\n   after:\n   '''\n   new\n   '''", Some("src/a.py")),
        (a, "This mirrors `src/b.py`.\n\nPAIR", Some("src/a.py")),
        (both, "### `src/b.py`\nIt calls `a.py`.\nPAIR\nIn `a.py`:\nPAIR", Some("src/b.py src/a.py")),
        (a, "### New file: `src/c.py`\n'''\nnew\n'''\n### a.py\nPAIR", Some("src/c.py src/a.py")),
        ("", "Edit `src/b.py`.\nPAIR", Some("src/b.py")),
        (both, "### `src/a.py`\nPAIR\nDo the same in `src/b.py`.", None),
        (both, "### `src/a.py`\nPAIR\n### `src/b.py`\nPAIR\n### Both files\nPAIR", None),
        (both, "PAIR\nPAIR", None),
        (a, "PAIR\nAfter the loop, add:\n'''\nmore\n'''", None),
        (a, "PAIR\n**Before:** `x`\n**After:** `y`", None),
        (a, "PAIR\n### New file: `src/c.py`\nLike the others.", None),
        (a, "PAIR\nBefore:\n'''\nold\n'''", None),
        (a, "Before:\n'''\nold\n'''\nAfter:\n'''\nnew\n# ... as before\n'''", None),
        (a, "Before:\n'''\nold\n'''\nAfter:\n'''\nnew", None),
    ] {
        let text = format!("# M1 — x\n**Files:** {files}\n## How\n{}\n## Scope\nSmall.\n", how.replace("PAIR", pair));
        let steps = read("M1-x", &text).steps;
        let files = steps.as_ref().map(|steps| steps.iter().map(|step| &*step.file).collect::<Vec<_>>().join(" "));
        assert_eq!(files.as_deref(), want, "{how}");
        for step in steps.iter().flatten() {
            assert_eq!((step.before.as_deref().unwrap_or("old\n"), &*step.after), ("old\n", "new\n"), "{how}");
        }
    }
}

#[test]
fn reads_the_title_the_class_and_the_checks() {
    for (name, text, title, class) in [
        ("M1-x", "# M1 — Guard `f` - twice", "Guard `f` - twice", 'M'),
        ("H2-x", "## H2: Guard it\n**Severity:** Low", "Guard it", 'H'),
        ("L3-guard-it", "## What\nx", "guard it", 'L'),
        ("G1-x", "# Both\n- **Severity:** Critical (was High)", "Both", 'C'),
        ("G2-x", "# G2. Both\n**Consolidates:** L1 (a), H4", "Both", 'H'),
    ] {
        let item = read(name, text);
        assert_eq!((&*item.title, item.class), (title, class), "{text}");
    }
    let text = "Check: test `cat a` = *b*\n- **Check:** `make x` passes\n\nCheck:\n'''\na\nb\n'''\n'''\nCheck: no\n'''";
    assert_eq!(read("M1-x", text).checks, ["test `cat a` = *b*", "make x", "set -e; a\nb"]);
}

#[test]
fn no_break_spaces_and_lone_carriage_returns_change_nothing() {
    let text = "# M1 — Mend\n**Files:**\n\n- src/a.py\n\n## How\nBefore:\n'''\nold\n'''\nAfter:\n'''\nnew\n'''\n";
    let step = Step { file: "src/a.py".to_owned(), before: Some("old\n".to_owned()), after: "new\n".to_owned() };
    for text in [text.replace(' ', "\u{a0}"), text.replace('\n', "\r")] {
        let item = read("M1-x", &text);
        assert_eq!((&*item.title, item.steps), ("Mend", Some(vec![step.clone()])), "{text:?}");
    }
}

#[test]
fn is_standard_when_in_doubt() {
    for (before, after, want) in [
        ("a\nb = 1", "a\nb = 2", true),
        ("import c\nimport b\nimport a", "import a\nimport b\nimport c", true),
        ("# one\n# two\nx", "# three\nx", true),
        ("x = 0\nx += y\nreturn x", "sum = 0\nsum += y\nreturn sum", true),
        ("f(1)\ng(1)", "f(2)\ng(2)", false),
        ("return x", "if y:\n    return 0\nreturn x", false),
    ] {
        let text = format!("File: src/a.py\n## How\nBefore:\n'''\n{before}\n'''\nAfter:\n'''\n{after}\n'''");
        assert_eq!(read("L1-x", &text).is_trivial, want, "{after}");
    }
    for (title, files, want) in [
        ("Sort the imports", "src/a.py", true),
        ("Rename x to total", "src/a.py", true),
        ("Rename x to total", "src/a.py, src/b.py", false),
        ("Fix the comment parser", "src/a.py", false),
    ] {
        assert_eq!(read("L1-x", &format!("# L1 — {title}\nFiles: {files}")).is_trivial, want, "{title}");
    }
}
