//! Gitea's commit statuses, reviews and merges.

use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::client::Gitea;
use crate::forge::api::{escape, escape_path, text};
use crate::forge::merging::standing_objectors;
use crate::forge::{Check, CheckState, Clearance, Merging, Pull, Repository, Result, User};
use crate::model::MergeMethod;
use crate::model::halt::{ForgeHalt, MergeRule};

impl Merging for Gitea<'_> {
    fn repository(&self) -> Result<Repository> {
        let found: Value = self.api.get(&self.root)?;
        let is_frozen = found["archived"] == true || found["mirror"] == true;
        Ok(Repository {
            default_branch: found["default_branch"].as_str().map(str::to_owned),
            can_push: Some(found["permissions"]["push"] == true && !is_frozen),
        })
    }

    fn checks_on(&self, commit: &str) -> Result<Vec<Check>> {
        let path = format!("{}/commits/{}/status?limit=50", self.root, escape(commit));
        let check = |status: Value| Check {
            name: text(&status["context"]),
            state: match status["status"].as_str() {
                Some("success") => CheckState::Passed,
                Some("skipped") => CheckState::Skipped,
                Some("pending") => CheckState::Pending,
                // Gitea's own branch protection does not let a warning pass either.
                _ => CheckState::Failed,
            },
            summary: text(&status["description"]),
            log: None,
        };
        Ok(self.api.list_in(&path, "/statuses")?.into_iter().map(check).collect())
    }

    fn required_checks(&self, base: &str) -> Result<Vec<String>> {
        let branch: Value = self.api.get(&format!("{}/branches/{}", self.root, escape_path(base)))?;
        let named: Vec<String> = branch["status_check_contexts"].as_array().into_iter().flatten().map(text).collect();
        if branch["enable_status_check"] != true {
            return Ok(Vec::new());
        }
        // With no check named, any one will do.
        Ok(if named.is_empty() { vec!["*".to_owned()] } else { named })
    }

    fn objectors(&self, pull: u64) -> Result<Vec<String>> {
        let mut reviews = self.reviews(pull)?;
        reviews.retain(|review| matches!(review.state.as_str(), "APPROVED" | "REQUEST_CHANGES"));
        reviews.sort_by_key(|review| review.id);
        Ok(standing_objectors(reviews.into_iter().map(|review| {
            let objects = review.state == "REQUEST_CHANGES" && !review.dismissed;
            (review.user.map(User::from).unwrap_or_default().login, objects)
        })))
    }

    /// Gitea holds an administrator to the rules unless the merge is forced, which it never is here. The other rules
    /// are hidden from ordinary members, and show in a refusal.
    fn clearance(&self, pull: &Pull, _method: MergeMethod) -> Result<Clearance> {
        let branch: Value = self.api.get(&format!("{}/branches/{}", self.root, escape_path(&pull.base)))?;
        if branch["user_can_merge"] == false {
            return Ok(Clearance::Blocked(MergeRule::NotAllowed));
        }
        let required = branch["required_approvals"].as_u64().unwrap_or(0);
        if required > 0 {
            let mut approvals = self.reviews(pull.number)?;
            approvals.retain(|review| review.state == "APPROVED" && !review.dismissed);
            if (approvals.len() as u64) < required {
                return Ok(Clearance::Blocked(MergeRule::NeedsApproval));
            }
        }
        Ok(Clearance::Merge)
    }

    /// Every refusal has the same status, so only its message tells a rule from a passing delay.
    fn read_refusal(&self, error: &ForgeHalt) -> Option<Clearance> {
        let ForgeHalt::Status { status: 405, message, .. } = error else { return None };
        let said = message.to_lowercase();
        if said.contains("behind the base branch") {
            Some(Clearance::Behind)
        } else if said.contains("enough approvals") {
            Some(Clearance::Blocked(MergeRule::NeedsApproval))
        } else if ["review requests", "protected files", "not allowed to merge"].iter().any(|it| said.contains(it)) {
            Some(Clearance::Blocked(MergeRule::Named(message.clone())))
        } else {
            None
        }
    }

    fn merge(&self, pull: &Pull, method: MergeMethod) -> Result<()> {
        let merge = json!({"Do": method.name(), "head_commit_id": pull.head});
        self.api.write::<IgnoredAny>("POST", &format!("{}/pulls/{}/merge", self.root, pull.number), &merge).map(drop)
    }
}
