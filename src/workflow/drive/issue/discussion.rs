//! An issue's description and comments, and which of them an agent may read.

use std::cell::OnceCell;

use anyhow::Result;

use crate::forge::{Issue, User};
use crate::model::text::{list, truncate};
use crate::workflow::drive::read::stated::{Stated, stated};
use crate::workflow::drive::shared::{Services, has_marker};

/// How much of one post, and of all of them, goes into a prompt.
const LONGEST_POST: usize = 60_000;
const LONGEST_DISCUSSION: usize = 200_000;

/// The description or a comment.
pub struct Post {
    pub author: User,
    pub text: String,
    pub is_trusted: bool,
}

pub struct Discussion {
    number: u64,
    title: String,
    description: Post,
    /// Oldest first, without those of `drive` itself.
    comments: Vec<Post>,
    /// The user's answer to whether an agent may read what is not trusted.
    admits_all: OnceCell<bool>,
}

impl Discussion {
    pub fn read(services: Services<'_>, issue: &Issue) -> Result<Self> {
        let post = |author: User, text: String| -> Result<Post> {
            Ok(Post { is_trusted: services.consent.trusts(&author)?, author, text })
        };
        let mut comments = Vec::new();
        for comment in services.connection.issues()?.comments(issue)? {
            if !has_marker(&comment.body) && !comment.body.trim().is_empty() {
                comments.push(post(comment.author, comment.body)?);
            }
        }
        let description = post(issue.author.clone(), issue.body.clone())?;
        Ok(Self {
            number: issue.number,
            title: issue.title.clone(),
            description,
            comments,
            admits_all: OnceCell::new(),
        })
    }

    fn posts(&self) -> impl Iterator<Item = &Post> {
        std::iter::once(&self.description).chain(&self.comments)
    }

    pub fn has_trusted_post(&self) -> bool {
        self.posts().any(|post| post.is_trusted)
    }

    /// Every word of it, for rules that only search it.
    pub fn whole_text(&self) -> String {
        self.posts().fold(self.title.clone(), |all, post| format!("{all}\n\n{}", post.text))
    }

    /// The commands to try, each with its author: the description's, then those of the comments from the newest.
    pub fn commands(&self) -> Vec<(Stated, &Post)> {
        let posts = std::iter::once(&self.description).chain(self.comments.iter().rev());
        posts.filter_map(|post| Some((stated(&post.text)?, post))).collect()
    }

    /// What a reproducer may read. Its answer is run and posted, so a stranger's words need the user's leave.
    pub fn for_reproducer(&self, services: Services<'_>) -> Result<Option<String>> {
        let admits_all = self.admits(services, self.posts())?;
        let has_description = admits_all || self.description.is_trusted;
        Ok((admits_all || self.has_trusted_post()).then(|| self.as_text(has_description, admits_all)))
    }

    /// What a fixer may read. Unattended, a stranger's description needs the user's own reproduction to vouch for it.
    pub fn for_fixer(&self, services: Services<'_>, is_vouched: bool) -> Result<String> {
        Ok(self.as_text(self.shows_description(services, is_vouched), self.admits(services, self.comments.iter())?))
    }

    /// The title, where a fixer may read the description.
    pub fn title_for_fixer(&self, services: Services<'_>, is_vouched: bool) -> String {
        if self.shows_description(services, is_vouched) {
            self.title.clone()
        } else {
            format!("resolve issue {}", self.number)
        }
    }

    fn shows_description(&self, services: Services<'_>, is_vouched: bool) -> bool {
        is_vouched || !services.is_auto || self.description.is_trusted
    }

    /// Asks once whether an agent may read the untrusted posts, if any of `wanted` is one.
    fn admits<'p>(&self, services: Services<'_>, mut wanted: impl Iterator<Item = &'p Post>) -> Result<bool> {
        if let Some(&answer) = self.admits_all.get() {
            return Ok(answer);
        }
        if services.is_auto || services.is_dry || wanted.all(|post| post.is_trusted) {
            return Ok(false);
        }
        let untrusted: Vec<&Post> = self.posts().filter(|post| !post.is_trusted).collect();
        let mut logins: Vec<&str> = untrusted.iter().map(|post| &*post.author.login).collect();
        logins.sort_unstable();
        logins.dedup();
        let texts: Vec<String> =
            untrusted.iter().map(|post| format!("{}:\n{}", post.author.login, post.text)).collect();
        let action = format!("let the fixer read what {} wrote on #{}", list(logins), self.number);
        let answer = services.consent.ask(&action, &format!("{}\n\n{}", self.title, texts.join("\n\n")))?;
        Ok(*self.admits_all.get_or_init(|| answer))
    }

    fn as_text(&self, has_description: bool, has_all_comments: bool) -> String {
        let mut text = if has_description {
            format!("Issue #{}: {}\n\n{}", self.number, self.title, truncate(&self.description.text, LONGEST_POST))
        } else {
            format!("Issue #{}. Its description is left out, since its author is not trusted.", self.number)
        };
        for comment in self.comments.iter().filter(|comment| has_all_comments || comment.is_trusted) {
            text += &format!("\n\nComment by {}:\n\n{}", comment.author.login, truncate(&comment.text, LONGEST_POST));
        }
        truncate(&text, LONGEST_DISCUSSION)
    }
}
