//! A forge's issue tracker.

use super::error::Result;
use super::pull::Pull;
use super::user::User;

/// The issues of one repository. A write is sent once: wrap it in [`super::write_once`].
pub trait Issues {
    fn issue(&self, number: u64) -> Result<Issue>;

    fn open_issues_by(&self, author: &User) -> Result<Vec<Issue>>;

    /// What people wrote under the issue.
    fn comments(&self, issue: &Issue) -> Result<Vec<IssueComment>>;

    /// This repository's pull requests that mention the issue.
    fn pulls_mentioning(&self, number: u64) -> Result<Vec<Pull>>;

    /// The URLs of its sub-issues, on a forge that has them.
    fn sub_issues(&self, _issue: &Issue) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// The URL of the issue that it is a sub-issue of.
    fn parent(&self, _issue: &Issue) -> Result<Option<String>> {
        Ok(None)
    }

    /// It is part of this trait because a pull request is only ever opened for an issue.
    fn open_pull(&self, new: &NewPull<'_>) -> Result<Pull>;

    fn create(&self, title: &str, body: &str) -> Result<Issue>;

    /// Makes `child` a sub-issue, on a forge that has them.
    fn add_sub_issue(&self, _parent: &Issue, _child: &Issue) -> Result<()> {
        Ok(())
    }

    /// Returns the comment's URL.
    fn comment(&self, issue: &Issue, body: &str) -> Result<String>;

    fn change(&self, number: u64, change: Change<'_>) -> Result<()>;
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Issue {
    /// Unique on the forge.
    pub id: u64,
    pub number: u64,
    pub url: String,
    pub title: String,
    pub body: String,
    pub author: User,
    pub labels: Vec<String>,
    pub is_open: bool,
    /// Where issues and pull requests share their numbers, this may be one.
    pub is_pull: bool,
}

pub struct NewPull<'a> {
    pub branch: &'a str,
    pub base: &'a str,
    pub title: &'a str,
    pub body: &'a str,
}

#[derive(Debug, Clone)]
pub struct IssueComment {
    pub url: String,
    pub author: User,
    pub body: String,
}

#[derive(Debug, Clone, Copy)]
pub enum Change<'a> {
    /// A `title` of `None` leaves the title as it is.
    Text {
        title: Option<&'a str>,
        body: &'a str,
    },
    Close,
    Reopen,
}

impl Change<'_> {
    /// Whether the issue is already as this change would leave it.
    pub fn shows_in(self, issue: &Issue) -> bool {
        match self {
            Self::Text { title, body } => title.is_none_or(|title| title == issue.title) && body == issue.body,
            Self::Close => !issue.is_open,
            Self::Reopen => issue.is_open,
        }
    }

    /// The request that GitHub and Gitea both take.
    pub(super) fn as_patch(self) -> serde_json::Value {
        match self {
            Self::Text { title: Some(title), body } => serde_json::json!({"title": title, "body": body}),
            Self::Text { title: None, body } => serde_json::json!({"body": body}),
            Self::Close => serde_json::json!({"state": "closed"}),
            Self::Reopen => serde_json::json!({"state": "open"}),
        }
    }
}
