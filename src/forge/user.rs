//! An account on a forge.

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct User {
    /// The forge's own id, where its calls need one.
    pub id: String,
    /// Unique on the forge. Empty for a deleted account.
    pub login: String,
    pub name: String,
    /// An address that the forge credits to this account.
    pub email: String,
}
