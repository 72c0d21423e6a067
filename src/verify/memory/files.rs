//! A directory of JSON files that expire.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Under the state directory. Its last part is the version of the format.
pub const CACHE_DIR: &str = "cache/v2";
pub const DAY: Duration = Duration::from_secs(24 * 60 * 60);

pub struct ExpiringFiles {
    dir: PathBuf,
    lifetime: Duration,
}

impl ExpiringFiles {
    /// Removes the files that have expired.
    pub fn open(dir: PathBuf, lifetime: Duration) -> Self {
        let files = Self { dir, lifetime };
        for entry in fs::read_dir(&files.dir).into_iter().flatten().flatten() {
            if !files.is_current(&entry.path()) {
                let _ = fs::remove_file(entry.path());
            }
        }
        files
    }

    fn is_current(&self, file: &Path) -> bool {
        let written = file.metadata().and_then(|file| file.modified());
        written.is_ok_and(|written| written.elapsed().is_ok_and(|age| age < self.lifetime))
    }

    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let file = Some(self.dir.join(name)).filter(|file| self.is_current(file))?;
        serde_json::from_slice(&fs::read(file).ok()?).ok()
    }

    pub fn put(&self, name: &str, value: &impl Serialize) {
        let _ = self.write(name, value, fs::File::options().write(true).truncate(true));
    }

    /// Adds a line to the file.
    pub fn append(&self, name: &str, value: &impl Serialize) {
        let _ = self.write(name, value, fs::File::options().append(true));
    }

    /// The values that were appended. A line that a kill has cut short is left out.
    pub fn lines<T: DeserializeOwned>(&self, name: &str) -> Vec<T> {
        let text = fs::read_to_string(self.dir.join(name)).unwrap_or_default();
        text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    pub fn remove(&self, name: &str) {
        let _ = fs::remove_file(self.dir.join(name));
    }

    fn write(&self, name: &str, value: &impl Serialize, options: &mut fs::OpenOptions) -> anyhow::Result<()> {
        fs::create_dir_all(&self.dir)?;
        let line = serde_json::to_string(value)? + "\n";
        Ok(options.create(true).open(self.dir.join(name))?.write_all(line.as_bytes())?)
    }
}
