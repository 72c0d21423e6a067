//! The bodies of reviews and the comments below a pull request, as threads and then as findings.
//!
//! A forge has no threads there, so each of our replies names the comment that it answers in a hidden line.

use super::markdown::{is_own_comment, parts};
use super::pull::ForgePull;
use super::tone;
use crate::forge::{self, Anchor, Comment, Remark, Stance, Thread};
use crate::input::{self, prose};
use crate::model::Finding;

pub fn answer_marker(comment_id: &str) -> String {
    format!("[//]: # (git-fix answers {comment_id})")
}

/// The unresolved threads on the diff, and a thread for each remark that its author has not withdrawn.
pub fn all_threads(pr: &ForgePull<'_>) -> forge::Result<Vec<Thread>> {
    let mut threads = pr.forge.threads(pr.pull.number)?;
    let (replies, remarks): (Vec<Remark>, Vec<Remark>) =
        pr.forge.conversation(pr.pull.number)?.into_iter().partition(|remark| is_own_comment(&remark.comment));
    for (at, remark) in remarks.iter().enumerate() {
        if remark.comment.body.trim().is_empty() || is_withdrawn(remark, &remarks[at + 1..]) {
            continue;
        }
        let marker = answer_marker(&remark.comment.id);
        let answers = replies.iter().filter(|reply| reply.comment.body.lines().any(|line| line.trim_end() == marker));
        threads.push(Thread {
            id: remark.comment.id.clone(),
            path: None,
            anchor: Anchor::Conversation(remark.stance),
            commit: remark.commit.clone(),
            shown: None,
            comments: std::iter::once(remark).chain(answers).map(|remark| remark.comment.clone()).collect(),
        });
    }
    Ok(threads)
}

/// Such a remark cannot be resolved like a thread, but its author's approval settles it.
fn is_withdrawn(remark: &Remark, later: &[Remark]) -> bool {
    later.iter().any(|it| it.stance == Stance::Approves && it.comment.author.login == remark.comment.author.login)
}

/// What a remark asks for.
pub struct Requests {
    /// What the reader for Markdown reviews has found in it.
    pub listed: Vec<Finding>,
    /// The paragraphs that ask for something besides.
    pub prose: Vec<String>,
}

impl Requests {
    pub fn is_empty(&self) -> bool {
        self.listed.is_empty() && self.prose.is_empty()
    }
}

pub fn requests_in(comment: &Comment, stance: Stance) -> Requests {
    let mut listed = input::markdown_findings(&comment.body);
    if tone::is_by_bot(comment) {
        // The rest is its summary of the change, or of the comments that it has made on the diff.
        listed.retain(|finding| finding.line.is_some());
        return Requests { listed, prose: Vec::new() };
    }
    let mut prose: Vec<String> = parts(&comment.body).paragraphs().map(str::to_owned).collect();
    let is_all_wanted = match stance {
        Stance::RequestsChanges => true,
        Stance::Reviews => !tone::is_content(comment),
        Stance::Approves | Stance::Talks => false,
    };
    prose.retain(|paragraph| !listed.iter().any(|it| covers(it, paragraph)));
    let has_request = prose.iter().any(|paragraph| tone::asks_for_change(paragraph));
    if has_request || !is_all_wanted {
        prose.retain(|paragraph| tone::asks_for_change(paragraph));
    } else {
        let introduces_list = |paragraph: &str| !listed.is_empty() && paragraph.ends_with(':');
        prose.retain(|paragraph| !tone::is_courtesy(paragraph) && !introduces_list(paragraph));
    }
    Requests { listed, prose }
}

/// Whether the paragraph is part of what the finding was read from.
fn covers(finding: &Finding, paragraph: &str) -> bool {
    let plain = |text: &str| prose::words(text).join(" ");
    let paragraph = plain(paragraph);
    let mut texts = [Some(&finding.summary), finding.why.as_ref(), finding.hint.as_ref()].into_iter().flatten();
    texts.any(|text| {
        let text = plain(text);
        !text.is_empty() && (text.contains(&paragraph) || paragraph.contains(&text))
    })
}
