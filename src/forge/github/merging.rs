//! GitHub's rules, reviews and merges.

use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::client::GitHub;
use crate::forge::api::{escape, escape_path, text};
use crate::forge::error::if_allowed;
use crate::forge::merging::standing_objectors;
use crate::forge::{Check, Clearance, Merging, Pull, Repository, Result};
use crate::model::MergeMethod;
use crate::model::halt::MergeRule;

impl GitHub<'_> {
    /// The open pull requests below this one, if it is in a stack.
    fn stacked_on(&self, pull: u64) -> Result<Option<Vec<u64>>> {
        // Not every version has stacks.
        let stacks: Option<Vec<Value>> = self.api.get_if_allowed(&self.rest(&format!("stacks?pull_request={pull}")))?;
        let Some(members) = stacks.iter().flatten().find_map(|stack| stack["pull_requests"].as_array()) else {
            return Ok(None);
        };
        let below = members.iter().take_while(|member| member["number"] != pull);
        let open = below.filter(|member| member["state"] == "open");
        Ok(Some(open.filter_map(|member| member["number"].as_u64()).collect()))
    }
}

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

    fn checks_on(&self, commit: &str) -> Result<Vec<Check>> {
        self.all_checks(commit)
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

    fn objectors(&self, pull: u64) -> Result<Vec<String>> {
        let mut reviews = self.reviews(pull)?;
        reviews.retain(|it| matches!(it["state"].as_str(), Some("APPROVED" | "CHANGES_REQUESTED" | "DISMISSED")));
        Ok(standing_objectors(
            reviews
                .iter()
                .map(|review| (self.rest_user(&review["user"]).login, review["state"] == "CHANGES_REQUESTED")),
        ))
    }

    /// The merge call lets an administrator past every rule, so only these fields hold one back.
    fn clearance(&self, pull: &Pull, _method: MergeMethod) -> Result<Clearance> {
        let fields = "mergeStateStatus reviewDecision isMergeQueueEnabled isInMergeQueue";
        let found: Value = self.of_pull(pull.number, fields, "")?;
        if found["isInMergeQueue"] == true {
            return Ok(Clearance::Queued);
        }
        if let Some(below) = self.stacked_on(pull.number)? {
            return Ok(Clearance::Blocked(MergeRule::Stacked(below)));
        }
        if matches!(found["reviewDecision"].as_str(), Some("REVIEW_REQUIRED" | "CHANGES_REQUESTED")) {
            return Ok(Clearance::Blocked(MergeRule::NeedsApproval));
        }
        Ok(match found["mergeStateStatus"].as_str() {
            Some("UNKNOWN" | "DIRTY") => Clearance::Undecided,
            // The queue holds everybody to the rules, and tests on top of the newest base by itself.
            _ if found["isMergeQueueEnabled"] == true => Clearance::Enqueue,
            Some("CLEAN" | "HAS_HOOKS" | "UNSTABLE") => Clearance::Merge,
            Some("BEHIND") => Clearance::Behind,
            _ => Clearance::Blocked(MergeRule::Unnamed),
        })
    }

    fn enqueue(&self, pull: &Pull, _method: MergeMethod) -> Result<()> {
        let id: String = self.of_pull(pull.number, "id", "/id")?;
        let mutation = "mutation($id: ID!, $head: GitObjectID!) {
            enqueuePullRequest(input: {pullRequestId: $id, expectedHeadOid: $head}) { clientMutationId } }";
        let body = json!({"query": mutation, "variables": {"id": id, "head": pull.head}});
        self.data_of::<IgnoredAny>(&self.api.write("POST", "graphql", &body)?, "").map(drop)
    }

    fn merge(&self, pull: &Pull, method: MergeMethod) -> Result<()> {
        let merge = json!({"sha": pull.head, "merge_method": method.name()});
        self.api.write::<IgnoredAny>("PUT", &self.rest(&format!("pulls/{}/merge", pull.number)), &merge).map(drop)
    }
}
