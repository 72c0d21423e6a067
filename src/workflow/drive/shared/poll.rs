//! Waiting for a forge.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::Result;

const SHORTEST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);

/// Sleeps before the next poll. The longer a wait has lasted, the longer the pause.
pub fn pause(waiting_since: Instant) {
    sleep((waiting_since.elapsed() / 4).clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
}

/// Sleeps before another try, twice as long after each failure.
pub fn back_off(failures: u32) {
    sleep((SHORTEST_PAUSE * 2_u32.pow(failures)).min(LONGEST_PAUSE));
}

/// Polls until `condition` holds. Returns false if it has not within `timeout`.
pub fn until(timeout: Duration, mut condition: impl FnMut() -> Result<bool>) -> Result<bool> {
    let start = Instant::now();
    while !condition()? {
        if start.elapsed() >= timeout {
            return Ok(false);
        }
        pause(start);
    }
    Ok(true)
}
