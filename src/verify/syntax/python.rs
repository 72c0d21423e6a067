//! Python, by the project's own interpreter.

use std::path::{Path, PathBuf};

use super::worker::{Launch, Worker};

pub fn worker(root: &Path) -> Worker {
    let active = std::env::var_os("VIRTUAL_ENV").filter(|dir| !dir.is_empty()).map(PathBuf::from);
    let environments = [root.join(".venv"), root.join("venv")].into_iter().chain(active);
    let candidates = environments.map(|dir| dir.join("bin/python")).chain(["python3".into(), "python".into()]);
    Worker::new(Launch {
        name: "python",
        programs: candidates.filter_map(|program| which::which(program).ok()).collect(),
        // -I and -S keep the project's modules, `.pth` files and sitecustomize from running; -B writes no bytecode.
        args: ["-I", "-S", "-B", "-c", include_str!("python.py")].map(Into::into).into(),
        env: &[],
        dir: root.to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use super::super::testing::{Expect::*, Project, has};

    #[test]
    fn judges_as_the_compiler_does() {
        if !has("python3") {
            return;
        }
        let mut project = Project::new();
        project.expect(&[
            ("a.py", "", Pass),
            ("a.py", "\u{feff}import missing\r\nx = 'ä'", Pass),
            ("a.py", "x = '\\d'\nx is 1\n", Pass),
            ("a.pyi", "def f(x: int) -> int: ...\n", Pass),
            ("d/a.py", "x = 1\ndef f(:\n", Fail("d/a.py:2:7: SyntaxError")),
            ("a.py", "x = 1\nreturn x\n", Fail("a.py:2:1: SyntaxError: 'return' outside function")),
            ("a.py", "if x:\ny = 1\n", Fail("a.py:2:1: IndentationError")),
            ("a.py", "x = 1\n\0", Fail("a.py:2: SyntaxError")),
            ("a.py", "# coding: nonsense\n", Fail("a.py")),
            ("a.py", &format!("x = {}1", "-".repeat(100_000)), Skipped("python: nested too deeply")),
            ("tool", "#!/usr/bin/env python3\nprint 1\n", Fail("tool:2:")),
        ]);
        project.expect_bytes("a.py", b"# coding: latin-1\nx = '\xe4'\n", &Pass);
        project.expect_bytes("a.py", b"x = '\xe4'\n", &Fail("a.py:1:"));
    }

    #[test]
    fn runs_no_code_of_the_project_and_writes_nothing() {
        if !has("python3") {
            return;
        }
        let mut project = Project::new();
        let code = "open('ran', 'w')\n";
        project.write("json.py", code);
        project.write("sitecustomize.py", code);
        project.expect(&[("a.py", code, Pass)]);
        assert_eq!(project.entries(), ["json.py", "sitecustomize.py"]);
    }

    #[test]
    fn prefers_the_interpreter_of_the_project() {
        let mut project = Project::new();
        project.write_program(
            ".venv/bin/python",
            r#"echo 'git-fix-answer "ready"'; read -r _; echo 'git-fix-answer {"skipped":"mine"}'"#,
        );
        project.expect(&[("a.py", "", Skipped("python: mine"))]);
    }
}
