//! Only `src/os` holds platform code, so that a port has one folder to change.

use std::fs;
use std::path::Path;

use super::layers::sources;
use crate::support::PROJECT;

const PLATFORM_CODE: &[&str] = &[
    "std::os::",
    "os::unix",
    "os::windows",
    "rustix",
    "signal_hook",
    "libc::",
    "duct::",
    "process::Command",
    "cfg(unix",
    "cfg(windows",
    "target_os",
    "\"/proc/",
    "\"/dev/fd",
    "\"/dev/tty",
];

/// The first sign of platform code in a line that is not a comment.
fn platform_code_in(line: &str) -> Option<&'static str> {
    if line.trim_start().starts_with("//") {
        return None;
    }
    let starts_a_word = |at: usize| !line[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_');
    PLATFORM_CODE.iter().copied().find(|sign| line.match_indices(sign).any(|(at, _)| starts_a_word(at)))
}

#[test]
fn platform_code_stays_in_the_os_module() {
    assert_eq!(platform_code_in("use std::{fs, os::unix::ffi::OsStrExt};"), Some("os::unix"));
    assert_eq!(platform_code_in("use crate::os::Cmd; use product::Name;"), None);

    let root = Path::new(PROJECT).join("src");
    let mut found = Vec::new();
    for file in sources(root.clone()) {
        let inside = file.strip_prefix(&root).unwrap();
        if inside.starts_with("os") {
            continue;
        }
        for (index, line) in fs::read_to_string(&file).unwrap().lines().enumerate() {
            if let Some(sign) = platform_code_in(line) {
                found.push(format!("{}:{} uses {sign}", inside.display(), index + 1));
            }
        }
    }
    assert_eq!(found, [""; 0]);
}

/// As on macOS, where the watchdog has only `ps`.
#[test]
fn the_watchdog_finds_a_process_that_left_its_group_without_proc() {
    use std::os::unix::process::CommandExt;

    crate::support::needs!("ps");
    let repo = crate::support::Repo::unborn(&[]);
    let script = include_str!("../../../src/os/watchdog.sh").replace("/proc/", "/no-such-directory/");
    let mark = format!("mark-{}", std::process::id());
    let mut stray = repo.command("sleep", &["600"]).env("MARKS", &mark).spawn().unwrap();
    let mut watchdog = repo.command("sh", &["-c", &script, "watchdog", &mark]);
    watchdog.process_group(0).output().unwrap();
    assert!(!stray.wait().unwrap().success());
}
