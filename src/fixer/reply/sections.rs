//! The verdicts and the named sections of a fixer's reply.

use super::blocks::{self, Block, is_nothing, is_placeholder, join, label};

const APPLIED: &str = "FIX_APPLIED";
pub const REJECTED: &str = "FIX_REJECTED_TECHNICAL";
pub const APPLY_REQUIRED: &str = "ORCHESTRATOR_APPLY_REQUIRED";
pub const OUT_OF_SCOPE: &str = "OUT_OF_SCOPE";
pub const VERDICTS: [&str; 4] = [APPLIED, REJECTED, APPLY_REQUIRED, OUT_OF_SCOPE];

// The names that each section may go by, as `label` gives them.
pub const DIAGNOSIS: &[&str] = &["diagnosis"];
pub const JUSTIFICATION: &[&str] = &["technical_justification", "justification"];
pub const FOLLOW_UP: &[&str] = &["follow_up", "followup", "suggested_follow_up"];
pub const DIVERGENCES: &[&str] = &["divergences", "divergence"];
pub const SUBJECT: &[&str] = &["subject", "commit_subject", "commit_message"];
pub const VERDICT: &[&str] = &["verdict"];
const SECTIONS: [&[&str]; 6] = [DIAGNOSIS, JUSTIFICATION, FOLLOW_UP, DIVERGENCES, SUBJECT, VERDICT];

/// Takes off marks that go around the whole line, and leaves those around one of its words.
pub fn unquote(line: &str) -> &str {
    let inner = |mark| line.strip_prefix(mark)?.strip_suffix(mark).filter(|inner: &&str| !inner.contains(mark));
    ["**", "`", "\"", "'"].into_iter().find_map(inner).unwrap_or(line)
}

/// The verdict that this line states, and what it says after that.
pub fn stated_verdict<'a>(block: &Block<'a>) -> Option<(&'static str, &'a str)> {
    match block {
        // In Markdown, a line that is indented by four spaces is code.
        Block::Line(line) if !line.starts_with("    ") => blocks::verdict(line, &VERDICTS),
        _ => None,
    }
}

/// What follows the name, if this line starts one of the named sections.
pub fn section_start<'a>(block: &Block<'a>, names: &[&str]) -> Option<&'a str> {
    let Block::Line(line) = block else { return None };
    let (name, value) = label(line);
    names.contains(&&*name).then_some(value)
}

/// The blocks up to the next section.
pub fn body<'a, 'b>(blocks: &'b [Block<'a>]) -> &'b [Block<'a>] {
    let ends = |block: &Block<'_>| {
        matches!(block, Block::Line(line) if line.starts_with("# ") || line.starts_with("## "))
            || stated_verdict(block).is_some()
            || SECTIONS.iter().any(|names| section_start(block, names).is_some())
    };
    &blocks[..blocks.iter().position(ends).unwrap_or(blocks.len())]
}

/// A section's text: what follows its name on the same line, and the blocks below. `None` if it says nothing.
pub fn text_of(start: &str, rest: &[Block<'_>]) -> Option<String> {
    let text = format!("{start}\n{}", join(rest));
    let text = text.trim().trim_end_matches("\n---").trim();
    (!is_placeholder(start) && !is_nothing(text)).then(|| text.to_owned())
}

/// The text of the last section with one of these names.
pub fn section(blocks: &[Block<'_>], names: &[&str]) -> Option<String> {
    blocks
        .iter()
        .enumerate()
        .rev()
        .find_map(|(at, block)| text_of(section_start(block, names)?, body(&blocks[at + 1..])))
}
