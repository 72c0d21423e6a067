//! GitLab for the real `glab`. The project is in a subgroup.

use serde_json::{Value, json};

use super::stand_in::{Answer, CI_LOG, Call, Pull, StandIn, TOKEN, Thread, World, user_id};
use super::{OWNER, REVIEWER, STRANGER, Site, has_tools};
use crate::support::Repo;

const PATH: &str = "group/sub/repo";

impl Site<StandIn> {
    pub fn gitlab(files: &[(&str, &str)]) -> Option<Self> {
        has_tools(&["glab"]).then_some(())?;
        let (server, url) = StandIn::listen();
        let mut repo = Repo::new(files);
        let quiet = [("GLAB_SEND_TELEMETRY", "false"), ("GLAB_CHECK_UPDATE", "false")];
        for (name, value) in [("GITLAB_HOST", &*url), ("GITLAB_TOKEN", TOKEN)].into_iter().chain(quiet) {
            repo = repo.with_env(name, value);
        }
        let forge = StandIn::start(&repo, server, &url, PATH, routes);
        Some(Self::new(repo, forge))
    }
}

fn routes(world: &mut World, call: &Call, parts: &[&str]) -> Option<Answer> {
    let rest = match parts {
        ["api", "v4", "user"] => return Some(Answer::new(200, user(OWNER))),
        ["api", "graphql"] => return Some(Answer::new(200, hierarchy(world, call))),
        ["api", "v4", "projects", PATH | "7", rest @ ..] => rest,
        _ => return None,
    };
    Some(match (call.method.as_str(), rest) {
        ("GET", ["members", "all", id]) => {
            let level = if *id == user_id(STRANGER).to_string() { 20 } else { 30 };
            Answer::new(200, json!({"access_level": level}))
        }
        ("GET", ["merge_requests"]) => {
            let found = world.pulls.iter().rev().filter(|pull| pull.branch == call.query["source_branch"]);
            page(call, found.map(|pull| merge_request(world, pull)).collect())
        }
        ("GET", ["merge_requests", number]) => Answer::new(200, merge_request(world, world.pull(number)?)),
        ("GET", ["merge_requests", number, "discussions"]) => {
            let event = json!({"id": "0", "individual_note": true, "notes": [
                {"id": 0, "body": "added 1 commit", "author": user(OWNER), "system": true, "resolvable": false}]});
            let threads = world.threads_of(number)?.into_iter().map(|thread| discussion(world, thread));
            let talk = world.pull(number)?.talk.iter().zip(1..).map(|((by, body), id)| {
                json!({"id": format!("note{id}"), "individual_note": true, "notes": [
                    {"id": id, "body": body, "author": user(by), "system": false, "resolvable": false}]})
            });
            page(call, std::iter::once(event).chain(threads).chain(talk).collect())
        }
        ("POST", ["merge_requests", number, "notes"]) => {
            world.talk(OWNER, number, &call.body["body"])?;
            Answer::new(201, json!({}))
        }
        ("POST", ["merge_requests", number, "discussions", thread, "notes"]) => {
            Answer::new(201, json!({"id": world.reply(number, thread, &call.body["body"])?}))
        }
        (_, ["issues", rest @ ..]) => issues(world, call, rest)?,
        _ => merging(world, call, rest)?,
    })
}

fn issues(world: &mut World, call: &Call, rest: &[&str]) -> Option<Answer> {
    let body = &call.body;
    let note = |(id, text): (usize, &String)| json!({"id": id, "body": text, "author": user(OWNER), "system": false});
    Some(match (call.method.as_str(), rest) {
        ("GET", []) => {
            let found = world
                .issues
                .iter()
                .filter(|(_, it)| it.is_open && user_id(&it.by).to_string() == call.query["author_id"]);
            page(call, found.filter_map(|(number, _)| issue(world, *number)).collect())
        }
        ("POST", []) => {
            let number = world.file(OWNER, &body["title"], &body["description"])?;
            Answer::new(201, issue(world, number)?)
        }
        ("GET", [number]) => Answer::new(200, issue(world, number.parse().ok()?)?),
        ("PUT", [number]) => {
            let is_open = body["state_event"].as_str().map(|event| event == "reopen");
            world.edit(number, &body["title"], &body["description"], is_open)?;
            Answer::new(200, issue(world, number.parse().ok()?)?)
        }
        ("GET", [number, "notes"]) => page(call, world.issue(number)?.comments.iter().enumerate().map(note).collect()),
        ("POST", [number, "notes"]) => {
            let comments = &mut world.issue(number)?.comments;
            comments.push(body["body"].as_str()?.into());
            Answer::new(201, comments.iter().enumerate().next_back().map(note)?)
        }
        ("GET", [number, "related_merge_requests"]) => {
            page(call, world.mentioning(number).map(|pull| merge_request(world, pull)).collect())
        }
        _ => return None,
    })
}

fn issue(world: &World, number: u64) -> Option<Value> {
    let issue = world.issues.get(&number)?;
    Some(json!({
        "id": 800 + number, "iid": number, "web_url": format!("{}/{PATH}/-/issues/{number}", world.url), "labels": [],
        "title": issue.title, "description": issue.body, "author": user(&issue.by),
        "state": if issue.is_open { "opened" } else { "closed" },
    }))
}

fn hierarchy(world: &World, call: &Call) -> Value {
    let number = call.body["variables"]["iid"].as_str().unwrap();
    let item = |number: u64| json!({"webUrl": format!("{}/{PATH}/-/work_items/{number}", world.url)});
    let widget = match call.body["query"].as_str().unwrap().contains("children(") {
        true => {
            json!({"children": {"pageInfo": {"hasNextPage": false}, "nodes": Value::from_iter(world.children(number).map(item))}})
        }
        false => json!({"parent": world.parents.get(&number.parse().unwrap()).copied().map(item)}),
    };
    json!({"data": {"project": {"workItems": {"nodes": [{"widgets": [{}, widget, {}]}]}}}})
}

fn merging(world: &mut World, call: &Call, rest: &[&str]) -> Option<Answer> {
    let body = &call.body;
    Some(match (call.method.as_str(), rest) {
        ("GET", []) => Answer::new(
            200,
            json!({"id": 7, "default_branch": "main", "archived": false, "only_allow_merge_if_pipeline_succeeds": world.has_ci,
                   "merge_pipelines_enabled": true, "merge_trains_enabled": world.rules.queue.is_some()}),
        ),
        ("POST", ["merge_requests"]) => {
            world.open(OWNER, [&body["source_branch"], &body["title"], &body["description"]])?;
            Answer::new(201, merge_request(world, world.pulls.last()?))
        }
        ("GET", ["pipelines", "40", "jobs"]) => {
            page(call, vec![json!({"id": 41, "name": "ci", "allow_failure": false})])
        }
        ("GET", ["jobs", "41", "trace"]) => Answer::new(200, CI_LOG.into()),
        ("GET", ["merge_requests", number, "reviewers"]) => {
            let state = if world.pull(number)?.has_objection() { "requested_changes" } else { "unreviewed" };
            page(call, vec![json!({"user": user(REVIEWER), "state": state})])
        }
        ("GET", ["repository", "commits", _, "statuses"]) => {
            let held = json!({"name": "deploy", "status": "manual", "allow_failure": false});
            let optional = json!({"name": "audit", "status": "failed", "allow_failure": true});
            page(call, [optional].into_iter().chain(world.rules.is_ci_held.then_some(held)).collect())
        }
        ("GET", ["merge_trains", "merge_requests", number]) => {
            world.pull(number)?.queued_for?;
            Answer::new(200, json!({"status": "fresh"}))
        }
        ("POST", ["merge_trains", "merge_requests", number]) => {
            world.enqueue(number, Some(body["sha"].as_str()?))?;
            Answer::new(201, json!([{"status": "idle"}]))
        }
        ("PUT", ["merge_requests", _, "merge"]) if world.rules.is_restricted => Answer::error(401, "401 Unauthorized"),
        ("PUT", ["merge_requests", number, "merge"]) => match world.merge(number, Some(body["sha"].as_str()?)) {
            Some(_) => Answer::new(200, merge_request(world, world.pull(number)?)),
            None => Answer::error(409, "SHA does not match HEAD of source branch"),
        },
        _ => return None,
    })
}

fn page(call: &Call, items: Vec<Value>) -> Answer {
    let (items, next) = call.page(items);
    let headers = vec![("X-Next-Page", next.map(|page| page.to_string()).unwrap_or_default())];
    Answer { headers, ..Answer::new(200, items.into()) }
}

fn user(login: &str) -> Value {
    json!({"id": user_id(login), "username": login, "name": login})
}

fn merge_request(world: &World, pull: &Pull) -> Value {
    let head = world.git(&["rev-parse", &pull.branch]);
    let pipeline = |passes| {
        let status = match passes {
            _ if world.rules.is_ci_held => "manual",
            true => "success",
            false => "failed",
        };
        json!({"id": 40, "project_id": 7, "sha": head, "status": status})
    };
    let blockers = [
        (world.lacks_approval(pull), "not_approved"),
        (world.lacks_update(pull), "need_rebase"),
        (world.rules.has_other_rule, "title_regex"),
    ];
    json!({
        "title": pull.title, "description": pull.body, "author": user(&pull.by),
        "squash_commit_sha": pull.merged_as, "head_pipeline": world.passes(&head).map(pipeline),
        "detailed_merge_status": blockers.iter().find(|(holds, _)| *holds).map_or("mergeable", |(_, status)| status),
        "id": 900 + pull.number, "iid": pull.number, "draft": pull.is_draft,
        "web_url": format!("{}/{PATH}/-/merge_requests/{}", world.url, pull.number),
        "state": pull.state(["opened", "merged", "closed"]), "sha": head,
        "source_branch": pull.branch, "target_branch": "main", "source_project_id": 7, "target_project_id": 7,
    })
}

fn discussion(world: &World, thread: &Thread) -> Value {
    let (id, first) = &thread.comments[0];
    // GitLab moves a thread along to the head for as long as its own line stays as it is.
    let lines_at = |commit: &str| -> Vec<String> {
        world.git(&["show", &format!("{commit}:{}", first.path)]).lines().map(|line| format!("{line}\n")).collect()
    };
    let head = world.git(&["rev-parse", &world.pull(&thread.pull.to_string()).unwrap().branch]);
    let then = lines_at(&thread.commit);
    let moved = lines_at(&head).iter().position(|line| *line == then[first.line - 1]);
    let (commit, line) = moved.map_or((&thread.commit, first.line), |index| (&head, index + 1));
    let range = json!({"start": {"new_line": first.line - thread.above}, "end": {"new_line": first.line}});
    let position = json!({"head_sha": commit, "old_path": first.path, "new_path": first.path, "position_type": "text",
                          "old_line": null, "new_line": line, "line_range": range});
    let notes = thread.comments.iter().map(|(id, remark)| {
        let replaced = json!({"from_content": then[first.line - 1 - thread.above..first.line].concat()});
        json!({
            "id": id, "type": "DiffNote", "author": user(&remark.by), "system": false, "position": position,
            "body": remark.body.replace("```suggestion\n", &format!("```suggestion:-{}+0\n", thread.above)),
            "suggestions": Value::from_iter(remark.body.contains("```suggestion").then_some(replaced)),
            "resolvable": true, "resolved": thread.is_resolved,
        })
    });
    json!({"id": id.to_string(), "individual_note": false, "notes": Value::from_iter(notes)})
}
