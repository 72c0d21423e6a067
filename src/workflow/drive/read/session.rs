//! A terminal session in a report, and the output that the report says it should have had.

use std::collections::BTreeSet;

use super::failure::exceptions_in;
use super::outline::{Piece, first_phrase, words};

const INTERPRETER_PROMPTS: [&str; 4] = [">>>", "In [", "irb(", "sqlite>"];
/// What leads up to the expected output in a sentence.
const LEAD_INS: [&str; 15] = [
    "should print",
    "should output",
    "should show",
    "should say",
    "should give",
    "should return",
    "should be",
    "expected it to print",
    "expected to see",
    "expected to get",
    "expected output is",
    "expected output",
    "expected result",
    "expected",
    "expect",
];

pub struct Session {
    pub commands: Vec<String>,
    /// What the last command printed.
    pub output: String,
    pub enters_interpreter: bool,
}

impl Session {
    /// `None` unless the text starts with the prompt `$ `.
    pub fn read(text: &str) -> Option<Self> {
        if !text.trim_start().starts_with("$ ") {
            return None;
        }
        let mut commands = Vec::<String>::new();
        let mut output = Vec::new();
        let mut enters_interpreter = false;
        for line in text.lines() {
            if let Some(command) = commands.last_mut().filter(|command| command.ends_with('\\')) {
                *command += &format!("\n{}", line.trim_start_matches("> "));
            } else if let Some(command) = line.trim_start().strip_prefix("$ ").filter(|it| !it.trim().is_empty()) {
                commands.push(command.trim_end().to_owned());
                output.clear();
            } else if line.trim() != "$" {
                let is_in_node = commands.last().is_some_and(|command| command == "node");
                enters_interpreter |= is_in_node || INTERPRETER_PROMPTS.iter().any(|prompt| line.starts_with(prompt));
                output.push(line.trim_end());
            }
        }
        Some(Self { commands, output: output.join("\n").trim_matches('\n').to_owned(), enters_interpreter })
    }
}

/// The whole output that the report wants in place of `printed`. `None` unless it states exactly one.
pub fn expected_output(pieces: &[Piece], printed: &str) -> Option<String> {
    let mut stated = BTreeSet::new();
    let mut line_above = "";
    for piece in pieces {
        let is_in_section = !piece.is_heading && piece.headings.last().is_some_and(|it| it.contains(" expect"));
        let is_led_in = line_above.trim_end().ends_with(':')
            && first_phrase(&words(line_above), &["should", "expect*"]).is_some()
            && first_phrase(&words(line_above), &["but", "not", "got", "get"]).is_none();
        if piece.code.is_none() {
            stated.extend(in_sentence(&piece.text, is_in_section, printed));
        } else if is_in_section || is_led_in {
            stated.extend(in_block(piece));
        }
        line_above = if piece.code.is_none() { &piece.text } else { "" };
    }
    stated.remove(printed);
    if stated.len() == 1 { stated.pop_first() } else { None }
}

fn in_block(block: &Piece) -> Option<String> {
    let output = match Session::read(&block.text) {
        Some(session) => session.output,
        None if matches!(block.code.as_deref(), Some("" | "text" | "txt" | "console" | "json")) => {
            block.text.trim_end().to_owned()
        }
        None => return None,
    };
    let is_whole = !output.is_empty() && !output.contains("...") && !output.contains('…');
    is_whole.then_some(output)
}

/// The outputs that a line of prose states. Under a heading such as Expected, the line may be just the output.
fn in_sentence(line: &str, is_in_section: bool, printed: &str) -> Vec<String> {
    let lower = line.to_ascii_lowercase();
    let mut starts: Vec<usize> =
        LEAD_INS.iter().flat_map(|lead_in| lower.match_indices(lead_in)).map(|(at, found)| at + found.len()).collect();
    if is_in_section && line.split_whitespace().count() == 1 {
        starts.push(0);
    }
    starts.into_iter().filter_map(|at| value_at(line[at..].trim_start_matches([':', ' ']), printed)).collect()
}

/// A quoted text, or a number that ends its clause.
fn value_at(text: &str, printed: &str) -> Option<String> {
    if let Some(mark) = text.chars().next().filter(|c| matches!(c, '`' | '"' | '\'')) {
        return text[1..].split_once(mark).map(|(value, _)| value.to_owned()).filter(|value| !value.is_empty());
    }
    let (word, rest) = text.split_once(' ').unwrap_or((text, ""));
    let value = word.trim_end_matches(['.', ',', ';', '!']);
    let ends_clause = value != word || rest.is_empty() || rest.starts_with("instead") || rest.starts_with("but ");
    // After `total: 3`, "it should be 2" gives only a part of the output.
    let is_all = printed.split_whitespace().count() == 1 || !exceptions_in(printed).is_empty();
    (ends_clause && is_all && value.contains(|c: char| c.is_ascii_digit())).then(|| value.to_owned())
}
