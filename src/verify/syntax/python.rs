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
    use super::super::testing::{Expect::*, Project, has, path};
    use crate::verify::syntax::SyntaxResult;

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
    fn pieces_give_the_verdict_of_the_whole() {
        const PARTS: [&str; 20] = [
            "def f():\n    return 1\n",
            "def g():\n    global x\n    x = 1\n",
            "def h(a: (yield)): pass\n",
            "def i():\n    b: (yield) = 1\n",
            "class C:\n\tglobal x\n",
            "@f\n",
            "x = 1\n",
            "x: int = 1\n",
            "global x\n",
            "if x:\n    global x\n",
            "else:\n    pass\n",
            "    pass\n",
            "from __future__ import annotations\n",
            "from __future__ import barry_as_FLUFL\n",
            "x != 1\n",
            "'''\n",
            "x = (\n",
            ")\n",
            "x = 1 \\\n",
            "# a remark\n",
        ];
        if !has("python3") {
            return;
        }
        let (mut project, mut seed, mut passes) = (Project::new(), 1usize, 0);
        let mut pick = |among: usize| {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (seed >> 33) % among
        };
        let (mut good, mut ending) = (String::new(), "\n");
        for round in 0..10_000 {
            let parts = (0..2 + pick(4)).map(|_| if pick(3) == 0 { PARTS[0] } else { PARTS[pick(PARTS.len())] });
            let parts: Vec<&str> = parts.collect();
            // Every other state is a small change to the last good one, as a fix is.
            let text = if round % 2 == 0 {
                ending = ["\n", "\r\n"][pick(2)];
                parts.join("\n")
            } else {
                let at = pick(good.len() + 1);
                let end = (at + pick(3) * pick(20)).min(good.len());
                [&good[..at], ["", "\n", parts[0]][pick(3)], &good[end..]].concat()
            };
            let source = text.replace('\n', ending);
            let mut passes_as = |coding: &str| {
                let source = format!("# coding: {coding} \n{source}");
                project.checkers.check(&path("a.py"), source.as_bytes()) == SyntaxResult::Pass
            };
            // Another encoding makes it compile the whole.
            let verdict = passes_as("latin-1");
            assert_eq!(passes_as("utf-8"), verdict, "{source}");
            if verdict {
                (good, passes) = ([text.as_str(), PARTS[0], PARTS[0]].join("\n"), passes + 1);
                good.truncate(good.len().min(400));
                project
                    .checkers
                    .check(&path("a.py"), format!("# coding: utf-8 \n{}", good.replace('\n', ending)).as_bytes());
            }
        }
        assert!((2000..8000).contains(&passes), "{passes}");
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
