//! A finding as a fixer sees it, under the names that a packet uses.

use serde_json::{Value, json};

use crate::model::{Category, Edit, Finding, HunkLine, Op};

/// What `GIT_FIX_FINDING` holds. Every key is always there.
pub fn json(id: &str, finding: &Finding) -> Value {
    json!({
        "version": 1,
        "id": id,
        "file": finding.file,
        "line": finding.line.map(|lines| lines.first),
        "end_line": finding.line.map(|lines| lines.last),
        "severity": finding.severity,
        "category": finding.category.name(),
        "summary": finding.summary,
        "why": finding.why,
        "fix_hint": finding.hint,
        "reviewer": finding.reviewer,
        "rule": finding.rule,
        "tags": finding.tags,
        "verify_cmd": finding.verify_cmd,
        "context": finding.brief.context,
    })
}

/// One field after another, with nothing escaped.
pub fn text(id: &str, finding: &Finding) -> String {
    let fields = [
        ("id", Some(id.to_owned())),
        ("file", finding.file.clone()),
        ("line", finding.line.map(|lines| lines.to_string())),
        ("severity", Some(finding.severity.name().to_owned())),
        ("category", (finding.category != Category::Other).then(|| finding.category.name().to_owned())),
        ("rule", finding.rule.clone()),
        ("reviewer", finding.reviewer.clone()),
        ("tags", (!finding.tags.is_empty()).then(|| finding.tags.join(", "))),
        ("summary", Some(finding.summary.clone())),
        ("why", finding.why.clone()),
        ("fix_hint", finding.hint.clone()),
        ("verify_cmd", finding.verify_cmd.clone()),
    ];
    let stated = fields.into_iter().filter_map(|(name, value)| Some(field(name, &value?)));
    stated.chain(finding.fix.edits().iter().filter_map(edit)).collect()
}

fn field(name: &str, value: &str) -> String {
    let value = value.trim_end_matches(['\r', '\n']);
    format!("{name}:{}{value}\n", if value.contains('\n') { '\n' } else { ' ' })
}

/// A linter's positions mean nothing to a reader, and are left out.
fn edit(edit: &Edit) -> Option<String> {
    let what = match &edit.op {
        Op::Replace { old, new, .. } | Op::Token { old, new, .. } => field("old", old) + &field("new", new),
        Op::Lines { lines, new } => field(&format!("new text of line {lines}"), new),
        Op::Create { content, .. } => field("new file", content),
        Op::Hunk(hunk) => {
            let lines = hunk.lines.iter().map(|line| match line {
                HunkLine::Keep(text) => format!(" {text}"),
                HunkLine::Remove(text) => format!("-{text}"),
                HunkLine::Add(text) => format!("+{text}"),
            });
            field("patch", &lines.collect::<String>())
        }
        Op::Delete { .. } => "delete it\n".to_owned(),
        Op::Rename { to } => field("rename to", to),
        Op::SetExecutable(on) => field("executable", &on.to_string()),
        Op::Range(_) | Op::Rewrite { .. } | Op::CreateBytes { .. } => return None,
    };
    Some(field("suggested edit of", &edit.file) + &what)
}
