//! JUnit XML reports.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::verify::runner::results::{Status, Tally};

const START_STAMP: &str = "started";

/// Records the time, so that a copy of the user's own report does not pass for this run's.
pub fn note_start(scratch: &Path) -> Result<()> {
    File::create(scratch.join(START_STAMP)).with_context(|| format!("cannot write to {}", scratch.display()))?;
    Ok(())
}

/// Reads those of the reports that were written since [`note_start`].
pub fn read_new(reports: impl IntoIterator<Item = PathBuf>, scratch: &Path) -> Tally {
    let written = |file: &Path| file.metadata().and_then(|file| file.modified()).ok();
    let start = written(&scratch.join(START_STAMP));
    let mut tally = Tally::default();
    for report in reports.into_iter().filter(|report| written(report) >= start) {
        let xml = fs::read(report).unwrap_or_default();
        read(&String::from_utf8_lossy(&xml), &mut tally, |case| {
            ["classname", "name"].map(|key| case.attribute(key).unwrap_or_default()).join(" ")
        });
    }
    tally
}

pub fn read(xml: &str, tally: &mut Tally, name_of: impl Fn(roxmltree::Node) -> String) {
    let Ok(document) = roxmltree::Document::parse(xml) else { return tally.stop_early() };
    for case in document.descendants().filter(|node| node.has_tag_name("testcase")) {
        let has = |tag: &str| case.children().any(|child| child.has_tag_name(tag));
        let status = if has("failure") || has("error") {
            Status::Failed
        } else if has("skipped") || case.attribute("status") == Some("disabled") {
            Status::Skipped
        } else {
            Status::Passed
        };
        tally.add(&name_of(case), status);
    }
}
