//! Where in a shell script shellcheck's fixes cannot be trusted.
//!
//! shellcheck removes the escapes from a command in backticks before it parses it, so its positions there are off.
//! And its rewrite to `$(…)` keeps the escapes, which mean something else in that form.

use memchr::memchr;

/// Whether `offset` is in backticks that hold an escape.
pub fn in_escaped_backticks(script: &[u8], offset: usize) -> bool {
    let mut at = 0;
    // The double quotes and parentheses that are open.
    let mut open = Vec::new();
    // The here-documents that start on the next line.
    let mut documents = Vec::new();
    // The end of the here-document that `at` is in, where quotes are plain text.
    let mut document_end = 0;
    // The offset after the next such byte.
    let past = |byte: u8, from: usize| memchr(byte, &script[from..]).map_or(script.len(), |found| from + found + 1);
    while at <= offset
        && let Some(&byte) = script.get(at)
    {
        let is_quoted = open.last() == Some(&b'"');
        let before = at.checked_sub(1).map_or(b'\n', |at| script[at]);
        at = match byte {
            b'\\' => at + 2,
            b'`' => {
                let (end, escaped) = backticked_command(script, at);
                // A continued line moves what follows it, but not the backticks themselves.
                let is_inside = at < offset && offset + 1 < end;
                let matters =
                    |byte: &u8| b"$`\\".contains(byte) || (*byte == b'"' && is_quoted) || (*byte == b'\n' && is_inside);
                if offset < end {
                    return escaped.iter().any(matters);
                }
                end
            }
            _ if at < document_end => at + 1,
            // Only a quote closes a quote, and a parenthesis inside quotes is text unless it is that of `$(`.
            b'"' | b')' if is_quoted == (byte == b'"') => {
                open.pop();
                at + 1
            }
            b'"' | b'(' if !is_quoted || before == b'$' => {
                open.push(byte);
                at + 1
            }
            _ if is_quoted => at + 1,
            b'\'' => past(b'\'', at + 1),
            b'#' if before.is_ascii_whitespace() || before == b';' => (past(b'\n', at) - 1).max(at + 1),
            b'<' if before != b'<' && script[at..].starts_with(b"<<") => {
                documents.extend(delimiter(&script[at + 2..]));
                at + 2
            }
            b'\n' if !documents.is_empty() => {
                let (name, is_literal) = documents.remove(0);
                let lines = script[at + 1..].split_inclusive(|&byte| byte == b'\n');
                let length: usize = lines.take_while(|line| line.trim_ascii() != name).map(<[u8]>::len).sum();
                document_end = at + 1 + length;
                if is_literal { document_end } else { at + 1 }
            }
            _ => at + 1,
        };
    }
    false
}

/// The end of the command whose backtick is at `start`, and each byte in it that follows a backslash.
fn backticked_command(script: &[u8], start: usize) -> (usize, Vec<u8>) {
    let mut at = start + 1;
    let mut escaped = Vec::new();
    while let Some(&byte) = script.get(at).filter(|&&byte| byte != b'`') {
        if byte == b'\\' {
            at += 1;
            escaped.extend(script.get(at));
        }
        at += 1;
    }
    (at + 1, escaped)
}

/// The word that ends a here-document, from the text after `<<`, and whether it is quoted.
fn delimiter(text: &[u8]) -> Option<(&[u8], bool)> {
    let word = text.strip_prefix(b"-").unwrap_or(text).trim_ascii_start();
    let name = word.strip_prefix(b"'").or(word.strip_prefix(b"\"")).or(word.strip_prefix(b"\\")).unwrap_or(word);
    let length = name.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"_-.!".contains(byte)).count();
    // `1 << 2` is arithmetic.
    if length == 0 || name[0].is_ascii_digit() {
        return None;
    }
    Some((&name[..length], name.len() < word.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_backticks_that_the_shell_would() {
        for (script, expected) in [
            (r"a=`echo @`", false),
            (r"a=`echo 'a\.b' \'@`", false),
            (r"a=`echo \$b` @ `echo \$b`", false),
            (r"a=`echo \$b @`", true),
            (r"a=`cd \`dirname @\``", true),
            (r#"a=`echo \"b\" @`"#, false),
            (r#"a="it's `echo \"b\" @`""#, true),
            (r#"a="$(echo "it's")" b=`echo \\ @`"#, true),
            ("a=`echo \\\n @`", true),
            (r"echo '`' \$a @ '`'", false),
            ("# `\necho \\$a @ # `", false),
            ("echo $# $((1 << 2)) <<<a\n'`' `echo \\$a @`", true),
            ("cat <<-END\nit's\n\tEND\na=`echo \\$a @`", true),
            ("cat <<END\nit's `echo \\$a @`\nEND\n", true),
            ("cat <<'A' <<\\B\n`\nA\n`\n`\nB\necho \\$a @ `b`", false),
        ] {
            assert_eq!(in_escaped_backticks(script.as_bytes(), script.find('@').unwrap()), expected, "{script}");
            // A script may be cut short anywhere.
            (0..script.len()).for_each(|end| _ = in_escaped_backticks(&script.as_bytes()[..end], end));
        }
    }
}
