//! The permission bits of new files, and of files that git writes again.

use std::fs::{self, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::sync::{LazyLock, OnceLock};

use rustix::fs::{Mode, RawMode};

const EXECUTE: u32 = 0o111;

/// The umask that we were started with. It can be read only by setting it.
static USERS_UMASK: LazyLock<u32> = LazyLock::new(|| {
    let found = set_umask(0o022);
    set_umask(found);
    found
});

/// Our own umask, where that is not the user's.
static SHARED_UMASK: OnceLock<u32> = OnceLock::new();

// `RawMode` has 16 bits on macOS.
#[allow(clippy::unnecessary_cast)]
fn set_umask(mask: u32) -> u32 {
    rustix::process::umask(Mode::from_raw_mode(mask as RawMode)).as_raw_mode() as u32
}

/// Who else may use the files that we make.
pub enum Sharing {
    Group,
    /// The group may write them, and everybody may read them.
    Everybody,
    /// The mode of a file that is not executable.
    Exactly(u32),
}

/// Applies to this process alone. Its children get the user's umask.
pub fn share_new_files(sharing: Sharing) {
    let mask = match sharing {
        Sharing::Group => *USERS_UMASK & !0o070,
        Sharing::Everybody => *USERS_UMASK & !0o075,
        Sharing::Exactly(mode) => !executable_where_readable(mode) & 0o777,
    };
    if mask != *USERS_UMASK {
        set_umask(*SHARED_UMASK.get_or_init(|| mask));
    }
}

/// Adds the bits that a new file would get. Says whether it lacked any, and could be given them.
pub fn share_existing_file(path: &Path) -> bool {
    let (Some(mask), Ok(found)) = (SHARED_UMASK.get(), path.symlink_metadata()) else { return false };
    let wanted = found.mode() | (if found.is_dir() { 0o777 } else { 0o666 } & !mask);
    wanted != found.mode() && !found.is_symlink() && fs::set_permissions(path, Permissions::from_mode(wanted)).is_ok()
}

pub(super) fn give_users_umask(command: &mut Command) {
    // This also reads the umask at the first child, before there are threads that could make a file meanwhile.
    let mask = *USERS_UMASK;
    if SHARED_UMASK.get().is_some() {
        let restore = move || {
            set_umask(mask);
            Ok(())
        };
        // SAFETY: `umask` is one system call, which allocates nothing and takes no lock.
        unsafe { command.pre_exec(restore) };
    }
}

/// The mode of a regular file, unless a checkout would give it the same.
pub fn unusual_mode(file: &Metadata) -> Option<u32> {
    let mode = file.mode() & 0o7777;
    let usual = [0o666, 0o777].map(|full| full & !*USERS_UMASK);
    (file.is_file() && !usual.contains(&mode)).then_some(mode)
}

/// What a checkout gives a new file.
pub fn checkout_permissions(executable: bool) -> Permissions {
    Permissions::from_mode(if executable { 0o777 } else { 0o666 } & !*USERS_UMASK)
}

/// Gives a regular file its earlier mode, but leaves it executable or not as it is now.
pub fn restore_mode(path: &Path, earlier: u32) -> io::Result<()> {
    let now = path.symlink_metadata()?;
    let mode = match (earlier & 0o100 != 0, now.mode() & 0o100 != 0) {
        (true, false) => earlier & !EXECUTE,
        (false, true) => executable_where_readable(earlier),
        _ => earlier,
    };
    if now.is_file() { fs::set_permissions(path, Permissions::from_mode(mode)) } else { Ok(()) }
}

fn executable_where_readable(mode: u32) -> u32 {
    mode | (mode >> 2 & EXECUTE)
}
