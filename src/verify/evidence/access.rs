//! Tells by a file's access time whether anything has read it.

use std::fs::{self, File, FileTimes};
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

/// Earlier than any file's last change, so that even `relatime` records the next read.
const LONG_AGO: Duration = Duration::from_secs(10 * 365 * 24 * 3600);

/// Makes the file count as unread. False if its disk would not record a read.
pub fn watch(path: &Path) -> io::Result<bool> {
    set_back(path)?;
    io::copy(&mut io::Read::take(File::open(path)?, 1), &mut io::sink())?;
    let records_reads = was_read(path);
    set_back(path)?;
    Ok(records_reads)
}

pub fn touch(path: &Path) -> io::Result<()> {
    File::open(path)?.set_modified(SystemTime::now())
}

pub fn was_read(path: &Path) -> bool {
    fs::metadata(path).and_then(|file| file.accessed()).is_ok_and(|time| time > SystemTime::UNIX_EPOCH + LONG_AGO)
}

fn set_back(path: &Path) -> io::Result<()> {
    File::open(path)?.set_times(FileTimes::new().set_accessed(SystemTime::UNIX_EPOCH + LONG_AGO))
}
