//! Other languages, file by file or by the suite's coverage report, and readers that are not tests.

use super::*;
use crate::support::needs;

const USED: &str = "int half(int n) {\n    if (n < 0)\n        return 0;\n    return n / 2;\n}\n";

fn c_project() -> Repo {
    Repo::new(&[
        ("used.c", USED),
        ("unused.c", "int unused(void) { return 1; }\n"),
        ("main.c", "int half(int);\nint main(void) { return half(4) != 2; }\n"),
        ("Makefile", "test:\n\tcc -o check main.c used.c\n\t./check\n"),
    ])
}

#[test]
fn c_that_the_suite_does_not_build_is_not_tested() {
    needs!("cc", "make");
    let cases = [("used.c", "n / 2", "n >> 1", LOADED), ("unused.c", "return 1;", "return (;", NOT_LOADED)];
    check(&c_project(), &[], &cases);
    check(&c_project(), &["--test", "git describe --always --dirty && git status && make test"], &cases);
}

#[test]
fn a_coverage_report_tells_which_statements_ran() {
    needs!("cc", "make");
    let lcov = "SF:used.c\nDA:1,1\nDA:2,1\nDA:3,0\nDA:4,1\nend_of_record\n";
    let cobertura = r#"<coverage><sources><source>.</source></sources><class filename="used.c"><lines>
        <line number="2" hits="1"/><line number="3" hits="0"/><line number="4" hits="1"/></lines></class></coverage>"#;
    let cases = [("used.c", "n / 2", "n >> 1", EXECUTED), ("used.c", "return 0", "return -1", NOT_EXECUTED)];
    let repo = c_project();
    repo.git(&["config", "fix.coverage", "report"]);
    for report in [lcov, cobertura] {
        repo.commit(&[("recorded", report)]);
        check(&repo, &["--test", "make test && cp recorded report"], &cases);
    }

    // A report that this run did not write says nothing of it.
    repo.commit(&[("report", lcov)]);
    check(&repo, &[], &[("used.c", "n / 2", "n >> 1", LOADED)]).says("wrote no LCOV or Cobertura file");
}

#[test]
fn a_deletion_is_judged_by_the_lines_of_its_own_block() {
    let source = "void f(int n) {\n    one();\n    two();\n    if (n) {\n        rare();\n    }\n    three();\n}\n";
    let repo = Repo::new(&[("f.c", source), ("recorded", "SF:f.c\nDA:2,1\nDA:3,1\nDA:5,1\nend_of_record\n")]);
    repo.git(&["config", "fix.coverage", "report"]);
    let cases = [("f.c", "    two();\n", "", EXECUTED), ("f.c", "        rare();\n", "", LOADED)];
    check(&repo, &["--test", "cp recorded report"], &cases);
}

#[test]
fn what_only_the_setup_compiles_is_not_tested() {
    needs!("cc", "python3");
    let repo = c_project();
    repo.commit(&[("calc.py", "print(a + b)\n")]);
    repo.git(&["config", "fix.setup", "cc -c used.c && python3 -m py_compile calc.py"]);
    let cases = [("used.c", "n / 2", "n >> 1", UNKNOWN), ("calc.py", "a + b", "b + a", NOT_LOADED)];
    check(&repo, &["--test", "true"], &cases).says("only fix.setup reads used.c");
}

#[test]
fn what_only_the_setup_runs_is_not_tested() {
    needs!("python3");
    let repo = calculator();
    repo.git(&["config", "fix.setup", "python3 script.py"]);
    check(&repo, &[], &[RUN, UNLOADED]);
}

#[test]
fn what_only_a_linter_reads_is_not_loaded() {
    needs!("shellcheck", "make");
    let repo = Repo::new(&[
        ("used.sh", "#!/bin/sh\necho one\n"),
        ("unused.sh", "#!/bin/sh\necho two\n"),
        ("Makefile", "test:\n\tshellcheck *.sh\n\tsh used.sh\n"),
    ]);
    let cases = [("used.sh", "one", "1", LOADED), ("unused.sh", "two", "2", NOT_LOADED)];
    check(&repo, &[], &cases);
    check(&repo, &["--test", "shellcheck unused.sh && sh used.sh"], &cases);
}
