//! Turns review threads into findings.

use std::collections::HashMap;

use anyhow::Result;

use super::history::{Fixes, carry, text_at};
use super::markdown::{self, Suggestion, is_own_reply};
use super::pull::OnForge;
use super::trust::Trust;
use crate::forge::text::for_commit;
use crate::forge::{Anchor, Comment, Thread};
use crate::model::text::{one_line, short, to_lf, truncate};
use crate::model::{Edit, Finding, Fix, ForgeKind, Halt, LineSpan, Op, Verdict};
use crate::repo::{Id, Repo};

const SUMMARY_WIDTH: usize = 72;
const WHY_WIDTH: usize = 500;

/// A thread's finding, with its verdict if that is plain already.
pub struct Ask {
    pub finding: Finding,
    pub verdict: Option<Verdict>,
}

/// With `trust`, what others wrote reaches no finding's edit or hint.
pub fn read(repo: &Repo, on: &OnForge<'_>, head: Id, mut trust: Option<Trust<'_>>) -> Result<Vec<Ask>> {
    let mut reader = Reader { repo, on, head, commits: HashMap::new() };
    let mut asks = Vec::new();
    for mut thread in on.forge.threads(on.pull.number).map_err(Halt::from)? {
        let latest = thread.comments.last().filter(|comment| !is_own_reply(comment)).cloned();
        let mut doubt = None;
        if let Some(trust) = &mut trust {
            for comment in std::mem::take(&mut thread.comments) {
                let is_ours = is_own_reply(&comment) && comment.author.login == trust.me.login;
                match if is_ours { None } else { trust.doubt(&comment.author).map_err(Halt::from)? } {
                    None => thread.comments.push(comment),
                    reason => doubt = reason,
                }
            }
        }
        // What came before our last reply has been dealt with.
        let open = thread.comments.rsplit(is_own_reply).next().unwrap_or_default();
        if !open.is_empty() {
            asks.extend(reader.asks(&thread, open)?);
        } else if let Some((comment, reason)) = latest.zip(doubt) {
            let finding = Finding { fix: Fix::Withheld(reason), ..reader.finding(&thread, &comment, &comment) };
            asks.push(Ask { finding, verdict: None });
        }
    }

    let fixes = Fixes::read(repo, head)?;
    for ask in &mut asks {
        if fixes.of(repo, ask.finding.id.as_deref().unwrap_or_default(), |_| true)?.is_some() {
            ask.verdict = Some(Verdict::already_there());
        }
    }
    Ok(asks)
}

struct Reader<'a> {
    repo: &'a Repo,
    on: &'a OnForge<'a>,
    head: Id,
    commits: HashMap<String, Option<Id>>,
}

impl Reader<'_> {
    /// `open` is not empty. Its last suggestion stands for it, or else all of its words.
    fn asks(&mut self, thread: &Thread, open: &[Comment]) -> Result<Vec<Ask>> {
        let mut suggested = open.iter().rev().map(|comment| (comment, markdown::parts(&comment.body).suggestions));
        let Some((comment, mut suggestions)) = suggested.find(|(_, suggestions)| !suggestions.is_empty()) else {
            return Ok(vec![self.prose(thread, &open[0])?]);
        };
        let finding = self.finding(thread, comment, &open[0]);
        let (Some(path), Anchor::Lines(anchor)) = (&thread.path, thread.anchor) else {
            let reason = "the suggestion is on no line of the new code; make the change by hand".to_owned();
            return Ok(vec![Ask { finding: Finding { fix: Fix::Withheld(reason), ..finding }, verdict: None }]);
        };
        if self.on.project.kind == ForgeKind::GitLab {
            suggestions = suggestions.into_iter().map(Suggestion::on_last_line).collect();
        }
        let mut spans: Vec<LineSpan> = suggestions.iter().map(|suggestion| suggestion.lines(anchor)).collect();
        spans.sort();
        if spans.windows(2).any(|pair| pair[1].first <= pair[0].last) {
            // They are alternatives, and somebody has to choose.
            return Ok(vec![self.prose(thread, comment)?]);
        }

        let at = self.commit(thread)?;
        let then = at.map(|at| text_at(self.repo, at, path)).transpose()?.flatten();
        let ask = |(index, suggestion): (usize, Suggestion)| {
            let mut lines = suggestion.lines(anchor);
            // GitLab stops a reach at the end of the file.
            lines.last = lines.last.min(then.as_ref().map_or(usize::MAX, |text| text.line_count().max(anchor.last)));
            let old = then.as_ref().and_then(|text| Some(to_lf(&text.bytes()[text.range_of(lines)?])));
            let differs = |written: &String| {
                old.as_ref().is_none_or(|old| old.trim_ascii_end() != to_lf(written.as_bytes()).trim_ascii_end())
            };
            let verdict = match at {
                None => Some(lost(thread)),
                Some(_) if comment.replaces.get(index).is_some_and(differs) => {
                    Some(Verdict::stale("its lines have changed since the suggestion was made"))
                }
                Some(_) => None,
            };
            let finding = Finding {
                id: finding.id.clone().map(|id| if index == 0 { id } else { format!("{id}-{}", index + 1) }),
                line: Some(lines),
                fix: Fix::Edits(vec![Edit { file: path.clone(), op: Op::Lines { lines, new: suggestion.text } }]),
                co_author: credit(comment),
                at: at.map(|at| at.to_string()),
                ..finding.clone()
            };
            Ask { finding, verdict }
        };
        Ok(suggestions.into_iter().enumerate().map(ask).collect())
    }

    /// A fixer reads today's file, so the lines are carried here.
    fn prose(&mut self, thread: &Thread, comment: &Comment) -> Result<Ask> {
        let mut finding = Finding { hint: Some(conversation(thread)), ..self.finding(thread, comment, comment) };
        let (Some(path), Some(lines)) = (&thread.path, finding.line) else { return Ok(Ask { finding, verdict: None }) };
        let Some(at) = self.commit(thread)? else { return Ok(Ask { finding, verdict: Some(lost(thread)) }) };
        let Some(now) = carry(self.repo, path, lines, at, self.head)? else {
            let evidence = format!("code has changed since {}, where this comment was written", short(&at.to_string()));
            return Ok(Ask { finding, verdict: Some(Verdict::stale(evidence)) });
        };
        finding.line = Some(now);
        Ok(Ask { finding, verdict: None })
    }

    /// `opener` has the words, if `comment` has none.
    fn finding(&self, thread: &Thread, comment: &Comment, opener: &Comment) -> Finding {
        let mut words = [comment, opener].into_iter().map(|comment| markdown::parts(&comment.body).paragraphs);
        let words = words.find(|paragraphs| !paragraphs.is_empty()).unwrap_or_default();
        let cut = |text: &str, width: usize| for_commit(&truncate(&one_line(text), width));
        let summary = cut(words.first().map_or("apply the suggested change", String::as_str), SUMMARY_WIDTH);
        Finding {
            id: Some(format!("pr{}-c{}", self.on.pull.number, comment.id)),
            file: thread.path.clone(),
            line: if let Anchor::Lines(lines) = thread.anchor { Some(lines) } else { None },
            why: Some(cut(&words.join(" "), WHY_WIDTH)).filter(|why| !why.is_empty() && *why != summary),
            summary,
            reviewer: Some(for_commit(&comment.author.name)).filter(|name| !name.is_empty()),
            comment_id: Some(comment.id.clone()),
            ..Finding::default()
        }
    }

    /// The commit that the thread was started on, which a forced push may have left behind.
    fn commit(&mut self, thread: &Thread) -> Result<Option<Id>> {
        let Some(hex) = &thread.commit else { return Ok(None) };
        if !self.commits.contains_key(hex) {
            self.commits.insert(hex.clone(), self.repo.remotes().fetch_commit(&self.on.project.remote, hex)?);
        }
        Ok(self.commits[hex])
    }
}

fn lost(thread: &Thread) -> Verdict {
    Verdict::stale(match &thread.commit {
        Some(commit) => format!("written on {}, which cannot be fetched", short(commit)),
        None => "the forge does not say which commit it was written on".to_owned(),
    })
}

fn credit(comment: &Comment) -> Option<String> {
    let plain = |text: &str| one_line(&text.replace(['<', '>'], ""));
    let (name, email) = (plain(&comment.author.name), plain(&comment.author.email));
    (!name.is_empty() && !email.is_empty()).then(|| format!("{} <{email}>", for_commit(&name)))
}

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
