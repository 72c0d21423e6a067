//! What agents and review programs print as JSON around their result.

use super::error::{Result, excerpt};
use super::finding::{self, Defaults};
use super::json;
use super::node::{Node, Value};
use crate::model::Finding;

pub enum Payload {
    Findings(Vec<Finding>),
    /// An agent's last words, which are an input of their own.
    Answer(String),
}

/// `None` if the text is no such output.
pub fn read(text: &str) -> Result<Option<Payload>> {
    let mut events = json::parse(text)?;
    // In a list, `"type": "error"` is a linter's severity.
    let is_listed = text.trim_start().starts_with('[');
    if let [only] = events.as_slice()
        && let Value::List(items) = only.open()?
    {
        events = items.to_vec();
    }
    let mut findings = Vec::new();
    let mut is_complete = false;
    let mut answer = None;
    for node in &events {
        let event = node.open()?;
        let text = |key: &str| event.get(key).and_then(Node::scalar);
        let kind = text("type");
        let is_failure = matches!(kind.as_deref(), Some("error" | "turn.failed")) && !is_listed;
        if is_failure || text("is_error").as_deref() == Some("true") {
            let cause = text("message").or_else(|| text("result")).unwrap_or_else(|| "no reason given".into());
            return Err(node.error(format!("the reviewer failed: {}", excerpt(&cause)), "mend that and run it again"));
        }
        match kind.as_deref() {
            // CodeRabbit
            Some("finding") => {
                findings.push(finding::read(node, &event, &Defaults { is_foreign: true, ..Defaults::default() })?);
            }
            Some("complete") => is_complete = true,
            // Claude
            Some("result") => match event.get("structured_output") {
                Some(Node::Json(raw)) if raw.is_collection() => answer = Some(raw.source().into()),
                _ => answer = text("result"),
            },
            // Codex
            Some("item.completed") => answer = agent_message(&event)?.or(answer),
            Some(_) => {}
            // Gemini
            None if event.get("response").is_some() => answer = text("response"),
            None => return Ok(None),
        }
    }
    Ok(if is_complete || !findings.is_empty() {
        Some(Payload::Findings(findings))
    } else {
        answer.map(|answer| Payload::Answer(answer.to_string()))
    })
}

fn agent_message(event: &Value) -> Result<Option<std::rc::Rc<str>>> {
    let Some(item) = event.get("item").map(Node::open).transpose()? else { return Ok(None) };
    let text = |key: &str| item.get(key).and_then(Node::scalar);
    Ok(if text("type").as_deref() == Some("agent_message") { text("text") } else { None })
}
