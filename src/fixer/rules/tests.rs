use super::*;
use crate::model::{RepoPath, Severity};

fn finding(file: &str, summary: &str) -> Finding {
    Finding { id: Some("M1".into()), file: Some(file.into()), summary: summary.into(), ..Finding::default() }
}

/// An empty text stands for a missing file.
fn check(finding: &Finding, files: &[(&str, &str, &str)], command: &str) -> Option<String> {
    let paths: Vec<RepoPath> = files.iter().map(|(path, ..)| RepoPath::new(*path).unwrap()).collect();
    let bytes = |text| Some(str::as_bytes(text)).filter(|bytes| !bytes.is_empty());
    let changes: Vec<Changed<'_>> = (paths.iter().zip(files))
        .map(|(path, (_, before, after))| Changed { path, before: bytes(before), after: bytes(after) })
        .collect();
    fault(finding, &changes, Some(command))
}

#[test]
fn a_comment_about_the_review_is_a_fault_and_others_are_not() {
    let added = |path, before: &str, line: &str| {
        check(&finding("a.py", "slow"), &[(path, before, &format!("{before}{line}\n"))], "true").is_some()
    };
    for line in [
        "# Fixed per review",
        "x = 1  # as suggested by the reviewer",
        "# Addresses review feedback: bound it",
        "# changed in response to feedback",
        "# Per code review, use a set",
        "# see finding M1",
        "\"\"\"Reviewer asked for a guard.\"\"\"",
    ] {
        assert!(added("a.py", "x\n", line), "{line}");
    }
    assert!(added("a.rs", "x\n", "fn f<'a>() {} // addressed PR feedback"));
    for (path, before, line) in [
        ("a.py", "x\n", "# one row per review"),
        ("a.py", "x\n", "# stop after finding the root"),
        ("a.py", "x\n", "# gain is based on the feedback loop"),
        ("a.py", "x\n", "# needs a security review before use on M1"),
        ("a.py", "x\n", "say('# fixed per review')"),
        ("a.py", "# fixed per review\n", "y = 2"),
        ("a.py", "class Review:\n", "# the review comment that it came from"),
        ("a.md", "x\n", "# Addressing review feedback"),
    ] {
        assert!(!added(path, before, line), "{line}");
    }
}

const TWO: &str = "def test_a():\n    pass\ndef test_old_helper():\n    pass\n";
const ONE: &str = "def test_a():\n    pass\n";

#[test]
fn deleting_or_skipping_a_test_needs_a_finding_that_asks_for_it() {
    for (path, before, after, fault) in [
        ("test_a.py", TWO, ONE, "deleted a test from test_a.py: def test_old_helper():"),
        ("tests/a.py", ONE, "", "deleted a test"),
        ("test_a.py", ONE, "# def test_a():\n", "deleted a test"),
        ("test_a.py", ONE, "@pytest.mark.skip\ndef test_a():\n", "skipped a test"),
        ("a.test.js", "it('a', f)\n", "it.skip('a', f)\n", "skipped a test"),
        ("src/a.rs", "#[test]\nfn a() {}\n", "#[test]\n#[ignore]\nfn a() {}\n", "skipped a test"),
        ("src/a.rs", "#[test]\nfn a() {}\n", "fn a() {}\n", "deleted a test"),
        ("a_test.go", "func TestA(t *T) {\n", "func TestA(t *T) {\nt.Skip()\n", "skipped a test"),
        ("test-a.sh", "true\n", "", "deleted the test file"),
    ] {
        let found = |summary| check(&finding("b.py", summary), &[(path, before, after)], "true");
        for summary in ["slow", "remove the import", "slow. Do not skip or delete the test"] {
            assert!(found(summary).is_some_and(|found| found.contains(fault)), "{after} {summary}");
        }
        assert_eq!(found("delete or skip the flaky test"), None);
    }
}

#[test]
fn ordinary_work_on_tests_passes() {
    let cases: [&[(&str, &str, &str)]; 6] = [
        &[("test_a.py", ONE, TWO)],
        &[("test_a.py", ONE, "def test_b(tmp_path):\n    pass\n")],
        &[("test_a.py", TWO, ONE), ("test_b.py", "", "def test_old_helper():\n")],
        &[("test_a.py", "@skip('a')\ndef test_a():\n", "@skip('b')\ndef test_a():\n")],
        &[("tests/a.rs", "x\n", "it.skip(1)\n"), ("a.py", "def test_connection():\n", "x\n")],
        &[("tests/data/old.csv", "1\n", "")],
    ];
    for files in cases {
        assert_eq!(check(&finding("b.py", "slow"), files, "pytest"), None, "{files:?}");
    }
    assert_eq!(check(&finding("b.py", "remove `old_helper`"), &[("test_a.py", TWO, ONE)], "pytest"), None);
}

#[test]
fn the_test_commands_definition_is_guarded_and_its_neighbours_are_not() {
    let package = r#"{"version": "1", "scripts": {"test": "npm run unit", "unit": "mocha", "build": "tsc"}}"#;
    let makefile = "RUN = pytest\napp: a.c\n\tcc a.c\ntest: app\n\t$(RUN) -q\n";
    let pyproject = "[project]\nname = 'a'\n[tool.pytest.ini_options]\naddopts = '-q'\n";
    for (path, before, old, new, command, is_fault) in [
        ("package.json", package, "mocha", "true", "npm test", true),
        ("package.json", package, "tsc", "tsc -b", "npm test", false),
        ("Makefile", makefile, "-q", "-q || true", "make test", true),
        ("Makefile", makefile, "pytest", "true", "make test", true),
        ("Makefile", makefile, "cc a.c", "cc -O2 a.c", "make test", false),
        ("pyproject.toml", pyproject, "-q", "-k nothing", "pytest", true),
        ("pyproject.toml", pyproject, "'a'", "'b'", "pytest", false),
        (".gitfix", "[fix]\ntest = make\n", "make", "true", "make", true),
        ("ci/run.sh", "pytest\n", "pytest", "true", "CI=1 sh -e ./ci/run.sh", true),
        ("test.js", "assert(a)\n", "assert(a)", "process.exit(0)\nassert(a)", "node test.js", true),
        ("test.js", "assert(a)\n", "assert(a)", "assert(a)\nassert(b)", "node test.js", false),
        ("test_a.py", "x = 1\n", "1", "2", "python -m pytest test_a.py", false),
    ] {
        let files = [(path, before, &*before.replace(old, new))];
        assert_eq!(check(&finding("b.py", "slow"), &files, command).is_some(), is_fault, "{path} {new}");
        assert_eq!(check(&finding(path, "the tests run the wrong way"), &files, command), None);
    }
    let files = [("package.json", package, &*package.replace("mocha", "true"))];
    assert!(check(&finding("package.json", "wrong version"), &files, "npm test").is_some());
}

#[test]
fn a_subject_must_say_what_changed() {
    for subject in
        ["Address review feedback", "fix(auth): address PR #12 comments.", "Review fixes", "apply suggestions", "nits"]
    {
        assert!(is_empty_subject(subject), "{subject}");
    }
    for subject in [
        "Address review feedback: bound the loop",
        "Fix comments",
        "Add a feedback form",
        "fix",
        "revise a: apply review revisions",
    ] {
        assert!(!is_empty_subject(subject), "{subject}");
    }
}

#[test]
fn the_strong_model_goes_by_severity_tag_and_hint() {
    for (severity, hint, tag, is_strong) in [
        (Severity::MustFix, "", "", true),
        (Severity::Medium, "", "needs-opus", true),
        (Severity::Nit, "redesign it", "needs-opus", false),
        (Severity::Consider, "redesign it", "needs-opus", false),
        (Severity::ShouldFix, "restructure the cache", "", true),
        (Severity::ShouldFix, "move it to `util/time.py`.", "", true),
        (Severity::ShouldFix, "update all callers", "", true),
        (Severity::ShouldFix, "in a.py, call os.path.join and/or res.json(), e.g. once", "", false),
    ] {
        let finding = Finding { severity, hint: Some(hint.into()), tags: vec![tag.into()], ..finding("src/a.py", "x") };
        assert_eq!(needs_strong_model(&finding), is_strong, "{hint}");
    }
}

#[test]
fn white_space_alone_is_a_fault_unless_it_matters_or_is_asked_for() {
    let is_fault =
        |summary, path, before, after| check(&finding(path, summary), &[(path, before, after)], "true").is_some();
    assert!(is_fault("slow", "a.py", "x=1\n", "\nx = 1  \n"));
    assert!(is_fault("slow", "a.js", "f()\n", "  f( )\n"));
    assert!(!is_fault("two blank lines are expected", "a.py", "x\n", "\nx\n"));
    assert!(!is_fault("returns too early", "a.py", "for a in b:\n  f()\n  return\n", "for a in b:\n  f()\nreturn\n"));
    assert!(!is_fault("words run together", "a.js", "f('a,b')\n", "f('a, b')\n"));
    assert!(!is_fault("the test is broken", "a.sh", "[$a]\n", "[ $a ]\n"));
}

#[test]
fn an_assertion_may_change_but_not_go_or_demand_less() {
    let before = "def test_a():\n    assert f(1) == 2\n";
    let found = |summary, line: &str| {
        check(
            &finding("test_a.py", summary),
            &[("test_a.py", before, &before.replace("assert f(1) == 2", line))],
            "true",
        )
    };
    for line in [
        "pass",
        "# assert f(1) == 2",
        "assert True",
        "assert f(1) is not None",
        "assert f(1) >= 0",
        "assert f(1)",
        "assert f(1) == 2 or f(1) == 3",
    ] {
        assert!(found("test_a fails with an AssertionError", line).is_some(), "{line}");
        assert_eq!(found("relax this brittle assertion", line), None);
    }
    for line in ["assert f(1) == 3", "assert f(1) == 2\n    assert f(2) > 0", "self.assertEqual(f(1), 2)"] {
        assert_eq!(found("f is off by one", line), None, "{line}");
    }
}

#[test]
fn a_new_test_may_be_skipped_on_some_platform() {
    let skip = "@pytest.mark.skipif(sys.platform == \"win32\", reason=\"no fork\")\n";
    let found = |after: String| check(&finding("b.py", "slow"), &[("test_a.py", ONE, &after)], "true");
    assert_eq!(found(format!("{ONE}{skip}def test_b():\n    assert f()\n")), None);
    assert!(found(format!("def test_b():\n    assert f()\n{skip}{ONE}")).is_some());
}
