//! Who else has a claim on a repository's hooks.

/// A hook manager, or another reason why the hooks directory is not this clone's to change.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HookOwner {
    Husky,
    Lefthook,
    Overcommit,
    PreCommit,
    /// The directory is committed, so a change reaches everyone who works on the project.
    Tracked,
    /// The directory serves the user's other repositories too.
    Shared,
}

impl HookOwner {
    pub fn name(self) -> &'static str {
        match self {
            Self::Husky => "husky",
            Self::Lefthook => "lefthook",
            Self::Overcommit => "overcommit",
            Self::PreCommit => "pre-commit",
            Self::Tracked => "tracked",
            Self::Shared => "shared",
        }
    }

    /// Why a shim is not installed there.
    pub fn claim(self) -> String {
        match self {
            Self::Tracked => "the hooks directory is tracked".into(),
            Self::Shared => "the hooks directory is shared with other repositories".into(),
            manager => format!("managed by {}", manager.name()),
        }
    }
}
