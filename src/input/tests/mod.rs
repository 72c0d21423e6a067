//! Whole inputs and what they read as.

mod doubts;
mod fuzz;
mod hints;
mod limits;
mod messy;
mod reviews;
mod shapes;

use super::read;
use crate::model::{Batch, Edit, Finding, Fix, LineSpan, Op};

fn batch(text: impl AsRef<[u8]>) -> Batch {
    let bytes = text.as_ref();
    read(bytes).unwrap_or_else(|error| panic!("{error:?} in\n{}", String::from_utf8_lossy(bytes)))
}

fn one(text: &str) -> Finding {
    let [finding] = batch(text).findings.try_into().unwrap_or_else(|all| panic!("{all:?} in\n{text}"));
    finding
}

/// The error as `line: message`.
fn error(text: impl AsRef<[u8]>) -> String {
    let error = read(text.as_ref()).expect_err(&String::from_utf8_lossy(text.as_ref()));
    assert!(!error.next.is_empty());
    error.line.map(|line| format!("{line}: ")).unwrap_or_default() + &error.message
}

fn span(first: usize, last: usize) -> LineSpan {
    LineSpan { first, last }
}

fn in_a(op: Op) -> Fix {
    Fix::Edits(vec![Edit { file: "a.py".into(), op }])
}

fn replace(old: &str, new: &str) -> Op {
    Op::Replace { old: old.into(), new: new.into(), all: false, near: None }
}

/// A packet whose `nit` section is this text, which starts on line 6.
fn nits(items: &str) -> String {
    format!("must_fix: []\nshould_fix: []\nconsider:\nmerge_blocking: false\nnit:\n{items}")
}
