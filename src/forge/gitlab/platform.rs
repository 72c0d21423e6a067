//! How GitLab is recognised, and how it differs from other forges.

use std::rc::Rc;

use super::client::GitLab;
use crate::forge::platform::{Platform, Subject};
use crate::model::ForgeKind;
use crate::model::halt::LoginMethod;

pub const GITLAB: Platform = Platform {
    kind: ForgeKind::GitLab,
    api: ForgeKind::GitLab,
    connect: |endpoint, observer| Ok(Rc::new(GitLab::new(endpoint, observer)?)),
    login: LoginMethod::Program("glab"),
    public_host: "gitlab.com",
    can_self_host: true,
    host_variable: Some("GITLAB_HOST"),
    host_suffix: None,
    probe: None,
    url_sections: &[
        ("/-/merge_requests/", Subject::Pull),
        ("/-/issues/", Subject::Issue),
        ("/-/work_items/", Subject::Issue),
        ("/merge_requests/", Subject::Pull),
    ],
    has_subgroups: true,
    pull_noun: "MR",
    pull_sigil: '!',
    numbers_pulls_apart: true,
    lets_readers_begin_push: false,
    login_without_checks: None,
    suggests_for_last_line: true,
};
