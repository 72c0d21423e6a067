//! Tests of detection, of every runner, and of the readers of plain output.

mod detection;
mod output;
mod project;
mod samples;
