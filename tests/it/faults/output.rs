//! Output that has nowhere to go, output without end, and a damaged audit log.

use std::process::Stdio;

use super::*;

#[test]
fn no_command_minds_that_its_reader_has_gone() {
    let repo = busy(Repo::unborn(&[]));
    let (before, findings) = (snapshot(&repo), fixes(&repo));
    let apply = ["apply", &findings, "--format", "json"];
    for args in [&apply[..], &["log"], &["verify"], &["completions", "bash"], &["-h"], &["recover"], &["undo"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = repo.command("git-fix", args);
        let status = command.stdin(Stdio::null()).stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert_eq!((status.code(), snapshot(&repo) == before), (Some(0), args == ["undo"]), "{args:?}");
    }
}

#[test]
fn output_that_cannot_be_written_is_no_success() {
    let repo = busy(Repo::unborn(&[]));
    for command in [format!("apply {} --format json", fixes(&repo)), "log".to_owned()] {
        repo.sh(&format!("git fix {command} >/dev/full")).exits(1).says("cannot write to standard output");
    }
    assert_eq!(repo.subjects().len(), 6);
}

/// The suite itself notes how much disk its log takes, and the peak memory of the run.
#[test]
fn a_suite_that_prints_gigabytes_fills_neither_memory_nor_disk() {
    let repo = Repo::new(&[("a.txt", "old\n")]);
    let suite = r#"grep -q old a.txt && exit
        echo first words
        [ -e ~/disk ] || { yes "$(printf %0999d 0)" | head -c 2G; stat -Lc %b /proc/$$/fd/1 | cat >~/disk; }
        grep VmHWM /proc/$PPID/status >~/memory
        printf '\nFAIL: last words\n'; exit 1"#;
    let ran = repo.apply(list(&[swap("a.txt", "old", "new")]), &["--test", suite]).exits(1);
    ran.gives(&["FALLBACK_FAIL"]).says("FAIL: last words");
    let number = |name: &str| repo.read(name).split_whitespace().find_map(|word| word.parse::<u64>().ok()).unwrap();
    let (disk, memory) = (number("../home/disk") / 2048, number("../home/memory") / 1024);
    tell(&format!("2 GiB of output: {disk} MiB of disk at its end, {memory} MiB of memory"));
    assert!(disk < 1024 && memory < 200);
    // The first log is the base's.
    let log = repo.sh("cat .git/fix/logs/*/2.log").exits(0).stdout;
    assert!(log.len() < 9 << 20 && log.starts_with("first words\n") && log.ends_with("FAIL: last words\n"));
    assert!(log.contains("git fix: output left out here") && !log.contains('\0'));
}

#[test]
fn the_audit_log_may_be_torn_anywhere() {
    let repo = Repo::new(&[("é.txt", "old\n")]);
    let findings = save(&repo, &[swap("é.txt", "old", "new")]);
    repo.fix(&["apply", &findings]).exits(0);
    let whole = repo.bytes(".git/fix/audit.jsonl");
    let in_character = whole.iter().rposition(|&b| b == 0xa9).unwrap();
    // After a power cut, a file can end in zeros.
    for (length, zeros) in [(whole.len() - 1, 0), (whole.len() - 2, 0), (in_character, 0), (whole.len() - 9, 4096)] {
        let torn = [&whole[..length], &vec![0; zeros]].concat();
        repo.write(".git/fix/audit.jsonl", &torn);
        repo.sh(&format!("git fix undo; git fix apply {findings}")).exits(0);
        assert!(repo.bytes(".git/fix/audit.jsonl").starts_with(&torn));
        let ran = repo.fix(&["log", "--format", "json"]).exits(0);
        let count = |kind: &str| ran.json().as_array().unwrap().iter().filter(|line| line["event"] == kind).count();
        assert_eq!(["landed", "undone"].map(count), [2, 1]);
        assert_eq!(ran.stderr.contains("skipped 1 line"), length < whole.len() - 1, "{ran:#?}");
    }
}
