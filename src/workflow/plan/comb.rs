//! The settings of comb, the review tool whose plan folders `git fix plan` runs.
//!
//! They come in layers: its defaults, then `comb.config.json` in the home directory, then the repository's.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use super::code::Code;
use super::folder::read_text;
use super::instruction::Instruction;
use crate::model::halt::{CombConfigError, PlanHalt};

const FILE: &str = ".claude/comb.config.json";
const REVIEWERS: [&str; 5] =
    ["code-reviewer", "simplifier", "silent-failure-hunter", "test-auditor", "consistency-auditor"];

pub struct Comb {
    /// The directory that holds the plan folders.
    pub plans: Option<PathBuf>,
    /// The patterns manifest, which describes the project's conventions.
    pub patterns: Option<PathBuf>,
    /// The directory of the user's own rules for agents.
    pub directives: Option<PathBuf>,
    pub default_directives: bool,
    pub commit_per_item: bool,
    pub standard_model: Option<String>,
    pub trivial_model: Option<String>,
    pub reviewer_model: Option<String>,
    pub implementer: RoleSettings,
    /// By role.
    pub reviewers: BTreeMap<&'static str, RoleSettings>,
}

/// The settings for one role.
pub struct RoleSettings {
    pub model: Option<String>,
    /// It is one of comb's own reviewers, which are given paths in place of text.
    pub is_combs_own: bool,
}

impl Comb {
    pub fn load(root: &Path) -> Result<Self> {
        let agents = REVIEWERS.map(|role| (role.to_owned(), json!({"subagent_type": format!("comb:{role}")})));
        let mut merged = json!({
            "paths": {"plans": "docs/combs/plans", "patterns": "docs/combs/PATTERNS.md"},
            "directives": {"user_path": "docs/directives"},
            "agents": serde_json::Map::from_iter(agents),
        });
        let files = std::env::home_dir().into_iter().chain([root.to_owned()]).map(|dir| dir.join(FILE));
        for file in files.filter(|file| file.symlink_metadata().is_ok()) {
            let bad = |error| PlanHalt::BadCombConfig { file: file.clone(), error };
            let layer = serde_json::from_str(&read_text(&file)?)
                .map_err(|error| bad(CombConfigError::BadJson(error.to_string())))?;
            // Each file is checked alone, so that an error can name it.
            Self::read(&layer, root).map_err(bad)?;
            merge(&mut merged, layer);
        }
        Ok(Self::read(&merged, root)?)
    }

    fn read(json: &Value, root: &Path) -> Result<Self, CombConfigError> {
        let mut config = Self {
            plans: path_at(json, "paths.plans", root)?,
            patterns: path_at(json, "paths.patterns", root)?,
            directives: path_at(json, "directives.user_path", root)?,
            default_directives: is_on(json, "directives.include_plugin_defaults")?,
            commit_per_item: is_on(json, "fix.commit_per_item")?,
            standard_model: text_at(json, "models.fix.implementer_standard")?,
            trivial_model: text_at(json, "models.fix.implementer_trivial")?,
            reviewer_model: text_at(json, "models.fix.reviewer")?,
            implementer: RoleSettings::read(json, "implementer")?,
            reviewers: BTreeMap::new(),
        };
        for role in REVIEWERS {
            if !json["agents"][role].is_null() {
                config.reviewers.insert(role, RoleSettings::read(json, role)?);
            }
        }
        Ok(config)
    }

    /// The first role in the item's Specialty that exists, or else a fallback.
    pub fn reviewer(&self, item: &Instruction) -> Result<(&'static str, &RoleSettings), PlanHalt> {
        let specialty = if item.code == Code::Revise { "consistency-auditor" } else { &item.specialty };
        let specialty = specialty.to_lowercase().replace([' ', '_'], "-");
        let named = self.reviewers.keys().filter_map(|role| Some((specialty.find(role)?, *role))).min();
        let mut choices = named.map(|(_, role)| role).into_iter().chain(["test-auditor", "code-reviewer"]);
        choices
            .find_map(|role| Some((role, self.reviewers.get(role)?)))
            .ok_or_else(|| PlanHalt::NoReviewer { code: item.code.to_string() })
    }
}

impl RoleSettings {
    fn read(json: &Value, role: &str) -> Result<Self, CombConfigError> {
        let subagent = text_at(json, &format!("agents.{role}.subagent_type"))?.unwrap_or_default();
        let is_combs_own = subagent.strip_prefix("comb:").is_some_and(|role| REVIEWERS.contains(&role));
        Ok(Self { model: text_at(json, &format!("agents.{role}.model"))?, is_combs_own })
    }
}

/// The value at a dotted key such as `paths.plans`. Null counts as missing.
fn value_at<'a>(json: &'a Value, key: &str) -> Result<Option<&'a Value>, CombConfigError> {
    let (object, name) = match key.rsplit_once('.') {
        None => (json.as_object().ok_or(CombConfigError::RootNotAnObject)?, key),
        Some((parent, name)) => match value_at(json, parent)? {
            None => return Ok(None),
            Some(Value::Object(object)) => (object, name),
            Some(_) => return Err(CombConfigError::NotAnObject { key: parent.to_owned() }),
        },
    };
    Ok(object.get(name).filter(|value| !value.is_null()))
}

/// A blank string counts as missing.
fn text_at(json: &Value, key: &str) -> Result<Option<String>, CombConfigError> {
    match value_at(json, key)? {
        None => Ok(None),
        Some(Value::String(text)) if text.trim().is_empty() => Ok(None),
        Some(Value::String(text)) => Ok(Some(text.trim().to_owned())),
        Some(other) => Err(CombConfigError::NotAString { key: key.to_owned(), found: other.to_string() }),
    }
}

/// A relative path starts at `root`, and `~/` at the home directory.
fn path_at(json: &Value, key: &str, root: &Path) -> Result<Option<PathBuf>, CombConfigError> {
    let Some(path) = text_at(json, key)? else { return Ok(None) };
    Ok(Some(match (path.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => root.join(&path),
    }))
}

/// A switch is on unless it is set to false.
fn is_on(json: &Value, key: &str) -> Result<bool, CombConfigError> {
    match value_at(json, key)? {
        None => Ok(true),
        Some(Value::Bool(is_on)) => Ok(*is_on),
        Some(other) => Err(CombConfigError::NotABoolean { key: key.to_owned(), found: other.to_string() }),
    }
}

/// Objects merge, null deletes, and anything else replaces.
fn merge(base: &mut Value, layer: Value) {
    match (base, layer) {
        (Value::Object(base), Value::Object(layer)) => {
            for (key, value) in layer {
                if value.is_null() {
                    base.remove(&key);
                } else {
                    merge(base.entry(key).or_insert(Value::Null), value);
                }
            }
        }
        (base, layer) => *base = layer,
    }
}
