//! Finds out, for each fix, whether the tests run it.
//!
//! A `Plan` follows each file through the fixes and finds the statements that each one changed. A `Recorder`
//! puts probes at those statements in a fork, and watches the other files' access times, for one run of a suite.
//! `weigh` then judges each fix by what was observed. [`Tracer`] calls them in that order.
//! `leads` does the same for a failing test, to show the search where to start.

mod access;
mod coverage;
mod diff;
mod history;
mod languages;
mod leads;
mod linters;
mod plain;
mod plan;
mod probe;
mod recorder;
mod sites;
mod source;
mod weigh;

mod inline_tests;
mod tracer;

pub use inline_tests::with_changed_tests;
pub use leads::reach;
pub use plan::is_fixture;
pub use tracer::{PassedSuite, Tracer};
