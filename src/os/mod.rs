//! The only platform code: processes, signals, modes, links, byte paths and the terminal.

mod bytes;
mod command;
mod conversation;
mod environment;
mod files;
mod group;
mod modes;
mod signals;
mod spool;
mod supervise;
mod terminal;

pub use bytes::{bytes_of, path_from_bytes};
pub use command::{Cmd, Exit, SHELL};
pub use conversation::Conversation;
pub use environment::{FORGE_TOKENS, GIT_LOCAL_VARIABLES};
pub use files::{
    can_execute, can_write, create_private_dirs, executable_permissions, is_executable, is_owned_by_user,
    private_permissions, read_at, size_on_disk, symlink, user_id,
};
pub use modes::{Sharing, checkout_permissions, restore_mode, share_existing_file, share_new_files, unusual_mode};
pub use signals::{PostponedSignals, was_interrupted, without_interruption};
pub use terminal::{open_terminal, stdin_as_file, stdout_is_stderr};
