//! What a fixer's change must not do, and which findings get the strong model. Nothing here does I/O.

mod assertions;
mod changed;
mod comments;
mod difficulty;
mod spacing;
mod stray;
mod subject;
mod suite;
mod test_command;
#[cfg(test)]
mod tests;
mod words;

pub use changed::Changed;
use changed::File;
pub use difficulty::needs_strong_model;
pub use stray::needed_stray;
pub use subject::is_empty_subject;
pub use suite::is_test_file;

use crate::model::Finding;

/// Why the change cannot be taken, if it breaks a rule.
pub fn fault(finding: &Finding, changes: &[Changed<'_>], test_command: Option<&str>) -> Option<String> {
    let files: Vec<File<'_>> = changes.iter().map(File::new).collect();
    (files.iter().find_map(|file| comments::about_the_review(finding, file)))
        .or_else(|| suite::weakened(finding, &files))
        .or_else(|| files.iter().find_map(|file| test_command::redefined(finding, file, test_command)))
        .or_else(|| assertions::weakened(finding, &files))
        .or_else(|| spacing::alone(finding, &files))
}
