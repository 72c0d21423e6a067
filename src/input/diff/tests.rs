use super::parse;
use crate::input::location::Location;
use crate::model::{Edit, Fix, HunkLine, Op};

/// The diff's edits, one per line, or its error.
fn read(text: &str) -> String {
    let hunk_line = |line: &HunkLine| match line {
        HunkLine::Keep(text) => format!("={text}"),
        HunkLine::Remove(text) => format!("-{text}"),
        HunkLine::Add(text) => format!("+{text}"),
    };
    let edit = |Edit { file, op }: &Edit| match op {
        Op::Hunk(hunk) => format!("{file} {:?} {}", hunk.start, hunk.lines.iter().map(hunk_line).collect::<String>()),
        op => format!("{file} {op:?}\n"),
    };
    match parse(text, &Location { file: Some("own".into()), line: Some(crate::model::LineSpan::one(7)) }) {
        Ok(Fix::Edits(edits)) => edits.iter().map(edit).collect(),
        Ok(other) => format!("{other:?}"),
        Err(error) => format!("{:?} {}", error.line, error.message),
    }
}

#[test]
fn hunks_read_however_they_are_counted() {
    for (body, expected) in [
        ("@@ -2,2 +2,2 @@ fn\n k\n-a\n+b\n", "x Some(2) =k\n-a\n+b\n"),
        ("@@ -2,9 +2,1 @@\n k\n\n-a\n+b\n\n@@ -8 +8 @@\n-c\n+d\n+e", "x Some(2) =k\n=\n-a\n+b\nx Some(8) -c\n+d\n+e\n"),
        ("@@ -2,0 +3 @@\n+b\n", "x Some(3) +b\n"),
        ("@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+b\n", "x Some(1) -a+b\n"),
        ("@@ -1 +1 @@\n--- a\n+++ b\n@@ -5 +5,0 @@\n--- c\n", "x Some(1) --- a\n+++ b\nx Some(5) --- c\n"),
        ("@@ -1,2 +1,2 @@\n-a\n+b\n--- a/y\n+++ b/y\n@@ -1 +1 @@\n-c\n+d\n", "x Some(1) -a\n+b\ny Some(1) -c\n+d\n"),
        ("@@ ... @@\n-a\n+b\n", "x None -a\n+b\n"),
        ("-a\n+b\n", "x None -a\n+b\n"),
        ("@@ -1 +1 @@\n-a\r\n+b\r\n-- \n2.47\n", "x Some(1) -a\r\n+b\r\n"),
        ("@@ -1,3 +1,3 @@\n-a\nlost\n+b\n", "Some(6) a change outside any hunk: +b"),
        ("@@ -1 +1 @@\n a\n", "None it changes nothing"),
    ] {
        assert_eq!(read(&format!("--- a/x\n+++ b/x\n{body}")), expected, "{body}");
    }
}

#[test]
fn headers_say_what_happens_to_which_file() {
    for (text, expected) in [
        ("-a\n+b", "own Some(7) -a\n+b\n"),
        ("@@ -2 +2 @@\r\n-a\r\n+b\r\n", "own Some(2) -a\n+b\n"),
        ("Subject: s\n\n- why\n---\n--- a/x\t2020\n+++ a/x\t2021\n@@ -1 +0,0 @@\n-a\n", "a/x Some(1) -a\n"),
        ("--- x.orig\n+++ x\n@@ -1 +0,0 @@\n-a\n", "x Some(1) -a\n"),
        ("--- \"a/\\303\\251\\t\"\n+++ \"b/\\303\\251\\t\"\n@@ -1 +0,0 @@\n-a\n", "é\t Some(1) -a\n"),
        ("--- x\n+++ y\n@@ -1 +0,0 @@\n-a\n", "Some(1) two files are named: x and y"),
        ("--- /dev/null\n+++ b/x\n@@ -0,0 +1 @@\n+a\n", "x Create { content: \"a\\n\", executable: false }\n"),
        ("diff --git a/x y b/x y\nnew file mode 100755\n", "x y Create { content: \"\", executable: true }\n"),
        ("--- a/x\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n", "x Delete { content: Some(\"a\\n\") }\n"),
        ("diff --git a/x b/x\ndeleted file mode 100644\n", "x Delete { content: None }\n"),
        ("diff --git a/x b/x\nold mode 100755\nnew mode 100644\n", "x SetExecutable(false)\n"),
        ("diff --git a/x b/yy\nrename from x\nrename to yy\n", "x Rename { to: \"yy\" }\n"),
        (
            "diff --git a/x b/y\nrename from x\nrename to y\n--- a/x\n+++ b/y\n@@ -1 +0,0 @@\n-a\n",
            "x Some(1) -a\nx Rename { to: \"y\" }\n",
        ),
        ("diff --git a/x b/x\nGIT binary patch\n-z\n", "Withheld(Unusable(PatchOfBinary))"),
        ("diff --git a/x b/y\ncopy from x\ncopy to y\n", "Withheld(Unusable(PatchCopies))"),
        ("diff --git a/x b/x\nnew file mode 120000\n", "Withheld(Unusable(PatchOfLink))"),
        ("diff --git a/x b/x\nindex 1..2 160000\n", "Withheld(Unusable(PatchOfSubmodule))"),
    ] {
        assert_eq!(read(text), expected, "{text}");
    }
}
