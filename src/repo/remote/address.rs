//! The address of a repository on the network.

use url::Url;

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
            port: if is_web { url.port() } else { None },
            path: path.strip_suffix(".git").unwrap_or(path).to_owned(),
        })
    }

    /// The host, and the port if there is one.
    pub fn authority(&self) -> String {
        match self.port {
            Some(port) => format!("{}:{port}", self.host),
            None => self.host.clone(),
        }
    }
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
