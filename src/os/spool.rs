//! A file that a program writes to, of which only both ends are kept.
//!
//! A pipe would be easier to bound, but programs that exit without flushing one lose their last lines.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;

use rustix::fs::{OFlags, StatVfs, fcntl_getfl, fcntl_setfl, fstatvfs};

/// A file system that reports no size at all does not count as full.
pub fn is_full(disk: StatVfs) -> bool {
    disk.f_blocks > 0 && disk.f_bavail == 0
}

pub struct Spool<'a> {
    file: &'a File,
    /// The number of bytes kept at each end.
    kept: u64,
}

impl<'a> Spool<'a> {
    pub fn new(file: &'a File, kept: u64) -> io::Result<Self> {
        // The program must write at the end of the file, wherever that is by then.
        fcntl_setfl(file, fcntl_getfl(file)? | OFlags::APPEND)?;
        Ok(Self { file, kept })
    }

    /// The handle that the program writes to.
    pub fn writer(&self) -> io::Result<File> {
        self.file.try_clone()
    }

    pub fn is_on_full_disk(&self) -> bool {
        fstatvfs(self.file).is_ok_and(is_full)
    }

    /// Frees the disk space between the two ends, while the program is still writing.
    pub fn free_middle(&self) -> io::Result<()> {
        let Some(middle) = self.middle_length()? else { return Ok(()) };
        // Cutting is the second choice, since it can lose what the program writes meanwhile.
        self.punch_hole(middle).or_else(|_| self.cut_middle())
    }

    /// Replaces all between the two ends with a line that says that output is left out.
    pub fn cut_middle(&self) -> io::Result<()> {
        let Some(middle) = self.middle_length()? else { return Ok(()) };
        let mut tail = vec![0; self.kept as usize];
        // Our handle may be open for writing only, so the file is opened again to read it.
        let reopened = File::open(format!("/dev/fd/{}", self.file.as_raw_fd()));
        if reopened.as_ref().unwrap_or(self.file).read_exact_at(&mut tail, self.kept + middle).is_err() {
            tail.clear();
        }
        self.file.set_len(self.kept)?;
        let notice = format!("\ngit fix: output left out here; {} MiB of each end are kept\n", self.kept >> 20);
        let mut file = self.file;
        file.write_all(&[notice.as_bytes(), &tail].concat())
    }

    /// The number of bytes between the two ends, once they are worth removing.
    fn middle_length(&self) -> io::Result<Option<u64>> {
        Ok(self.file.metadata()?.len().checked_sub(2 * self.kept).filter(|&middle| middle > 1 << 20))
    }

    #[cfg(target_os = "linux")]
    fn punch_hole(&self, length: u64) -> io::Result<()> {
        use rustix::fs::{FallocateFlags, fallocate};
        Ok(fallocate(self.file, FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE, self.kept, length)?)
    }

    #[cfg(not(target_os = "linux"))]
    fn punch_hole(&self, _: u64) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
