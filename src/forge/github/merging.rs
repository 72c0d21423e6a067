//! GitHub's check runs, commit statuses, reviews and merges.

use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::client::GitHub;
use crate::forge::api::{escape, escape_path, text};
use crate::forge::error::if_allowed;
use crate::forge::merging::standing_objections;
use crate::forge::{Check, CheckState, Merging, Objection, Pull, Repository, Result};
use crate::model::MergeMethod;

impl Merging for GitHub<'_> {
    fn repository(&self) -> Result<Repository> {
        let (query, variables) =
            self.of_repository("", "viewerPermission isArchived defaultBranchRef { name }", json!({}));
        let found: Value = self.graphql(&query, &variables, "/repository")?;
        // For an app's token this field is null.
        let can_push = found["viewerPermission"].as_str().map(|role| matches!(role, "ADMIN" | "MAINTAIN" | "WRITE"));
        Ok(Repository {
            default_branch: found["defaultBranchRef"]["name"].as_str().map(str::to_owned),
            can_push: if found["isArchived"] == true { Some(false) } else { can_push },
        })
    }

    fn checks(&self, pull: &Pull) -> Result<Vec<Check>> {
        let of_head = |what: &str| self.rest(&format!("commits/{}/{what}?per_page=100", escape(&pull.head)));
        let mut runs: Vec<Value> = self.api.list_in(&of_head("check-runs"), "/check_runs")?;
        // A run that a newer one of its name has cancelled stays in the list.
        let all_runs = runs.clone();
        runs.retain(|run| {
            let replaces = |other: &Value| other["name"] == run["name"] && other["id"].as_u64() > run["id"].as_u64();
            run["conclusion"] != "cancelled" || !all_runs.iter().any(replaces)
        });
        let runs = runs.iter().map(|run| Check {
            name: text(&run["name"]),
            state: match run["conclusion"].as_str() {
                _ if run["status"] != "completed" => CheckState::Pending,
                None => CheckState::Pending,
                Some("success") => CheckState::Passed,
                Some("neutral" | "skipped") => CheckState::Skipped,
                Some(_) => CheckState::Failed,
            },
            summary: ["title", "summary", "text"].map(|part| text(&run["output"][part])).join("\n").trim().to_owned(),
            // Only GitHub Actions keeps logs, under the id of the check run.
            log: (run["app"]["slug"] == "github-actions").then(|| run["id"].to_string()),
        });
        // The combined state says pending when there are no statuses, so only the list counts.
        let statuses: Vec<Value> = self.api.list_in(&of_head("status"), "/statuses")?;
        let statuses = statuses.iter().map(|status| Check {
            name: text(&status["context"]),
            state: match status["state"].as_str() {
                Some("success") => CheckState::Passed,
                Some("pending") => CheckState::Pending,
                _ => CheckState::Failed,
            },
            summary: text(&status["description"]),
            log: None,
        });
        Ok(runs.chain(statuses).collect())
    }

    fn required_checks(&self, base: &str) -> Result<Vec<String>> {
        let branch: Value = self.api.get(&self.rest(&format!("branches/{}", escape_path(base))))?;
        let protection = &branch["protection"]["required_status_checks"];
        let mut required = Vec::new();
        if protection["enforcement_level"] != "off"
            && let Some(contexts) = protection["contexts"].as_array()
        {
            required.extend(contexts.iter().map(text));
        }
        let path = self.rest(&format!("rules/branches/{}?per_page=100", escape(base)));
        // Not every plan and version has rulesets.
        let rules: Vec<Value> = if_allowed(self.api.list(&path))?.unwrap_or_default();
        for checks in rules.iter().filter_map(|rule| rule["parameters"]["required_status_checks"].as_array()) {
            required.extend(checks.iter().map(|check| text(&check["context"])));
        }
        Ok(required)
    }

    fn log_of(&self, check: &Check) -> Result<String> {
        let Some(job) = &check.log else { return Ok(String::new()) };
        self.api.get_text(&self.rest(&format!("actions/jobs/{}/logs", escape(job))))
    }

    fn objections(&self, pull: u64) -> Result<Vec<Objection>> {
        let mut reviews: Vec<Value> = self.api.list(&self.rest(&format!("pulls/{pull}/reviews?per_page=100")))?;
        reviews.retain(|it| matches!(it["state"].as_str(), Some("APPROVED" | "CHANGES_REQUESTED" | "DISMISSED")));
        Ok(standing_objections(reviews.iter().map(|review| {
            let (author, body) = (self.rest_user(&review["user"]), text(&review["body"]));
            (Objection { id: review["id"].to_string(), author, body }, review["state"] == "CHANGES_REQUESTED")
        })))
    }

    fn merge(&self, pull: &Pull, method: MergeMethod) -> Result<()> {
        let merge = json!({"sha": pull.head, "merge_method": method.name()});
        self.api.write::<IgnoredAny>("PUT", &self.rest(&format!("pulls/{}/merge", pull.number)), &merge).map(drop)
    }
}
