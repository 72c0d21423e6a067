//! Works out what the tests must do for each fix to count as run, and which probes would show that.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;

use anyhow::Result;

use super::diff;
use super::history::{History, Spot};
use super::languages::{Call, Grammar, Site, children, grammar_of, indent_at, is_in_function, text_before, text_from};
use super::plain::is_documentation;
use super::probe::{self, Probe};
use super::sites::{Located, Locator};
use super::source::{Parsed, Source, Syntax};
use crate::model::text::{digest, is_binary, to_lf};
use crate::model::{Doubt, RepoPath};
use crate::repo::{Id, Repo, TreeEntry};
use crate::verify::step::Step;

pub struct Plan {
    pub(super) files: Vec<File>,
    /// For each fix, a part for each of its paths.
    pub(super) fixes: Vec<Vec<Part>>,
}

pub(super) struct File {
    pub path: RepoPath,
    pub watch: Watch,
}

/// How a file is observed.
pub(super) enum Watch {
    /// By its access time, and by the suite's coverage report.
    Reads,
    Probes(Probed),
    /// Only a type checker ever reads it.
    Nothing,
}

pub(super) struct Probed {
    grammar: &'static dyn Grammar,
    text: Vec<u8>,
    probes: Vec<Probe>,
    /// Whether one of the probes is reached when the file is loaded. If so, merely reading it does not count.
    pub tells_loading: bool,
}

pub(super) enum Part {
    /// With no needs if no code changed.
    Changed {
        file: usize,
        needs: Vec<Need>,
    },
    Deleted(RepoPath),
    Unclear(Doubt),
}

/// What must happen, besides the file's being loaded.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Need {
    /// `is_exact` says that reaching the probe proves that the changed code ran.
    Probe {
        index: usize,
        is_exact: bool,
        is_in_function: bool,
    },
    /// The code runs as the file is loaded.
    Loading,
    /// There is nothing to run.
    Nothing,
    /// The code may run, and nothing would show it.
    Untraced,
    /// For a coverage report: these lines are new.
    Lines(RangeInclusive<usize>),
    /// For a coverage report: lines in front of `line` are gone. `siblings` has the line after them and the one
    /// before, if that is indented as they were and so is in their block.
    Gap {
        line: usize,
        siblings: Vec<usize>,
    },
    Unclear(Doubt),
}

/// What one fix does to one file.
struct Revision {
    fix: usize,
    before: Option<TreeEntry>,
    after: TreeEntry,
}

impl Plan {
    /// `steps` are in the order in which they were made, and `tree` holds them all.
    pub fn new(repo: &Repo, steps: &[&Step], tree: Id) -> Result<Self> {
        let mut plan = Self { files: Vec::new(), fixes: steps.iter().map(|_| Vec::new()).collect() };
        let mut revisions = BTreeMap::<&RepoPath, Vec<Revision>>::new();
        for (fix, step) in steps.iter().enumerate() {
            let mut changes = Vec::new();
            for path in &step.paths {
                changes.push((path, repo.objects().entry(step.before, path)?, repo.objects().entry(step.after, path)?));
            }
            follow_moves(repo, &mut changes)?;
            for (path, before, after) in changes {
                match (before, after) {
                    (_, Some(after)) => revisions.entry(path).or_default().push(Revision { fix, before, after }),
                    (Some(_), None) => plan.fixes[fix].push(Part::Deleted(path.clone())),
                    (None, None) => {}
                }
            }
        }
        for (path, revisions) in revisions {
            match repo.objects().entry(tree, path)? {
                Some(last) if last.kind.is_file() => plan.add_file(repo, path, &revisions, last)?,
                Some(_) => plan.add_to_each(&revisions, || Part::Unclear(Doubt::NotAFile(path.clone()))),
                None => plan.add_to_each(&revisions, || Part::Deleted(path.clone())),
            }
        }
        Ok(plan)
    }

    fn add_to_each(&mut self, revisions: &[Revision], part: impl Fn() -> Part) {
        for revision in revisions {
            self.fixes[revision.fix].push(part());
        }
    }

    fn add_file(&mut self, repo: &Repo, path: &RepoPath, revisions: &[Revision], last: TreeEntry) -> Result<()> {
        let file = self.files.len();
        let text = read(repo, Some(last))?;
        if is_documentation(path) || is_binary(&text) {
            let needs = if is_documentation(path) { Vec::new() } else { vec![Need::Untraced] };
            self.add_to_each(revisions, || Part::Changed { file, needs: needs.clone() });
            self.files.push(File { path: path.clone(), watch: Watch::Reads });
            return Ok(());
        }
        let grammar = grammar_of(path, &text).filter(|_| !is_fixture(path));
        let mut history = History::new(path, grammar, Vec::new());
        // By the number of the fix.
        let mut parts = BTreeMap::<usize, Vec<Need>>::new();
        for (at, revision) in revisions.iter().enumerate() {
            if at == 0 || revision.before != Some(revisions[at - 1].after) {
                history.advance(read(repo, revision.before)?, None);
            }
            let after = read(repo, Some(revision.after))?;
            // A new, moved or executable file is a change, whatever it holds.
            let is_of_whole_file = revision.before.is_none() || after == history.source.text;
            parts.insert(revision.fix, Vec::from_iter(is_of_whole_file.then_some(Need::Nothing)));
            history.advance(after, Some(revision.fix));
        }
        history.advance(text, None);

        let History { source, spots, .. } = history;
        let mut add = |fix: usize, need: Need| {
            let needs = parts.entry(fix).or_default();
            if needs.last() != Some(&need) {
                needs.push(need);
            }
        };
        let watch = match &source.syntax {
            Syntax::Parsed(parsed) => place_probes(path, &source, parsed, &spots, add),
            Syntax::Plain(_) => {
                let breaks: Vec<usize> = memchr::memchr_iter(b'\n', &source.text).collect();
                for (fix, spot) in &spots {
                    add(*fix, lines_of(&source.text, &breaks, spot));
                }
                Watch::Reads
            }
        };
        self.files.push(File { path: path.clone(), watch });
        for (fix, needs) in parts {
            self.fixes[fix].push(Part::Changed { file, needs });
        }
        Ok(())
    }

    /// Whether there is anything that a run could show.
    pub fn needs_a_run(&self) -> bool {
        self.files.iter().any(|file| !matches!(file.watch, Watch::Nothing))
    }

    /// Two plans for one tree that have the same key are answered by the same run.
    pub fn key(&self) -> String {
        let files = self.files.iter().enumerate().flat_map(|(number, file)| {
            let probed = match &file.watch {
                Watch::Probes(probed) => probed.render(number, |_| String::new()),
                Watch::Reads | Watch::Nothing => Vec::new(),
            };
            [file.path.as_bytes().to_vec(), probed]
        });
        digest(files)
    }
}

impl Probed {
    /// The file with its probes. `mark` gives the string literal of the path that a probe creates.
    pub fn render(&self, file: usize, mark: impl Fn(usize) -> String) -> Vec<u8> {
        let call = |index: usize| self.grammar.call(&Call { file, index, mark: &mark(index) });
        let mut text = probe::insert(&self.text, &self.probes, call);
        text.extend_from_slice(self.grammar.epilogue(file, self.probes.len()).as_bytes());
        text
    }
}

fn place_probes(
    path: &RepoPath,
    source: &Source,
    parsed: &Parsed,
    spots: &[(usize, Spot)],
    mut add: impl FnMut(usize, Need),
) -> Watch {
    let root = parsed.tree.root_node();
    let is_unreadable = root.is_error() || children(root).iter().any(|child| child.is_error());
    if is_unreadable || declares_types(path) {
        let need = if is_unreadable { Need::Unclear(Doubt::Unparsed(path.clone())) } else { Need::Nothing };
        for (fix, _) in spots {
            add(*fix, need.clone());
        }
        return Watch::Nothing;
    }
    let mut probes = Vec::from_iter(parsed.grammar.loading(root, &source.text));
    let tells_loading = !probes.is_empty();
    let mut indices = HashMap::new();
    let locator = Locator::new(parsed, &source.text);
    for (fix, spot) in spots {
        for Located { site, is_exact } in locator.locate(spot) {
            let is_exact = is_exact && !matches!(site, Site::Approach(_));
            let need = match site {
                Site::Probe(probe) | Site::Approach(probe) => {
                    let (index, is_in_function) = *indices.entry(probe).or_insert_with_key(|probe| {
                        probes.push(probe.clone());
                        (probes.len() - 1, is_in_function(root, probe.start()))
                    });
                    Need::Probe { index, is_exact, is_in_function }
                }
                Site::Loading => Need::Loading,
                Site::Declaration if is_exact => Need::Nothing,
                Site::Declaration => Need::Untraced,
                Site::Conditional => Need::Unclear(Doubt::Conditional(path.clone())),
                Site::Unparsed => Need::Unclear(Doubt::Unparsed(path.clone())),
            };
            add(*fix, need);
        }
    }
    Watch::Probes(Probed { grammar: parsed.grammar, text: source.text.clone(), probes, tells_loading })
}

/// Turns a deletion and a creation into a change of the created file, if they are the same file.
fn follow_moves(repo: &Repo, changes: &mut [(&RepoPath, Option<TreeEntry>, Option<TreeEntry>)]) -> Result<()> {
    let created: Vec<usize> = (0..changes.len()).filter(|&at| matches!(changes[at], (_, None, Some(_)))).collect();
    let deleted: Vec<usize> = (0..changes.len()).filter(|&at| matches!(changes[at], (_, Some(_), None))).collect();
    if let (&[from], &[to]) = (deleted.as_slice(), created.as_slice())
        && changes[from].0.extension() == changes[to].0.extension()
        && is_mostly_kept(&read(repo, changes[from].1)?, &read(repo, changes[to].2)?)
    {
        changes[to].1 = changes[from].1.take();
        return Ok(());
    }
    for to in created {
        let content = changes[to].2.map(|entry| entry.id);
        if let Some(&from) = deleted.iter().find(|&&from| changes[from].1.map(|entry| entry.id) == content) {
            changes[to].1 = changes[from].1.take();
        }
    }
    Ok(())
}

/// Whether at least half of `old` is still in `new`, which is git's own measure of a rename.
fn is_mostly_kept(old: &[u8], new: &[u8]) -> bool {
    let gone: usize = diff::hunks(old, new).iter().map(|hunk| hunk.trimmed(old, new).old.len()).sum();
    2 * gone <= old.len()
}

fn read(repo: &Repo, entry: Option<TreeEntry>) -> Result<Vec<u8>> {
    match entry {
        Some(entry) if entry.kind.is_file() => Ok(to_lf(&repo.objects().read(entry.id)?)),
        _ => Ok(Vec::new()),
    }
}

/// `breaks` has the offset of each line break.
fn lines_of(text: &[u8], breaks: &[usize], spot: &Spot) -> Need {
    let line = |offset: usize| breaks.partition_point(|&at| at < offset) + 1;
    let start = spot.range.start;
    if !spot.range.is_empty() && spot.deleted_indent.is_none() {
        return Need::Lines(line(start)..=line(spot.range.end - 1));
    }
    let neighbours = [text_from(text, start), text_before(text, start)].into_iter().flatten();
    let siblings = neighbours.filter(|&at| spot.deleted_indent.is_none_or(|it| it == indent_at(text, at).len()));
    Need::Gap { line: line(start), siblings: siblings.map(line).collect() }
}

/// Tests read such a file as data, which a probe would spoil.
pub fn is_fixture(path: &RepoPath) -> bool {
    path.ancestors().any(|dir| matches!(dir.name(), "testdata" | "fixtures" | "__fixtures__" | "__snapshots__"))
}

fn declares_types(path: &RepoPath) -> bool {
    [".pyi", ".d.ts", ".d.mts", ".d.cts"].iter().any(|ending| path.name().ends_with(ending))
}
