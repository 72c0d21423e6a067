//! The rules by which a forge keeps a pull request from its merge.

use super::wording::Wording;
use crate::model::text::list;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum MergeRule {
    NeedsApproval,
    OpenThreads,
    /// The branch takes only fast-forwards, and the pull request is behind it.
    NeedsRebase,
    /// The user may not merge into the base.
    NotAllowed,
    /// It is in a stack, with these open pull requests below it.
    Stacked(Vec<u64>),
    /// A rule in the forge's own words.
    Named(String),
    /// The forge does not say which rule it is.
    Unnamed,
}

impl MergeRule {
    /// `pull` is a name such as `PR #12`.
    pub(super) fn wording(&self, pull: &str, base: &str) -> Wording {
        let (cause, next) = match self {
            Self::NeedsApproval => (format!("{base} requires an approving review"), "get it reviewed"),
            Self::OpenThreads => (format!("{base} requires every thread to be resolved"), "get them resolved"),
            Self::NeedsRebase => (format!("it is behind {base}, which takes only fast-forwards"), "rebase it"),
            Self::NotAllowed => (format!("you may not merge into {base}"), "have somebody merge it who may"),
            Self::Stacked(below) if below.is_empty() => {
                ("it is part of a stack".to_owned(), "merge or unstack it on the forge")
            }
            Self::Stacked(below) => {
                let below = list(below.iter().map(|number| format!("#{number}")));
                (format!("it is part of a stack, and its merge would take {below} along"), "merge those first")
            }
            Self::Named(rule) => (format!("a rule of {base} blocks it: {rule}"), "meet that rule"),
            Self::Unnamed => (format!("a rule of {base} blocks it"), "meet the rule that its page names"),
        };
        Wording::new(format!("{pull} is not merged: {cause}"), format!("{next}, then run the command again"))
    }
}
