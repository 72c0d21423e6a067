//! Makes a change in a file that somebody else has edited too.

use super::diff::splices_between;
use super::splice::{Splice, apply};
use super::text::to_crlf;
use crate::model::text::{is_binary, to_lf};

/// `edited` with the change from `before` to `after` as well, or `None` if the two touch the same lines.
/// Unlike in git's merge, changes to neighbouring lines both apply.
pub fn merge(before: &[u8], after: &[u8], edited: &[u8]) -> Option<Vec<u8>> {
    if edited == before || edited == after {
        return Some(after.to_vec());
    }
    if before == after {
        return Some(edited.to_vec());
    }
    if [before, after, edited].into_iter().any(is_binary) {
        return None;
    }
    let (before, after) = match (line_ending(before), line_ending(edited)) {
        (Some(Ending::Lf), Some(Ending::Crlf)) => (to_crlf(before), to_crlf(after)),
        (Some(Ending::Crlf), Some(Ending::Lf)) => (to_lf(before), to_lf(after)),
        _ => (before.to_vec(), after.to_vec()),
    };
    let (change, edits) = (splices_between(&before, &after), splices_between(&before, edited));
    // Only the whole change counts as made already. A part may be half of a move, such as the removal of a line
    // that the change adds elsewhere.
    if change.iter().all(|splice| edits.contains(splice)) {
        return Some(edited.to_vec());
    }
    let mut all = [change, edits].concat();
    all.sort_by_key(Splice::order);
    // The splices of one side never touch each other, so any two that do are from both.
    let clash = |[first, next]: &[Splice; 2]| {
        let lacks_newline = first.text.last().is_some_and(|&last| last != b'\n');
        first.overlaps(next) || first.range() == next.range() || (first.end == next.start && lacks_newline)
    };
    (!all.array_windows().any(clash)).then(|| apply(&before, &all))
}

enum Ending {
    Lf,
    Crlf,
}

/// The ending that every line has.
fn line_ending(text: &[u8]) -> Option<Ending> {
    let lines = memchr::memchr_iter(b'\n', text).count();
    match memchr::memmem::find_iter(text, b"\r\n").count() {
        _ if lines == 0 => None,
        0 => Some(Ending::Lf),
        with_return => (with_return == lines).then_some(Ending::Crlf),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merged(before: &str, after: &str, edited: &str) -> Option<String> {
        merge(before.as_bytes(), after.as_bytes(), edited.as_bytes()).map(|bytes| String::from_utf8(bytes).unwrap())
    }

    #[test]
    fn keeps_both_sides_even_on_neighbouring_lines() {
        assert_eq!(merged("a\nb\n", "A\nb\n", "a\nB\n").unwrap(), "A\nB\n");
        assert_eq!(merged("a\nb\n", "b\n", "top\na\nmid\nb\nend").unwrap(), "top\nmid\nb\nend");
        assert_eq!(merged("a\nb\nc\n", "A\nb\nc\n", "A\nb\nC\n").unwrap(), "A\nb\nC\n");
    }

    #[test]
    fn refuses_what_touches_the_same_lines() {
        assert_eq!(merged("a\nb\n", "A\nb\n", "a!\nb\n"), None);
        assert_eq!(merged("a\nb\n", "c\n", "a\nnew\nb\n"), None);
        assert_eq!(merged("a\n", "a\nx\n", "a\ny\n"), None);
        assert_eq!(merged("a\n", "a\nx\n", "A"), None);
        assert_eq!(merged("\0\na\nb\n", "\0\nA\nb\n", "\0\na\nB\n"), None);
    }

    #[test]
    fn a_deleted_line_does_not_come_back_by_a_move() {
        assert_eq!(merged("z\na\nb\n", "a\nb\nz\n", "a\nb\n"), None);
    }

    #[test]
    fn takes_the_line_endings_of_the_edited_file() {
        assert_eq!(merged("a\nb\n", "A\nb\n", "a\r\nb\r\nc\r\n").unwrap(), "A\r\nb\r\nc\r\n");
        assert_eq!(merged("a\r\nb\r\n", "A\r\nb\r\n", "a\nb\n").unwrap(), "A\nb\n");
    }
}
