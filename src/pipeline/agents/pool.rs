//! Runs the workers, each on a thread of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, mpsc};
use std::thread;

use anyhow::{Result, anyhow};

use super::assign::{partition_key, turn};
use super::briefing::Briefing;
use super::worker;
use super::workspace::Workspace;
use crate::model::{Event, Observer};
use crate::pipeline::item::Item;
use crate::pipeline::options::Workers;
use crate::pipeline::sources::Sources;
use crate::repo::Repo;

/// Leaves each item that needs an agent placed or closed. `sources` gains the files that the fixers brought in.
pub fn work(
    repo: &Repo,
    briefing: &Briefing<'_>,
    items: &mut [Item],
    sources: &mut Sources,
    observer: &dyn Observer,
) -> Result<()> {
    let fixing = &briefing.options.fixing;
    let total = items.iter().filter(|item| item.needs_agent()).count();
    let mut partitions = BTreeMap::<Option<String>, Vec<&mut Item>>::new();
    for item in items {
        partitions.entry(partition_key(briefing.options, item)).or_default().push(item);
    }
    partitions.retain(|_, members| members.iter().any(|item| item.needs_agent()));
    let at_once = match fixing.workers {
        _ if fixing.uses_editor() || repo.in_place().is_active() => 1,
        Workers::AtMost(most) => most,
        Workers::Usual | Workers::One => Workers::USUAL,
    };
    let openers = (0..at_once.min(partitions.len())).map(|_| repo.for_another_thread()).collect::<Result<Vec<_>>>()?;
    let mut partitions: Vec<Vec<&mut Item>> = partitions.into_values().map(in_turns).collect();
    partitions.sort_by_key(|members| members.iter().filter(|item| item.needs_agent()).map(|item| turn(item)).min());
    let queue = Mutex::new(partitions.into_iter());
    let next_partition = || queue.lock().ok()?.next();
    let read = thread::scope(|scope| {
        let (sender, events) = mpsc::channel();
        let mut workers = Vec::new();
        for open_repo in openers {
            let relay = Relay(sender.clone());
            let sources = sources.clone();
            workers.push(scope.spawn(move || {
                let repo = open_repo()?;
                let mut workspace = Workspace::new(briefing, &repo, sources, &relay);
                while let Some(members) = next_partition() {
                    worker::work_through(&mut workspace, members)?;
                }
                workspace.finish()
            }));
        }
        drop(sender);
        show(events, total, fixing.uses_editor(), observer);
        let ended = workers.into_iter().map(|worker| worker.join().map_err(|_| anyhow!("a worker crashed"))?);
        ended.collect::<Result<Vec<Sources>>>()
    })?;
    for more in read {
        sources.absorb(more);
    }
    Ok(())
}

/// The jobs by their turn, each after the exact edits that stand ahead of it, so that its agent sees those.
fn in_turns(members: Vec<&mut Item>) -> Vec<&mut Item> {
    let (mut jobs, exact): (Vec<_>, Vec<_>) = members.into_iter().partition(|item| item.job.is_some());
    jobs.sort_by_key(|item| turn(item));
    let mut exact = exact.into_iter().peekable();
    let mut ordered = Vec::new();
    for job in jobs {
        ordered.extend(std::iter::from_fn(|| exact.next_if(|edit| edit.id < job.id)));
        ordered.push(job);
    }
    ordered
}

/// Passes the workers' events on until the last has ended. An editor has the terminal, so it gets no progress.
fn show(events: mpsc::Receiver<Event>, total: usize, uses_editor: bool, observer: &dyn Observer) {
    let mut started = BTreeSet::new();
    for event in events {
        match event {
            Event::Progress { .. } if uses_editor => {}
            Event::Progress { doing, .. } => {
                started.insert(doing.clone());
                observer.progress(&format!("fixing {} of {total}: {doing}", started.len().min(total)), None);
            }
            event => observer.observe(&event),
        }
    }
}

/// Carries a worker's events to the thread that owns the screen and the log.
struct Relay(mpsc::Sender<Event>);

impl Observer for Relay {
    fn observe(&self, event: &Event) {
        let _ = self.0.send(event.clone());
    }
}
