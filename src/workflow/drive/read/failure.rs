//! Whether a command that fails has shown the reported bug.

use std::collections::BTreeSet;

use crate::model::halt::NoProof;
use crate::verify::log;

/// What shells, interpreters and test runners print when they never get to the code.
const SIGNS: [(&str, NoProof); 23] = [
    ("command not found", NoProof::CommandMissing),
    ("exit status 127", NoProof::CommandMissing),
    ("No rule to make target", NoProof::CommandMissing),
    ("Missing script", NoProof::CommandMissing),
    ("no such command", NoProof::CommandMissing),
    ("can't open file", NoProof::FileMissing),
    ("file or directory not found", NoProof::FileMissing),
    ("No module named", NoProof::ModuleMissing),
    ("cannot import name", NoProof::ModuleMissing),
    ("Cannot find module", NoProof::ModuleMissing),
    ("Cannot find package", NoProof::ModuleMissing),
    ("cannot load such file", NoProof::ModuleMissing),
    ("SyntaxError", NoProof::SyntaxError),
    ("IndentationError", NoProof::SyntaxError),
    ("error: could not compile", NoProof::BuildFails),
    ("[build failed]", NoProof::BuildFails),
    ("[setup failed]", NoProof::BuildFails),
    ("COMPILATION ERROR", NoProof::BuildFails),
    ("ERROR collecting", NoProof::NoTest),
    ("ERROR: not found:", NoProof::NoTest),
    ("unittest.loader._FailedTest", NoProof::NoTest),
    ("no test target named", NoProof::NoTest),
    ("Test suite failed to run", NoProof::NoTest),
];
/// The same for a line that the shell itself prints.
const SHELL_SIGNS: [(&str, NoProof); 8] = [
    (": not found", NoProof::CommandMissing),
    (": Permission denied", NoProof::CommandMissing),
    ("can't cd", NoProof::FileMissing),
    ("cannot open", NoProof::FileMissing),
    ("Can't open", NoProof::FileMissing),
    ("No such file or directory", NoProof::FileMissing),
    ("Syntax error", NoProof::SyntaxError),
    ("syntax error", NoProof::SyntaxError),
];
/// What a new test raises when it is itself at fault.
const SLIPS: [&str; 2] = ["NameError", "ReferenceError"];

/// Why the command never reached the code, if it did not. An error that is `reported` is the bug itself.
pub fn could_not_run(output: &str, reported: &str) -> Option<NoProof> {
    let is_from_shell = |line: &&str| {
        let speaker = line.split([':', ' ']).next().unwrap_or_default();
        matches!(speaker.rsplit('/').next(), Some("sh" | "bash" | "zsh" | "env")) || speaker.ends_with(".sh")
    };
    let from_shell = output.lines().filter(is_from_shell).collect::<Vec<_>>().join("\n");
    let signs = SIGNS.iter().filter(|(sign, _)| output.contains(sign));
    let signs: Vec<_> = signs.chain(SHELL_SIGNS.iter().filter(|(sign, _)| from_shell.contains(sign))).collect();
    if signs.iter().any(|(sign, _)| reported.contains(sign)) {
        return None;
    }
    signs.first().map(|(_, reason)| *reason).or(log::shows_no_tests(output).then_some(NoProof::NoTest))
}

/// Whether the output is that of another exception than the report's. A failed assertion fits any report.
pub fn raises_another(output: &str, reported: &str) -> bool {
    let mut raised = exceptions_in(output);
    if raised.iter().any(|name| reported.contains(name)) {
        return false;
    }
    raised.retain(|name| !name.contains("Assertion"));
    raised.iter().any(|name| SLIPS.contains(name)) || (!raised.is_empty() && !exceptions_in(reported).is_empty())
}

/// Whether the output ends as it did in a reported session. Of an exception only the name counts, since its message
/// may hold a path.
pub fn shows(output: &str, printed: &str) -> bool {
    let raised = exceptions_in(printed);
    if !raised.is_empty() {
        return raised.iter().any(|name| output.contains(name));
    }
    let last = printed.lines().rfind(|line| line.contains(char::is_alphanumeric)).unwrap_or_default();
    output.lines().any(|line| line.split_whitespace().eq(last.split_whitespace()))
}

/// The names of the exceptions that start a line, as at the end of a traceback.
pub fn exceptions_in(text: &str) -> BTreeSet<&str> {
    let mut names = BTreeSet::new();
    for line in text.lines() {
        // pytest marks such a line with `E`.
        let line = line.trim_start().trim_start_matches("E ").trim_start().trim_start_matches("Uncaught ");
        let path = line.split(':').next().unwrap_or_default().trim_end();
        let name = path.rsplit('.').next().unwrap_or_default();
        let is_named = ["Error", "Exception"].iter().any(|ending| name.ends_with(ending) && name != *ending);
        if is_named && path.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '_')) {
            names.insert(name);
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_a_command_that_never_ran_from_one_that_failed() {
        for (output, reported, wanted) in [
            ("sh: 1: ❯: not found", "", Some(NoProof::CommandMissing)),
            ("sh: 2: cd: can't cd to myproject", "", Some(NoProof::FileMissing)),
            ("bash: line 2: cd: myproject: No such file or directory", "", Some(NoProof::FileMissing)),
            ("sh: 1: Syntax error: \"(\" unexpected", "", Some(NoProof::SyntaxError)),
            ("  File \"t.py\", line 1\nSyntaxError: invalid syntax", "", Some(NoProof::SyntaxError)),
            ("collected 0 items\n= no tests ran in 0.01s =", "", Some(NoProof::NoTest)),
            ("ERROR collecting t.py\nE  SyntaxError: bad", "Importing it gives a SyntaxError", None),
            ("grep: c.txt: No such file or directory", "", None),
            ("404: not found\n1 failed", "", None),
        ] {
            assert_eq!(could_not_run(output, reported), wanted, "{output}");
        }
    }

    #[test]
    fn another_exception_is_another_failure() {
        let traceback = "Traceback (most recent call last):\n  File \"a.py\"\nKeyError: 'a'";
        for (output, reported, wanted) in [
            ("E   KeyError: 'b'", traceback, false),
            ("AssertionError: 1 != 2", traceback, false),
            ("TypeError: f() takes 1 argument", traceback, true),
            ("TypeError: f() takes 1 argument", "It crashes.", false),
            ("NameError: name 'f' is not defined", "It crashes.", true),
        ] {
            assert_eq!(raises_another(output, reported), wanted, "{output}");
        }
        assert!(shows("a\n 3\n", "3") && !shows("13\n", "3") && shows("KeyError: '/here'", traceback));
    }
}
