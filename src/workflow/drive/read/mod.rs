//! What the text of an issue or a pull request says. Everything here is pure.

pub mod failure;
pub mod intake;
mod outline;
pub mod references;
mod session;
pub mod slices;
pub mod stated;
