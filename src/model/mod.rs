//! The data that every layer shares. Nothing here does I/O.

mod brief;
mod edit;
pub mod encoding;
mod event;
mod finding;
mod forge;
pub mod halt;
mod hooks;
mod path;
pub mod text;
mod verdict;

pub use brief::{Attempt, Brief, ModelTier, Review, Scope};
pub use edit::{Counting, Edit, Fix, Hunk, HunkLine, Linted, Op, Position, Range, Unit};
pub use event::{Event, Observer};
pub use finding::{Batch, Category, Cycle, Finding, Header, LineSpan, Severity, Source};
pub use forge::{ForgeKind, MergeMethod};
pub use halt::Halt;
pub use hooks::HookOwner;
pub use path::RepoPath;
pub use verdict::{Status, TestsStatus, Tier, Verdict};
