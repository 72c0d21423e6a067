//! Which forge holds a repository, and where. Only a remote of the checkout makes a project, so a
//! URL from a packet or a comment cannot send a token elsewhere.

use super::api::{Http, capture};
use super::{Error, Target};
use crate::config::Settings;
use crate::model::{ForgeKind, Halt};
use crate::os::Cmd;
use crate::repo::{Address, Remote};

const PUBLIC_HOSTS: [(&str, ForgeKind); 5] = [
    ("github.com", ForgeKind::GitHub),
    ("gitlab.com", ForgeKind::GitLab),
    ("bitbucket.org", ForgeKind::Bitbucket),
    ("codeberg.org", ForgeKind::Forgejo),
    ("gitea.com", ForgeKind::Gitea),
];

#[derive(Debug, Clone)]
pub struct Project {
    pub kind: ForgeKind,
    pub remote: Remote,
    /// The forge's front page.
    pub(super) site: Address,
    /// `owner/name`, with any subgroups between.
    pub path: String,
}

impl Project {
    /// The remote that a target is in: the one that its URL names, or else the first.
    pub fn remote_of<'r>(remotes: &'r [Remote], settings: &Settings, target: &Target) -> Result<&'r Remote, Halt> {
        let Some(wanted) = &target.repository else {
            let none = || Halt::new("no remote is on a forge", "add one: git remote add origin URL");
            return remotes.first().ok_or_else(none);
        };
        let is_wanted = |remote: &&Remote| {
            place(&remote.address, settings).is_ok_and(|(site, path)| {
                let whole = format!("{}/{path}", site.path);
                site.host == public_host(&wanted.host).unwrap_or(&wanted.host)
                    && (site.port == wanted.port || remote.address.scheme.is_none())
                    && whole.trim_start_matches('/').eq_ignore_ascii_case(&wanted.path)
            })
        };
        remotes.iter().find(is_wanted).ok_or_else(|| {
            Halt::new(
                format!("{}/{} is not a remote of this repository", wanted.authority(), wanted.path),
                "run the command in a clone of it, or add it with `git remote add`",
            )
        })
    }

    /// Fails if the target itself names a repository or a forge that is not this checkout's.
    pub fn check(remotes: &[Remote], settings: &Settings, target: &Target) -> Result<(), Halt> {
        let remote = match Self::remote_of(remotes, settings, target) {
            Err(_) if target.repository.is_none() => return Ok(()),
            found => found?,
        };
        let known = place(&remote.address, settings).ok().and_then(|(site, _)| known_kind(&site, settings));
        match known.zip(target.named) {
            Some((known, named)) if family(known) != family(named) => Err(Halt::new(
                format!("{} is on {}, not on {}", remote.name, name(known), name(named)),
                "one run works with one forge: drop the prefix",
            )),
            _ => Ok(()),
        }
    }

    pub fn at(remote: &Remote, settings: &Settings, target: &Target) -> Result<Self, Halt> {
        let (site, path) = place(&remote.address, settings)?;
        let told = known_kind(&site, settings).or(target.named).or_else(|| by_name(&site)).or(target.implied);
        let kind = told.or_else(|| by_asking(&site)).ok_or_else(|| {
            Halt::new(
                format!("cannot tell which forge {} is", site.authority()),
                "set fix.forge to github, gitlab, gitea, forgejo or bitbucket",
            )
        })?;
        Ok(Self { kind, remote: remote.clone(), site, path })
    }

    /// The project of another remote, if that is on the same forge.
    pub fn beside(&self, remote: &Remote, settings: &Settings) -> Option<Self> {
        let (_, path) = place(&remote.address, settings).ok().filter(|(site, _)| site.host == self.site.host)?;
        Some(Self { remote: remote.clone(), path, ..self.clone() })
    }

    #[cfg(test)]
    pub fn of_url(url: &str, kind: ForgeKind) -> Self {
        let remote = Remote { name: "origin".into(), address: Address::parse(url).unwrap() };
        Self::at(&remote, &Settings { forge: Some(kind), ..Settings::default() }, &Target::default()).unwrap()
    }

    /// Another repository on the same forge, to ask about its issues.
    pub fn sibling(&self, path: &str) -> Self {
        Self { path: path.to_owned(), ..self.clone() }
    }

    /// The path of the repository that a URL is in, if that is on this forge.
    pub fn path_in(&self, url: &Target) -> Option<String> {
        let address = url.repository.as_ref()?;
        let host = public_host(&address.host).unwrap_or(&address.host);
        let below = match self.site.path.as_str() {
            "" => Some(address.path.as_str()),
            prefix => address.path.strip_prefix(prefix).and_then(|rest| rest.strip_prefix('/')),
        };
        below.filter(|_| host == self.site.host && address.port == self.site.port).map(str::to_owned)
    }

    /// `PR #12`, or `MR !12`.
    pub fn pull_name(&self, number: u64) -> String {
        format!("{} {}{number}", self.pull_noun(), if self.kind == ForgeKind::GitLab { '!' } else { '#' })
    }

    pub fn pull_noun(&self) -> &'static str {
        if self.kind == ForgeKind::GitLab { "MR" } else { "PR" }
    }

    pub fn forge_name(&self) -> &'static str {
        name(self.kind)
    }

    /// The front page's URL, with no slash at its end.
    pub(super) fn site_url(&self) -> String {
        url(&self.site)
    }

    /// Whether the user has pointed this variable at another host, which its token then belongs to.
    pub(super) fn is_not_host_of(&self, variable: &str) -> bool {
        host_in(variable).is_some_and(|host| host != self.site.host)
    }

    pub(super) fn no_login(&self) -> Error {
        let host = self.site.authority();
        let how = match self.kind {
            ForgeKind::GitHub => format!("gh auth login --hostname {host}"),
            ForgeKind::GitLab => format!("glab auth login --hostname {host}"),
            ForgeKind::Gitea => "GITEA_TOKEN or tea login add".to_owned(),
            ForgeKind::Forgejo => "FORGEJO_TOKEN or tea login add".to_owned(),
            ForgeKind::Bitbucket => "BITBUCKET_TOKEN".to_owned(),
        };
        Error::Unusable(Halt::new(
            format!("forge-auth-missing: authenticate to {} via {how}", self.forge_name()),
            format!("{host} needs a valid login; then run the command again"),
        ))
    }
}

fn name(kind: ForgeKind) -> &'static str {
    ForgeKind::NAMES.iter().find(|(_, known)| *known == kind).map_or("", |(name, _)| name)
}

fn known_kind(site: &Address, settings: &Settings) -> Option<ForgeKind> {
    PUBLIC_HOSTS.iter().find(|(host, _)| *host == site.host).map(|&(_, kind)| kind).or(settings.forge)
}

fn family(kind: ForgeKind) -> ForgeKind {
    if kind == ForgeKind::Forgejo { ForgeKind::Gitea } else { kind }
}

fn url(site: &Address) -> String {
    let url = format!("{}://{}/{}", site.scheme.as_deref().unwrap_or("https"), site.authority(), site.path);
    url.trim_end_matches('/').to_owned()
}

/// The forge's front page, and the repository's path under it.
fn place(remote: &Address, settings: &Settings) -> Result<(Address, String), Halt> {
    let is_web = remote.scheme.is_some();
    let public = public_host(&remote.host).or_else(|| (!is_web).then(|| behind_ssh_alias(&remote.host))?);
    let site = match (public, &settings.forge_url) {
        (Some(host), _) => Address { scheme: None, host: host.to_owned(), port: None, path: String::new() },
        (None, None) => Address { path: String::new(), ..remote.clone() },
        (None, Some(url)) => Address::parse(url).filter(|site| site.scheme.is_some()).ok_or_else(|| {
            Halt::new("fix.forgeUrl is not an http or https address", "set it to the forge's front page")
        })?,
    };
    // An SSH host may be an alias, so there the user's word counts.
    if is_web && public.is_none() && site.host != remote.host {
        return Err(Halt::new(
            format!("fix.forgeUrl is on {}, but the remote is on {}", site.host, remote.host),
            "a token goes only to the remote's host: correct one of them",
        ));
    }
    let below = remote.path.strip_prefix(&format!("{}/", site.path)).filter(|path| is_web && path.contains('/'));
    let path = below.unwrap_or(&remote.path).to_owned();
    Ok((site, path))
}

fn public_host(host: &str) -> Option<&'static str> {
    let bare = ["www.", "ssh.", "altssh."].iter().find_map(|prefix| host.strip_prefix(prefix)).unwrap_or(host);
    PUBLIC_HOSTS.iter().map(|(public, _)| *public).find(|public| *public == bare)
}

/// `ssh -G` prints a host's settings without connecting.
fn behind_ssh_alias(alias: &str) -> Option<&'static str> {
    let (_, settings, _) = capture(Cmd::new("ssh").args(["-G", "--", alias])).ok()?;
    public_host(String::from_utf8_lossy(&settings).lines().find_map(|line| line.strip_prefix("hostname "))?)
}

fn host_in(variable: &str) -> Option<String> {
    let value = std::env::var(variable).ok().filter(|value| !value.is_empty())?;
    let url = if value.contains("://") { value } else { format!("https://{value}") };
    Address::parse(&url).map(|address| address.host)
}

fn by_name(site: &Address) -> Option<ForgeKind> {
    let variables = [("GH_HOST", ForgeKind::GitHub), ("GITLAB_HOST", ForgeKind::GitLab)];
    let by_variable = variables.into_iter().find(|(variable, _)| host_in(variable).as_ref() == Some(&site.host));
    // A self-hosted Bitbucket is Data Center, which has another API.
    let mut names = ForgeKind::NAMES.iter().copied().filter(|(_, kind)| *kind != ForgeKind::Bitbucket);
    let by_label = || names.find(|(name, _)| site.host.split(['.', '-']).any(|label| label == *name));
    by_variable.or_else(by_label).map(|(_, kind)| kind).or(site.host.ends_with(".ghe.com").then_some(ForgeKind::GitHub))
}

/// Asks without a token.
fn by_asking(site: &Address) -> Option<ForgeKind> {
    let http = Http::new("the forge", format!("{}/api/", url(site)), None);
    let is_forgejo = || http.answers_with("forgejo/v1/version", "version");
    http.answers_with("v1/version", "version").then(|| if is_forgejo() { ForgeKind::Forgejo } else { ForgeKind::Gitea })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(remote: &str, forge_url: Option<&str>, target: &str) -> String {
        let remotes = [Remote { name: "origin".into(), address: Address::parse(remote).unwrap() }];
        let settings = Settings { forge_url: forge_url.map(str::to_owned), ..Settings::default() };
        let target = target.parse().unwrap();
        match Project::check(&remotes, &settings, &target).and_then(|()| Project::at(&remotes[0], &settings, &target)) {
            Ok(project) => format!("{} {} {}", project.forge_name(), project.site_url(), project.path),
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
