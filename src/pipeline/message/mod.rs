//! Commit messages: how they are written, and how a later run recognises them.
//!
//! A generated message passes commitlint's conventional preset. A finding's text can add no trailer to it, and
//! cannot act on a forge.

mod body;
mod compose;
mod description;
mod prose;
mod subject;
mod trailers;

pub use body::describes;
pub use compose::{for_formatting, for_items};
pub use trailers::{finding_ids, set_id, signed_off};

pub fn subject(message: &str) -> &str {
    message.lines().next().unwrap_or_default()
}
