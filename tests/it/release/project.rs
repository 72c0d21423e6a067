//! The small project and the findings that every recording starts from. The fixtures depend on each byte here.

use serde_json::{Value, json};

use crate::support::{Repo, list, swap, with};

/// Reads every text file, so that each counts as loaded.
const SETTINGS: &str = "[fix]\ntest = ! grep broke a.txt b.txt c.txt\n";

pub const FILES: [(&str, &str); 5] = [
    (".gitfix", SETTINGS),
    ("a.txt", "wrong\n"),
    ("b.txt", "wrong\n"),
    ("c.txt", "wrong\n"),
    ("data.json", "{\"size\": 1}\n"),
];

/// Holds no absolute path, because a cached fix is filed under its fixer's command.
pub const FIXER: &str = "sh ~/fixer";

/// Breaks the tests in its first round, and mends `a.txt` in its second.
pub const SECOND_TRY: &str = r"if [ $GIT_FIX_ROUND = 1 ]; then echo broke; else echo right; fi >a.txt
printf '## Diagnosis\nroot_cause: it was wrong\naffected_files: a.txt\napproach: make it right\n'";

pub fn project() -> Repo {
    Repo::unborn(&["--object-format=sha1"]).started_with(&FILES)
}

pub fn set_fixer(repo: &Repo, script: &str) {
    repo.write(repo.home().join("fixer"), format!("cat >/dev/null\n{script}\n"));
}

pub fn good(file: &str) -> Value {
    with(swap(file, "wrong", "right"), json!({"summary": format!("mend {file}"), "line": 1, "rule": "R1"}))
}

/// A finding that only a fixer can fix.
pub fn prose(file: &str) -> Value {
    json!({"id": "P1", "file": file, "line": 1, "summary": "it is wrong", "fix_hint": "think of something"})
}

pub fn two_good() -> String {
    list(&[good("a.txt"), good("b.txt")])
}

/// One finding that lands, and one for each common way not to.
pub fn mixed() -> String {
    list(&[
        good("a.txt"),
        swap("b.txt", "wrong", "broke"),
        swap("c.txt", "absent", "right"),
        swap("data.json", "1}", "2"),
        prose("c.txt"),
    ])
}

/// Makes the linked worktree `../build`, with a commit of its own, and gives the input for a fix cycle in it.
pub fn start_cycle(repo: &Repo) -> String {
    repo.git(&["worktree", "add", "-q", "-b", "build", "../build"]);
    repo.at("../build").commit(&[("a.txt", "wrong again\n")]);
    let cycle = json!({"task_id": "T-1", "gate": "CHANGES_REQUESTED", "round": 1, "test_output": "FAIL: a.txt"});
    json!({"cycle": cycle, "findings": [prose("a.txt")]}).to_string()
}

pub const PLAN: &str = "docs/combs/plans/one";

/// Writes an instruction that replaces `wrong` in the file, and passes if `check` does.
pub fn plan_item(repo: &Repo, code: &str, file: &str, check: &str) {
    let how = "**Before:**\n\n```\nwrong\n```\n\n**After:**\n\n```\nright\n```";
    let text = format!("# {code} — mend {file}\n\n**File(s):** {file}\n\n## How\n{how}\n\nCheck: {check}\n");
    repo.write(format!("{PLAN}/{code}-mend.md"), text);
}
