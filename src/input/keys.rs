//! The keys that the readers know, however they are spelled.

/// Each key, in lower case without separators, and the field that it fills.
fn lookup(folded: &[u8]) -> Option<&'static str> {
    Some(match folded {
        b"mustfix" => "must_fix",
        b"shouldfix" => "should_fix",
        b"consider" => "consider",
        b"nit" => "nit",
        b"mergeblocking" => "merge_blocking",
        b"findings" => "findings",
        b"source" => "source",
        b"pr" => "pr",
        b"url" => "url",
        b"base" => "base",
        b"head" => "head",
        b"title" => "title",
        b"id" | b"findingid" => "id",
        b"file" | b"filepath" => "file",
        b"line" => "line",
        b"severity" => "severity",
        b"category" => "category",
        b"summary" => "summary",
        b"description" => "description",
        b"why" => "why",
        b"fixhint" | b"suggestedfix" => "fix_hint",
        b"reviewer" => "reviewer",
        b"rule" => "rule",
        b"verifycmd" => "verify_cmd",
        b"tags" => "tags",
        b"commentid" => "comment_id",
        b"coauthor" => "co_author",
        b"at" => "at",
        b"cycle" => "cycle",
        b"taskid" => "task_id",
        b"gate" => "gate",
        b"round" => "round",
        b"testoutput" => "test_output",
        b"fix" => "fix",
        b"old" | b"oldstring" => "old",
        b"new" | b"newstring" => "new",
        b"replaceall" => "replace_all",
        b"suggestion" => "suggestion",
        b"patch" => "patch",
        b"edits" => "edits",
        _ => return None,
    })
}

/// The letters and digits of a word, in lower case: `Must_Fix` and `must-fix` are one.
pub fn fold(word: &str) -> String {
    word.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase()).collect()
}

/// The name of the field that a key fills.
pub fn field(key: &str) -> Option<&'static str> {
    // Called for every key of an input, so it folds into a buffer that fits any known key, and allocates nothing.
    let mut folded = [0; 16];
    let mut len = 0;
    if key.len() > 2 * folded.len() {
        return None;
    }
    for &byte in key.as_bytes() {
        if !matches!(byte, b'_' | b'-' | b' ') {
            *folded.get_mut(len)? = byte.to_ascii_lowercase();
            len += 1;
        }
    }
    lookup(folded.get(..len)?)
}

/// Whether a line opens an entry of a packet or a finding list in YAML.
pub fn opens_entry(line: &str) -> bool {
    let key = line.strip_prefix("- ").unwrap_or(line).split_once(':');
    key.is_some_and(|(key, value)| {
        !key.starts_with(' ') && field(key).is_some() && value.chars().next().is_none_or(char::is_whitespace)
    })
}

/// What a key's value is, which decides how loosely written YAML is read.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ValueKind {
    /// Text that goes into a file, or must match one.
    Code,
    /// Free text.
    Prose,
    #[default]
    Data,
}

impl ValueKind {
    pub fn of(key: &str) -> Self {
        match field(key) {
            Some("old" | "new" | "suggestion" | "patch") => Self::Code,
            Some("summary" | "description" | "why" | "fix_hint" | "title" | "verify_cmd" | "test_output") => {
                Self::Prose
            }
            _ => Self::Data,
        }
    }
}
