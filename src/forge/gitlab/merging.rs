//! GitLab's pipelines, reviewers and merges. A merge request's pipeline is one check, with outside statuses in it.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::client::{Account, GitLab};
use crate::forge::api::{escape, text};
use crate::forge::{Check, CheckState, Clearance, Forge, Merging, Pull, Repository, Result};
use crate::model::MergeMethod;
use crate::model::halt::{ForgeHalt, MergeRule};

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

    fn checks_on(&self, commit: &str) -> Result<Vec<Check>> {
        let path = format!("{}/repository/commits/{}/statuses?per_page=100", self.root, escape(commit));
        let check = |job: Value| Check {
            name: text(&job["name"]),
            state: match state_of(&job) {
                CheckState::Failed | CheckState::Manual if job["allow_failure"] == true => CheckState::Skipped,
                state => state,
            },
            summary: text(&job["description"]),
            log: None,
        };
        Ok(self.api.list(&path)?.into_iter().map(check).collect())
    }

    fn checks(&self, pull: &Pull) -> Result<Vec<Check>> {
        let request: Value = self.api.get(&format!("{}/merge_requests/{}", self.root, pull.number))?;
        let pipeline = &request["head_pipeline"];
        let Some(sha) = pipeline["sha"].as_str() else { return self.checks_on(&pull.head) };
        // For a while after a push, this is still the pipeline of an earlier head. But a pipeline on the merged
        // result counts: it runs on a merge commit whose second parent is the head.
        let is_on_merge = || -> Result<bool> {
            let path = format!("{}/repository/commits/{}", self.root, escape(sha));
            let commit: Value = self.api.get_if_allowed(&path)?.unwrap_or_default();
            Ok(commit["parent_ids"][1] == pull.head.as_str())
        };
        let state = if sha == pull.head || is_on_merge()? { state_of(pipeline) } else { CheckState::Pending };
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

    fn objectors(&self, pull: u64) -> Result<Vec<String>> {
        let reviewers: Vec<Reviewer> =
            self.api.list(&format!("{}/merge_requests/{pull}/reviewers?per_page=100", self.root))?;
        Ok(reviewers
            .into_iter()
            .filter(|it| it.state == "requested_changes")
            .map(|it| self.user(it.user).login)
            .collect())
    }

    fn clearance(&self, pull: &Pull, method: MergeMethod) -> Result<Clearance> {
        let project: Value = self.api.get(&self.root)?;
        let has_train = project["merge_trains_enabled"] == true && project["merge_pipelines_enabled"] == true;
        if has_train && self.api.get_if_allowed::<Value>(&self.train_car(pull))?.is_some() {
            return Ok(Clearance::Queued);
        }
        let request: Value = self.api.get(&format!("{}/merge_requests/{}", self.root, pull.number))?;
        if request["user"]["can_merge"] == false {
            return Ok(Clearance::Blocked(MergeRule::NotAllowed));
        }
        // Versions before 15.6 have no such field, and refuse the merge itself.
        Ok(match request["detailed_merge_status"].as_str().unwrap_or("mergeable") {
            "mergeable" if has_train => Clearance::Enqueue,
            "mergeable" => Clearance::Merge,
            "unchecked" | "checking" | "preparing" | "approvals_syncing" | "ci_still_running" | "not_open" => {
                Clearance::Undecided
            }
            // The project wants a linear history, and only a squash keeps the update's merge commit out of it.
            "need_rebase" if method == MergeMethod::Squash => Clearance::Behind,
            "need_rebase" => Clearance::Blocked(MergeRule::NeedsRebase),
            "not_approved" | "requested_changes" => Clearance::Blocked(MergeRule::NeedsApproval),
            "discussions_not_resolved" => Clearance::Blocked(MergeRule::OpenThreads),
            rule => Clearance::Blocked(MergeRule::Named(rule.to_owned())),
        })
    }

    fn enqueue(&self, pull: &Pull, method: MergeMethod) -> Result<()> {
        let car = json!({"sha": pull.head, "squash": method == MergeMethod::Squash});
        self.api.write::<IgnoredAny>("POST", &self.train_car(pull), &car).map(drop)
    }

    /// GitLab answers 401, as to a bad login, when the user may not merge. The login has just been seen to work.
    fn read_refusal(&self, error: &ForgeHalt) -> Option<Clearance> {
        matches!(error, ForgeHalt::NoLogin { .. }).then_some(Clearance::Blocked(MergeRule::NotAllowed))
    }

    fn merge(&self, pull: &Pull, method: MergeMethod) -> Result<()> {
        // The project's own setting chooses between a merge commit and a fast-forward.
        let merge = json!({"sha": pull.head, "squash": method == MergeMethod::Squash});
        let path = format!("{}/merge_requests/{}/merge", self.root, pull.number);
        self.api.write::<IgnoredAny>("PUT", &path, &merge).map(drop)
    }
}

impl GitLab<'_> {
    /// The merge request's place in a merge train, which is GitLab's merge queue.
    fn train_car(&self, pull: &Pull) -> String {
        format!("{}/merge_trains/merge_requests/{}", self.root, pull.number)
    }
}

/// Of a pipeline or a job.
fn state_of(run: &Value) -> CheckState {
    match run["status"].as_str() {
        Some("success") => CheckState::Passed,
        Some("skipped") => CheckState::Skipped,
        Some("failed" | "canceled") => CheckState::Failed,
        Some("manual") => CheckState::Manual,
        _ => CheckState::Pending,
    }
}

#[derive(Deserialize)]
struct Reviewer {
    user: Account,
    state: String,
}
