//! SARIF 2.1.0.

mod fix;
mod log;
mod producer;
mod results;
mod uri;

pub use results::FORMAT;
