//! Stage 2: each new item gets a change in today's files, a job for an agent, or a verdict.

mod approval;
mod blame;
mod earlier;
mod edits;
mod replay;
mod select;
mod triage;

pub use approval::ask_each;
pub use blame::Blame;
pub use edits::is_one_line;
pub use replay::Replay;
pub use select::{leave_out, leave_out_unchanged};
pub use triage::triage;
