//! JavaScript and TypeScript: a package's `test` script, and its type check.

mod package;
mod runners;

use std::sync::Arc;

use anyhow::Result;
use package::Package;
use runners::Node;

use super::ecosystem::{Ecosystem, Found, PYTHON_SOURCES, suite};
use crate::verify::runner::command::SimpleCommand;
use crate::verify::runner::directory::Directory;
use crate::verify::runner::interface::RunnerKind;
use crate::verify::runner::steps::{self, Role, Step};
use crate::verify::runner::suite::Suite;

pub const ECOSYSTEM: Ecosystem = Ecosystem {
    name: "javascript",
    manifests: &["package.json"],
    unrelated: PYTHON_SOURCES,
    tests,
    type_checks,
    runner_of: |_| None,
};

/// Outside CI, many runners watch for changes and never end.
const RUN_ONCE: &str = "export CI=\"${CI:-true}\"\n";
const TYPE_SCRIPTS: &[&str] =
    &["typecheck", "type-check", "check-types", "check:types", "types:check", "test:types", "lint:types"];

pub fn has_test_script(dir: &Directory) -> Result<bool> {
    Ok(Package::read(dir)?.has_test_script())
}

fn tests(dir: &Directory) -> Result<Found> {
    let package = Package::read(dir)?;
    if package.is_in_workspace_where(Package::has_test_script)? {
        return Ok(Found::Nothing);
    }
    let command = match package.script("test") {
        Some(_) if package.has_test_script() => package.call("test"),
        Some(_) => return Ok(Found::Stub("package.json has only npm's \"no test specified\" stub")),
        // Bun's own runner needs no script.
        None if package.manager == "bun"
            && !package.is_workspace()
            && dir.files().any(|file| file.contains(".test.")) =>
        {
            "bun test".to_owned()
        }
        None => return Ok(Found::Nothing),
    };
    let suite = of_command(&package, &command, true);
    let needs_packages = dir.path.is_some() || runners::is_installed_as_package(suite.runner());
    if needs_packages && package.lacks_dependencies() {
        let manager = package.manager;
        return Ok(Found::CannotRun(format!(
            "found `{command}`, but its packages are missing; run `{manager} install`"
        )));
    }
    Ok(Found::if_installed(package.manager, suite))
}

/// The suite for a command of the user's that runs a script of the package, or one of the known runners.
pub fn recognise(dir: &Directory, command: &str) -> Result<Option<Suite>> {
    let package = Package::read(dir)?;
    let steps = package.steps(command);
    let is_known = |step: &Step| !step.inner.is_empty() || runners::kind_of(&step.text) != RunnerKind::Unknown;
    Ok(steps.iter().any(is_known).then(|| of_command(&package, command, false)))
}

/// `has_type_suites` says that the type checks among its steps are suites of their own.
fn of_command(package: &Package, command: &str, has_type_suites: bool) -> Suite {
    let steps = package.steps(command);
    let leaves = |steps: &[Step]| steps.iter().map(|step| step.leaves().len()).sum::<usize>();
    let part = |roles: &[Role]| {
        let kept = steps::keep(&steps, roles);
        let runs_tests = !steps::keep(&steps, &[Role::Other]).is_empty();
        (runs_tests && leaves(&kept) < leaves(&steps)).then(|| Box::new(of_steps(package, &kept)))
    };
    let others: &[Role] =
        if has_type_suites { &[Role::Build, Role::Other] } else { &[Role::Types, Role::Build, Role::Other] };
    let whole = if needs_adapting(&steps) {
        Suite { command: command.to_owned(), ..of_steps(package, &steps) }
    } else {
        Suite { prelude: RUN_ONCE.to_owned(), ..suite(&package.dir, command, Arc::new(Node::new(&steps))) }
    };
    Suite {
        without_linters: part(others),
        without_checkers: part(&[Role::Build, Role::Other]),
        tests_alone: part(&[Role::Other]),
        ..whole
    }
}

fn needs_adapting(steps: &[Step]) -> bool {
    steps.iter().flat_map(Step::leaves).any(|leaf| runners::adapted(leaf).is_some())
}

/// A suite that runs steps taken out of their scripts.
fn of_steps(package: &Package, steps: &[Step]) -> Suite {
    if needs_adapting(steps) {
        let adapted = |leaf: &Step| Step { text: runners::adapted(leaf).unwrap_or(leaf.text.clone()), ..leaf.clone() };
        return of_steps(package, &steps.iter().flat_map(Step::leaves).map(adapted).collect::<Vec<_>>());
    }
    let (prelude, command) = package.outside_scripts(&steps::join(steps.iter().map(|step| step.text.as_str())));
    Suite { prelude: format!("{RUN_ONCE}{prelude}"), ..suite(&package.dir, &command, Arc::new(Node::new(steps))) }
}

/// The name of the script that checks the package's types.
fn type_script(package: &Package) -> Option<&'static str> {
    let only_checks_types = |name: &&str| {
        let steps = package.steps(&package.call(name));
        steps.iter().flat_map(Step::leaves).all(|leaf| leaf.role == Role::Types)
    };
    let named = TYPE_SCRIPTS.iter().copied().find(|name| package.script(name).is_some());
    // A script of one of these names may as well build, or lint.
    named.or_else(|| ["types", "tsc", "check"].into_iter().find(only_checks_types))
}

/// The package's script for it and the type checks in its `test` script, or else `tsc`.
fn type_checks(dir: &Directory) -> Result<Vec<Suite>> {
    let package = Package::read(dir)?;
    if !dir.has("package.json")
        || package.lacks_dependencies()
        || which::which(package.manager).is_err()
        || package.is_in_workspace_where(|root| type_script(root).is_some())?
    {
        return Ok(Vec::new());
    }
    let mut steps = type_script(&package).map(|name| package.steps(&package.call(name))).unwrap_or_default();
    let commands: Vec<String> = steps.iter().flat_map(Step::leaves).map(|leaf| leaf.text.clone()).collect();
    let in_tests = steps::keep(&package.steps(&package.call("test")), &[Role::Types]);
    steps.extend(in_tests.into_iter().filter(|step| step.leaves().iter().any(|leaf| !commands.contains(&leaf.text))));
    if steps.is_empty() && dir.has("tsconfig.json") && package.has_program("tsc") {
        // A tsconfig.json that refers to others often lists no file itself, and only a build follows those.
        let has_references = dir.read("tsconfig.json")?.contains("\"references\"");
        steps = Step::chain(if has_references { "tsc --build --force" } else { "tsc --noEmit" });
    }
    steps.retain(|step| !step.leaves().into_iter().any(watches));
    if steps.is_empty() {
        return Ok(Vec::new());
    }
    Ok(vec![Suite { name: "types".to_owned(), test_step: None, ..of_steps(&package, &steps) }])
}

fn watches(step: &Step) -> bool {
    let Some(command) = SimpleCommand::parse(&step.text) else { return false };
    // To a package manager, `-w` means a workspace.
    command.has("--watch") || (command.has("-w") && command.find(&["tsc", "vue-tsc"]).is_some())
}
