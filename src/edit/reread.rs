//! Tier 1: the change is the stated one, and is real code.

use memchr::memmem;
use pulldown_cmark::{Event, Parser, Tag};

use super::Splice;
use super::text::{lines, without_ending};
use crate::model::RepoPath;

/// Whether `after` is `before` with exactly these splices, byte for byte.
pub fn is_exactly(before: &[u8], splices: &[Splice], after: &[u8]) -> bool {
    let mut from = 0;
    let mut rest = after;
    for splice in splices {
        let Some(kept) = before.get(from..splice.start) else { return false };
        let Some(after_kept) = rest.strip_prefix(kept) else { return false };
        let Some(after_splice) = after_kept.strip_prefix(splice.text.as_slice()) else { return false };
        rest = after_splice;
        from = splice.end;
    }
    before.get(from..) == Some(rest)
}

/// Whether `after` has more complete sets of conflict markers than `before`.
pub fn adds_conflict_markers(path: &RepoPath, before: &[u8], after: &[u8]) -> bool {
    let is_markdown = matches!(path.extension().as_str(), "md" | "markdown" | "mdx");
    let conflicts = |content| marker_sets(content).saturating_sub(if is_markdown { quoted_sets(content) } else { 0 });
    memmem::find(after, b"<<<<<<<").is_some() && conflicts(after) > conflicts(before)
}

/// The sets that lie wholly in one block of code, where they show a conflict to the reader.
fn quoted_sets(markdown: &[u8]) -> usize {
    let text = String::from_utf8_lossy(markdown);
    let events = Parser::new(&text).into_offset_iter();
    let blocks = events.filter(|(event, _)| matches!(event, Event::Start(Tag::CodeBlock(_))));
    blocks.map(|(_, range)| marker_sets(text[range].as_bytes())).sum()
}

fn marker_sets(content: &[u8]) -> usize {
    const MARKERS: [&[u8]; 3] = [b"<<<<<<<", b"=======", b">>>>>>>"];
    // How many markers have come in their right order.
    let mut seen = 0;
    for line in lines(content).map(without_ending) {
        let expected = MARKERS[seen % MARKERS.len()];
        if line.strip_prefix(expected).is_some_and(|rest| rest.is_empty() || rest.starts_with(b" ")) {
            seen += 1;
        }
    }
    seen / MARKERS.len()
}

/// The placeholder that `splice` puts where it removes code, if it does.
pub fn placeholder(path: &RepoPath, before: &[u8], splice: &Splice) -> Option<String> {
    let start = memchr::memrchr(b'\n', &before[..splice.start]).map_or(0, |at| at + 1);
    let end = memchr::memchr(b'\n', &before[splice.end..]).map_or(before.len(), |at| splice.end + at);
    let old = String::from_utf8_lossy(&before[start..end]);
    let new = [&before[start..splice.start], &splice.text, &before[splice.end..end]].concat();
    let new = String::from_utf8_lossy(&new);

    // In type stubs an ellipsis is the code, and in prose it is punctuation.
    let extension = path.extension();
    let ellipsis_counts = !matches!(extension.as_str(), "pyi" | "md" | "rst" | "txt");
    let is_placeholder = |line: &&str| {
        line.to_ascii_lowercase().contains("todo: add")
            || (ellipsis_counts && is_ellipsis(line))
            || (extension == "py" && omits_arguments(line))
    };
    let added: Vec<&str> = new.lines().map(str::trim).filter(is_placeholder).collect();
    if added.len() <= old.lines().map(str::trim).filter(is_placeholder).count() {
        return None;
    }
    let is_code = |line: &&str| !matches!(*line, "" | "pass") && comment_text(line).is_none();
    let removes_code = old.lines().map(str::trim).filter(is_code).any(|line| !new.contains(line));
    if !removes_code {
        return None;
    }
    added.into_iter().find(|line| !old.contains(line)).map(str::to_owned)
}

fn comment_text(line: &str) -> Option<&str> {
    ["# ", "#.", "//", "/*", "{/*", "<!--", "-- "]
        .iter()
        .find(|leader| line.starts_with(**leader))
        .map(|leader| line[leader.trim_end_matches('.').len()..].trim_start())
}

/// `...` as a statement, a value or a comment that stands for code; not a spread or part of a string.
fn is_ellipsis(line: &str) -> bool {
    let line = line.replace('…', "...");
    if let Some(comment) = comment_text(&line) {
        let stands_for_code = ["existing code", "rest of", "unchanged", "same as before"]
            .iter()
            .any(|words| comment.to_lowercase().contains(words));
        return comment.trim_start_matches('(').starts_with("...") || (comment.contains("...") && stands_for_code);
    }
    let code = line.trim_end_matches([';', ' ']);
    code == "..."
        || code.starts_with("... ")
        || code.contains("/* ... */")
        || [": ...", "= ...", "return ...", "{ ... }", " [...]", " {...}"].iter().any(|end| code.ends_with(end))
}

/// `f(...)`, which is valid Python and so passes the syntax check. In a call of a class, such as pydantic's
/// `Field(...)`, the dots are real code.
fn omits_arguments(line: &str) -> bool {
    let Some(callee) = line.strip_suffix("(...)") else { return false };
    let name = callee.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or(callee);
    comment_text(line).is_none() && name.starts_with(|c: char| c.is_lowercase() || c == '_')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sees_any_other_change() {
        let splices = [Splice::new(1..2, b"XY".to_vec())];
        assert!(is_exactly(b"abc", &splices, b"aXYc"));
        for wrong in ["abc", "aXYc\n", "AXYc", "aXc", "aXY"] {
            assert!(!is_exactly(b"abc", &splices, wrong.as_bytes()), "{wrong}");
        }
    }

    #[test]
    fn needs_a_complete_new_set_of_markers() {
        let set = b"<<<<<<< ours\r\na\r\n=======\r\nb\r\n>>>>>>> theirs\r\n";
        let adds = |file, before, after| adds_conflict_markers(&RepoPath::new(file).unwrap(), before, after);
        assert!(adds("a.md", b"a\n", set));
        assert!(!adds("a.md", set, set));
        assert!(!adds("a.md", b"", b"Title\n=======\n<<<<<<< x\n"));
        let fenced = [b"```\n", &set[..], b"```\n"].concat();
        assert!(!adds("a.md", b"", &fenced));
        assert!(adds("a.py", b"", &fenced));
        assert!(adds("a.md", b"", b"<<<<<<< a\n```\nx\n```\n=======\n```\ny\n```\n>>>>>>> b\n"));
    }

    #[test]
    fn tells_placeholders_from_code() {
        for (file, old, new, is_placeholder) in [
            ("a.py", "return f(x)", "...", true),
            ("a.py", "return f(x)", "# TODO: add the check", true),
            ("a.py", "return f(x)", "return ...", true),
            ("a.js", "a();\nb();", "a();\n// ... rest unchanged", true),
            ("a.py", "return f(x, y)", "return f(...)", true),
            ("a.py", "x: int = Field(1)", "x: int = Field(...)", false),
            ("a.lua", "f(x)", "f(...)", false),
            ("a.py", "y = x[:]", "y = x[...]", false),
            ("a.py", "pass", "...", false),
            ("a.pyi", "return 1", "...", false),
            ("a.py", "f(x)", "f(x)  # TODO: add tests", false),
            ("a.py", "x: tuple[int]", "x: tuple[int, ...]", false),
            ("a.js", "f(a)", "f(\n...args\n)", false),
            ("a.py", "print('wait')", "print('wait...')", false),
        ] {
            let found =
                placeholder(&RepoPath::new(file).unwrap(), old.as_bytes(), &Splice::new(0..old.len(), new.into()));
            assert_eq!(found.is_some(), is_placeholder, "{new}");
        }
    }
}
