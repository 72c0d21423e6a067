//! Reads results from what runners print and write.

pub mod cargo;
pub mod go;
pub mod junit;
mod minitest;
mod pytest;
pub mod reports;
pub mod tap;
mod totals;
mod unittest;

use super::results::Tally;

/// Output of this length may have lost its middle.
const LONGEST_WHOLE_OUTPUT: usize = 3 << 20;

/// Reads the output of a command that may have run any runners. Each reader passes over the lines of the others.
pub fn read_any(output: &str) -> Tally {
    read_with(&[pytest::read, unittest::read, cargo::read, go::read, minitest::read, tap::read], output)
}

pub fn read_with(readers: &[fn(&str, &mut Tally)], output: &str) -> Tally {
    let mut tally = Tally::default();
    for read in readers {
        read(output, &mut tally);
    }
    if output.len() >= LONGEST_WHOLE_OUTPUT {
        tally.stop_early();
    }
    tally
}
