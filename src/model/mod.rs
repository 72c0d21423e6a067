//! The data that every layer shares. Nothing here does I/O.

mod brief;
pub mod deferral;
mod edit;
pub mod encoding;
mod event;
mod evidence;
mod finding;
mod forge;
pub mod halt;
mod hooks;
mod path;
mod placement;
mod search;
mod span;
mod testing;
pub mod text;
mod verdict;

pub use brief::{Attempt, Brief, CommandLine, ModelTier, Origin, Review, Scope};
pub use deferral::Deferral;
pub use edit::{Counting, Edit, Fix, Hunk, HunkLine, Linted, Op, Position, Range, Unit};
pub use event::{Event, Observer};
pub use evidence::{Doubt, Evidence, Exercised, Support};
pub use finding::{Batch, Category, Cycle, Finding, Header, Severity, Source};
pub use forge::{ForgeKind, MergeMethod};
pub use halt::Halt;
pub use hooks::HookOwner;
pub use path::RepoPath;
pub use placement::Placement;
pub use search::{FoundCulprit, SearchNews};
pub use span::LineSpan;
pub use testing::{RunCounts, SuiteSummary, TestSummary, TestsStatus};
pub use verdict::{Failure, Inspected, Status, Tier, Verdict};
