//! Why an edit that a finding states is not made.

use std::fmt;

use crate::model::LineSpan;
use crate::model::text::list;

/// The input has an edit, which cannot be taken as it is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unusable {
    Notebook,
    RuffNotebook,
    RuffDisplayOnly,
    EslintRange,
    EslintUnparsed,
    ClangTidyPunctuation,
    SemgrepNoText,
    SemgrepSarif,
    CargoPlaceholders,
    CargoAlternatives,
    RdjsonNoFile,
    RdjsonLines,
    RdjsonNoEndColumn,
    RdjsonAlternatives,
    SarifNoFile,
    SarifNotText,
    SarifNoPosition,
    Alternatives,
    RewriteOfLink,
    RewriteOfEncoding,
    PatchOfNotebook,
    PatchAfterPatch,
    PatchOfLineEndings,
    PatchOfLink,
    PatchOfSubmodule,
    PatchOfBinary,
    PatchCopies,
    SuggestionOnNoLine,
}

impl fmt::Display for Unusable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Notebook => "notebook cell; run the linter's own fixer on the notebook",
            Self::RuffNotebook => "notebook cell; run ruff check --fix on the notebook",
            Self::RuffDisplayOnly => "display-only fix; make it by hand",
            Self::EslintRange => "the fix's range is outside the file; fix it by hand",
            Self::EslintUnparsed => "eslint could not parse the file, so no rule ran on it; mend it and lint again",
            Self::ClangTidyPunctuation => {
                "the exported fix leaves a stray comma or colon; run clang-tidy --fix for this check"
            }
            Self::SemgrepNoText => "the report lacks the fix's text; use a newer semgrep",
            Self::SemgrepSarif => "semgrep's SARIF does not say which text this replaces; use semgrep --json",
            Self::CargoPlaceholders => "the suggestion has placeholders; fill them in by hand",
            Self::CargoAlternatives => "the suggestion mixes several alternatives; pick one by hand",
            Self::RdjsonNoFile => "the suggestion names no file; make it by hand",
            Self::RdjsonLines => "the suggestion's lines are not valid",
            Self::RdjsonNoEndColumn => "the suggestion has a start column and no end column; make it by hand",
            Self::RdjsonAlternatives => "the suggestions mix several alternatives; pick one by hand",
            Self::SarifNoFile => "the fix names no file; make it by hand",
            Self::SarifNotText => "the new content is not UTF-8 text; change it by hand",
            Self::SarifNoPosition => "the fix has no position; make it by hand",
            Self::Alternatives => "the tool offers several alternatives; pick one by hand",
            Self::RewriteOfLink => "a symbolic link or a submodule changed; make that change by hand",
            Self::RewriteOfEncoding => "a UTF-16 file changed its encoding; make that change by hand",
            Self::PatchOfNotebook => "notebook cell; run the tool's own fixer on the notebook",
            Self::PatchAfterPatch => {
                "no context, and its line counts after an earlier patch of the file; apply the patches one by one"
            }
            Self::PatchOfLineEndings => "hunk changes only line endings; apply it with git apply",
            Self::PatchOfLink => "patch changes a symbolic link; apply it with git apply",
            Self::PatchOfSubmodule => "patch changes a submodule; apply it with git apply",
            Self::PatchOfBinary => "binary patch; apply it with git apply",
            Self::PatchCopies => "patch copies a file; apply it with git apply",
            Self::SuggestionOnNoLine => "the suggestion is on no line of the new code; make the change by hand",
        })
    }
}

/// Placing the edit in the file would be a guess.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ambiguity {
    NoChange,
    /// The old text is on each of these lines.
    TextMatches(Vec<usize>),
    TokenMatches {
        token: String,
        lines: LineSpan,
        times: usize,
    },
    HunkMatches(Vec<usize>),
    Utf8OffsetInUtf16,
    EndsBeforeStart,
    ColumnUnit,
    MayBeAdvice,
    /// A review quotes code that the file does not have in those words.
    QuoteNotFound,
    Indentation,
    RepeatsLine(usize),
}

impl fmt::Display for Ambiguity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoChange => f.write_str("old and new text are the same; state the change"),
            Self::TextMatches(lines) => write!(
                f,
                "old text matches {} times (lines {}); cite one line, quote more, or set replace_all",
                lines.len(),
                list(lines)
            ),
            Self::TokenMatches { token, lines, times } => {
                write!(f, "`{token}` is on line {lines} {times} times as a whole token, not once; give old and new")
            }
            Self::HunkMatches(lines) => write!(f, "hunk matches at lines {}; give it more context", list(lines)),
            Self::Utf8OffsetInUtf16 => f.write_str("the edit is for UTF-8 and the file is UTF-16; change it by hand"),
            Self::MayBeAdvice => f.write_str(
                "the suggestion reads as advice; if it is the new text, put it in a ``` fence or give old and new, \
                 else pass --fixer",
            ),
            Self::QuoteNotFound => {
                f.write_str("the code that it quotes is not in the file; give old and new exactly, or pass --fixer")
            }
            Self::Indentation => f.write_str(
                "the suggestion may have lost its indentation; indent it as in the file, or give old and new",
            ),
            Self::RepeatsLine(line) => write!(
                f,
                "the suggestion repeats line {line}, which it does not replace; widen `line`, or give old and new"
            ),
            Self::EndsBeforeStart => f.write_str("edit ends before it starts"),
            Self::ColumnUnit => f.write_str(
                "the report does not say how it counts columns, and here it matters; set columnKind, or fix it by hand",
            ),
        }
    }
}

/// The edit has a place, and would damage the file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hazard {
    Binary,
    NotUtf8,
    EscapedBackticks,
    SeveralImports,
}

impl fmt::Display for Hazard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Binary => "binary file; change it by hand",
            Self::NotUtf8 => "file is not UTF-8 and the new text is not ASCII; change it by hand",
            Self::EscapedBackticks => {
                "shellcheck's fixes garble backticks that hold an escape; rewrite them as $(…) by hand"
            }
            Self::SeveralImports => "the line imports several names; give old and new",
        })
    }
}
