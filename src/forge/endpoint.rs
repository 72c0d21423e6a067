//! Where a client sends its requests.

use crate::model::ForgeKind;
use crate::model::halt::{ForgeHalt, LoginMethod};
use crate::repo::Address;

/// One repository on one forge.
pub struct Endpoint<'a> {
    pub kind: ForgeKind,
    pub login: LoginMethod,
    /// The forge's front page.
    pub site: &'a Address,
    /// `owner/name`, with any subgroups between.
    pub path: &'a str,
}

impl Endpoint<'_> {
    /// Whether the user has pointed this variable at another host. The token that goes with it is then not for us.
    pub fn is_not_host_of(&self, variable: &str) -> bool {
        host_in(variable).is_some_and(|host| host != self.site.host)
    }

    /// The error for a login that is missing, or that the forge does not accept.
    pub fn no_login(&self) -> ForgeHalt {
        ForgeHalt::NoLogin { forge: self.kind, host: self.site.authority(), method: self.login }
    }
}

/// The URL of a forge's front page, with no slash at its end.
pub fn site_url(site: &Address) -> String {
    let url = format!("{}://{}/{}", site.scheme.as_deref().unwrap_or("https"), site.authority(), site.path);
    url.trim_end_matches('/').to_owned()
}

/// The host that an environment variable names, by itself or in a URL.
pub fn host_in(variable: &str) -> Option<String> {
    let value = std::env::var(variable).ok().filter(|value| !value.is_empty())?;
    let url = if value.contains("://") { value } else { format!("https://{value}") };
    Address::parse(&url).map(|address| address.host)
}
