//! Reads the files and pipes that hold findings.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

use clap::builder::PossibleValue;

use super::exit::Failure;
use crate::audit::reports::{InputFile, SavedInputs};
use crate::input::{self, Format};
use crate::model::Batch;
use crate::os;

/// The value of `--input-format`.
#[derive(Debug, Clone, Copy)]
pub struct InputFormat(Format);

impl clap::ValueEnum for InputFormat {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<InputFormat>> =
            LazyLock::new(|| input::all_formats().into_iter().map(InputFormat).collect());
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.0.name()).aliases(self.0.aliases().iter().copied()))
    }
}

pub struct Inputs {
    paths: Vec<PathBuf>,
    format: Option<Format>,
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

impl Inputs {
    /// With no path, a pipe on standard input is the input.
    pub fn new(mut paths: Vec<PathBuf>, format: Option<InputFormat>) -> Result<Self, Failure> {
        if paths.is_empty() {
            if io::stdin().is_terminal() {
                return Err(Failure::usage(
                    "no findings given",
                    "name a file, or pipe findings in: git fix apply packet.yaml",
                ));
            }
            paths.push("-".into());
        }
        let mut seen = std::collections::HashSet::new();
        paths.retain(|path| seen.insert(path.clone()));
        Ok(Self { paths, format: format.map(|format| format.0) })
    }

    pub fn uses_stdin(&self) -> bool {
        self.paths.iter().any(|path| is_stdin(path))
    }

    pub fn format_name(&self) -> Option<String> {
        self.format.map(|format| format.name().to_owned())
    }

    /// The findings, and the files as they were read.
    pub fn read(&self) -> Result<(Vec<Batch>, Vec<InputFile>), Failure> {
        let (mut batches, mut files) = (Vec::new(), Vec::new());
        for path in &self.paths {
            let name = if is_stdin(path) { "standard input".to_owned() } else { path.display().to_string() };
            let (bytes, written) = load(path).map_err(|error| {
                Failure::usage(
                    format!("cannot read {name}: {error}"),
                    "name a file of findings, or - for standard input",
                )
            })?;
            let file = InputFile { bytes, written };
            batches.push(parse(&name, &file, self.format)?);
            files.push(file);
        }
        if batches.iter().map(|batch| batch.findings.len()).sum::<usize>() > input::MAX_FINDINGS {
            return Err(Failure::usage(
                format!("the inputs pass the limit of {} findings", input::MAX_FINDINGS),
                "apply them in several runs",
            ));
        }
        Ok((batches, files))
    }
}

/// Reads an earlier run's inputs as that run did.
pub fn read_again(saved: &SavedInputs) -> Result<Vec<Batch>, Failure> {
    let format = input::all_formats().into_iter().find(|format| Some(format.name()) == saved.format.as_deref());
    saved.files.iter().map(|file| parse("the earlier run's input", file, format)).collect()
}

fn parse(name: &str, file: &InputFile, format: Option<Format>) -> Result<Batch, Failure> {
    let batch = match format {
        Some(format) => input::read_as(&file.bytes, format),
        None => input::read(&file.bytes),
    };
    batch.map(|batch| Batch { written: file.written, ..batch }).map_err(|error| match error.line {
        Some(line) => Failure::usage(format!("{name}:{line}: {}", error.message), error.next),
        // Scripts match these messages exactly, so the input's name goes on the second line.
        None => Failure::usage(error.message, format!("{name}: {}", error.next)),
    })
}

/// The content, up to one byte past the limit, and when it was written. A pipe has no such time.
fn load(path: &Path) -> io::Result<(Vec<u8>, Option<SystemTime>)> {
    let file = if is_stdin(path) { os::stdin_as_file()? } else { File::open(path)? };
    let written = file.metadata().ok().filter(|about| about.is_file()).and_then(|about| about.modified().ok());
    let mut bytes = Vec::new();
    file.take(input::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok((bytes, written))
}
