//! Trying a call again when it is not known whether it arrived.

use std::thread::sleep;
use std::time::Duration;

use crate::forge::error::Result;

/// The waits between the tries of a call that got no clear answer.
pub const RETRY_PAUSES: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(3)];

/// Makes a call that changes nothing, and so can simply be repeated.
pub fn read<T>(call: impl Fn() -> Result<T>) -> Result<T> {
    for pause in RETRY_PAUSES {
        match call() {
            Err(error) if error.leaves_outcome_unknown() => sleep(pause),
            known => return known,
        }
    }
    call()
}

/// Makes a write. When its outcome is unknown, `find` looks for its effect before it is tried again.
pub fn write_once<T>(write: impl Fn() -> Result<T>, find: impl Fn() -> Result<Option<T>>) -> Result<T> {
    let mut pauses = RETRY_PAUSES.iter();
    loop {
        let error = match write() {
            Err(error) if error.leaves_outcome_unknown() => error,
            known => return known,
        };
        let pause = pauses.next();
        // Wait even after the last try, since the forge may still be at work on the request.
        sleep(*pause.unwrap_or(&RETRY_PAUSES[0]));
        match find()? {
            Some(done) => return Ok(done),
            None if pause.is_none() => return Err(error),
            None => {}
        }
    }
}
