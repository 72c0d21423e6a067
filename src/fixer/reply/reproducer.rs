//! A reproducer's answer: the command that runs its test, and what it has found out.

use super::blocks::{self, Block, is_nothing, join, label};
use super::sections::unquote;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ReproducerReply {
    /// The command that runs the test.
    pub check: Option<String>,
    /// Words that the test prints when it fails for the bug's sake.
    pub symptom: Option<String>,
    pub notes: Notes,
}

/// What an agent has found out about a bug. A part is empty if it said nothing on that.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Notes {
    pub tried: String,
    pub cause: String,
    pub plan: String,
    pub questions: String,
}

impl Notes {
    pub fn parts(&self) -> [&str; 4] {
        [&self.tried, &self.cause, &self.plan, &self.questions]
    }

    pub fn is_empty(&self) -> bool {
        self.parts().iter().all(|part| part.is_empty())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    Check,
    Symptom,
    Tried,
    Cause,
    Plan,
    Questions,
}

fn section_named(name: &str) -> Option<Section> {
    Some(match name {
        "check" => Section::Check,
        "symptom" => Section::Symptom,
        "tried" | "what_was_tried" | "what_i_tried" => Section::Tried,
        "likely_cause" | "cause" | "root_cause" => Section::Cause,
        "planned_fix" | "plan" | "proposed_fix" => Section::Plan,
        "questions" | "question" | "open_questions" | "missing" | "what_is_missing" => Section::Questions,
        _ => return None,
    })
}

pub fn read_reproducer(text: &str) -> ReproducerReply {
    let text = text.replace("\r\n", "\n");
    let mut blocks = blocks::split(text.trim());
    if let [whole @ Block::Code { body, .. }] = blocks[..]
        && whole.may_be_prose()
    {
        blocks = blocks::split(body);
    }
    // Words under no heading count as an account of what was tried.
    let mut sections = vec![(Section::Tried, Vec::new())];
    for block in blocks {
        if let Block::Line(line) = block
            && let (name, value) = label(line)
            && let Some(section) = section_named(&name)
        {
            sections.push((section, vec![Block::Line(value)]));
        } else if let Some((_, body)) = sections.last_mut() {
            body.push(block);
        }
    }
    let bodies = |wanted: Section| {
        let found = sections.iter().filter(move |(section, _)| *section == wanted);
        found.map(|(_, body)| join(body)).filter(|text| !is_nothing(text))
    };
    let line_of = |section| {
        let line = bodies(section).next_back()?.lines().next().map(|line| unquote(line.trim()).to_owned())?;
        (!is_nothing(&line)).then_some(line)
    };
    let text_of = |section| bodies(section).collect::<Vec<_>>().join("\n");
    ReproducerReply {
        check: line_of(Section::Check),
        symptom: line_of(Section::Symptom),
        notes: Notes {
            tried: text_of(Section::Tried),
            cause: text_of(Section::Cause),
            plan: text_of(Section::Plan),
            questions: text_of(Section::Questions),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_check_as_models_write_it() {
        for (reply, wanted) in [
            ("Check: pytest -k 'a: b'\nIt fails.", Some("pytest -k 'a: b'")),
            ("I added a test.\r\n\r\n- **Check:** `sh t.sh`\r\n", Some("sh t.sh")),
            ("## Check\n\n```sh\nsh t.sh\n```", Some("sh t.sh")),
            ("```\nCheck: sh t.sh\n```", Some("sh t.sh")),
            ("Check: none\nMissing: the input", None),
            ("Check: <one line of shell>", None),
            ("Check whether it runs: it does\n> Check: rm a", None),
        ] {
            assert_eq!(read_reproducer(reply).check.as_deref(), wanted, "{reply}");
        }
    }

    #[test]
    fn keeps_words_under_no_heading() {
        let notes = read_reproducer("I read a.py.\n\n### Likely cause\na.py:3\nMissing: which file?").notes;
        assert_eq!(notes.parts(), ["I read a.py.", "a.py:3", "", "which file?"]);
    }
}
