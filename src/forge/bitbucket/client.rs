//! Bitbucket's users, pull requests and comments.

use std::collections::{HashMap, HashSet};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

use crate::forge::api::{Api, Http, escape, escape_path, text};
use crate::forge::endpoint::{Endpoint, site_url};
use crate::forge::error::if_allowed;
use crate::forge::{Anchor, Comment, Forge, Issues, Pull, PullState, Remark, Result, Stance, Thread, User};
use crate::model::Observer;
use crate::model::halt::{AnswerFlaw, ForgeCall};

pub struct Bitbucket<'a> {
    pub(super) api: Api<'a>,
    api_url: String,
    /// `workspace/name`, escaped.
    pub(super) path: String,
}

impl<'a> Bitbucket<'a> {
    pub fn new(endpoint: &Endpoint<'_>, observer: &'a dyn Observer) -> Result<Self> {
        let token = std::env::var("BITBUCKET_TOKEN").unwrap_or_default();
        let authorization = match token.trim() {
            "" => return Err(endpoint.no_login()),
            login if login.contains(':') => format!("Basic {}", BASE64_STANDARD.encode(login)),
            token => format!("Bearer {token}"),
        };
        let api_url = match endpoint.site.host.as_str() {
            "bitbucket.org" => "https://api.bitbucket.org/2.0/".to_owned(),
            _ => format!("{}/2.0/", site_url(endpoint.site)),
        };
        let http = Http::new(endpoint.kind, api_url.clone(), Some(authorization));
        Ok(Self { api: Api::new(endpoint, http, observer), api_url, path: escape_path(endpoint.path) })
    }

    pub(super) fn list<T: DeserializeOwned>(&self, path: String) -> Result<Vec<T>> {
        self.api.pages(path, |path| {
            let page: Page<T> = self.api.get(&path)?;
            let below_root = |url: String| {
                let path = url.strip_prefix(&self.api_url).map(str::to_owned);
                path.ok_or_else(|| self.api.unreadable(ForgeCall::List, AnswerFlaw::NextPageElsewhere))
            };
            Ok((page.values, page.next.map(below_root).transpose()?))
        })
    }

    /// Oldest first.
    fn comments(&self, pull: u64) -> Result<Vec<PullComment>> {
        let mut found: Vec<PullComment> = self.list(format!("{}/{pull}/comments?pagelen=100", self.pulls()))?;
        found.sort_by_key(|comment| comment.id);
        Ok(found)
    }

    pub(super) fn pulls(&self) -> String {
        format!("repositories/{}/pullrequests", self.path)
    }
}

impl Forge for Bitbucket<'_> {
    fn issues(&self) -> Option<&dyn Issues> {
        None
    }

    fn me(&self) -> Result<User> {
        self.api.get::<Account>("user").map(User::from)
    }

    fn has_write_access(&self, user: &User) -> Result<Option<bool>> {
        let (workspace, name) = self.path.split_once('/').unwrap_or((&self.path, ""));
        let filter = escape(r#"permission>"read""#);
        let path = format!("workspaces/{workspace}/permissions/repositories/{name}?q={filter}&pagelen=100");
        let is_theirs = |entry: &Value| {
            entry["user"]["uuid"] == user.id && matches!(entry["permission"].as_str(), Some("admin" | "write"))
        };
        // Only an administrator of the repository may ask.
        Ok(if_allowed(self.list(path))?.map(|writers| writers.iter().any(is_theirs)))
    }

    fn pull(&self, number: u64) -> Result<Pull> {
        self.api.get::<PullRequest>(&format!("{}/{number}", self.pulls())).map(Pull::from)
    }

    fn pulls_from(&self, branch: &str) -> Result<Vec<Pull>> {
        let states = ["OPEN", "MERGED", "DECLINED"].map(|state| format!("state=\"{state}\"")).join(" OR ");
        let filter = escape(&format!("source.branch.name={} AND ({states})", json!(branch)));
        let found: Vec<PullRequest> = self.list(format!("{}?q={filter}&sort=-id&pagelen=50", self.pulls()))?;
        Ok(found.into_iter().map(Pull::from).collect())
    }

    fn threads(&self, pull: u64) -> Result<Vec<Thread>> {
        let mut threads = Vec::new();
        let mut thread_of = HashMap::new();
        for comment in self.comments(pull)? {
            let index = match comment.parent["id"].as_u64() {
                Some(parent) => thread_of.get(&parent).copied(),
                None => comment.new_thread().map(|thread| {
                    threads.push(thread);
                    threads.len() - 1
                }),
            };
            let Some(index) = index else { continue };
            thread_of.insert(comment.id, index);
            if !comment.deleted && !comment.pending {
                threads[index].comments.push(Comment {
                    id: comment.id.to_string(),
                    author: comment.user.map(User::from).unwrap_or_default(),
                    body: comment.content["raw"].as_str().unwrap_or_default().to_owned(),
                    replaces: Vec::new(),
                });
            }
        }
        threads.retain(|thread| !thread.comments.is_empty());
        Ok(threads)
    }

    fn conversation(&self, pull: u64) -> Result<Vec<Remark>> {
        let mut found = self.comments(pull)?;
        // The comments that are on the diff or resolved, and the answers to them.
        let mut elsewhere = HashSet::new();
        found.retain(|it| {
            let answers_one = it.parent["id"].as_u64().is_some_and(|parent| elsewhere.contains(&parent));
            if it.inline.is_some() || it.resolution.is_some() || answers_one {
                elsewhere.insert(it.id);
            }
            !elsewhere.contains(&it.id) && !it.deleted && !it.pending
        });
        let remark = |it: PullComment| {
            Remark::new(Stance::Talks, it.id, it.user.map(User::from).unwrap_or_default(), text(&it.content["raw"]), "")
        };
        Ok(found.into_iter().map(remark).collect())
    }

    fn remark(&self, pull: u64, body: &str) -> Result<()> {
        let comment = json!({"content": {"raw": body}});
        self.api.write::<IgnoredAny>("POST", &format!("{}/{pull}/comments", self.pulls()), &comment).map(drop)
    }

    fn reply(&self, pull: u64, thread: &Thread, body: &str) -> Result<()> {
        let comment = json!({"content": {"raw": body}, "parent": {"id": thread.id.parse::<u64>().ok()}});
        self.api.write::<IgnoredAny>("POST", &format!("{}/{pull}/comments", self.pulls()), &comment).map(drop)
    }
}

#[derive(Deserialize)]
struct Page<T> {
    values: Vec<T>,
    next: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Account {
    uuid: Option<String>,
    account_id: Option<String>,
    display_name: Option<String>,
}

impl From<Account> for User {
    fn from(account: Account) -> Self {
        let id = account.uuid.unwrap_or_default();
        // The nickname is not used as the login, since anybody can take any nickname.
        let login = account.account_id.unwrap_or_else(|| id.clone());
        // Bitbucket gives out no address, and has none that stands in for one.
        let email = format!("{}@bitbucket.invalid", id.trim_matches(['{', '}']));
        Self { name: account.display_name.unwrap_or_else(|| login.clone()), id, login, email }
    }
}

#[derive(Deserialize)]
struct PullRequest {
    id: u64,
    state: String,
    title: String,
    description: Option<String>,
    author: Option<Account>,
    #[serde(default)]
    merge_commit: Value,
    #[serde(default)]
    draft: bool,
    links: Value,
    source: Value,
    destination: Value,
}

impl From<PullRequest> for Pull {
    fn from(pull: PullRequest) -> Self {
        let source = text(&pull.source["repository"]["full_name"]);
        Self {
            number: pull.id,
            url: text(&pull.links["html"]["href"]),
            title: pull.title,
            body: pull.description.unwrap_or_default(),
            author: pull.author.map(User::from).unwrap_or_default(),
            merged_as: pull.merge_commit["hash"].as_str().map(str::to_owned),
            state: match pull.state.as_str() {
                "OPEN" | "DRAFT" | "QUEUED" => PullState::Open,
                "MERGED" => PullState::Merged,
                _ => PullState::Closed,
            },
            is_draft: pull.draft || pull.state == "DRAFT",
            base: text(&pull.destination["branch"]["name"]),
            branch: text(&pull.source["branch"]["name"]),
            head: text(&pull.source["commit"]["hash"]),
            fork: (pull.destination["repository"]["full_name"] != source).then_some(source),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PullComment {
    id: u64,
    content: Value,
    user: Option<Account>,
    parent: Value,
    inline: Option<Inline>,
    links: Value,
    resolution: Option<IgnoredAny>,
    deleted: bool,
    pending: bool,
}

#[derive(Deserialize)]
struct Inline {
    path: String,
    to: Option<usize>,
    start_to: Option<usize>,
    from: Option<usize>,
}

impl PullComment {
    /// The thread that this starts, if it is on the diff and unresolved.
    fn new_thread(&self) -> Option<Thread> {
        if self.resolution.is_some() {
            return None;
        }
        let inline = self.inline.as_ref()?;
        // Only this link names the commit: `…/diff/workspace/name:NEW..OLD?path=…`.
        let compared = self.links["code"]["href"].as_str().and_then(|link| link.split('?').next()?.rsplit_once(".."));
        Some(Thread {
            id: self.id.to_string(),
            path: Some(inline.path.clone()),
            anchor: Anchor::new(inline.start_to, inline.to, inline.from),
            commit: compared.and_then(|(new, _)| new.rsplit([':', '/']).next()).map(str::to_owned),
            shown: None,
            comments: Vec::new(),
        })
    }
}
