//! Each command, flag, setting, exit code and report field of the release is still there. More may be.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::canned_forge::{CannedForge, DRIVE};
use super::project::{
    FILES, FIXER, SECOND_TRY, good, mixed, plan_item, project, prose, set_fixer, start_cycle, two_good,
};
use super::recording::{self, Binary};
use crate::review::forges::{REVIEWER, Server, Site};
use crate::support::{Ran, Repo, list, packet, swap};

/// One line for each thing that users may rely on.
type Facts = BTreeSet<String>;

fn still_holds(name: &str, observe: fn(&Binary) -> Facts) {
    let file = format!("fixtures/contract/{name}.txt");
    if let Some(release) = Binary::released() {
        recording::save(&file, &observe(&release).iter().map(|fact| format!("{fact}\n")).collect::<String>());
    }
    let (promised, today) = (recording::load(&file), observe(&Binary::Today));
    let broken: Vec<&str> = promised.lines().filter(|fact| !today.contains(*fact)).collect();
    assert!(!promised.is_empty() && broken.is_empty(), "no longer so:\n{}", broken.join("\n"));
}

#[test]
fn commands_and_flags() {
    still_holds("commands", |binary| {
        let (repo, mut facts) = (binary.used_in(&project()), Facts::new());
        read_help(&repo, &[], &mut facts);
        // No help lists this command, or these other names of formats.
        read_help(&repo, &["run-hook"], &mut facts);
        for alias in ["packet", "clippy", "rustc", "patch"] {
            if !repo.apply("", &["--input-format", alias]).stderr.contains("invalid value") {
                facts.insert(format!("git fix apply --input-format={alias}"));
            }
        }
        facts
    });
}

/// Notes the command with its flags and their choices, and then the commands below it.
fn read_help(repo: &Repo, words: &[&str], facts: &mut Facts) {
    let command = [&["git", "fix"], words].concat().join(" ");
    facts.insert(command.clone());
    let help = repo.fix(&[words, &["-h"]].concat()).exits(0).stdout;
    for (heading, entry) in help_entries(&help) {
        let (form, about) = entry.split_once("  ").unwrap_or((&entry, ""));
        if heading.starts_with("Commands") {
            if form != "help" {
                read_help(repo, &[words, &[form]].concat(), facts);
            }
            continue;
        }
        let mut name = format!("{command} OPERAND");
        if let Some(long) = form.split(' ').find(|word| word.starts_with("--")) {
            name = format!("{command} {}", long.split(['[', '=', '.']).next().unwrap());
            if let Some((short, _)) = form.split_once(", ") {
                facts.insert(format!("{name} is {short}"));
            }
            facts.insert(if form.contains('<') { format!("{name} VALUE") } else { name.clone() });
        } else {
            facts.insert(name.clone());
        }
        if let Some((_, rest)) = about.split_once("[possible values: ") {
            let choices = rest.split(']').next().unwrap().split(", ");
            facts.extend(choices.map(|choice| format!("{name}={choice}")));
        }
    }
}

/// Each command, operand or flag in a help text, unwrapped to one line, with the heading above it.
fn help_entries(help: &str) -> Vec<(&str, String)> {
    const DEEPEST_START: usize = "  -n, ".len();
    let (mut entries, mut heading) = (Vec::<(&str, String)>::new(), "");
    for line in help.lines().filter(|line| !line.trim().is_empty()) {
        let indent = line.len() - line.trim_start().len();
        if indent == 0 {
            heading = line;
        } else if heading.starts_with("Usage:") {
            continue;
        } else if indent <= DEEPEST_START {
            entries.push((heading, line.trim().to_owned()));
        } else if let Some((_, entry)) = entries.last_mut() {
            let has_description = entry.contains("  ");
            *entry += if has_description { " " } else { "  " };
            *entry += line.trim();
        }
    }
    entries
}

#[test]
fn settings() {
    still_holds("settings", |binary| {
        let repo = binary.used_in(&Repo::new(&[]));
        let mut facts = Facts::new();
        for setting in repo.fix(&["doctor", "--format", "json"]).json()["settings"].as_array().unwrap() {
            let key = setting["key"].as_str().unwrap();
            let place = if setting["in_gitfix"] == true { "in .gitfix or git config" } else { "only in git config" };
            facts.insert(format!("{key} is set {place}"));
            if let Some(default) = setting["default"].as_str() {
                facts.insert(format!("{key} defaults to {default}"));
            }
        }
        facts
    });
}

#[test]
fn exit_codes() {
    still_holds("exit-codes", |binary| {
        let (repo, mut facts) = (binary.used_in(&project()), Facts::new());
        let mut note = |situation: &str, ran: Ran| _ = facts.insert(format!("{} {situation}", ran.code));
        let red = list(&[swap("b.txt", "wrong", "broke")]);
        note("an unknown flag", repo.fix(&["apply", "--no-such-flag"]));
        note("an input that is not there", repo.fix(&["apply", "missing.json"]));
        note("an input that does not parse", repo.apply("[{", &[]));
        note("outside a repository", repo.at(repo.home()).fix(&["undo"]));
        note("no findings", repo.apply("[]", &[]));
        note("nothing to undo", repo.fix(&["undo"]));
        note("nothing to recover", repo.fix(&["recover"]));
        note("an optional finding is deferred", repo.apply(list(&[prose("a.txt")]), &[]));
        note("a required finding stays open", repo.apply(packet(json!({"must_fix": [prose("a.txt")]})), &[]));
        note("a fix fails the tests", repo.apply(&red, &[]));
        note("a fix fails the tests under --atomic", repo.apply(&red, &["--atomic"]));
        note("the tests are red before any fix", repo.apply(two_good(), &["--test", "false"]));
        note("auto mode without its flag", repo.apply(two_good(), &["--mode=auto"]));
        note("a dry run", repo.apply(two_good(), &["--dry-run"]));
        note("every fix lands", repo.apply(two_good(), &[]));
        note("verify passes", repo.fix(&["verify"]));
        repo.commit(&[("c.txt", "broke\n")]);
        note("verify fails", repo.fix(&["verify"]));
        note("undo under a later commit", repo.fix(&["undo"]));
        note("an unknown fork is removed", repo.fix(&["fork", "--remove", "missing"]));
        repo.write("../message", "address feedback\n");
        note("a hook blocks", repo.fix(&["run-hook", "commit-msg", "../message"]));
        repo.git(&["switch", "-q", "main"]);
        note("on the base branch", repo.apply(two_good(), &[]));
        repo.git(&["config", "fix.testTimeout", "soon"]);
        note("a bad setting", repo.apply(two_good(), &[]));
        note("doctor finds a bad setting", repo.fix(&["doctor"]));
        for (situation, ran) in drives(binary) {
            note(situation, ran);
        }
        facts
    });
}

fn drives(binary: &Binary) -> [(&'static str, Ran); 2] {
    let drive = |forge: CannedForge| forge.repo.fix(&[&DRIVE[..], &["1", "--repro=true", "--format=json"]].concat());
    let fresh = || binary.used_in(&project());
    [
        ("drive finds the issue closed", drive(CannedForge::with_closed_issues(&fresh(), "owner/repo"))),
        ("drive may not push", drive(CannedForge::read_only(&fresh()))),
    ]
}

#[test]
fn fields_of_reports_and_other_json() {
    still_holds("fields", |binary| {
        let mut facts = Facts::new();
        let mut note = |name: &str, ran: Ran| note_fields(name, &ran.json(), &mut facts);
        let repo = binary.used_in(&project());
        let as_json = |arguments: &[&str]| repo.fix(&[arguments, &["--format=json"]].concat());

        note("report", repo.apply(two_good(), &["--test", "false"]));
        note("report", repo.apply(two_good(), &["--dry-run", "--no-test"]));
        note("report", repo.apply(mixed(), &["--keep-going"]));
        note("report", as_json(&["verify"]));
        repo.fix(&["undo"]).exits(0);
        set_fixer(&repo, r"printf 'OUT_OF_SCOPE\n## Follow-up\nneeds a migration\n'");
        note("report", repo.apply(list(&[prose("b.txt")]), &["--fixer", FIXER]));
        set_fixer(&repo, SECOND_TRY);
        note("report", repo.apply(list(&[prose("a.txt")]), &["--fixer", FIXER]));

        note("report", repo.apply(start_cycle(&repo), &["--worktree", "../build", "--fixer", FIXER]));
        note("report", repo.apply(list(&[good("c.txt")]), &[]));
        plan_item(&repo, "M1", "b.txt", "true");
        note("report", as_json(&["plan", "--dirty=no-commits"]));
        for ran in reviews(binary).into_iter().chain(drives(binary).map(|(_, ran)| ran)) {
            note("report", ran);
        }

        note("audit", as_json(&["audit", "push", "origin"]));
        note("doctor", as_json(&["doctor"]));
        note("hooks status", as_json(&["hooks", "status"]));
        note("fork NAME", as_json(&["fork", "one"]));
        note("fork --list", as_json(&["fork", "--list"]));
        note("fork --remove", as_json(&["fork", "--remove", "one"]));
        note("fork --prune", as_json(&["fork", "--prune"]));
        for event in as_json(&["log"]).json().as_array().unwrap() {
            note_fields(&format!("log {}", event["event"].as_str().unwrap()), event, &mut facts);
        }
        // Whether these have a value depends on what is installed.
        facts.retain(|fact| !fact.starts_with("doctor.man_page:") && !fact.starts_with("doctor.checkers[].detail:"));
        facts
    });
}

/// A suggestion on a pull request is tried, and then landed and answered.
fn reviews(binary: &Binary) -> [Ran; 2] {
    let site = Site::bitbucket(&FILES);
    site.push(&[("a.txt", "wrong again\n")]);
    let pull = site.forge.open_pull("work", true);
    site.remark(pull, REVIEWER, "a.txt", 1, "```suggestion\nright\n```");
    let repo = binary.used_in(&site.repo);
    let review = |flags: &[&str]| repo.fix(&[&["review", &pull.to_string(), "--format=json"], flags].concat());
    let by_hand = review(&["--yes"]).exits(0);
    repo.fix(&["undo"]).exits(0);
    [by_hand, review(&["--mode=auto", "--i-understand-the-risk"]).exits(0)]
}

/// Notes the path of every field, and the type of each that is not null.
fn note_fields(path: &str, value: &Value, facts: &mut Facts) {
    facts.insert(path.to_owned());
    let kind = match value {
        Value::Null => return,
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(items) => {
            for item in items {
                note_fields(&format!("{path}[]"), item, facts);
            }
            "array"
        }
        Value::Object(fields) => {
            for (name, field) in fields {
                note_fields(&format!("{path}.{name}"), field, facts);
            }
            "object"
        }
    };
    facts.insert(format!("{path}: {kind}"));
}
