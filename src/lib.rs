//! `git fix` turns unchecked changes into verified commits.
//!
//! This crate is a command. It offers no Rust API beyond the entry point.

mod audit;
mod cli;
mod config;
mod edit;
mod fixer;
mod forge;
mod hooks;
mod input;
mod model;
mod os;
mod pipeline;

mod repo;
mod verify;
mod workflow;

pub use cli::main;
