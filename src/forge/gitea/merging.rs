//! Gitea's commit statuses, reviews and merges.

use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::client::Gitea;
use crate::forge::api::{escape, escape_path, text};
use crate::forge::merging::standing_objections;
use crate::forge::{Check, CheckState, Merging, Objection, Pull, Repository, Result, User};
use crate::model::MergeMethod;

impl Merging for Gitea<'_> {
    fn repository(&self) -> Result<Repository> {
        let found: Value = self.api.get(&self.root)?;
        let is_frozen = found["archived"] == true || found["mirror"] == true;
        Ok(Repository {
            default_branch: found["default_branch"].as_str().map(str::to_owned),
            can_push: Some(found["permissions"]["push"] == true && !is_frozen),
        })
    }

    fn checks(&self, pull: &Pull) -> Result<Vec<Check>> {
        let path = format!("{}/commits/{}/status?limit=50", self.root, escape(&pull.head));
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

    fn objections(&self, pull: u64) -> Result<Vec<Objection>> {
        let mut reviews = self.reviews(pull)?;
        reviews.retain(|review| matches!(review.state.as_str(), "APPROVED" | "REQUEST_CHANGES"));
        reviews.sort_by_key(|review| review.id);
        Ok(standing_objections(reviews.into_iter().map(|review| {
            let author = review.user.map(User::from).unwrap_or_default();
            let objects = review.state == "REQUEST_CHANGES" && !review.dismissed;
            (Objection { id: review.id.to_string(), author, body: review.body }, objects)
        })))
    }

    fn merge(&self, pull: &Pull, method: MergeMethod) -> Result<()> {
        let merge = json!({"Do": method.name(), "head_commit_id": pull.head});
        self.api.write::<IgnoredAny>("POST", &format!("{}/pulls/{}/merge", self.root, pull.number), &merge).map(drop)
    }
}
