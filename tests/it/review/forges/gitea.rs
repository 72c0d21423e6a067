//! One real Gitea for the whole test process, with a repository for each test.

use std::fs;
use std::net::TcpListener;
use std::process::{Child, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use super::{OWNER, PAGE, PEOPLE, Proposal, REVIEWER, Remark, Server, Site, Ticket, has_tools};
use crate::support::{Repo, wait_until};

/// Runs the server until its input closes, which it does when the test process ends in any way.
const KEEPER: &str = r#"trap '' INT HUP TERM
gitea -c "$1/app.ini" web >"$1/log" 2>&1 </dev/null & server=$!
read -r _
kill -s KILL $server; wait; rm -rf "$2""#;

struct Instance {
    url: String,
    /// In the order of [`PEOPLE`].
    tokens: Vec<String>,
    _keeper: Child,
    _scratch: Repo,
}

static INSTANCE: LazyLock<Instance> = LazyLock::new(|| {
    let scratch = Repo::unborn(&[]);
    let dir = scratch.outside("gitea");
    let scratch = scratch.at(&dir).with_env("GITEA_WORK_DIR", &dir);
    let (name, config) = (dir.to_str().unwrap(), dir.join("app.ini"));
    // Held until the server starts, so that no other test is given the port.
    let reserved = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = reserved.local_addr().unwrap().port();
    let url = format!("http://127.0.0.1:{port}");
    fs::create_dir_all(&dir).unwrap();
    let user = scratch.run("id", &["-un"]).exits(0).stdout;
    let settings = format!(
        "RUN_USER = {user}I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true\n\
         [server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = {port}\nROOT_URL = {url}/\nDISABLE_SSH = true\nOFFLINE_MODE = true\n\
         [database]\nDB_TYPE = sqlite3\nPATH = {name}/gitea.db\nSQLITE_TIMEOUT = 60000\nSQLITE_JOURNAL_MODE = WAL\n\
         [security]\nINSTALL_LOCK = true\n[api]\nMAX_RESPONSE_ITEMS = {PAGE}\n\
         [cron.update_checker]\nENABLED = false\n[actions]\nENABLED = false\n[log]\nLEVEL = Warn\n"
    );
    fs::write(&config, settings).unwrap();
    let gitea =
        |args: &[&str]| scratch.run("gitea", &[&["-c", config.to_str().unwrap()], args].concat()).exits(0).stdout;
    gitea(&["migrate"]);
    let token_of = |person: &&str| {
        let email = format!("{person}@example.invalid");
        let account = ["--username", person, "--email", &email, "--random-password", "--must-change-password=false"];
        let said = gitea(&[&["admin", "user", "create", "--access-token"], &account[..]].concat());
        said.split_whitespace().find(|word| word.len() == 40).unwrap_or_else(|| panic!("no token in {said}")).to_owned()
    };
    let tokens = PEOPLE.iter().map(token_of).collect();
    drop(reserved);
    let mut keeper = scratch.command("sh", &["-c", KEEPER, "sh", name, dir.parent().unwrap().to_str().unwrap()]);
    let keeper = keeper.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("Gitea answers", || agent().get(format!("{url}/api/healthz")).call().is_ok_and(|at| at.status() == 200));
    Instance { url, tokens, _keeper: keeper, _scratch: scratch }
});

fn agent() -> ureq::Agent {
    ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into()
}

pub struct Gitea {
    /// `owner/name`.
    pub path: String,
}

impl Site<Gitea> {
    pub fn gitea(files: &[(&str, &str)]) -> Option<Self> {
        static MADE: AtomicUsize = AtomicUsize::new(0);
        has_tools(&["gitea"]).then_some(())?;
        let name = format!("repo{}", MADE.fetch_add(1, Ordering::Relaxed));
        let forge = Gitea { path: format!("{OWNER}/{name}") };
        forge.call(OWNER, "POST", "/user/repos", json!({"name": name, "default_branch": "main"}));
        forge.call(OWNER, "PUT", &format!("collaborators/{REVIEWER}"), json!({"permission": "write"}));
        let repo = Repo::new(files).with_env("GITEA_TOKEN", forge.token(OWNER));
        let helper = format!("!f() {{ echo username={OWNER}; echo password={}; }}; f", forge.token(OWNER));
        repo.git(&["config", "--global", "credential.helper", &helper]);
        repo.git(&["remote", "add", "origin", &format!("{}/{}.git", forge.url(), forge.path)]);
        Some(Self::new(repo, forge))
    }
}

impl Gitea {
    pub fn url(&self) -> &'static str {
        &INSTANCE.url
    }

    pub fn token(&self, person: &str) -> &'static str {
        &INSTANCE.tokens[PEOPLE.iter().position(|known| *known == person).unwrap()]
    }

    /// The answer, or the error's. A path without a slash in front is under the repository.
    pub fn try_call(&self, person: &str, method: &str, path: &str, body: Value) -> Result<Value, String> {
        let below = if path.starts_with('/') { String::new() } else { format!("/repos/{}/", self.path) };
        let request = ureq::http::Request::builder()
            .method(method)
            .uri(format!("{}/api/v1{below}{path}", self.url()))
            .header("authorization", format!("token {}", self.token(person)))
            .header("content-type", "application/json");
        let mut answer = match body {
            Value::Null => agent().run(request.body(()).unwrap()),
            body => agent().run(request.body(body.to_string()).unwrap()),
        }
        .unwrap();
        let text = answer.body_mut().read_to_string().unwrap();
        if answer.status().is_success() { Ok(serde_json::from_str(&text).unwrap_or_default()) } else { Err(text) }
    }

    #[track_caller]
    pub fn call(&self, person: &str, method: &str, path: &str, body: Value) -> Value {
        self.try_call(person, method, path, body).unwrap_or_else(|error| panic!("{method} {path}: {error}"))
    }

    /// For calls that Gitea refuses until it has digested a push.
    pub fn call_when_ready(&self, person: &str, method: &str, path: &str, body: &Value) -> Value {
        let mut answer = None;
        wait_until(&format!("Gitea takes {method} {path}"), || {
            answer = self.try_call(person, method, path, body.clone()).ok();
            answer.is_some()
        });
        answer.unwrap()
    }

    /// Writes under an issue, or in a pull request's conversation.
    pub fn comment(&self, by: &str, number: u64, body: &str) {
        self.call(by, "POST", &format!("issues/{number}/comments"), json!({"body": body}));
    }

    pub fn pages(&self, path: &str) -> Vec<Value> {
        let pages = (1..).map(|page| self.get(&format!("{path}&page={page}")));
        pages.take_while(|page| !page.is_empty()).flatten().collect()
    }

    fn get(&self, path: &str) -> Vec<Value> {
        self.call(OWNER, "GET", path, Value::Null).as_array().unwrap().clone()
    }
}

impl Server for Gitea {
    fn open_pull(&self, branch: &str, is_draft: bool) -> u64 {
        let pull = json!({"title": if is_draft { "WIP: work" } else { "work" }, "head": branch, "base": "main"});
        self.call_when_ready(OWNER, "POST", "pulls", &pull)["number"].as_u64().unwrap()
    }

    fn close_pull(&self, pull: u64) {
        self.call(OWNER, "PATCH", &format!("pulls/{pull}"), json!({"state": "closed"}));
    }

    fn remark(&self, pull: u64, commit: &str, Remark { by, path, line, body }: &Remark) {
        let comments = json!([{"path": path, "new_position": line, "body": body}]);
        let review = json!({"event": "COMMENT", "commit_id": commit, "comments": comments});
        self.call(by, "POST", &format!("pulls/{pull}/reviews"), review);
    }

    fn remarks(&self, pull: u64) -> Vec<Remark> {
        let reviews =
            self.pages(&format!("pulls/{pull}/reviews?")).into_iter().filter(|review| review["state"] != "PENDING");
        reviews
            .flat_map(|review| self.get(&format!("pulls/{pull}/reviews/{}/comments", review["id"])))
            .map(|comment| Remark {
                by: text(&comment["user"]["login"]),
                path: text(&comment["path"]),
                line: comment["position"].as_u64().unwrap() as usize,
                body: text(&comment["body"]),
            })
            .collect()
    }

    fn talk(&self, by: &str, pull: u64, body: &str) {
        self.comment(by, pull, body);
    }

    fn answers(&self, pull: u64) -> Vec<String> {
        let comments = self.get(&format!("issues/{pull}/comments"));
        comments.iter().filter(|it| it["user"]["login"] == OWNER).map(|it| text(&it["body"])).collect()
    }

    fn file_issue(&self, by: &str, title: &str, body: &str) -> u64 {
        self.call(by, "POST", "issues", json!({"title": title, "body": body}))["number"].as_u64().unwrap()
    }

    fn ticket(&self, number: u64) -> Ticket {
        let issue = self.call(OWNER, "GET", &format!("issues/{number}"), Value::Null);
        Ticket {
            by: text(&issue["user"]["login"]),
            title: text(&issue["title"]),
            body: text(&issue["body"]),
            is_open: issue["state"] == "open",
            comments: self.get(&format!("issues/{number}/comments")).iter().map(|it| text(&it["body"])).collect(),
        }
    }

    fn propose(&self, by: &str, branch: &str, body: &str) -> u64 {
        let pull = json!({"title": "work", "head": branch, "base": "main", "body": body});
        self.call_when_ready(by, "POST", "pulls", &pull)["number"].as_u64().unwrap()
    }

    fn proposals(&self) -> Vec<Proposal> {
        let proposal = |pull: Value| Proposal {
            number: pull["number"].as_u64().unwrap(),
            branch: text(&pull["head"]["label"]),
            body: text(&pull["body"]),
            is_merged: pull["merged"] == true,
        };
        let mut all: Vec<Proposal> = self.pages("pulls?state=all").into_iter().map(proposal).collect();
        all.sort_by_key(|pull| pull.number);
        all
    }

    fn judge(&self, pull: u64, approves: bool, body: &str) {
        let review = json!({"event": if approves { "APPROVED" } else { "REQUEST_CHANGES" }, "body": body});
        self.call(REVIEWER, "POST", &format!("pulls/{pull}/reviews"), review);
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}
