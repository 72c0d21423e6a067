//! Changes to what the test command does. With one of those, a fix could make itself pass.

use serde_json::Value;

use super::changed::{File, added};
use super::suite::is_test_file;
use super::words::{any_in, has_phrase, is_in, texts, words};
use crate::model::Finding;

const PYTEST_SECTIONS: [&str; 4] = ["[pytest]", "[tool:pytest]", "[tool.pytest", "[testenv"];
const INTERPRETERS: &str = "sh bash zsh dash ksh python python3 node ruby perl php tsx . source exec env";

/// Says so if the change to this file alters how the tests are run, and the finding did not ask for that.
pub fn redefined(finding: &Finding, file: &File<'_>, test_command: Option<&str>) -> Option<String> {
    let command = test_command.unwrap_or_default();
    // `part` picks out of a file what bears on the tests.
    let differs = |part: &dyn Fn(&str) -> Vec<String>| part(&file.before) != part(&file.after);
    // Giving a project its first test target changes nothing that ran.
    let alters = |part: &dyn Fn(&str) -> Vec<String>| !part(&file.before).is_empty() && differs(part);
    let has_command = test_command.is_some();
    // For a file that is only for tests, a finding that names the file is asking for the change.
    let (is_changed, is_only_for_tests) = match file.path.name() {
        ".gitfix" => (file.path.parent().is_none() && differs(&|text| settings(text.lines())), true),
        "pytest.ini" | ".pytest.ini" | "pytest.toml" => (has_command && differs(&|text| settings(text.lines())), true),
        "pyproject.toml" | "setup.cfg" | "tox.ini" => (has_command && differs(&pytest_settings), false),
        "package.json" => (alters(&|text| package_scripts(text, command)), false),
        "Makefile" | "makefile" | "GNUmakefile" | "justfile" | "Justfile" => {
            (alters(&|text| make_rules(text, command)), false)
        }
        name if ["jest.config.", "vitest.config.", ".mocharc"].iter().any(|start| name.starts_with(start)) => {
            (has_command && file.before != file.after, true)
        }
        _ => (runs(command, &file.path.to_string()) && file.before != file.after && !only_adds_tests(file), true),
    };
    let said = words(&texts(finding).collect::<Vec<_>>().join(" "));
    let is_asked_for =
        ["test command", "test script", "test target", "test runner", "pytest config", "pytest configuration"]
            .iter()
            .any(|phrase| has_phrase(&said, phrase))
            || file.is_named_by(finding)
                && (is_only_for_tests
                    || any_in(&said, "test tests pytest jest mocha vitest tox addopts testpaths check"));
    (is_changed && !is_asked_for).then(|| format!("changed how the tests are run, in {}", file.path))
}

/// The lines without white space and comments, so that reformatting is no change.
fn settings<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<String> {
    let lines = lines.map(|line| line.split_whitespace().collect::<String>());
    lines.filter(|line| !line.is_empty() && !line.starts_with(['#', ';'])).collect()
}

fn pytest_settings(text: &str) -> Vec<String> {
    let mut is_inside = false;
    settings(text.lines().filter(|line| {
        if line.starts_with('[') {
            is_inside = PYTEST_SECTIONS.iter().any(|section| line.starts_with(section));
        }
        is_inside
    }))
}

fn tokens(command: &str) -> impl Iterator<Item = &str> {
    command.split(|c: char| c.is_whitespace() || "\"';&|(){}$".contains(c)).filter(|token| !token.is_empty())
}

/// The text of each definition that can be reached from `roots`. `definition` gives a name's text, and the names
/// that it refers to.
fn reached(roots: Vec<String>, definition: impl Fn(&str) -> Option<(String, Vec<String>)>) -> Vec<String> {
    let mut names = roots;
    let mut found = Vec::new();
    let mut next = 0;
    while let Some(name) = names.get(next) {
        if let Some((text, named)) = definition(name) {
            found.push(text);
            for name in named {
                if !names.contains(&name) {
                    names.push(name);
                }
            }
        }
        next += 1;
    }
    found
}

/// The scripts that the tests go through, and the runners' own settings.
fn package_scripts(text: &str, command: &str) -> Vec<String> {
    let package: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
    let called = |text: &str| -> Vec<String> {
        let has_commandner = |token: &str| is_in(token, "npm yarn pnpm bun run-s run-p npm-run-all");
        tokens(text).skip_while(|token| !has_commandner(token)).map(str::to_owned).collect()
    };
    let mut found = reached([called(command), vec!["test".to_owned()]].concat(), |name| {
        let script = package["scripts"][name].as_str()?;
        Some((
            format!("{name}: {script}"),
            [called(script), vec![format!("pre{name}"), format!("post{name}")]].concat(),
        ))
    });
    found.extend(["jest", "mocha", "ava"].iter().filter_map(|runner| package.get(runner)).map(Value::to_string));
    found
}

/// A makefile's rules for the test targets, and the variables that stand for their commands. Rules that only build
/// what is tested are left out, since a fix may change those.
fn make_rules(text: &str, command: &str) -> Vec<String> {
    let named = tokens(command).skip_while(|token| !is_in(token, "make gmake just")).skip(1);
    reached(named.chain(["test", "check"]).map(str::to_owned).collect(), |name| {
        let mut lines = Vec::new();
        let mut named = Vec::new();
        let mut is_inside = false;
        for line in text.lines().filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#')) {
            if !line.starts_with(['\t', ' ']) {
                let targets = line.split_once([':', '=']).map_or("", |(targets, _)| targets);
                is_inside = targets.trim_end_matches(['?', '+']).split_whitespace().any(|target| target == name);
            }
            if is_inside {
                lines.push(line);
                let program = line
                    .trim_start_matches(['\t', ' ', '@', '-'])
                    .strip_prefix('$')
                    .and_then(|rest| tokens(rest).next());
                let is_of_tests =
                    |token: &&str| ["test", "check"].iter().any(|word| token.to_lowercase().contains(word));
                named.extend(
                    tokens(line)
                        .filter(|token| is_of_tests(token) && !token.contains('.'))
                        .chain(program)
                        .map(str::to_owned),
                );
            }
        }
        (!lines.is_empty()).then(|| (settings(lines.into_iter()).join("\n"), named))
    })
}

/// Whether the command runs this file as a program, as opposed to giving it to a test runner.
fn runs(command: &str, path: &str) -> bool {
    command.split([';', '&', '|', '\n', '(']).any(|step| {
        let is_passed_over = |word: &&str| {
            is_in(word.rsplit('/').next().unwrap_or(word), INTERPRETERS) || word.starts_with('-') || word.contains('=')
        };
        tokens(step).find(|word| !is_passed_over(word)).is_some_and(|program| program.trim_start_matches("./") == path)
    })
}

/// Whether the change only adds tests. A script that the command runs may itself be the suite, and a fix may extend it.
fn only_adds_tests(file: &File<'_>) -> bool {
    let new = words(&added(file.before.lines(), file.after.lines()).join("\n"));
    let gone = added(file.after.lines(), file.before.lines());
    is_test_file(file.path)
        && gone.iter().all(|line| line.starts_with("import ") || line.starts_with("from ") || line.contains("require("))
        && new.iter().any(|word| word.starts_with("assert") || is_in(word, "test expect grep"))
        && !any_in(&new, "exit quit exec systemexit")
}
