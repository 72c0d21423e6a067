//! GitHub's users, pull requests and review threads. Only GraphQL knows which threads are resolved.

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

use crate::forge::api::{Api, Program, Request, escape, escape_path, text};
use crate::forge::endpoint::Endpoint;
use crate::forge::{Anchor, Comment, Forge, Issues, Pull, PullState, Remark, Result, Stance, Thread, User};
use crate::model::halt::{AnswerFlaw, ForgeCall, ForgeHalt};
use crate::model::{ForgeKind, Observer};

const PULL: &str = "number url title body state isDraft baseRefName headRefName headRefOid isCrossRepository
    headRepository { nameWithOwner } mergeCommit { oid }
    author { __typename login ... on User { databaseId name } ... on Bot { databaseId } }";
const COMMENT: &str = "fullDatabaseId body state originalCommit { oid }
    author { __typename login ... on User { databaseId name } ... on Bot { databaseId } }";
const THREAD: &str = "id isResolved path subjectType diffSide startDiffSide originalLine originalStartLine";
pub(super) const PAGE: &str = "pageInfo { hasNextPage endCursor }";

pub struct GitHub<'a> {
    pub(super) api: Api<'a>,
    host: String,
    path: String,
}

impl<'a> GitHub<'a> {
    pub fn new(endpoint: &Endpoint<'_>, observer: &'a dyn Observer) -> Result<Self> {
        let host = endpoint.site.host.clone();
        let tokens: &[&str] = if host == "github.com" || host.ends_with(".ghe.com") {
            &["GH_TOKEN", "GITHUB_TOKEN"]
        } else if endpoint.is_not_host_of("GH_HOST") {
            &[]
        } else {
            &["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"]
        };
        let gh = Program::new(endpoint, "gh", vec![("GH_HOST", Some(endpoint.site.authority().into()))], tokens)?;
        Ok(Self { api: Api::new(endpoint, gh, observer), host, path: endpoint.path.to_owned() })
    }

    /// The part of a query's data that `pointer` names.
    pub(super) fn graphql<T: DeserializeOwned>(&self, query: &str, variables: &Value, pointer: &str) -> Result<T> {
        let body = json!({"query": query, "variables": variables});
        let answer: Value = self.api.query(&Request { method: "POST", path: "graphql", body: Some(&body) })?;
        self.data_of(&answer, pointer)
    }

    /// GraphQL reports an error in the body of an answer that has the status 200.
    pub(super) fn data_of<T: DeserializeOwned>(&self, answer: &Value, pointer: &str) -> Result<T> {
        if let Some(error) = answer["errors"].get(0) {
            let status = match error["type"].as_str() {
                Some("NOT_FOUND") => 404,
                Some("FORBIDDEN" | "INSUFFICIENT_SCOPES") => 403,
                _ => 422,
            };
            let message = error["message"].as_str().unwrap_or_default().to_owned();
            return Err(ForgeHalt::Status { forge: ForgeKind::GitHub, call: ForgeCall::Query, status, message });
        }
        T::deserialize(answer["data"].pointer(pointer).unwrap_or(&Value::Null))
            .map_err(|error| self.api.unreadable(ForgeCall::Query, AnswerFlaw::Json(error.to_string())))
    }

    /// Every node of a GraphQL connection. The query takes the cursor as `$after`, and `variables` may set the first.
    pub(super) fn nodes<T: DeserializeOwned>(
        &self,
        query: &str,
        mut variables: Value,
        pointer: &str,
    ) -> Result<Vec<T>> {
        self.api.pages(variables["after"].take(), |after| {
            variables["after"] = after;
            let page: Connection<T> = self.graphql(query, &variables, pointer)?;
            let next = page.next();
            Ok((page.nodes.into_iter().flatten().collect(), next))
        })
    }

    /// A query of this repository's `fields`, and its variables.
    pub(super) fn of_repository(&self, parameters: &str, fields: &str, mut variables: Value) -> (String, Value) {
        let (owner, name) = self.path.split_once('/').unwrap_or((&self.path, ""));
        variables["owner"] = owner.into();
        variables["name"] = name.into();
        let repository = format!("repository(owner: $owner, name: $name) {{ {fields} }}");
        (format!("query($owner: String!, $name: String!, {parameters}) {{ {repository} }}"), variables)
    }

    pub(super) fn of_pull<T: DeserializeOwned>(&self, number: u64, fields: &str, pointer: &str) -> Result<T> {
        let fields = format!("pullRequest(number: $number) {{ {fields} }}");
        let (query, variables) = self.of_repository("$number: Int!", &fields, json!({"number": number}));
        self.graphql(&query, &variables, &format!("/repository/pullRequest{pointer}"))
    }

    fn thread(&self, thread: ThreadNode) -> Result<Option<Thread>> {
        let after = thread.comments.next();
        let mut comments: Vec<CommentNode> = thread.comments.nodes.into_iter().flatten().collect();
        if let Some(after) = after {
            let query = format!(
                "query($id: ID!, $after: String) {{ node(id: $id) {{ ... on PullRequestReviewThread {{
                    comments(first: 100, after: $after) {{ {PAGE} nodes {{ {COMMENT} }} }} }} }} }}"
            );
            comments.extend(self.nodes(&query, json!({"id": thread.id, "after": after}), "/node/comments")?);
        }
        comments.retain(|comment| comment.state != "PENDING");
        let Some(first) = comments.first() else { return Ok(None) };
        // GitHub moves `line` with each push. The `original` fields refer to the code that the reviewer saw.
        let anchor = if thread.subject_type == "FILE" {
            // It is said to be on line 1.
            Anchor::Whole
        } else if thread.diff_side == "LEFT" || thread.start_diff_side.as_deref() == Some("LEFT") {
            Anchor::new(None, None, thread.original_start_line.or(thread.original_line))
        } else {
            Anchor::new(thread.original_start_line, thread.original_line, None)
        };
        let (id, commit) = (first.id(), first.original_commit.as_ref().map(|commit| commit.oid.clone()));
        let comments = comments.into_iter().map(|comment| Comment {
            id: comment.id(),
            author: comment.author.map(|author| self.user(author)).unwrap_or_default(),
            body: comment.body,
            replaces: Vec::new(),
        });
        Ok(Some(Thread { id, path: Some(thread.path), anchor, commit, shown: None, comments: comments.collect() }))
    }

    fn user(&self, actor: Actor) -> User {
        // GraphQL leaves `[bot]` off an app's login, so the app could pass for the person of the same name.
        let is_bot = actor.kind == "Bot" && !actor.login.ends_with("[bot]");
        let login = if is_bot { format!("{}[bot]", actor.login) } else { actor.login };
        let id = actor.database_id.map(|id| id.to_string()).unwrap_or_default();
        User {
            email: format!("{id}{}{login}@users.noreply.{}", if id.is_empty() { "" } else { "+" }, self.host),
            name: actor.name.filter(|name| !name.is_empty()).unwrap_or_else(|| login.clone()),
            id,
            login,
        }
    }

    /// A user as the REST API gives one, or the null of a deleted account.
    pub(super) fn rest_user(&self, user: &Value) -> User {
        self.user(Actor {
            kind: text(&user["type"]),
            login: text(&user["login"]),
            database_id: user["id"].as_u64(),
            name: None,
        })
    }

    fn to_pull(&self, pull: PullNode) -> Pull {
        Pull {
            number: pull.number,
            url: pull.url,
            title: pull.title,
            body: pull.body,
            author: pull.author.map(|author| self.user(author)).unwrap_or_default(),
            state: match pull.state.as_str() {
                "OPEN" => PullState::Open,
                "MERGED" => PullState::Merged,
                _ => PullState::Closed,
            },
            is_draft: pull.is_draft,
            base: pull.base_ref_name,
            branch: pull.head_ref_name,
            head: pull.head_ref_oid,
            fork: pull.is_cross_repository.then(|| text(&pull.head_repository["nameWithOwner"])),
            merged_as: pull.merge_commit.map(|commit| commit.oid),
        }
    }

    pub(super) fn reviews(&self, pull: u64) -> Result<Vec<Value>> {
        self.api.list(&self.rest(&format!("pulls/{pull}/reviews?per_page=100")))
    }

    /// A path in the REST API, under this repository.
    pub(super) fn rest(&self, path: &str) -> String {
        format!("repos/{}/{path}", escape_path(&self.path))
    }
}

impl Forge for GitHub<'_> {
    fn issues(&self) -> Option<&dyn Issues> {
        Some(self)
    }

    fn me(&self) -> Result<User> {
        let query = "query { viewer { __typename login databaseId name } }";
        Ok(self.user(self.graphql(query, &json!({}), "/viewer")?))
    }

    fn has_write_access(&self, user: &User) -> Result<Option<bool>> {
        match self.api.get::<Value>(&self.rest(&format!("collaborators/{}/permission", escape(&user.login)))) {
            Ok(found) => Ok(Some(matches!(found["permission"].as_str(), Some("admin" | "write")))),
            Err(error) if error.status() == Some(404) => Ok(Some(false)),
            Err(error) if error.status() == Some(403) => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn pull(&self, number: u64) -> Result<Pull> {
        self.of_pull::<PullNode>(number, PULL, "").map(|pull| self.to_pull(pull))
    }

    fn pulls_from(&self, branch: &str) -> Result<Vec<Pull>> {
        let fields = format!(
            "pullRequests(headRefName: $branch, first: 100, after: $after,
                orderBy: {{field: CREATED_AT, direction: DESC}}) {{ {PAGE} nodes {{ {PULL} }} }}"
        );
        let (query, variables) =
            self.of_repository("$branch: String!, $after: String", &fields, json!({"branch": branch}));
        let found: Vec<PullNode> = self.nodes(&query, variables, "/repository/pullRequests")?;
        Ok(found.into_iter().map(|pull| self.to_pull(pull)).collect())
    }

    fn threads(&self, pull: u64) -> Result<Vec<Thread>> {
        let fields = format!(
            "pullRequest(number: $number) {{ reviewThreads(first: 50, after: $after) {{ {PAGE}
                nodes {{ {THREAD} comments(first: 50) {{ {PAGE} nodes {{ {COMMENT} }} }} }} }} }}"
        );
        let (query, variables) = self.of_repository("$number: Int!, $after: String", &fields, json!({"number": pull}));
        let found: Vec<ThreadNode> = self.nodes(&query, variables, "/repository/pullRequest/reviewThreads")?;
        found
            .into_iter()
            .filter(|thread| !thread.is_resolved)
            .filter_map(|open| self.thread(open).transpose())
            .collect()
    }

    fn conversation(&self, pull: u64) -> Result<Vec<Remark>> {
        let remark = |stance, found: &Value, time: &str| {
            Remark::new(stance, &found["id"], self.rest_user(&found["user"]), text(&found["body"]), &text(&found[time]))
        };
        let comments = self.issue_comments(pull)?;
        let mut remarks: Vec<Remark> = comments.iter().map(|it| remark(Stance::Talks, it, "created_at")).collect();
        for review in self.reviews(pull)? {
            let stance = match review["state"].as_str() {
                Some("APPROVED") => Stance::Approves,
                Some("CHANGES_REQUESTED") => Stance::RequestsChanges,
                Some("COMMENTED") => Stance::Reviews,
                _ => continue,
            };
            let commit = review["commit_id"].as_str().map(str::to_owned);
            remarks.push(Remark { commit, ..remark(stance, &review, "submitted_at") });
        }
        remarks.sort_by_key(|remark| remark.time);
        Ok(remarks)
    }

    fn remark(&self, pull: u64, body: &str) -> Result<()> {
        self.post_comment(pull, body).map(drop)
    }

    fn has_pending_review(&self, pull: u64, _me: &User) -> Result<bool> {
        // Only its author sees a pending review.
        let pending: Vec<IgnoredAny> =
            self.of_pull(pull, "reviews(states: PENDING, first: 1) { nodes { id } }", "/reviews/nodes")?;
        Ok(!pending.is_empty())
    }

    fn reply(&self, pull: u64, thread: &Thread, body: &str) -> Result<()> {
        let path = self.rest(&format!("pulls/{pull}/comments/{}/replies", escape(&thread.id)));
        self.api.write::<IgnoredAny>("POST", &path, &json!({"body": body})).map(drop)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Connection<T> {
    page_info: Value,
    nodes: Vec<Option<T>>,
}

impl<T> Connection<T> {
    fn next(&self) -> Option<Value> {
        (self.page_info["hasNextPage"] == true).then(|| self.page_info["endCursor"].clone())
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PullNode {
    number: u64,
    url: String,
    title: String,
    body: String,
    author: Option<Actor>,
    merge_commit: Option<Commit>,
    state: String,
    is_draft: bool,
    base_ref_name: String,
    head_ref_name: String,
    head_ref_oid: String,
    is_cross_repository: bool,
    head_repository: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ThreadNode {
    id: String,
    is_resolved: bool,
    path: String,
    subject_type: String,
    diff_side: String,
    start_diff_side: Option<String>,
    original_line: Option<usize>,
    original_start_line: Option<usize>,
    comments: Connection<CommentNode>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CommentNode {
    full_database_id: Value,
    body: String,
    state: String,
    original_commit: Option<Commit>,
    author: Option<Actor>,
}

impl CommentNode {
    fn id(&self) -> String {
        self.full_database_id.as_str().map_or_else(|| self.full_database_id.to_string(), str::to_owned)
    }
}

#[derive(Deserialize)]
struct Commit {
    oid: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Actor {
    #[serde(rename = "__typename")]
    kind: String,
    login: String,
    database_id: Option<u64>,
    name: Option<String>,
}
