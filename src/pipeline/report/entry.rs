//! What a report says of one finding.

use serde::{Serialize, Serializer};

use crate::fixer::reply::Diagnosis;
use crate::model::text::{one_line, short};
use crate::model::{Severity, Status, Tier, Verdict};
use crate::pipeline::crew::{Ending, Round};
use crate::pipeline::item::Item;
use crate::repo::Id;

#[derive(Debug, Serialize)]
pub struct Entry {
    pub finding_id: String,
    pub status: Status,
    pub file: Option<String>,
    pub line: Option<usize>,
    pub rule: Option<String>,
    pub severity: Severity,
    pub summary: String,
    #[serde(serialize_with = "tier_number")]
    pub tier_reached: Option<Tier>,
    pub commit: Option<String>,
    pub evidence: Option<String>,
    pub log: Option<String>,
    pub deferred_reason: Option<String>,
    pub syntax_unchecked: Option<String>,
    /// A required finding that still needs work.
    pub open: bool,
    /// A fixer's rounds that failed.
    pub rounds: Vec<Round>,
    pub diagnosis: Option<Diagnosis>,
    /// A reviewer has passed the change.
    pub reviewed: bool,
    #[serde(skip)]
    pub location: String,
}

#[derive(Debug, Serialize)]
pub struct Deferral {
    finding: String,
    severity: Severity,
    reason: String,
}

#[derive(Debug, Clone, Serialize)]
pub struct FollowUp {
    pub title: String,
    pub summary: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Reply {
    pub finding: String,
    pub reply: String,
}

impl Entry {
    pub(super) fn new(item: &Item) -> Self {
        let verdict = item.verdict.clone().unwrap_or_else(|| Verdict::deferred("not reached; apply again"));
        let (deferred_reason, evidence) =
            if verdict.status == Status::Deferred { (verdict.detail, None) } else { (None, verdict.detail) };
        Self {
            finding_id: item.id.clone(),
            status: verdict.status,
            file: item.finding.file.clone(),
            line: item.finding.line.map(|line| line.first),
            rule: item.finding.rule.clone(),
            severity: item.finding.severity,
            summary: item.finding.summary.clone(),
            tier_reached: verdict.tier,
            commit: item.commit.map(|commit| commit.to_string()),
            evidence,
            log: verdict.log.map(|log| log.display().to_string()),
            deferred_reason,
            syntax_unchecked: verdict.unchecked,
            rounds: item.job.as_ref().map(|job| job.failed.clone()).unwrap_or_default(),
            diagnosis: item.job.as_ref().and_then(|job| job.work.diagnosis.clone()),
            reviewed: verdict.status == Status::Verified
                && item.job.as_ref().is_some_and(|job| !job.work.reviews.is_empty()),
            open: item.is_open_and_required(),
            location: item.location(),
        }
    }

    pub(super) fn deferral(&self) -> Option<Deferral> {
        Some(Deferral {
            finding: self.location.clone(),
            severity: self.severity,
            reason: self.deferred_reason.clone()?,
        })
    }
}

impl Reply {
    pub fn new(item: &Item, commit: Id) -> Self {
        let reply = format!("{} {}.", Self::lead_in(&item.finding), short(&commit.to_string()));
        Self { finding: item.location(), reply }
    }

    /// The reply up to the commit's id. A later run finds a posted reply by it.
    pub fn lead_in(finding: &crate::model::Finding) -> String {
        format!("{}. fixed in", one_line(&finding.summary).trim_end_matches('.'))
    }
}

impl FollowUp {
    /// The finding itself, if the user or the fixer left it for later, and what its reviewers discovered.
    pub(super) fn from_item(item: &Item) -> Vec<Self> {
        let out_of_scope = match item.job.as_ref().and_then(|job| job.ending.as_ref()) {
            Some(Ending::OutOfScope(reason)) => Some(reason.clone()),
            _ => None,
        };
        let details =
            [&item.finding.why, &item.finding.hint, &out_of_scope].into_iter().flatten().map(|text| one_line(text));
        let own = (item.wants_follow_up || out_of_scope.is_some()).then(|| Self {
            title: one_line(&item.finding.summary),
            summary: std::iter::once(item.location()).chain(details).collect::<Vec<_>>().join("; "),
        });
        let discovered = item.job.iter().flat_map(|job| &job.work.discovered).map(|title| Self {
            title: title.clone(),
            summary: format!("discovered in the review of {}", item.location()),
        });
        own.into_iter().chain(discovered).collect()
    }
}

fn tier_number<S: Serializer>(tier: &Option<Tier>, serializer: S) -> Result<S::Ok, S::Error> {
    match tier {
        Some(tier) => serializer.serialize_u8(*tier as u8),
        None => serializer.serialize_str("n/a"),
    }
}
