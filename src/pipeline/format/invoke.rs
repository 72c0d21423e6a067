//! Runs formatters on versions of files, in a fork of their own that stays on the base and so has its configuration.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::detect::Project;
use super::formatters::{Formatter, RUSTFMT};
use crate::model::RepoPath;
use crate::model::text::{list, with_file_arguments};
use crate::os::{self, Cmd, Exit};
use crate::pipeline::context::Context;
use crate::repo::{Id, remove};
use crate::verify::{Tester, find_program};

/// Keeps command lines well under the system's limit.
const FILES_PER_CALL: usize = 500;
/// A call that fails is split, to find the file at fault. A formatter that fails more often than this is broken.
const MOST_FAILURES: usize = 24;
const IN_DIRECTORY: &str = r#"cd "./$1" && shift && exec "$@""#;
/// Takes rustfmt, an option and the files. Given a file's name, rustfmt would also want the modules that it declares.
const RUSTFMT_EACH: &str = r#"rustfmt=$1 option=$2; shift 2; for file; do
    (cd "${file%/*}" && text=$("$rustfmt" "$option" <"${file##*/}" && echo .) && printf %s "${text%.}" >"${file##*/}") || exit
done"#;

/// One version of a file, which a formatter is to run on in the directory `home`.
pub struct Task {
    pub home: PathBuf,
    pub path: RepoPath,
    pub content: Vec<u8>,
}

pub struct Invoker<'a> {
    context: Context<'a>,
    new_tester: Box<dyn Fn() -> Tester<'a> + 'a>,
    /// With the fork's path, once that is prepared.
    prepared: Option<(Tester<'a>, PathBuf)>,
    missing: BTreeSet<&'a str>,
    failures: BTreeMap<&'a str, Failures>,
}

#[derive(Default)]
struct Failures {
    calls: usize,
    paths: BTreeSet<RepoPath>,
    log: PathBuf,
}

impl<'a> Invoker<'a> {
    pub fn new(context: Context<'a>, new_tester: impl Fn() -> Tester<'a> + 'a) -> Self {
        Self {
            context,
            new_tester: Box::new(new_tester),
            prepared: None,
            missing: BTreeSet::new(),
            failures: BTreeMap::new(),
        }
    }

    pub fn notes(&self) -> Vec<String> {
        let missing =
            self.missing.iter().map(|name| format!("not formatted: the project uses {name}, which is not installed"));
        let failed = self.failures.iter().filter(|(_, failures)| !failures.paths.is_empty()).map(|(name, failures)| {
            format!("not formatted: {name} failed on {}; see {}", list(&failures.paths), failures.log.display())
        });
        missing.chain(failed).collect()
    }

    /// The formatted content, for each task that the formatter could do. No two tasks may have the same path.
    pub fn format(
        &mut self,
        project: &Project<'_>,
        formatter: Formatter<'a>,
        tasks: &[Task],
    ) -> Result<BTreeMap<RepoPath, Vec<u8>>> {
        let mut calls = BTreeMap::<(&Path, Vec<OsString>, String), Vec<&Task>>::new();
        for task in tasks {
            let Some(command) = self.command(project, formatter, task)? else {
                self.missing.insert(formatter.name());
                continue;
            };
            // A command from the settings may know only some kinds of file.
            let kind = if matches!(formatter, Formatter::Command(_)) { task.path.extension() } else { String::new() };
            calls.entry((&task.home, command, kind)).or_default().push(task);
        }
        let mut formatted = BTreeMap::new();
        for ((home, command, _), tasks) in calls {
            let mut waiting: Vec<&[&Task]> = tasks.chunks(FILES_PER_CALL).collect();
            while let Some(tasks) = waiting.pop() {
                let is_broken = self.failures.get(formatter.name()).is_some_and(|it| it.calls >= MOST_FAILURES);
                if !is_broken && let Some(files) = self.call(formatter, project.tree, (home, &command), tasks)? {
                    formatted.extend(files);
                } else if is_broken || tasks.len() == 1 {
                    self.note_failure(formatter, tasks.iter().map(|task| task.path.clone()));
                } else {
                    waiting.extend(<[_; 2]>::from(tasks.split_at(tasks.len() / 2)));
                }
            }
        }
        Ok(formatted)
    }

    pub fn note_failure(&mut self, formatter: Formatter<'a>, paths: impl IntoIterator<Item = RepoPath>) {
        self.failures.entry(formatter.name()).or_default().paths.extend(paths);
    }

    /// The words that go ahead of the files. `None` if the program is not installed.
    fn command(
        &mut self,
        project: &Project<'_>,
        formatter: Formatter<'_>,
        task: &Task,
    ) -> Result<Option<Vec<OsString>>> {
        let shell = |script: &str| [os::SHELL, "-c", "--", script, "sh"].map(OsString::from).to_vec();
        let known = match formatter {
            Formatter::Known(known) => known,
            Formatter::Command(command) if command.contains("{files}") || command.contains("$@") => {
                return Ok(Some(shell(&with_file_arguments(command))));
            }
            Formatter::Command(command) => return Ok(Some(shell(&format!("{} \"$@\"", command.trim_end())))),
        };
        let Context { repo, settings, .. } = self.context;
        let dir = task.path.as_path().parent().unwrap_or(Path::new(""));
        if settings.setup.is_none() && find_program(known.name, &[repo.root()], dir).is_none() {
            return Ok(None);
        }
        let (_, fork) = self.prepared(project.tree)?;
        let Some(program) = find_program(known.name, &[fork, repo.root()], dir) else { return Ok(None) };
        Ok(Some(if known.name == RUSTFMT {
            let option = project.rust_edition(dir)?.map_or("--quiet".to_owned(), |year| format!("--edition={year}"));
            [shell(RUSTFMT_EACH), vec![program.into(), option.into()]].concat()
        } else {
            [program.into()].into_iter().chain(known.arguments.iter().map(OsString::from)).collect()
        }))
    }

    fn prepared(&mut self, base: Id) -> Result<&mut (Tester<'a>, PathBuf)> {
        let prepared = match self.prepared.take() {
            Some(prepared) => prepared,
            None => {
                let mut tester = (self.new_tester)().using(self.context.repo.forks().take_numbered()?);
                tester.must_prepare(base)?;
                let fork = tester.fork()?.path().to_owned();
                (tester, fork)
            }
        };
        Ok(self.prepared.insert(prepared))
    }

    /// The formatted files, if the formatter has done every task. The fork is as it was afterwards.
    fn call(
        &mut self,
        formatter: Formatter<'a>,
        base: Id,
        (home, command): (&Path, &[OsString]),
        tasks: &[&Task],
    ) -> Result<Option<BTreeMap<RepoPath, Vec<u8>>>> {
        let (tester, fork) = self.prepared(base)?;
        let read_all = || -> BTreeMap<RepoPath, Vec<u8>> {
            let read = |path: &RepoPath| Some((path.clone(), fs::read(fork.join(path.as_path())).ok()?));
            tasks.iter().filter_map(|task| read(&task.path)).collect()
        };
        let originals = read_all();
        let written = tasks.iter().take_while(|task| put(fork, &task.path, &task.content).is_ok()).count();
        if written < tasks.len() {
            put_back(fork, &tasks[..written], &originals)?;
            return Ok(None);
        }
        let files =
            tasks.iter().filter_map(|task| Some(Path::new(".").join(task.path.as_path().strip_prefix(home).ok()?)));
        let (path, log) = tester.new_log()?;
        let exit = tester.in_fork(Cmd::shell(IN_DIRECTORY).arg(home).args(command).args(files), &log)?;
        let formatted = read_all();
        put_back(fork, tasks, &originals)?;
        // Tools that are written as hooks say with status 1 that they have changed a file.
        let has_changed = |task: &&Task| formatted.get(&task.path).is_some_and(|now| *now != task.content);
        let is_done = exit.success() || (exit == Exit::Code(1) && tasks.iter().all(has_changed));
        let failures = self.failures.entry(formatter.name()).or_default();
        if !is_done {
            failures.calls += if exit == Exit::TimedOut { MOST_FAILURES } else { 1 };
        }
        if !is_done || failures.calls == 0 {
            failures.log = path;
        }
        Ok(is_done.then_some(formatted))
    }
}

/// A fixed file that stayed could be read as configuration by later calls.
fn put_back(fork: &Path, tasks: &[&Task], originals: &BTreeMap<RepoPath, Vec<u8>>) -> Result<()> {
    for Task { path, .. } in tasks {
        match originals.get(path) {
            Some(content) => put(fork, path, content)?,
            None => remove(&fork.join(path.as_path()))?,
        }
    }
    Ok(())
}

/// Writes a file into the fork, through no link.
fn put(fork: &Path, path: &RepoPath, content: &[u8]) -> std::io::Result<()> {
    if path.ancestors().any(|dir| fork.join(dir.as_path()).is_symlink()) {
        return Err(std::io::ErrorKind::NotADirectory.into());
    }
    let file = fork.join(path.as_path());
    fs::create_dir_all(file.parent().unwrap_or(fork))?;
    if file.is_symlink() {
        fs::remove_file(&file)?;
    }
    fs::write(file, content)
}
