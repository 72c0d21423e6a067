//! Puts a subject, a body and trailers together.

use super::subject::{self, Parts};
use super::{body, prose, trailers};
use crate::model::text::{count, one_line, truncate};
use crate::model::{Origin, RepoPath};
use crate::pipeline::context::Context;
use crate::pipeline::item::Item;

/// The message for one commit. `is_one_change` says that the items all made the same edit.
pub fn for_items(context: Context<'_>, items: &[&Item], is_one_change: bool) -> String {
    let Some(first) = items.first() else { return String::new() };
    let mut paragraphs = opening(context, items, is_one_change);
    if let Some(target) = &first.fixes_up {
        paragraphs.insert(0, format!("fixup! {target}"));
    }
    paragraphs.extend(body::of(items));
    paragraphs.push(trailers::of(items));
    paragraphs.join("\n\n") + "\n"
}

/// The message for a commit that only has what `tool` made of the files that earlier commits changed.
pub fn for_formatting(context: Context<'_>, tool: &str, files: &[RepoPath]) -> String {
    let parts = Parts {
        kind: "style",
        scope: "format".to_owned(),
        description: format!("format {} with {tool}", count(files.len(), "fixed file")),
        ..Parts::default()
    };
    let subject = parts.subject(context.settings.commit_subject.as_deref()).line;
    format!("{subject}\n\n{}\n", trailers::of_formatting())
}

/// The subject, and the paragraph that has it in full if it had to be cut.
fn opening(context: Context<'_>, items: &[&Item], is_one_change: bool) -> Vec<String> {
    let brief = &items[0].finding.brief;
    if let Origin::Command(command) = &brief.origin
        && let Some(message) = &command.message
    {
        return vec![message.trim().to_owned()];
    }
    if let Some(given) = brief.subject.as_deref().filter(|_| is_one_change).map(one_line) {
        let cut = truncate(&given, prose::LINE_LIMIT);
        return if cut == given { vec![given] } else { vec![cut, given] };
    }
    let parts = subject::parts(items, is_one_change, context.options.grouping);
    let subject = parts.subject(context.settings.commit_subject.as_deref());
    if subject.is_cut { vec![subject.line, prose::paragraph(&parts.description)] } else { vec![subject.line] }
}
