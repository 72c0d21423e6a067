//! Which items run, in what order, and which of them together.

use std::collections::{BTreeMap, VecDeque};

use super::code::{self, Code};
use super::folder::Folder;
use super::instruction::Instruction;
use crate::model::deferral::PlanDeferral;
use crate::model::halt::PlanHalt;

/// The user's lists of codes, as typed.
#[derive(Default)]
pub struct Choices {
    pub order: Vec<String>,
    pub skip: Vec<String>,
    /// Each is one group.
    pub combine: Vec<String>,
    pub trivial: Vec<String>,
    pub standard: Vec<String>,
}

/// One item, or several that share an implementation pass and a commit. Never empty.
#[derive(Clone)]
pub struct Unit {
    pub items: Vec<Instruction>,
    /// It is being tried again, after a failure or an overlap in its batch, and so gets a batch of its own.
    pub is_alone: bool,
}

impl Unit {
    pub fn of(item: Instruction) -> Self {
        Self { items: vec![item], is_alone: false }
    }

    pub fn codes(&self) -> impl Iterator<Item = Code> {
        self.items.iter().map(|item| item.code)
    }

    pub fn name(&self) -> String {
        code::joined(self.codes(), "+")
    }

    pub fn title(&self) -> String {
        self.items.iter().map(|item| item.title.as_str()).collect::<Vec<_>>().join("; ")
    }

    pub fn is_trivial(&self) -> bool {
        self.items.iter().all(|item| item.is_trivial)
    }

    /// The files that it changes. Empty if that is not known for every item.
    pub fn files(&self) -> Vec<String> {
        let mut files = Vec::new();
        if self.items.iter().any(|item| item.files.is_empty()) {
            return files;
        }
        for file in self.items.iter().flat_map(|item| &item.files) {
            if !files.contains(file) {
                files.push(file.clone());
            }
        }
        files
    }
}

pub struct Schedule {
    pub queue: VecDeque<Unit>,
    /// The items that do not run, each with the reason.
    pub left_out: Vec<(Instruction, PlanDeferral)>,
    /// Those that an earlier run has finished.
    pub done: Vec<Code>,
}

impl Schedule {
    pub fn new(folder: &Folder, choices: &Choices, done: &[Code]) -> Result<Self, PlanHalt> {
        let mut items = folder.instructions.clone();
        items.sort_by_key(|item| (code::rank(item.class), item.code.is_group(), item.code));
        let known: Vec<Code> = items.iter().map(|item| item.code).collect();
        let select = |flag: &'static str, lists: &[String]| match lists {
            [] => Ok(Vec::new()),
            _ => code::select(&lists.join(","), &known).map_err(|error| PlanHalt::BadCodeList {
                flag,
                error,
                known: known.iter().map(Code::to_string).collect(),
            }),
        };
        let order = select("order", &choices.order)?;
        let skip = select("skip", &choices.skip)?;
        let trivial = select("trivial", &choices.trivial)?;
        let standard = select("standard", &choices.standard)?;
        if let Some(code) = trivial.iter().find(|code| standard.contains(code)) {
            return Err(PlanHalt::BothTrivialAndStandard { code: code.to_string() });
        }
        items.sort_by_key(|item| order.iter().position(|&code| code == item.code).unwrap_or(order.len()));

        let left_out = |item: &Instruction| {
            if skip.contains(&item.code) {
                Some(PlanDeferral::Skipped)
            } else if order.contains(&item.code) {
                None
            } else if item.class == 'D' {
                Some(PlanDeferral::ByPlan)
            } else {
                (!order.is_empty()).then_some(PlanDeferral::NotInOrder)
            }
        };
        // A group does the work of its members, unless --order says exactly what runs.
        let group_of = |item: &Instruction| {
            let mut groups = folder.instructions.iter().filter(|group| group.code.is_group());
            let is_member = !item.code.is_group() && order.is_empty();
            groups.find(|group| is_member && group.consolidates.contains(&item.code) && left_out(group).is_none())
        };
        let done = known.iter().copied().filter(|code| done.contains(code)).collect();
        let mut schedule = Self { queue: VecDeque::new(), left_out: Vec::new(), done };
        for mut item in items.into_iter().filter(|item| !schedule.done.contains(&item.code)) {
            item.is_trivial = (item.is_trivial || trivial.contains(&item.code)) && !standard.contains(&item.code);
            match left_out(&item).or_else(|| Some(PlanDeferral::Consolidated(group_of(&item)?.code.to_string()))) {
                Some(reason) => schedule.left_out.push((item, reason)),
                None => schedule.queue.push_back(Unit::of(item)),
            }
        }
        for group in choices.combine.chunks(1) {
            schedule.combine(&select("combine", group)?);
        }
        Ok(schedule)
    }

    /// Joins the units that hold these codes, in the place of the first.
    pub fn combine(&mut self, codes: &[Code]) {
        let is_member = |unit: &Unit| unit.codes().any(|code| codes.contains(&code));
        let Some(first) = self.queue.iter().position(is_member) else { return };
        let (members, others): (Vec<Unit>, Vec<Unit>) = self.queue.drain(..).partition(is_member);
        self.queue = others.into();
        self.queue
            .insert(first, Unit { items: members.into_iter().flat_map(|unit| unit.items).collect(), is_alone: false });
    }

    /// The files that several trivial items change, each with their codes.
    pub fn combinable(&self) -> Vec<(String, Vec<Code>)> {
        let mut by_file = BTreeMap::<String, Vec<Code>>::new();
        for unit in self.queue.iter().filter(|unit| unit.items.len() == 1 && unit.is_trivial()) {
            if let [file] = unit.files().as_slice() {
                by_file.entry(file.clone()).or_default().extend(unit.codes());
            }
        }
        by_file.into_iter().filter(|(_, codes)| codes.len() > 1).collect()
    }

    /// How many units at the head of the queue can run together.
    pub fn next_batch(&self, most: usize) -> usize {
        let mut taken = Vec::new();
        let mut size = 0;
        for unit in self.queue.iter().take(most) {
            let files = unit.files();
            if unit.is_alone || files.is_empty() || files.iter().any(|file| taken.contains(file)) {
                break;
            }
            taken.extend(files);
            size += 1;
        }
        // A unit that can share no batch runs by itself.
        size.max(1).min(self.queue.len())
    }

    pub fn codes(&self) -> impl Iterator<Item = Code> {
        self.queue.iter().flat_map(Unit::codes)
    }
}
