//! Output that is too long for an agent's prompt.

use std::borrow::Cow;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

/// `text` if it is within `most` bytes. Otherwise its two ends, with the whole saved as `file`.
pub fn fit<'a>(text: &'a str, most: usize, file: &Path) -> Result<Cow<'a, str>> {
    if text.len() <= most {
        return Ok(text.into());
    }
    let save = || fs::create_dir_all(file.parent().unwrap_or(file)).and_then(|()| fs::write(file, text));
    save().with_context(|| format!("cannot write {}", file.display()))?;
    let (head, tail) = (text.floor_char_boundary(most / 2), text.ceil_char_boundary(text.len() - most / 2));
    let gap = format!("[{} bytes are left out here. The whole is in {}]", tail - head, file.display());
    Ok(format!("{}\n{gap}\n{}", &text[..head], &text[tail..]).into())
}
