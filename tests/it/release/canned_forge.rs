//! The three answers of Gitea that `drive` needs to reach an early ending, served on a loopback port.

use std::sync::Arc;

use serde_json::{Value, json};
use tiny_http::{Response, Server};

use crate::support::Repo;

pub const DRIVE: [&str; 3] = ["drive", "--mode=auto", "--i-understand-the-risk"];

pub struct CannedForge {
    /// Has the forge as its `origin`, and a token for it.
    pub repo: Repo,
    server: Arc<Server>,
}

impl CannedForge {
    pub fn with_closed_issues(repo: &Repo, project: &str) -> Self {
        Self::start(repo, project, "closed", true)
    }

    pub fn read_only(repo: &Repo) -> Self {
        Self::start(repo, "owner/repo", "open", false)
    }

    fn start(repo: &Repo, project: &str, issue_state: &'static str, can_push: bool) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let url = format!("http://{}/{project}", server.server_addr());
        repo.git(&["remote", "add", "origin", &format!("{url}.git")]);
        repo.git(&["config", "fix.forge", "gitea"]);
        let (listener, api) = (Arc::clone(&server), format!("/api/v1/repos/{project}"));
        std::thread::spawn(move || {
            for request in listener.incoming_requests() {
                let user = json!({"id": 1, "login": "owner", "full_name": "", "email": ""});
                let issue = request.url().strip_prefix(&format!("{api}/issues/")).and_then(|n| n.parse::<u64>().ok());
                let answer = if let Some(number) = issue {
                    json!({
                        "id": number, "number": number, "html_url": format!("{url}/issues/{number}"),
                        "title": "It is wrong", "body": "", "state": issue_state, "user": user, "labels": [],
                    })
                } else if request.url() == api {
                    json!({"id": 1, "default_branch": "main", "permissions": {"push": can_push}})
                } else if request.url() == "/api/v1/user" {
                    user
                } else {
                    Value::Null
                };
                let status = if answer.is_null() { 404 } else { 200 };
                request.respond(Response::from_data(answer.to_string()).with_status_code(status)).unwrap();
            }
        });
        Self { repo: repo.with_env("GITEA_TOKEN", "canned-token"), server }
    }
}

impl Drop for CannedForge {
    fn drop(&mut self) {
        self.server.unblock();
    }
}
