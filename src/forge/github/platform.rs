//! How GitHub is recognised, and how it differs from other forges.

use std::rc::Rc;

use super::client::GitHub;
use crate::forge::platform::{Platform, Subject};
use crate::model::ForgeKind;
use crate::model::halt::LoginMethod;

pub const GITHUB: Platform = Platform {
    kind: ForgeKind::GitHub,
    api: ForgeKind::GitHub,
    connect: |endpoint, observer| Ok(Rc::new(GitHub::new(endpoint, observer)?)),
    login: LoginMethod::Program("gh"),
    public_host: "github.com",
    can_self_host: true,
    host_variable: Some("GH_HOST"),
    host_suffix: Some(".ghe.com"),
    probe: None,
    url_sections: &[("/pull/", Subject::Pull)],
    has_subgroups: false,
    pull_noun: "PR",
    pull_sigil: '#',
    numbers_pulls_apart: false,
    lets_readers_begin_push: false,
    login_without_checks: Some("github-actions[bot]"),
    suggests_for_last_line: false,
};
