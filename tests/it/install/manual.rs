//! The committed man pages, completions and settings table match the program.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use super::after_cargo_install;
use crate::support::{PROJECT, Repo, needs};

type Files = BTreeMap<String, String>;

fn files_in(dir: &Path) -> Files {
    let entries = fs::read_dir(dir).into_iter().flatten().map(Result::unwrap);
    entries.map(|entry| (entry.file_name().into_string().unwrap(), fs::read_to_string(entry.path()).unwrap())).collect()
}

fn installed_pages(repo: &Repo) -> Files {
    repo.fix(&["setup"]).exits(0);
    ["man1", "man5"].iter().flat_map(|dir| files_in(&repo.home().join(".cargo/share/man").join(dir))).collect()
}

fn is_current(dir: &str, generated: &Files) {
    let dir = Path::new(PROJECT).join(dir);
    if std::env::var_os("GIT_FIX_BLESS").is_some() {
        files_in(&dir).keys().for_each(|name| fs::remove_file(dir.join(name)).unwrap());
        fs::create_dir_all(&dir).unwrap();
        generated.iter().for_each(|(name, text)| fs::write(dir.join(name), text).unwrap());
    }
    let committed = files_in(&dir);
    let stale = committed.keys().chain(generated.keys()).find(|name| committed.get(*name) != generated.get(*name));
    assert_eq!(stale, None, "stale in {}; run GIT_FIX_BLESS=1 cargo test --test it install::manual", dir.display());
}

#[test]
fn committed_files_are_current() {
    let repo = after_cargo_install();
    is_current("man", &installed_pages(&repo));
    let scripts = [("git-fix.bash", "bash"), ("_git-fix", "zsh"), ("git-fix.fish", "fish")];
    let script = |(name, shell): (&str, &str)| (name.to_owned(), repo.fix(&["completions", shell]).exits(0).stdout);
    is_current("completions", &scripts.map(script).into());
}

#[test]
fn pages_pass_mandoc() {
    needs!("mandoc");
    let repo = after_cargo_install();
    repo.fix(&["setup"]).exits(0);
    // In the manual's root, where mandoc finds the pages that these refer to.
    let lint = repo.at("../home/.cargo/share/man").sh("mandoc -T lint man1/* man5/*");
    assert_eq!((lint.code, lint.stdout + &lint.stderr), (0, String::new()));
}

#[test]
fn every_command_has_a_page_with_its_flags_and_examples() {
    let repo = after_cargo_install();
    let pages = installed_pages(&repo);
    let help = repo.fix(&["-h"]).exits(0).stdout;
    let listed = help.lines().take_while(|line| *line != "Options:");
    let names: Vec<&str> = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).collect();
    assert!(names.contains(&"apply") && !names.contains(&"run-hook"), "{names:?}");
    assert_eq!(names.len(), pages.keys().filter(|page| page.starts_with("git-fix-") && page.ends_with(".1")).count());
    let mut lacking = Vec::new();
    for name in names.into_iter().filter(|name| !["", "help"].contains(name)) {
        let page = pages[&format!("git-fix-{name}.1")].replace("\\-", "-");
        let help = repo.fix(&[name, "-h"]).exits(0).stdout;
        let flags = help.lines().filter(|line| line.trim_start().starts_with('-')).filter_map(|line| {
            line.split([' ', '[', '='])
                .take(8)
                .find(|word| word.starts_with("--"))
                .map(|flag| flag.trim_end_matches(['.', ',', ';']))
        });
        let wanted = flags.chain(["\"EXAMPLES\"", "\"EXIT STATUS\""]);
        lacking.extend(wanted.filter(|text| !page.contains(text)).map(|text| format!("{name}: {text}")));
    }
    assert_eq!(lacking, [""; 0]);
}

#[test]
fn the_settings_page_lists_every_setting() {
    let repo = Repo::new(&[]);
    let doctor = repo.fix(&["doctor", "--format", "json"]).exits(0).json();
    let row = |setting: &serde_json::Value| {
        let text = |field: &str| setting[field].as_str().unwrap_or_default();
        let shared = if setting["in_gitfix"] == true { "yes" } else { "no" };
        let meaning = text("about").replace('|', "\\|");
        format!("| `{}` | {} | {shared} | {meaning} |\n", text("key"), text("default"))
    };
    let table: String = doctor["settings"].as_array().unwrap().iter().map(row).collect();
    let path = Path::new(PROJECT).join("docs/settings.md");
    let page = fs::read_to_string(&path).unwrap();
    let rows = |line: &&str| line.starts_with("| `fix.");
    let listed: String = page.split_inclusive('\n').filter(rows).collect();
    if std::env::var_os("GIT_FIX_BLESS").is_some() {
        fs::write(&path, page.replace(&listed, &table)).unwrap();
    } else {
        assert_eq!(listed, table, "run GIT_FIX_BLESS=1 cargo test --test it install::manual");
    }
}
