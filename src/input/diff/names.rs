//! Which file a part of a diff is about.

use crate::input::error::{Error, Result, excerpt};

/// The header lines that name the file, as written.
#[derive(Default)]
pub struct Names<'a> {
    /// What follows `diff --git`.
    pub git: Option<&'a str>,
    /// What follows `---` and `+++`.
    pub sides: Option<(&'a str, &'a str)>,
    pub rename_from: Option<&'a str>,
    pub rename_to: Option<&'a str>,
}

/// Drops the time that `diff -u` puts after a tab.
fn without_time(side: &str) -> &str {
    side.split('\t').next().unwrap_or(side).trim()
}

fn is_absent(side: &str) -> bool {
    without_time(side) == "/dev/null"
}

impl Names<'_> {
    /// Whether the old side and the new side are `/dev/null`.
    pub fn absent_sides(&self) -> (bool, bool) {
        self.sides.map_or((false, false), |(old, new)| (is_absent(old), is_absent(new)))
    }

    /// The file's path before any rename. `cited` is the finding's file.
    pub fn path(&self, cited: Option<&str>) -> Result<String> {
        let unnamed = || Error::new("no file is named", "add `--- a/PATH` and `+++ b/PATH` lines, or `file`");
        if let Some(from) = self.rename_from {
            return unquote(from);
        }
        // Without a rename, the two names on git's line are equally long.
        let halves = self.git.map(str::trim).and_then(|both| both.split_at_checked(both.len() / 2));
        let halves = halves.and_then(|(old, new)| Some((old, new.strip_prefix(' ')?)));
        let (old, new) = match (self.sides, halves) {
            (Some((old, new)), _) if !is_absent(old) && !is_absent(new) => (old, new),
            (_, Some(halves)) => halves,
            (Some((old, new)), None) if is_absent(old) != is_absent(new) => {
                let (side, prefix) = if is_absent(old) { (new, "b/") } else { (old, "a/") };
                let path = unquote(without_time(side))?;
                // The finding's own file may really be in a directory called `a` or `b`.
                if cited == Some(&path) {
                    return Ok(path);
                }
                return Ok(path.strip_prefix(prefix).unwrap_or(&path).to_owned());
            }
            (None, None) if self.git.is_none() => return cited.map(str::to_owned).ok_or_else(unnamed),
            _ => return Err(unnamed()),
        };
        let (old, new) = (unquote(without_time(old))?, unquote(without_time(new))?);
        common(&old, &new).map(str::to_owned).ok_or_else(|| {
            let message = format!("two files are named: {} and {}", excerpt(&old), excerpt(&new));
            Error::new(message, "name one file, or add `rename from` and `rename to` lines")
        })
    }
}

/// The one path that both sides stand for, as with `a/x` and `b/x`, or `x.orig` and `x`.
fn common<'a>(old: &'a str, new: &'a str) -> Option<&'a str> {
    let without_top_dir = |path: &'a str| path.split_once('/').map(|(_, without_top_dir)| without_top_dir);
    let is_copy_of = |copy: &str, path: &str| {
        copy.strip_prefix(path).is_some_and(|suffix| matches!(suffix, ".orig" | ".old" | ".bak" | ".new" | "~"))
    };
    if old == new || is_copy_of(old, new) {
        Some(new)
    } else if is_copy_of(new, old) {
        Some(old)
    } else if without_top_dir(old) == without_top_dir(new) {
        without_top_dir(old)
    } else {
        None
    }
}

/// Undoes git's C-style quoting.
pub fn unquote(path: &str) -> Result<String> {
    let Some(inside) = path.strip_prefix('"').and_then(|path| path.strip_suffix('"')) else {
        return Ok(path.to_owned());
    };
    let bytes = match gix_quote::ansi_c::undo(path.into()) {
        Ok((unquoted, length)) if length == path.len() => unquoted.to_vec(),
        // Git would not have written this. People escape other characters too, such as a space.
        _ => inside.replace('\\', "").into_bytes(),
    };
    String::from_utf8(bytes).map_err(|_| {
        let next = "commit that change on another branch, and land it with `git fix pick`";
        Error::new(format!("a path is not UTF-8: {}", excerpt(path)), next)
    })
}

#[cfg(test)]
mod tests {
    use super::unquote;

    #[test]
    fn quoted_paths_are_read_as_git_or_a_person_wrote_them() {
        for (written, path) in [
            (r#""caf\303\251\t\"\\.py""#, "café\t\"\\.py"),
            (r#""my\ file.py""#, "my file.py"),
            (r#""a"b.py""#, "a\"b.py"),
            (r#""open.py"#, "\"open.py"),
        ] {
            assert_eq!(unquote(written).as_deref(), Ok(path));
        }
    }
}
