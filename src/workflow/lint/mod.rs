//! `git fix lint`: runs linters in a fork, applies their fixes, and repeats until nothing more can be fixed.

mod attribute;
mod call;
mod choose;
mod introduced;
mod invoke;
mod oscillation;
mod passes;
mod project;
mod rehome;
mod scope;
mod seen;
mod tools;

pub use choose::choose;
pub use passes::lint;
