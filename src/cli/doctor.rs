//! `git fix doctor`

mod facts;

use std::path::{Path, PathBuf};

use facts::{Checker, Forks, FoundSuite, ProjectChecks, Setting};
use owo_colors::OwoColorize;
use serde_json::json;

use super::exit::Exit;
use super::options::PlainFormat;
use super::print::{self, BAD, QUIET, WARN};
use super::{CommandResult, hooks, render, setup};
use crate::config::Settings;
use crate::hooks::{Hook, HookFile};
use crate::model::text::one_line;
use crate::pipeline;
use crate::repo::{ConfigEntry, Repo};
use crate::workflow::recover::{self, Unsettled};

/// Show the settings, what is detected and what is missing
///
/// Shows each setting and where it came from, the base branch, the test suites, the syntax
/// checkers, the hooks, the disk that forks use, orphaned forks, what a killed run has left,
/// whether man finds the manual, and an alias.fix that
/// this program hides. It runs no test, and works outside a repository too. It exits 1 if it finds
/// something that stops other commands, such as a bad setting.
#[derive(clap::Args)]
#[command(after_long_help = "Examples:
  git fix doctor
  # The test command, for a script
  git fix doctor --format json | jq -r .test.command")]
pub struct Args {
    /// The output's format
    #[arg(long, value_enum, default_value = "text")]
    format: PlainFormat,
}

#[derive(Default)]
struct Diagnosis {
    man_page: Option<String>,
    base: Option<String>,
    checks: Option<ProjectChecks>,
    forks: Option<Forks>,
    unsettled: Vec<(PathBuf, Unsettled)>,
    hooks: Vec<HookFile>,
    checkers: Vec<Checker>,
    settings: Vec<Setting>,
    alias: Option<ConfigEntry>,
    warnings: Vec<String>,
    errors: Vec<String>,
}

impl Diagnosis {
    fn suites(&self) -> &[FoundSuite] {
        self.checks.as_ref().map_or(&[], |checks| &checks.suites)
    }
}

pub fn run(args: Args) -> CommandResult {
    let repo = Repo::discover();
    let found = examine(repo.as_ref().ok());
    match args.format {
        PlainFormat::Text => print::out(&text(&repo, &found)),
        PlainFormat::Json => print::data(&render::json(&json!({
            "version": 1,
            "git_fix": env!("CARGO_PKG_VERSION"),
            "man_page": found.man_page,
            "repository": repo.as_ref().ok().map(|repo| repo.root().to_string_lossy()),
            "base": found.base,
            "test": found.checks.as_ref().map(|checks| &checks.test),
            "suites": found.suites(),
            "forks": found.forks,
            "unsettled": found.unsettled.iter().map(unsettled_json).collect::<Vec<_>>(),
            "hooks": found.hooks.iter().map(hooks::to_json).collect::<Vec<_>>(),
            "checkers": found.checkers,
            "settings": found.settings,
            "shadowed_alias": found.alias.as_ref().map(|alias| json!({"value": alias.value, "origin": alias.origin})),
            "warnings": found.warnings,
            "errors": found.errors,
        }))?),
    }
    Ok(if found.errors.is_empty() { Exit::Done } else { Exit::NeedsAttention })
}

fn unsettled_json((worktree, what): &(PathBuf, Unsettled)) -> serde_json::Value {
    json!({"worktree": worktree.to_string_lossy(), "what": what})
}

fn examine(repo: Option<&Repo>) -> Diagnosis {
    let mut found = Diagnosis::default();
    let errors = &mut found.errors;
    found.man_page = setup::man_page().map(|page| page.to_string_lossy().into_owned());
    found.alias = ok_or_collect(errors, facts::alias(repo)).flatten();
    let settings = ok_or_collect(errors, repo.map_or_else(Settings::of_user, Settings::load));
    if let Some(repo) = repo {
        found.forks = ok_or_collect(errors, facts::forks(repo));
        found.unsettled = ok_or_collect(errors, recover::unsettled(repo)).unwrap_or_default();
        found.hooks =
            Hook::ALL.into_iter().filter_map(|hook| ok_or_collect(errors, HookFile::of(repo, hook))).collect();
        if let Some(settings) = &settings {
            found.base = ok_or_collect(errors, pipeline::base_branch(repo, settings, None)).flatten();
            found.checks = ok_or_collect(errors, facts::project_checks(repo, settings));
        }
    }
    found.settings = settings.as_ref().map(facts::settings).unwrap_or_default();
    let settings = settings.unwrap_or_default();
    found.checkers = facts::checkers(repo.map_or(Path::new("."), Repo::root), &settings.checkers);
    found.warnings = settings.warnings;
    for why in found.checks.iter().flat_map(|checks| &checks.cannot_run) {
        found.warnings.push(format!("some tests cannot run: {why}"));
    }
    if let Some(ConfigEntry { value, origin, .. }) = &found.alias {
        let value = value.as_deref().unwrap_or_default();
        found.warnings.push(format!(
            "alias.fix (`{value}`, in {origin}) never runs, because git-fix comes first; rename the alias"
        ));
    }
    found
}

fn ok_or_collect<T>(errors: &mut Vec<String>, result: anyhow::Result<T>) -> Option<T> {
    if let Err(error) = &result {
        errors.push(format!("{error:#}"));
        errors.dedup();
    }
    result.ok()
}

struct Row {
    name: String,
    value: String,
    remark: String,
}

fn row(name: &str, value: &str, remark: &str) -> Row {
    Row { name: one_line(name), value: one_line(value), remark: one_line(remark) }
}

fn text(repo: &anyhow::Result<Repo>, found: &Diagnosis) -> String {
    let mut hook_rows = Vec::new();
    if let Ok(repo) = repo {
        for hook_file in &found.hooks {
            hook_rows.push(row(hook_file.hook.name(), &hooks::describe(repo, hook_file), ""));
        }
    }
    let suite_rows: Vec<Row> = found.suites().iter().map(suite_row).collect();
    let checker_rows: Vec<Row> = found.checkers.iter().map(checker_row).collect();
    let setting_rows: Vec<Row> = found.settings.iter().map(setting_row).collect();
    let warnings = found.warnings.iter().map(|text| format!("{} {}\n", "warning:".style(WARN), one_line(text)));
    let errors = found.errors.iter().map(|text| format!("{} {}\n", "error:".style(BAD), one_line(text)));
    let mut sections = vec![
        section("Install", &install_rows(found)),
        section("Repository", &repository_rows(repo, found)),
        section("Suites", &suite_rows),
        section("Hooks", &hook_rows),
        section("Syntax checkers", &checker_rows),
        section("Settings", &setting_rows),
        warnings.chain(errors).collect(),
    ];
    sections.retain(|section| !section.is_empty());
    sections.join("\n")
}

fn install_rows(found: &Diagnosis) -> [Row; 2] {
    let man_page = match &found.man_page {
        Some(page) => row("man page", page, ""),
        None => row("man page", "not found", "run git fix setup"),
    };
    [row("git-fix", env!("CARGO_PKG_VERSION"), ""), man_page]
}

fn repository_rows(repo: &anyhow::Result<Repo>, found: &Diagnosis) -> Vec<Row> {
    let mut rows = vec![match repo {
        Ok(repo) => row("path", &repo.root().to_string_lossy(), ""),
        Err(error) => row("path", "none", &format!("{error:#}")),
    }];
    if let Some(ProjectChecks { test, .. }) = &found.checks {
        rows.push(match &found.base {
            Some(base) => row("base", base, ""),
            None => row("base", "none", "set fix.base"),
        });
        rows.push(row("tests", test.command.as_deref().unwrap_or("none"), &test.detail));
    }
    if let Some(forks) = &found.forks {
        rows.push(row("forks", &indicatif::HumanBytes(forks.bytes).to_string(), &forks.path));
        for path in &forks.orphaned {
            rows.push(row("orphaned fork", path, "its repository has moved or is gone; repair or delete it"));
        }
    }
    for (worktree, what) in &found.unsettled {
        rows.push(row("unsettled", what.describe(), &format!("run git fix recover in {}", worktree.display())));
    }
    rows
}

fn suite_row(suite: &FoundSuite) -> Row {
    let origin = if suite.detected { "detected" } else { "from the settings" };
    let place = if suite.dir == "." { String::new() } else { format!(", in {}/", suite.dir) };
    row(&suite.name, &suite.command, &format!("{origin}{place}"))
}

fn checker_row(checker: &Checker) -> Row {
    let state = if checker.available { "found" } else { "missing" };
    row(&format!(".{}", checker.extension), state, checker.detail.as_deref().unwrap_or_default())
}

fn setting_row(setting: &Setting) -> Row {
    match (setting.value.as_deref(), setting.default) {
        (Some(""), _) => row(&setting.key, "\"\"", &setting.origin),
        (Some(value), _) | (None, Some(value)) => row(&setting.key, value, &setting.origin),
        (None, None) => row(&setting.key, "unset", ""),
    }
}

/// Empty if there are no rows.
fn section(title: &str, rows: &[Row]) -> String {
    let Some(width) = rows.iter().map(|row| row.name.chars().count()).max() else { return String::new() };
    let mut text = format!("{}\n", title.bold());
    for Row { name, value, remark } in rows {
        text += &format!("  {name:width$}  {value}");
        if !remark.is_empty() {
            text += &format!("  {}", format!("({remark})").style(QUIET));
        }
        text += "\n";
    }
    text
}
