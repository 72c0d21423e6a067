//! Bitbucket's build statuses, participants and merges.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use wildmatch::WildMatch;

use super::client::{Account, Bitbucket};
use crate::forge::api::{escape, text};
use crate::forge::error::if_allowed;
use crate::forge::{Check, CheckState, Clearance, Forge, Merging, Pull, Repository, Result, User};
use crate::model::MergeMethod;

impl Merging for Bitbucket<'_> {
    fn repository(&self) -> Result<Repository> {
        let found: Value = self.api.get(&format!("repositories/{}", self.path))?;
        Ok(Repository {
            default_branch: found["mainbranch"]["name"].as_str().map(str::to_owned),
            can_push: self.has_write_access(&self.me()?)?,
        })
    }

    fn checks_on(&self, commit: &str) -> Result<Vec<Check>> {
        let path = format!("repositories/{}/commit/{}/statuses?pagelen=100", self.path, escape(commit));
        let check = |status: Value| Check {
            name: text(&status["key"]),
            state: match status["state"].as_str() {
                Some("SUCCESSFUL") => CheckState::Passed,
                Some("INPROGRESS") => CheckState::Pending,
                _ => CheckState::Failed,
            },
            summary: ["name", "description"].map(|part| text(&status[part])).join("\n").trim().to_owned(),
            log: None,
        };
        Ok(self.list(path)?.into_iter().map(check).collect())
    }

    fn required_checks(&self, base: &str) -> Result<Vec<String>> {
        let path = format!("repositories/{}/branch-restrictions?kind=require_passing_builds_to_merge", self.path);
        // Only an administrator of the repository may ask.
        let rules: Vec<Value> = if_allowed(self.list(path))?.unwrap_or_default();
        // A rule for a type of branch has no pattern, and may well mean this one.
        let applies = |rule: &Value| match rule["pattern"].as_str() {
            None | Some("") => true,
            Some(pattern) => WildMatch::new(pattern).matches(base),
        };
        Ok(if rules.iter().any(applies) { vec!["*".to_owned()] } else { Vec::new() })
    }

    fn objectors(&self, pull: u64) -> Result<Vec<String>> {
        let found: Reviewed = self.api.get(&format!("{}/{pull}", self.pulls()))?;
        let objectors = found.participants.into_iter().filter(|it| it.state.as_deref() == Some("changes_requested"));
        Ok(objectors.map(|it| User::from(it.user).login).collect())
    }

    /// The merge checks that Bitbucket enforces hold for administrators too, so the merge itself is the test.
    fn clearance(&self, pull: &Pull, _method: MergeMethod) -> Result<Clearance> {
        let found: Value = self.api.get(&format!("{}/{}", self.pulls(), pull.number))?;
        Ok(if found["state"] == "QUEUED" { Clearance::Queued } else { Clearance::Merge })
    }

    fn merge(&self, pull: &Pull, method: MergeMethod) -> Result<()> {
        let strategy = match method {
            MergeMethod::Squash => "squash",
            MergeMethod::Merge => "merge_commit",
            MergeMethod::Rebase => "rebase_fast_forward",
        };
        let merge = json!({"type": "pullrequest_merge_parameters", "merge_strategy": strategy});
        self.api.write::<IgnoredAny>("POST", &format!("{}/{}/merge", self.pulls(), pull.number), &merge).map(drop)
    }
}

#[derive(Deserialize)]
struct Reviewed {
    participants: Vec<Participant>,
}

#[derive(Deserialize)]
struct Participant {
    user: Account,
    state: Option<String>,
}
