//! The parts of a SARIF 2.1.0 log that are read. An index or an offset of -1 means none.

use std::collections::HashMap;

use serde::Deserialize;

/// A run, less its results.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    pub tool: Tool,
    pub column_kind: Option<ColumnKind>,
    pub newline_sequences: Option<Vec<String>>,
    pub original_uri_base_ids: Option<HashMap<String, ArtifactLocation>>,
    pub artifacts: Option<Vec<Artifact>>,
    pub invocations: Option<Vec<Invocation>>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ColumnKind {
    Utf16CodeUnits,
    UnicodeCodePoints,
}

#[derive(Deserialize)]
pub struct Tool {
    pub driver: Driver,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Driver {
    pub name: String,
    pub rules: Option<Vec<Rule>>,
    pub global_message_strings: Option<HashMap<String, Message>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Rule {
    pub id: Option<String>,
    pub message_strings: Option<HashMap<String, Message>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Invocation {
    pub execution_successful: Option<bool>,
    pub tool_execution_notifications: Option<Vec<Notification>>,
    pub tool_configuration_notifications: Option<Vec<Notification>>,
}

#[derive(Deserialize)]
pub struct Notification {
    pub level: Option<String>,
    pub message: Option<Message>,
}

#[derive(Deserialize)]
pub struct Artifact {
    pub location: Option<ArtifactLocation>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ArtifactLocation {
    pub uri: Option<String>,
    pub uri_base_id: Option<String>,
    pub index: Option<i64>,
}

#[derive(Default, Deserialize)]
pub struct Message {
    pub text: Option<String>,
    pub markdown: Option<String>,
    pub id: Option<String>,
    pub arguments: Option<Vec<String>>,
}

/// One thing that the tool found.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SarifResult {
    pub rule_id: Option<String>,
    pub rule_index: Option<i64>,
    pub rule: Option<RuleReference>,
    pub kind: Option<String>,
    pub baseline_state: Option<String>,
    pub message: Message,
    pub locations: Option<Vec<Location>>,
    pub suppressions: Option<Vec<Suppression>>,
    pub fixes: Option<Vec<SarifFix>>,
}

#[derive(Deserialize)]
pub struct RuleReference {
    pub id: Option<String>,
    pub index: Option<i64>,
}

#[derive(Deserialize)]
pub struct Suppression {
    /// `state` in the drafts that some tools follow.
    #[serde(alias = "state")]
    pub status: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Location {
    pub physical_location: Option<PhysicalLocation>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PhysicalLocation {
    pub artifact_location: Option<ArtifactLocation>,
    pub region: Option<Region>,
    pub context_region: Option<Region>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Region {
    pub start_line: Option<u32>,
    pub start_column: Option<u32>,
    pub end_line: Option<u32>,
    pub end_column: Option<u32>,
    pub char_offset: Option<i64>,
    pub char_length: Option<u32>,
    pub byte_offset: Option<i64>,
    pub byte_length: Option<u32>,
    pub snippet: Option<Content>,
}

#[derive(Deserialize)]
pub struct Content {
    pub text: Option<String>,
    /// Base64.
    pub binary: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SarifFix {
    pub description: Option<Message>,
    pub artifact_changes: Vec<ArtifactChange>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ArtifactChange {
    pub artifact_location: ArtifactLocation,
    pub replacements: Vec<Replacement>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Replacement {
    pub deleted_region: Region,
    pub inserted_content: Option<Content>,
}

/// An index or an offset, unless it is missing or -1.
pub fn index(value: Option<i64>) -> Option<usize> {
    usize::try_from(value?).ok()
}

impl Region {
    pub fn snippet(&self) -> Option<&str> {
        self.snippet.as_ref()?.text.as_deref()
    }
}
