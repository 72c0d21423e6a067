//! Man pages and completion scripts, made from the command definitions.

mod bash;
pub mod completion;
mod definition;
mod markdown;
pub mod pages;
mod roff;
