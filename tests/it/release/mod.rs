//! Holds today's binary to what a release stored, accepted and printed.
//!
//! | Folder | Holds | Changes |
//! |---|---|---|
//! | `fixtures/stored/` | Repositories and homes as the release left them | Never |
//! | `fixtures/contract/` | Commands, flags, settings, exit codes and report fields | Only by new lines |
//! | `snapshots/` | Whole reports | With the wording: `GIT_FIX_BLESS=1 cargo test --test it release::reports` |
//!
//! This records all three again with a released binary. Recording a ledger needs Gitea, which `.ci/install` brings.
//!
//! ```sh
//! GIT_FIX_RECORD_WITH=/path/to/git-fix cargo test --test it release::
//! ```

mod archive;
mod canned_forge;
mod contract;
mod ledger;
mod placeholders;
mod project;
mod recording;
mod reports;
mod stored;
