//! How Bitbucket is recognised, and how it differs from other forges.

use std::rc::Rc;

use super::client::Bitbucket;
use crate::forge::platform::{Platform, Subject};
use crate::model::ForgeKind;
use crate::model::halt::LoginMethod;

pub const BITBUCKET: Platform = Platform {
    kind: ForgeKind::Bitbucket,
    api: ForgeKind::Bitbucket,
    connect: |endpoint, observer| Ok(Rc::new(Bitbucket::new(endpoint, observer)?)),
    login: LoginMethod::Token("BITBUCKET_TOKEN"),
    public_host: "bitbucket.org",
    // A self-hosted Bitbucket is Data Center, which has another API.
    can_self_host: false,
    host_variable: None,
    host_suffix: None,
    probe: None,
    url_sections: &[("/pull-requests/", Subject::Pull)],
    has_subgroups: false,
    pull_noun: "PR",
    pull_sigil: '#',
    numbers_pulls_apart: true,
    lets_readers_begin_push: false,
    login_without_checks: None,
    suggests_for_last_line: false,
};
