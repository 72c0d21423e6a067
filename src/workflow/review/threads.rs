//! Turns review threads into findings.

use std::collections::HashMap;

use anyhow::Result;

use super::conversation::{Requests, all_threads, requests_in};
use super::history::{FixCommits, carry, text_at};
use super::markdown::{self, Suggestion, is_own_comment, is_own_reply};
use super::pull::ForgePull;
use super::tone;
use super::trust::Trust;
use super::wording::{co_author, hint_of, summary_of, why_of};
use crate::forge::text::for_commit;
use crate::forge::{Anchor, Comment, Stance, Thread};
use crate::input::prose::{Standing, asks_for_more};
use crate::model::deferral::Unusable;
use crate::model::halt::Distrust;
use crate::model::text::{short, to_lf};
use crate::model::{Brief, Deferral, Edit, Finding, Fix, LineSpan, Op, Scope, Severity, Verdict};
use crate::pipeline::Context;
use crate::repo::{Id, Repo};

/// A finding from a review thread.
pub struct ThreadFinding {
    pub finding: Finding,
    /// Set if there is nothing to try: the fix is there already, or the lines have changed.
    pub verdict: Option<Verdict>,
}

impl ThreadFinding {
    /// A finding that has no verdict yet.
    pub fn open(finding: Finding) -> Self {
        Self { finding, verdict: None }
    }
}

/// What the id of a finding from one of this pull request's comments starts with.
pub fn id_prefix(pull: u64) -> String {
    format!("pr{pull}-")
}

#[derive(Default)]
pub struct Review {
    pub findings: Vec<ThreadFinding>,
    /// The remarks, other than by the pull request's author, that are neither requests nor thanks, each as its author and first words.
    pub passed_over: Vec<String>,
}

/// Reads the unresolved threads and the conversation. With `trust`, no word of an untrusted user reaches an edit or
/// a hint.
pub fn read_review(context: Context<'_>, pr: &ForgePull<'_>, head: Id, trust: Option<Trust<'_>>) -> Result<Review> {
    let repo = context.repo;
    let has_fixer = context.options.fixing.has_fixer();
    let mut reader = Reader { repo, pr, head, has_fixer, commits: HashMap::new() };
    let Review { mut findings, mut passed_over } = Review::default();
    for mut thread in all_threads(pr)? {
        drop_talk(&mut thread);
        if let (Anchor::Conversation(stance), [remark, ..]) = (thread.anchor, &thread.comments[..])
            && requests_in(remark, stance).is_empty()
        {
            let is_authors = remark.author.login == pr.pull.author.login;
            if !is_authors && !tone::is_by_bot(remark) && !tone::is_content(remark) {
                passed_over.push(format!(
                    "{}: {}",
                    remark.author.login,
                    summary_of(&markdown::parts(&remark.body).before)
                ));
            }
            continue;
        }
        let latest = thread.comments.last().filter(|comment| !is_own_reply(comment)).cloned();
        let distrust = match &trust {
            Some(trust) => drop_untrusted(&mut thread, trust)?,
            None => None,
        };
        // What came before our last reply has been dealt with.
        let open = thread.comments.rsplit(is_own_reply).next().unwrap_or_default();
        if !open.is_empty() {
            findings.extend(reader.findings_in(&thread, open)?);
        } else if let (Some(comment), Some(distrust)) = (latest, distrust) {
            let fix = Fix::Withheld(Deferral::Untrusted(distrust));
            findings.push(ThreadFinding::open(Finding { fix, ..reader.finding(&thread, &comment, &comment) }));
        }
    }

    let fixes = FixCommits::read(repo, head)?;
    for ThreadFinding { finding, verdict } in &mut findings {
        if fixes.find(repo, finding.id.as_deref().unwrap_or_default())?.is_some() {
            *verdict = Some(Verdict::AlreadyThere);
        }
    }
    Ok(Review { findings, passed_over })
}

/// Removes the answers that ask for nothing: thanks, and our own word that a comment is done in part.
fn drop_talk(thread: &mut Thread) {
    let Some(opener) = thread.comments.first().map(|comment| comment.id.clone()) else { return };
    thread.comments.retain(|comment| {
        let is_talk = is_own_comment(comment) || tone::is_closing_word(comment);
        comment.id == opener || is_own_reply(comment) || !is_talk
    });
    // GitLab lets any comment be resolved, a bot's summary too.
    if thread.path.is_none() && thread.anchor == Anchor::Whole && thread.comments.iter().all(tone::is_by_bot) {
        thread.comments.retain(|comment| !requests_in(comment, Stance::Talks).is_empty());
    }
}

/// Removes the comments of untrusted users. Returns the reason for the last one that it removed.
fn drop_untrusted(thread: &mut Thread, trust: &Trust<'_>) -> Result<Option<Distrust>> {
    let mut last_reason = None;
    for comment in std::mem::take(&mut thread.comments) {
        let is_ours = is_own_reply(&comment) && comment.author.login == trust.me.login;
        if !is_ours && let Some(reason) = trust.distrust(&comment.author)? {
            last_reason = Some(reason);
        } else {
            thread.comments.push(comment);
        }
    }
    Ok(last_reason)
}

struct Reader<'a> {
    repo: &'a Repo,
    pr: &'a ForgePull<'a>,
    head: Id,
    has_fixer: bool,
    /// The commits that have been fetched, by the id that the forge gave.
    commits: HashMap<String, Option<Id>>,
}

impl Reader<'_> {
    /// `open` are the comments since our last reply, and there is at least one. The last that has suggestions
    /// gives a finding for each of them. If none has, the whole conversation is one finding for a fixer.
    fn findings_in(&mut self, thread: &Thread, open: &[Comment]) -> Result<Vec<ThreadFinding>> {
        if let Anchor::Conversation(stance) = thread.anchor {
            return self.findings_in_remark(thread, &open[0], requests_in(&open[0], stance));
        }
        let mut suggested = open.iter().enumerate().rev().map(|(at, comment)| (at, markdown::parts(&comment.body)));
        let Some((at, parts)) = suggested.find(|(_, parts)| !parts.suggestions.is_empty()) else {
            return Ok(vec![self.for_fixer(thread, &open[0])?]);
        };
        let comment = &open[at];
        let rest = self.rest_of(open, at);
        let mut suggestions = parts.suggestions;
        let finding = self.finding(thread, comment, &open[0]);
        let (Some(path), Anchor::Lines(anchor)) = (&thread.path, thread.anchor) else {
            let reason = Deferral::Unusable(Unusable::SuggestionOnNoLine);
            return Ok(vec![ThreadFinding::open(Finding { fix: Fix::Withheld(reason), ..finding })]);
        };
        if self.pr.project.platform.suggests_for_last_line {
            suggestions = suggestions.into_iter().map(Suggestion::on_last_line).collect();
        }
        let mut spans: Vec<LineSpan> = suggestions.iter().map(|suggestion| suggestion.lines(anchor)).collect();
        spans.sort();
        if spans.windows(2).any(|pair| pair[1].first <= pair[0].last) {
            // Suggestions that overlap are alternatives, and somebody has to choose.
            return Ok(vec![self.for_fixer(thread, comment)?]);
        }

        let at = self.commit(thread)?;
        let reviewed_text = match at {
            Some(at) => text_at(self.repo, at, path)?,
            None => None,
        };
        let to_finding = |(index, suggestion): (usize, Suggestion)| {
            let mut lines = suggestion.lines(anchor);
            let mut old = None;
            if let Some(text) = &reviewed_text {
                // On GitLab a suggestion may reach past the end of the file, and then stops there.
                lines.last = lines.last.min(text.line_count().max(anchor.last));
                old = text.range_of(lines).map(|range| to_lf(&text.bytes()[range]));
            }
            let differs = |written: &String| {
                old.as_ref().is_none_or(|old| old.trim_ascii_end() != to_lf(written.as_bytes()).trim_ascii_end())
            };
            let verdict = match at {
                None => Some(commit_unknown(thread)),
                Some(_) if comment.replaces.get(index).is_some_and(differs) => {
                    Some(Verdict::Stale("its lines have changed since the suggestion was made".to_owned()))
                }
                Some(_) => None,
            };
            let finding = Finding {
                id: numbered(&finding, index),
                line: Some(lines),
                fix: Fix::Edits(vec![Edit { file: path.clone(), op: Op::Lines { lines, new: suggestion.text } }]),
                co_author: co_author(comment),
                at: at.map(|at| at.to_string()),
                ..finding.clone()
            };
            ThreadFinding { finding, verdict }
        };
        let mut findings: Vec<ThreadFinding> = suggestions.into_iter().enumerate().map(to_finding).collect();
        if !rest.is_empty() {
            // Once the suggestion is in, the thread's lines have changed, and the rest is still to do.
            let line = at.map(|at| carry(self.repo, path, anchor, at, self.head)).transpose()?.flatten();
            let hint = format!(
                "{}\n\nThe suggestion is applied apart. Do only the rest:\n{}",
                hint_of(thread),
                rest.join("\n")
            );
            findings.push(ThreadFinding::open(Finding { line, hint: Some(hint), ..further_request(&finding, &rest) }));
        }
        Ok(findings)
    }

    /// The paragraphs that ask for more than the suggestions in `open[at]`. Those ahead of them explain them, unless
    /// they plainly ask for more and a fixer can take that up.
    fn rest_of(&self, open: &[Comment], at: usize) -> Vec<String> {
        let mut rest = Vec::new();
        for (index, comment) in open.iter().enumerate() {
            let markdown::Parts { mut before, after, .. } = markdown::parts(&comment.body);
            if index < at && comment.author.login != open[at].author.login {
                // Somebody else's suggestion may answer only a part of it.
                before.retain(|paragraph| tone::asks_for_change(paragraph));
            } else if index <= at {
                before.retain(|paragraph| self.has_fixer && asks_for_more(paragraph, Standing::AheadOfBlock));
            }
            rest.extend(before.into_iter().chain(after).filter(|paragraph| !tone::is_courtesy(paragraph)));
        }
        rest
    }

    /// The findings in a review's body, or in a comment of the conversation.
    fn findings_in_remark(
        &mut self,
        thread: &Thread,
        remark: &Comment,
        requests: Requests,
    ) -> Result<Vec<ThreadFinding>> {
        let whole = self.finding(thread, remark, remark);
        let at = self.commit(thread)?;
        let mut findings = Vec::new();
        for (index, mut listed) in requests.listed.into_iter().enumerate() {
            if at.is_none() && listed.fix.edits().iter().any(|edit| matches!(edit.op, Op::Lines { .. })) {
                // Nothing says which commit its line numbers count in.
                listed.fix = Fix::Prose;
            }
            if listed.fix != Fix::Prose {
                listed.at = at.map(|at| at.to_string());
            } else if let (Some(path), Some(lines), Some(at)) = (&listed.file, listed.line, at) {
                listed.line = carry(self.repo, path, lines, at, self.head)?;
            }
            let scope = if listed.file.is_some() { Scope::Declared } else { Scope::Anywhere };
            findings.push(Finding {
                id: numbered(&whole, index),
                summary: for_commit(&listed.summary),
                why: listed.why.as_deref().map(for_commit),
                // Each finding stands alone, so none is required.
                severity: listed.severity.max(Severity::High),
                reviewer: whole.reviewer.clone(),
                comment_id: whole.comment_id.clone(),
                verify_cmd: None,
                brief: Brief { scope, context: Some(hint_of(thread)), ..Brief::default() },
                ..listed
            });
        }
        if !requests.prose.is_empty() {
            let mut finding = Finding { hint: Some(hint_of(thread)), ..further_request(&whole, &requests.prose) };
            if findings.is_empty() {
                finding.id = whole.id;
            }
            findings.push(finding);
        }
        Ok(findings.into_iter().map(ThreadFinding::open).collect())
    }

    /// A finding in words. A fixer reads the file as it is now, so the thread's lines are carried to the head.
    fn for_fixer(&mut self, thread: &Thread, comment: &Comment) -> Result<ThreadFinding> {
        let mut finding = Finding { hint: Some(hint_of(thread)), ..self.finding(thread, comment, comment) };
        let (Some(path), Some(lines)) = (&thread.path, finding.line) else { return Ok(ThreadFinding::open(finding)) };
        let Some(at) = self.commit(thread)? else {
            return Ok(ThreadFinding { finding, verdict: Some(commit_unknown(thread)) });
        };
        let Some(now) = carry(self.repo, path, lines, at, self.head)? else {
            let evidence = format!("code has changed since {}, where this comment was written", short(&at.to_string()));
            return Ok(ThreadFinding { finding, verdict: Some(Verdict::Stale(evidence)) });
        };
        finding.line = Some(now);
        Ok(ThreadFinding::open(finding))
    }

    /// What all findings of a comment share. If `comment` is only a suggestion, the summary comes from `opener`.
    fn finding(&self, thread: &Thread, comment: &Comment, opener: &Comment) -> Finding {
        let mut words = markdown::parts(&comment.body).before;
        if words.is_empty() {
            words = markdown::parts(&opener.body).before;
        }
        // The id of a remark in the conversation starts with a letter of its own.
        let kind = if matches!(thread.anchor, Anchor::Conversation(_)) { "" } else { "c" };
        Finding {
            id: Some(format!("{}{kind}{}", id_prefix(self.pr.pull.number), comment.id)),
            file: thread.path.clone(),
            line: if let Anchor::Lines(lines) = thread.anchor { Some(lines) } else { None },
            summary: summary_of(&words),
            why: why_of(&words),
            reviewer: Some(for_commit(&comment.author.name)).filter(|name| !name.is_empty()),
            comment_id: Some(comment.id.clone()),
            ..Finding::default()
        }
    }

    /// The commit that the thread's line numbers refer to.
    fn commit(&mut self, thread: &Thread) -> Result<Option<Id>> {
        let Some(hex) = &thread.commit else { return Ok(None) };
        let (Some(shown), Some(path), Anchor::Lines(lines)) = (&thread.shown, &thread.path, thread.anchor) else {
            return self.fetch(hex);
        };
        for hex in [hex, &shown.other_commit] {
            let Some(commit) = self.fetch(hex)? else { continue };
            let Some(text) = text_at(self.repo, commit, path)? else { continue };
            let is_shown = |line: usize| {
                let range = text.range_of(LineSpan { first: line, last: line });
                range.is_some_and(|range| text.bytes()[range].trim_ascii_end() == shown.text.trim_end().as_bytes())
            };
            if is_shown(lines.last) || is_shown(lines.first) {
                return Ok(Some(commit));
            }
        }
        Ok(None)
    }

    /// A forced push may have left the commit behind.
    fn fetch(&mut self, hex: &str) -> Result<Option<Id>> {
        if !self.commits.contains_key(hex) {
            self.commits.insert(hex.to_owned(), self.repo.remotes().fetch_commit(&self.pr.project.remote, hex)?);
        }
        Ok(self.commits[hex])
    }
}

/// The verdict for a thread whose lines cannot be placed, for want of the commit that they refer to.
fn commit_unknown(thread: &Thread) -> Verdict {
    Verdict::Stale(match &thread.commit {
        Some(commit) if thread.shown.is_some() => {
            format!("{} does not have the code that the forge shows with this comment", short(commit))
        }
        Some(commit) => format!("written on {}, which cannot be fetched", short(commit)),
        None => "the forge does not say which commit it was written on".to_owned(),
    })
}

/// The id of the finding at this index among those of one comment.
fn numbered(first: &Finding, index: usize) -> Option<String> {
    first.id.clone().map(|id| if index == 0 { id } else { format!("{id}-{}", index + 1) })
}

/// The finding for what a comment asks for in words. It comes after the exact edits, and may need any file.
fn further_request(of: &Finding, paragraphs: &[String]) -> Finding {
    Finding {
        id: of.id.as_ref().map(|id| format!("{id}-rest")),
        summary: summary_of(paragraphs),
        why: why_of(paragraphs),
        brief: Brief { order: 1, scope: Scope::Anywhere, ..Brief::default() },
        ..of.clone()
    }
}
