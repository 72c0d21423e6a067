//! GitLab's users, merge requests and discussions.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use crate::forge::api::{Api, Program, escape};
use crate::forge::endpoint::{Endpoint, site_url};
use crate::forge::{Anchor, Comment, Forge, Issues, Pull, PullState, Remark, Result, Stance, Thread, User};
use crate::model::Observer;

/// The lowest access level that may push.
const DEVELOPER: u64 = 30;

pub struct GitLab<'a> {
    pub(super) api: Api<'a>,
    host: String,
    pub(super) path: String,
    /// The project's place in the API.
    pub(super) root: String,
}

impl<'a> GitLab<'a> {
    pub fn new(endpoint: &Endpoint<'_>, observer: &'a dyn Observer) -> Result<Self> {
        let site = site_url(endpoint.site);
        let (scheme, host) = site.split_once("://").unwrap_or(("https", &site));
        let mut env = vec![("GITLAB_HOST", Some(host.into())), ("GITLAB_URI", None), ("GL_HOST", None)];
        if scheme == "http" {
            env.push(("API_PROTOCOL", Some(scheme.into())));
        }
        // If the user has set glab up for another host, its tokens are for that host and must not be sent here.
        let is_elsewhere = ["GITLAB_HOST", "GITLAB_URI", "GL_HOST"].iter().any(|name| endpoint.is_not_host_of(name));
        if is_elsewhere {
            env.extend([("GITLAB_API_HOST", None), ("OAUTH_TOKEN", None)]);
        }
        let tokens: &[&str] = if is_elsewhere { &[] } else { &["GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN", "OAUTH_TOKEN"] };
        Ok(Self {
            api: Api::new(endpoint, Program::new(endpoint, "glab", env, tokens)?, observer),
            host: endpoint.site.host.clone(),
            path: endpoint.path.to_owned(),
            root: format!("projects/{}", escape(endpoint.path)),
        })
    }

    pub(super) fn user(&self, Account { id, username, name }: Account) -> User {
        User {
            email: format!("{id}-{username}@users.noreply.{}", self.host),
            id: id.to_string(),
            login: username,
            name,
        }
    }

    pub(super) fn to_pull(&self, request: MergeRequest) -> Result<Pull> {
        let source: Option<Value> = match request.source_project_id {
            Some(id) if id != request.target_project_id => self.api.get_if_allowed(&format!("projects/{id}"))?,
            _ => None,
        };
        let fork = source.as_ref().and_then(|source| source["path_with_namespace"].as_str()).unwrap_or_default();
        Ok(Pull {
            number: request.iid,
            url: request.web_url,
            title: request.title,
            body: request.description.unwrap_or_default(),
            author: request.author.map(|author| self.user(author)).unwrap_or_default(),
            merged_as: request.merge_commit_sha.or(request.squash_commit_sha),
            state: match request.state.as_str() {
                // It is locked while its merge is under way.
                "opened" | "locked" => PullState::Open,
                "merged" => PullState::Merged,
                _ => PullState::Closed,
            },
            is_draft: request.draft,
            base: request.target_branch,
            branch: request.source_branch,
            head: request.sha.unwrap_or_default(),
            fork: (request.source_project_id != Some(request.target_project_id)).then(|| fork.to_owned()),
        })
    }

    fn discussions(&self, pull: u64) -> Result<Vec<Discussion>> {
        self.api.list(&format!("{}/merge_requests/{pull}/discussions?per_page=100", self.root))
    }

    fn thread(&self, mut discussion: Discussion) -> Option<Thread> {
        discussion.notes.retain(|note| !note.system);
        if !discussion.notes.iter().any(|note| note.resolvable && note.resolved != Some(true)) {
            return None;
        }
        let position = discussion.notes.first_mut()?.position.take().unwrap_or_default();
        let comments = discussion.notes.into_iter().map(|note| Comment {
            id: note.id.to_string(),
            author: self.user(note.author),
            body: note.body,
            replaces: note.suggestions.into_iter().flatten().map(|suggestion| suggestion.from_content).collect(),
        });
        // GitLab moves `new_line` with each push and leaves `line_range` behind, so only its length counts.
        let line_of = |end: &str| usize::try_from(position.line_range[end]["new_line"].as_u64()?).ok();
        let above = line_of("end").zip(line_of("start")).map_or(0, |(last, first)| last.saturating_sub(first));
        let first = position.new_line.map(|last| last.saturating_sub(above));
        Some(Thread {
            id: discussion.id,
            anchor: Anchor::new(first, position.new_line, position.old_line),
            path: position.new_path,
            commit: position.head_sha,
            shown: None,
            comments: comments.collect(),
        })
    }
}

impl Forge for GitLab<'_> {
    fn issues(&self) -> Option<&dyn Issues> {
        Some(self)
    }

    fn me(&self) -> Result<User> {
        Ok(self.user(self.api.get("user")?))
    }

    fn has_write_access(&self, user: &User) -> Result<Option<bool>> {
        match self.api.get::<Value>(&format!("{}/members/all/{}", self.root, user.id)) {
            Ok(member) => Ok(Some(member["access_level"].as_u64().is_some_and(|level| level >= DEVELOPER))),
            Err(error) if error.status() == Some(404) => Ok(Some(false)),
            Err(error) if error.status() == Some(403) => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn pull(&self, number: u64) -> Result<Pull> {
        self.to_pull(self.api.get(&format!("{}/merge_requests/{number}", self.root))?)
    }

    fn pulls_from(&self, branch: &str) -> Result<Vec<Pull>> {
        let path = format!("{}/merge_requests?state=all&source_branch={}&per_page=100", self.root, escape(branch));
        self.api.list(&path)?.into_iter().map(|request| self.to_pull(request)).collect()
    }

    fn threads(&self, pull: u64) -> Result<Vec<Thread>> {
        Ok(self.discussions(pull)?.into_iter().filter_map(|discussion| self.thread(discussion)).collect())
    }

    fn conversation(&self, pull: u64) -> Result<Vec<Remark>> {
        let mut remarks = Vec::new();
        for note in self.discussions(pull)?.into_iter().flat_map(|discussion| discussion.notes) {
            let (stance, body) = match note.body.as_str() {
                "approved this merge request" if note.system => (Stance::Approves, String::new()),
                _ if note.system || note.resolvable => continue,
                _ => (Stance::Talks, note.body),
            };
            remarks.push(Remark::new(stance, note.id, self.user(note.author), body, &note.created_at));
        }
        remarks.sort_by_key(|remark| remark.time);
        Ok(remarks)
    }

    fn remark(&self, pull: u64, body: &str) -> Result<()> {
        let path = format!("{}/merge_requests/{pull}/notes", self.root);
        self.api.write::<IgnoredAny>("POST", &path, &json!({"body": body})).map(drop)
    }

    fn reply(&self, pull: u64, thread: &Thread, body: &str) -> Result<()> {
        let path = format!("{}/merge_requests/{pull}/discussions/{}/notes", self.root, escape(&thread.id));
        self.api.write::<IgnoredAny>("POST", &path, &json!({"body": body})).map(drop)
    }
}

#[derive(Deserialize)]
pub(super) struct Account {
    pub(super) id: u64,
    username: String,
    name: String,
}

#[derive(Deserialize)]
pub(super) struct MergeRequest {
    iid: u64,
    web_url: String,
    title: String,
    description: Option<String>,
    author: Option<Account>,
    merge_commit_sha: Option<String>,
    squash_commit_sha: Option<String>,
    state: String,
    draft: bool,
    source_branch: String,
    target_branch: String,
    sha: Option<String>,
    source_project_id: Option<u64>,
    pub(super) target_project_id: u64,
}

#[derive(Deserialize)]
struct Discussion {
    id: String,
    notes: Vec<Note>,
}

#[derive(Deserialize)]
struct Note {
    id: u64,
    body: String,
    author: Account,
    system: bool,
    #[serde(default)]
    created_at: String,
    resolvable: bool,
    resolved: Option<bool>,
    position: Option<Position>,
    suggestions: Option<Vec<Suggestion>>,
}

#[derive(Default, Deserialize)]
struct Position {
    head_sha: Option<String>,
    new_path: Option<String>,
    new_line: Option<usize>,
    old_line: Option<usize>,
    #[serde(default)]
    line_range: Value,
}

#[derive(Deserialize)]
struct Suggestion {
    from_content: String,
}
