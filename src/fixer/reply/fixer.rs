//! A fixer's answer.

use super::blocks::{self, Block, bare};
use super::diagnosis::{self, Diagnosis};
use super::edits;
use super::sections::{
    APPLY_REQUIRED, DIAGNOSIS, DIVERGENCES, FOLLOW_UP, JUSTIFICATION, OUT_OF_SCOPE, REJECTED, SUBJECT, VERDICT,
    VERDICTS, body, section, section_start, stated_verdict, text_of, unquote,
};
use crate::model::Edit;
use crate::model::text::{one_line, truncate};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reply {
    pub diagnosis: Option<Diagnosis>,
    pub decision: Decision,
    pub subject: Option<String>,
    /// Where the fixer says that it departed from what it was asked.
    pub divergences: Option<String>,
    /// The work that the fixer leaves for later, line by line as it wrote it.
    pub follow_up: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Decision {
    /// `patch` is a diff in the reply. It may be the fix itself, or just show what the fixer has written to the files.
    Applied {
        patch: Option<String>,
    },
    Rejected {
        justification: String,
    },
    /// The fixer could not write the files, and asks for these edits to be made.
    ApplyRequired(Vec<Edit>),
    OutOfScope {
        reason: String,
    },
}

/// A reply with no verdict counts as applied, and is judged by its diff like any other.
pub fn read(text: &str, needs_diagnosis: bool) -> Result<Reply, String> {
    // When only some lines end in CRLF, they are a patch's and must stay so.
    let is_crlf = text.matches('\n').count() == text.matches("\r\n").count();
    let text = if is_crlf { text.replace("\r\n", "\n") } else { text.to_owned() };
    let blocks = open_wrapping_fences(blocks::split(&text));
    let verdict = verdict(&blocks)?;
    let diagnosis = match diagnosis::read(&blocks, needs_diagnosis) {
        Ok(diagnosis) => Some(diagnosis),
        Err(problem) if needs_diagnosis => return Err(problem),
        Err(_) => None,
    };
    let explained = |names| section(&blocks, names).or_else(|| verdict.as_ref()?.explanation.clone());
    let decision = match verdict.as_ref().map(|verdict| verdict.name) {
        Some(REJECTED) => Decision::Rejected {
            justification: explained(JUSTIFICATION)
                .ok_or(format!("{REJECTED} without a `## Technical Justification`"))?,
        },
        Some(APPLY_REQUIRED) => Decision::ApplyRequired(edits::list(&blocks)?),
        Some(OUT_OF_SCOPE) => {
            let cause = || diagnosis.as_ref().map(|found| found.root_cause.clone()).filter(|cause| !cause.is_empty());
            Decision::OutOfScope { reason: explained(FOLLOW_UP).or_else(cause).unwrap_or("no reason given".to_owned()) }
        }
        _ => Decision::Applied { patch: edits::patch(&blocks) },
    };
    let subject = section(&blocks, SUBJECT).and_then(|text| text.lines().next().map(|line| one_line(unquote(line))));
    let divergences = section(&blocks, DIVERGENCES);
    let follow_up = section(&blocks, FOLLOW_UP);
    Ok(Reply { diagnosis, decision, subject, divergences, follow_up })
}

/// Opens the fences that hold the reply itself, as opposed to something that it quotes.
fn open_wrapping_fences(blocks: Vec<Block<'_>>) -> Vec<Block<'_>> {
    let has_diagnosis = |blocks: &[Block<'_>]| blocks.iter().any(|block| section_start(block, DIAGNOSIS).is_some());
    let has_verdict = |blocks: &[Block<'_>]| blocks.iter().any(|block| stated_verdict(block).is_some());
    let lacks_diagnosis = !has_diagnosis(&blocks);
    let lacks_verdict = !has_verdict(&blocks);
    let mut out = Vec::new();
    // A fence after a line such as "The log says:" is a quotation.
    let mut follows_colon = false;
    for block in blocks {
        match block {
            Block::Code { body, .. } if block.may_be_prose() && !blocks::starts_diff(body) => {
                let inner = blocks::split(body);
                let gives_diagnosis =
                    lacks_diagnosis && has_diagnosis(&inner) && (lacks_verdict || !has_verdict(&inner));
                let gives_verdict = lacks_verdict && !follows_colon && inner.first().and_then(stated_verdict).is_some();
                if gives_diagnosis || gives_verdict {
                    out.extend(inner);
                } else {
                    out.push(block);
                }
            }
            Block::Line(line) if !line.is_empty() => {
                follows_colon = bare(line).ends_with(':') && section_start(&block, VERDICT).is_none();
                out.push(block);
            }
            _ => out.push(block),
        }
    }
    out
}

struct StatedVerdict {
    name: &'static str,
    /// The text that goes with it.
    explanation: Option<String>,
}

/// Two different verdicts are an error, and so is one that is not known.
fn verdict(blocks: &[Block<'_>]) -> Result<Option<StatedVerdict>, String> {
    let mut all = blocks.iter().enumerate().filter_map(|(at, block)| Some((at, stated_verdict(block)?)));
    let Some((at, (first, rest))) = all.next() else {
        return match section(blocks, VERDICT) {
            Some(other) => Err(format!(
                "unknown verdict `{}`; write one of {}",
                truncate(&one_line(&other), 60),
                VERDICTS.join(", ")
            )),
            None => Ok(None),
        };
    };
    if let Some((_, (other, _))) = all.find(|(_, (other, _))| *other != first) {
        return Err(format!("the reply has two verdicts, {first} and {other}"));
    }
    Ok(Some(StatedVerdict { name: first, explanation: text_of(rest, body(&blocks[at + 1..])) }))
}
