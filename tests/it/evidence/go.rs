//! Go, statement by statement.

use super::*;
use crate::support::needs;

const SHAPES: &str = r#"package shapes

import "strings"

// Old words.
var limit = 10

func Classify(n int) string {
	if n < 0 {
		println("negative")
		return "below"
	} else if n == 12 {
		println("twelve")
	} else if n == 13 {
		return "thirteen"
	}
	switch n {
	case 12:
		return strings.ToUpper("dozen")
	default:
		return "other"
	}
}

func unused() int { return 16 }
"#;

const TEST: &str = "package shapes\n\nimport \"testing\"\n\nfunc TestAll(t *testing.T) {\n\t\
    if Classify(12) == \"\" {\n\t\tt.Fail()\n\t}\n}\n";

#[test]
fn each_kind_of_statement_is_traced_and_code_behind_a_build_tag_is_not_loaded() {
    needs!("go");
    let tagged = "//go:build never\n\npackage shapes\n\nfunc tagged() int { return 17 }\n";
    let repo = Repo::new(&[
        ("go.mod", "module example.com/shapes\n\ngo 1.19\n"),
        ("shapes.go", SHAPES),
        ("shapes_test.go", TEST),
        ("tagged.go", tagged),
    ]);
    let cases = [
        ("Old words.", "New words.", NO_CODE),
        ("limit = 10", "limit = 20", LOADED),
        ("\t\tprintln(\"negative\")\n", "", NOT_EXECUTED),
        ("n == 12", "12 == n", EXECUTED),
        ("\t\tprintln(\"twelve\")\n", "", EXECUTED),
        ("n == 13", "13 == n", NOT_EXECUTED),
        ("\"dozen\"", "\"Dozen\"", EXECUTED),
        ("\"other\"", "\"else\"", NOT_EXECUTED),
        ("return 16", "return 26", NOT_EXECUTED),
    ];
    let mut cases = cases.map(|(old, new, expected)| ("shapes.go", old, new, expected)).to_vec();
    cases.push(("tagged.go", "return 17", "return undefined", NOT_LOADED));
    check(&repo, &[], &cases);
}
