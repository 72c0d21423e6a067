//! How Gitea is recognised, and how it differs from other forges.

use std::rc::Rc;

use super::client::Gitea;
use crate::forge::api::Http;
use crate::forge::endpoint::site_url;
use crate::forge::platform::{Platform, Subject};
use crate::model::ForgeKind;
use crate::model::halt::LoginMethod;
use crate::repo::Address;

pub const GITEA: Platform = Platform {
    kind: ForgeKind::Gitea,
    api: ForgeKind::Gitea,
    connect: |endpoint, observer| Ok(Rc::new(Gitea::new(endpoint, observer)?)),
    login: LoginMethod::TokenOrTea("GITEA_TOKEN"),
    public_host: "gitea.com",
    can_self_host: true,
    host_variable: None,
    host_suffix: None,
    probe: Some(probe),
    url_sections: &[("/pulls/", Subject::Pull)],
    has_subgroups: false,
    pull_noun: "PR",
    pull_sigil: '#',
    numbers_pulls_apart: false,
    lets_readers_begin_push: true,
    login_without_checks: None,
    suggests_for_last_line: false,
};

/// Gitea's probe and URLs cover Forgejo too.
pub const FORGEJO: Platform = Platform {
    kind: ForgeKind::Forgejo,
    login: LoginMethod::TokenOrTea("FORGEJO_TOKEN"),
    public_host: "codeberg.org",
    probe: None,
    url_sections: &[],
    ..GITEA
};

fn probe(site: &Address) -> Option<ForgeKind> {
    let http = Http::new(ForgeKind::Gitea, format!("{}/api/", site_url(site)), None);
    if !http.answers_with("v1/version", "version") {
        return None;
    }
    Some(if http.answers_with("forgejo/v1/version", "version") { ForgeKind::Forgejo } else { ForgeKind::Gitea })
}
