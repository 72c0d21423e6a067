//! The command line: the only code that prints, asks or exits.

mod apply;
mod audit;
mod commit;
mod completions;
mod dispatch;
mod doctor;
mod drive;
mod exit;
mod fork;
mod hooks;
mod inputs;
mod lint;
mod lint_hook;
mod log;
mod manual;
mod open;
mod options;
mod overview;
mod pick;
mod plan;
mod print;
mod questions;
mod recover;
mod render;
mod review;
mod run;
mod run_hook;
mod screen;
mod setup;
mod show;
mod target;
mod undo;
mod verify;

pub use dispatch::main;
use exit::CommandResult;
use open::{accept_settings, find_repo, load_settings, open_repo};
