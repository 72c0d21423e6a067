//! A test that a fixer writes along with its fix is run without the fix.

use serde_json::json;

use super::*;
use crate::support::needs;

const DIAGNOSIS: &str = "## Diagnosis\nroot_cause: a third\naffected_files: half.py, test_half.py\napproach: halve\n";

fn fixed_by(repo: &Repo, file: &str, fixer: &str, flags: &[&str]) -> Ran {
    let path = repo.outside("fixer");
    repo.script(&path, &format!("cat >/dev/null\n{fixer}\nprintf '{DIAGNOSIS}'"));
    let input = list(&[json!({"file": file, "line": 1, "summary": "halving is wrong"})]);
    let args = [&["fix", "apply", "--dry-run", "--no-cache", "--fixer", path.to_str().unwrap()], flags].concat();
    repo.run_with_input("git", &args, input).exits(0)
}

#[test]
fn the_report_says_whether_a_new_test_fails_without_the_code_change() {
    needs!("pytest");
    let repo = Repo::new(&[
        ("half.py", "def half(n):\n    return n / 3\n"),
        ("test_half.py", "from half import half\n\n\ndef test_zero():\n    assert half(0) == 0\n"),
        ("test_other.py", "def test_other():\n    pass\n"),
    ]);
    let mend = "printf 'def half(n):\\n    return n / 2\\n' >half.py";
    let with_test =
        |claim: &str| format!("{mend}\nprintf '\\n\\ndef test_new():\\n    assert {claim}\\n' >>test_half.py");
    let json = ["--format", "json"];

    let ran = fixed_by(&repo, "half.py", &with_test("half(4) == 2"), &json);
    assert_eq!(ran.column("test_fails_without_fix"), [true]);
    assert!(ran.json()["full_test_runs"].as_u64().unwrap() <= 3);
    fixed_by(&repo, "half.py", &with_test("half(4) > 0"), &[]).says("its test also passes without the code change");
    assert_eq!(fixed_by(&repo, "half.py", mend, &json).column("test_fails_without_fix"), [Value::Null]);
}

#[test]
fn a_test_in_the_same_file_as_the_code_is_run_without_it_too() {
    let manifest = "[package]\nname = \"half\"\nversion = \"0.1.0\"\nedition = \"2021\"\n";
    let code = "pub fn half(n: u8) -> u8 { n / 3 }\n";
    let repo = Repo::new(&[("Cargo.toml", manifest), ("src/lib.rs", code), (".gitignore", "Cargo.lock\n")]);
    let fixer = "printf 'pub fn half(n: u8) -> u8 { n / 2 }\\n#[test]\\nfn halves() { assert_eq!(half(4), 2); }\\n' \
        >src/lib.rs";
    fixed_by(&repo, "src/lib.rs", fixer, &[]).says("its test fails without the code change");
}
