//! Drives the real binary on real repositories.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod apply;
mod drive;
mod evidence;
mod faults;
mod fixers;
mod forks;
mod formatters;
mod install;
mod lint;
mod manual;
mod messages;
mod on_ci;
mod plan;
mod plumbing;
mod presets;
mod readers;
mod release;
mod review;
mod run;
mod runners;
mod support;
mod tier3;
mod uncommitted;
