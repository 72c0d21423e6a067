//! A run of lines in a file.

use std::fmt;

use serde::Serialize;

/// Lines `first..=last`, counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct LineSpan {
    pub first: usize,
    pub last: usize,
}

#[cfg(test)]
impl LineSpan {
    pub fn one(line: usize) -> Self {
        Self { first: line, last: line }
    }
}

impl fmt::Display for LineSpan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.first == self.last { write!(f, "{}", self.first) } else { write!(f, "{}-{}", self.first, self.last) }
    }
}
