//! Why a path that a finding names is not written.

use std::fmt;

use crate::model::path::RepoPath;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BadPath {
    /// The path as the finding has it.
    pub written: String,
    pub fault: PathFault,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum PathFault {
    /// An absolute path that does not lead through the repository's root.
    Elsewhere,
    /// A relative path with too many `..`.
    ClimbsOut,
    LinksOut,
    InGitDirectory,
    Invalid,
    InSubmodule(RepoPath),
    Link,
    Directory,
    BelowFile(RepoPath),
    NotNamed,
    /// It is the end of several files' paths.
    SeveralFiles,
}

impl fmt::Display for BadPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ", self.written)?;
        match &self.fault {
            PathFault::Elsewhere => f.write_str(
                "is outside the repository; correct the path, or pass --root if it was written in another checkout",
            ),
            PathFault::ClimbsOut => f.write_str("is outside the repository; correct the path"),
            PathFault::LinksOut => f.write_str("links out of the repository; fix it there"),
            PathFault::InGitDirectory => f.write_str("is inside .git, which is never written"),
            PathFault::Invalid => f.write_str("is not a valid path"),
            PathFault::InSubmodule(path) => write!(f, "is in the submodule {path}; run git fix there"),
            PathFault::Link => f.write_str("is a symbolic link; change it by hand"),
            PathFault::Directory => f.write_str("is a directory; name a file"),
            PathFault::BelowFile(path) => write!(f, "is below the file {path}; correct the path"),
            PathFault::SeveralFiles => f.write_str("could be several files; give its path from the root"),
            PathFault::NotNamed => f.write_str("is not a file of this finding"),
        }
    }
}
