//! One call of a linter: its command line, what it printed, and the findings in that.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use super::choose::{Kind, Linter};
use super::rehome::Rehomer;
use super::tools::{Fixes, Request, Stream};
use crate::input;
use crate::model::Batch;
use crate::model::halt::{LintHalt, LinterFailure};
use crate::model::text::{one_line, truncate};
use crate::os::{self, Cmd, Exit};
use crate::verify::{Tester, log};

/// Takes a directory, a file for standard output, and the command.
const REDIRECT: &str = r#"cd "./$1" && out=$2 && shift 2 && exec "$@" >"$out""#;
/// From here on, a status is that of `timeout`, of a shell that could not run the program, or of a signal.
const FIRST_ABNORMAL_STATUS: i32 = 124;

/// The program and the arguments of each of a linter's calls.
pub fn commands(linter: &Linter, request: &Request<'_>) -> Result<Vec<Vec<OsString>>> {
    let (program, calls) = match &linter.kind {
        Kind::Known(tool) => (
            tool.program(&[request.fork, request.checkout], request.dir)
                .ok_or_else(|| LintHalt::NotInstalled { linters: vec![linter.label.clone()] })?,
            (tool.calls)(request)?,
        ),
        Kind::Command(command) => {
            let appends = !request.extra.is_empty() && !command.contains("$@");
            let script = if appends { format!("{} \"$@\"", command.trim_end()) } else { command.clone() };
            let first = ["-c", "--", &script, "sh"].map(str::to_owned);
            (PathBuf::from(os::SHELL), vec![[&first[..], request.extra].concat()])
        }
    };
    let command = |args: Vec<String>| [program.clone().into()].into_iter().chain(args.into_iter().map(Into::into));
    Ok(calls.into_iter().map(|args| command(args).collect()).collect())
}

/// A linter that has run.
pub struct Call<'l> {
    linter: &'l Linter,
    exit: Exit,
    /// `None` if it is longer than an input may be.
    report: Option<Vec<u8>>,
    /// Both ends of its standard output.
    printed: String,
    /// Holds its standard error.
    log: (PathBuf, File),
    /// Whether it wrote anything to standard error.
    has_complained: bool,
}

impl<'l> Call<'l> {
    pub fn new(
        tester: &mut Tester<'_>,
        linter: &'l Linter,
        request: &Request<'_>,
        command: Vec<OsString>,
    ) -> Result<Self> {
        let (log, printed) = (tester.new_log()?, request.scratch.join("output"));
        let environment = [
            // A project may keep ruff's cache anywhere, also among the user's files.
            ("RUFF_NO_CACHE", Some("true".into())),
            ("RUFF_OUTPUT_FILE", None),
            // This cache has the paths of the checkout that filled it, and `--fix` would write there.
            ("GOLANGCI_LINT_CACHE", Some(golangci_cache(tester)?.into())),
        ];
        // A linter that has nothing to say, or cannot start, may write neither.
        fs::write(request.report, "")?;
        fs::write(&printed, "")?;
        let stream = if let Kind::Known(tool) = linter.kind { tool.stream } else { Stream::Output };
        let script = if stream == Stream::Either { format!("{REDIRECT} 2>&1") } else { REDIRECT.to_owned() };
        let cmd = Cmd::shell(&script).arg(request.dir).arg(&printed).args(command);
        let exit = tester.in_fork_quietly(cmd.envs(&environment), &log.1)?;
        let has_complained = !log::read(&log.0).trim().is_empty();
        tester.explain(exit, &log.1)?;
        let report = if stream == Stream::File { request.report } else { &printed };
        let is_too_long = report.metadata()?.len() > input::MAX_BYTES as u64;
        let report = if is_too_long { None } else { Some(fs::read(report)?) };
        Ok(Self { linter, exit, report, printed: log::read(&printed), log, has_complained })
    }

    /// Its exit status, if that says that it did its work.
    pub fn status(&self) -> Result<i32, LinterFailure> {
        match (self.exit, &self.linter.kind) {
            (Exit::TimedOut, _) => Err(LinterFailure::TimedOut),
            (Exit::Signal, _) => Err(LinterFailure::Signal),
            _ if self.report.is_none() => Err(LinterFailure::TooMuchOutput),
            (Exit::Code(code), Kind::Known(tool)) if tool.finished_statuses.contains(&code) => Ok(code),
            (Exit::Code(code @ ..FIRST_ABNORMAL_STATUS), Kind::Command(_)) => Ok(code),
            (Exit::Code(code), _) => Err(LinterFailure::Status(code)),
        }
    }

    /// Its findings, or how it failed.
    pub fn read(&self, rehomer: &Rehomer<'_>) -> Result<Batch, LinterFailure> {
        let status = self.status()?;
        let report = self.report.as_ref().ok_or(LinterFailure::TooMuchOutput)?;
        let batch = match self.linter.kind {
            Kind::Known(tool) => match tool.fixes {
                Fixes::InReport(format) => input::read_as(report, format),
                Fixes::InPlace(fixer) => {
                    let text = String::from_utf8_lossy(report);
                    let findings = text.lines().filter_map(fixer.read_line).map(|it| it.into_finding(tool.name));
                    Ok(Batch { findings: findings.take(input::MAX_FINDINGS).collect(), ..Batch::default() })
                }
            },
            Kind::Command(_) if !report.trim_ascii().is_empty() => {
                input::read(report).or_else(|error| self.all_clear().ok_or(error))
            }
            Kind::Command(_) if status == 0 => Ok(Batch::default()),
            Kind::Command(_) => return Err(LinterFailure::Status(status)),
        };
        match batch {
            Ok(batch) if batch.findings.is_empty() && status != 0 => Err(LinterFailure::NoFinding(status)),
            Ok(batch) => Ok(batch),
            Err(error) => Err(LinterFailure::UnreadableOutput { status, cause: rehomer.plain(&error.message) }),
        }
    }

    /// With nothing to report, many tools succeed with one line such as `All checks passed!`.
    fn all_clear(&self) -> Option<Batch> {
        let text = self.printed.trim();
        let is_remark = self.exit.success() && !text.contains('\n') && text.starts_with(char::is_alphabetic);
        let name = &self.linter.name;
        let note = format!("took this from {name} to mean no findings: {}", one_line(&truncate(text, 100)));
        is_remark.then(|| Batch { notes: vec![note], ..Batch::default() })
    }

    pub fn halt(&self, failure: LinterFailure, pass: usize, rehomer: &Rehomer<'_>) -> LintHalt {
        let (path, file) = &self.log;
        let mut shown = log::read(path);
        if matches!(self.exit, Exit::Code(_)) && !self.has_complained {
            shown = self.printed.clone();
        }
        // The log gets the output too, if it can. The halt is of use without that.
        let _ = (&*file).write_all(self.printed.as_bytes());
        let output = log::evidence(&rehomer.plain(&shown));
        LintHalt::LinterFailed { linter: self.linter.label.clone(), failure, pass, log: path.clone(), output }
    }
}

/// A directory that only this fork uses.
fn golangci_cache(tester: &mut Tester<'_>) -> Result<PathBuf> {
    Ok(tester.fork()?.scratch_dir().join("golangci-lint"))
}
