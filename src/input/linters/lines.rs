//! `file:line:col: message`, as compilers and most linters print it. Such findings have no edit.

use crate::input::error::{Error, Result};
use crate::input::format::{Format, Reader};
use crate::input::keys;
use crate::input::normalize::uncoloured;
use crate::input::report::{self, Diagnostic, LinterReport};
use crate::model::Batch;

pub const FORMAT: Format = Format { may_be_blank: true, ..Format::new("lines", Reader::Lines) };

/// What ruff and mypy print in place of an empty list.
fn says_all_is_well(text: &str) -> bool {
    let text = text.trim();
    text == "All checks passed!" || text.starts_with("Success: no issues found in ") && !text.contains('\n')
}

pub fn recognises(text: &str) -> bool {
    let text = &uncoloured(text);
    says_all_is_well(text) || text.lines().any(|line| parse(line).is_some()) && !text.lines().any(keys::opens_entry)
}

/// Lines of any other form are skipped, since tools also print quoted code and totals.
pub fn read(text: &str) -> Result<Batch> {
    let text = &uncoloured(text);
    let mut report = LinterReport::default();
    for (line, number) in text.lines().zip(1..) {
        if let Some(diagnostic) = parse(line) {
            report.push(diagnostic).map_err(|error| error.on_line(number))?;
        }
    }
    if report.len() == 0 && !says_all_is_well(text) {
        return Err(Error::new(
            "no line reads as `file:line:col: message`",
            "check that the command that wrote it succeeded",
        ));
    }
    report.finish()
}

fn parse(line: &str) -> Option<Diagnostic<'static>> {
    let has_drive = matches!(line.as_bytes(), [letter, b':', b'\\' | b'/', ..] if letter.is_ascii_alphabetic());
    let drive_length = if has_drive { "C:".len() } else { 0 };
    let (file, rest) = line.split_at(drive_length + line[drive_length..].find(':')?);
    let (row, rest) = leading_number(rest.strip_prefix(':')?)?;
    let rest = rest.strip_prefix(':')?;
    let (column, rest) = match leading_number(rest) {
        Some((column, after)) => (Some(column), after.strip_prefix([':', ' '])?),
        None => (None, rest),
    };
    let message = rest.trim().trim_start_matches("- ");
    (is_path(file) && !message.is_empty()).then(|| Diagnostic {
        file: Some(file.to_owned()),
        line: report::lines(Some(row), None),
        spot: report::column(column),
        rule: rule(message).map(str::to_owned),
        message: message.to_owned(),
        ..Diagnostic::default()
    })
}

/// The number that starts the text, and what follows it.
fn leading_number(text: &str) -> Option<(u32, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    Some((digits.parse().ok()?, rest))
}

/// Tells a path from the time of day in a log, and from a sentence.
fn is_path(text: &str) -> bool {
    let last_word = text.rsplit(' ').next().unwrap_or(text);
    let is_word = last_word == text && text.starts_with(char::is_alphabetic);
    !text.starts_with([' ', '\t', '-', '#'])
        && last_word.contains(char::is_alphabetic)
        && (is_word || last_word.contains(['.', '/', '\\']))
}

/// A code in front, as in `E501 line too long`, or a name in brackets at the end.
fn rule(message: &str) -> Option<&str> {
    let first = message.split([' ', ':']).next()?;
    let digits = first.trim_start_matches(|c: char| c.is_ascii_uppercase());
    if digits.len() < first.len() && digits.len() >= 3 && digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Some(first);
    }
    let (_, name) = message.strip_suffix(']')?.rsplit_once(" [")?;
    (name.contains(char::is_alphabetic) && !name.contains(' ')).then_some(name)
}
