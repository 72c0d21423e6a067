//! The user as the fixer.

use anyhow::Result;

use super::call::{Answer, Call, Role};
use super::{describe, prompt};
use crate::model::text::{one_line, printable, truncate};
use crate::os::{Cmd, Exit};

/// Most editors take over the screen, so the finding stays up until a key is pressed.
const ASK: &str = r#"cat -- "$1"
printf '\n%s' "$2"
read -r answer || exit 1
case $answer in [sS]*) exit 10 ;; esac"#;
const SKIPPED: Exit = Exit::Code(10);

pub fn open(call: &Call<'_>) -> Result<Answer> {
    let trouble = |text: String| Ok(Answer { text: String::new(), trouble: Some(text) });
    let again = if call.round > 1 { format!(", round {}", call.round) } else { String::new() };
    let finding = describe::text(call.finding_id, call.finding);
    let earlier = match call.role {
        Role::Fixer => prompt::earlier_rounds(call.round, call.earlier),
        Role::Reviewer | Role::Reproducer => String::new(),
    };
    call.write_scratch("finding.txt", &printable(&format!("\nFinding to fix{again}\n\n{finding}{earlier}")))?;
    let ask =
        Cmd::shell(ASK).arg(call.scratch.join("finding.txt")).arg("Enter opens the editor; s skips this finding: ");
    match ask.on_terminal()? {
        Exit::Code(0) => {}
        SKIPPED => {
            // The reply by which any other fixer would decline.
            let text = "FIX_REJECTED_TECHNICAL\n\n## Technical Justification\nskipped at the editor\n".to_owned();
            return Ok(Answer { text, trouble: None });
        }
        _ => return trouble("no answer on the terminal".to_owned()),
    }
    let line = call.finding.line.map_or(1, |lines| lines.first);
    let arguments = arguments(call.editor, call.files, line, &call.finding.summary);
    // This is how git runs the editor.
    let editor = call.prepare(Cmd::shell(&format!("{} \"$@\"", call.editor))).args(arguments);
    match editor.on_terminal()? {
        Exit::Code(0) => Ok(Answer::default()),
        Exit::Code(code) => trouble(format!("the editor exited with {code}")),
        _ => trouble("the editor was killed by a signal".to_owned()),
    }
}

/// The arguments that open the files. A known editor is also told to go to `line` in the first.
fn arguments(editor: &str, files: &[String], line: usize, summary: &str) -> Vec<String> {
    let mut files = files.iter().map(|file| format!("./{file}"));
    let Some(first) = files.next() else { return vec![".".to_owned()] };
    let for_known_editor = |word: &String| {
        let name = word.rsplit('/').next().unwrap_or(word).split('.').next().unwrap_or(word);
        Some(match name {
            "vim" | "nvim" | "gvim" | "mvim" => {
                let note = truncate(&one_line(summary), 70).replace('\'', "''");
                vec![format!("+{line}"), format!("+autocmd VimEnter * redraw | echo '{note}'"), first.clone()]
            }
            // `editor` is Debian's link to the system's choice.
            "vi" | "editor" | "sensible-editor" | "nano" | "pico" | "emacs" | "emacsclient" | "mg" | "joe"
            | "micro" | "kak" | "mcedit" | "ne" | "gedit" | "bbedit" => vec![format!("+{line}"), first.clone()],
            "code" | "code-insiders" | "codium" | "cursor" | "windsurf" => {
                vec!["--goto".to_owned(), format!("{first}:{line}")]
            }
            "subl" | "sublime_text" | "hx" | "helix" | "zed" => vec![format!("{first}:{line}")],
            "idea" | "pycharm" | "webstorm" | "goland" | "clion" | "rustrover" | "kate" | "mate" => {
                vec!["--line".to_owned(), line.to_string(), first.clone()]
            }
            _ => return None,
        })
    };
    let at_line = shlex::split(editor).unwrap_or_default().iter().find_map(for_known_editor);
    at_line.unwrap_or_else(|| vec![first.clone()]).into_iter().chain(files).collect()
}

#[cfg(test)]
mod tests {
    use super::arguments;

    #[test]
    fn each_editor_gets_the_line_in_its_own_way() {
        for (editor, expected) in [
            ("/usr/bin/nano -w", "+7 ./-a.py ./b.py"),
            ("env X=1 code --wait", "--goto ./-a.py:7 ./b.py"),
            ("'/Applications/Sublime Text.app/bin/subl' -w", "./-a.py:7 ./b.py"),
            ("idea.sh --wait", "--line 7 ./-a.py ./b.py"),
            ("vim", "+7 +autocmd VimEnter * redraw | echo 'it''s | wrong' ./-a.py ./b.py"),
            ("unheard-of", "./-a.py ./b.py"),
        ] {
            assert_eq!(arguments(editor, &["-a.py".into(), "b.py".into()], 7, "it's |\nwrong").join(" "), expected);
        }
    }
}
