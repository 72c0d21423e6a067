//! A pull request and its review threads, in the same form on every forge.

use std::fmt::Display;

use jiff::Timestamp;

use super::user::User;
use crate::model::LineSpan;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Pull {
    pub number: u64,
    pub url: String,
    pub title: String,
    pub body: String,
    pub author: User,
    pub state: PullState,
    pub is_draft: bool,
    pub base: String,
    pub branch: String,
    /// The head commit's id, which Bitbucket abbreviates.
    pub head: String,
    /// The path of the repository that holds `branch`, if that is another one. Empty when it is gone.
    pub fork: Option<String>,
    /// Once it is merged, a commit that the merge put on the base, if the forge names one.
    pub merged_as: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum PullState {
    #[default]
    Open,
    Merged,
    Closed,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Thread {
    /// What a reply is addressed to.
    pub id: String,
    pub path: Option<String>,
    pub anchor: Anchor,
    /// The commit that the line numbers in `anchor` refer to.
    pub commit: Option<String>,
    /// Set where the forge's versions differ in which commit that is.
    pub shown: Option<ShownLine>,
    /// Oldest first.
    pub comments: Vec<Comment>,
}

/// The line of code that the forge shows above a thread. It tells which commit the line numbers refer to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ShownLine {
    pub text: String,
    /// The commit to try if the thread's own does not have the line there.
    pub other_commit: String,
}

impl Thread {
    pub fn has_comment(&self, id: &str) -> bool {
        self.comments.iter().any(|comment| comment.id == id)
    }
}

/// What a thread is attached to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Anchor {
    Lines(LineSpan),
    /// A line on the old side of the diff.
    OldLine(usize),
    /// The whole file, or the whole pull request.
    Whole,
    /// It is a [`Remark`], with the replies that name it.
    Conversation(Stance),
}

impl Anchor {
    /// From the lines on the new side of the diff, or else the line on the old side. Some forges give 0 for none.
    pub(super) fn new(first: Option<usize>, last: Option<usize>, old: Option<usize>) -> Self {
        let real = |line: Option<usize>| line.filter(|&line| line > 0);
        match (real(last), real(old)) {
            (Some(last), _) => Self::Lines(LineSpan { first: real(first).unwrap_or(last).min(last), last }),
            (None, Some(old)) => Self::OldLine(old),
            (None, None) => Self::Whole,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Comment {
    pub id: String,
    pub author: User,
    pub body: String,
    /// The text that each of its suggestions was written to replace, where the forge keeps that.
    pub replaces: Vec<String>,
}

/// A review's body, or a comment on the pull request as a whole.
#[derive(Debug, Clone)]
pub struct Remark {
    /// Its id starts with `r` for a review and with `n` for a comment, since a forge may count them apart.
    pub comment: Comment,
    pub stance: Stance,
    /// The commit that a review was made on.
    pub commit: Option<String>,
    pub(super) time: Option<Timestamp>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stance {
    /// A comment, and no review.
    Talks,
    /// A review with no verdict.
    Reviews,
    Approves,
    RequestsChanges,
}

impl Remark {
    /// `time` is in the form of RFC 3339.
    pub(super) fn new(stance: Stance, id: impl Display, author: User, body: String, time: &str) -> Self {
        let id = format!("{}{id}", if stance == Stance::Talks { 'n' } else { 'r' });
        let comment = Comment { id, author, body, replaces: Vec::new() };
        Self { comment, stance, commit: None, time: time.parse().ok() }
    }
}
