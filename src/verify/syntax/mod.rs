//! Tier 2: whether one state of a file parses, by its language's own checker.
//!
//! The checked code never runs, and nothing is written in the user's checkout.

mod checkers;
mod custom;
mod dialects;
mod in_process;
mod javascript;
mod json;
mod language;
mod node;
mod pool;
mod problem;
mod programs;
mod python;
mod result;
mod rust;
mod scratch;
#[cfg(test)]
pub mod testing;
mod timeout;
mod toml;
mod typescript;
mod worker;
mod yaml;

pub use checkers::Checkers;
pub(super) use language::Language;
pub use language::needs_utf8;
pub use result::SyntaxResult;
