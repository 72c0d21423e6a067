//! The result of a call to a forge.

use crate::model::halt::ForgeHalt;

pub type Result<T> = std::result::Result<T, ForgeHalt>;

/// Turns the error for something that is not there, or not for us to see, into `None`.
pub fn if_allowed<T>(answer: Result<T>) -> Result<Option<T>> {
    match answer {
        Ok(found) => Ok(Some(found)),
        Err(error) if matches!(error.status(), Some(403 | 404)) => Ok(None),
        Err(error) => Err(error),
    }
}
