//! Makes findings of what a linter's own fixer did to the files, each with the rule that called for it.
//!
//! A hunk's causes are the findings on its lines that the linter no longer reports. Where each hunk of a file has its
//! own, the hunks stand or fall alone. Otherwise one may need another, as a call needs its import, so they stay one.

use std::collections::{BTreeSet, HashMap, HashSet};

use wildmatch::WildMatch;

use crate::model::text::list;
use crate::model::{Edit, Finding, Fix, Op};
use crate::pipeline::Selection;
use crate::workflow::rewrite::Rewrite;

pub struct Attribution<'a> {
    tool: &'a str,
    selection: &'a Selection,
    reported: &'a [Finding],
    /// For each file, the places in `reported` of the findings of which fewer are left.
    dwindled: HashMap<&'a str, Vec<usize>>,
    left: HashMap<Kind<'a>, usize>,
    /// The places in `reported` of the findings that the changes so far fix.
    pub fixed: HashSet<usize>,
}

/// A finding's file, rule and words. Its numbers are left out, since other fixes change them.
type Kind<'a> = (Option<&'a str>, Option<&'a str>, String);

fn kind(finding: &Finding) -> Kind<'_> {
    (finding.file.as_deref(), finding.rule.as_deref(), finding.summary.replace(|c: char| c.is_ascii_digit(), ""))
}

fn count_kinds(findings: &[Finding]) -> HashMap<Kind<'_>, usize> {
    let mut counts = HashMap::new();
    for finding in findings {
        *counts.entry(kind(finding)).or_default() += 1;
    }
    counts
}

impl<'a> Attribution<'a> {
    /// `reported` is what the linter found before its fixer ran, and `left` what it found after.
    pub fn new(tool: &'a str, selection: &'a Selection, reported: &'a [Finding], left: &'a [Finding]) -> Self {
        let (before, left) = (count_kinds(reported), count_kinds(left));
        let mut dwindled = HashMap::<&str, Vec<usize>>::new();
        for (at, finding) in reported.iter().enumerate() {
            let kind = kind(finding);
            if let Some(file) = kind.0.filter(|_| left.get(&kind) < before.get(&kind)) {
                dwindled.entry(file).or_default().push(at);
            }
        }
        Self { tool, selection, reported, dwindled, left, fixed: HashSet::new() }
    }

    /// `hunks` are sorted by file.
    pub fn findings(&mut self, hunks: &[Rewrite], is_safe: bool) -> Vec<Finding> {
        let mut findings = Vec::new();
        for hunks in hunks.chunk_by(|a, b| a.path == b.path) {
            let candidates = self.dwindled.remove(hunks[0].path.to_string().as_str()).unwrap_or_default();
            let causes_of = |hunk: &Rewrite| -> Vec<usize> {
                candidates.iter().copied().filter(|&at| is_on(hunk, &self.reported[at])).collect()
            };
            let parts: Vec<&[Rewrite]> = hunks.chunk_by(|a, b| is_near(a, b) && causes_of(b).is_empty()).collect();
            let causes: Vec<Vec<usize>> = parts.iter().map(|part| causes_of(&part[0])).collect();
            let mut all: BTreeSet<usize> = causes.iter().flatten().copied().collect();
            let none_is_shared = all.len() == causes.iter().map(Vec::len).sum::<usize>();
            // These are gone, though their own lines have not changed.
            let is_elsewhere = |at: &usize| !all.contains(at) && !self.left.contains_key(&kind(&self.reported[*at]));
            let elsewhere: Vec<usize> = candidates.iter().copied().filter(is_elsewhere).collect();
            all.extend(&elsewhere);
            if none_is_shared && elsewhere.is_empty() && !causes.iter().any(Vec::is_empty) {
                findings.extend(parts.iter().zip(causes).map(|(part, causes)| self.finding(part, &causes, is_safe)));
            } else {
                findings.push(self.finding(hunks, &Vec::from_iter(all.iter().copied()), is_safe));
            }
            self.fixed.extend(all);
        }
        findings
    }

    fn finding(&self, hunks: &[Rewrite], causes: &[usize], is_safe: bool) -> Finding {
        let causes: Vec<&Finding> = causes.iter().map(|&at| &self.reported[at]).collect();
        let rules: BTreeSet<&str> = causes.iter().filter_map(|cause| cause.rule.as_deref()).collect();
        let edits: Vec<Edit> = hunks.iter().flat_map(|hunk| hunk.fix.edits()).cloned().collect();
        let fix = match &hunks[0].fix {
            Fix::Edits(_) if is_safe => Fix::Edits(edits),
            Fix::Edits(_) => Fix::Unsafe(edits),
            other => other.clone(),
        };
        Finding {
            file: Some(hunks[0].path.to_string()),
            // With no line, `--changed` goes by the edits.
            line: if let [only] = hunks { causes.first().map_or(only.lines, |first| first.line) } else { None },
            summary: match causes.first() {
                Some(first) if rules.len() == 1 => first.summary.clone(),
                _ => format!("apply {}'s fixes", self.tool),
            },
            why: (rules.len() > 1).then(|| list(&rules)),
            reviewer: Some(self.tool.to_owned()),
            rule: Some(self.rule(&rules).to_owned()),
            from_linter: true,
            fix,
            ..Finding::default()
        }
    }

    /// A change for several rules goes by the linter's name. Under `--only` or `--skip` it goes by one of the rules
    /// instead, so that it lands only if all of them are wanted.
    fn rule<'r>(&'r self, rules: &BTreeSet<&'r str>) -> &'r str {
        let matches = |patterns: &[String], rule: &str| patterns.iter().any(|text| WildMatch::new(text).matches(rule));
        let Selection { only, skip, .. } = self.selection;
        let skipped = rules.iter().find(|rule| matches(skip, rule));
        let chosen = if rules.len() == 1 || rules.iter().any(|rule| matches(only, rule)) {
            rules.iter().find(|rule| !matches(only, rule)).or(rules.first())
        } else {
            None
        };
        skipped.or(chosen).copied().unwrap_or(self.tool)
    }
}

/// Whether so little lies between two hunks that they may be one fix, which the diff has cut in two.
fn is_near(first: &Rewrite, second: &Rewrite) -> bool {
    const MOST_LINES_BETWEEN: usize = 2;
    first.lines.zip(second.lines).is_some_and(|(a, b)| b.first <= a.last + 1 + MOST_LINES_BETWEEN)
}

/// Whether the finding is on the hunk's lines, or on one beside the place where it only inserts.
fn is_on(hunk: &Rewrite, finding: &Finding) -> bool {
    let ([Edit { op: Op::Rewrite { lines, .. }, .. }], Some(cited)) = (hunk.fix.edits(), finding.line) else {
        return false;
    };
    if lines.is_empty() {
        (lines.start..=lines.start + 1).contains(&cited.first)
    } else {
        (lines.start + 1..=lines.end).contains(&cited.first)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{LineSpan, RepoPath};

    fn at(line: usize, rule: &str) -> Finding {
        let line = Some(LineSpan::one(line));
        Finding { file: Some("a".into()), line, rule: Some(rule.into()), ..Finding::default() }
    }

    /// The rule and the number of hunks of each finding, where the fixer has changed `lines`.
    fn attributed(selection: &Selection, reported: &[Finding], left: &[Finding], lines: &[usize]) -> Vec<String> {
        let hunk = |&line: &usize| Rewrite {
            path: RepoPath::new("a").unwrap(),
            lines: Some(LineSpan::one(line)),
            fix: Fix::Edits(vec![Edit { file: "a".into(), op: Op::Rewrite { lines: line - 1..line, new: vec![] } }]),
        };
        let hunks: Vec<Rewrite> = lines.iter().map(hunk).collect();
        let findings = Attribution::new("tool", selection, reported, left).findings(&hunks, true);
        findings.iter().map(|it| format!("{} {}", it.rule.as_ref().unwrap(), it.fix.edits().len())).collect()
    }

    #[test]
    fn hunks_stand_alone_only_if_each_has_its_own_cause() {
        let (all, reported) = (Selection::default(), [at(3, "A"), at(3, "stays"), at(5, "B")]);
        assert_eq!(attributed(&all, &reported, &[at(2, "stays")], &[3, 5]), ["A 1", "B 1"]);
        assert_eq!(attributed(&all, &reported, &[], &[3, 5]), ["tool 1", "B 1"]);
        assert_eq!(attributed(&all, &reported[..1], &[], &[1, 3]), ["A 2"]);
        assert_eq!(attributed(&all, &[at(1, "A"), at(9, "B")], &[], &[1, 3, 9]), ["A 2", "B 1"]);
    }

    #[test]
    fn a_change_for_several_rules_goes_by_one_that_is_not_wanted() {
        let reported = [at(1, "A1"), at(1, "A2")];
        for (only, skip, rule) in [("", "A2", "A2 1"), ("A1", "", "A2 1"), ("A*", "", "A1 1"), ("", "B", "tool 1")] {
            let [only, skip] = [only, skip].map(|text| text.split_whitespace().map(str::to_owned).collect());
            assert_eq!(attributed(&Selection { only, skip, ..Selection::default() }, &reported, &[], &[1]), [rule]);
        }
    }
}
