//! The part of Forgejo in which it differs from Gitea: where a review comment says that it is.

use serde_json::{Value, json};

use super::stand_in::{Answer, Call, Pull, StandIn, TOKEN, Thread, World, user_id};
use super::{OWNER, Site};
use crate::support::Repo;

impl Site<StandIn> {
    pub fn forgejo(files: &[(&str, &str)]) -> Self {
        let (server, url) = StandIn::listen();
        let repo = Repo::new(files).with_env("FORGEJO_TOKEN", TOKEN);
        repo.git(&["config", "fix.forge", "forgejo"]);
        let forge = StandIn::start(&repo, server, &url, "owner/repo", routes);
        Self::new(repo, forge)
    }
}

fn routes(world: &mut World, call: &Call, parts: &[&str]) -> Option<Answer> {
    let rest = match parts {
        ["api", "v1", "user"] => return Some(Answer::new(200, user(OWNER))),
        ["api", "v1", "repos", "owner", "repo", rest @ ..] => rest,
        _ => return None,
    };
    let body = match (call.method.as_str(), rest) {
        ("GET", ["collaborators", _, "permission"]) => json!({"permission": "write"}),
        ("GET", ["pulls"]) => call.page(world.pulls.iter().map(|found| pull(world, found)).collect()).0.into(),
        ("GET", ["pulls", number]) => pull(world, world.pull(number)?),
        ("GET", ["issues", _, "comments"]) => json!([]),
        // Each thread is one review.
        ("GET", ["pulls", number, "reviews"]) => {
            let reviews = world.threads_of(number)?.into_iter().enumerate().map(|(id, thread)| {
                json!({"id": id, "state": "COMMENT", "commit_id": thread.commit, "body": "", "dismissed": false,
                       "comments_count": thread.comments.len(), "user": user(&thread.comments[0].1.by)})
            });
            call.page(reviews.collect()).0.into()
        }
        ("GET", ["pulls", number, "reviews", id, "comments"]) => {
            comments(world, world.threads_of(number)?.get(id.parse::<usize>().ok()?)?)
        }
        ("POST", ["pulls", number, "reviews"]) => {
            let comment = &call.body["comments"][0];
            let (path, line) = (comment["path"].as_str()?, comment["new_position"].as_u64()? as usize);
            let place = origin(world, call.body["commit_id"].as_str()?, path, line);
            let thread = world.threads.iter().find(|thread| start_of(world, thread) == place)?.comments[0].0;
            json!({"id": world.reply(number, &thread.to_string(), &comment["body"])?})
        }
        _ => return None,
    };
    Some(Answer::new(200, body))
}

fn user(login: &str) -> Value {
    json!({"id": user_id(login), "login": login, "full_name": "", "email": format!("{login}@example.invalid")})
}

fn pull(world: &World, pull: &Pull) -> Value {
    let end = |branch: &str| json!({"ref": branch, "label": branch, "sha": world.git(&["rev-parse", branch]), "repo_id": 1, "repo": {}});
    json!({
        "number": pull.number, "html_url": format!("{}/owner/repo/pulls/{}", world.url, pull.number),
        "title": pull.title, "body": pull.body, "user": user(&pull.by), "state": "open", "merged": false,
        "draft": pull.is_draft, "base": end("main"), "head": end(&pull.branch),
    })
}

/// The commit that last changed a line, and the line's number there.
fn origin(world: &World, commit: &str, path: &str, line: usize) -> (String, usize) {
    let blame = world.git(&["blame", "--porcelain", &format!("-L{line},{line}"), commit, "--", path]);
    let mut words = blame.split(' ');
    (words.next().unwrap().to_owned(), words.next().unwrap().parse().unwrap())
}

fn start_of(world: &World, thread: &Thread) -> (String, usize) {
    let first = &thread.comments[0].1;
    origin(world, &thread.commit, &first.path, first.line - thread.above)
}

fn comments(world: &World, thread: &Thread) -> Value {
    let first = &thread.comments[0].1;
    let (commit, position) = start_of(world, thread);
    let file = world.git(&["show", &format!("{}:{}", thread.commit, first.path)]);
    let hunk: String = file.lines().take(first.line).map(|line| format!("\n+{line}")).collect();
    Value::from_iter(thread.comments.iter().map(|(id, remark)| {
        json!({"id": id, "body": remark.body, "user": user(&remark.by), "resolver": null, "path": remark.path,
               "commit_id": commit, "position": position, "original_position": 0, "extra_lines_count": thread.above,
               "diff_hunk": format!("@@ -0,0 +1,{} @@{hunk}", first.line)})
    }))
}
