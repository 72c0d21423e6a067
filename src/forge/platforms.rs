//! The table of forges. `ForgeKind` has the name that each goes by in `fix.forge`.

use super::platform::Platform;
use super::{bitbucket, gitea, github, gitlab};
use crate::model::ForgeKind;

pub fn of(kind: ForgeKind) -> &'static Platform {
    match kind {
        ForgeKind::GitHub => &github::GITHUB,
        ForgeKind::GitLab => &gitlab::GITLAB,
        ForgeKind::Gitea => &gitea::GITEA,
        ForgeKind::Forgejo => &gitea::FORGEJO,
        ForgeKind::Bitbucket => &bitbucket::BITBUCKET,
    }
}

pub fn all() -> impl Iterator<Item = &'static Platform> {
    ForgeKind::NAMES.iter().map(|&(_, kind)| of(kind))
}
