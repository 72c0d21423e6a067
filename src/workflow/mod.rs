//! What each command does: steers the pipeline's stages, and makes the report.

pub mod apply;
pub mod commit;
pub mod cycle;
pub mod drive;
pub mod export;
pub mod lint;
pub mod pick;
pub mod plan;
pub mod push;
pub mod recover;
pub mod report;
pub mod review;
pub mod rewrite;
pub mod run;
pub mod undo;
pub mod verify;
