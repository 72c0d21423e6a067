//! Parts of an issue's work, as a fixer names them and a pull request's description carries them.

use serde::{Deserialize, Serialize};

use crate::forge::text::restored;
use crate::model::text::{one_line, truncate};

const TITLE_WIDTH: usize = 120;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slice {
    pub title: String,
    pub acceptance: Vec<String>,
    /// A command that fails until it is done.
    pub check: Option<String>,
    pub files: Vec<String>,
}

impl Slice {
    pub fn of_item(item: String) -> Self {
        Self { title: truncate(&item, TITLE_WIDTH), acceptance: vec![item], ..Self::default() }
    }

    /// The slice as text, in the form that [`slices`] reads.
    pub fn lines(&self) -> String {
        let mut text = format!("Slice: {}\n", self.title);
        for item in &self.acceptance {
            text += &format!("Acceptance: {item}\n");
        }
        if let Some(command) = &self.check {
            text += &format!("Check: {command}\n");
        }
        if !self.files.is_empty() {
            text += &format!("Files: {}\n", self.files.join(", "));
        }
        text
    }
}

/// Each `Slice:` line, with the `Acceptance:`, `Check:` and `Files:` lines after it.
pub fn slices(text: &str) -> Vec<Slice> {
    let mut all = Vec::<Slice>::new();
    // Bullets that follow an `Acceptance:` line are further acceptance items.
    let mut is_in_list = false;
    for line in restored(text).lines() {
        // A model may wrap a label in Markdown or number it, as in `### Slice 1:` and `- **Check:**`.
        let bare = line.trim_start_matches(|c: char| !c.is_alphabetic());
        let (label, value) = bare.split_once(':').unwrap_or_default();
        let label = label.trim_end_matches(|c: char| !c.is_alphabetic()).to_lowercase();
        let value = one_line(value.strip_prefix("**").unwrap_or(value));
        let unquoted = |text: &str| {
            let inner = text.trim().strip_prefix('`').and_then(|inner| inner.strip_suffix('`'));
            inner.filter(|inner| !inner.contains('`')).unwrap_or(text.trim()).to_owned()
        };
        let was_in_list = is_in_list;
        is_in_list = label == "acceptance";
        match (label.as_str(), all.last_mut()) {
            ("slice", _) if !value.is_empty() => {
                all.push(Slice { title: truncate(&value, TITLE_WIDTH), ..Slice::default() });
            }
            ("acceptance", Some(slice)) if !value.is_empty() => slice.acceptance.push(value),
            ("check", Some(slice)) => slice.check = Some(unquoted(&value)).filter(|command| !command.is_empty()),
            ("files", Some(slice)) => {
                slice.files.extend(value.split(',').map(unquoted).filter(|file| !file.is_empty()))
            }
            (_, Some(slice)) if was_in_list => {
                let item = line
                    .trim_start()
                    .strip_prefix(['-', '*'])
                    .map(|it| one_line(it.trim_start().trim_start_matches("[ ]")));
                is_in_list = item.is_some();
                slice.acceptance.extend(item);
            }
            _ => {}
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_slices_as_models_write_them_and_as_we_do() {
        let reply = "Check: too early\n### Slice 1: parse\n- **Acceptance:**\n  - [ ] reads a\n  - reads b: all\n\
                     - **Check:** `grep -q a: x`\n- Files: `a.py`, b.py\n\nSlice: print\nSome prose.\n- a remark";
        let first = Slice {
            title: "parse".into(),
            acceptance: vec!["reads a".into(), "reads b: all".into()],
            check: Some("grep -q a: x".into()),
            files: vec!["a.py".into(), "b.py".into()],
        };
        let wanted = [first, Slice { title: "print".into(), ..Slice::default() }];
        assert_eq!(slices(reply), wanted);
        assert_eq!(slices(&wanted.iter().map(Slice::lines).collect::<String>()), wanted);
    }
}
