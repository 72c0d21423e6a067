//! The plan's summary, as notes in the run's report.

use super::code::{Code, joined};
use super::resume;
use crate::model::Status;
use crate::workflow::report::{FindingReport, Report};

#[derive(Default)]
pub struct Summary {
    /// Done before this run.
    pub earlier: Vec<Code>,
    pub discovered: Vec<String>,
    /// The discoveries that have a file, and so need no follow-up.
    pub filed: Vec<String>,
    pub manifest: Vec<String>,
}

impl Summary {
    pub fn add_to(mut self, report: &mut Report, folder: &str) {
        let prefix = resume::id(folder, "");
        let name =
            |entry: &FindingReport| entry.finding_id.strip_prefix(&prefix).unwrap_or(&entry.finding_id).to_owned();
        let with_retries = |entry: &FindingReport| match entry.rounds.len() {
            0 => name(entry),
            1 => format!("{} (1 retry)", name(entry)),
            retries => format!("{} ({retries} retries)", name(entry)),
        };
        let those = |is_one: fn(&FindingReport) -> bool, show: &dyn Fn(&FindingReport) -> String| {
            report.findings.iter().filter(|entry| is_one(entry)).map(show).collect::<Vec<_>>().join(", ")
        };
        let lists = [
            ("done earlier", joined(self.earlier, ", ")),
            ("passed", those(|entry| entry.status == Status::Verified, &with_retries)),
            ("not reviewed", those(|entry| entry.status == Status::Verified && !entry.reviewed, &name)),
            ("failed", those(|entry| entry.status.is_failure(), &name)),
            ("stale", those(|entry| entry.status == Status::Stale, &name)),
            ("deferred", those(|entry| entry.status == Status::Deferred, &name)),
        ];
        self.manifest.dedup();
        let lines = (lists.into_iter().filter(|(_, text)| !text.is_empty()))
            .chain(self.discovered.into_iter().map(|text| ("discovered", text)))
            .chain(self.manifest.into_iter().map(|text| ("manifest", text)));
        report.notes.extend(lines.map(|(label, text)| format!("{label}: {text}")));
        report.suggested_followups.retain(|follow_up| !self.filed.contains(&follow_up.title));
    }
}
