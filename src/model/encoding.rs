//! Bytes to text. This is the only place that knows how to tell and to decode UTF-16.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// Why some bytes cannot be read as text.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{flaw}")]
pub struct NotText {
    pub flaw: Flaw,
    /// Counted from 1.
    pub line: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Flaw {
    #[error("not valid UTF-8")]
    InvalidUtf8,
    #[error("not valid UTF-16")]
    InvalidUtf16,
    #[error("a NUL byte: not a text file")]
    NulByte,
}

impl NotText {
    /// What the user is told to do about it.
    pub const NEXT: &str = "save the input as UTF-8";

    fn after(good_text: &str, flaw: Flaw) -> Self {
        Self { flaw, line: 1 + good_text.matches('\n').count() }
    }
}

/// The encoding that a byte order mark names. Without one, YAML's rule holds: a zero among the first two bytes
/// means UTF-16.
pub fn detect(bytes: &[u8]) -> &'static Encoding {
    match (Encoding::for_bom(bytes), bytes) {
        (Some((marked, _)), _) => marked,
        (None, [_, 0, ..]) => UTF_16LE,
        (None, [0, _, ..]) => UTF_16BE,
        (None, _) => UTF_8,
    }
}

/// Decodes every byte, so a byte order mark stays in the text as U+FEFF.
pub fn decode_as<'a>(encoding: &'static Encoding, bytes: &'a [u8]) -> Result<Cow<'a, str>, NotText> {
    encoding.decode_without_bom_handling_and_without_replacement(bytes).ok_or_else(|| {
        let flaw = if encoding == UTF_8 { Flaw::InvalidUtf8 } else { Flaw::InvalidUtf16 };
        NotText::after(&valid_start(encoding, bytes), flaw)
    })
}

/// The text of a document in UTF-8 or UTF-16, without its byte order mark.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, NotText> {
    let mark_length = Encoding::for_bom(bytes).map_or(0, |(_, length)| length);
    let text = decode_as(detect(bytes), &bytes[mark_length..])?;
    match text.find('\0') {
        Some(offset) => Err(NotText::after(&text[..offset], Flaw::NulByte)),
        None => Ok(text),
    }
}

/// The text ahead of the first invalid sequence, so that an error can name its line.
fn valid_start(encoding: &'static Encoding, bytes: &[u8]) -> String {
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len()).unwrap_or_default();
    let mut text = String::with_capacity(room);
    let _ = decoder.decode_to_string_without_replacement(bytes, &mut text, true);
    text
}
