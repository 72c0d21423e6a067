//! Runs the linters on the run's tree, in the fork, and reads what they print.

use std::ffi::OsString;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::choose::{Kind, Linter, Linters};
use super::rehome::Rehomer;
use crate::input;
use crate::model::deferral::LintDeferral;
use crate::model::halt::{LintHalt, LinterFailure};
use crate::model::text::{one_line, truncate};
use crate::model::{Batch, Deferral, Fix, Observer};
use crate::os::{self, Cmd, Exit};
use crate::pipeline::Session;
use crate::verify::log;

/// Takes a directory, a file for standard output, and the command.
const REDIRECT: &str = r#"cd "./$1" && out=$2 && shift 2 && exec "$@" >"$out""#;
/// From here on, a status is that of `timeout`, of a shell that could not run the program, or of a signal.
const FIRST_ABNORMAL_STATUS: i32 = 124;

/// Every linter's findings, with paths from the repository's root.
pub fn lint(session: &mut Session<'_, '_>, linters: &Linters, pass: usize) -> Result<Batch> {
    let repo = session.run.context().repo;
    let tree = session.run.tree()?;
    let tester = session.tester();
    let (log_path, log) = tester.new_log()?;
    if !tester.prepare(tree, &log)? {
        let output = log::tail(&log::read(&log_path));
        return Err(LintHalt::SetupFailed { log: log_path, output }.into());
    }
    let fork = tester.fork()?.path().to_owned();
    let changed_by_setup = tester.fork()?.paths_unlike(tree)?;
    let rehomer = Rehomer::new(repo, tester.fork()?, tree);
    let mut all = Batch::default();
    for linter in &linters.all {
        session.run.progress(&format!("pass {pass}: {}", linter.name), None);
        // A command from the settings is written for the root.
        let dir = if matches!(linter.kind, Kind::Known(_)) { repo.prefix() } else { Path::new("") };
        if !fork.join(dir).is_dir() {
            return Err(LintHalt::NothingCommitted { dir: dir.to_owned() }.into());
        }
        for command in commands(linter, linters, &[&fork, repo.root()], dir)? {
            let call = Call::new(session, dir, command)?;
            let mut edited = session.tester().fork()?.paths_unlike(tree)?;
            // Cargo brings its lock file up to date by itself.
            edited.retain(|path| !changed_by_setup.contains(path) && path.name() != "Cargo.lock");
            if !edited.is_empty() {
                return Err(LintHalt::LinterChangedFiles { linter: linter.name.clone(), paths: edited }.into());
            }
            let batch = call.read(linter, &rehomer).map_err(|failure| call.halt(linter, failure, pass, &rehomer))?;
            rehomer.add(batch, dir, &mut all)?;
        }
    }
    for path in changed_by_setup {
        let name = path.to_string();
        let is_on_it = |fix: &Fix| fix.edits().iter().any(|edit| edit.file == name);
        for finding in all.findings.iter_mut().filter(|finding| is_on_it(&finding.fix)) {
            finding.fix = Fix::Withheld(Deferral::Lint(LintDeferral::ChangedBySetup(path.clone())));
        }
    }
    Ok(all)
}

fn commands(
    linter: &Linter,
    linters: &Linters,
    checkouts: &[&Path],
    dir: &Path,
) -> Result<Vec<Vec<OsString>>, LintHalt> {
    let (program, calls) = match &linter.kind {
        Kind::Known(tool) => (
            tool.program(checkouts, dir)
                .ok_or_else(|| LintHalt::NotInstalled { linters: vec![linter.name.clone()] })?,
            tool.calls(&linters.extra, &linters.scripts),
        ),
        Kind::Command(command) => {
            let appends = !linters.extra.is_empty() && !command.contains("$@");
            let script = if appends { format!("{} \"$@\"", command.trim_end()) } else { command.clone() };
            let first = ["-c", "--", &script, "sh"].map(str::to_owned);
            (PathBuf::from(os::SHELL), vec![[&first[..], &linters.extra].concat()])
        }
    };
    let command = |args: Vec<String>| [program.clone().into()].into_iter().chain(args.into_iter().map(Into::into));
    Ok(calls.into_iter().map(|args| command(args).collect()).collect())
}

/// A linter that has run.
struct Call {
    exit: Exit,
    /// Empty if it `is_too_long`.
    output: Vec<u8>,
    printed: tempfile::NamedTempFile,
    is_too_long: bool,
    /// Holds its standard error.
    log: (PathBuf, File),
    /// Whether it wrote anything to standard error.
    has_complained: bool,
}

impl Call {
    fn new(session: &mut Session<'_, '_>, dir: &Path, command: Vec<OsString>) -> Result<Self> {
        let tester = session.tester();
        let (log, printed) = (tester.new_log()?, tempfile::NamedTempFile::new()?);
        // A project may keep ruff's cache anywhere, also among the user's files.
        let for_ruff = [("RUFF_NO_CACHE", Some("true".into())), ("RUFF_OUTPUT_FILE", None)];
        let cmd = Cmd::shell(REDIRECT).arg(dir).arg(std::path::absolute(printed.path())?).args(command);
        let exit = tester.in_fork_quietly(cmd.envs(&for_ruff), &log.1)?;
        let has_complained = !log::read(&log.0).trim().is_empty();
        tester.explain(exit, &log.1)?;
        let is_too_long = printed.as_file().metadata()?.len() > input::MAX_BYTES as u64;
        let output = if is_too_long { Vec::new() } else { std::fs::read(printed.path())? };
        Ok(Self { exit, output, printed, is_too_long, log, has_complained })
    }

    /// Its findings, or how it failed.
    fn read(&self, linter: &Linter, rehomer: &Rehomer<'_>) -> Result<Batch, LinterFailure> {
        let code = match self.exit {
            Exit::TimedOut => return Err(LinterFailure::TimedOut),
            Exit::Signal => return Err(LinterFailure::Signal),
            Exit::Code(code) => code,
        };
        if self.is_too_long {
            return Err(LinterFailure::TooMuchOutput);
        }
        let batch = match linter.kind {
            Kind::Known(tool) if tool.has_finished(code) => input::read_as(&self.output, tool.format()),
            Kind::Command(_) if code < FIRST_ABNORMAL_STATUS && !self.output.trim_ascii().is_empty() => {
                input::read(&self.output).or_else(|error| self.all_clear(linter).ok_or(error))
            }
            Kind::Command(_) if code == 0 => Ok(Batch::default()),
            _ => return Err(LinterFailure::Status(code)),
        };
        match batch {
            Ok(batch) if batch.findings.is_empty() && code != 0 => Err(LinterFailure::NoFinding(code)),
            Ok(batch) => Ok(batch),
            Err(error) => Err(LinterFailure::UnreadableOutput { status: code, cause: rehomer.plain(&error.message) }),
        }
    }

    /// With nothing to report, many tools succeed with one line such as `All checks passed!`.
    fn all_clear(&self, linter: &Linter) -> Option<Batch> {
        let text = std::str::from_utf8(&self.output).ok()?.trim();
        let is_remark = self.exit.success() && !text.contains('\n') && text.starts_with(char::is_alphabetic);
        let note = format!("took this from {} to mean no findings: {}", linter.name, one_line(&truncate(text, 100)));
        is_remark.then(|| Batch { notes: vec![note], ..Batch::default() })
    }

    fn halt(&self, linter: &Linter, failure: LinterFailure, pass: usize, rehomer: &Rehomer<'_>) -> LintHalt {
        let (path, file) = &self.log;
        let (mut shown, printed) = (log::read(path), log::read(self.printed.path()));
        if matches!(self.exit, Exit::Code(_)) && !self.has_complained {
            shown = printed.clone();
        }
        // The log gets both ends of the output too, if it can. The halt is of use without that.
        let _ = (&*file).write_all(printed.as_bytes());
        let output = log::evidence(&rehomer.plain(&shown));
        LintHalt::LinterFailed { linter: linter.name.clone(), failure, pass, log: path.clone(), output }
    }
}
