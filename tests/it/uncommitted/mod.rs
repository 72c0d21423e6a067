//! `--staged`, `--no-commit`, `--amend`, and the hook that lints what is staged.

mod amend;
mod files;
mod hook;
mod staged;
mod undo;

use crate::support::{Ran, Repo, list, swap};

const OK: &str = "VERIFIED";
const LINES: &str = "one\ntwo\nthree\nfour\n";
/// Reports each line `bad`, with a fix that makes it `good`.
const LINTER: &str = r#"git grep -n '^bad$' -- '*.txt' | while IFS=: read -r file line _; do
    echo "{\"file\": \"$file\", \"line\": $line, \"summary\": \"be good\", \"suggestion\": \"good\"}"
done | paste -sd, | sed 's/.*/[&]/'"#;

/// `a.txt` is committed empty, has `staged` in the index, and `on_disk` in the file.
fn partly_staged(staged: &str, on_disk: &str) -> Repo {
    let repo = Repo::new(&[("a.txt", ""), ("b.txt", "b\n")]);
    repo.write("a.txt", staged);
    repo.git(&["add", "a.txt"]);
    repo.write("a.txt", on_disk);
    repo
}

fn with_linter(repo: Repo) -> Repo {
    repo.git(&["config", "fix.linter.mine.command", LINTER]);
    repo
}

fn in_index(repo: &Repo, path: &str) -> String {
    repo.run("git", &["show", &format!(":{path}")]).exits(0).stdout
}

/// Applies a replacement in `a.txt` for each pair.
fn replace(repo: &Repo, pairs: &[(&str, &str)], flags: &[&str]) -> Ran {
    repo.apply(list(&pairs.iter().map(|(old, new)| swap("a.txt", old, new)).collect::<Vec<_>>()), flags)
}

/// The refs, the stashes, the index, and the mode and content of each file.
fn state(repo: &Repo) -> String {
    let script = "git for-each-ref; git ls-files --stage -v
        find . -name .git -prune -o -printf '%M %p\\n' -type f -exec cksum {} + | sort";
    repo.sh(script).exits(0).stdout
}
