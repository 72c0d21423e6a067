//! How items refer to each other.

/// An item's place in its run. The order of ids is the fixed order of the commits.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ItemId(pub usize);
