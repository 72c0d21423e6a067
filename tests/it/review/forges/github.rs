//! GitHub Enterprise for the real `gh`, which reaches it through a socket file.
//! When a test ends, `github.mjs` holds every call and answer to GitHub's published schemas.

use serde_json::{Value, json};

use super::stand_in::{Answer, CI_LOG, Call, Pull, TOKEN, Thread, World, user_id};
use super::{OWNER, PAGE, PEOPLE, REVIEWER, STRANGER, Site, StandIn, has_tools};
use crate::support::{PROJECT, Repo, is_there};

const SCHEMAS: &str = "GIT_FIX_TEST_GITHUB_SCHEMAS";
/// An issue's id is not its number.
const ISSUE_IDS: u64 = 7000;

impl Site<StandIn> {
    pub fn github(files: &[(&str, &str)]) -> Option<Self> {
        (has_tools(&["gh", "node"]) && is_there(SCHEMAS, std::env::var_os(SCHEMAS).is_some())).then_some(())?;
        let mut repo = Repo::new(files);
        let socket = repo.outside("github.sock");
        repo.write(repo.home().join(".config/gh/config.yml"), format!("http_unix_socket: {}\n", socket.display()));
        let quiet = [("GH_TELEMETRY", "0"), ("GH_NO_UPDATE_NOTIFIER", "1")];
        for (name, value) in [("GH_HOST", "ghe.test"), ("GH_ENTERPRISE_TOKEN", TOKEN)].into_iter().chain(quiet) {
            repo = repo.with_env(name, value);
        }
        let server = tiny_http::Server::http_unix(&socket).unwrap();
        let mut forge = StandIn::start(&repo, server, "https://ghe.test", "owner/repo", routes);
        forge.audit = Some(check_against_schemas);
        Some(Self::new(repo, forge))
    }
}

fn check_against_schemas(repo: &Repo, world: &World) {
    let exchange = |(call, answer): &(Call, Answer)| {
        json!({"method": call.method, "path": call.path, "query": call.query, "request": call.body,
               "status": answer.status, "response": answer.body})
    };
    let args = [&format!("{PROJECT}/tests/it/review/forges/github.mjs"), &std::env::var(SCHEMAS).unwrap()];
    let calls = Value::from_iter(world.calls.iter().filter(|(call, _)| call.path.starts_with("/api/")).map(exchange));
    repo.run_with_input("node", &args.map(String::as_str), calls.to_string()).exits(0);
}

fn routes(world: &mut World, call: &Call, parts: &[&str]) -> Option<Answer> {
    let rest = match parts {
        ["api", "graphql"] => return Some(Answer::new(200, graphql(world, call))),
        ["api", "v3", "repos", "owner", "repo", rest @ ..] => rest,
        ["storage", "log"] => return Some(Answer::new(200, CI_LOG.into())),
        _ => return None,
    };
    match (call.method.as_str(), rest) {
        ("GET", ["collaborators", login, "permission"]) if PEOPLE.contains(login) => {
            let role = if *login == STRANGER { "read" } else { "write" };
            Some(Answer::new(200, json!({"permission": role, "role_name": role, "user": {"login": login}})))
        }
        ("POST", ["pulls", pull, "comments", thread, "replies"]) => {
            let id = world.reply(pull, thread, &call.body["body"])?;
            Some(Answer::new(201, json!({"id": id, "body": call.body["body"]})))
        }
        (_, ["issues", rest @ ..]) => issues(world, call, rest),
        _ => merging(world, call, rest),
    }
}

fn issues(world: &mut World, call: &Call, rest: &[&str]) -> Option<Answer> {
    let (body, url) = (&call.body, world.url.clone());
    let comment = |(index, text): (usize, &String)| json!({"html_url": format!("{url}/owner/repo/issues/{}#issuecomment-{index}", rest[0]), "body": text, "user": user(OWNER)});
    let listed = |items: Vec<Value>| Answer::new(200, call.page(items).0.into());
    Some(match (call.method.as_str(), rest) {
        ("GET", []) => {
            let found = world.issues.iter().filter(|(_, it)| it.is_open && it.by == call.query["creator"]);
            listed(found.filter_map(|(number, _)| issue(world, *number)).collect())
        }
        ("POST", []) => {
            let number = world.file(OWNER, &body["title"], &body["body"])?;
            Answer::new(201, issue(world, number)?)
        }
        ("GET", [number]) => Answer::new(200, issue(world, number.parse().ok()?)?),
        ("PATCH", [number]) => {
            world.edit(number, &body["title"], &body["body"], body["state"].as_str().map(|state| state == "open"))?;
            Answer::new(200, issue(world, number.parse().ok()?)?)
        }
        ("GET", [number, "comments"]) if world.pull(number).is_some() => {
            let talk = world.pull(number)?.talk.iter().enumerate();
            listed(talk.map(|(id, (by, body))| json!({"id": id, "body": body, "user": user(by)})).collect())
        }
        ("POST", [number, "comments"]) if world.pull(number).is_some() => {
            world.talk(OWNER, number, &body["body"])?;
            Answer::new(201, json!({"html_url": url}))
        }
        ("GET", [number, "comments"]) => {
            listed(world.issue(number)?.comments.iter().enumerate().map(comment).collect())
        }
        ("POST", [number, "comments"]) => {
            let comments = &mut world.issue(number)?.comments;
            comments.push(body["body"].as_str()?.into());
            Answer::new(201, comments.iter().enumerate().next_back().map(comment)?)
        }
        ("GET", [number, "sub_issues"]) => {
            listed(world.children(number).filter_map(|child| issue(world, child)).collect())
        }
        ("POST", [number, "sub_issues"]) => {
            world.parents.insert(body["sub_issue_id"].as_u64()? - ISSUE_IDS, number.parse().ok()?);
            Answer::new(201, issue(world, number.parse().ok()?)?)
        }
        ("GET", [number, "parent"]) => Answer::new(200, issue(world, *world.parents.get(&number.parse().ok()?)?)?),
        _ => return None,
    })
}

fn issue(world: &World, number: u64) -> Option<Value> {
    let mut found = json!({"id": ISSUE_IDS + number, "number": number, "labels": [], "title": "work", "body": null,
                           "html_url": format!("{}/owner/repo/issues/{number}", world.url), "state": "open", "user": null});
    match world.issues.get(&number) {
        Some(issue) => {
            (found["title"], found["body"]) = (issue.title.clone().into(), issue.body.clone().into());
            (found["state"], found["user"]) = (if issue.is_open { "open" } else { "closed" }.into(), user(&issue.by));
        }
        None => found["pull_request"] = json!({"url": world.pull(&number.to_string()).map(|_| &world.url)?}),
    }
    Some(found)
}

fn merging(world: &mut World, call: &Call, rest: &[&str]) -> Option<Answer> {
    let body = &call.body;
    Some(match (call.method.as_str(), rest) {
        ("POST", ["pulls"]) => Answer::new(
            201,
            json!({"number": world.open(OWNER, [&body["head"], &body["title"], &body["body"]])?.number}),
        ),
        ("GET", ["commits", commit, "check-runs"]) => {
            let run = |id: u64, conclusion: &str| {
                json!({"id": id, "name": "ci", "check_suite": {"id": id}, "status": "completed", "conclusion": conclusion,
                       "output": {"title": null, "summary": null, "text": null}, "app": {"slug": "github-actions"}})
            };
            // The workflow has run three times on the commit.
            let runs = world.passes(commit).map(|passes| {
                [run(5, "failure"), run(7, if passes { "success" } else { "failure" }), run(6, "cancelled")]
            });
            Answer::new(200, json!({"check_runs": call.page(runs.into_iter().flatten().collect()).0}))
        }
        ("GET", ["actions", "runs"]) => {
            let run = |id: u64, conclusion: &str| {
                json!({"id": id, "name": "CI", "workflow_id": 1, "check_suite_id": id, "event": "pull_request",
                       "status": "completed", "conclusion": conclusion, "head_sha": call.query["head_sha"]})
            };
            let runs = match world.passes(&call.query["head_sha"]) {
                _ if world.rules.is_ci_held => vec![run(8, "action_required")],
                Some(passes) => {
                    vec![run(7, if passes { "success" } else { "failure" }), run(6, "cancelled"), run(5, "failure")]
                }
                None => Vec::new(),
            };
            Answer::new(200, json!({"workflow_runs": call.page(runs).0}))
        }
        ("GET", ["stacks"]) => {
            let members = &world.rules.stack;
            let stack = json!({"pull_requests": Value::from_iter(members.iter().map(|number| json!({"number": number, "state": "open"})))});
            let is_member = members.contains(&call.query["pull_request"].parse().ok()?);
            Answer::new(200, Value::from_iter(is_member.then_some(stack)))
        }
        ("PUT", ["pulls", _, "merge"]) if world.rules.queue.is_some() => {
            Answer::error(405, "Changes must be made through the merge queue")
        }
        ("GET", ["commits", _, "status"]) => Answer::new(200, json!({"state": "pending", "statuses": []})),
        ("GET", ["actions", "jobs", "7", "logs"]) => Answer {
            headers: vec![("Location", format!("{}/storage/log", world.url))],
            ..Answer::new(302, Value::Null)
        },
        ("GET", ["branches", "main"]) => {
            let off = json!({"enforcement_level": "off", "contexts": ["retired"], "checks": []});
            Answer::new(200, json!({"name": "main", "protection": {"required_status_checks": off}}))
        }
        ("GET", ["rules", "branches", "main"]) => {
            let rule = json!({"type": "required_status_checks", "parameters": {"required_status_checks": [{"context": "ci"}]}});
            Answer::new(200, call.page(world.has_ci.then_some(rule).into_iter().collect()).0.into())
        }
        ("GET", ["pulls", number, "reviews"]) => {
            let reviews = world.pull(number)?.reviews.iter().enumerate().map(|(id, (approves, body))| {
                json!({"id": id, "user": user(REVIEWER), "body": body, "state": if *approves { "APPROVED" } else { "CHANGES_REQUESTED" }})
            });
            Answer::new(200, call.page(reviews.collect()).0.into())
        }
        ("PUT", ["pulls", number, "merge"]) => match world.merge(number, Some(body["sha"].as_str()?)) {
            Some(commit) => Answer::new(200, json!({"sha": commit, "merged": true})),
            None => Answer::error(409, "Head branch was modified"),
        },
        _ => return None,
    })
}

fn user(login: &str) -> Value {
    json!({"login": login, "id": user_id(login), "type": "User"})
}

/// Knows each query by a field of it. The schema check fails on an answer that is not the query's.
fn graphql(world: &mut World, call: &Call) -> Value {
    let (query, variables) = (call.body["query"].as_str().unwrap(), &call.body["variables"]);
    let (number, after) = (variables["number"].to_string(), &variables["after"]);
    let of_pull = |fields: Value| json!({"repository": {"pullRequest": fields}});
    let data = if query.contains("viewer {") {
        json!({"viewer": {"__typename": "User", "login": world.me, "databaseId": 1, "name": null}})
    } else if query.contains("enqueuePullRequest(") {
        world.enqueue(&variables["id"].as_str().unwrap()["PR_".len()..], variables["head"].as_str()).unwrap();
        json!({"enqueuePullRequest": {"clientMutationId": null}})
    } else if query.contains("viewerPermission") {
        json!({"repository": {"viewerPermission": "WRITE", "isArchived": false, "defaultBranchRef": {"name": "main"}}})
    } else if query.contains("timelineItems(") {
        let events = world.mentioning(&number).map(|pull| {
            json!({"__typename": "CrossReferencedEvent", "isCrossRepository": false,
                   "source": {"__typename": "PullRequest", "number": pull.number}})
        });
        json!({"repository": {"issue": {"timelineItems": connection(events.collect(), after)}}})
    } else if query.contains("node(id") {
        let thread = world.threads.iter().find(|thread| variables["id"] == node_id(thread)).unwrap();
        json!({"node": {"comments": comments(thread, after)}})
    } else if query.contains("pullRequests(") {
        let found = world.pulls.iter().rev().filter(|found| variables["branch"] == found.branch);
        json!({"repository": {"pullRequests": connection(found.map(|found| pull(world, found)).collect(), after)}})
    } else if world.pull(&number).is_none() {
        let message = format!("Could not resolve to a PullRequest with the number of {number}.");
        return json!({"data": of_pull(Value::Null), "errors": [{"type": "NOT_FOUND", "message": message}]});
    } else if query.contains("reviewThreads(") {
        let threads = world.threads_of(&number).unwrap().into_iter().map(thread).collect();
        of_pull(json!({"reviewThreads": connection(threads, after)}))
    } else if query.contains("mergeStateStatus") {
        of_pull(clearance(world, world.pull(&number).unwrap()))
    } else if query.contains("$number) { id }") {
        of_pull(json!({"id": format!("PR_{number}")}))
    } else if query.contains("reviews(states: PENDING") {
        of_pull(json!({"reviews": {"nodes": []}}))
    } else {
        of_pull(pull(world, world.pull(&number).unwrap()))
    };
    json!({"data": data})
}

fn connection(nodes: Vec<Value>, after: &Value) -> Value {
    let start: usize = after.as_str().map_or(0, |cursor| cursor.parse().unwrap());
    let page = json!({"hasNextPage": nodes.len() > start + PAGE, "endCursor": (start + PAGE).to_string()});
    json!({"pageInfo": page, "nodes": Value::from_iter(nodes.into_iter().skip(start).take(PAGE))})
}

fn actor(login: &str) -> Value {
    match login.strip_suffix("[bot]") {
        Some(app) => json!({"__typename": "Bot", "login": app, "databaseId": user_id(login)}),
        None => json!({"__typename": "User", "login": login, "databaseId": user_id(login), "name": null}),
    }
}

fn pull(world: &World, pull: &Pull) -> Value {
    json!({
        "number": pull.number, "url": format!("{}/owner/repo/pull/{}", world.url, pull.number),
        "state": pull.state(["OPEN", "MERGED", "CLOSED"]), "isDraft": pull.is_draft,
        "title": pull.title, "body": pull.body, "author": actor(&pull.by),
        "mergeCommit": pull.merged_as.as_ref().map(|oid| json!({"oid": oid})),
        "baseRefName": "main", "headRefName": pull.branch, "headRefOid": world.git(&["rev-parse", &pull.branch]),
        "isCrossRepository": false, "headRepository": {"nameWithOwner": "owner/repo"},
    })
}

fn clearance(world: &World, pull: &Pull) -> Value {
    let state = if world.lacks_update(pull) {
        "BEHIND"
    } else if world.lacks_approval(pull) || world.rules.has_other_rule {
        "BLOCKED"
    } else {
        "CLEAN"
    };
    json!({"mergeStateStatus": state, "reviewDecision": world.lacks_approval(pull).then_some("REVIEW_REQUIRED"),
           "isMergeQueueEnabled": world.rules.queue.is_some(), "isInMergeQueue": pull.queued_for.is_some()})
}

fn node_id(thread: &Thread) -> String {
    format!("PRRT_{}", thread.comments[0].0)
}

fn thread(thread: &Thread) -> Value {
    let (first, is_range) = (&thread.comments[0].1, thread.above > 0);
    json!({
        "id": node_id(thread), "isResolved": thread.is_resolved, "path": first.path,
        "subjectType": if thread.is_on_file { "FILE" } else { "LINE" },
        "diffSide": "RIGHT", "startDiffSide": is_range.then_some("RIGHT"),
        "originalLine": first.line, "originalStartLine": is_range.then_some(first.line - thread.above),
        "comments": comments(thread, &Value::Null),
    })
}

fn comments(thread: &Thread, after: &Value) -> Value {
    let nodes = thread.comments.iter().map(|(id, remark)| {
        // The web form sends CRLF.
        json!({"fullDatabaseId": id.to_string(), "body": remark.body.replace('\n', "\r\n"), "state": "SUBMITTED",
               "originalCommit": {"oid": thread.commit}, "author": actor(&remark.by)})
    });
    connection(nodes.collect(), after)
}
