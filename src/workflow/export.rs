//! `git fix apply --export`: what was read, as a finding list that reads the same again.

use anyhow::Result;
use serde_json::{Map, Value, json};

use crate::input::may_be_advice;
use crate::model::text::fence_for;
use crate::model::{Batch, Category, Edit, Finding, Fix, Header, HunkLine, LineSpan, Op, Source};
use crate::pipeline::{self, Context};

pub struct Exported {
    pub list: Value,
    pub notes: Vec<String>,
}

pub fn export(context: Context<'_>, batches: Vec<Batch>) -> Result<Exported> {
    let Header { source, pr, url, base, head, .. } = Header::merged(&batches);
    let read = pipeline::as_read(context, batches)?;
    let mut notes = read.notes;
    let mut findings = Vec::new();
    for (finding, patch) in read.findings {
        let mut keys = described(&finding);
        let stated = match &finding.fix {
            Fix::Prose => Ok(Map::new()),
            Fix::Withheld(reason) => Err(reason.to_string()),
            Fix::Unsafe(_) if !context.options.allow_unsafe || context.options.unsafe_if_tested => {
                Err("unsafe fix; pass --unsafe to export it".to_owned())
            }
            Fix::Edits(edits) | Fix::Unsafe(edits) => {
                edit_keys(&finding, edits, patch).ok_or_else(|| "it has no place in the committed file".to_owned())
            }
        };
        match stated {
            Ok(edit) => keys.extend(edit),
            Err(reason) => notes.push(format!("left out the edit of \"{}\": {reason}", finding.summary)),
        }
        keys.extend(finding.brief.context.map(|text| ("context".to_owned(), text.into())));
        findings.push(keys);
    }
    let source = (source == Source::Pr).then_some(source);
    let list = json!({"source": source, "pr": pr, "url": url, "base": base, "head": head, "findings": findings});
    Ok(Exported { list: without_nulls(list).into(), notes })
}

fn without_nulls(value: Value) -> Map<String, Value> {
    let Value::Object(mut keys) = value else { return Map::new() };
    keys.retain(|_, value| !value.is_null());
    keys
}

fn lines(span: LineSpan) -> Value {
    if span.first == span.last { span.first.into() } else { span.to_string().into() }
}

/// All but its edit.
fn described(finding: &Finding) -> Map<String, Value> {
    without_nulls(json!({
        "id": finding.id,
        "file": finding.file,
        "line": finding.line.map(lines),
        "at": finding.at,
        "severity": finding.severity,
        "category": (finding.category != Category::Other).then(|| finding.category.name()),
        "rule": finding.rule,
        "summary": finding.summary,
        "why": finding.why,
        "fix_hint": finding.hint,
        "reviewer": finding.reviewer,
        "tags": (!finding.tags.is_empty()).then_some(&finding.tags),
        "verify_cmd": finding.verify_cmd,
        "comment_id": finding.comment_id,
        "co_author": finding.co_author,
    }))
}

/// `placed` is the diff that the edits make. It stands in where a list has no way to state them as they were read.
pub(super) fn edit_keys(finding: &Finding, edits: &[Edit], placed: Option<String>) -> Option<Map<String, Value>> {
    let needs_the_file = |edit: &Edit| match &edit.op {
        Op::Range(_) => true,
        Op::Lines { .. } | Op::Token { .. } => edits.len() > 1,
        // Its further lines, or the line that it deletes, get their indentation from the file.
        Op::Replace { old, new, .. } => {
            finding.is_informal && placed.is_some() && old.lines().count() == 1 && new.lines().count() != 1
        }
        _ => false,
    };
    let pairs: Option<Vec<Map<String, Value>>> = edits.iter().map(old_and_new).collect();
    let keys = match (edits, pairs) {
        _ if edits.iter().any(needs_the_file) => json!({"patch": placed?}),
        ([Edit { op: Op::Lines { lines: span, new }, .. }], _) => {
            let fence = fence_for(new);
            let is_misleading = !finding.may_be_advice && (may_be_advice(new) || new.contains("```"));
            let text =
                if is_misleading { format!("{fence}\n{}\n{fence}", new.trim_end_matches('\n')) } else { new.clone() };
            json!({"line": lines(*span), "suggestion": text})
        }
        ([Edit { op: Op::Token { old, new, .. }, .. }], _) => {
            json!({"fix_hint": format!("replace `{old}` with `{new}`")})
        }
        ([only], Some(mut pairs)) if Some(&only.file) == finding.file.as_ref() => pairs.pop()?.into(),
        (_, Some(pairs)) => json!({"edits": pairs}),
        (_, None) => json!({"patch": patch(edits).or(placed)?}),
    };
    Some(without_nulls(keys))
}

fn old_and_new(edit: &Edit) -> Option<Map<String, Value>> {
    Some(without_nulls(match &edit.op {
        Op::Replace { old, new, all, near } => json!({
            "file": edit.file, "line": near.map(lines), "old": old, "new": new, "replace_all": all.then_some(true),
        }),
        Op::Create { content, executable: false } => json!({"file": edit.file, "old": "", "new": content}),
        _ => return None,
    }))
}

/// Edits that were read from a diff, as one.
fn patch(edits: &[Edit]) -> Option<String> {
    let marked = |mark: char, line: &str| match line.ends_with('\n') {
        true => format!("{mark}{line}"),
        false => format!("{mark}{line}\n\\ No newline at end of file\n"),
    };
    let all_marked =
        |mark: char, text: &str| text.split_inclusive('\n').map(|line| marked(mark, line)).collect::<String>();
    let mut text = String::new();
    for of_file in edits.chunk_by(|a, b| a.file == b.file) {
        let file = &of_file[0].file;
        let (mut old_name, mut new_name) = (format!("a/{file}"), format!("b/{file}"));
        let mut target = file;
        let (mut header, mut hunks) = (String::new(), String::new());
        for Edit { op, .. } in of_file {
            match op {
                Op::Rename { to } => {
                    header += &format!("rename from {file}\nrename to {to}\n");
                    (target, new_name) = (to, format!("b/{to}"));
                }
                Op::SetExecutable(true) => header += "old mode 100644\nnew mode 100755\n",
                Op::SetExecutable(false) => header += "old mode 100755\nnew mode 100644\n",
                Op::Create { content, executable } => {
                    header += if *executable { "new file mode 100755\n" } else { "new file mode 100644\n" };
                    old_name = "/dev/null".to_owned();
                    hunks += &format!("@@ -0,0 +1,{} @@\n{}", content.lines().count(), all_marked('+', content));
                }
                Op::Delete { content } => {
                    header += "deleted file mode 100644\n";
                    new_name = "/dev/null".to_owned();
                    if let Some(content) = content.as_ref().filter(|content| !content.is_empty()) {
                        hunks += &format!("@@ -1,{} +0,0 @@\n{}", content.lines().count(), all_marked('-', content));
                    }
                }
                Op::Hunk(hunk) => {
                    let old = hunk.lines.iter().filter(|line| !matches!(line, HunkLine::Add(_))).count();
                    let new = hunk.lines.iter().filter(|line| !matches!(line, HunkLine::Remove(_))).count();
                    hunks += &match hunk.start {
                        // With no old side, a diff gives the line above.
                        Some(start) => {
                            format!("@@ -{},{old} +{start},{new} @@\n", start.saturating_sub(usize::from(old == 0)))
                        }
                        None => "@@\n".to_owned(),
                    };
                    hunks.extend(hunk.lines.iter().map(|line| match line {
                        HunkLine::Keep(line) => marked(' ', line),
                        HunkLine::Remove(line) => marked('-', line),
                        HunkLine::Add(line) => marked('+', line),
                    }));
                }
                _ => return None,
            }
        }
        text += &format!("diff --git a/{file} b/{target}\n{header}");
        if !hunks.is_empty() {
            text += &format!("--- {old_name}\n+++ {new_name}\n{hunks}");
        }
    }
    Some(text)
}
