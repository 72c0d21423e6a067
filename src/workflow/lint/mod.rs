//! `git fix lint`: runs linters in a fork, applies their fixes, and repeats until nothing more can be fixed.

mod choose;
mod invoke;
mod oscillation;
mod passes;
mod rehome;
mod seen;
mod tools;

pub use choose::choose;
pub use passes::lint;
