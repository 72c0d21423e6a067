//! What a report says of one finding.

use serde::{Serialize, Serializer};

use crate::fixer::reply::Diagnosis;
use crate::model::text::{one_line, short};
use crate::model::{Deferral, Evidence, Exercised, Finding, Inspected, Severity, Status, Support, Tier, Verdict};
use crate::pipeline::{FailedRound, Item};
use crate::repo::Id;

#[derive(Debug, Serialize)]
pub struct FindingReport {
    pub finding_id: String,
    pub status: Status,
    pub file: Option<String>,
    pub line: Option<usize>,
    pub rule: Option<String>,
    pub severity: Severity,
    pub summary: String,
    #[serde(serialize_with = "tier_number")]
    pub tier_reached: Option<Tier>,
    exercised: Exercised,
    /// Why that is unknown.
    exercised_reason: Option<String>,
    pub test_fails_without_fix: Option<bool>,
    pub commit: Option<String>,
    pub evidence: Option<String>,
    pub log: Option<String>,
    pub failed_tests: Vec<String>,
    pub deferred_reason: Option<Deferral>,
    pub syntax_unchecked: Option<String>,
    /// A required finding that still needs work.
    pub open: bool,
    /// A fixer's rounds that failed.
    pub rounds: Vec<FailedRound>,
    pub diagnosis: Option<Diagnosis>,
    /// A reviewer has passed the change.
    pub reviewed: bool,
    #[serde(skip)]
    pub location: String,
    /// Whether it names further files than its own.
    #[serde(skip)]
    pub has_more_files: bool,
    /// Set if it is verified.
    #[serde(skip)]
    pub support: Option<Support>,
    /// The change that failed.
    #[serde(skip)]
    pub diff: Option<String>,
    /// Its fingerprint, if it failed or was left for later.
    #[serde(skip)]
    pub to_retry: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Deferred {
    finding: String,
    severity: Severity,
    reason: Deferral,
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
    /// Set if the finding's comment asks for more, which is not done.
    #[serde(skip)]
    pub part: Option<Part>,
}

/// The two halves of a reply to a comment that is done in part.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Part {
    pub finding_id: String,
    pub done: String,
    pub left: String,
}

impl FindingReport {
    pub(super) fn new(item: &Item) -> Self {
        let not_reached = Verdict::Deferred(Deferral::NotReached);
        let verdict = item.verdict().unwrap_or(&not_reached);
        let (deferred_reason, evidence) = match verdict {
            Verdict::Deferred(reason) => (Some(reason.clone()), None),
            other => (None, other.detail()),
        };
        let syntax_unchecked = match verdict {
            Verdict::Verified { inspected: Inspected::Unchecked(reason), .. } => Some(reason.clone()),
            _ => None,
        };
        let support = verdict.support().cloned();
        let exercised = verdict.evidence().map_or(Exercised::Unknown, Evidence::exercised);
        Self {
            finding_id: item.finding_id.clone(),
            status: verdict.status(),
            file: item.finding.file.clone(),
            line: item.finding.line.map(|line| line.first),
            rule: item.finding.rule.clone(),
            severity: item.finding.severity,
            summary: item.finding.summary.clone(),
            tier_reached: verdict.tier(),
            exercised,
            exercised_reason: verdict.evidence().filter(|_| exercised == Exercised::Unknown).map(Evidence::to_string),
            test_fails_without_fix: support.as_ref().and_then(|support| support.test_fails_without_fix),
            support,
            commit: item.commit.map(|commit| commit.to_string()),
            evidence,
            log: item.failure().and_then(|failure| Some(failure.log.as_ref()?.display().to_string())),
            failed_tests: item.failure().map(|failure| failure.failed_tests.clone()).unwrap_or_default(),
            deferred_reason,
            syntax_unchecked,
            rounds: item.job.as_ref().map(|job| job.failed.clone()).unwrap_or_default(),
            diagnosis: item.job.as_ref().and_then(|job| job.work.diagnosis.clone()),
            reviewed: verdict.status() == Status::Verified
                && item.job.as_ref().is_some_and(|job| !job.work.reviews.is_empty()),
            open: item.is_open_and_required(),
            location: item.location(),
            has_more_files: item.paths().any(|path| Some(path) != item.own_path()),
            diff: item.failed_diff.clone().filter(|_| item.has_failed()),
            to_retry: (item.has_failed() || item.deferral().is_some_and(|reason| !reason.is_settled()))
                .then(|| item.fingerprint.clone()),
        }
    }

    /// The evidence, or the reason for a deferral.
    pub fn detail(&self) -> Option<String> {
        self.evidence.clone().or_else(|| self.deferred_reason.as_ref().map(Deferral::to_string))
    }

    pub(super) fn deferral(&self) -> Option<Deferred> {
        Some(Deferred {
            finding: self.location.clone(),
            severity: self.severity,
            reason: self.deferred_reason.clone()?,
        })
    }
}

impl Reply {
    /// `left` are the findings of the same comment that are not fixed.
    pub fn new(item: &Item, commit: Id, left: &[&Finding]) -> Self {
        let (finding, commit) = (item.location(), commit.to_string());
        if left.is_empty() {
            return Self {
                finding,
                reply: format!("{} {}.", Self::lead_in(&item.finding), short(&commit)),
                part: None,
            };
        }
        let phrase = |finding: &Finding| one_line(&finding.summary).trim_end_matches('.').to_owned();
        let done = format!("Done in {}: {}.", short(&commit), phrase(&item.finding));
        let left = format!("Still open: {}.", left.iter().map(|it| phrase(it)).collect::<Vec<_>>().join("; "));
        let reply = format!("{done} {left}");
        Self { finding, reply, part: Some(Part { finding_id: item.finding_id.clone(), done, left }) }
    }

    /// The reply for one of a run's `items`.
    pub fn among(items: &[Item], item: &Item, commit: Id) -> Self {
        let Some(comment) = &item.finding.comment_id else { return Self::new(item, commit, &[]) };
        let is_fixed = |other: &Item| other.commit.is_some() || other.verdict() == Some(&Verdict::AlreadyThere);
        let left = items.iter().filter(|other| other.finding.comment_id.as_ref() == Some(comment) && !is_fixed(other));
        Self::new(item, commit, &left.map(|other| &other.finding).collect::<Vec<_>>())
    }

    /// The reply up to the commit's id. A later run finds a posted reply by it.
    pub fn lead_in(finding: &Finding) -> String {
        format!("{}. fixed in", one_line(&finding.summary).trim_end_matches('.'))
    }
}

impl FollowUp {
    /// The finding itself, if the user or the fixer left it for later, and what its reviewers discovered.
    pub(super) fn from_item(item: &Item) -> Vec<Self> {
        let own = |reason: Option<&String>| {
            let details = item.finding.why.iter().chain(&item.finding.hint).chain(reason).map(|text| one_line(text));
            Self {
                title: one_line(&item.finding.summary),
                summary: std::iter::once(item.location()).chain(details).collect::<Vec<_>>().join("; "),
            }
        };
        let own = match item.deferral() {
            Some(Deferral::ForFollowUp) => Some(own(None)),
            Some(Deferral::OutOfScope(reason)) => Some(own(Some(reason))),
            _ => None,
        };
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
