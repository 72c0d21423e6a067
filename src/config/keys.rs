//! Every setting: the one table behind loading, `doctor` and the man pages.

use super::settings::Settings;
use super::values::{
    add_name, add_path, add_variables, boolean, check_full_path, directory, duration, number, one_of, subject_template,
    text,
};
use crate::model::{ForgeKind, MergeMethod};

pub struct Key {
    /// A `<…>` stands for any name.
    pub name: &'static str,
    pub default: &'static str,
    pub about: &'static str,
    /// False for a setting that chooses an agent or where a token goes: anybody who can commit can edit `.gitfix`.
    pub allowed_in_gitfix: bool,
    /// Stores a value, given the name that stands for the `<…>`. The error says what kind of value was expected.
    pub(super) set: fn(&mut Settings, &str, Option<&str>) -> Result<(), &'static str>,
}

impl Key {
    /// The part of `key` that stands for the `<…>`, if `key` is this setting.
    pub(super) fn matches<'a>(&self, key: &'a str) -> Option<&'a str> {
        let Some((before, rest)) = self.name.split_once('<') else {
            return key.eq_ignore_ascii_case(self.name).then_some("");
        };
        let (_, after) = rest.split_once('>')?;
        key.strip_prefix(before)?.strip_suffix(after)
    }
}

pub const KEYS: &[Key] = &[
    Key {
        name: "fix.test",
        default: "detected",
        about: "The shell command that runs the project's tests.",
        allowed_in_gitfix: true,
        set: |s, _, value| text(value).map(|value| s.test = value),
    },
    Key {
        name: "fix.suite.<name>.command",
        default: "detected",
        about: "The shell command of one test suite among several. An empty value turns it off.",
        allowed_in_gitfix: true,
        set: |s, part, value| {
            s.suites.entry(part.to_owned()).or_default().command = Some(text(value)?.unwrap_or_default());
            Ok(())
        },
    },
    Key {
        name: "fix.suite.<name>.dir",
        default: "the root",
        about: "The directory that this suite runs in.",
        allowed_in_gitfix: true,
        set: |s, part, value| directory(value).map(|dir| s.suites.entry(part.to_owned()).or_default().dir = dir),
    },
    Key {
        name: "fix.testTimeout",
        default: "30m",
        about: "How long a test run, a linter or a hook may take. Unless it is set, a trial's limit follows the base's time.",
        allowed_in_gitfix: true,
        set: |s, _, value| duration(value).map(|value| s.test_timeout = value),
    },
    Key {
        name: "fix.canary",
        default: "true",
        about: "Run tests with probes, to find out which fixes they run, for the evidence and the search.",
        allowed_in_gitfix: true,
        set: |s, _, value| boolean(value).map(|value| s.canary = value),
    },
    Key {
        name: "fix.coverage",
        default: "",
        about: "The LCOV or Cobertura file that the tests write, for languages that get no probes.",
        allowed_in_gitfix: true,
        set: |s, _, value| text(value).map(|value| s.coverage = value),
    },
    Key {
        name: "fix.copy",
        default: "",
        about: "An ignored path that a fork needs whole. May be repeated.",
        allowed_in_gitfix: true,
        set: |s, _, value| add_path(&mut s.copy, value),
    },
    Key {
        name: "fix.setup",
        default: "",
        about: "A shell command that prepares a fork before each test run.",
        allowed_in_gitfix: true,
        set: |s, _, value| text(value).map(|value| s.setup = value),
    },
    Key {
        name: "fix.forkDir",
        default: "in your cache directory",
        about: "The directory that holds the forks, outside the checkout.",
        allowed_in_gitfix: false,
        // `repo` reads this one itself, since forks are also collected where no settings are loaded.
        set: |_, _, value| check_full_path(value),
    },
    Key {
        name: "fix.keepEnv",
        default: "",
        about: "A token variable, such as GITHUB_TOKEN, that tests, linters and hooks keep. May be repeated.",
        allowed_in_gitfix: false,
        set: |s, _, value| add_variables(&mut s.keep_env, value),
    },
    Key {
        name: "fix.junit",
        default: "",
        about: "The JUnit XML file that the tests write, from which each test's result is read.",
        allowed_in_gitfix: true,
        set: |s, _, value| text(value).map(|value| s.junit = value),
    },
    Key {
        name: "fix.checker.<ext>.command",
        default: "",
        about: "The syntax checker for an extension. An empty value turns it off.",
        allowed_in_gitfix: true,
        set: |s, part, value| {
            let extension = part.trim_start_matches('.').to_ascii_lowercase();
            s.checkers.insert(extension, text(value)?.unwrap_or_default());
            Ok(())
        },
    },
    Key {
        name: "fix.base",
        default: "detected",
        about: "The branch that changes are merged into.",
        allowed_in_gitfix: true,
        set: |s, _, value| text(value).map(|value| s.base = value),
    },
    Key {
        name: "fix.protectBase",
        default: "true",
        about: "Refuse to commit fixes on the base branch.",
        allowed_in_gitfix: true,
        set: |s, _, value| boolean(value).map(|value| s.protect_base = value),
    },
    Key {
        name: "fix.maxMustFix",
        default: "3",
        about: "The most must_fix findings that one run takes.",
        allowed_in_gitfix: true,
        set: |s, _, value| number(value).map(|value| s.max_must_fix = value),
    },
    Key {
        name: "fix.linter.<name>.command",
        default: "",
        about: "A shell command that prints findings, for git fix lint.",
        allowed_in_gitfix: true,
        set: |s, part, value| {
            s.linters.insert(part.to_owned(), text(value)?.unwrap_or_default());
            Ok(())
        },
    },
    Key {
        name: "fix.formatter",
        default: "detected",
        about: "The formatter's name, or a shell command that formats files in place. An empty value turns it off.",
        allowed_in_gitfix: true,
        set: |s, _, value| text(value).map(|value| s.formatter = Some(value.unwrap_or_default())),
    },
    Key {
        name: "fix.commitSubject",
        default: "{type}({scope}): {summary}",
        about: "The template for a generated commit subject. It may also have {Summary} and {id}.",
        allowed_in_gitfix: true,
        set: |s, _, value| subject_template(value).map(|value| s.commit_subject = value),
    },
    Key {
        name: "fix.lintStaged",
        default: "false",
        about: "The pre-commit hook also runs `git fix lint --staged`.",
        allowed_in_gitfix: false,
        set: |s, _, value| boolean(value).map(|value| s.lint_staged = value),
    },
    Key {
        name: "fix.fixer",
        default: "",
        about: "The preset or shell command that fixes findings with no exact edit.",
        allowed_in_gitfix: false,
        set: |s, _, value| text(value).map(|value| s.fixer = value),
    },
    Key {
        name: "fix.reviewer",
        default: "",
        about: "The preset or shell command that reviews each of the fixer's changes.",
        allowed_in_gitfix: false,
        set: |s, _, value| text(value).map(|value| s.reviewer = value),
    },
    Key {
        name: "fix.model.standard",
        default: "the preset's",
        about: "The model for ordinary findings.",
        allowed_in_gitfix: true,
        set: |s, _, value| text(value).map(|value| s.standard_model = value),
    },
    Key {
        name: "fix.model.strong",
        default: "the preset's",
        about: "The model for must-fix and architectural findings.",
        allowed_in_gitfix: true,
        set: |s, _, value| text(value).map(|value| s.strong_model = value),
    },
    Key {
        name: "fix.fixerTimeout",
        default: "20m",
        about: "How long one call of a fixer or reviewer may take.",
        allowed_in_gitfix: true,
        set: |s, _, value| duration(value).map(|value| s.fixer_timeout = value),
    },
    Key {
        name: "fix.scopedTest",
        default: "",
        about: "Quick tests for each of a fixer's changes; {files} is filled in.",
        allowed_in_gitfix: true,
        set: |s, _, value| text(value).map(|value| s.scoped_test = value),
    },
    Key {
        name: "fix.typeCheck",
        default: "detected",
        about: "The project's type check, in place of the detected ones. Empty turns those off.",
        allowed_in_gitfix: true,
        set: |s, _, value| text(value).map(|value| s.type_check = value),
    },
    Key {
        name: "fix.lintCheck",
        default: "",
        about: "A further shell command that every change must pass.",
        allowed_in_gitfix: true,
        set: |s, _, value| text(value).map(|value| s.lint_check = value),
    },
    Key {
        name: "fix.forge",
        default: "detected",
        about: "github, gitlab, gitea, forgejo or bitbucket, when the remote does not tell.",
        allowed_in_gitfix: false,
        set: |s, _, value| {
            one_of(value, ForgeKind::NAMES)
                .map(|kind| s.forge = Some(kind))
                .ok_or("github, gitlab, gitea, forgejo or bitbucket")
        },
    },
    Key {
        name: "fix.forgeUrl",
        default: "from the remote",
        about: "The forge's web address, when its scheme, port or path is not the remote's.",
        allowed_in_gitfix: false,
        set: |s, _, value| text(value).map(|value| s.forge_url = value),
    },
    Key {
        name: "fix.trustedReviewer",
        default: "",
        about: "A login whose comments auto mode takes without write access. May be repeated.",
        allowed_in_gitfix: false,
        set: |s, _, value| add_name(&mut s.trusted_reviewers, value),
    },
    Key {
        name: "fix.mergeMethod",
        default: "squash",
        about: "How git fix drive merges: squash, merge or rebase.",
        allowed_in_gitfix: true,
        set: |s, _, value| {
            one_of(value, MergeMethod::NAMES).map(|method| s.merge_method = method).ok_or("squash, merge or rebase")
        },
    },
    Key {
        name: "fix.checksTimeout",
        default: "60m",
        about: "How long git fix drive and --test-on-ci wait for a commit's checks.",
        allowed_in_gitfix: true,
        set: |s, _, value| duration(value).map(|value| s.checks_timeout = value),
    },
    Key {
        name: "fix.checksGrace",
        default: "30s",
        about: "How long git fix drive and --test-on-ci give checks to appear on a commit.",
        allowed_in_gitfix: true,
        set: |s, _, value| duration(value).map(|value| s.checks_grace = value),
    },
];
