//! The user's terminal, and our own standard streams.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;

const TERMINAL: &str = "/dev/tty";

/// Reads what the user types, even when standard input is a pipe.
pub fn open_terminal() -> io::Result<File> {
    File::open(TERMINAL)
}

/// For all three streams of a program that takes the terminal over.
pub fn open_terminal_for_child() -> io::Result<File> {
    File::options().read(true).write(true).open(TERMINAL)
}

pub fn stdin_as_file() -> io::Result<File> {
    Ok(io::stdin().as_fd().try_clone_to_owned()?.into())
}

/// Whether both streams lead to one terminal, pipe or file.
pub fn stdout_is_stderr() -> bool {
    match (rustix::fs::fstat(io::stdout()), rustix::fs::fstat(io::stderr())) {
        (Ok(out), Ok(err)) => out.st_dev == err.st_dev && out.st_ino == err.st_ino,
        _ => false,
    }
}
