//! One reader for each linter's format. Each has a `FORMAT`, which the table in `input/formats.rs` lists.

pub mod ast_grep;
pub mod cargo;
pub mod checkstyle;
pub mod clang_tidy;
mod edits;
pub mod eslint;
pub mod go_vet;
pub(super) mod human_output;
pub mod lines;
pub mod rdjson;
pub mod ruff;
pub mod sarif;
pub mod semgrep;
pub mod shellcheck;
mod structure;
pub mod typos;
