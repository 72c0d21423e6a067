//! Removes what a terminal or a platform has added to a text.

use std::borrow::Cow;

/// The text without a terminal's colour codes.
pub fn uncoloured(text: &str) -> Cow<'_, str> {
    if text.contains("\x1b[") { anstream::adapter::strip_str(text).to_string().into() } else { text.into() }
}

/// The text with `\n` ending every line.
pub fn with_lf(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() }
}
