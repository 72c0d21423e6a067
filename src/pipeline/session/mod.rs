//! Calls the stages in order.
//!
//! A workflow begins a session, has it `fix` one round of findings or several, and then has it `land` them.

mod begin;
mod dropping;
mod finished;
mod fixups;
mod formatted;
mod landing;
mod preview;
mod round;
mod simple;
mod uncommitted;

pub use begin::Session;
pub use simple::fix_and_land;
