//! Gitea's issues. It has no sub-issues.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::client::{Account, Gitea, PullRequest};
use crate::forge::api::{RETRY_PAUSES, escape, text};
use crate::forge::{Change, Forge, Issue, IssueComment, Issues, NewPull, Pull, Result, User};

/// `number` is that of an issue or of a pull request.
impl Gitea<'_> {
    pub(super) fn issue_comments(&self, number: u64) -> Result<Vec<CommentJson>> {
        // This list has no pages.
        self.api.get(&format!("{}/issues/{number}/comments", self.root))
    }

    pub(super) fn post_comment(&self, number: u64, body: &str) -> Result<String> {
        let path = format!("{}/issues/{number}/comments", self.root);
        Ok(self.api.write::<CommentJson>("POST", &path, &json!({"body": body}))?.html_url)
    }
}

impl Issues for Gitea<'_> {
    fn issue(&self, number: u64) -> Result<Issue> {
        self.api.get::<IssueJson>(&format!("{}/issues/{number}", self.root)).map(Issue::from)
    }

    fn open_issues_by(&self, author: &User) -> Result<Vec<Issue>> {
        let path = format!("{}/issues?state=open&type=issues&created_by={}&limit=50", self.root, escape(&author.login));
        Ok(self.api.list::<IssueJson>(&path)?.into_iter().map(Issue::from).collect())
    }

    fn comments(&self, issue: &Issue) -> Result<Vec<IssueComment>> {
        let note = |it: CommentJson| IssueComment {
            url: it.html_url,
            author: it.user.map(User::from).unwrap_or_default(),
            body: it.body,
        };
        Ok(self.issue_comments(issue.number)?.into_iter().map(note).collect())
    }

    fn pulls_mentioning(&self, number: u64) -> Result<Vec<Pull>> {
        let here = self.api.get::<Value>(&self.root)?["id"].take();
        let events = self.api.list_in(&format!("{}/issues/{number}/timeline?limit=50", self.root), "")?;
        let sources = events.iter().map(|event: &Value| &event["ref_issue"]);
        let pulls = sources.filter(|source| source["pull_request"].is_object() && source["repository"]["id"] == here);
        let numbers: BTreeSet<u64> = pulls.filter_map(|source| source["number"].as_u64()).collect();
        numbers.into_iter().map(|number| self.pull(number)).collect()
    }

    fn open_pull(&self, new: &NewPull<'_>) -> Result<Pull> {
        let pull = json!({"head": new.branch, "base": new.base, "title": new.title, "body": new.body});
        let mut pauses = RETRY_PAUSES.iter();
        loop {
            let opened = self.api.write::<PullRequest>("POST", &format!("{}/pulls", self.root), &pull);
            match (opened, pauses.next()) {
                // Just after a push, Gitea may not know the branch yet.
                (Err(error), Some(pause)) if error.status() == Some(404) => std::thread::sleep(*pause),
                (opened, _) => return opened.map(Pull::from),
            }
        }
    }

    fn create(&self, title: &str, body: &str) -> Result<Issue> {
        let issue = json!({"title": title, "body": body});
        self.api.write::<IssueJson>("POST", &format!("{}/issues", self.root), &issue).map(Issue::from)
    }

    fn comment(&self, issue: &Issue, body: &str) -> Result<String> {
        self.post_comment(issue.number, body)
    }

    fn change(&self, number: u64, change: Change<'_>) -> Result<()> {
        self.api.write::<IgnoredAny>("PATCH", &format!("{}/issues/{number}", self.root), &change.as_patch()).map(drop)
    }
}

#[derive(Deserialize)]
struct IssueJson {
    id: u64,
    number: u64,
    html_url: String,
    title: String,
    body: String,
    state: String,
    user: Option<Account>,
    labels: Option<Vec<Value>>,
    pull_request: Option<IgnoredAny>,
}

impl From<IssueJson> for Issue {
    fn from(issue: IssueJson) -> Self {
        Self {
            id: issue.id,
            number: issue.number,
            url: issue.html_url,
            title: issue.title,
            body: issue.body,
            author: issue.user.map(User::from).unwrap_or_default(),
            labels: issue.labels.iter().flatten().map(|label| text(&label["name"])).collect(),
            is_open: issue.state == "open",
            is_pull: issue.pull_request.is_some(),
        }
    }
}

#[derive(Deserialize)]
pub(super) struct CommentJson {
    pub(super) id: u64,
    html_url: String,
    pub(super) body: String,
    pub(super) user: Option<Account>,
    pub(super) created_at: String,
}
