//! Turns the steps of an instruction into edits, if each has exactly one place in the code as it is now.

use anyhow::Result;

use super::instruction::Step;
use crate::edit::{Text, indent};
use crate::model::{Edit, Op};
use crate::repo::{Id, Repo};

pub enum Exact {
    Placed(Vec<Edit>),
    /// A Before is not in its file, or a new file exists. The pipeline finds out whether the fix is already there.
    Gone(Vec<Edit>),
    /// Making them would be a guess, for this reason.
    Unclear(String),
}

pub fn place(repo: &Repo, tree: Id, steps: &[&Step]) -> Result<Exact> {
    let mut edits = Vec::new();
    let mut is_gone = false;
    for Step { file, before, after } in steps {
        let content = repo.objects().file(tree, file)?;
        let op = match before {
            None => Op::Create { content: after.clone(), executable: false },
            Some(before) => match replacement(&Text::new(content.clone().unwrap_or_default()), before, after) {
                Ok(op) => op,
                Err(reason) => return Ok(Exact::Unclear(format!("a Before {reason} in {file}"))),
            },
        };
        is_gone |= matches!(op, Op::Replace { near: None, .. }) || (before.is_none() && content.is_some());
        edits.push(Edit { file: file.clone(), op });
    }
    Ok(if is_gone { Exact::Gone(edits) } else { Exact::Placed(edits) })
}

/// The edit has `near: None` if `before` is not in the text. The error says why its place is unclear.
fn replacement(text: &Text, before: &str, after: &str) -> Result<Op, String> {
    // The last line break belongs to the fence.
    let [mut old, mut new] = [before, after].map(|code| code.strip_suffix('\n').unwrap_or(code).to_owned());
    // A block may be quoted without the indentation of the class or function that it is in.
    let at_margin = |place: &std::ops::Range<usize>| text.whole_lines(place).start == place.start;
    let spans_lines = old.contains('\n') || new.contains('\n');
    let found = text.find(old.as_bytes());
    if spans_lines
        && (found.is_empty() || !old.contains('\n') && found.len() == 1 && !found.iter().any(at_margin))
        && let Some(indented) = indent::at_depth_of(text, old.as_bytes(), new.as_bytes())
    {
        [old, new] = [indented.0, indented.1].map(|code| String::from_utf8_lossy(&code).into_owned());
    }
    let fixed = text.find(new.as_bytes());
    let mut places = text.find(old.as_bytes());
    // A Before that is only found inside its After has been dealt with.
    if places.iter().all(|place| fixed.iter().any(|fix| fix.start <= place.start && place.end <= fix.end)) {
        places.clear();
    }
    let has_any_match = !places.is_empty();
    places.retain(|place| text.is_whole_token(place));
    let near = match places.as_slice() {
        [] if has_any_match => return Err("matches only part of a word".to_owned()),
        [] => None,
        [place] => {
            let lines = text.whole_lines(place);
            let ahead = &text.bytes()[lines.start..place.start];
            let whole = &text.bytes()[lines];
            // The After's further lines would lack the indentation that the Before leaves out.
            if !ahead.is_empty() && ahead.trim_ascii().is_empty() && new.contains('\n') && !old.contains('\n') {
                return Err("is indented differently".to_owned());
            }
            // Deleting all the code on some lines deletes the lines too.
            if after.is_empty() && whole.trim_ascii() == text.bytes()[place.clone()].trim_ascii() {
                old = String::from_utf8_lossy(whole).into_owned();
            }
            Some(text.lines_of(place))
        }
        _ => return Err(format!("matches {} times", places.len())),
    };
    Ok(Op::Replace { old, new, all: false, near })
}
