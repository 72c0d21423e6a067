//! Holds off Ctrl-C and polite kills while the user's files are not as they should stay.

use std::cell::Cell;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock, Mutex, Once, PoisonError};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

struct Signals {
    /// How many callers are holding signals off.
    holds: Mutex<usize>,
    /// Whether a signal ends the process at once. True while there are no holds.
    are_fatal: Arc<AtomicBool>,
    /// The last signal that was held off, or 0.
    held: Arc<AtomicUsize>,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let signals = Signals { holds: Mutex::new(0), are_fatal: Arc::new(true.into()), held: Arc::default() };
    signals.catch(SIGINT);
    signals
});

impl Signals {
    fn catch(&self, signal: i32) {
        // If a handler cannot be set, the signal kills us, and the next run recovers from the journal.
        let _ = flag::register_conditional_default(signal, Arc::clone(&self.are_fatal));
        let _ = flag::register_usize(signal, Arc::clone(&self.held), signal as usize);
    }
}

fn catch_kills_too() {
    static CAUGHT: Once = Once::new();
    CAUGHT.call_once(|| {
        SIGNALS.catch(SIGTERM);
        SIGNALS.catch(SIGHUP);
    });
}

/// Whether anything has been held off yet. Until then the handlers stay as we inherited them, as under `nohup`.
static HAS_HELD: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// Whether this thread is inside [`without_interruption`].
    static IS_SHIELDED: Cell<bool> = const { Cell::new(false) };
}

fn change_holds(change: isize) {
    HAS_HELD.store(true, SeqCst);
    let mut holds = SIGNALS.holds.lock().unwrap_or_else(PoisonError::into_inner);
    *holds = holds.saturating_add_signed(change);
    SIGNALS.are_fatal.store(*holds == 0, SeqCst);
}

/// Whether a signal has been held off. The user wants no further step.
pub fn was_interrupted() -> bool {
    HAS_HELD.load(SeqCst) && SIGNALS.held.load(SeqCst) != 0
}

pub(super) fn is_shielded() -> bool {
    IS_SHIELDED.get()
}

/// Runs `work`, and each program that it captures, to its end even if a signal arrives meanwhile.
pub fn without_interruption<T>(work: impl FnOnce() -> T) -> T {
    catch_kills_too();
    change_holds(1);
    let was_shielded = IS_SHIELDED.replace(true);
    let result = work();
    IS_SHIELDED.set(was_shielded);
    change_holds(-1);
    result
}

/// While this lives, a signal only stops the supervised programs, so that the caller can clean up.
/// The signal ends the process when this is dropped.
pub struct PostponedSignals(());

impl PostponedSignals {
    pub fn start() -> Self {
        catch_kills_too();
        Self::ctrl_c_only()
    }

    /// For long work that needs no cleaning up, and must go on under `nohup`.
    pub fn ctrl_c_only() -> Self {
        change_holds(1);
        Self(())
    }
}

impl Drop for PostponedSignals {
    fn drop(&mut self) {
        change_holds(-1);
        if was_interrupted() && SIGNALS.are_fatal.load(SeqCst) {
            let _ = low_level::emulate_default_handler(SIGNALS.held.load(SeqCst) as i32);
        }
    }
}
