//! Item codes such as `M3`, and lists of them such as `C1,H1-H3`.

use std::fmt;

use crate::model::halt::CodeListError;

/// Critical, high, medium, low, test, discovered, deferred and group, in the order in which they run. A group does
/// not run last, but at its own severity.
const LETTERS: &str = "CHMLTXDG";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Code {
    Item {
        letter: char,
        number: u32,
    },
    /// The one document of a revise folder.
    Revise,
}

impl Code {
    pub fn parse(text: &str) -> Option<Self> {
        if text.eq_ignore_ascii_case("revise") {
            return Some(Self::Revise);
        }
        let (letter, digits) = text.split_at_checked(1)?;
        let letter = letter.chars().next().map(|c| c.to_ascii_uppercase()).filter(|&c| LETTERS.contains(c))?;
        if !digits.bytes().all(|b| b.is_ascii_digit()) {
            return None;
        }
        let number = digits.parse().ok()?;
        Some(Self::Item { letter, number })
    }

    /// Whether it is the code of an instruction that stands for several others.
    pub fn is_group(self) -> bool {
        self.letter() == Some('G')
    }

    pub fn letter(self) -> Option<char> {
        match self {
            Self::Item { letter, .. } => Some(letter),
            Self::Revise => None,
        }
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Item { letter, number } => write!(f, "{letter}{number}"),
            Self::Revise => f.write_str("revise"),
        }
    }
}

/// Where items with this letter come in the order.
pub fn rank(letter: char) -> usize {
    LETTERS.find(letter).unwrap_or(LETTERS.len())
}

pub fn joined(codes: impl IntoIterator<Item = Code>, separator: &str) -> String {
    codes.into_iter().map(|code| code.to_string()).collect::<Vec<_>>().join(separator)
}

/// Those of `known` that `list` names, in its order. A range may have gaps.
pub fn select(list: &str, known: &[Code]) -> Result<Vec<Code>, CodeListError> {
    // A list may be pasted from prose, as in `C1 → H1 – H3`.
    let list = list.replace("->", ",").replace(['–', '—'], "-").replace("..", "-");
    let list = list.split('-').map(str::trim).collect::<Vec<_>>().join("-");
    let mut chosen = Vec::new();
    for word in list.split([',', ' ', '\t', '\n', '→', '+']).filter(|word| !word.is_empty()) {
        let (first, last) = range(word).ok_or_else(|| CodeListError::NotACode(word.to_owned()))?;
        let mut found: Vec<Code> = known.iter().copied().filter(|code| (first..=last).contains(code)).collect();
        if found.is_empty() {
            return Err(CodeListError::NotInFolder(word.to_owned()));
        }
        found.sort();
        found.retain(|code| !chosen.contains(code));
        chosen.extend(found);
    }
    if chosen.is_empty() { Err(CodeListError::Empty) } else { Ok(chosen) }
}

/// The first and the last code of `H1`, `H1-H3` or `H1-3`.
fn range(word: &str) -> Option<(Code, Code)> {
    let (first, last) = word.split_once('-').unwrap_or((word, word));
    let first = Code::parse(first)?;
    let last = Code::parse(last).or_else(|| Code::parse(&format!("{}{last}", first.letter()?)))?;
    (first.letter() == last.letter() && first <= last).then_some((first, last))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_take_ranges_and_name_what_is_wrong() {
        let known = ["H3", "C1", "H1", "H10", "M2"].map(|code| Code::parse(code).unwrap());
        for (list, want) in [
            ("M2,H1-H3,C1", Ok("M2 H1 H3 C1")),
            ("c1 → h1 – 10 -> H3", Ok("C1 H1 H3 H10")),
            ("M7", Err("the folder has no M7")),
            ("H1-M2", Err("`H1-M2` is not a code or a range such as H1-H3")),
            ("é1", Err("`é1` is not a code or a range such as H1-H3")),
            (" , ", Err("the list is empty")),
        ] {
            let got = select(list, &known).map(|codes| joined(codes, " ")).map_err(|error| error.to_string());
            assert_eq!(got.as_deref().map_err(String::as_str), want);
        }
    }
}
