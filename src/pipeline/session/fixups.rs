//! The last word on where each `fixup!` goes, once the commits have their final order and formatting.

use anyhow::Result;

use super::begin::Session;
use crate::pipeline::item::Item;
use crate::pipeline::{land, message};

impl Session<'_, '_> {
    pub(super) fn settle_fixups(&mut self) -> Result<()> {
        if !self.context.options.fixup || self.plan.is_empty() {
            return Ok(());
        }
        let targets = self.blame()?.fixup_targets()?;
        let aims = land::aim_fixups(self.context.repo, &targets, self.start, self.run.items(), &self.plan)?;
        for (planned, aim) in self.plan.iter_mut().zip(aims) {
            let is_aimed = planned.items.first().is_none_or(|&id| self.run.items()[id].fixes_up.as_deref() == aim);
            if is_aimed || planned.passed_hooks {
                continue;
            }
            for &id in &planned.items {
                self.run.item_mut(id).fixes_up = aim.map(str::to_owned);
            }
            let fixes: Vec<&Item> = planned.items.iter().map(|&id| &self.run.items()[id]).collect();
            planned.message = message::for_items(self.context, &fixes, fixes.len() == 1);
        }
        Ok(())
    }
}
