//! Today's binary keeps all that the release wrote in a ledger of `git fix drive`.

use serde_json::{Value, json};

use super::archive::Archive;
use super::canned_forge::{CannedForge, DRIVE};
use super::project::{FILES, FIXER, set_fixer};
use super::recording::{Binary, kill_when};
use crate::review::forges::{OWNER, Server, Site};
use crate::support::{Repo, wait_until};

const FOLDER: &str = ".clud/fix";

/// Drives a parent with one child to its end, and kills the run for another issue before its pull request.
fn record(release: &Binary) {
    let site = Site::gitea(&FILES).expect("recording a ledger needs Gitea");
    // It has no pull requests until it has digested the first push.
    wait_until("Gitea has seen main", || site.forge.try_call(OWNER, "GET", "pulls", Value::Null).is_ok());
    let repo = release.used_in(&site.repo);
    repo.git(&["config", "fix.fixer", FIXER]);
    repo.git(&["config", "fix.checksGrace", "10ms"]);
    let file_bug = |file: &str| {
        set_fixer(&repo, &format!("echo right >{file}"));
        let body = format!("It should be right.\n\n## Reproduce\n\n```sh\ngrep -q right {file}\n```\n");
        site.forge.file_issue(OWNER, &format!("{file} is wrong"), &body)
    };

    let child = file_bug("a.txt");
    let parent = site.forge.file_issue(OWNER, "Mend everything", &format!("- [ ] #{child}\n"));
    repo.fix(&[&DRIVE[..], &[&parent.to_string(), "--meta", "--repro=test -s a.txt"]].concat()).exits(0);
    let killed = file_bug("b.txt");
    kill_when(&repo, &format!("grep -q proposal {FOLDER}/*"), &format!("{} {killed}", DRIVE.join(" ")));

    let mut archive = Archive::default();
    for number in [parent, killed] {
        let path = format!("{FOLDER}/{}__issue-{number}.json", site.forge.path.replace('/', "__"));
        archive.files.insert(path.clone(), repo.read(path));
    }
    archive.save("ledgers");
}

#[test]
fn a_ledger_is_read_and_written_back_whole() {
    if let Some(release) = Binary::released() {
        record(&release);
    }
    let ledgers = Archive::load("ledgers").files;
    assert_eq!(ledgers.len(), 2);
    for (path, text) in ledgers {
        let name = path.strip_prefix(FOLDER).unwrap().trim_start_matches('/').trim_end_matches(".json");
        let (project, number) = name.split_once("__issue-").unwrap();
        let forge = CannedForge::with_closed_issues(&Repo::new(&FILES), &project.replace("__", "/"));
        forge.repo.write(&path, &text);

        // A new reproduction makes it write the ledger again, from what it has read.
        forge.repo.fix(&[&DRIVE[..], &[number, "--repro=true"]].concat()).exits(0);
        let mut expected: Value = text.parse().unwrap();
        expected["reproduction"] = json!("true");
        let written: Value = forge.repo.read(&path).parse().unwrap();
        if expected["status"] == "in_progress" {
            expected["status"] = json!("skipped");
            expected["reason"] = written["reason"].clone();
        }
        assert_has_all(&written, &expected);
    }
}

/// Later versions may add fields.
fn assert_has_all(written: &Value, expected: &Value) {
    match (written, expected) {
        (Value::Object(written), Value::Object(expected)) => {
            for (key, value) in expected {
                assert_has_all(written.get(key).unwrap_or_else(|| panic!("`{key}` is lost")), value);
            }
        }
        (Value::Array(written), Value::Array(expected)) if written.len() == expected.len() => {
            for (written, expected) in written.iter().zip(expected) {
                assert_has_all(written, expected);
            }
        }
        _ => assert_eq!(written, expected),
    }
}
