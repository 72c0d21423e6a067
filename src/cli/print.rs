//! Writes to standard output and standard error.
//!
//! Text is styled unconditionally; the streams strip the colours where they are not wanted.
//! A closed pipe, as in `git fix log | head`, is no error: the work is done either way.

use std::io::{self, ErrorKind, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use owo_colors::{OwoColorize, Style};

use crate::model::halt::Wording;
use crate::model::text::{one_line, printable};

pub const BAD: Style = Style::new().red().bold();
pub const GOOD: Style = Style::new().green();
pub const WARN: Style = Style::new().yellow();
pub const QUIET: Style = Style::new().dimmed();

static OUTPUT_LOST: AtomicBool = AtomicBool::new(false);

pub fn set_color(choice: clap::ColorChoice) {
    match choice {
        clap::ColorChoice::Auto => anstream::ColorChoice::Auto,
        clap::ColorChoice::Always => anstream::ColorChoice::Always,
        clap::ColorChoice::Never => anstream::ColorChoice::Never,
    }
    .write_global();
}

pub fn out(text: &str) {
    deliver(anstream::stdout().lock(), text.as_bytes());
}

/// For output that a program reads, which must arrive byte for byte.
pub fn data(bytes: &[u8]) {
    deliver(io::stdout().lock(), bytes);
}

fn deliver(mut stdout: impl Write, bytes: &[u8]) {
    if let Err(error) = stdout.write_all(bytes).and_then(|()| stdout.flush())
        && error.kind() != ErrorKind::BrokenPipe
        && !OUTPUT_LOST.swap(true, Ordering::Relaxed)
    {
        warning(&format!("cannot write to standard output: {error}"));
    }
}

/// Whether a write to standard output failed, as on a full disk. A closed pipe does not count.
pub fn output_was_lost() -> bool {
    OUTPUT_LOST.load(Ordering::Relaxed)
}

pub fn err(text: &str) {
    let _ = anstream::stderr().lock().write_all(text.as_bytes());
}

pub fn note(text: &str) {
    err(&format!("{} {}\n", "note:".style(WARN), one_line(text)));
}

pub fn warning(text: &str) {
    err(&format!("{} {}\n", "warning:".style(WARN), one_line(text)));
}

/// The message, the line that says what to do next, and any output behind it.
pub fn halt(halt: &Wording) -> String {
    let output = halt.output.as_deref().map(indented).unwrap_or_default();
    format!("{}\n{}\n{output}", one_line(&halt.message).style(BAD), one_line(&halt.next))
}

/// The text with its colours only if standard error shows them.
pub fn as_shown(text: &str) -> String {
    match anstream::AutoStream::choice(&std::io::stderr()) {
        anstream::ColorChoice::Never => anstream::adapter::strip_str(text).to_string(),
        _ => text.to_owned(),
    }
}

pub fn indented(text: &str) -> String {
    printable(text).trim_end().lines().map(|line| format!("    {line}\n")).collect()
}

pub fn diff(text: &str) -> String {
    let style = |line: &str| match line.as_bytes() {
        _ if ["diff ", "index ", "--- ", "+++ "].iter().any(|start| line.starts_with(start)) => Style::new().bold(),
        [b'+', ..] => Style::new().green(),
        [b'-', ..] => Style::new().red(),
        [b'@', ..] => Style::new().cyan(),
        _ => Style::new(),
    };
    printable(text).lines().map(|line| format!("{}\n", line.style(style(line)))).collect()
}
