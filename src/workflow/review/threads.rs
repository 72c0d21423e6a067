//! Turns review threads into findings.

use std::collections::HashMap;

use anyhow::Result;

use super::history::{FixCommits, carry, text_at};
use super::markdown::{self, Suggestion, is_own_reply};
use super::pull::ForgePull;
use super::trust::Trust;
use crate::forge::text::for_commit;
use crate::forge::{Anchor, Comment, Thread};
use crate::model::deferral::Unusable;
use crate::model::halt::Distrust;
use crate::model::text::{one_line, short, to_lf, truncate};
use crate::model::{Deferral, Edit, Finding, Fix, LineSpan, Op, Verdict};
use crate::repo::{Id, Repo};

const SUMMARY_WIDTH: usize = 72;
const WHY_WIDTH: usize = 500;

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
    format!("pr{pull}-c")
}

/// The findings in the unresolved threads. With `trust`, no word of an untrusted user reaches an edit or a hint.
pub fn read_threads(repo: &Repo, pr: &ForgePull<'_>, head: Id, trust: Option<Trust<'_>>) -> Result<Vec<ThreadFinding>> {
    let mut reader = Reader { repo, pr, head, commits: HashMap::new() };
    let mut findings = Vec::new();
    for mut thread in pr.forge.threads(pr.pull.number)? {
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
    Ok(findings)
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
    /// The commits that have been fetched, by the id that the forge gave.
    commits: HashMap<String, Option<Id>>,
}

impl Reader<'_> {
    /// `open` are the comments since our last reply, and there is at least one. The last that has suggestions
    /// gives a finding for each of them. If none has, the whole conversation is one finding for a fixer.
    fn findings_in(&mut self, thread: &Thread, open: &[Comment]) -> Result<Vec<ThreadFinding>> {
        let mut suggested = open.iter().rev().map(|comment| (comment, markdown::parts(&comment.body).suggestions));
        let Some((comment, mut suggestions)) = suggested.find(|(_, suggestions)| !suggestions.is_empty()) else {
            return Ok(vec![self.for_fixer(thread, &open[0])?]);
        };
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
                id: finding.id.clone().map(|id| if index == 0 { id } else { format!("{id}-{}", index + 1) }),
                line: Some(lines),
                fix: Fix::Edits(vec![Edit { file: path.clone(), op: Op::Lines { lines, new: suggestion.text } }]),
                co_author: co_author(comment),
                at: at.map(|at| at.to_string()),
                ..finding.clone()
            };
            ThreadFinding { finding, verdict }
        };
        Ok(suggestions.into_iter().enumerate().map(to_finding).collect())
    }

    /// A finding in words. A fixer reads the file as it is now, so the thread's lines are carried to the head.
    fn for_fixer(&mut self, thread: &Thread, comment: &Comment) -> Result<ThreadFinding> {
        let mut finding = Finding { hint: Some(conversation(thread)), ..self.finding(thread, comment, comment) };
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
        let mut words = markdown::parts(&comment.body).paragraphs;
        if words.is_empty() {
            words = markdown::parts(&opener.body).paragraphs;
        }
        let cut = |text: &str, width: usize| for_commit(&truncate(&one_line(text), width));
        let summary = cut(words.first().map_or("apply the suggested change", String::as_str), SUMMARY_WIDTH);
        Finding {
            id: Some(format!("{}{}", id_prefix(self.pr.pull.number), comment.id)),
            file: thread.path.clone(),
            line: if let Anchor::Lines(lines) = thread.anchor { Some(lines) } else { None },
            why: Some(cut(&words.join(" "), WHY_WIDTH)).filter(|why| !why.is_empty() && *why != summary),
            summary,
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

/// The value of the `Co-authored-by` trailer for a suggestion.
fn co_author(comment: &Comment) -> Option<String> {
    let plain = |text: &str| one_line(&text.replace(['<', '>'], ""));
    let (name, email) = (plain(&comment.author.name), plain(&comment.author.email));
    (!name.is_empty() && !email.is_empty()).then(|| format!("{} <{email}>", for_commit(&name)))
}

/// The thread's comments as a hint for a fixer.
fn conversation(thread: &Thread) -> String {
    let words =
        |comment: &Comment| comment.body.replace("\r\n", "\n").replace(markdown::SIGNATURE, "").trim().to_owned();
    let text = match &thread.comments[..] {
        [only] => words(only),
        all => all.iter().map(|it| format!("{}:\n{}", it.author.name, words(it))).collect::<Vec<_>>().join("\n\n"),
    };
    match thread.anchor {
        Anchor::OldLine(line) => format!("On line {line} of the code before this pull request:\n{text}"),
        _ => text,
    }
}
