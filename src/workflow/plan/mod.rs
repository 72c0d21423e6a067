//! Works through a folder of fix instructions: each is one finding, and each batch one round of the pipeline.

mod briefing;
mod code;
mod comb;
mod dialogue;
mod discovery;
mod exact;
mod folder;
mod guidance;
mod instruction;
mod order;
mod preflight;
mod read;
mod resume;
mod session;
mod summary;

use briefing::Briefing;
pub use dialogue::Dialogue;
use dialogue::Unattended;
pub use order::Choices;
pub use preflight::Dirty;
pub use read::Plan;
use session::Session;
use summary::Summary;

use crate::model::Header;
use crate::pipeline::{self, Context, Mode, OnFailure, Policy, Report};

impl Plan {
    pub fn run(mut self, context: Context<'_>, dirty: Option<Dirty>, dialogue: &dyn Dialogue) -> Report {
        let Context { repo, settings, policy: asked, .. } = context;
        let dialogue = if asked.mode == Mode::Auto { &Unattended(dialogue) } else { dialogue };
        let start = preflight::prepare(context, &mut self, dirty, dialogue);
        let mut policy = Policy { on_failure: OnFailure::KeepGoing, input_is_fresh: true, ..asked.clone() };
        policy.tests.always_detects = true;
        let policy = start.as_ref().map_or(policy.clone(), |start| start.policy(policy));
        let briefing = Briefing {
            settings,
            comb: &self.comb,
            guidance: &self.guidance,
            folder: self.folder.name.clone(),
            fixing: &policy.fixing,
        };
        let mut summary = Summary::default();
        summary
            .manifest
            .extend(self.guidance.staleness(repo, &self.folder).unwrap_or_else(|error| Some(error.to_string())));
        let session = Session::new(self.folder, self.schedule, &briefing, dialogue, asked.on_failure, &mut summary);
        let context = Context { policy: &policy, ..context };
        let mut report = pipeline::run(context, "plan", Header::default(), |run| session.run(run, start));
        summary.add_to(&mut report, &briefing.folder);
        report
    }
}
