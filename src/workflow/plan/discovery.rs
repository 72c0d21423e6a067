//! Saves a problem that a reviewer noticed on the side as a new instruction, with the folder's next `X` code.

use std::io::Write;

use anyhow::{Context, Result};

use super::code::Code;
use super::folder::{DISCOVERED_DURING, Folder, names_in};
use super::instruction::{Instruction, words};
use crate::model::text::{one_line, truncate};

const TITLE_WIDTH: usize = 80;
const WORDS_IN_SLUG: usize = 6;

/// Writes the instruction and adds it to `folder`, unless it is there already.
pub fn file(folder: &mut Folder, during: &str, report: &str) -> Result<Instruction> {
    // The report is put on one line, after a lead-in, so that it cannot pass for a field or a `Check:` command.
    let report = one_line(report);
    let what = format!("A reviewer reported this, outside the item under review: {report}");
    if let Some(known) = folder.instructions.iter().find(|item| item.text.lines().any(|line| line == what)) {
        return Ok(known.clone());
    }
    let number_of = |name: &String| match Code::parse(name.split(['-', '_', ' ', '.']).next()?)? {
        Code::Item { letter: 'X', number } => Some(number),
        _ => None,
    };
    let last = names_in(&folder.path)?.iter().filter_map(number_of).max().unwrap_or(0);
    let code = Code::Item { letter: 'X', number: last.saturating_add(1) };
    let title = truncate(report.replace("**", "").trim_end_matches('.'), TITLE_WIDTH);
    let slug: Vec<String> = words(&title).into_iter().filter(|word| word.is_ascii()).take(WORDS_IN_SLUG).collect();
    let stem = format!("{code}-{}", if slug.is_empty() { "discovered".to_owned() } else { slug.join("-") });
    let files: Vec<String> = folder.repo_files.mentioned(&report, &[]).iter().map(|file| format!("`{file}`")).collect();
    let files = if files.is_empty() { "not stated".to_owned() } else { files.join(", ") };
    let text = format!(
        include_str!("discovered.md"),
        code = code,
        title = title,
        files = files,
        during = format_args!("{DISCOVERED_DURING} {during}"),
        what = what
    );
    let path = folder.path.join(format!("{stem}.md"));
    let write = || -> std::io::Result<()> {
        let mut draft = tempfile::Builder::new().make_in(&folder.path, |name| std::fs::File::create_new(name))?;
        draft.write_all(text.as_bytes())?;
        draft.persist_noclobber(&path).map(drop).map_err(|failed| failed.error)
    };
    write().with_context(|| format!("cannot write {}", path.display()))?;
    let item = Instruction::read(code, &stem, text, &folder.repo_files);
    folder.instructions.push(item.clone());
    Ok(item)
}
