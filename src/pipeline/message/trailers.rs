//! The last paragraph of a message, by which later runs know a commit.

use std::collections::BTreeSet;

use crate::model::Origin;
use crate::model::text::one_line;
use crate::pipeline::item::Item;

const FINDING: &str = "Fix-Finding: ";
/// A commit for more findings than this does not name each.
const MOST_NAMED: usize = 10;

/// Whether the message has a trailer for each of these findings.
pub fn names_each(items: &[&Item]) -> bool {
    // A plan resumes, and a thread is answered, by the finding's own trailer.
    let is_looked_up = |item: &&Item| item.finding.comment_id.is_some() || item.finding.brief.subject.is_some();
    let most = if items.iter().all(|item| item.finding.brief.origin == Origin::Finding) { MOST_NAMED } else { 1 };
    items.len() <= most || items.iter().any(is_looked_up)
}

pub fn of(items: &[&Item]) -> String {
    let mut lines: Vec<String> = if names_each(items) {
        items.iter().map(|item| format!("{FINDING}{}", item.finding_id)).collect()
    } else {
        vec![format!("{FINDING}{}", set_id(items[0]))]
    };
    let authors: BTreeSet<&str> = items.iter().filter_map(|item| item.finding.co_author.as_deref()).collect();
    lines.extend(authors.into_iter().map(|author| format!("Co-authored-by: {}", one_line(author))));
    lines.join("\n")
}

/// A commit that only formats fixes no finding, but must not be taken for the user's own.
pub fn of_formatting() -> String {
    format!("{FINDING}formatting")
}

/// What a large group's trailer has in place of an id. It stands for all the findings that came in with this one.
pub fn set_id(item: &Item) -> String {
    format!("set-{:016x}", item.input.set)
}

pub fn finding_ids(message: &str) -> impl Iterator<Item = &str> {
    message.lines().filter_map(|line| line.strip_prefix(FINDING))
}

/// The message as `git commit --signoff` leaves it. `who` is `Name <address>`.
pub fn signed_off(message: &str, who: &str) -> String {
    let (message, trailer) = (message.trim_end(), format!("Signed-off-by: {who}"));
    let is_trailer = |line: &str| line.split_once(": ").is_some_and(|(key, _)| !key.contains(' '));
    match message.rsplit_once("\n\n") {
        Some((_, last)) if last.lines().last() == Some(&trailer) => format!("{message}\n"),
        Some((_, last)) if last.lines().all(is_trailer) => format!("{message}\n{trailer}\n"),
        _ => format!("{message}\n\n{trailer}\n"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signoff_joins_the_trailers_once() {
        assert_eq!(signed_off("fix: a\n", "T <t>"), "fix: a\n\nSigned-off-by: T <t>\n");
        let once = signed_off("a\n\nFix-Finding: 1\n", "T <t>");
        assert_eq!(once, "a\n\nFix-Finding: 1\nSigned-off-by: T <t>\n");
        assert_eq!(signed_off(&once, "T <t>"), once);
    }
}
