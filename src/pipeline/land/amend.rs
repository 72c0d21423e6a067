//! `--amend`: the fixes go into the commit that HEAD is on.

use anyhow::Result;

use super::commits::PlannedCommit;
use crate::pipeline::context::Context;
use crate::pipeline::message;
use crate::repo::{Id, Repo};

/// One commit with all of `plan`, and with the message and the author of `head`.
pub fn fold_into(context: Context<'_>, head: Id, plan: Vec<PlannedCommit>) -> Result<Vec<PlannedCommit>> {
    let Some(tree) = plan.last().map(|planned| planned.tree) else { return Ok(plan) };
    let original = context.repo.history().read_commit(head)?;
    let mut message = original.message;
    if context.options.signoff {
        message = message::signed_off(&message, &context.repo.commits().committer()?.name_and_address());
    }
    let items = plan.into_iter().flat_map(|planned| planned.items).collect();
    Ok(vec![PlannedCommit { tree, message, author: Some(original.author), passed_hooks: true, items }])
}

/// The parent of the commit that takes the place of `head`.
pub fn parent_of(repo: &Repo, head: Id) -> Result<Option<Id>> {
    Ok(repo.history().read_commit(head)?.parents.first().copied())
}
