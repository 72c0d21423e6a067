//! Holds what the suites did against what each fix needs.

use super::coverage::Lines;
use super::plain::is_documentation;
use super::plan::{Need, Part, Plan, Watch};
use super::recorder::Observed;
use crate::model::{Doubt, Evidence};
use crate::verify::step::Reach;

/// What one need says of its fix, from the worst to the best. The worst of them counts.
#[derive(Debug, Clone, PartialEq, Eq)]
enum Sign {
    NotLoaded,
    NotExecuted,
    Unclear(Doubt),
    Untraced,
    Executed,
    /// A declaration in a loaded file, which takes nothing away from statements that ran.
    Declared,
}

impl Sign {
    fn rank(&self) -> u8 {
        match self {
            Self::NotLoaded => 0,
            Self::NotExecuted => 1,
            Self::Unclear(_) => 2,
            Self::Untraced => 3,
            Self::Executed => 4,
            Self::Declared => 5,
        }
    }
}

impl Plan {
    /// The evidence for one fix. `doubt` says that a suite gave no answer, so that it may have run anything.
    pub fn evidence(&self, fix: usize, observed: &Observed, doubt: Option<&Doubt>) -> Evidence {
        let parts = &self.fixes[fix];
        let signs = parts.iter().flat_map(|part| self.weigh(part, observed));
        match (signs.min_by_key(Sign::rank), doubt) {
            (None, _) => {
                let is_loaded = |part: &Part| match part {
                    Part::Changed { file, .. } => self.is_loaded(*file, observed) == Some(true),
                    Part::Deleted(_) | Part::Unclear(_) => false,
                };
                Evidence::NoCode { is_loaded: !parts.is_empty() && parts.iter().all(is_loaded) }
            }
            (Some(Sign::NotLoaded | Sign::NotExecuted), Some(doubt)) => Evidence::Inconclusive(doubt.clone()),
            (Some(Sign::NotLoaded), None) => Evidence::NotLoaded,
            (Some(Sign::NotExecuted), None) => Evidence::NotExecuted,
            (Some(Sign::Unclear(doubt)), _) => Evidence::Inconclusive(doubt),
            (Some(Sign::Untraced | Sign::Declared), _) => Evidence::Loaded,
            (Some(Sign::Executed), _) => Evidence::Executed,
        }
    }

    /// Here the best sign counts, since a test that fails in a fix's first statement never gets to its second.
    pub fn reach(&self, fix: usize, observed: &Observed) -> Reach {
        let of_part = |part: &Part| {
            // A file that is gone can leave no mark.
            let Part::Changed { needs, .. } = part else { return Some(Reach::Loaded) };
            let of_need = |(need, sign): (&Need, Sign)| match (need, sign) {
                (_, Sign::NotLoaded | Sign::NotExecuted) => Reach::Missed,
                (Need::Probe { is_in_function: true, .. }, _) => Reach::Called,
                (Need::Lines(_) | Need::Gap { .. }, Sign::Executed) => Reach::Called,
                _ => Reach::Loaded,
            };
            needs.iter().zip(self.weigh(part, observed)).map(of_need).max()
        };
        self.fixes[fix].iter().filter_map(of_part).max().unwrap_or_default()
    }

    /// Whether the tests load any of the changed files.
    pub fn loads_any(&self, observed: &Observed) -> bool {
        (0..self.files.len()).any(|file| self.is_loaded(file, observed) == Some(true))
    }

    /// `None` if nothing would show it.
    fn is_loaded(&self, file: usize, observed: &Observed) -> Option<bool> {
        let has_covered_line = observed.coverage.get(&file).is_some_and(|lines| lines.values().any(|&ran| ran));
        match &self.files[file].watch {
            _ if has_covered_line || observed.reached.contains_key(&file) => Some(true),
            Watch::Nothing => Some(false),
            Watch::Probes(probed) if probed.tells_loading => Some(false),
            _ if observed.unwatched.contains(&file) => None,
            _ => Some(observed.read.contains(&file)),
        }
    }

    fn weigh(&self, part: &Part, observed: &Observed) -> Vec<Sign> {
        let (file, needs) = match part {
            Part::Changed { file, needs } => (*file, needs),
            Part::Deleted(path) if is_documentation(path) => return Vec::new(),
            Part::Deleted(_) => return vec![Sign::NotLoaded],
            Part::Unclear(doubt) => return vec![Sign::Unclear(doubt.clone())],
        };
        let is_loaded = self.is_loaded(file, observed);
        // The tests may run what the setup made of the file, and without probes nothing would show that.
        let is_built_by_setup = observed.read_by_setup.contains(&file)
            && matches!(self.files[file].watch, Watch::Reads)
            && !observed.coverage.contains_key(&file);
        let is_reached = |index: &usize| observed.reached.get(&file).is_some_and(|probes| probes.contains(index));
        let weigh_need = |need: &Need| match (need, is_loaded) {
            (Need::Unclear(doubt @ Doubt::Unparsed(_)), _) => Sign::Unclear(doubt.clone()),
            (_, Some(false)) if is_built_by_setup => Sign::Unclear(Doubt::BuiltBySetup(self.files[file].path.clone())),
            (_, Some(false)) => Sign::NotLoaded,
            (Need::Probe { index, .. }, _) if !is_reached(index) => Sign::NotExecuted,
            (_, None) => Sign::Unclear(Doubt::NoAccessTimes),
            (Need::Unclear(doubt), _) => Sign::Unclear(doubt.clone()),
            (Need::Probe { is_exact: true, .. } | Need::Loading, _) => Sign::Executed,
            (Need::Probe { .. } | Need::Untraced, _) => Sign::Untraced,
            (Need::Nothing, _) => Sign::Declared,
            (Need::Lines(_) | Need::Gap { .. }, _) => {
                observed.coverage.get(&file).map_or(Sign::Untraced, |lines| by_coverage(need, lines))
            }
        };
        needs.iter().map(weigh_need).collect()
    }
}

/// A report lists the lines on which statements start.
fn by_coverage(need: &Need, lines: &Lines) -> Sign {
    let (listed, line): (Vec<bool>, usize) = match need {
        Need::Lines(changed) => (lines.range(changed.clone()).map(|(_, &ran)| ran).collect(), *changed.start()),
        Need::Gap { line, siblings } => (Vec::from_iter(siblings.iter().find_map(|it| lines.get(it).copied())), *line),
        _ => return Sign::Untraced,
    };
    if !listed.is_empty() {
        return if listed.contains(&false) { Sign::NotExecuted } else { Sign::Executed };
    }
    // The report does not say which statement this place belongs to, so the ones on both sides are asked.
    let (above, below) = (lines.range(..line).next_back(), lines.range(line..).next());
    match (above.map(|(_, &ran)| ran), below.map(|(_, &ran)| ran), need) {
        (Some(false), _, _) | (_, Some(false), Need::Gap { .. }) => Sign::NotExecuted,
        (_, _, Need::Gap { .. }) => Sign::Untraced,
        _ => Sign::Declared,
    }
}
