//! What the stand-ins share: a server, its state, and faults. Each forge's file gives its routes.
//!
//! Git does not go through the server: `insteadOf` leads from the remote's address to a bare repository.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard};

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::{OWNER, PAGE, PEOPLE, Proposal, Remark, Server, Site, Ticket};
use crate::support::Repo;

pub const TOKEN: &str = "stand-in-token";
/// What a failed check has printed, where the forge tells.
pub const CI_LOG: &str = "found an untidy line";

pub struct World {
    /// The forge's front page.
    pub url: String,
    bare: Repo,
    pub pulls: Vec<Pull>,
    pub threads: Vec<Thread>,
    pub issues: BTreeMap<u64, Ticket>,
    /// The parent of each sub-issue.
    pub parents: BTreeMap<u64, u64>,
    /// Whether there is a check, which fails on a commit that has the word `untidy`.
    pub has_ci: bool,
    pub rules: Rules,
    /// Who is logged in. `None` for a token that has no account.
    pub me: Option<&'static str>,
    comments_made: u64,
    pub faults: Vec<Fault>,
    /// Every request that the routes answered.
    pub calls: Vec<(Call, Answer)>,
}

/// What `main` asks of a merge. As on GitHub for an administrator, the merge call itself heeds none of it.
#[derive(Default)]
pub struct Rules {
    pub needs_approval: bool,
    pub needs_update: bool,
    /// A rule that has no field of its own, such as signed commits.
    pub has_other_rule: bool,
    /// The user may not merge.
    pub is_restricted: bool,
    /// The check does not run until a person acts.
    pub is_ci_held: bool,
    pub queue: Option<Queue>,
    /// The pull requests of a stack, bottom first.
    pub stack: Vec<u64>,
}

/// What the merge queue does with a pull request after a while.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Queue {
    Merges,
    Drops,
}

#[derive(Default)]
pub struct Pull {
    /// While it is in the merge queue, for how many more calls it stays there.
    pub queued_for: Option<usize>,
    pub number: u64,
    pub by: String,
    pub title: String,
    pub body: String,
    pub merged_as: Option<String>,
    /// The reviewer's verdicts, oldest first: whether each approves, and its words.
    pub reviews: Vec<(bool, String)>,
    /// The comments of its conversation, each with its author.
    pub talk: Vec<(String, String)>,
    pub branch: String,
    pub is_draft: bool,
    pub is_open: bool,
}

pub struct Thread {
    pub pull: u64,
    pub commit: String,
    /// How many lines above its own it covers.
    pub above: usize,
    pub is_resolved: bool,
    /// It is on the file as a whole.
    pub is_on_file: bool,
    /// With their ids. The first one's is the thread's.
    pub comments: Vec<(u64, Remark)>,
}

/// Answers some requests with an error.
#[derive(Default)]
pub struct Fault {
    /// On writes, or else on reads.
    pub on_writes: bool,
    /// How many go through first.
    pub after: usize,
    pub times: usize,
    pub status: u16,
    pub header: Option<(&'static str, String)>,
    /// The request is carried out all the same.
    pub takes_effect: bool,
}

pub struct Call {
    pub method: String,
    /// As sent, without the query.
    pub path: String,
    pub query: HashMap<String, String>,
    pub body: Value,
}

#[derive(Clone)]
pub struct Answer {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Value,
}

/// Answers a call whose path has these decoded parts. `None` is a 404.
pub type Routes = fn(&mut World, &Call, &[&str]) -> Option<Answer>;

pub struct StandIn {
    world: Arc<Mutex<World>>,
    server: Arc<tiny_http::Server>,
    /// Has the last word on the calls of a test that passed.
    pub(super) audit: Option<fn(&Repo, &World)>,
}

impl StandIn {
    /// Serves `routes`, and makes `url/path.git` the repository's `origin`.
    pub(super) fn start(repo: &Repo, server: tiny_http::Server, url: &str, path: &str, routes: Routes) -> Self {
        let bare = repo.at(repo.outside("origin.git"));
        let (address, dir) = (format!("{url}/{path}.git"), bare.dir.to_str().unwrap());
        repo.git(&["init", "-q", "--bare", "-b", "main", dir]);
        repo.git(&["config", "--global", &format!("url.{dir}.insteadOf"), &address]);
        repo.git(&["remote", "add", "origin", &address]);
        let (url, (pulls, threads, issues, parents, faults, calls)) = (url.to_owned(), Default::default());
        let (has_ci, rules, me) = (false, Rules::default(), Some(OWNER));
        let world =
            World { url, bare, pulls, threads, issues, parents, has_ci, rules, me, comments_made: 0, faults, calls };
        let this = Self { world: Arc::new(Mutex::new(world)), server: Arc::new(server), audit: None };
        let (world, server) = (Arc::clone(&this.world), Arc::clone(&this.server));
        std::thread::spawn(move || server.incoming_requests().for_each(|request| serve(&world, routes, request)));
        this
    }

    /// A server on a free loopback port, and its URL.
    pub(super) fn listen() -> (tiny_http::Server, String) {
        let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
        let url = format!("http://{}", server.server_addr());
        (server, url)
    }

    pub fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock().unwrap()
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        self.server.unblock();
        if let Some(audit) = self.audit.filter(|_| !std::thread::panicking()) {
            let world = self.world();
            audit(&world.bare, &world);
        }
    }
}

impl Site<StandIn> {
    pub fn writes(&self) -> usize {
        self.forge.world().calls.iter().filter(|(call, _)| call.is_write()).count()
    }
}

fn serve(world: &Mutex<World>, routes: Routes, mut request: tiny_http::Request) {
    let (path, query) = request.url().split_once('?').unwrap_or((request.url(), ""));
    let (path, query) = (path.to_owned(), url::form_urlencoded::parse(query.as_bytes()).into_owned().collect());
    let header =
        |name: &'static str| request.headers().iter().find(|at| at.field.equiv(name)).map(|at| at.value.as_str());
    let login = header("authorization").or(header("private-token")).and_then(|value| value.rsplit(' ').next());
    let (is_known, is_json) = (login == Some(TOKEN), header("content-type").is_some_and(|is| is.contains("json")));
    let body = serde_json::from_reader(request.as_reader()).ok().filter(|_| is_json).unwrap_or_default();
    let call = Call { method: request.method().to_string(), path, query, body };
    let answer = if is_known { world.lock().unwrap().answer(routes, call) } else { Answer::error(401, "Unauthorized") };
    let mut response = tiny_http::Response::from_data(answer.body.to_string()).with_status_code(answer.status);
    for (name, value) in answer.headers.into_iter().chain([("Content-Type", "application/json".to_owned())]) {
        response.add_header(tiny_http::Header::from_bytes(name, value).unwrap());
    }
    // A client that was killed is no fault of the server's.
    let _ = request.respond(response);
}

impl World {
    fn answer(&mut self, routes: Routes, call: Call) -> Answer {
        let fault = self.faults.iter_mut().find(|fault| fault.on_writes == call.is_write() && fault.times > 0);
        let fault = fault.and_then(Fault::strike);
        if let Some((answer, false)) = fault {
            return answer;
        }
        self.advance_queue();
        let parts: Vec<_> =
            call.path[1..].split('/').map(|part| percent_decode_str(part).decode_utf8_lossy()).collect();
        let parts: Vec<&str> = parts.iter().map(|part| &**part).collect();
        let answer = routes(self, &call, &parts).unwrap_or_else(|| Answer::error(404, "Not Found"));
        self.calls.push((call, answer.clone()));
        fault.map_or(answer, |(answer, _)| answer)
    }

    fn advance_queue(&mut self) {
        let Some(pull) = self.pulls.iter_mut().find(|pull| pull.queued_for.is_some()) else { return };
        pull.queued_for = pull.queued_for.and_then(|calls| calls.checked_sub(1));
        if pull.queued_for.is_none() && self.rules.queue == Some(Queue::Merges) {
            let number = pull.number.to_string();
            self.merge(&number, None);
        }
    }

    pub fn enqueue(&mut self, number: &str, head: Option<&str>) -> Option<()> {
        let branch = &self.pull(number)?.branch;
        head.is_none_or(|head| head == self.git(&["rev-parse", branch])).then_some(())?;
        self.pulls.iter_mut().find(|pull| pull.number.to_string() == number)?.queued_for = Some(5);
        Some(())
    }

    pub fn lacks_approval(&self, pull: &Pull) -> bool {
        self.rules.needs_approval && !pull.reviews.last().is_some_and(|(approves, _)| *approves)
    }

    pub fn lacks_update(&self, pull: &Pull) -> bool {
        self.rules.needs_update
            && self.bare.run("git", &["merge-base", "--is-ancestor", "main", &pull.branch]).code != 0
    }

    pub fn pull(&self, number: &str) -> Option<&Pull> {
        self.pulls.iter().find(|pull| pull.number.to_string() == number)
    }

    pub fn threads_of(&self, number: &str) -> Option<Vec<&Thread>> {
        let pull = self.pull(number)?;
        Some(self.threads.iter().filter(|thread| thread.pull == pull.number).collect())
    }

    pub fn git(&self, args: &[&str]) -> String {
        self.bare.git(args)
    }

    fn next_number(&self) -> u64 {
        (self.pulls.len() + self.issues.len()) as u64 + 1
    }

    pub fn open(&mut self, by: &str, [branch, title, body]: [&Value; 3]) -> Option<&Pull> {
        let [branch, title, body] = [branch.as_str()?, title.as_str()?, body.as_str()?].map(str::to_owned);
        let number = self.next_number();
        self.pulls.push(Pull { number, by: by.into(), branch, title, body, is_open: true, ..Pull::default() });
        self.pulls.last()
    }

    /// Squashes, whatever the checks say, and closes the issue that the description names.
    pub fn merge(&mut self, number: &str, head: Option<&str>) -> Option<String> {
        let branch = self.pull(number).filter(|pull| pull.is_open)?.branch.clone();
        head.is_none_or(|head| head == self.git(&["rev-parse", &branch])).then_some(())?;
        let tree = self.git(&["merge-tree", "--write-tree", "main", &branch]);
        let commit = self.git(&["commit-tree", "-p", "main", "-m", &format!("merge {number}"), &tree]);
        self.git(&["update-ref", "refs/heads/main", &commit]);
        let pull = self.pulls.iter_mut().find(|pull| pull.number.to_string() == number)?;
        (pull.is_open, pull.merged_as) = (false, Some(commit.clone()));
        let closed = pull.body.lines().find_map(|line| line.strip_prefix("Closes #")?.parse::<u64>().ok());
        closed.and_then(|number| self.issues.get_mut(&number)).into_iter().for_each(|issue| issue.is_open = false);
        Some(commit)
    }

    /// The check's verdict on a commit, if there is a check.
    pub fn passes(&self, commit: &str) -> Option<bool> {
        self.has_ci.then(|| self.bare.run("git", &["grep", "-q", "untidy", commit]).code == 1)
    }

    pub fn mentioning(&self, issue: &str) -> impl Iterator<Item = &Pull> {
        let mention = format!("#{issue}");
        self.pulls.iter().filter(move |pull| pull.body.split_whitespace().any(|word| word == mention))
    }

    pub fn file(&mut self, by: &str, title: &Value, body: &Value) -> Option<u64> {
        let (number, title, body) = (self.next_number(), title.as_str()?.into(), body.as_str()?.into());
        self.issues.insert(number, Ticket { by: by.into(), title, body, is_open: true, comments: Vec::new() });
        Some(number)
    }

    pub fn issue(&mut self, number: &str) -> Option<&mut Ticket> {
        self.issues.get_mut(&number.parse().ok()?)
    }

    /// Changes what is given.
    pub fn edit(&mut self, number: &str, title: &Value, body: &Value, is_open: Option<bool>) -> Option<()> {
        let issue = self.issue(number)?;
        title.as_str().into_iter().for_each(|title| issue.title = title.into());
        body.as_str().into_iter().for_each(|body| issue.body = body.into());
        issue.is_open = is_open.unwrap_or(issue.is_open);
        Some(())
    }

    pub fn children(&self, parent: &str) -> impl Iterator<Item = u64> {
        self.parents.iter().filter(move |(_, above)| above.to_string() == parent).map(|(child, _)| *child)
    }

    pub fn talk(&mut self, by: &str, pull: &str, body: &Value) -> Option<()> {
        let pull = self.pulls.iter_mut().find(|found| found.number.to_string() == pull)?;
        pull.talk.push((by.into(), body.as_str()?.into()));
        Some(())
    }

    /// The logged-in user answers a thread. Gives the new comment's id.
    pub fn reply(&mut self, pull: &str, thread: &str, body: &Value) -> Option<u64> {
        let is_it = |found: &Thread| found.pull.to_string() == pull && found.comments[0].0.to_string() == thread;
        let index = self.threads.iter().position(is_it)?;
        let place = self.threads[index].comments[0].1.clone();
        Some(self.add(index, Remark { by: OWNER.into(), body: body.as_str()?.into(), ..place }))
    }

    fn add(&mut self, thread: usize, remark: Remark) -> u64 {
        self.comments_made += 1;
        // Past 32 bits, as GitHub's are.
        let id = 5_000_000_000 + self.comments_made;
        self.threads[thread].comments.push((id, remark));
        id
    }
}

impl Pull {
    /// The word for its state, of those for open, merged and closed.
    pub fn state(&self, [open, merged, closed]: [&'static str; 3]) -> &'static str {
        match (self.is_open, &self.merged_as) {
            (true, _) => open,
            (_, Some(_)) => merged,
            (_, None) => closed,
        }
    }

    pub fn has_objection(&self) -> bool {
        self.reviews.last().is_some_and(|(approves, _)| !approves)
    }
}

impl Fault {
    /// The error, and whether the request takes effect, if it is this one's turn.
    fn strike(&mut self) -> Option<(Answer, bool)> {
        if self.after > 0 {
            self.after -= 1;
            return None;
        }
        self.times -= 1;
        let headers = self.header.iter().cloned().collect();
        Some((Answer { headers, ..Answer::error(self.status, "a fault") }, self.takes_effect))
    }
}

impl Call {
    fn is_write(&self) -> bool {
        self.method != "GET" && !self.body["query"].as_str().is_some_and(|query| query.starts_with("query"))
    }

    /// The items on the page that the query asks for, and the next page's number.
    pub fn page(&self, items: Vec<Value>) -> (Vec<Value>, Option<usize>) {
        let page: usize = self.query.get("page").map_or(1, |page| page.parse().unwrap());
        let next = (items.len() > page * PAGE).then_some(page + 1);
        (items.into_iter().skip((page - 1) * PAGE).take(PAGE).collect(), next)
    }
}

impl Answer {
    pub fn new(status: u16, body: Value) -> Self {
        Self { status, headers: Vec::new(), body }
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::new(status, json!({"message": message}))
    }
}

/// A person's number on every stand-in.
pub fn user_id(login: &str) -> usize {
    PEOPLE.iter().position(|known| *known == login).unwrap_or(PEOPLE.len()) + 1
}

impl Server for StandIn {
    fn open_pull(&self, branch: &str, is_draft: bool) -> u64 {
        let number = self.propose(OWNER, branch, "");
        self.world().pulls.last_mut().unwrap().is_draft = is_draft;
        number
    }

    fn propose(&self, by: &str, branch: &str, body: &str) -> u64 {
        self.world().open(by, [&branch.into(), &"work".into(), &body.into()]).unwrap().number
    }

    fn proposals(&self) -> Vec<Proposal> {
        let proposal = |Pull { number, branch, body, merged_as, .. }: &Pull| Proposal {
            number: *number,
            branch: branch.clone(),
            body: body.clone(),
            is_merged: merged_as.is_some(),
        };
        self.world().pulls.iter().map(proposal).collect()
    }

    fn judge(&self, number: u64, approves: bool, body: &str) {
        self.world().pulls.iter_mut().find(|pull| pull.number == number).unwrap().reviews.push((approves, body.into()));
    }

    fn talk(&self, by: &str, pull: u64, body: &str) {
        self.world().talk(by, &pull.to_string(), &body.into()).unwrap();
    }

    fn answers(&self, pull: u64) -> Vec<String> {
        let talk = self.world().pull(&pull.to_string()).unwrap().talk.clone();
        talk.into_iter().filter(|(by, _)| by == OWNER).map(|(_, body)| body).collect()
    }

    fn file_issue(&self, by: &str, title: &str, body: &str) -> u64 {
        self.world().file(by, &title.into(), &body.into()).unwrap()
    }

    fn ticket(&self, number: u64) -> Ticket {
        self.world().issues[&number].clone()
    }

    fn close_pull(&self, number: u64) {
        self.world().pulls.iter_mut().find(|pull| pull.number == number).unwrap().is_open = false;
    }

    fn remark(&self, pull: u64, commit: &str, remark: &Remark) {
        let mut world = self.world();
        let is_here = |thread: &Thread| {
            let first = &thread.comments[0].1;
            (thread.pull, &*thread.commit, &first.path, first.line) == (pull, commit, &remark.path, remark.line)
        };
        let index = world.threads.iter().position(is_here).unwrap_or_else(|| {
            let commit = commit.into();
            world.threads.push(Thread {
                pull,
                commit,
                above: 0,
                is_resolved: false,
                is_on_file: false,
                comments: vec![],
            });
            world.threads.len() - 1
        });
        world.add(index, remark.clone());
    }

    fn remarks(&self, pull: u64) -> Vec<Remark> {
        let world = self.world();
        let threads = world.threads.iter().filter(|thread| thread.pull == pull);
        threads.flat_map(|thread| thread.comments.iter().map(|(_, remark)| remark.clone())).collect()
    }
}
