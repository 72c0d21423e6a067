//! `make test`, which may run anything.

use anyhow::Result;

use super::ecosystem::{Ecosystem, Found, no_type_checks};
use super::javascript::has_test_script;
use crate::verify::runner::command::quote;
use crate::verify::runner::directory::Directory;
use crate::verify::runner::steps::Role;
use crate::verify::runner::suite::Suite;
use crate::verify::sandbox::project_venv;

pub const ECOSYSTEM: Ecosystem = Ecosystem {
    name: "make",
    manifests: &["GNUmakefile", "makefile", "Makefile"],
    unrelated: &[],
    tests,
    type_checks: no_type_checks,
    runner_of: |_| None,
};

const COMMAND: &str = "make test";
/// Programs that make environments for the tests. A developer who has one environment often goes without them.
const ENVIRONMENT_MAKERS: &[&str] = &["tox", "nox", "docker", "docker-compose"];

fn makefile(dir: &Directory) -> Result<String> {
    dir.first_of(ECOSYSTEM.manifests).map_or(Ok(String::new()), |name| dir.read(name))
}

/// Whether there is a `test` rule that can run here.
pub fn has_test_rule(dir: &Directory) -> Result<bool> {
    Ok(makefile(dir)?.lines().any(|line| test_prerequisites(line).is_some()) && missing_program(dir)?.is_none())
}

/// The maker of environments that the `test` rule starts, if it is not installed.
fn missing_program(dir: &Directory) -> Result<Option<&'static str>> {
    let text = makefile(dir)?;
    let after_rule = text.lines().skip_while(|line| test_prerequisites(line).is_none()).skip(1);
    let recipe = after_rule.take_while(|line| line.starts_with('\t'));
    let programs: Vec<&str> =
        recipe.filter_map(|line| line.trim_start_matches(['\t', '@']).split_whitespace().next()).collect();
    let venv = project_venv(&dir.on_disk()).map(|venv| dir.on_disk().join(venv).join("bin"));
    let is_installed =
        |name: &str| which::which(name).is_ok() || venv.as_ref().is_some_and(|bin| bin.join(name).exists());
    Ok(ENVIRONMENT_MAKERS.iter().copied().find(|name| programs.contains(name) && !dir.has_setup && !is_installed(name)))
}

pub fn runs_ctest(dir: &Directory) -> Result<bool> {
    let text = makefile(dir)?;
    Ok(has_test_rule(dir)? && (text.contains("ctest") || text.contains("cmake")))
}

/// Whether `make test` is the suite of a directory further up, whose Makefile names this one.
pub fn runs_from_above(dir: &Directory) -> Result<bool> {
    let Some(path) = &dir.path else { return Ok(false) };
    for parent in dir.parents() {
        let is_in_word = |c: char| c.is_alphanumeric() || "-_".contains(c);
        let is_its_suite = has_test_rule(&parent)? && !has_test_script(&parent)?;
        if is_its_suite && makefile(&parent)?.split(|c| !is_in_word(c)).any(|word| word == path.name()) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn tests(dir: &Directory) -> Result<Found> {
    if let Some(program) = missing_program(dir)? {
        return Ok(Found::CannotRun(format!("found `{COMMAND}`, but {program} is not installed")));
    }
    if !has_test_rule(dir)? || runs_from_above(dir)? {
        return Ok(Found::Nothing);
    }
    Ok(Found::if_installed("make", suite(dir)?))
}

pub fn recognise(dir: &Directory, command: &str) -> Result<Option<Suite>> {
    (command == COMMAND).then(|| suite(dir)).transpose()
}

fn suite(dir: &Directory) -> Result<Suite> {
    let text = makefile(dir)?;
    let prerequisites: Vec<&str> =
        text.lines().filter_map(test_prerequisites).flat_map(str::split_whitespace).collect();
    let without = |roles: &[Role]| {
        let left_out = prerequisites.iter().filter(|name| roles.contains(&Role::of_name(name)));
        // `-o` makes a target count as done.
        let options: String = left_out.map(|name| format!(" -o {}", quote(name))).collect();
        (!options.is_empty()).then(|| Box::new(Suite::plain(&format!("make{options} test"))))
    };
    Ok(Suite {
        dir: dir.path.clone(),
        without_linters: without(&[Role::Lint]),
        without_checkers: without(&[Role::Lint, Role::Types]),
        tests_alone: without(&[Role::Lint, Role::Types]),
        ..Suite::plain(COMMAND)
    })
}

/// What `test` needs, in a line such as `check test: deps`. Neither `test := x` nor `.PHONY: test` is its rule.
fn test_prerequisites(line: &str) -> Option<&str> {
    let (targets, rest) = line.split_once(':')?;
    let rest = rest.trim_start_matches(':');
    let is_rule = !line.starts_with('\t') && !targets.contains(['=', '#']) && !rest.starts_with('=');
    (is_rule && targets.split_whitespace().any(|target| target == "test")).then(|| rest.split(['#', ';']).next())?
}

#[cfg(test)]
mod tests {
    use super::test_prerequisites;

    #[test]
    fn knows_a_test_rule() {
        for (rule, needs) in [("test:", ""), ("test: a ## lint", " a "), ("check test:: x", " x"), ("test : a", " a")] {
            assert_eq!(test_prerequisites(rule), Some(needs), "{rule}");
        }
        for other in [".PHONY: test", "test := 1", "test ::= 1", "tests:", "\ttest:", "# test:", "x = test: y"] {
            assert_eq!(test_prerequisites(other), None, "{other}");
        }
    }
}
