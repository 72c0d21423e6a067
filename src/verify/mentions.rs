//! The files and lines that a failure's output names, as a lead for the culprit search.

use std::collections::HashMap;

use crate::model::{LineSpan, RepoPath};

/// How many lines away a mention still counts as a fix's own, since earlier fixes in the file move its lines.
const NEAR: usize = 3;

/// Keyed by the file's name without its directories.
pub struct Mentions(HashMap<String, Vec<Mention>>);

struct Mention {
    /// As the output has it, which may be absolute or relative to any directory.
    path: String,
    line: Option<usize>,
}

impl Mentions {
    pub fn new(output: &str) -> Self {
        let mut found = HashMap::<_, Vec<_>>::new();
        for line in output.lines() {
            let words = line.split(|c: char| !(c.is_alphanumeric() || "_-./@+".contains(c)));
            let words: Vec<&str> = words.filter(|word| !matches!(*word, "" | "line")).collect();
            for (at, word) in words.iter().enumerate().filter(|(_, word)| word.contains('.')) {
                let path = word.trim_start_matches("./").trim_end_matches('.');
                let number = words.get(at + 1).and_then(|next| next.parse().ok());
                let name = path.rsplit('/').next().unwrap_or(path);
                found.entry(name.to_owned()).or_default().push(Mention { path: path.to_owned(), line: number });
            }
        }
        Self(found)
    }

    /// 3 if the output names these lines, 2 if other lines of the file, 1 if the file or its test, else 0.
    pub fn closeness(&self, path: &RepoPath, lines: Option<LineSpan>) -> u8 {
        let whole = path.to_string();
        let name = path.name();
        let is_same_file = |written: &str| written.ends_with(&whole) || whole.ends_with(written);
        let is_near = |line: usize| {
            lines.is_some_and(|lines| {
                lines.first <= line.saturating_add(NEAR) && line <= lines.last.saturating_add(NEAR)
            })
        };
        let named = self.0.get(name).into_iter().flatten().filter(|mention| is_same_file(&mention.path));
        let closest = named
            .map(|mention| match mention.line {
                Some(line) if is_near(line) => 3,
                Some(_) => 2,
                None => 1,
            })
            .max();
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        let tests = [format!("test_{name}"), format!("{stem}_test.{extension}"), format!("{stem}.test.{extension}")];
        closest.unwrap_or_else(|| u8::from(tests.iter().any(|test| self.0.contains_key(test))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_lines_above_files() {
        let mentions =
            Mentions::new("File \"/fork/src/a.py\", line 40, in f\n at g (lib/b.js:7:3)\nFAILED test_c.py::test");
        for (path, line, closeness) in [
            ("src/a.py", 41, 3),
            ("src/a.py", 9, 2),
            ("other/a.py", 40, 0),
            ("lib/b.js", 7, 3),
            ("c.py", 1, 1),
            ("d.py", 1, 0),
        ] {
            assert_eq!(
                mentions.closeness(&RepoPath::new(path).unwrap(), Some(LineSpan::one(line))),
                closeness,
                "{path}"
            );
        }
    }
}
