//! Whether an issue is a parent, within reach, and ready to be fixed.

use super::outline::{Piece, first_phrase, outline, words};
use crate::forge::Issue;
use crate::model::text::one_line;

const PARENT_WORDS: [&str; 7] = ["meta", "epic", "tracking", "tracker", "umbrella", "roadmap", "parent"];
pub(super) const ACCEPTING: [&str; 5] = ["acceptance", "done when", "definition of done", "validation", "verification"];
const SYMPTOM_HEADINGS: [&str; 9] =
    ["symptom*", "actual*", "observed", "current*", "happened", "happens", "problem", "bug", "error*"];
const SYMPTOM_WORDS: [&str; 36] = [
    "actual*",
    "break*",
    "broke*",
    "cannot",
    "cant",
    "crash*",
    "does not",
    "doesnt",
    "error*",
    "exception",
    "exits",
    "fail*",
    "freez*",
    "get",
    "gives",
    "got",
    "hang*",
    "ignore*",
    "incorrect*",
    "instead",
    "is not",
    "isnt",
    "leak*",
    "missing",
    "never",
    "observed",
    "outputs",
    "panic*",
    "prints",
    "raises",
    "returns",
    "says",
    "shows",
    "symptom",
    "throws",
    "wrong*",
];
const EXPECTING: [&str; 7] = ["expect*", "desired", "should*", "must", "ought", "instead of", "supposed to"];
const OPEN_ENDED: [&str; 16] = [
    "all bugs",
    "all the bugs",
    "all issues",
    "and so on",
    "entire codebase",
    "whole codebase",
    "fix everything",
    "rewrite everything",
    "refactor everything",
    "from scratch",
    "overhaul",
    "rearchitect*",
    "redesign",
    "various bugs",
    "various issues",
    "various problems",
];
const NOT_OURS: [&str; 3] = ["closed source", "proprietary", "vendored"];
const DENYING: [&str; 5] = ["not", "no", "non", "isnt", "never"];
const THEIR_DIRECTORIES: [&str; 6] =
    ["node_modules", "site-packages", "dist-packages", "vendor", "third_party", "third-party"];
const THEIR_PLACES: [&str; 7] =
    ["/usr/lib/", "/usr/local/lib/", "/usr/share/", "/opt/", "/applications/", "~/.cargo/registry/", "c:/program"];

/// The label or title that makes it a parent.
pub fn parent_sign(issue: &Issue) -> Option<String> {
    let is_sign = |label: &&String| {
        let kind = words(label.rsplit([':', '/']).next().unwrap_or(label));
        PARENT_WORDS.contains(&kind.trim().trim_end_matches(" issue"))
    };
    if let Some(label) = issue.labels.iter().find(is_sign) {
        return Some(format!("the label {label}"));
    }
    // The word must stand apart, as in `Meta: …`. `Meta key is ignored` and `Parent process hangs` are ordinary bugs.
    let title = issue.title.trim().trim_start_matches('[').to_lowercase();
    let mut rests = PARENT_WORDS.iter().filter_map(|word| title.strip_prefix(word));
    let is_prefix =
        |rest: &str| rest.is_empty() || [":", "(", "]", " issue", " - "].iter().any(|it| rest.starts_with(it));
    rests.any(is_prefix).then(|| "its title".to_owned())
}

/// The words that put the fault in somebody else's code, if there are any.
/// Blocks of code and stack frames are not searched, since most stack traces pass through a library.
pub fn foreign_code(issue: &Issue) -> Option<String> {
    let is_frame = |line: &str| ["File \"", "at ", "from /"].iter().any(|start| line.trim_start().starts_with(start));
    let prose = outline(&issue.body).into_iter().filter(|piece| piece.code.is_none());
    let lines = prose.map(|piece| piece.text).filter(|line| !is_frame(line));
    std::iter::once(issue.title.clone()).chain(lines).find_map(|line| {
        let said = words(&line);
        let is_stated = |phrase: &&str| {
            let is_denied = |at: usize| said[..at].rsplit(' ').take(3).any(|word| DENYING.contains(&word));
            said.match_indices(&format!(" {phrase} ")).any(|(at, _)| !is_denied(at))
        };
        let is_theirs = |path: &&str| {
            let path = path.to_lowercase().replace('\\', "/");
            THEIR_PLACES.iter().any(|place| path.starts_with(place))
                || (!path.contains("://") && path.rsplit('/').skip(1).any(|dir| THEIR_DIRECTORIES.contains(&dir)))
        };
        let path = || line.split(|c: char| c.is_whitespace() || "`\"'()".contains(c)).find(is_theirs);
        NOT_OURS.into_iter().find(is_stated).or_else(path).map(str::to_owned)
    })
}

/// What keeps an issue from being fixed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Gap {
    Reproduction,
    Symptom,
    Expectation,
    /// The work has no bounds. Holds the words that show it, such as `overhaul`.
    Scope(&'static str),
    /// The reproduction does not fail.
    Passes,
    /// The reproduction could not run, or fails for another reason.
    Runs,
}

/// Goes by English keywords, and is only for runs in which no fixer can read the issue. `text` includes its title.
pub fn gaps(text: &str, has_reproduction: bool) -> Vec<Gap> {
    let mut pieces = outline(text);
    // Drop what an issue form leaves in a field that nobody filled in.
    pieces.retain(|piece| !matches!(words(&piece.text).trim(), "no response" | "n a" | "tbd" | "todo" | "none" | ""));
    let prose = pieces.iter().filter(|piece| piece.code.is_none() && !piece.is_heading).map(|piece| &*piece.text);
    let said = words(&prose.collect::<Vec<_>>().join(" "));
    let has_section = |headings: &[&str]| pieces.iter().any(|piece| piece.is_under(headings));
    let has_symptom = has_section(&SYMPTOM_HEADINGS) || first_phrase(&said, &SYMPTOM_WORDS).is_some();
    let has_expectation =
        has_section(&EXPECTING) || has_section(&ACCEPTING) || first_phrase(&said, &EXPECTING).is_some();
    let mut gaps = Vec::new();
    if !has_reproduction {
        gaps.push(Gap::Reproduction);
    }
    if !has_symptom {
        gaps.push(Gap::Symptom);
    }
    if !has_expectation {
        gaps.push(Gap::Expectation);
    }
    if !has_section(&["scope", "files"])
        && let Some(phrase) = first_phrase(&said, &OPEN_ENDED)
    {
        gaps.push(Gap::Scope(phrase.trim_end_matches('*')));
    }
    gaps
}

/// The items of the acceptance list that nobody has ticked.
pub fn unticked_acceptance(body: &str) -> Vec<String> {
    let mut pieces = outline(body);
    pieces.retain(|it| it.is_under(&ACCEPTING) && it.code.is_none() && it.task.is_some_and(|task| !task.is_ticked));
    let item = |lines: &[Piece]| one_line(&lines.iter().map(|line| &*line.text).collect::<Vec<_>>().join(" "));
    pieces.chunk_by(|a, b| a.task == b.task).map(item).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn issue(title: &str, body: &str) -> Issue {
        Issue { title: title.into(), body: body.into(), ..Issue::default() }
    }

    #[test]
    fn names_what_is_missing() {
        let form = "### What happened?\n\n_No response_\n\n### Expected\n\n<!-- what should happen -->";
        for (title, body, has_reproduction, wanted) in [
            ("sum is wrong", "It should be 4.", true, vec![]),
            ("sum", "## Actual\n```\n5\n```\n## Expected\n4", true, vec![]),
            ("sum crashes", "", false, vec![Gap::Reproduction, Gap::Expectation]),
            ("sum", form, true, vec![Gap::Symptom, Gap::Expectation]),
            ("It fails", "We should overhaul it.", true, vec![Gap::Scope("overhaul")]),
            ("It fails", "We should overhaul it.\n## Scope\nsum.py", true, vec![]),
        ] {
            assert_eq!(gaps(&format!("{title}\n\n{body}"), has_reproduction), wanted, "{title}: {body}");
        }
    }

    #[test]
    fn sees_when_the_fault_is_put_in_others_code() {
        for (body, wanted) in [
            ("The bug is in the closed-source driver.", Some("closed source")),
            ("See `web/node_modules/a/b.js`.", Some("web/node_modules/a/b.js")),
            ("It is in /opt/acme/run", Some("/opt/acme/run")),
            ("This is not in the vendored copy, see src/opt/a.c and https://h.test/vendor/a", None),
            ("Traceback:\n  File \"/usr/lib/python3/json.py\", line 3\nKeyError", None),
            ("```\nFile site-packages/a.py\n```\nThe vendor field is empty.", None),
        ] {
            assert_eq!(foreign_code(&issue("", body)).as_deref(), wanted, "{body}");
        }
    }

    #[test]
    fn knows_a_parent_by_its_title_or_label() {
        for title in ["meta(cli): a", "[Epic] a", "Tracking issue for a", "Roadmap", "umbrella: a"] {
            assert!(parent_sign(&issue(title, "")).is_some(), "{title}");
        }
        for title in ["Meta key is ignored", "Parent process hangs", "metadata: a"] {
            assert_eq!(parent_sign(&issue(title, "")), None, "{title}");
        }
        let labelled = |label: &str| parent_sign(&Issue { labels: vec![label.into()], ..Issue::default() }).is_some();
        assert_eq!(
            ["Epic", "type::meta", "tracking-issue", "metadata", "bug"].map(labelled),
            [true, true, true, false, false]
        );
    }

    #[test]
    fn lists_the_open_acceptance_items() {
        let body = "- [ ] I searched\n## Acceptance\n- [x] a\n- [ ] b `c`\n  d\n- e\n- [ ] f";
        assert_eq!(unticked_acceptance(body), ["b `c` d", "f"]);
    }
}
