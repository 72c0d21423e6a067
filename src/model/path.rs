//! Paths inside a repository.

use std::ffi::OsStr;
use std::fmt;
use std::path::Path;

use gix_validate::path::component;

use crate::os;

/// A path from the repository's root, as git stores it: bytes separated by `/`.
///
/// It is never empty and has no `.`, `..` or `.git` component, so joining it to
/// a directory cannot name anything outside of it, symbolic links aside.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RepoPath(Vec<u8>);

impl RepoPath {
    pub fn new(bytes: impl Into<Vec<u8>>) -> Option<Self> {
        let bytes = bytes.into();
        let valid = bytes
            .split(|&b| b == b'/')
            .all(|part| !matches!(part, b"" | b"." | b"..") && !part.contains(&0) && !Self::names_git_dir(part));
        valid.then_some(Self(bytes))
    }

    /// Whether some file system would take this component for `.git`.
    pub fn names_git_dir(component: &[u8]) -> bool {
        // Gix tries the rules of HFS+ and of NTFS one at a time, and stops at a backslash only under the rules
        // of Windows, which refuse ordinary names too. Both are handled here, so that a mixture is refused as well.
        let name: String = String::from_utf8_lossy(component)
            .chars()
            .take_while(|&c| c != '\\')
            .filter(|&c| !hfs_ignores(c))
            .collect();
        let rules = component::Options { protect_windows: false, protect_hfs: true, protect_ntfs: true };
        matches!(gix_validate::path::component(name.as_str().into(), None, rules), Err(component::Error::DotGitDir))
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn as_path(&self) -> &Path {
        os::path_from_bytes(&self.0)
    }

    pub fn components(&self) -> impl DoubleEndedIterator<Item = &[u8]> {
        self.0.split(|&b| b == b'/')
    }

    pub fn parent(&self) -> Option<Self> {
        let slash = self.0.iter().rposition(|&b| b == b'/')?;
        Some(Self(self.0[..slash].to_vec()))
    }

    pub fn child(&self, name: &OsStr) -> Option<Self> {
        Self::new([&self.0, b"/".as_slice(), os::bytes_of(name.as_ref())].concat())
    }

    /// The directories that hold this path, innermost first.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), Self::parent)
    }

    /// The last component, or `""` if it is not UTF-8.
    pub fn name(&self) -> &str {
        self.as_path().file_name().and_then(OsStr::to_str).unwrap_or("")
    }

    /// The extension in lower case, or `""`.
    pub fn extension(&self) -> String {
        let extension = self.as_path().extension().unwrap_or_default();
        extension.to_string_lossy().to_ascii_lowercase()
    }
}

fn hfs_ignores(c: char) -> bool {
    matches!(c, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}')
}

impl fmt::Display for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&String::from_utf8_lossy(&self.0))
    }
}

impl fmt::Debug for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_path().fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::RepoPath;

    #[test]
    fn refuses_paths_that_escape_or_enter_the_git_directory() {
        for bad in
            ["", "/a", "a//b", "../a", "a/./b", ".git/config", "a/.GIT/x", ".git./x", "GIT~1/x", ".g\u{200c}it/x"]
        {
            assert!(RepoPath::new(bad).is_none(), "{bad}");
        }
        for alias in [".git:stream", ".git . ", ".git\\config", "git~1.", ".g\u{200c}it.", "g\u{feff}it~1"] {
            assert!(RepoPath::new(alias).is_none(), "{alias}");
        }
        for good in
            ["a", ".gitignore", ".github/x.yml", "a b/-c", "aux.c", "c:d", "a\\b", "a?.", "git~2", ".gitmodules"]
        {
            assert!(RepoPath::new(good).is_some(), "{good}");
        }
    }
}
