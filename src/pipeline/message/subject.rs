//! The subject of a generated message: `type(scope): description`, or what `fix.commitSubject` makes of those.

use std::collections::BTreeSet;

use super::description;
use super::prose::{self, LINE_LIMIT};
use crate::forge::text::for_commit;
use crate::model::Origin;
use crate::model::text::{count, one_line, truncate};
use crate::pipeline::item::Item;
use crate::pipeline::options::Grouping;

const CONVENTIONAL: &str = "{type}({scope}): {summary}";
const SCOPE_WIDTH: usize = 40;
/// However long the rest of a template is, the description keeps this much.
const LEAST_ROOM: usize = 20;

#[derive(Default)]
pub struct Parts {
    pub kind: &'static str,
    pub scope: String,
    pub description: String,
    /// For a group, such as `12 findings in 3 files`. It is left out where there is no room.
    pub amount: Option<String>,
    pub id: String,
}

pub struct Subject {
    pub line: String,
    /// Whether it lacks some of the description.
    pub is_cut: bool,
}

pub fn parts(items: &[&Item], is_one_change: bool, grouping: Grouping) -> Parts {
    let first = &items[0].finding;
    let files: BTreeSet<&str> = items.iter().filter_map(|item| item.finding.file.as_deref()).collect();
    let is_one_rule = items.iter().all(|item| item.finding.rule == first.rule);
    let scope = match (&first.rule, files.first()) {
        (Some(rule), _) if grouping == Grouping::Rule || (is_one_rule && !is_one_change) => scope_of_rule(rule),
        (_, Some(file)) if files.len() == 1 || is_one_change => scope_of_file(file),
        _ => scope_of_file(""),
    };
    let has_amount = !is_one_change && items.iter().all(|item| item.finding.brief.origin == Origin::Finding);
    Parts {
        // Release tools announce a `fix`, and a linter's changes are no news.
        kind: if items.iter().all(|item| item.finding.from_linter) { "refactor" } else { "fix" },
        scope,
        description: description::of(items, is_one_change),
        amount: has_amount.then(|| format!("{} in {}", count(items.len(), "finding"), count(files.len(), "file"))),
        id: items[0].finding_id.clone(),
    }
}

impl Parts {
    pub fn subject(&self, template: Option<&str>) -> Subject {
        let fill = |summary: &str| self.fill(template.unwrap_or(CONVENTIONAL), summary);
        let room = LINE_LIMIT.saturating_sub(prose::width(&fill(""))).max(LEAST_ROOM);
        let whole = prose::inert(prose::without_full_stop(&self.description));
        let with_amount = self.amount.as_ref().map(|amount| format!("{whole} ({amount})"));
        // Starting in lower case may take a pair of backticks.
        let room = room - (prose::width(&prose::in_lower_case(&whole)) - prose::width(&whole));
        let (summary, is_cut) = match with_amount {
            Some(summary) if prose::width(&summary) <= room => (summary, false),
            _ if prose::width(&whole) <= room => (whole, false),
            _ => (prose::shortened(&whole, room), true),
        };
        let line = fill(&summary);
        // A template such as `fix: {summary}` can put a closing keyword in front of a reference.
        Subject { line: if template.is_some() { for_commit(&line) } else { line }, is_cut }
    }

    /// Goes through the template once, so that braces in a value stay text.
    fn fill(&self, template: &str, summary: &str) -> String {
        let mut line = String::new();
        for piece in template.split_inclusive('}') {
            let (text, slot) = piece.split_at(piece.rfind('{').unwrap_or(piece.len()));
            line.push_str(text);
            line.push_str(&match slot {
                "{type}" => self.kind.to_owned(),
                "{scope}" => self.scope.clone(),
                "{id}" => prose::inert(&truncate(&self.id, SCOPE_WIDTH)),
                "{summary}" => prose::in_lower_case(summary),
                "{Summary}" => prose::capitalised(summary),
                other => other.to_owned(),
            });
        }
        one_line(&line) + if summary.is_empty() { " " } else { "" }
    }
}

/// The file's name without its extension, or its directory's when the name says nothing.
fn scope_of_file(file: &str) -> String {
    let mut names = file.rsplit('/').map(|name| name.trim_start_matches('.').split('.').next().unwrap_or_default());
    let stem = names.next().unwrap_or_default();
    let says_nothing = matches!(stem, "__init__" | "index" | "mod" | "lib" | "main");
    let parent = names.next().filter(|dir| says_nothing && !matches!(*dir, "" | "src"));
    tidy(parent.unwrap_or(stem))
}

/// The rule's own name, without its plugin or group: `clippy::len_zero` is `len_zero`.
fn scope_of_rule(rule: &str) -> String {
    let mut names = rule.rsplit(['/', ':', '.', '(', ')']);
    tidy(names.find(|name| name.contains(char::is_alphabetic)).unwrap_or(rule))
}

fn tidy(name: &str) -> String {
    let words: Vec<&str> = name.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|w| !w.is_empty()).collect();
    let scope: String = words.join("-").chars().take(SCOPE_WIDTH).collect();
    if scope.is_empty() { "repo".to_owned() } else { scope.trim_end_matches('-').to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(description: &str, template: Option<&str>) -> String {
        let parts = Parts { kind: "fix", scope: "a".into(), description: description.into(), ..Parts::default() };
        parts.subject(template).line
    }

    #[test]
    fn a_scope_is_the_rules_own_name() {
        for (rule, scope) in [
            ("@stylistic/indent", "indent"),
            ("clippy::len_zero", "len_zero"),
            ("eslint(no-debugger)", "no-debugger"),
            ("rules.python.no-print", "no-print"),
            ("misra-c-10.1", "misra-c-10"),
            ("@@", "repo"),
        ] {
            assert_eq!(scope_of_rule(rule), scope);
        }
    }

    #[test]
    fn a_template_is_filled_once() {
        assert_eq!(line("Use {scope}.", None), "fix(a): use {scope}");
        assert_eq!(line("use it", Some("[{scope}] {Summary}")), "[a] Use it");
    }

    #[test]
    fn a_subject_fits_its_line() {
        for description in ["WORD ".repeat(40), "😀".repeat(80), format!("`{}`", "x ".repeat(90)), "A".repeat(92)] {
            let line = line(&description, None);
            assert!(prose::width(&line) <= LINE_LIMIT && line.matches('`').count().is_multiple_of(2), "{line}");
        }
    }
}
