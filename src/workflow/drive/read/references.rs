//! The issues that a text names, and what it says of them.

use std::fmt;

use super::outline::{Task, outline, words};
use crate::forge::{Project, Pull, Subject, Target};

const CLOSING: [&str; 12] = [
    "close",
    "closes",
    "closed",
    "fix",
    "fixes",
    "fixed",
    "resolve",
    "resolves",
    "resolved",
    "implement",
    "implements",
    "implemented",
];
const REFERRING: [&str; 3] = ["ref", "refs", "references"];
const NAMING_PARENT: [&str; 4] = [" parent ", " part of ", " child of ", " sub issue of "];

/// An issue, or a pull request where they share their numbers.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct IssueName {
    pub home: Home,
    pub number: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Home {
    Here,
    /// Another repository on this forge, by its path in lower case.
    SameForge(String),
    /// A repository on another forge, as `host/path`.
    OtherForge(String),
}

impl IssueName {
    pub fn here(number: u64) -> Self {
        Self { home: Home::Here, number }
    }

    /// `None` for anything but an issue's URL.
    pub fn of_url(url: &str, project: &Project) -> Option<Self> {
        let target = Target::from_url(url).filter(|target| target.subject == Some(Subject::Issue))?;
        match project.path_in(&target) {
            Some(path) => Self::in_repository(&path, target.number, project),
            None => Some(Self { home: Home::OtherForge(target.place()?), number: target.number }),
        }
    }

    fn in_repository(path: &str, number: u64, project: &Project) -> Option<Self> {
        // The path goes into the URLs of requests, where `..` or an odd character could reach something else.
        let is_safe = path.split('/').all(|part| !matches!(part, "" | "." | "..") && part.chars().all(is_in_path));
        let home =
            if path.eq_ignore_ascii_case(&project.path) { Home::Here } else { Home::SameForge(path.to_lowercase()) };
        is_safe.then_some(Self { home, number })
    }
}

impl fmt::Display for IssueName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.home {
            Home::Here => write!(f, "#{}", self.number),
            Home::SameForge(path) | Home::OtherForge(path) => write!(f, "{path}#{}", self.number),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reference {
    pub name: IssueName,
    /// What was written, if that was `repo#1` and left the repository's owner to be guessed.
    pub guessed_from: Option<String>,
    pub relation: Option<Relation>,
    /// The checklist item that it is in.
    pub task: Option<Task>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    Closes,
    Refs,
    /// `Parent: tracked by #1`, or `Part of #1`.
    Parent,
}

/// Every reference outside code, in order.
pub fn references(body: &str, project: &Project) -> Vec<Reference> {
    let mut found = Vec::new();
    for piece in outline(body).iter().filter(|piece| piece.code.is_none()) {
        let start = words(&piece.prose);
        let names_parent = piece.task.is_none() && NAMING_PARENT.iter().any(|phrase| start.starts_with(phrase));
        let first_in_line = found.len();
        // A keyword holds for the whole list after it, as in `closes #1, #2 and #3`.
        let mut relation = None;
        for token in piece.prose.split(|c: char| c.is_whitespace() || ",;()[]<>|\"'*~".contains(c)) {
            let named = names(token, project);
            let word = words(token);
            let is_filler = matches!(word.trim(), "and" | "issue" | "issues") || matches!(token, "" | ":");
            if named.is_empty() && !is_filler {
                relation = keyword_relation(&word);
            }
            for (name, guessed_from) in named {
                let relation =
                    if names_parent && found.len() == first_in_line { Some(Relation::Parent) } else { relation };
                found.push(Reference { name, guessed_from, relation, task: piece.task });
            }
        }
    }
    found
}

/// What a keyword says of the references after it. `word` is in the form that [`words`] gives.
fn keyword_relation(word: &str) -> Option<Relation> {
    if CLOSING.contains(&word.trim()) {
        Some(Relation::Closes)
    } else if REFERRING.contains(&word.trim()) {
        Some(Relation::Refs)
    } else {
        None
    }
}

fn is_in_path(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '-' | '_' | '.' | '/')
}

/// The issues in one word, each with what was written if its owner is a guess.
fn names(token: &str, project: &Project) -> Vec<(IssueName, Option<String>)> {
    if let Some(start) = token.find("https://").or(token.find("http://")) {
        let url = token[start..].trim_end_matches(['.', ':', '!', '?']);
        return IssueName::of_url(url, project).map(|name| (name, None)).into_iter().collect();
    }
    let mut found = Vec::new();
    let mut rest = token;
    while let Some((before, after)) = rest.split_once('#') {
        let digits_end = after.find(|c: char| !c.is_ascii_digit()).unwrap_or(after.len());
        let digits = &after[..digits_end];
        rest = &after[digits_end..];
        // `#12ab` and `#012` are more likely colours than issues.
        if rest.starts_with(char::is_alphanumeric) || digits.starts_with('0') {
            continue;
        }
        let Some(number) = digits.parse::<i32>().ok().and_then(|number| u64::try_from(number).ok()) else { continue };
        let path =
            before[before.trim_end_matches(is_in_path).len()..].trim_matches(['-', '/', '_']).trim_end_matches('.');
        found.extend(match (path.to_lowercase().as_str(), project.path.rsplit_once('/')) {
            ("" | "issue", _) => Some((IssueName::here(number), None)),
            ("pr" | "mr", _) => None,
            (_, Some((owner, _))) if !path.contains('/') => {
                IssueName::in_repository(&format!("{owner}/{path}"), number, project)
                    .map(|name| (name, Some(format!("{path}#{number}"))))
            }
            _ => IssueName::in_repository(path, number, project).map(|name| (name, None)),
        });
    }
    found
}

/// What a pull request promises for an issue of its own repository.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Promise {
    Closes,
    /// A part of the work.
    Refs,
}

/// Each issue that the pull request claims, once.
pub fn promises(pull: &Pull, project: &Project) -> Vec<(u64, Promise)> {
    let mut all = Vec::<(u64, Promise)>::new();
    for reference in [&pull.title, &pull.body].into_iter().flat_map(|text| references(text, project)) {
        let (IssueName { home: Home::Here, number }, Some(relation)) = (reference.name, reference.relation) else {
            continue;
        };
        let promise = if relation == Relation::Closes { Promise::Closes } else { Promise::Refs };
        match all.iter_mut().find(|(known, _)| *known == number) {
            Some((_, known)) if promise == Promise::Closes => *known = promise,
            Some(_) => {}
            None => all.push((number, promise)),
        }
    }
    all
}

/// What the pull request promises for this issue, if it names it.
pub fn promise_for(issue: u64, pull: &Pull, project: &Project) -> Option<Promise> {
    promises(pull, project).into_iter().find(|(number, _)| *number == issue).map(|(_, promise)| promise)
}

/// The body with the child's boxes ticked and no other byte changed, if it has any to tick.
/// A box that also stands for unfinished work stays as it is.
pub fn ticked(
    body: &str,
    project: &Project,
    child: &IssueName,
    is_unfinished: impl Fn(&IssueName) -> bool,
) -> Option<String> {
    let all = references(body, project);
    let is_shared =
        |task: &Task| all.iter().any(|it| it.task == Some(*task) && it.name != *child && is_unfinished(&it.name));
    let mut text = body.to_owned();
    for task in all.iter().filter(|it| it.name == *child).filter_map(|it| it.task) {
        if !task.is_ticked && !is_shared(&task) && text.get(task.at..=task.at).is_some() {
            text.replace_range(task.at..=task.at, "x");
        }
    }
    (text != body).then_some(text)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::ForgeKind;

    fn project() -> Project {
        Project::of_url("https://h.test/me/app", ForgeKind::Gitea)
    }

    fn found(body: &str) -> String {
        references(body, &project()).iter().map(|it| it.name.to_string()).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn finds_references_in_every_form_and_none_in_code() {
        for (body, wanted) in [
            ("See #1, (#2) and **#3**.\n\n# About #4", "#1 #2 #3 #4"),
            ("| a | b |\n|---|---|\n| #1 | lib#2 |\n\n1. You/Lib#3\n- me/App#4", "#1 me/lib#2 you/lib#3 #4"),
            ("#1/#2 #3-#4 issue#5 PR#6 a/b/c#7", "#1 #2 #3 #4 #5 a/b/c#7"),
            ("https://h.test/me/app/issues/1#issuecomment-9. <https://h.test/a/b/issues/2>", "#1 a/b#2"),
            ("[#9](https://x.test/a/b/issues/1) [see #2](https://x.test/doc#3)", "x.test/a/b#1 #2"),
            ("https://h.test/me/app/pulls/1 [#2](https://h.test/me/app/pulls/2) !3 https://x.test/#4", ""),
            ("`#1` <code>#2</code> <!-- #3 -->\n\n```\n#4\n```\n\n    #5\n\n<!--\n#6\n-->\n<pre>\n#7\n</pre>", ""),
            ("<table><tr><td>#1</td><td>#2</td></tr></table>", "#1 #2"),
            ("#123abc #007 #0 #99999999999 a/../b#1 https://h.test/a%2F..%2Fb/c/issues/1", ""),
        ] {
            assert_eq!(found(body), wanted, "{body}");
        }
        assert_eq!(references("lib#2", &project())[0].guessed_from.as_deref(), Some("lib#2"));
    }

    #[test]
    fn a_mention_is_no_claim() {
        let (closes, refs) = (Promise::Closes, Promise::Refs);
        for (body, wanted) in [
            ("Closes #1", vec![(1, closes)]),
            ("fixes: #1, #2 and #3; unlike #4", vec![(1, closes), (2, closes), (3, closes)]),
            ("Refs #1\nResolves https://h.test/me/app/issues/2", vec![(1, refs), (2, closes)]),
            ("Refs #1, and so closes #1", vec![(1, closes)]),
            ("Part of #1", vec![(1, refs)]),
            ("see #1, prefix #2, fixes a/b#3, `closes #4`, fixes `x` #5, hot-fix #6, C\u{200b}loses #7", vec![]),
        ] {
            assert_eq!(promises(&Pull { body: body.into(), ..Pull::default() }, &project()), wanted, "{body}");
        }
    }

    #[test]
    fn only_a_line_about_the_parent_names_it() {
        let all = references("Parent: tracked by #1, after #2\n\n- [ ] part of #3\n- tracked by #4", &project());
        let parents: Vec<u64> =
            all.iter().filter(|it| it.relation == Some(Relation::Parent)).map(|it| it.name.number).collect();
        assert_eq!(parents, [1]);
    }

    #[test]
    fn ticking_changes_only_the_childs_boxes() {
        let body = "é  \r\n*  [ ] #1 a\r\n   - [ ] #12\r\n\r\n1. [ ] #1 and #2\r\n\r\n> - [ ] me/app#1\r\n\r\n```\r\n- [ ] #1\r\n```";
        let wanted = body.replace("[ ] #1 a\r", "[x] #1 a\r").replace("[ ] me", "[x] me");
        assert_eq!(ticked(body, &project(), &IssueName::here(1), |_| true).as_ref(), Some(&wanted));
        assert_eq!(ticked(&wanted, &project(), &IssueName::here(1), |_| true), None);
        assert_eq!(
            ticked(&wanted, &project(), &IssueName::here(2), |_| false),
            Some(wanted.replace("1. [ ]", "1. [x]"))
        );
    }
}
