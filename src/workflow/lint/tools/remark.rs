//! One line of the report of a linter that fixes files in place.

use percent_encoding::percent_decode_str;

use crate::model::{Finding, LineSpan};

#[derive(Debug, PartialEq, Eq)]
pub struct Remark {
    pub file: String,
    pub line: usize,
    pub column: Option<usize>,
    pub rule: Option<String>,
    pub message: String,
}

impl Remark {
    /// `file:line:column: message`, with or without the column. An indented line quotes code.
    pub fn plain(text: &str) -> Option<Self> {
        let (place, message) = text.split_once(": ").filter(|_| !text.starts_with(char::is_whitespace))?;
        let (rest, last) = without_number(place)?;
        let (file, line, column) = match without_number(rest) {
            Some((file, line)) => (file, line, Some(last)),
            None => (rest, last, None),
        };
        Some(Self { file: file.to_owned(), line, column, rule: None, message: message.to_owned() })
    }

    /// Takes the rule from the message's end, as in `message (rule)`.
    pub fn with_trailing_rule(self) -> Self {
        match self.message.strip_suffix(')').and_then(|rest| rest.rsplit_once(" (")) {
            Some((message, rule)) => Self { rule: Some(rule.to_owned()), message: message.to_owned(), ..self },
            None => self,
        }
    }

    /// An annotation for GitHub Actions: `::error file=a.js,line=1,col=2,title=rule::message`.
    pub fn annotation(text: &str) -> Option<Self> {
        let (_level, rest) = text.strip_prefix("::")?.split_once(' ')?;
        let (properties, message) = rest.split_once("::")?;
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let property = |key| properties.split(',').find_map(|pair| pair.strip_prefix(key)).map(decoded);
        Some(Self {
            file: property("file=")?,
            line: property("line=")?.parse().ok()?,
            column: property("col=").and_then(|column| column.parse().ok()),
            rule: property("title="),
            message: decoded(message).lines().next().unwrap_or_default().to_owned(),
        })
    }

    pub fn into_finding(self, tool: &str) -> Finding {
        let rule = self.rule.unwrap_or_else(|| tool.to_owned());
        Finding {
            file: Some(self.file),
            line: (self.line > 0).then_some(LineSpan { first: self.line, last: self.line }),
            summary: self.message,
            why: Some(self.column.map_or_else(|| rule.clone(), |column| format!("{rule}, column {column}"))),
            reviewer: Some(tool.to_owned()),
            rule: Some(rule),
            from_linter: true,
            ..Finding::default()
        }
    }
}

fn without_number(place: &str) -> Option<(&str, usize)> {
    let (rest, number) = place.rsplit_once(':')?;
    Some((rest, number.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_give_the_same_remark() {
        let wanted = Remark {
            file: "a, b.js".into(),
            line: 3,
            column: Some(7),
            rule: Some("no-x".into()),
            message: "bad: f (x)".into(),
        };
        assert_eq!(Remark::plain("a, b.js:3:7: bad: f (x) (no-x)").unwrap().with_trailing_rule(), wanted);
        let annotation = "::error title=no-x,file=a%2C b.js,line=3,endLine=4,col=7::bad: f (x)%0Amore";
        assert_eq!(Remark::annotation(annotation), Some(wanted));
        assert_eq!(["\tx[1:2: 3]", "FIXED: ./a.txt", "4 issues:"].map(Remark::plain), [None, None, None]);
    }
}
