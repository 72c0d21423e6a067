//! The two dialogues of a run: one about each finding, and one before landing.

pub mod approve;
pub mod confirm;
