//! Whose comments auto mode takes. A comment becomes code that the tests run, or a fixer's prompt.

use std::cell::RefCell;
use std::collections::HashMap;

use crate::config::Settings;
use crate::forge::{Forge, Result, User};
use crate::model::halt::Distrust;

pub struct Trust<'a> {
    forge: &'a dyn Forge,
    /// The logins in `fix.trustedReviewer`.
    named: &'a [String],
    pub me: &'a User,
    /// What the forge has said of each login's write access.
    access: RefCell<HashMap<String, Option<bool>>>,
}

impl<'a> Trust<'a> {
    pub fn new(forge: &'a dyn Forge, settings: &'a Settings, me: &'a User) -> Self {
        Self { forge, named: &settings.trusted_reviewers, me, access: RefCell::default() }
    }

    /// Why this user's comments are not taken, or `None` if they are.
    pub fn distrust(&self, user: &User) -> Result<Option<Distrust>> {
        let login = &user.login;
        if login.is_empty() {
            return Ok(Some(Distrust::AccountGone));
        }
        if self.named.iter().any(|named| named.trim_start_matches('@').eq_ignore_ascii_case(login)) {
            return Ok(None);
        }
        let mut access = self.access.borrow_mut();
        if !access.contains_key(login) {
            access.insert(login.clone(), self.forge.has_write_access(user)?);
        }
        Ok(match access[login] {
            Some(true) => None,
            Some(false) => Some(Distrust::NoWriteAccess { login: login.clone() }),
            None => Some(Distrust::AccessUnknown { login: login.clone() }),
        })
    }
}
