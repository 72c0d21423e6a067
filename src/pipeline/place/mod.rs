//! Each new item gets a change in today's files, a job for an agent, or a verdict.

mod approval;
mod as_read;
mod blame;
mod earlier;
mod edits;
mod replay;
mod select;
mod shown;
mod triage;

pub use approval::ask_each;
pub use as_read::as_read;
pub use blame::Blame;
pub use edits::is_one_line;
pub use replay::Replay;
pub use select::{leave_out, leave_out_unchanged};
pub use shown::diff;
pub use triage::triage;
