//! The README's and the manual's examples, run as they are written.

use std::fs;
use std::path::Path;

use crate::support::{PROJECT, Repo, needs};

/// The fenced blocks of one language in a page.
fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(Path::new(PROJECT).join(page)).unwrap();
    let fences = text.split("```").skip(1).step_by(2);
    fences.filter_map(|fence| Some(fence.strip_prefix(language)?.strip_prefix('\n')?.to_owned())).collect()
}

fn python_project() -> Repo {
    Repo::new(&[
        ("app.py", "import os\n\n\ndef greet(name):\n    print(\"hello\")\n"),
        ("test_app.py", "from app import greet\n\n\ndef test_greet():\n    greet(\"you\")\n"),
        ("ruff.toml", "lint.select = [\"F\"]\n"),
        (".gitignore", ".ruff_cache\n"),
    ])
}

#[test]
fn the_readmes_commands_work() {
    needs!("ruff", "pytest");
    let (repo, examples) = (python_project(), blocks("README.md", "sh"));
    assert_eq!(examples.len(), 3);
    repo.sh(&examples[1]).exits(0).says("undid 1 commit");
    repo.sh(&examples[2]).exits(0).says("VERIFIED (tests)");
    assert_eq!(repo.read("app.py"), "\n\ndef greet(name):\n    print(\"hello\", name)\n");
    assert_eq!(repo.subjects().len(), 2);
}

#[test]
fn the_ci_recipes_work() {
    needs!("ruff", "pytest");
    let (repo, recipes) = (python_project(), blocks("docs/ci.md", "sh"));
    repo.sh("git clone -q --bare . ../origin; git remote add origin ../origin; git switch -q main").exits(0);
    repo.sh(&recipes[0]).exits(0);
    assert_eq!(repo.at("../origin").git(&["rev-parse", "lint-fixes"]), repo.head());
    assert!(repo.read("../report.md").contains("VERIFIED"));
    repo.sh(&recipes[1]).exits(0);
    repo.commit(&[("app.py", "")]);
    repo.sh(&recipes[1]).exits(1).says("first bad commit");

    repo.sh("git switch -qc topic main; git push -q origin topic").exits(0);
    repo.write("ruff.json", repo.run("ruff", &["check", "--output-format", "json"]).stdout);
    repo.commit(&[("app.py", &format!("# moved\n{}", repo.read("app.py")))]);
    repo.sh(&recipes[2]).exits(0);
    assert!(repo.read("app.py").starts_with("# moved\n\n\ndef"));
}

#[test]
fn every_link_leads_somewhere() {
    let pages = fs::read_dir(Path::new(PROJECT).join("docs")).unwrap().map(|page| page.unwrap().path());
    let mut broken = Vec::new();
    for page in pages.filter(|page| page.is_file()).chain([Path::new(PROJECT).join("README.md")]) {
        for event in pulldown_cmark::Parser::new(&fs::read_to_string(&page).unwrap()) {
            let pulldown_cmark::Event::Start(pulldown_cmark::Tag::Link { dest_url: link, .. }) = event else {
                continue;
            };
            let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            if !(link.contains("://") || target.exists() && (anchor.is_empty() || has_heading(&target, anchor))) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}

fn has_heading(page: &Path, anchor: &str) -> bool {
    let slug = |heading: &str| {
        heading.trim().to_lowercase().replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    let text = fs::read_to_string(page).unwrap();
    text.lines().filter(|line| line.starts_with('#')).any(|line| slug(line.trim_start_matches('#')) == anchor)
}
