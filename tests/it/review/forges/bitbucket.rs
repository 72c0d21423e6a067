//! Bitbucket Cloud.

use serde_json::{Value, json};

use super::stand_in::{Answer, CI_LOG, Call, Pull, StandIn, TOKEN, Thread, World};
use super::{OWNER, REVIEWER, Site};
use crate::support::Repo;

impl Site<StandIn> {
    pub fn bitbucket(files: &[(&str, &str)]) -> Self {
        let (server, url) = StandIn::listen();
        let repo = Repo::new(files).with_env("BITBUCKET_TOKEN", TOKEN);
        repo.git(&["config", "fix.forge", "bitbucket"]);
        let forge = StandIn::start(&repo, server, &url, "space/repo", routes);
        Self::new(repo, forge)
    }
}

fn routes(world: &mut World, call: &Call, parts: &[&str]) -> Option<Answer> {
    let rest = match parts {
        ["2.0", "user"] => {
            let refusal = || Answer::error(403, "This API is not accessible by this authentication mechanism");
            return Some(world.me.map_or_else(refusal, |me| Answer::new(200, user(me))));
        }
        ["2.0", "workspaces", "space", "permissions", "repositories", "repo"] => {
            let writers = [OWNER, REVIEWER].map(|login| json!({"permission": "write", "user": user(login)}));
            return Some(page(world, call, writers.into()));
        }
        ["2.0", "repositories", "space", "repo", rest @ ..] => rest,
        _ => return None,
    };
    Some(match (call.method.as_str(), rest) {
        ("GET", ["pullrequests"]) => {
            let is_asked = |pull: &&Pull| call.query["q"].contains(&format!("source.branch.name=\"{}\"", pull.branch));
            page(world, call, world.pulls.iter().rev().filter(is_asked).map(|found| pull(world, found)).collect())
        }
        ("GET", ["pullrequests", number]) => Answer::new(200, pull(world, world.pull(number)?)),
        ("GET", ["pullrequests", number, "comments"]) => {
            let general = json!({"id": 1, "content": {"raw": "looks good"}, "user": user(REVIEWER), "deleted": false});
            let inline = world.threads_of(number)?.into_iter().flat_map(|thread| comments(world, thread));
            let talk = world.pull(number)?.talk.iter().zip(2..);
            let talk = talk.map(|((by, body), id)| json!({"id": id, "content": {"raw": body}, "user": user(by)}));
            page(world, call, std::iter::once(general).chain(inline).chain(talk).collect())
        }
        ("POST", ["pullrequests", number, "comments"]) if call.body["parent"].is_null() => {
            world.talk(OWNER, number, &call.body["content"]["raw"])?;
            Answer::new(201, json!({}))
        }
        ("POST", ["pullrequests", number, "comments"]) => {
            let thread = call.body["parent"]["id"].to_string();
            Answer::new(201, json!({"id": world.reply(number, &thread, &call.body["content"]["raw"])?}))
        }
        ("GET", []) => Answer::new(200, json!({"mainbranch": {"name": "main"}})),
        ("GET", ["branch-restrictions"]) => {
            page(world, call, world.has_ci.then(|| json!({"pattern": "ma*"})).into_iter().collect())
        }
        ("GET", ["commit", commit, "statuses"]) => {
            let status = |passes| match passes {
                true => json!({"key": "ci", "state": "SUCCESSFUL"}),
                false => json!({"key": "ci", "state": "FAILED", "description": CI_LOG}),
            };
            page(world, call, world.passes(commit).map(status).into_iter().collect())
        }
        ("POST", ["pullrequests", number, "merge"]) => {
            match world.rules.queue {
                Some(_) => world.enqueue(number, None)?,
                None => drop(world.merge(number, None)?),
            }
            Answer::new(202, Value::Null)
        }
        _ => return None,
    })
}

fn page(world: &World, call: &Call, items: Vec<Value>) -> Answer {
    let (values, next) = call.page(items);
    let mut body = json!({"values": values});
    if let Some(next) = next {
        let kept = call.query.iter().filter(|(name, _)| *name != "page");
        let query = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(kept).finish();
        body["next"] = format!("{}{}?{query}&page={next}", world.url, call.path).into();
    }
    Answer::new(200, body)
}

fn user(login: &str) -> Value {
    json!({"uuid": format!("{{{login}}}"), "account_id": login, "display_name": login, "nickname": "anyone"})
}

fn pull(world: &World, pull: &Pull) -> Value {
    let end = |branch: &str| {
        json!({"branch": {"name": branch}, "commit": {"hash": world.git(&["rev-parse", "--short=12", branch])},
               "repository": {"full_name": "space/repo"}})
    };
    let open = match pull.queued_for {
        Some(_) => "QUEUED",
        None if pull.is_draft => "DRAFT",
        None => "OPEN",
    };
    json!({
        "id": pull.number, "state": pull.state([open, "MERGED", "DECLINED"]), "draft": pull.is_draft,
        "title": pull.title, "description": pull.body, "author": user(&pull.by),
        "merge_commit": pull.merged_as.as_ref().map(|hash| json!({"hash": &hash[..12]})),
        "participants": [{"user": user(REVIEWER), "state": pull.has_objection().then_some("changes_requested")}],
        "source": end(&pull.branch), "destination": end("main"),
        "links": {"html": {"href": format!("{}/space/repo/pull-requests/{}", world.url, pull.number)}},
    })
}

fn comments(world: &World, thread: &Thread) -> Vec<Value> {
    let code =
        format!("{}/2.0/repositories/space/repo/diff/space/repo:{}..0123456789ab", world.url, &thread.commit[..12]);
    let comment = |(index, (id, remark)): (usize, &(u64, super::Remark))| {
        let start = (thread.above > 0).then_some(remark.line - thread.above);
        let mut comment = json!({
            "id": id, "content": {"raw": remark.body}, "user": user(&remark.by), "deleted": false, "pending": false,
            "inline": {"path": remark.path, "from": null, "to": remark.line, "start_to": start},
            "links": {"code": {"href": format!("{code}?path={}", remark.path)}},
        });
        match index {
            0 if thread.is_resolved => comment["resolution"] = json!({"type": "comment_resolution"}),
            0 => {}
            _ => comment["parent"] = json!({"id": thread.comments[index - 1].0}),
        }
        comment
    };
    thread.comments.iter().enumerate().map(comment).collect()
}
