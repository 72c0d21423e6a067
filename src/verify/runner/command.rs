//! Reads just enough of a shell command to know which programs it runs. Anything unusual stays opaque.

use std::ops::Range;
use std::path::Path;

/// Programs that run the program named among their arguments.
const WRAPPERS: &[&str] = &[
    "bundle",
    "bunx",
    "c8",
    "conda",
    "coverage",
    "cross-env",
    "dotenv",
    "env",
    "exec",
    "hatch",
    "micromamba",
    "nice",
    "node",
    "npm",
    "npx",
    "nyc",
    "pdm",
    "pipenv",
    "pixi",
    "pnpm",
    "poetry",
    "time",
    "timeout",
    "uv",
    "uvx",
    "xvfb-run",
    "yarn",
];

/// Options of those programs whose value can look like a program.
const OPTIONS_WITH_A_NAME: &[&str] =
    &["--with", "--group", "--extra", "--package", "--filter", "--name", "-n", "-p", "-r", "--require", "--import"];

/// The characters that are outside quotes and not escaped, each with its offset.
fn unquoted(text: &str) -> Vec<(usize, char)> {
    let mut found = Vec::new();
    let mut quote = None;
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        match (quote, character) {
            (None | Some('"'), '\\') => _ = characters.next(),
            (None, '"' | '\'') => quote = Some(character),
            (None, _) => found.push((at, character)),
            (Some(opening), _) if opening == character => quote = None,
            (Some(_), _) => {}
        }
    }
    found
}

/// The commands that `&&` joins. A script with other control flow is one command.
pub fn split_chain(script: &str) -> Vec<&str> {
    let script = script.trim();
    let marks = unquoted(script);
    let has_control_flow = marks.iter().any(|&(at, mark)| ";\n(`#".contains(mark) || script[at..].starts_with("||"));
    if has_control_flow {
        return vec![script];
    }
    let mut commands = Vec::new();
    let mut start = 0;
    for (at, _) in marks {
        if at >= start && script[at..].starts_with("&&") {
            commands.push(script[start..at].trim());
            start = at + 2;
        }
    }
    commands.push(script[start..].trim());
    commands
}

pub fn quote(word: &str) -> String {
    // Only a NUL cannot be quoted, and no argument can hold one.
    shlex::try_quote(&word.replace('\0', "")).unwrap_or_default().into_owned()
}

/// One program with its arguments: no pipe, redirection or second command.
pub struct SimpleCommand<'a> {
    text: &'a str,
    pub words: Vec<String>,
    spans: Vec<Range<usize>>,
}

impl<'a> SimpleCommand<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let marks = unquoted(text);
        if marks.iter().any(|&(_, mark)| "|&;<>()`#\n".contains(mark)) {
            return None;
        }
        let gaps = marks.iter().filter(|(_, mark)| matches!(mark, ' ' | '\t')).map(|&(at, _)| at);
        let mut command = Self { text, words: Vec::new(), spans: Vec::new() };
        let mut start = 0;
        for end in gaps.chain([text.len()]) {
            if end > start {
                command.words.push(shlex::split(&text[start..end])?.concat());
                command.spans.push(start..end);
            }
            start = end + 1;
        }
        Some(command)
    }

    /// The index of the first word that is not an assignment.
    pub fn start(&self) -> usize {
        self.words.iter().take_while(|word| word.contains('=')).count()
    }

    /// The word as a program's name: `jest` for `node_modules/jest/bin/jest.js`, and `python` for `python3.12`.
    pub fn program(&self, index: usize) -> &str {
        let word = self.words.get(index).map_or("", String::as_str);
        let name = Path::new(word).file_name().and_then(|name| name.to_str()).unwrap_or(word);
        if name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') == "python" {
            return "python";
        }
        let is_installed_script = word.contains("node_modules/");
        if is_installed_script { name.trim_end_matches(".js").trim_end_matches(".mjs") } else { name }
    }

    /// The index of the word that starts one of these programs, perhaps through a wrapper such as `uv run`.
    pub fn find(&self, names: &[&str]) -> Option<usize> {
        let start = self.start();
        let is_wrapped = WRAPPERS.contains(&self.program(start));
        for index in start..self.words.len() {
            if index > start && OPTIONS_WITH_A_NAME.contains(&self.words[index - 1].as_str()) {
                continue;
            }
            if names.contains(&self.program(index)) {
                return Some(index);
            }
            if self.program(index) == "python" {
                let module = index + 1 + self.words[index..].iter().position(|word| word == "-m")?;
                return names.contains(&self.program(module)).then_some(module);
            }
            if !is_wrapped || !self.is_part_of_wrapper(index) {
                break;
            }
        }
        None
    }

    /// Whether the word comes before the program that a wrapper runs. Any word after that is the program's own.
    fn is_part_of_wrapper(&self, index: usize) -> bool {
        let word = self.words[index].as_str();
        let may_be_a_value = index > 0 && self.words[index - 1].starts_with('-') && self.words[index - 1] != "--";
        WRAPPERS.contains(&self.program(index))
            || matches!(word, "run" | "exec" | "x" | "dlx")
            || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
            || word.contains('=')
            || may_be_a_value
    }

    /// The index of `subcommand`, where it follows `program`.
    pub fn find_subcommand(&self, program: &str, subcommand: &str) -> Option<usize> {
        let after = self.find(&[program])? + 1;
        // Cargo takes a toolchain first, as in `cargo +nightly test`.
        let index = after + usize::from(self.words.get(after)?.starts_with('+'));
        (self.words.get(index)? == subcommand).then_some(index)
    }

    /// Whether a word is this option, with or without `=value`.
    pub fn has(&self, option: &str) -> bool {
        self.words.iter().any(|word| word.split('=').next() == Some(option))
    }

    /// The command with shell text put after one of its words.
    pub fn with_after(&self, index: usize, text: &str) -> String {
        let (before, after) = self.text.split_at(self.spans[index].end);
        format!("{before} {text}{after}")
    }

    /// The shell text from one word on.
    pub fn text_from(&self, index: usize) -> &str {
        self.spans.get(index).map_or("", |span| &self.text[span.start..])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_only_plain_chains() {
        assert_eq!(split_chain("xo && ava 'a && b'&&tsd 2>&1"), ["xo", "ava 'a && b'", "tsd 2>&1"]);
        for opaque in ["a && b || c", "a; b && c", "(a && b)", "a $(b && c)", "a \\&& b"] {
            assert_eq!(split_chain(opaque), [opaque]);
        }
    }

    #[test]
    fn finds_a_program_behind_wrappers_and_nowhere_else() {
        let find = |text| SimpleCommand::parse(text)?.find(&["pytest", "jest"]);
        assert_eq!(find("A='b c' .venv/bin/pytest -q"), Some(1));
        assert_eq!(find("uv run --with pytest python3.12 -W error -m pytest"), Some(8));
        assert_eq!(find("node --experimental-vm-modules node_modules/jest/bin/jest.js"), Some(2));
        for other in ["docker run image pytest", "python run.py pytest", "pytest | tee log", "echo jest", "", "'"] {
            assert_eq!(find(other), None, "{other}");
        }
    }
}
