//! The time limit that all outside checkers share.

use std::time::Duration;

/// How long a checker may take to start, or over one file.
pub const TIMEOUT: Duration = Duration::from_secs(60);
