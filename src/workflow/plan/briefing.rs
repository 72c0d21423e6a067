//! Turns a unit of a plan into a finding for the pipeline, with the attempts and the reviews that it is to get.

use anyhow::Result;

use super::code::Code;
use super::comb::{self, Comb};
use super::exact::{self, Exact};
use super::guidance::{ByPath, Guidance};
use super::instruction::Instruction;
use super::order::Unit;
use super::resume;
use crate::config::Settings;
use crate::fixer::Agent;
use crate::model::halt::PlanHalt;
use crate::model::text::truncate;
use crate::model::{Attempt, Brief, Finding, Fix, ModelTier, Review, Scope, Severity};
use crate::pipeline::Fixing;
use crate::repo::{Id, Repo};

const FIXER_ATTEMPTS: usize = 3;
const WHY_WIDTH: usize = 300;

pub struct Briefing<'a> {
    pub settings: &'a Settings,
    pub comb: &'a Comb,
    pub guidance: &'a Guidance,
    pub folder: String,
    pub fixing: &'a Fixing,
}

impl Briefing<'_> {
    /// A finding with only what a line in the report needs, for a unit that does not run.
    pub fn outline(&self, unit: &Unit) -> Finding {
        let severity = |item: &Instruction| match item.class {
            'C' | 'H' => Severity::High,
            'L' | 'D' => Severity::Low,
            _ => Severity::Medium,
        };
        Finding {
            id: Some(resume::id(&self.folder, &unit.name())),
            file: unit.files().into_iter().next(),
            severity: unit.items.iter().map(severity).min().unwrap_or_default(),
            summary: format!("{}: {}", unit.name(), unit.title()),
            ..Finding::default()
        }
    }

    /// The finding for the code in `tree`, and why its Before and After cannot be used, if it has any.
    pub fn finding(&self, repo: &Repo, tree: Id, unit: &Unit) -> Result<(Finding, Option<String>)> {
        let steps: Option<Vec<_>> = unit.items.iter().map(|item| item.steps.as_ref()).collect();
        // Edits are made without a fixer only if every item of the unit spells its own out.
        let exact = match steps {
            Some(steps) => Some(exact::place(repo, tree, &steps.into_iter().flatten().collect::<Vec<_>>())?),
            None => None,
        };
        let mut attempts = vec![self.fixer_attempt(unit); FIXER_ATTEMPTS];
        let (fix, doubt) = match exact {
            Some(Exact::Placed(edits)) => {
                attempts[0] = Attempt::Exact;
                // If the fixer does no better on a trivial item, the edits as written get a last try.
                if unit.is_trivial() && self.fixing.fixer.is_some() {
                    attempts.push(Attempt::Exact);
                }
                (Fix::Edits(edits), None)
            }
            Some(Exact::Gone(edits)) => {
                // This only finds out whether the fix is there already, so it costs the fixer no attempt.
                attempts.insert(0, Attempt::Exact);
                (Fix::Edits(edits), None)
            }
            Some(Exact::Unclear(reason)) => (Fix::Prose, Some(reason)),
            None => (Fix::Prose, None),
        };
        let outline = self.outline(unit);
        let files = unit.files();
        let subject = match unit.items.as_slice() {
            [item] if item.code == Code::Revise => {
                format!("revise {}: apply review revisions", item.revised_name())
            }
            _ => outline.summary.clone(),
        };
        let mut reviews = Vec::new();
        if self.fixing.reviewer.is_some() {
            for item in &unit.items {
                reviews.push(self.review(item, unit)?);
            }
        }
        let brief = Brief {
            subject: Some(subject),
            scope: if files.is_empty() { Scope::Anywhere } else { Scope::Listed(files) },
            attempts,
            reviews,
            context: Some(format!(
                "This is {} of the plan {}. Its fix_hint is the whole instruction: carry it out within its scope.",
                unit.name(),
                self.folder
            )),
            standards: self.guidance.for_implementer(by_path(&self.comb.implementer, self.fixing.fixer.as_ref())),
            ..Brief::default()
        };
        let why: Vec<&str> = unit.items.iter().filter_map(|item| item.why.as_deref()).collect();
        let finding = Finding {
            why: Some(if why.is_empty() { unit.title() } else { truncate(&why.join(" "), WHY_WIDTH) }),
            hint: Some(unit.items.iter().map(|item| item.text.trim()).collect::<Vec<_>>().join("\n\n")),
            verify_cmd: check_command(unit),
            fix,
            brief,
            ..outline
        };
        Ok((finding, doubt))
    }

    /// A model from `git config` wins over comb's.
    fn fixer_attempt(&self, unit: &Unit) -> Attempt {
        let (tier, configured, from_comb) = if unit.is_trivial() {
            (ModelTier::Standard, &self.settings.standard_model, &self.comb.trivial_model)
        } else {
            (ModelTier::Strong, &self.settings.strong_model, &self.comb.standard_model)
        };
        Attempt::Fixer {
            tier,
            model: [configured, &self.comb.implementer.model, from_comb].into_iter().find_map(Clone::clone),
        }
    }

    fn review(&self, item: &Instruction, unit: &Unit) -> Result<Review, PlanHalt> {
        let (role, agent) = self.comb.reviewer(item)?;
        let others = unit.items.iter().filter(|other| other.code != item.code);
        let others: String = others.map(|other| format!("\n- {}: {}", other.code, other.title)).collect();
        let shared =
            if others.is_empty() { "" } else { "\n\nThe same diff also carries these, which are reviewed apart:" };
        Ok(Review {
            role: Some(role.to_owned()),
            model: [&self.settings.standard_model, &agent.model, &self.comb.reviewer_model]
                .into_iter()
                .find_map(Clone::clone),
            instruction: Some(format!("{}{shared}{others}", item.text.trim())),
            standards: self.guidance.for_reviewer(by_path(agent, self.fixing.reviewer.as_ref())),
        })
    }
}

/// One command that passes only if all of the unit's checks do.
fn check_command(unit: &Unit) -> Option<String> {
    let checks: Vec<&String> = unit.items.iter().flat_map(|item| &item.checks).collect();
    match checks.as_slice() {
        [] => None,
        [only] => Some((*only).clone()),
        // They are not joined with `&&`, under which a shell ignores a script's `set -e`.
        _ => Some(checks.iter().map(|check| format!("({check}\n); [ $? = 0 ] || exit 1\n")).collect()),
    }
}

/// Which documents the agent in this role is given by their path.
fn by_path(role: &comb::RoleSettings, program: Option<&Agent>) -> ByPath {
    match (role.is_combs_own, program.is_some_and(Agent::is_preset)) {
        (false, _) => ByPath::None,
        (true, true) => ByPath::InFork,
        (true, false) => ByPath::All,
    }
}
