//! The configuration file of a numbered fork.
//!
//! It repeats the user's lines. An include would hide them from `git config --local` and from
//! tools that read the file, and `includeIf "gitdir:…"` does not match the fork.

use std::collections::HashSet;

use crate::repo::config_list::{ConfigLine, ConfigList};

/// The starts of keys that describe how the user's repository is laid out.
const NOT_COPIED: [&str; 6] =
    ["core.repositoryformatversion", "core.bare", "core.worktree", "extensions.", "include.", "includeif."];

/// These come last, and so win. A fork has and watches every file, and starts nothing that outlives a command.
pub const OVERRIDES: [(&str, &str); 7] = [
    ("core.sparseCheckout", "false"),
    ("index.sparse", "false"),
    ("core.splitIndex", "false"),
    ("core.fsmonitor", "false"),
    ("core.ignoreStat", "false"),
    ("gc.auto", "0"),
    ("maintenance.auto", "false"),
];

pub fn for_fork(users: &ConfigList, hash: gix::hash::Kind) -> Vec<u8> {
    let mut file = ConfigFile::default();
    let is_sha1 = hash == gix::hash::Kind::Sha1;
    file.add(b"core.repositoryformatversion", Some(if is_sha1 { b"0" } else { b"1" }));
    file.add(b"core.bare", Some(b"false"));
    if !is_sha1 {
        file.add(b"extensions.objectformat", Some(hash.to_string().as_bytes()));
    }
    if let Some(remote) = users.value("extensions.partialclone") {
        file.add(&[b"remote.", remote, b".promisor"].concat(), Some(b"true"));
    }
    for line in unseen_by_fork(users) {
        if !NOT_COPIED.iter().any(|start| line.key.starts_with(start.as_bytes())) {
            file.add(&line.key, line.value.as_deref());
        }
    }
    for (key, value) in OVERRIDES {
        file.add(key.as_bytes(), Some(value.as_bytes()));
    }
    file.text
}

/// The repository's own lines, those of conditional includes, and later lines that override the latter.
fn unseen_by_fork(users: &ConfigList) -> Vec<&ConfigLine> {
    let mut lines = Vec::new();
    let mut conditional_keys = HashSet::new();
    // The conditional include whose file is being listed.
    let mut include: Option<&ConfigLine> = None;
    for line in users.0.iter().filter(|line| line.scope != b"command") {
        include = include.filter(|include| include.scope == line.scope && include.origin != line.origin);
        if include.is_some() {
            conditional_keys.insert(&line.key);
        } else if line.key.starts_with(b"includeif.") {
            include = Some(line);
        }
        if line.scope == b"local" || line.scope == b"worktree" || conditional_keys.contains(&line.key) {
            lines.push(line);
        }
    }
    lines
}

#[derive(Default)]
struct ConfigFile {
    text: Vec<u8>,
    /// The part of the last key that stands before its name.
    section: Vec<u8>,
}

impl ConfigFile {
    fn add(&mut self, key: &[u8], value: Option<&[u8]>) {
        let Some(last_dot) = memchr::memrchr(b'.', key) else { return };
        let (section, name) = (&key[..last_dot], &key[last_dot + 1..]);
        if section != self.section {
            let header = match memchr::memchr(b'.', section) {
                Some(dot) => [&section[..dot], b" ", &quoted(&section[dot + 1..])].concat(),
                None => section.to_vec(),
            };
            self.text.extend([b"[", header.as_slice(), b"]\n"].concat());
            self.section = section.to_vec();
        }
        self.text.extend([b"\t", name].concat());
        if let Some(value) = value {
            // Simple readers take quotes for part of the value, so they are left out where git needs none.
            let is_plain = value.trim_ascii() == value && !value.iter().any(|byte| b"\"\\\n\t\r#;".contains(byte));
            self.text.extend(b" = ");
            self.text.extend(if is_plain { value.to_vec() } else { quoted(value) });
        }
        self.text.push(b'\n');
    }
}

fn quoted(text: &[u8]) -> Vec<u8> {
    let mut quoted = vec![b'"'];
    for &byte in text {
        match byte {
            b'"' | b'\\' => quoted.extend([b'\\', byte]),
            b'\n' => quoted.extend(b"\\n"),
            _ => quoted.push(byte),
        }
    }
    quoted.push(b'"');
    quoted
}
