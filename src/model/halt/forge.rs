//! Why a forge cannot be found, or a call to it fails.

use std::fmt;

use super::wording::Wording;
use crate::model::ForgeKind;
use crate::model::text::{one_line, truncate};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ForgeHalt {
    // Finding the forge.
    BadTarget {
        text: String,
    },
    NoRemote,
    /// `repository` is `host/owner/name`.
    NotARemote {
        repository: String,
    },
    WrongForge {
        remote: String,
        actual: ForgeKind,
        named: ForgeKind,
    },
    UnknownForge {
        host: String,
    },
    BadForgeUrl,
    ForgeUrlOnOtherHost {
        url_host: String,
        remote_host: String,
    },

    // No call can work until the user does something.
    ProgramMissing {
        forge: ForgeKind,
        program: &'static str,
    },
    NoLogin {
        forge: ForgeKind,
        host: String,
        method: LoginMethod,
    },
    RateLimited {
        forge: ForgeKind,
        seconds: u64,
    },
    RedirectedAway {
        from: String,
        to: String,
    },

    // One call has failed.
    /// The request may or may not have arrived. `cause` is what the HTTP client or the forge's program said.
    NoAnswer {
        forge: ForgeKind,
        cause: String,
    },
    /// The request may or may not have arrived.
    ProgramTimedOut {
        forge: ForgeKind,
        program: &'static str,
        seconds: u64,
    },
    /// `message` is the forge's own.
    Status {
        forge: ForgeKind,
        call: ForgeCall,
        status: u16,
        message: String,
    },
    Unreadable {
        forge: ForgeKind,
        call: ForgeCall,
        flaw: AnswerFlaw,
    },
}

impl ForgeHalt {
    /// The HTTP status, if the forge answered with an error.
    pub fn status(&self) -> Option<u16> {
        match self {
            Self::Status { status, .. } => Some(*status),
            _ => None,
        }
    }

    /// Whether the call may have had its effect although it failed.
    pub fn leaves_outcome_unknown(&self) -> bool {
        matches!(self, Self::NoAnswer { .. } | Self::ProgramTimedOut { .. } | Self::Status { status: 408 | 500.., .. })
    }

    pub(super) fn wording(&self) -> Wording {
        const TRY_LATER: &str = "run the command again when the forge can be reached";
        const CHECK_SETTINGS: &str = "check the repository's remote, fix.forge and fix.forgeUrl";
        match self {
            Self::BadTarget { text } => Wording::new(
                format!("`{}` names no pull request or issue", truncate(&one_line(text), 100)),
                "give its URL, or its number: 12, '#12', '!12' or gitlab:12",
            ),
            Self::NoRemote => Wording::new("no remote is on a forge", "add one: git remote add origin URL"),
            Self::NotARemote { repository } => Wording::new(
                format!("{repository} is not a remote of this repository"),
                "run the command in a clone of it, or add it with `git remote add`",
            ),
            Self::WrongForge { remote, actual, named } => Wording::new(
                format!("{remote} is on {}, not on {}", actual.name(), named.name()),
                "one run works with one forge: drop the prefix",
            ),
            Self::UnknownForge { host } => Wording::new(
                format!("cannot tell which forge {host} is"),
                format!("set fix.forge to {}", forge_choices()),
            ),
            Self::BadForgeUrl => {
                Wording::new("fix.forgeUrl is not an http or https address", "set it to the forge's front page")
            }
            Self::ForgeUrlOnOtherHost { url_host, remote_host } => Wording::new(
                format!("fix.forgeUrl is on {url_host}, but the remote is on {remote_host}"),
                "a token goes only to the remote's host: correct one of them",
            ),

            Self::ProgramMissing { forge, program } => Wording::new(
                format!("forge-cli-missing: install {program} to use git fix against {}", forge.name()),
                format!("put {program} on PATH, log in with `{program} auth login`, then run the command again"),
            ),
            Self::NoLogin { forge, host, method } => {
                let how = match method {
                    LoginMethod::Program(program) => format!("{program} auth login --hostname {host}"),
                    LoginMethod::Token(variable) => (*variable).to_owned(),
                    LoginMethod::TokenOrTea(variable) => format!("{variable} or tea login add"),
                };
                Wording::new(
                    format!("forge-auth-missing: authenticate to {} via {how}", forge.name()),
                    format!("{host} needs a valid login; then run the command again"),
                )
            }
            Self::RateLimited { forge, seconds } => Wording::new(
                format!("{}'s rate limit holds for another {seconds} s", forge.name()),
                "run the command again after that",
            ),
            Self::RedirectedAway { from, to } => Wording::new(
                format!("{from} redirects to {to}"),
                "the token is not sent there; if the forge has moved, correct the remote or fix.forgeUrl",
            ),

            Self::NoAnswer { forge, cause } => {
                Wording::new(format!("no answer from {}: {cause}", forge.name()), TRY_LATER)
            }
            Self::ProgramTimedOut { forge, program, seconds } => Wording::new(
                format!("no answer from {}: {program} timed out after {seconds} s", forge.name()),
                TRY_LATER,
            ),
            Self::Status { forge, call, status, message } => {
                let next = match status {
                    403 => "check what your login or token may do in this repository",
                    _ if self.leaves_outcome_unknown() => TRY_LATER,
                    _ => CHECK_SETTINGS,
                };
                Wording::new(format!("{} answered {status} to {call}: {message}", forge.name()), next)
            }
            Self::Unreadable { forge, call, flaw } => {
                Wording::new(format!("cannot read {}'s answer to {call}: {flaw}", forge.name()), CHECK_SETTINGS)
            }
        }
    }
}

impl fmt::Display for ForgeHalt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.wording().message)
    }
}

/// What to do about a token that may not ask whose it is.
pub(super) fn token_with_account(forge: ForgeKind) -> &'static str {
    match forge {
        ForgeKind::Bitbucket => {
            "an access token has no account: set BITBUCKET_TOKEN to `email:token`, with an API token that has the \
             scope read:user:bitbucket"
        }
        _ => "log in with a token that may read its own account",
    }
}

/// The values of `fix.forge`, as `a, b or c`.
fn forge_choices() -> String {
    let mut names: Vec<&str> = ForgeKind::NAMES.iter().map(|(name, _)| *name).collect();
    let last = names.pop().unwrap_or_default();
    format!("{} or {last}", names.join(", "))
}

/// How a user logs in to a forge.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LoginMethod {
    /// With `auth login` of this program.
    Program(&'static str),
    /// With a token in this environment variable.
    Token(&'static str),
    /// With a token in this environment variable, or with the program `tea`.
    TokenOrTea(&'static str),
}

/// Which call has failed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ForgeCall {
    /// A request's path, usually after its method.
    Request(String),
    /// A GraphQL query.
    Query,
    /// The paging through a list.
    List,
}

impl fmt::Display for ForgeCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Request(request) => request,
            Self::Query => "a query",
            Self::List => "a list",
        })
    }
}

/// What is wrong with an answer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum AnswerFlaw {
    /// What the JSON parser said.
    Json(String),
    NoList,
    NoNumber,
    Endless {
        pages: usize,
    },
    NextPageElsewhere,
}

impl fmt::Display for AnswerFlaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Json(error) => f.write_str(error),
            Self::NoList => f.write_str("it has no list"),
            Self::NoNumber => f.write_str("it has no number"),
            Self::Endless { pages } => write!(f, "it has not ended after {pages} pages"),
            Self::NextPageElsewhere => f.write_str("its next page is on another host"),
        }
    }
}
