//! Checkstyle's XML, which many other linters write too. It has no edits.

use roxmltree::{Document, Node};

use crate::input::error::{Error, Result, excerpt};
use crate::input::format::{Format, Reader};
use crate::input::limits::{self, MAX_DEPTH};
use crate::input::report::{self, Diagnostic, LinterReport};
use crate::model::Batch;

pub const FORMAT: Format = Format::new("checkstyle", Reader::Text { recognises, read });

fn recognises(text: &str) -> bool {
    let text = text.trim_start();
    text.starts_with('<') && text.split('<').take(6).any(|tag| tag.starts_with("checkstyle"))
}

fn read(text: &str) -> Result<Batch> {
    const NEXT: &str = "pass the report as the tool wrote it";
    check_depth(text)?;
    let document = Document::parse(text.trim_start()).map_err(|error| {
        Error::new(format!("invalid XML: {}", excerpt(&error.to_string())), NEXT).on_line(error.pos().row as usize)
    })?;
    if !document.root_element().has_tag_name("checkstyle") {
        return Err(Error::new("not checkstyle: the XML has another root", NEXT));
    }
    let mut report = LinterReport::default();
    for file in document.root_element().children().filter(|node| node.has_tag_name("file")) {
        for entry in file.children().filter(Node::is_element) {
            let number = |name| entry.attribute(name).and_then(|text: &str| text.parse().ok());
            if entry.has_tag_name("exception") {
                report.failed("checkstyle", entry.text().unwrap_or_default().trim());
            } else if entry.attribute("severity") != Some("ignore") {
                report.push(Diagnostic {
                    file: file.attribute("name").map(str::to_owned),
                    line: report::lines(number("line"), None),
                    spot: report::column(number("column")),
                    rule: entry.attribute("source").map(rule),
                    message: entry.attribute("message").or(entry.text()).unwrap_or_default().to_owned(),
                    ..Diagnostic::default()
                })?;
            }
        }
    }
    report.finish()
}

/// Checkstyle itself names a rule by its Java class.
fn rule(source: &str) -> String {
    let is_class = source.starts_with("com.puppycrawl.");
    if is_class { source.rsplit('.').next().unwrap_or(source) } else { source }.to_owned()
}

/// The parser recurses, so deep nesting would overflow its stack.
fn check_depth(text: &str) -> Result<()> {
    let mut depth = 0_usize;
    for tag in text.split('<').skip(1).filter(|tag| !tag.starts_with(['?', '!'])) {
        if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !tag.trim_end().ends_with("/>") {
            depth += 1;
        }
        if depth > MAX_DEPTH {
            return Err(limits::too_deep());
        }
    }
    Ok(())
}
