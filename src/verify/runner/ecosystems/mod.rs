//! A file for each ecosystem: how its tests are found, run and read.

mod cargo;
mod cmake;
mod ecosystem;
mod go;
mod javascript;
mod jvm;
mod make;
mod php;
mod python;
mod reporting;
mod ruby;

use anyhow::Result;
pub use ecosystem::{Ecosystem, Found};

use super::command::SimpleCommand;
use super::directory::Directory;
use super::steps::{self, Role, Step};
use super::suite::{Suite, TestStep};

pub const ECOSYSTEMS: &[Ecosystem] = &[
    javascript::ECOSYSTEM,
    make::ECOSYSTEM,
    cargo::ECOSYSTEM,
    python::ECOSYSTEM,
    go::ECOSYSTEM,
    cmake::ECOSYSTEM,
    jvm::MAVEN,
    jvm::GRADLE,
    ruby::ECOSYSTEM,
    php::ECOSYSTEM,
];

/// The ecosystem's tests in `dir`, unless `make test` stands for them.
pub fn find_tests(ecosystem: &Ecosystem, dir: &Directory) -> Result<Found> {
    // Where there are both, the Makefile's rule and the package's script as good as always do the same.
    let has_script = javascript::has_test_script(dir)?;
    let is_covered = match ecosystem.name {
        name if name == make::ECOSYSTEM.name => has_script,
        name if name == javascript::ECOSYSTEM.name => make::runs_from_above(dir)?,
        // A Makefile beside CMakeLists.txt is often a second, smaller build.
        name if name == cmake::ECOSYSTEM.name => make::runs_from_above(dir)? || make::runs_ctest(dir)?,
        _ => make::runs_from_above(dir)? || (!has_script && make::has_test_rule(dir)?),
    };
    if is_covered { Ok(Found::Nothing) } else { (ecosystem.tests)(dir) }
}

/// The suite for a command of the user's. What is not understood runs as it is.
pub fn recognise(dir: &Directory, command: &str) -> Result<Suite> {
    if let Some(suite) = javascript::recognise(dir, command)? {
        return Ok(suite);
    }
    if let Some(suite) = make::recognise(dir, command)? {
        return Ok(suite);
    }
    let steps = Step::chain(command);
    let part = |roles: &[Role]| {
        let kept = steps::keep(&steps, roles);
        let is_proper_part = !kept.is_empty() && kept.len() < steps.len();
        is_proper_part.then(|| Box::new(of_steps(dir, &kept)))
    };
    Ok(Suite {
        command: command.to_owned(),
        without_linters: part(&[Role::Types, Role::Build, Role::Other]),
        without_checkers: part(&[Role::Build, Role::Other]),
        tests_alone: part(&[Role::Other]),
        ..of_steps(dir, &steps)
    })
}

/// A suite whose runner is known if exactly one of the steps starts one.
fn of_steps(dir: &Directory, steps: &[Step]) -> Suite {
    let texts: Vec<String> = steps.iter().map(|step| step.text.clone()).collect();
    let mut test_steps = texts.iter().enumerate().filter_map(|(index, text)| {
        let command = SimpleCommand::parse(text)?;
        let runner = ECOSYSTEMS.iter().find_map(|ecosystem| (ecosystem.runner_of)(&command))?;
        Some(TestStep {
            runner,
            before: texts[..index].to_vec(),
            text: text.clone(),
            after: texts[index + 1..].to_vec(),
        })
    });
    let test_step = match (test_steps.next(), test_steps.next()) {
        (Some(only), None) => Some(only),
        _ => None,
    };
    Suite { dir: dir.path.clone(), test_step, ..Suite::plain(&steps::join(texts.iter().map(String::as_str))) }
}
