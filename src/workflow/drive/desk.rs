//! How a run of `drive` talks to the user.

use anyhow::Result;

/// The person who watches a run.
pub trait Desk {
    fn say(&self, line: &str);
    fn can_ask(&self) -> bool;
    /// Shows `shown`, then asks whether it is all right to do what `question` says.
    fn agrees(&self, question: &str, shown: &str) -> Result<bool>;
}
