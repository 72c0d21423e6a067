//! Which forge holds a repository, and where.
//!
//! A project is only ever made from a remote of the checkout, so a URL in the input or in a comment cannot
//! send a token elsewhere.

use std::rc::Rc;

use super::api::capture;
use super::endpoint::{Endpoint, host_in};
use super::error::Result;
use super::interface::Forge;
use super::platform::Platform;
use super::platforms;
use super::target::Target;
use crate::config::Settings;
use crate::model::halt::ForgeHalt;
use crate::model::{ForgeKind, Halt, Observer};
use crate::os::Cmd;
use crate::repo::{Address, Remote};

#[derive(Debug, Clone)]
pub struct Project {
    pub platform: &'static Platform,
    pub remote: Remote,
    /// The forge's front page.
    site: Address,
    /// `owner/name`, with any subgroups between.
    pub path: String,
}

impl Project {
    /// The project that a target is in: that of the remote which its URL names, or else that of the first remote.
    pub fn of_target(remotes: &[Remote], settings: &Settings, target: &Target) -> Result<Self> {
        Self::at(remote_of(remotes, settings, target)?, settings, target)
    }

    /// Fails if the target itself names a repository or a forge that is not this checkout's.
    pub fn check(remotes: &[Remote], settings: &Settings, target: &Target) -> std::result::Result<(), Halt> {
        let remote = match remote_of(remotes, settings, target) {
            Err(ForgeHalt::NoRemote) => return Ok(()),
            found => found?,
        };
        if let Some(named) = target.named
            && let Ok((site, _)) = site_and_path(&remote.address, settings)
            && let Some(actual) = known_kind(&site, settings)
            && platforms::of(actual).api != platforms::of(named).api
        {
            return Err(ForgeHalt::WrongForge { remote: remote.name.clone(), actual, named }.into());
        }
        Ok(())
    }

    fn at(remote: &Remote, settings: &Settings, target: &Target) -> Result<Self> {
        let (site, path) = site_and_path(&remote.address, settings)?;
        let kind = known_kind(&site, settings)
            .or(target.named)
            .or_else(|| kind_by_host_name(&site.host))
            .or(target.implied)
            .or_else(|| kind_by_probing(&site))
            .ok_or_else(|| ForgeHalt::UnknownForge { host: site.authority() })?;
        Ok(Self { platform: platforms::of(kind), remote: remote.clone(), site, path })
    }

    #[cfg(test)]
    pub fn of_url(url: &str, kind: ForgeKind) -> Self {
        let remote = Remote { name: "origin".into(), address: Address::parse(url).unwrap() };
        Self::at(&remote, &Settings { forge: Some(kind), ..Settings::default() }, &Target::default()).unwrap()
    }

    /// The client for this repository. It asks the forge nothing yet, but fails if a program or a login is missing.
    pub fn connect<'a>(&self, observer: &'a dyn Observer) -> Result<Rc<dyn Forge + 'a>> {
        let platform = self.platform;
        let endpoint = Endpoint { kind: platform.kind, login: platform.login, site: &self.site, path: &self.path };
        (platform.connect)(&endpoint, observer)
    }

    /// The project of another remote, if that is on the same forge.
    pub fn on_same_forge(&self, remote: &Remote, settings: &Settings) -> Option<Self> {
        let (site, path) = site_and_path(&remote.address, settings).ok()?;
        (site.host == self.site.host).then(|| Self { remote: remote.clone(), path, ..self.clone() })
    }

    /// Another repository on the same forge, to ask about its issues.
    pub fn sibling(&self, path: &str) -> Self {
        Self { path: path.to_owned(), ..self.clone() }
    }

    /// The path of the repository that a URL is in, if that is on this forge.
    pub fn path_in(&self, url: &Target) -> Option<String> {
        let address = url.repository.as_ref()?;
        let host = public_host(&address.host).unwrap_or(&address.host);
        if host != self.site.host || address.port != self.site.port {
            return None;
        }
        match self.site.path.as_str() {
            "" => Some(address.path.clone()),
            prefix => Some(address.path.strip_prefix(prefix)?.strip_prefix('/')?.to_owned()),
        }
    }

    /// `PR #12`, or `MR !12`.
    pub fn pull_name(&self, number: u64) -> String {
        format!("{} {}{number}", self.platform.pull_noun, self.platform.pull_sigil)
    }

    pub fn pull_noun(&self) -> &'static str {
        self.platform.pull_noun
    }
}

fn remote_of<'r>(remotes: &'r [Remote], settings: &Settings, target: &Target) -> Result<&'r Remote> {
    let Some(wanted) = &target.repository else { return remotes.first().ok_or(ForgeHalt::NoRemote) };
    let is_wanted = |remote: &&Remote| {
        let Ok((site, path)) = site_and_path(&remote.address, settings) else { return false };
        // An SSH remote says nothing of the port that the web pages are on.
        let is_ssh = remote.address.scheme.is_none();
        site.host == public_host(&wanted.host).unwrap_or(&wanted.host)
            && (is_ssh || site.port == wanted.port)
            && format!("{}/{path}", site.path).trim_start_matches('/').eq_ignore_ascii_case(&wanted.path)
    };
    let not_a_remote = || ForgeHalt::NotARemote { repository: format!("{}/{}", wanted.authority(), wanted.path) };
    remotes.iter().find(is_wanted).ok_or_else(not_a_remote)
}

/// The forge's front page, and the repository's path under it.
fn site_and_path(remote: &Address, settings: &Settings) -> Result<(Address, String)> {
    let is_ssh = remote.scheme.is_none();
    let mut public = public_host(&remote.host);
    if public.is_none() && is_ssh {
        public = behind_ssh_alias(&remote.host);
    }
    let site = match (public, &settings.forge_url) {
        (Some(host), _) => Address { scheme: None, host: host.to_owned(), port: None, path: String::new() },
        (None, None) => Address { path: String::new(), ..remote.clone() },
        (None, Some(url)) => Address::parse(url).filter(|site| site.scheme.is_some()).ok_or(ForgeHalt::BadForgeUrl)?,
    };
    // An SSH remote's host may be an alias, so it need not match `fix.forgeUrl`.
    if is_ssh {
        return Ok((site, remote.path.clone()));
    }
    if public.is_none() && site.host != remote.host {
        return Err(ForgeHalt::ForgeUrlOnOtherHost { url_host: site.host, remote_host: remote.host.clone() });
    }
    // A forge that is served under a path has that path in its web remotes too.
    let below_site = remote.path.strip_prefix(&format!("{}/", site.path)).filter(|path| path.contains('/'));
    let path = below_site.unwrap_or(&remote.path).to_owned();
    Ok((site, path))
}

/// The public service that this host belongs to, if any.
fn public_host(host: &str) -> Option<&'static str> {
    let bare = ["www.", "ssh.", "altssh."].iter().find_map(|prefix| host.strip_prefix(prefix)).unwrap_or(host);
    platforms::all().map(|platform| platform.public_host).find(|public| *public == bare)
}

/// The public service that an alias in the user's SSH configuration stands for, if any.
fn behind_ssh_alias(alias: &str) -> Option<&'static str> {
    // `ssh -G` prints a host's settings without connecting.
    let settings = capture(Cmd::new("ssh").args(["-G", "--", alias])).ok()?.stdout;
    public_host(String::from_utf8_lossy(&settings).lines().find_map(|line| line.strip_prefix("hostname "))?)
}

/// The forge that needs no guess: a public service, or the one in `fix.forge`.
fn known_kind(site: &Address, settings: &Settings) -> Option<ForgeKind> {
    let public = platforms::all().find(|platform| platform.public_host == site.host);
    public.map(|platform| platform.kind).or(settings.forge)
}

/// Guesses from a variable such as `GH_HOST`, then from a name such as `gitlab.example.com`.
fn kind_by_host_name(host: &str) -> Option<ForgeKind> {
    let candidates = || platforms::all().filter(|platform| platform.can_self_host);
    candidates()
        .find(|platform| platform.host_variable.and_then(host_in).as_deref() == Some(host))
        .or_else(|| candidates().find(|platform| host.split(['.', '-']).any(|label| label == platform.kind.name())))
        .or_else(|| candidates().find(|platform| platform.host_suffix.is_some_and(|suffix| host.ends_with(suffix))))
        .map(|platform| platform.kind)
}

fn kind_by_probing(site: &Address) -> Option<ForgeKind> {
    platforms::all().filter_map(|platform| platform.probe).find_map(|probe| probe(site))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::forge::endpoint::site_url;

    fn found(remote: &str, forge_url: Option<&str>, target: &str) -> String {
        let remotes = [Remote { name: "origin".into(), address: Address::parse(remote).unwrap() }];
        let settings = Settings { forge_url: forge_url.map(str::to_owned), ..Settings::default() };
        let target = target.parse().unwrap();
        match Project::check(&remotes, &settings, &target)
            .and_then(|()| Ok(Project::at(&remotes[0], &settings, &target)?))
        {
            Ok(project) => format!("{} {} {}", project.platform.kind.name(), site_url(&project.site), project.path),
            Err(halt) => halt.to_string(),
        }
    }

    #[test]
    fn the_remote_decides_where_requests_go() {
        let (sub, other) = (Some("http://h.test:81/git/"), "h.test:1/a/b is not a remote of this repository");
        for (remote, forge_url, target, wanted) in [
            ("git@github.com:a/b.git", None, "1", "github https://github.com a/b"),
            ("ssh://git@altssh.gitlab.com:443/a/s/b", sub, "!1", "gitlab https://gitlab.com a/s/b"),
            ("https://me@bitbucket.org/a/b.git", None, "1", "bitbucket https://bitbucket.org a/b"),
            ("https://codeberg.org/a/b", None, "gitea:1", "forgejo https://codeberg.org a/b"),
            ("https://gitlab.h.test:8443/a/b", None, "1", "gitlab https://gitlab.h.test:8443 a/b"),
            ("https://h.test/a/b", None, "https://h.test/A/B/pull/1", "github https://h.test a/b"),
            ("https://h.test/git/a/b", sub, "gitea:1", "gitea http://h.test:81/git a/b"),
            ("git@h.test:git/b", sub, "http://h.test:81/git/git/b/pulls/1", "gitea http://h.test:81/git git/b"),
            ("https://h.test/a/b", None, "https://h.test:1/a/b/pull/1", other),
            ("https://github.com/a/b", None, "gitlab:1", "origin is on github, not on gitlab"),
            ("https://x.test/a/b", sub, "gitea:1", "fix.forgeUrl is on h.test, but the remote is on x.test"),
        ] {
            assert_eq!(found(remote, forge_url, target), wanted, "{remote} {target}");
        }
    }
}
