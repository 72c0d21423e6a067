//! A file that a program writes to, of which only both ends are kept.
//!
//! A pipe would be easier to bound, but programs that exit without flushing one lose their last lines.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::process::Stdio;

use rustix::fs::{OFlags, StatVfs, fcntl_getfl, fcntl_setfl, fstatvfs};

/// Some file systems report no size at all.
pub fn is_full(disk: StatVfs) -> bool {
    disk.f_blocks > 0 && disk.f_bavail == 0
}

pub struct Spool<'a> {
    file: &'a File,
    /// The number of bytes kept at each end.
    end: u64,
}

impl<'a> Spool<'a> {
    pub fn new(file: &'a File, end: u64) -> io::Result<Self> {
        // The program must write at the end of the file, wherever that is by then.
        fcntl_setfl(file, fcntl_getfl(file)? | OFlags::APPEND)?;
        Ok(Self { file, end })
    }

    pub fn stream(&self) -> io::Result<Stdio> {
        Ok(self.file.try_clone()?.into())
    }

    pub fn is_on_full_disk(&self) -> bool {
        fstatvfs(self.file).is_ok_and(is_full)
    }

    /// Gives the middle's space back while the program is writing.
    pub fn trim(&self) -> io::Result<()> {
        let Some(middle) = self.middle()? else { return Ok(()) };
        // Unlike a hole, a cut can lose what is written meanwhile.
        self.punch_hole(middle).or_else(|_| self.cut())
    }

    /// Replaces the middle with a line that says so.
    pub fn cut(&self) -> io::Result<()> {
        let Some(middle) = self.middle()? else { return Ok(()) };
        let mut tail = vec![0; self.end as usize];
        // The handle may be for writing only.
        let reopened = File::open(format!("/dev/fd/{}", self.file.as_raw_fd()));
        if reopened.as_ref().unwrap_or(self.file).read_exact_at(&mut tail, self.end + middle).is_err() {
            tail.clear();
        }
        self.file.set_len(self.end)?;
        let notice = format!("\ngit fix: output left out here; {} MiB of each end are kept\n", self.end >> 20);
        let mut file = self.file;
        file.write_all(&[notice.as_bytes(), &tail].concat())
    }

    /// Its length, once that is worth removing.
    fn middle(&self) -> io::Result<Option<u64>> {
        Ok(self.file.metadata()?.len().checked_sub(2 * self.end).filter(|&middle| middle > 1 << 20))
    }

    #[cfg(target_os = "linux")]
    fn punch_hole(&self, length: u64) -> io::Result<()> {
        use rustix::fs::{FallocateFlags, fallocate};
        Ok(fallocate(self.file, FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE, self.end, length)?)
    }

    #[cfg(not(target_os = "linux"))]
    fn punch_hole(&self, _: u64) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
