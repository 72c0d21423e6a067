//! What the rest of the program must know about a kind of forge. Each forge's folder fills this in.

use std::rc::Rc;

use super::endpoint::Endpoint;
use super::error::Result;
use super::interface::Forge;
use crate::model::halt::LoginMethod;
use crate::model::{ForgeKind, Observer};
use crate::repo::Address;

/// Makes a client. It asks the forge nothing yet, but fails if a program or a login is missing.
type Connect = for<'a> fn(&Endpoint<'_>, &'a dyn Observer) -> Result<Rc<dyn Forge + 'a>>;

#[derive(Debug)]
pub struct Platform {
    pub kind: ForgeKind,
    /// The forge whose API it speaks. Forges that share an API may be named for each other.
    pub(super) api: ForgeKind,
    pub(super) connect: Connect,
    pub(super) login: LoginMethod,

    /// The host of its public service.
    pub(super) public_host: &'static str,
    /// Whether the client works with a host of the user's own. Only then is such a host guessed to be this forge.
    pub(super) can_self_host: bool,
    /// The environment variable that names such a host.
    pub(super) host_variable: Option<&'static str>,
    /// What the names of the hosts that its maker runs for customers end in.
    pub(super) host_suffix: Option<&'static str>,
    /// Asks a site, without a token, whether it is this forge or one with the same API.
    pub(super) probe: Option<fn(&Address) -> Option<ForgeKind>>,

    /// What stands between the repository and the number in its URLs, apart from `/issues/`, which all forges use.
    pub(super) url_sections: &'static [(&'static str, Subject)],
    /// Whether a repository's path can have more than two parts.
    pub(super) has_subgroups: bool,
    /// `PR` in `PR #12`.
    pub(super) pull_noun: &'static str,
    /// `#` in `PR #12`.
    pub(super) pull_sigil: char,

    /// Whether an issue and a pull request can have the same number.
    pub numbers_pulls_apart: bool,
    /// Whether a trial push passes for somebody who may only read.
    pub lets_readers_begin_push: bool,
    /// The login of the forge's own CI, if what that pushes starts no checks.
    pub login_without_checks: Option<&'static str>,
    /// Whether a plain suggestion replaces only the last of the lines that its comment is on.
    pub suggests_for_last_line: bool,
}

/// What a number or a URL names.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    Issue,
    Pull,
}
