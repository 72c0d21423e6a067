//! Gitea's users, pull requests and review threads.

use std::collections::HashMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use crate::forge::api::{Api, Http, capture, escape, escape_path};
use crate::forge::endpoint::{Endpoint, site_url};
use crate::forge::{Anchor, Comment, Forge, Issues, Pull, PullState, Remark, Result, ShownLine, Stance, Thread, User};
use crate::model::{ForgeKind, Observer};
use crate::os::Cmd;

pub struct Gitea<'a> {
    pub(super) api: Api<'a>,
    is_forgejo: bool,
    owner: String,
    /// The repository's place in the API.
    pub(super) root: String,
}

impl<'a> Gitea<'a> {
    pub fn new(endpoint: &Endpoint<'_>, observer: &'a dyn Observer) -> Result<Self> {
        let mut variables = ["GITEA_TOKEN", "FORGEJO_TOKEN"];
        if endpoint.kind == ForgeKind::Forgejo {
            variables.reverse();
        }
        let given = variables.iter().filter_map(|name| std::env::var(name).ok()).find(|token| !token.trim().is_empty());
        let token = given.or_else(|| token_of_tea(endpoint)).ok_or_else(|| endpoint.no_login())?;
        let root = format!("{}/api/v1/", site_url(endpoint.site));
        let http = Http::new(endpoint.kind, root, Some(format!("token {}", token.trim())));
        Ok(Self {
            api: Api::new(endpoint, http, observer),
            is_forgejo: endpoint.kind == ForgeKind::Forgejo,
            owner: endpoint.path.split('/').next().unwrap_or_default().to_owned(),
            root: format!("repos/{}", escape_path(endpoint.path)),
        })
    }

    pub(super) fn reviews(&self, pull: u64) -> Result<Vec<Review>> {
        self.api.list(&format!("{}/pulls/{pull}/reviews?limit=50", self.root))
    }
}

/// Gets this host's token from tea, which acts as a credential helper for git.
/// The requests cannot go through `tea api`, which is unable to send the nested JSON of a reply.
fn token_of_tea(endpoint: &Endpoint<'_>) -> Option<String> {
    let scheme = endpoint.site.scheme.as_deref().unwrap_or("https");
    let question = format!("protocol={scheme}\nhost={}\n\n", endpoint.site.authority());
    let answer = capture(Cmd::new("tea").args(["login", "helper", "get"]).dir("/").input(question)).ok()?;
    let answer = String::from_utf8(answer.stdout).ok()?;
    answer.lines().find_map(|line| line.strip_prefix("password=")).filter(|token| !token.is_empty()).map(str::to_owned)
}

impl Forge for Gitea<'_> {
    fn issues(&self) -> Option<&dyn Issues> {
        Some(self)
    }

    fn me(&self) -> Result<User> {
        self.api.get::<Account>("user").map(User::from)
    }

    fn has_write_access(&self, user: &User) -> Result<Option<bool>> {
        if user.login.eq_ignore_ascii_case(&self.owner) {
            return Ok(Some(true));
        }
        // Only an administrator of the repository may ask about others.
        let path = format!("{}/collaborators/{}/permission", self.root, escape(&user.login));
        let found: Option<Value> = self.api.get_if_allowed(&path)?;
        Ok(found.map(|found| matches!(found["permission"].as_str(), Some("owner" | "admin" | "write"))))
    }

    fn pull(&self, number: u64) -> Result<Pull> {
        self.api.get::<PullRequest>(&format!("{}/pulls/{number}", self.root)).map(Pull::from)
    }

    fn pulls_from(&self, branch: &str) -> Result<Vec<Pull>> {
        let from_branch = |found: Vec<PullRequest>| -> Vec<Pull> {
            found.into_iter().map(Pull::from).filter(|pull| pull.branch == branch).collect()
        };
        let open = from_branch(self.api.list(&format!("{}/pulls?state=open&limit=50", self.root))?);
        if !open.is_empty() {
            return Ok(open);
        }
        // A closed one only makes for a better message, and there is no filter by branch, so one page must do.
        Ok(from_branch(self.api.get(&format!("{}/pulls?state=closed&sort=recentupdate&limit=50", self.root))?))
    }

    fn threads(&self, pull: u64) -> Result<Vec<Thread>> {
        let mut comments = Vec::new();
        for review in self.reviews(pull)?.iter().filter(|review| review.comments_count > 0 && !review.is_pending()) {
            let found: Vec<ReviewComment> =
                self.api.get(&format!("{}/pulls/{pull}/reviews/{}/comments", self.root, review.id))?;
            comments.extend(found.into_iter().map(|comment| (review.commit_id.clone(), comment)));
        }
        comments.sort_by_key(|(_, comment)| comment.id);

        // There are no thread ids: comments at one place belong together.
        // A resolved thread is kept as `None`, so that its later comments are dropped too.
        let mut threads = Vec::new();
        let mut by_place = HashMap::new();
        for (reviewed, comment) in comments {
            let thread = comment.new_thread(reviewed, self.is_forgejo);
            let place = (thread.commit.clone(), comment.path, comment.position, comment.original_position);
            let index = *by_place.entry(place).or_insert_with(|| {
                threads.push(comment.resolver.is_none().then_some(thread));
                threads.len() - 1
            });
            if let Some(thread) = &mut threads[index] {
                let author = comment.user.map(User::from).unwrap_or_default();
                thread.comments.push(Comment {
                    id: comment.id.to_string(),
                    author,
                    body: comment.body,
                    replaces: Vec::new(),
                });
            }
        }
        Ok(threads.into_iter().flatten().collect())
    }

    fn conversation(&self, pull: u64) -> Result<Vec<Remark>> {
        let mut remarks = Vec::new();
        for comment in self.issue_comments(pull)? {
            let author = comment.user.map(User::from).unwrap_or_default();
            remarks.push(Remark::new(Stance::Talks, comment.id, author, comment.body, &comment.created_at));
        }
        for review in self.reviews(pull)? {
            let stance = match review.state.as_str() {
                // An approval is also dismissed when its author reviews again, and has still settled what came before.
                "APPROVED" => Stance::Approves,
                "REQUEST_CHANGES" if !review.dismissed => Stance::RequestsChanges,
                "COMMENT" => Stance::Reviews,
                _ => continue,
            };
            let author = review.user.map(User::from).unwrap_or_default();
            let remark = Remark::new(stance, review.id, author, review.body, &review.submitted_at);
            remarks.push(Remark { commit: Some(review.commit_id).filter(|id| !id.is_empty()), ..remark });
        }
        remarks.sort_by_key(|remark| remark.time);
        Ok(remarks)
    }

    fn remark(&self, pull: u64, body: &str) -> Result<()> {
        self.post_comment(pull, body).map(drop)
    }

    fn has_pending_review(&self, pull: u64, me: &User) -> Result<bool> {
        let is_mine = |review: &Review| review.user.as_ref().is_some_and(|user| user.login == me.login);
        Ok(self.reviews(pull)?.iter().any(|review| review.is_pending() && is_mine(review)))
    }

    fn reply(&self, pull: u64, thread: &Thread, body: &str) -> Result<()> {
        let mut comment = json!({"path": thread.path, "new_position": 0, "old_position": 0, "body": body});
        match thread.anchor {
            Anchor::Lines(lines) => {
                comment["new_position"] = lines.first.into();
                if lines.last > lines.first {
                    comment["extra_lines_count"] = (lines.last - lines.first).into();
                }
            }
            Anchor::OldLine(line) => comment["old_position"] = line.into(),
            Anchor::Whole | Anchor::Conversation(_) => {}
        }
        let review = json!({"event": "COMMENT", "commit_id": thread.commit, "comments": [comment]});
        self.api.write::<IgnoredAny>("POST", &format!("{}/pulls/{pull}/reviews", self.root), &review).map(drop)
    }
}

#[derive(Deserialize)]
pub(super) struct Account {
    id: i64,
    login: String,
    full_name: String,
    email: String,
}

impl From<Account> for User {
    fn from(Account { id, login, full_name, email }: Account) -> Self {
        Self { id: id.to_string(), name: if full_name.is_empty() { login.clone() } else { full_name }, login, email }
    }
}

#[derive(Deserialize)]
pub(super) struct PullRequest {
    number: u64,
    html_url: String,
    title: String,
    body: String,
    user: Option<Account>,
    merge_commit_sha: Option<String>,
    state: String,
    merged: bool,
    /// Missing before Gitea 1.22.
    draft: Option<bool>,
    base: Branch,
    head: Branch,
}

#[derive(Deserialize)]
struct Branch {
    #[serde(rename = "ref")]
    name: String,
    label: String,
    sha: String,
    repo_id: i64,
    repo: Value,
}

impl From<PullRequest> for Pull {
    fn from(pull: PullRequest) -> Self {
        let (title, head) = (pull.title.to_uppercase(), pull.head);
        let source = head.repo["full_name"].as_str().unwrap_or_default();
        Self {
            number: pull.number,
            url: pull.html_url,
            title: pull.title,
            body: pull.body,
            author: pull.user.map(User::from).unwrap_or_default(),
            merged_as: pull.merge_commit_sha,
            state: match (pull.merged, pull.state.as_str()) {
                (true, _) => PullState::Merged,
                (_, "open") => PullState::Open,
                _ => PullState::Closed,
            },
            is_draft: pull.draft.unwrap_or(title.starts_with("WIP:") || title.starts_with("[WIP]")),
            fork: (head.repo_id != pull.base.repo_id).then(|| source.to_owned()),
            base: pull.base.name,
            // Once the branch is deleted, only the label has its name.
            branch: if head.name.starts_with("refs/pull/") { head.label } else { head.name },
            head: head.sha,
        }
    }
}

#[derive(Deserialize)]
pub(super) struct Review {
    pub(super) id: u64,
    pub(super) state: String,
    commit_id: String,
    comments_count: usize,
    #[serde(default)]
    submitted_at: String,
    pub(super) body: String,
    pub(super) dismissed: bool,
    pub(super) user: Option<Account>,
}

impl Review {
    fn is_pending(&self) -> bool {
        self.state == "PENDING"
    }
}

#[derive(Deserialize)]
struct ReviewComment {
    id: u64,
    body: String,
    user: Option<Account>,
    resolver: Option<IgnoredAny>,
    path: String,
    position: usize,
    /// The line on the old side.
    original_position: usize,
    /// The commit that last changed its line.
    commit_id: String,
    diff_hunk: String,
    /// How many lines below `position` it also covers. Only newer versions of Forgejo have it.
    extra_lines_count: Option<usize>,
}

impl ReviewComment {
    /// The thread that this would start. `reviewed` is the commit of its review.
    ///
    /// On Gitea and older versions of Forgejo `position` counts in that commit, and on newer ones in the comment's own.
    fn new_thread(&self, reviewed: String, is_forgejo: bool) -> Thread {
        let is_newer = self.extra_lines_count.is_some() && !self.commit_id.is_empty();
        let own = self.commit_id.clone();
        let (commit, other_commit) = if is_newer { (own, reviewed) } else { (reviewed, own) };
        let mut shown = None;
        if (is_forgejo || is_newer)
            && let Some(text) = self.diff_hunk.lines().rev().find_map(|line| line.strip_prefix(['+', ' ']))
        {
            shown = Some(ShownLine { text: text.to_owned(), other_commit });
        }
        let last = (self.position > 0).then(|| self.position.saturating_add(self.extra_lines_count.unwrap_or(0)));
        Thread {
            id: self.id.to_string(),
            path: Some(self.path.clone()),
            anchor: Anchor::new(Some(self.position), last, Some(self.original_position)),
            commit: Some(commit),
            shown,
            comments: Vec::new(),
        }
    }
}
