//! Forges behind one trait, [`Forge`], which leads to [`Merging`] and [`Issues`].
//!
//! A [`Project`] says where a repository is, and [`Project::connect`] gives the client for its forge. A client only
//! translates: `api` does the sending, waiting and paging for all of them.
//!
//! To add a forge, give it a folder like `gitea`, and a line in the table in `platforms`.

mod api;
mod bitbucket;
mod endpoint;
mod error;
mod gitea;
mod github;
mod gitlab;
mod interface;
mod issues;
mod merging;
mod platform;
mod platforms;
mod project;
mod pull;
mod target;
pub mod text;
mod user;

pub use api::write_once;
pub use error::{Result, if_allowed};
pub use interface::Forge;
pub use issues::{Change, Issue, IssueComment, Issues, NewPull};
pub use merging::{Check, CheckState, Clearance, Merging, Repository};
pub use platform::Subject;
pub use project::Project;
pub use pull::{Anchor, Comment, Pull, PullState, Remark, ShownLine, Stance, Thread};
pub use target::Target;
pub use user::User;
