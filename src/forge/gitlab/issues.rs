//! GitLab's issues. Only GraphQL knows the hierarchy of work items.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::client::{Account, GitLab, MergeRequest};
use crate::forge::api::{Request, text};
use crate::forge::{Change, Issue, IssueComment, Issues, NewPull, Pull, Result, User};

impl GitLab<'_> {
    fn to_issue(&self, issue: IssueJson) -> Issue {
        Issue {
            id: issue.id,
            number: issue.iid,
            url: issue.web_url,
            title: issue.title,
            body: issue.description.unwrap_or_default(),
            author: issue.author.map(|author| self.user(author)).unwrap_or_default(),
            labels: issue.labels,
            is_open: issue.state == "opened",
            is_pull: false,
        }
    }

    /// These fields of the issue's place in the hierarchy. Null on a GitLab that has none.
    fn hierarchy(&self, issue: &Issue, fields: &str) -> Result<Value> {
        let query = format!(
            "query($path: ID!, $iid: String!) {{ project(fullPath: $path) {{ workItems(iid: $iid) {{
                nodes {{ widgets {{ ... on WorkItemWidgetHierarchy {{ {fields} }} }} }} }} }} }}"
        );
        let body = json!({"query": query, "variables": {"path": self.path, "iid": issue.number.to_string()}});
        let answer: Value = self.api.query(&Request { method: "POST", path: "graphql", body: Some(&body) })?;
        let mut widgets =
            answer["data"]["project"]["workItems"]["nodes"][0]["widgets"].as_array().into_iter().flatten();
        Ok(widgets.find(|widget| widget.as_object().is_some_and(|it| !it.is_empty())).cloned().unwrap_or_default())
    }
}

impl Issues for GitLab<'_> {
    fn issue(&self, number: u64) -> Result<Issue> {
        Ok(self.to_issue(self.api.get(&format!("{}/issues/{number}", self.root))?))
    }

    fn open_issues_by(&self, author: &User) -> Result<Vec<Issue>> {
        let path = format!("{}/issues?state=opened&author_id={}&per_page=100", self.root, author.id);
        Ok(self.api.list(&path)?.into_iter().map(|issue| self.to_issue(issue)).collect())
    }

    fn comments(&self, issue: &Issue) -> Result<Vec<IssueComment>> {
        let found: Vec<IssueNote> =
            self.api.list(&format!("{}/issues/{}/notes?per_page=100", self.root, issue.number))?;
        let note =
            |it: IssueNote| IssueComment { url: note_url(issue, it.id), author: self.user(it.author), body: it.body };
        Ok(found.into_iter().filter(|it| !it.system).map(note).collect())
    }

    fn pulls_mentioning(&self, number: u64) -> Result<Vec<Pull>> {
        let here = self.api.get::<Value>(&self.root)?["id"].as_u64();
        let path = format!("{}/issues/{number}/related_merge_requests?per_page=100", self.root);
        let found: Vec<MergeRequest> = self.api.list(&path)?;
        found.into_iter().filter(|it| Some(it.target_project_id) == here).map(|it| self.to_pull(it)).collect()
    }

    fn sub_issues(&self, issue: &Issue) -> Result<Vec<String>> {
        self.api.pages(Value::Null, |after| {
            let fields = format!(
                "children(first: 100, after: {after}) {{ pageInfo {{ hasNextPage endCursor }} nodes {{ webUrl }} }}"
            );
            let children = self.hierarchy(issue, &fields)?["children"].take();
            let urls = children["nodes"].as_array().into_iter().flatten().map(|child| text(&child["webUrl"])).collect();
            let page = &children["pageInfo"];
            Ok((urls, (page["hasNextPage"] == true).then(|| page["endCursor"].clone())))
        })
    }

    fn parent(&self, issue: &Issue) -> Result<Option<String>> {
        Ok(self.hierarchy(issue, "parent { webUrl }")?["parent"]["webUrl"].as_str().map(str::to_owned))
    }

    fn open_pull(&self, new: &NewPull<'_>) -> Result<Pull> {
        let request = json!({"source_branch": new.branch, "target_branch": new.base, "title": new.title, "description": new.body});
        self.to_pull(self.api.write("POST", &format!("{}/merge_requests", self.root), &request)?)
    }

    fn create(&self, title: &str, body: &str) -> Result<Issue> {
        let issue = json!({"title": title, "description": body});
        Ok(self.to_issue(self.api.write("POST", &format!("{}/issues", self.root), &issue)?))
    }

    fn comment(&self, issue: &Issue, body: &str) -> Result<String> {
        let path = format!("{}/issues/{}/notes", self.root, issue.number);
        Ok(note_url(issue, self.api.write::<IssueNote>("POST", &path, &json!({"body": body}))?.id))
    }

    fn change(&self, number: u64, change: Change<'_>) -> Result<()> {
        let change = match change {
            Change::Text { title: Some(title), body } => json!({"title": title, "description": body}),
            Change::Text { title: None, body } => json!({"description": body}),
            Change::Close => json!({"state_event": "close"}),
            Change::Reopen => json!({"state_event": "reopen"}),
        };
        self.api.write::<IgnoredAny>("PUT", &format!("{}/issues/{number}", self.root), &change).map(drop)
    }
}

fn note_url(issue: &Issue, id: u64) -> String {
    format!("{}#note_{id}", issue.url)
}

#[derive(Deserialize)]
struct IssueJson {
    id: u64,
    iid: u64,
    web_url: String,
    title: String,
    description: Option<String>,
    state: String,
    author: Option<Account>,
    labels: Vec<String>,
}

#[derive(Deserialize)]
struct IssueNote {
    id: u64,
    body: String,
    author: Account,
    system: bool,
}
