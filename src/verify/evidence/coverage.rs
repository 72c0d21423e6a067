//! Reads the LCOV or Cobertura file that a suite writes.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use crate::model::RepoPath;

/// Whether each line that has a statement ran, by its number.
pub type Lines = BTreeMap<usize, bool>;

pub struct Coverage {
    /// Each file as the report names it.
    files: BTreeMap<PathBuf, Lines>,
    /// The directories that Cobertura's names start from.
    sources: Vec<PathBuf>,
}

impl Coverage {
    /// `None` if the text is in neither format.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim_start_matches('\u{feff}').trim_start();
        let mut coverage = Self { files: BTreeMap::new(), sources: Vec::new() };
        if text.starts_with('<') {
            coverage.read_cobertura(text)?
        } else {
            coverage.read_lcov(text)
        }
        (!coverage.files.is_empty()).then_some(coverage)
    }

    fn read_lcov(&mut self, text: &str) {
        let mut file = "";
        for line in text.lines().map(str::trim) {
            if let Some(name) = line.strip_prefix("SF:") {
                file = name;
            } else if let Some(record) = line.strip_prefix("DA:") {
                let mut fields = record.split(',');
                self.add(file, fields.next(), fields.next());
            }
        }
    }

    fn read_cobertura(&mut self, text: &str) -> Option<()> {
        let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
        let document = roxmltree::Document::parse_with_options(text, options).ok()?;
        for node in document.descendants() {
            if node.has_tag_name("source") {
                self.sources.extend(node.text().map(|dir| PathBuf::from(dir.trim())));
            } else if node.has_tag_name("line")
                && let Some(file) = node.ancestors().find_map(|class| class.attribute("filename"))
            {
                self.add(file, node.attribute("number"), node.attribute("hits"));
            }
        }
        Some(())
    }

    /// A file may have several records, one for each test or class.
    fn add(&mut self, file: &str, line: Option<&str>, hits: Option<&str>) {
        if let (Some(Ok(line)), Some(Ok(hits))) = (line.map(str::parse), hits.map(str::parse::<f64>)) {
            *self.files.entry(file.into()).or_default().entry(line).or_default() |= hits > 0.0;
        }
    }

    /// The lines of `path`, for a suite that ran in `dir` of the fork at `root`.
    pub fn lines_of(&self, root: &Path, dir: &Path, path: &RepoPath) -> Option<Lines> {
        let wanted = root.join(path.as_path());
        // A name counts from the first directory that has such a file.
        let sources = self.sources.iter().map(|source| dir.join(source));
        let starts: Vec<PathBuf> = sources.chain([dir.to_owned(), root.to_owned()]).collect();
        let mut found = None::<Lines>;
        for (name, lines) in self.files.iter().filter(|(name, _)| name.file_name() == wanted.file_name()) {
            if starts.iter().map(|start| normalised(&start.join(name))).find(|file| file.exists()).as_ref()
                == Some(&wanted)
            {
                for (&line, &ran) in lines {
                    *found.get_or_insert_default().entry(line).or_default() |= ran;
                }
            }
        }
        found
    }
}

fn normalised(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(normal.pop()),
            other => normal.push(other),
        }
    }
    normal
}
