//! `typos --format json`

use serde::Deserialize;

use super::edits::{self, withheld};
use crate::input::error::Result;
use crate::input::format::{Format, ReadJson, Reader};
use crate::input::node::{Node, Value};
use crate::input::report::{self, Diagnostic, LinterReport};
use crate::model::deferral::Unusable;
use crate::model::{Counting, Edit, Fix, Linted, Op, Position, Range, Unit};

pub const FORMAT: Format =
    Format { may_be_blank: true, ..Format::new("typos", Reader::Json { recognises, read: ReadJson::WithKeys(read) }) };

#[derive(Deserialize)]
struct Typo {
    path: String,
    /// Absent for a typo in the file's name.
    line_num: Option<u32>,
    /// In the line, or in the name.
    byte_offset: u32,
    typo: String,
    corrections: Option<Vec<String>>,
}

fn recognises(object: &Value) -> bool {
    match object.get("type").and_then(Node::scalar).as_deref() {
        Some("typo") => object.has_all(&["byte_offset", "corrections"]),
        Some("binary_file") => object.has_all(&["path"]),
        _ => false,
    }
}

fn read(item: &Node, map: &Value, report: &mut LinterReport) -> Result<()> {
    let text = |key| map.get(key).and_then(Node::scalar);
    match text("type").as_deref() {
        Some("typo") | None => report.add(item, diagnostic(item.typed("bad typos message")?)),
        Some("error") => {
            report.failed("typos", &text("msg").unwrap_or_default());
            Ok(())
        }
        Some(_) => Ok(()),
    }
}

fn diagnostic(found: Typo) -> Diagnostic<'static> {
    let (message, fix) = match found.corrections.as_deref().unwrap_or_default() {
        [] => (format!("`{}` is disallowed", found.typo), Fix::Prose),
        [only] => (format!("`{}` should be `{only}`", found.typo), fix(&found, only)),
        several => {
            (format!("`{}` should be `{}`", found.typo, several.join("` or `")), withheld(Unusable::Alternatives))
        }
    };
    Diagnostic {
        tool: "typos",
        file: Some(found.path),
        line: report::lines(found.line_num, None),
        spot: report::column(found.byte_offset.checked_add(1)),
        rule: Some("typos".to_owned()),
        message,
        fix,
        ..Diagnostic::default()
    }
}

fn fix(Typo { path, line_num, byte_offset, typo, .. }: &Typo, correction: &str) -> Fix {
    let offset = *byte_offset as usize;
    let Some(line) = line_num else {
        let in_path = path.rfind(['/', '\\']).map_or(0, |slash| slash + 1) + offset;
        let parts = path.split_at_checked(in_path);
        let to = parts.and_then(|(head, rest)| Some(format!("{head}{correction}{}", rest.strip_prefix(typo)?)));
        return to.map_or(Fix::Prose, |to| Fix::Edits(vec![Edit { file: path.clone(), op: Op::Rename { to } }]));
    };
    let [start, end] = [offset, offset + typo.len()].map(|at| Position::At { line: *line as usize, column: at + 1 });
    let linted = Some(Linted::Around { before: String::new(), after: typo.clone() });
    let range = Range { linted, ..Range::new(start, end, Counting::with_bom(Unit::Utf8), correction.to_owned()) };
    edits::fix(edits::in_file(path, [range]), true)
}
