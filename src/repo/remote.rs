//! Remotes: where they are, what they hold, and pushing to them. Nothing here forces or moves a local branch.

use anyhow::{Result, bail};
use url::Url;

use super::{Id, Repo, parse_id};
use crate::os::Cmd;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Remote {
    /// What git calls it: a name, or the address where a branch's settings give only that.
    pub name: String,
    pub address: Address,
}

/// Where a repository is on the network, without any login.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Address {
    /// `http` or `https`; `None` for a protocol that says nothing about the web server.
    pub scheme: Option<String>,
    pub host: String,
    /// The web server's port, if it is not the scheme's own.
    pub port: Option<u16>,
    /// No slash at either end, and no `.git`.
    pub path: String,
}

impl Address {
    /// Reads a URL, or scp's `user@host:path`. A local path is `None`.
    pub fn parse(text: &str) -> Option<Self> {
        let url = match text.split_once(':')? {
            (_, rest) if rest.starts_with("//") => Url::parse(text),
            (host, path) if !host.contains('/') && !path.starts_with(':') => {
                Url::parse(&format!("ssh://{host}/{path}"))
            }
            _ => return None,
        };
        let url = url.ok().filter(|url| url.scheme() != "file")?;
        let is_web = matches!(url.scheme(), "http" | "https");
        let path = percent_encoding::percent_decode_str(url.path()).decode_utf8().ok()?;
        let path = path.trim_matches('/');
        Some(Self {
            scheme: is_web.then(|| url.scheme().to_owned()),
            host: url.host_str().filter(|host| !host.is_empty())?.to_ascii_lowercase(),
            port: url.port().filter(|_| is_web),
            path: path.strip_suffix(".git").unwrap_or(path).to_owned(),
        })
    }

    /// The host, and the port if there is one.
    pub fn authority(&self) -> String {
        self.port.map_or_else(|| self.host.clone(), |port| format!("{}:{port}", self.host))
    }
}

/// What a local branch follows.
pub struct Upstream {
    pub remote: Remote,
    /// The full name of the ref on the remote.
    pub name: String,
}

impl Repo {
    /// The remotes that are on the network, `origin` first.
    pub fn network_remotes(&self) -> Result<Vec<Remote>> {
        let mut names = self.remotes()?;
        names.sort_by_key(|name| name != "origin");
        names.iter().filter_map(|name| self.remote(name).transpose()).collect()
    }

    fn remote(&self, name: &str) -> Result<Option<Remote>> {
        // `insteadOf` may spell out a short name, or lead from the real address to a local mirror.
        let rewritten = self.git(["ls-remote", "--get-url", "--", name]).answer()?;
        let written = self.setting(&format!("remote.{name}.url"))?;
        let address = [rewritten, written].iter().flatten().find_map(|url| Address::parse(url));
        Ok(address.map(|address| Remote { name: name.to_owned(), address }))
    }

    fn setting(&self, key: &str) -> Result<Option<String>> {
        self.git(["config", "--get", key]).answer()
    }

    pub fn upstream(&self, branch: &str) -> Result<Option<Upstream>> {
        let [remote, name] = ["remote", "merge"].map(|key| self.setting(&format!("branch.{branch}.{key}")));
        // An address with a password would put it on git's command line.
        let remote = remote?.filter(|remote| Url::parse(remote).ok().is_none_or(|url| url.password().is_none()));
        let (Some(remote), Some(name)) = (remote, name?) else { return Ok(None) };
        Ok(self.remote(&remote)?.map(|remote| Upstream { remote, name }))
    }

    /// Where the remote has the branch now.
    pub fn remote_tip(&self, remote: &Remote, branch: &str) -> Result<Option<Id>> {
        let wanted = format!("refs/heads/{branch}");
        let listed = self.git(["ls-remote", "--", &remote.name, &wanted]).text()?;
        let tip = listed.lines().filter_map(|line| line.split_once('\t')).find(|(_, name)| *name == wanted);
        tip.map(|(id, _)| parse_id(id)).transpose()
    }

    /// The branch's tip on the remote, with its history brought in. No ref changes.
    pub fn fetch_branch(&self, remote: &Remote, branch: &str) -> Result<Option<Id>> {
        let Some(tip) = self.remote_tip(remote, branch)? else { return Ok(None) };
        if self.commit_named(&tip.to_string())?.is_none() {
            self.fetch(remote, &format!("refs/heads/{branch}"))?;
        }
        Ok(Some(tip))
    }

    /// A commit by its id or the start of it. Any other name, which a forge has no business giving, is `None`.
    pub fn commit_with_id(&self, hex: &str) -> Result<Option<Id>> {
        if is_id(hex) { self.commit_named(hex) } else { Ok(None) }
    }

    /// Like [`Self::commit_with_id`], but asks the remote for one that is not here.
    pub fn fetch_commit(&self, remote: &Remote, hex: &str) -> Result<Option<Id>> {
        match self.commit_with_id(hex)? {
            // A remote may refuse a commit that no branch holds any more.
            None if is_id(hex) && self.fetch(remote, hex).is_ok() => self.commit_named(hex),
            found => Ok(found),
        }
    }

    fn fetch(&self, remote: &Remote, what: &str) -> Result<()> {
        self.git(["fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-auto-gc"])
            .args(["--no-recurse-submodules", "--refmap=", "--", &remote.name, what])
            .run()
    }

    /// Fails unless the remote would let us in to push.
    pub fn check_push(&self, remote: &Remote, commit: Id, branch: &str) -> Result<()> {
        self.push_with(&["--dry-run"], remote, commit, branch)
    }

    /// Moves the remote's branch forward to `commit`, or fails.
    pub fn push(&self, remote: &Remote, commit: Id, branch: &str) -> Result<()> {
        self.push_with(&[], remote, commit, branch)
    }

    fn push_with(&self, flags: &[&str], remote: &Remote, commit: Id, branch: &str) -> Result<()> {
        self.git(["push", "--quiet", "--no-follow-tags", "--recurse-submodules=no"])
            .args(flags)
            .args(["--", &remote.name, &format!("{commit}:refs/heads/{branch}")])
            .run()
    }

    /// Runs the user's pre-push hook. `git push` would hand it, and the tests that it starts, our forge tokens.
    pub fn pre_push(&self, remote: &Remote, branch: &str, old: Id, new: Id) -> Result<()> {
        if self.hook("pre-push")?.is_none() {
            return Ok(());
        }
        let url = self.git(["remote", "get-url", "--push", "--", &remote.name]).answer()?;
        let output = Cmd::shell("\"$@\" 2>&1")
            .arg(self.hooks_dir()?.join("pre-push"))
            .args([&remote.name, url.as_ref().unwrap_or(&remote.name)])
            .dir(&self.root)
            .input(format!("{new} {new} refs/heads/{branch} {old}\n"))
            .capture()?;
        if !output.status.success() {
            bail!("the pre-push hook refused\n{}", String::from_utf8_lossy(&output.stdout));
        }
        Ok(())
    }

    /// The commits that `tip` has and `other` lacks, newest first, each with its message.
    pub fn commits_beyond(&self, other: Id, tip: Id) -> Result<Vec<(Id, String)>> {
        let range = format!("{other}..{tip}");
        let log = self.git(["rev-list", "--topo-order", "--no-commit-header", "--format=%H%x00%B%x00", &range, "--"]);
        let log = log.text()?;
        let parts: Vec<&str> = log.split('\0').collect();
        parts.chunks_exact(2).map(|fields| Ok((parse_id(fields[0])?, fields[1].to_owned()))).collect()
    }
}

fn is_id(hex: &str) -> bool {
    hex.len() >= 7 && hex.bytes().all(|byte| byte.is_ascii_hexdigit())
}

#[cfg(test)]
mod tests {
    use super::Address;

    #[test]
    fn reads_every_form_of_address_and_drops_the_login() {
        for (text, wanted) in [
            ("https://me:secret@Host.test:8443/a/b.git/", Some("https host.test:8443 a/b")),
            ("http://host.test:80/a/b%20c", Some("http host.test a/b c")),
            ("ssh://git@host.test:2222/a/sub/b.git", Some(" host.test a/sub/b")),
            ("git@host.test:a/b.git", Some(" host.test a/b")),
            ("host.test:/22/b", Some(" host.test 22/b")),
            ("/srv/a:b.git", None),
            ("../b.git", None),
            ("file://host.test/b.git", None),
            ("helper::https://host.test/a/b", None),
        ] {
            let shown = |at: Address| format!("{} {} {}", at.scheme.as_deref().unwrap_or(""), at.authority(), at.path);
            assert_eq!(Address::parse(text).map(shown).as_deref(), wanted, "{text}");
        }
    }
}
