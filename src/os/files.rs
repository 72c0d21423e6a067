//! Modes, owners and links.

use std::fs::{DirBuilder, File, Metadata, Permissions};
use std::io;
pub use std::os::unix::fs::symlink;
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, PermissionsExt};
use std::path::Path;

use rustix::fs::{Access, access};

const PRIVATE: u32 = 0o700;

pub fn can_write(path: &Path) -> bool {
    access(path, Access::WRITE_OK).is_ok()
}

pub fn can_execute(path: &Path) -> bool {
    access(path, Access::EXEC_OK).is_ok()
}

/// Whether git would store the file as executable, which goes by the owner's bit alone.
pub fn is_executable(file: &Metadata) -> bool {
    file.mode() & 0o100 != 0
}

/// For a script that anybody may run.
pub fn executable_permissions() -> Permissions {
    Permissions::from_mode(0o755)
}

/// For a directory that only its owner may use.
pub fn private_permissions() -> Permissions {
    Permissions::from_mode(PRIVATE)
}

/// Creates `dir` and its missing parents, each for the user alone.
pub fn create_private_dirs(dir: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(PRIVATE).create(dir)
}

pub fn user_id() -> u32 {
    rustix::process::geteuid().as_raw()
}

pub fn is_owned_by_user(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.uid() == user_id())
}

/// The bytes that the file takes on disk, which for a sparse file is less than its length.
pub fn size_on_disk(file: &Metadata) -> u64 {
    file.blocks() * 512
}

/// Reads at `offset`, and leaves the file's position alone.
pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    file.read_at(buffer, offset)
}
