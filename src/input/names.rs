//! The one table of names that reviewers give to the parts of a finding: keys in JSON or YAML, and labels or column
//! headings in Markdown.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::keys::fold;
use crate::model::{Category, Severity};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    File,
    Line,
    EndLine,
    Title,
    /// What is wrong.
    Text,
    /// Why it matters.
    Reason,
    Advice,
    Severity,
    Category,
    Rule,
    Id,
    /// The code as it is.
    Before,
    /// The code as it should be.
    After,
    /// Code or output that shows the fault, and is no edit.
    Evidence,
}

/// In lower case, without separators. Of two names for one meaning, the earlier is believed.
const NAMES: &[(Meaning, &str)] = &[
    (
        Meaning::File,
        "file filepath path filename relevantfile absolutefilepath relativepath relativefilepath sourcefile \
         targetfile newpath affectedfile files affectedfiles filesaffected filestouched filestomodify filestochange \
         fileline filelines location locations codelocation where",
    ),
    (
        Meaning::Line,
        "line startline linestart linenumber linenum lineno linenumbers lines linerange relevantlinesstart \
         relevantline relevantlines beginline firstline fromline newline row",
    ),
    (Meaning::EndLine, "endline lineend relevantlinesend endlinenumber lastline toline"),
    (Meaning::Title, "summary title onesentencesummary headline issueheader shortdescription subject"),
    (
        Meaning::Text,
        "description message body issue problem finding comment issuecontent suggestioncontent what bug concern \
         details detail explanation text msg content observation reviewcomment codegeninstructions",
    ),
    (Meaning::Reason, "why reason rationale impact risk whyitmatters failurescenario exploitscenario rootcause"),
    (
        Meaning::Advice,
        "fixhint suggestedfix recommendation fix suggestion remediation solution advice how howtofix proposedfix \
         recommendedfix fixsuggestion suggestedchange recommendedaction requiredfix mitigation resolution action help \
         promptforaiagent promptforaiagents",
    ),
    (Meaning::Severity, "severity priority level sev importance"),
    (Meaning::Category, "category type kind label"),
    (Meaning::Rule, "rule ruleid checkname copname checkid"),
    (Meaning::Id, "id findingid"),
    (Meaning::Before, "before existingcode oldcode originalcode currentcode codebefore current original old replace"),
    (
        Meaning::After,
        "after improvedcode newcode suggestedcode fixedcode codeafter replacementcode proposedcode suggested proposed \
         fixed improved shouldbe changeto replacewith new with",
    ),
    (Meaning::Evidence, "evidence code snippet codesnippet example repro reproduction"),
];

/// What the name stands for, and its rank among the names for that.
pub fn ranked(name: &str) -> Option<(Meaning, usize)> {
    static INDEX: LazyLock<HashMap<&str, (Meaning, usize)>> = LazyLock::new(|| {
        let row = |&(meaning, names): &(Meaning, &'static str)| {
            names.split(' ').enumerate().map(move |(rank, name)| (name, (meaning, rank)))
        };
        NAMES.iter().flat_map(row).collect()
    });
    if name.len() > 48 {
        return None;
    }
    INDEX.get(fold(name).as_str()).copied()
}

pub fn meaning(name: &str) -> Option<Meaning> {
    ranked(name).map(|(meaning, _)| meaning)
}

pub fn severity(name: &str) -> Option<Severity> {
    Some(match &*fold(name) {
        "mustfix" => Severity::MustFix,
        "shouldfix" => Severity::ShouldFix,
        "high" | "critical" | "blocker" | "blocking" | "major" | "severe" | "error" | "fatal" | "p0" | "p1" => {
            Severity::High
        }
        "medium" | "med" | "moderate" | "normal" | "warning" | "warn" | "important" | "p2" => Severity::Medium,
        "consider" | "suggestion" | "optional" | "nonblocking" | "nicetohave" => Severity::Consider,
        "low" | "minor" | "trivial" | "info" | "information" | "informational" | "note" | "p3" | "p4" => Severity::Low,
        "nit" | "nitpick" => Severity::Nit,
        _ => return None,
    })
}

pub fn category(name: &str) -> Category {
    let name = fold(name);
    match name.strip_suffix('s').unwrap_or(&name) {
        _ if name.contains("logic") => Category::LogicBug,
        "typo" => Category::Typo,
        "deadcode" => Category::DeadCode,
        "style" => Category::Style,
        "unusedimport" => Category::UnusedImport,
        "missingawait" => Category::MissingAwait,
        "nullcheck" => Category::NullCheck,
        _ => Category::Other,
    }
}
