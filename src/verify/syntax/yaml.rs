//! YAML.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::in_process::{Rejection, from_serde_error};

/// The scanner's work for each token grows with the number of open brackets.
const MAX_OPEN_BRACKETS: usize = 500;

pub fn parse(text: &str) -> Result<(), Rejection> {
    if most_open_brackets(text) > MAX_OPEN_BRACKETS {
        return Err(Rejection::TooDeep);
    }
    // Ignoring a document expands no alias, resolves no tag and takes no recursion.
    let mut documents = serde_yaml::Deserializer::from_str(text);
    documents.try_for_each(|document| IgnoredAny::deserialize(document).map(drop)).map_err(|error| {
        let (line, column) = error.location().map_or((0, 0), |place| (place.line(), place.column()));
        from_serde_error(line, column, &error)
    })
}

/// An estimate, as brackets in strings count too. The parser's time limit covers the rest.
fn most_open_brackets(text: &str) -> usize {
    let depths = text.bytes().scan(0_usize, |open, byte| {
        match byte {
            b'[' | b'{' => *open += 1,
            b']' | b'}' => *open = open.saturating_sub(1),
            _ => {}
        }
        Some(*open)
    });
    depths.max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::super::testing::{Expect::*, Project};

    #[test]
    fn checks_every_document_without_building_it() {
        let laughs: String = (1..50).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
        Project::new().expect(&[
            ("a.yml", "", Pass),
            ("a.yml", "# nothing\n", Pass),
            ("a.yaml", "\u{feff}a: 1\r\nb: 2\r\n---\n---\n- b\n...\n", Pass),
            ("a.yaml", "a: !Ref b\nc: !!python/name:d ''\n? [e]\n: 1e999\n", Pass),
            ("a.yaml", &format!("a0: &a0 x\n{laughs}"), Pass),
            ("a.yaml", &"- ".repeat(50_000), Pass),
            ("d/a.yaml", "a: 1\n---\nb: c: d\n", Fail("d/a.yaml:3:5: mapping values are not allowed")),
            ("a.yaml", "a:\n  - b\n c: 1\n", Fail("a.yaml:3:2:")),
            ("a.yaml", "a: 1\nb: *gone\n", Fail("a.yaml:2:4: unknown anchor")),
            ("a.yaml", &"[".repeat(40_000), Skipped("nested too deeply")),
        ]);
    }
}
