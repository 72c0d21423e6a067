//! GitHub's issues and sub-issues.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::client::{GitHub, PAGE};
use crate::forge::api::{escape, text};
use crate::forge::{Change, Forge, Issue, IssueComment, Issues, NewPull, Pull, Result, User};
use crate::model::halt::{AnswerFlaw, ForgeCall};

impl GitHub<'_> {
    /// `number` is that of an issue or of a pull request.
    pub(super) fn issue_comments(&self, number: u64) -> Result<Vec<Value>> {
        self.api.list(&self.rest(&format!("issues/{number}/comments?per_page=100")))
    }

    pub(super) fn post_comment(&self, number: u64, body: &str) -> Result<String> {
        let path = self.rest(&format!("issues/{number}/comments"));
        Ok(text(&self.api.write::<Value>("POST", &path, &json!({"body": body}))?["html_url"]))
    }

    fn to_issue(&self, issue: IssueJson) -> Issue {
        Issue {
            id: issue.id,
            number: issue.number,
            url: issue.html_url,
            title: issue.title,
            body: issue.body.unwrap_or_default(),
            author: self.rest_user(&issue.user),
            labels: issue.labels.iter().map(|label| text(label.get("name").unwrap_or(label))).collect(),
            is_open: issue.state == "open",
            is_pull: issue.pull_request.is_some(),
        }
    }
}

impl Issues for GitHub<'_> {
    fn issue(&self, number: u64) -> Result<Issue> {
        Ok(self.to_issue(self.api.get(&self.rest(&format!("issues/{number}")))?))
    }

    fn open_issues_by(&self, author: &User) -> Result<Vec<Issue>> {
        let path = self.rest(&format!("issues?state=open&creator={}&per_page=100", escape(&author.login)));
        Ok(self.api.list(&path)?.into_iter().map(|it| self.to_issue(it)).filter(|issue| !issue.is_pull).collect())
    }

    fn comments(&self, issue: &Issue) -> Result<Vec<IssueComment>> {
        let note = |it: &Value| IssueComment {
            url: text(&it["html_url"]),
            author: self.rest_user(&it["user"]),
            body: text(&it["body"]),
        };
        Ok(self.issue_comments(issue.number)?.iter().map(note).collect())
    }

    fn pulls_mentioning(&self, number: u64) -> Result<Vec<Pull>> {
        let fields = format!(
            "issue(number: $number) {{ timelineItems(itemTypes: CROSS_REFERENCED_EVENT, first: 100, after: $after) {{
                {PAGE} nodes {{ __typename ... on CrossReferencedEvent {{
                    isCrossRepository source {{ __typename ... on PullRequest {{ number }} }} }} }} }} }}"
        );
        let (query, variables) =
            self.of_repository("$number: Int!, $after: String", &fields, json!({"number": number}));
        let events: Vec<Value> = self.nodes(&query, variables, "/repository/issue/timelineItems")?;
        let here = events.iter().filter(|event| event["isCrossRepository"] == false);
        let numbers: BTreeSet<u64> = here.filter_map(|event| event["source"]["number"].as_u64()).collect();
        numbers.into_iter().map(|number| self.pull(number)).collect()
    }

    fn sub_issues(&self, issue: &Issue) -> Result<Vec<String>> {
        match self.api.list::<IssueJson>(&self.rest(&format!("issues/{}/sub_issues?per_page=100", issue.number))) {
            // An older GitHub Enterprise has none.
            Err(error) if error.status() == Some(404) => Ok(Vec::new()),
            found => Ok(found?.into_iter().map(|child| child.html_url).collect()),
        }
    }

    fn parent(&self, issue: &Issue) -> Result<Option<String>> {
        let found: Option<IssueJson> =
            self.api.get_if_allowed(&self.rest(&format!("issues/{}/parent", issue.number)))?;
        Ok(found.map(|parent| parent.html_url))
    }

    fn open_pull(&self, new: &NewPull<'_>) -> Result<Pull> {
        let pull = json!({"head": new.branch, "base": new.base, "title": new.title, "body": new.body});
        let opened: Value = self.api.write("POST", &self.rest("pulls"), &pull)?;
        let Some(number) = opened["number"].as_u64() else {
            return Err(self.api.unreadable(ForgeCall::Request("POST pulls".to_owned()), AnswerFlaw::NoNumber));
        };
        self.pull(number)
    }

    fn create(&self, title: &str, body: &str) -> Result<Issue> {
        Ok(self.to_issue(self.api.write("POST", &self.rest("issues"), &json!({"title": title, "body": body}))?))
    }

    fn add_sub_issue(&self, parent: &Issue, child: &Issue) -> Result<()> {
        let path = self.rest(&format!("issues/{}/sub_issues", parent.number));
        match self.api.write::<IgnoredAny>("POST", &path, &json!({"sub_issue_id": child.id})) {
            Err(error) if error.status() == Some(404) => Ok(()),
            adopted => adopted.map(drop),
        }
    }

    fn comment(&self, issue: &Issue, body: &str) -> Result<String> {
        self.post_comment(issue.number, body)
    }

    fn change(&self, number: u64, change: Change<'_>) -> Result<()> {
        self.api.write::<IgnoredAny>("PATCH", &self.rest(&format!("issues/{number}")), &change.as_patch()).map(drop)
    }
}

#[derive(Deserialize)]
struct IssueJson {
    id: u64,
    number: u64,
    html_url: String,
    title: String,
    body: Option<String>,
    state: String,
    user: Value,
    /// Each is a name, or an object with one.
    labels: Vec<Value>,
    pull_request: Option<IgnoredAny>,
}
