//! What a syntax check finds.

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SyntaxResult {
    Pass,
    /// The checker's own message, with the file's path in the repository.
    Fail(String),
    /// Why the file could not be checked. The reason names no file, so that the report can count equal ones.
    Skipped(String),
}
