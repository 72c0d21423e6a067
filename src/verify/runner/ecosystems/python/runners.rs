//! Runs pytest and unittest with a small reporter, which also chooses the tests.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use crate::verify::runner::command::SimpleCommand;
use crate::verify::runner::interface::{FinishedRun, Runner, RunnerKind, SCRATCH_VARIABLE};
use crate::verify::runner::output::reports;
use crate::verify::runner::results::Tally;

pub fn of_command(command: &SimpleCommand) -> Option<Arc<dyn Runner>> {
    if command.find(&["pytest", "py.test"]).is_some() {
        // These would keep the interpreter from finding the plugin.
        let sets_own_path = ["-I", "-E", "-i", "PYTHONPATH"].iter().any(|word| command.has(word));
        return (!sets_own_path).then(|| Arc::new(Pytest) as _);
    }
    interpreter_of_unittest(command).map(|_| Arc::new(Unittest) as _)
}

/// The index of `python` in `python -m unittest`, `python manage.py test` or `python runtests.py`.
fn interpreter_of_unittest(command: &SimpleCommand) -> Option<usize> {
    let python = command.find(&["python"])?;
    let arguments = (command.program(python + 1), command.program(python + 2));
    matches!(arguments, ("-m", "unittest") | ("manage.py" | "django-admin", "test") | ("runtests.py", _))
        .then_some(python)
}

fn write_reporter(scratch: &Path, name: &str, source: &str, only: Option<&[String]>) -> Result<()> {
    fs::write(scratch.join(name), source)?;
    Ok(fs::write(scratch.join("only.json"), serde_json::to_vec(&only)?)?)
}

pub struct Pytest;

impl Runner for Pytest {
    fn script(&self, step: &str, scratch: &Path, only: Option<&[String]>) -> Result<Option<String>> {
        let Some(command) = SimpleCommand::parse(step) else { return Ok(None) };
        let Some(pytest) = command.find(&["pytest", "py.test"]) else { return Ok(None) };
        write_reporter(scratch, "git_fix_pytest.py", include_str!("git_fix_pytest.py"), only)?;
        let path = format!("PYTHONPATH=\"${{PYTHONPATH:+$PYTHONPATH:}}${SCRATCH_VARIABLE}\"");
        Ok(Some(format!("{path} {}", command.with_after(pytest, "-p git_fix_pytest"))))
    }

    fn read(&self, run: &FinishedRun) -> Tally {
        reports::read_all(run, 1)
    }
}

pub struct Unittest;

impl Runner for Unittest {
    fn kind(&self) -> RunnerKind {
        RunnerKind::Unittest
    }

    fn script(&self, step: &str, scratch: &Path, only: Option<&[String]>) -> Result<Option<String>> {
        let Some(command) = SimpleCommand::parse(step) else { return Ok(None) };
        let Some(python) = interpreter_of_unittest(&command) else { return Ok(None) };
        write_reporter(scratch, "git_fix_unittest.py", include_str!("git_fix_unittest.py"), only)?;
        Ok(Some(command.with_after(python, &format!("\"${SCRATCH_VARIABLE}/git_fix_unittest.py\""))))
    }

    fn read(&self, run: &FinishedRun) -> Tally {
        reports::read_all(run, 1)
    }
}
