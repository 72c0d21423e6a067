//! Placing, composing and re-reading edits. Nothing here does I/O.
//!
//! [`locate`] turns a stated edit into [`Splice`]s of a file's [`Text`]. One finding's splices and whole-file
//! operations, its [`Atom`]s, make a [`Change`]. A [`Composition`] holds the changes of many findings.

mod amend;
mod backticks;
mod carry;
mod compose;
mod diff;
mod encoding;
#[cfg(test)]
mod fuzz;
mod hunk;
pub mod indent;
mod locate;
mod merge;
mod miss;
mod position;
pub mod reread;
mod splice;
mod text;

pub use amend::{Version, amend};
pub use backticks::in_escaped_backticks;
pub use carry::Carrier;
pub use compose::{Atom, Change, Composition, Rendered};
pub use diff::{changed_lines, splices_between, unified};
pub use encoding::Encoding;
pub use locate::locate;
pub use merge::merge;
pub use miss::Miss;
pub use splice::{Splice, apply};
pub use text::{Text, lines};
