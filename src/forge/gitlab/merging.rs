//! GitLab's pipelines, reviewers and merges. A pipeline is one check, and outside statuses are part of it.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::client::{Account, GitLab};
use crate::forge::api::{escape, text};
use crate::forge::{Check, CheckState, Forge, Merging, Objection, Pull, Repository, Result};
use crate::model::MergeMethod;

const PIPELINE: &str = "pipeline";
const MOST_LOGS: usize = 5;

impl Merging for GitLab<'_> {
    fn repository(&self) -> Result<Repository> {
        let found: Value = self.api.get(&self.root)?;
        Ok(Repository {
            default_branch: found["default_branch"].as_str().map(str::to_owned),
            can_push: if found["archived"] == true { Some(false) } else { self.has_write_access(&self.me()?)? },
        })
    }

    fn checks(&self, pull: &Pull) -> Result<Vec<Check>> {
        let request: Value = self.api.get(&format!("{}/merge_requests/{}", self.root, pull.number))?;
        let pipeline = &request["head_pipeline"];
        let Some(sha) = pipeline["sha"].as_str() else { return Ok(Vec::new()) };
        // For a while after a push, this is still the pipeline of an earlier head. But a pipeline on the merged
        // result counts: it runs on a merge commit whose second parent is the head.
        let is_on_merge = || -> Result<bool> {
            let path = format!("{}/repository/commits/{}", self.root, escape(sha));
            let commit: Value = self.api.get_if_allowed(&path)?.unwrap_or_default();
            Ok(commit["parent_ids"][1] == pull.head.as_str())
        };
        let state = match pipeline["status"].as_str() {
            _ if sha != pull.head && !is_on_merge()? => CheckState::Pending,
            Some("success") => CheckState::Passed,
            Some("skipped") => CheckState::Skipped,
            Some("failed" | "canceled") => CheckState::Failed,
            _ => CheckState::Pending,
        };
        let log = format!("projects/{}/pipelines/{}", pipeline["project_id"], pipeline["id"]);
        Ok(vec![Check { name: PIPELINE.to_owned(), state, summary: text(&pipeline["status"]), log: Some(log) }])
    }

    fn required_checks(&self, _base: &str) -> Result<Vec<String>> {
        let is_required = self.api.get::<Value>(&self.root)?["only_allow_merge_if_pipeline_succeeds"] == true;
        Ok(if is_required { vec![PIPELINE.to_owned()] } else { Vec::new() })
    }

    fn log_of(&self, check: &Check) -> Result<String> {
        let Some(pipeline) = &check.log else { return Ok(String::new()) };
        let project = pipeline.split("/pipelines/").next().unwrap_or_default();
        let jobs: Vec<Value> = self.api.list(&format!("{pipeline}/jobs?scope=failed&per_page=100"))?;
        let log = |job: &Value| {
            let trace = self.api.get_text(&format!("{project}/jobs/{}/trace", job["id"]))?;
            Ok(format!("job {}:\n{trace}\n", text(&job["name"])))
        };
        jobs.iter().filter(|job| job["allow_failure"] != true).take(MOST_LOGS).map(log).collect()
    }

    fn objections(&self, pull: u64) -> Result<Vec<Objection>> {
        let reviewers: Vec<Reviewer> =
            self.api.list(&format!("{}/merge_requests/{pull}/reviewers?per_page=100", self.root))?;
        let objection =
            |it: Reviewer| Objection { id: it.user.id.to_string(), author: self.user(it.user), body: String::new() };
        Ok(reviewers.into_iter().filter(|it| it.state == "requested_changes").map(objection).collect())
    }

    fn merge(&self, pull: &Pull, method: MergeMethod) -> Result<()> {
        // The project's own setting chooses between a merge commit and a fast-forward.
        let merge = json!({"sha": pull.head, "squash": method == MergeMethod::Squash});
        let path = format!("{}/merge_requests/{}/merge", self.root, pull.number);
        self.api.write::<IgnoredAny>("PUT", &path, &merge).map(drop)
    }
}

#[derive(Deserialize)]
struct Reviewer {
    user: Account,
    state: String,
}
