//! How the user names an issue or a pull request.

use std::str::FromStr;

use super::platform::Subject;
use super::platforms;
use crate::model::halt::ForgeHalt;
use crate::model::{ForgeKind, Halt};
use crate::repo::Address;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Target {
    pub number: u64,
    /// `None` for a number that could be either.
    pub subject: Option<Subject>,
    /// The forge that a prefix names, as in `gitlab:12`.
    pub(super) named: Option<ForgeKind>,
    /// The forge that the shape of a URL points to.
    pub(super) implied: Option<ForgeKind>,
    /// The repository, when a URL gave one.
    pub(super) repository: Option<Address>,
}

/// What stands between the repository and the number in a URL, each with the forge that it points to.
fn url_sections() -> Vec<(&'static str, Subject, Option<ForgeKind>)> {
    let mut platforms: Vec<_> = platforms::all().collect();
    // A path with subgroups may hold what looks like another forge's section, so such a forge is tried first.
    platforms.sort_by_key(|platform| !platform.has_subgroups);
    let mut sections = Vec::new();
    for platform in platforms {
        let implied = platform.can_self_host.then_some(platform.kind);
        sections.extend(platform.url_sections.iter().map(|&(section, subject)| (section, subject, implied)));
    }
    sections.push(("/issues/", Subject::Issue, None));
    sections
}

impl Target {
    pub fn pull(number: u64) -> Self {
        Self { number, subject: Some(Subject::Pull), ..Self::default() }
    }

    /// `host/owner/name`, when a URL gave one.
    pub fn place(&self) -> Option<String> {
        self.repository.as_ref().map(|address| format!("{}/{}", address.authority(), address.path))
    }

    pub fn from_url(text: &str) -> Option<Self> {
        let address = Address::parse(text).filter(|address| address.scheme.is_some())?;
        url_sections().into_iter().find_map(|(section, subject, implied)| {
            let (path, rest) = address.path.rsplit_once(section).filter(|(path, _)| path.contains('/'))?;
            Some(Self {
                number: number(rest.split(['/', '.']).next()?)?,
                subject: Some(subject),
                named: None,
                implied,
                repository: Some(Address { path: path.to_owned(), ..address.clone() }),
            })
        })
    }

    fn from_number(text: &str) -> Option<Self> {
        let (named, text) = match text.split_once(':') {
            Some((prefix, rest)) => {
                let &(_, kind) = ForgeKind::NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(prefix))?;
                (Some(kind), rest)
            }
            None => (None, text),
        };
        let number = number(text.strip_prefix(['#', '!']).unwrap_or(text))?;
        Some(Self { number, subject: text.starts_with('!').then_some(Subject::Pull), named, ..Self::default() })
    }
}

fn number(digits: &str) -> Option<u64> {
    if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let number: i32 = digits.parse().ok()?;
    u64::try_from(number).ok().filter(|&number| number > 0)
}

impl FromStr for Target {
    type Err = Halt;

    fn from_str(text: &str) -> Result<Self, Halt> {
        Self::from_url(text.trim()).or_else(|| Self::from_number(text.trim())).ok_or_else(|| {
            // A URL may hold a password before an `@`, which must not be shown.
            let text = text.rsplit('@').next().unwrap_or_default().to_owned();
            ForgeHalt::BadTarget { text }.into()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Target;

    #[test]
    fn reads_every_spelling() {
        for (text, wanted) in [
            ("12", "None None "),
            ("#12", "None None "),
            ("!12", "Some(Pull) None "),
            ("Forgejo:12", "None Some(Forgejo) "),
            ("gitlab:!12", "Some(Pull) Some(GitLab) "),
            ("https://h.test/a/b/pull/12/files?w=1#r3", "Some(Pull) Some(GitHub) a/b"),
            ("https://h.test/a/pull/pulls/12", "Some(Pull) Some(Gitea) a/pull"),
            ("https://h.test/a/sub/b/-/merge_requests/12/diffs", "Some(Pull) Some(GitLab) a/sub/b"),
            ("https://h.test/a/sub/b/-/issues/12", "Some(Issue) Some(GitLab) a/sub/b"),
            ("https://h.test/a/b/pull-requests/12/title", "Some(Pull) None a/b"),
            ("http://h.test:3000/a/b/issues/12/", "Some(Issue) None a/b"),
        ] {
            let target: Target = text.parse().unwrap();
            let path = target.repository.map(|at| at.path).unwrap_or_default();
            assert_eq!(format!("{:?} {:?} {path}", target.subject, target.named.or(target.implied)), wanted, "{text}");
            assert_eq!(target.number, 12, "{text}");
        }
        for bad in ["", "0", "+1", "##1", "1x", "99999999999", "svn:1", "https://h.test/a/b", "https://h.test/pull/1"] {
            assert!(bad.parse::<Target>().is_err(), "{bad}");
        }
    }
}
