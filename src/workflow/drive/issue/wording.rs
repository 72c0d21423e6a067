//! What drive writes: on the forge, to the fixer, and in a dry run. No command's output goes to the forge.

use super::job::State;
use crate::forge::text::{code_block, for_commit, inert, unlinked};
use crate::model::text::truncate;
use crate::repo::Id;
use crate::workflow::drive::read::intake::Gap;
use crate::workflow::drive::read::references::IssueName;
use crate::workflow::drive::read::slices::Slice;
use crate::workflow::drive::shared::Expansion;

/// Heads the list of slices in a parent. A later run knows by it that the list is there, so it must not change.
pub const BURN_DOWN: &str = "## Slice burn-down";

pub const REPRODUCE_STEPS: [&str; 2] =
    ["have the fixer write a test that shows the bug", "post an investigation report and stop, if it cannot"];
const FIX_STEPS: [&str; 3] = [
    "run the reproduction on the default branch, and see it fail",
    "have the fixer fix it, see it pass, and run the tiers",
    "push a branch, and open a pull request that closes the issue",
];
pub const DRIVE_STEPS: [&str; 2] = [
    "wait for the checks, and repair conflicts, red checks and review comments",
    "merge the head that was checked, if it is green and no changes are requested",
];
pub const VALIDATE_STEPS: [&str; 2] = [
    "run the reproduction on the freshly fetched default branch",
    "close the issue with the evidence if it passes, and keep it open if not",
];

/// The steps that a dry run lists from this state on, or `None` if the state only reads, and so is gone through.
pub fn planned_steps(state: &State) -> Option<Vec<&'static str>> {
    Some(match state {
        State::Investigate(_) => vec!["post an investigation report, and stop"],
        State::Fix => [&FIX_STEPS[..], &DRIVE_STEPS, &VALIDATE_STEPS].concat(),
        State::Drive(..) => [DRIVE_STEPS, VALIDATE_STEPS].concat(),
        State::Merged(_) | State::Validate(_) => VALIDATE_STEPS.into(),
        State::Expand(_) => {
            vec!["file a sub-issue for each slice that a merged pull request left, and go on as a parent"]
        }
        State::Classify | State::CheckReach | State::Intake | State::Survey | State::Parent | State::Ended(_) => {
            return None;
        }
    })
}

macro_rules! slice_form {
    () => {
        "Slice: <title>\nAcceptance: <one thing that is true when it is done; repeat the line for more>\n\
         Check: <one line of shell that fails now, and passes when it is done>\nFiles: <paths, separated by commas>"
    };
}

pub const MAY_SLICE: &str = concat!(
    "The finding is an issue. Its verify_cmd fails now, and must pass because the bug is gone.\n\
     If that is too much for one pull request, change nothing, say OUT_OF_SCOPE, and split the work under\n\
     `## Follow-up` into slices that can be merged one after the other, each in this form:\n\n",
    slice_form!()
);

pub const ONE_SLICE: &str = "The finding is one slice of an issue. Do only that slice, and make its verify_cmd pass.";

pub const PLAN_SLICES: &str = concat!(
    "This job is planning only. Change nothing, and say OUT_OF_SCOPE. Under `## Follow-up`, split what is\n\
     still to do into slices that can be merged one after the other, each in this form:\n\n",
    slice_form!()
);

/// Starts the key in the marker of each sub-issue that was cut from this parent.
pub fn slice_key_prefix(parent: u64) -> String {
    format!("slice of {parent} ")
}

/// What an issue with this gap lacks. The keys of posted reports hold these words, so they must not change.
pub fn lack(gap: Gap) -> &'static str {
    match gap {
        Gap::Reproduction => "a reproduction",
        Gap::Symptom => "a symptom",
        Gap::Expectation => "an expected result",
        Gap::Scope(_) => "a bounded scope",
        Gap::Passes => "a reproduction that fails",
        Gap::Runs => "a reproduction that shows the bug",
    }
}

pub fn bullets(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| format!("- {line}")).collect::<Vec<_>>().join("\n")
}

/// `left` is set for a pull request that does only a part of the work, and holds the slices that come after it.
pub fn pull_body(
    issue: &IssueName,
    left: Option<&Vec<Slice>>,
    command: &str,
    cause: Option<&str>,
    tests: &str,
) -> String {
    let mut parts = vec![format!("{} {issue}", if left.is_some() { "Refs" } else { "Closes" })];
    if let Some(cause) = cause.filter(|cause| !cause.is_empty()) {
        parts.push(format!("Cause: {}", unlinked(cause)));
    }
    // A squash may copy the description into a commit's message, where `closes #1` acts even in a block of code.
    parts.push(format!(
        "This fails without the change, and passes with it:\n\n{}",
        code_block("sh", &for_commit(command))
    ));
    parts.push(format!("Local tests: {tests}."));
    if let Some(left) = left.filter(|left| !left.is_empty()) {
        let lines = left.iter().map(Slice::lines).collect::<Vec<_>>().join("\n");
        parts.push(format!("## Left to later slices\n\n{}", code_block("text", &for_commit(&lines))));
    }
    parts.join("\n\n")
}

pub fn validated(pull: &str, branch: &str, commit: Id, command: &str) -> String {
    format!(
        "Validated. {pull} is merged, and this passes on {} at {commit}:\n\n{}",
        inert(branch),
        code_block("sh", command)
    )
}

pub fn not_validated(pull: &str, branch: &str, commit: Id, command: &str) -> String {
    format!(
        "Still open. {pull} is merged, but this fails on {} at {commit}:\n\n{}",
        inert(branch),
        code_block("sh", command)
    )
}

/// Each row is a name that the parent refers to, and its state.
pub fn no_open_child(rows: &[(String, String)]) -> String {
    let listed = match rows {
        [] => "It refers to no issue.".to_owned(),
        _ => bullets(rows.iter().map(|(name, state)| format!("{}: {state}", inert_name(name)))),
    };
    format!(
        "> This comment is the result of `git fix drive`. No pull request follows.\n\n\
         This is a parent with no open child, and none was made up.\n\n## References\n\n{listed}\n\n\
         File the work as issues and refer to them in the description, then drive this one again."
    )
}

/// Leaves `#12` as a link. Any other name holds text from a URL, which must not act on the forge.
fn inert_name(name: &str) -> String {
    if name.starts_with('#') { name.to_owned() } else { inert(name) }
}

pub struct ClosedChild {
    pub name: String,
    pub pulls: Vec<String>,
    /// `None` if it was closed before the run.
    pub evidence: Option<String>,
}

pub fn children_closed(children: &[ClosedChild], own_evidence: Option<&str>) -> String {
    let row = |child: &ClosedChild| {
        let pulls = if child.pulls.is_empty() { String::new() } else { format!("{}; ", child.pulls.join(", ")) };
        let proof = match &child.evidence {
            Some(evidence) => format!("validated by {}", inert(evidence)),
            None => "was closed already".to_owned(),
        };
        format!("{}: {pulls}{proof}", inert_name(&child.name))
    };
    let mut text = format!("Every child is closed.\n\n{}", bullets(children.iter().map(row)));
    if let Some(evidence) = own_evidence {
        text += &format!("\n\nThis issue itself is validated by {}.", inert(evidence));
    }
    text
}

/// The title and body of a slice's issue. If the slice has a check, the issue is ready to be fixed as it is.
pub fn sub_issue(parent: &IssueName, slice: &Slice, later: &[Slice]) -> (String, String) {
    let items = if slice.acceptance.is_empty() { std::slice::from_ref(&slice.title) } else { &slice.acceptance };
    let or = |text: String, other: &str| if text.is_empty() { other.to_owned() } else { text };
    let body = format!(
        "Parent: tracked by {parent}\n\n## Problem\n\nThis is missing: {}\n\n## Acceptance\n\n{}{}\n\n\
         ## Files\n\n{}\n\n## Left to later slices\n\n{}",
        unlinked(&slice.title),
        bullets(items.iter().map(|item| format!("[ ] {}", unlinked(item)))),
        slice.check.as_ref().map(|check| format!("\n\n{}", code_block("sh", check))).unwrap_or_default(),
        or(bullets(slice.files.iter().map(|file| unlinked(file))), "Not named."),
        or(bullets(later.iter().map(|slice| unlinked(&slice.title))), "Nothing."),
    );
    (unlinked(&slice.title), body)
}

/// The checklist of slices that goes in front of the parent's body.
pub fn burn_down(pull: &str, expansion: &Expansion) -> String {
    let items = expansion.filed.iter().zip(&expansion.slices);
    let items = items.map(|(number, slice)| format!("[ ] #{number} {}", unlinked(&slice.title)));
    format!("{BURN_DOWN}\n\nBegun by {pull}.\n\n{}\n\n---\n\n", bullets(items))
}

/// `fix(cli): a` becomes `meta(cli): a`; a title with no scope gets `scope`.
pub fn parent_title(title: &str, scope: &str) -> String {
    let is_word = |text: &str| !text.is_empty() && text.chars().all(|c| c.is_ascii_lowercase());
    match title.split_once('(') {
        Some((kind, rest)) if is_word(kind) && rest.split_once(')').is_some_and(|(_, it)| it.starts_with(": ")) => {
            format!("meta({rest}")
        }
        _ => truncate(&format!("meta({scope}): {title}"), 255),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::forge::{Project, Pull};
    use crate::model::ForgeKind;
    use crate::workflow::drive::read::references::{Promise, Relation, promises, references};
    use crate::workflow::drive::read::{intake, slices::slices, stated::stated};

    #[test]
    fn a_fixers_words_claim_and_name_nothing_but_come_back_whole() {
        let project = Project::of_url("https://h.test/me/app", ForgeKind::Gitea);
        let words = "fixes #7 for @all, see https://h.test/me/app/issues/8";
        let check = "/bin/grep -q 'closes #9 ```' a";
        let slice =
            Slice { title: words.into(), acceptance: vec![words.into()], check: Some(check.into()), files: vec![] };

        let body = pull_body(&IssueName::here(1), Some(&vec![slice.clone()]), check, Some(words), "green");
        assert_eq!(slices(&body), std::slice::from_ref(&slice));
        assert!(!body.contains("fixes #") && !body.contains("closes #") && !body.contains("\n/"), "{body}");
        assert_eq!(promises(&Pull { body, ..Pull::default() }, &project), [(1, Promise::Refs)]);

        let (title, body) = sub_issue(&IssueName::here(1), &slice, std::slice::from_ref(&slice));
        let named: Vec<_> = references(&body, &project).into_iter().map(|it| (it.name.number, it.relation)).collect();
        assert_eq!(named, [(1, Some(Relation::Parent))]);
        assert_eq!(stated(&body).unwrap().command, check);
        assert!(!body.contains("@all"));
        assert_eq!(intake::gaps(&format!("{title}\n\n{body}"), true), []);
    }

    #[test]
    fn a_parents_title_keeps_its_scope() {
        assert_eq!(parent_title("fix(cli): a", "app"), "meta(cli): a");
        assert_eq!(parent_title("sum() is wrong", "app"), "meta(app): sum() is wrong");
    }
}
