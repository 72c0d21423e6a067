//! The checks of a commit on GitHub, which come from three lists: check runs, workflow runs and statuses.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::client::GitHub;
use crate::forge::api::{escape, text};
use crate::forge::error::if_allowed;
use crate::forge::{Check, CheckState, Result};

impl GitHub<'_> {
    pub(super) fn all_checks(&self, commit: &str) -> Result<Vec<Check>> {
        let commit = escape(commit);
        let of_commit = |what: &str| self.rest(&format!("commits/{commit}/{what}?per_page=100"));
        let check_runs = self.api.list_in(&of_commit("check-runs"), "/check_runs")?;
        // Actions may be turned off, or hidden from the token.
        let path = self.rest(&format!("actions/runs?head_sha={commit}&per_page=100"));
        let workflow_runs = if_allowed(self.api.list_in(&path, "/workflow_runs"))?.unwrap_or_default();
        // The combined state says pending when there are no statuses, so only the list counts.
        let statuses: Vec<Value> = self.api.list_in(&of_commit("status"), "/statuses")?;

        let mut checks = of_runs(check_runs, workflow_runs);
        checks.extend(statuses.iter().map(of_status));
        Ok(checks)
    }
}

/// The newest run of each job, and each workflow whose jobs do not tell how it stands.
fn of_runs(check_runs: Vec<Value>, workflow_runs: Vec<Value>) -> Vec<Check> {
    let workflow_of = |run: &Value| format!("{} {}", run["workflow_id"], run["event"]);
    let workflows: HashMap<Option<u64>, String> =
        workflow_runs.iter().map(|run| (run["check_suite_id"].as_u64(), workflow_of(run))).collect();
    let suite_of = |run: &Value| run["check_suite"]["id"].as_u64();
    let suites_with_jobs: HashSet<Option<u64>> = check_runs.iter().map(suite_of).collect();

    // Two workflows may each have a job of one name, and a pass of one says nothing of the other.
    let job_of = |run: &Value| {
        let source = match workflows.get(&suite_of(run)) {
            Some(workflow) => workflow.clone(),
            None if is_of_actions(run) => format!("{:?}", suite_of(run)),
            None => text(&run["app"]["slug"]),
        };
        format!("{source} {}", run["name"])
    };
    let mut checks: Vec<Check> = newest(check_runs, job_of).iter().map(of_check_run).collect();

    // A workflow has no check runs while it is queued or awaits approval, or if its file is broken.
    for run in newest(workflow_runs, workflow_of) {
        let is_held = run["conclusion"] == "action_required" || run["status"] == "action_required";
        let state = if is_held { CheckState::Held } else { state_of(&run) };
        let has_jobs = suites_with_jobs.contains(&run["check_suite_id"].as_u64());
        if !has_jobs || matches!(state, CheckState::Pending | CheckState::Held) {
            checks.push(Check { name: text(&run["name"]), state, summary: text(&run["conclusion"]), log: None });
        }
    }
    checks
}

/// Of the runs that share a key, the one with the highest id.
fn newest(mut runs: Vec<Value>, key: impl Fn(&Value) -> String) -> Vec<Value> {
    runs.sort_by_key(|run| std::cmp::Reverse(run["id"].as_u64()));
    let mut seen = HashSet::new();
    runs.retain(|run| seen.insert(key(run)));
    runs
}

fn is_of_actions(run: &Value) -> bool {
    run["app"]["slug"] == "github-actions"
}

/// Check runs and workflow runs have the same two fields for it.
fn state_of(run: &Value) -> CheckState {
    match (run["status"].as_str(), run["conclusion"].as_str()) {
        (Some("waiting"), _) => CheckState::Held,
        (Some("completed"), Some("success")) => CheckState::Passed,
        (Some("completed"), Some("neutral" | "skipped")) => CheckState::Skipped,
        (Some("completed"), Some(_)) => CheckState::Failed,
        _ => CheckState::Pending,
    }
}

fn of_check_run(run: &Value) -> Check {
    Check {
        name: text(&run["name"]),
        state: state_of(run),
        summary: ["title", "summary", "text"].map(|part| text(&run["output"][part])).join("\n").trim().to_owned(),
        // Only GitHub Actions keeps logs, under the id of the check run.
        log: is_of_actions(run).then(|| run["id"].to_string()),
    }
}

fn of_status(status: &Value) -> Check {
    Check {
        name: text(&status["context"]),
        state: match status["state"].as_str() {
            Some("success") => CheckState::Passed,
            Some("pending") => CheckState::Pending,
            _ => CheckState::Failed,
        },
        summary: text(&status["description"]),
        log: None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn job(id: u64, suite: u64, conclusion: &str) -> Value {
        json!({"id": id, "name": "test", "status": "completed", "conclusion": conclusion,
               "check_suite": {"id": suite}, "app": {"slug": "github-actions"}})
    }

    fn workflow(suite: u64, workflow: u64, status: &str, conclusion: &str) -> Value {
        json!({"id": suite, "name": "CI", "check_suite_id": suite, "workflow_id": workflow, "event": "pull_request",
               "status": status, "conclusion": conclusion})
    }

    fn states(jobs: Vec<Value>, workflows: Vec<Value>) -> Vec<CheckState> {
        of_runs(jobs, workflows).into_iter().map(|check| check.state).collect()
    }

    #[test]
    fn a_pass_replaces_only_a_failure_of_the_same_workflow() {
        use CheckState::{Failed, Passed};
        let jobs = || vec![job(1, 10, "failure"), job(2, 20, "success")];
        let failed = || workflow(10, 1, "completed", "failure");
        assert_eq!(states(jobs(), vec![failed(), workflow(20, 1, "completed", "success")]), [Passed]);
        assert_eq!(states(jobs(), vec![failed(), workflow(20, 2, "completed", "success")]), [Passed, Failed]);
        assert_eq!(states(jobs(), vec![]), [Passed, Failed]);
    }

    #[test]
    fn a_workflow_without_jobs_is_a_check() {
        for (status, conclusion, wanted) in [
            ("completed", "action_required", CheckState::Held),
            ("queued", "", CheckState::Pending),
            ("completed", "startup_failure", CheckState::Failed),
        ] {
            assert_eq!(states(vec![], vec![workflow(10, 1, status, conclusion)]), [wanted]);
        }
    }
}
